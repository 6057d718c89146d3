"""The adapter: reads evaluated geometry, casts rays, writes objects and keys."""
