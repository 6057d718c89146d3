"""The Teleport Arc: a curve from a controller to its landing."""
