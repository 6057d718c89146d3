"""Maps the reach of teleports in a scene, and keeps the map and its routes as objects."""
