"""Random aims, which find what lies between the tiles that the search knows."""
