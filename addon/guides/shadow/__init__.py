"""Shadow Bounds: a box, Empty or hull around a shadow."""
