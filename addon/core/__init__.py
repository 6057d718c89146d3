"""Geometry on plain arrays. Nothing here imports bpy."""
