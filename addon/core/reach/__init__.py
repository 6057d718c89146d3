"""Floor tiles, and the search for the teleports between them."""
