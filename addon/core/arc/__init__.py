"""The flight of a teleport, what it hits, and the verdict on its landing."""
