"""Made format_1_edited.blend: a format 1 file, as release 1.1.0 edited, added to and saved it.

Run it with bpy 4.2, where `shadow_reach` is a checkout of 1e3405b.
"""

from pathlib import Path

import bpy
from shadow_reach import api

HERE = Path(__file__).resolve().parent

bpy.ops.wm.open_mainfile(filepath=str(HERE / "format_1.blend"))
objects = bpy.data.objects
# An edit stamps a guide as format 2, and does not give it the settings that format 2 brought.
objects["Box"].shadow_reach.shadow.live = True
objects["Arc"].shadow_reach.arc.live = True
api.add_route(api.refresh(objects["Map"]), (14, 0, 0)).name = "Route"
api.bake(objects["Baked Box"])
api.bake(objects["Baked Arc"])

# Casters with more to them than that release's fingerprints read.
bpy.context.window.scene = bpy.data.scenes.new("Details")
bpy.ops.object.light_add(type="SUN", rotation=(0, -0.8, 0))
bpy.ops.object.text_add(location=(0, 0, 1))
text = bpy.context.object
bpy.ops.mesh.primitive_cube_add(location=(5, 0, 1))
morphed = bpy.context.object
morphed.shape_key_add()
morphed.shape_key_add().value = 0.5
api.bake(api.add_shadow_bounds([text, morphed]), 1, 2)
bpy.context.window.scene = bpy.data.scenes["Scene"]
bpy.ops.wm.save_as_mainfile(filepath=str(HERE / "format_1_edited.blend"), compress=True, copy=True)
