"""The player's body, and where it can stand and walk. Nothing here knows of a teleport."""
