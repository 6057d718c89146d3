"""An audit for people and programs outside Blender."""
