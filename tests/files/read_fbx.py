"""`python read_fbx.py FILE SECONDS` prints the file's unit and its nodes at that time, by ufbx.

It runs in a process of its own, because Blender has a copy of that library in it.
"""

import json
import os
import sys

import ufbx

# The binding frees an object that it still has in its cache, so each is fetched once and kept.
file = ufbx.load_file(sys.argv[1])
motion = file.anim
scene = ufbx.evaluate_scene(file, motion, float(sys.argv[2]), evaluate_skinning=True)
settings, listed = scene.settings, scene.nodes
nodes = list(listed)
parents, meshes = [node.parent for node in nodes], [node.mesh for node in nodes]
places = [mesh and mesh.skinned_position for mesh in meshes]
points = [each and each.values for each in places]
found = {
    node.name: {
        "parent": None if parent.is_root else parent.name,
        "matrix": node.node_to_world,
        "points": None if mesh is None else list(own),
        "is_local": mesh and mesh.skinned_is_local,
    }
    for node, parent, mesh, own in zip(nodes, parents, meshes, points, strict=True)
    if not node.is_root
}
print(json.dumps([settings.unit_meters, found]), flush=True)
os._exit(0)
