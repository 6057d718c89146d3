"""Finds the geometry near a ray or in a box, without reading the whole scene."""
