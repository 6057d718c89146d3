"""Arrays, boxes, polygons and triangles: what shadows, arcs and maps are built from."""
