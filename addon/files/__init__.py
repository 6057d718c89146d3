"""Opens levels, runs Blender's exporters, and writes files whole."""
