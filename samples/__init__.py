"""Sample scenes, built by script. Each saves a .blend and a picture."""
