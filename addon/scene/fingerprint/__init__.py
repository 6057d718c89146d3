"""Hashes objects as the user made them, to tell when a stored result is outdated."""
