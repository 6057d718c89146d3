"""The search for the teleports between floor tiles."""
