"""Writes guides, helpers and characters for a game engine. `write.py` is the way in."""
