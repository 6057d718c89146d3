"""Writes objects, curves, materials and keyframes."""
