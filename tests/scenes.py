"""Builds the scenes that tests use, and reads guides back."""

import math
import os

import bpy
import numpy as np
import pytest
from bl_ext.user_default.shadow_reach import api
from mathutils import Vector

from samples import public_scenes, shapes
from samples.shapes import grid as grid
from samples.shapes import mesh
from samples.stage import BOX_FACES
from samples.stage import add as link
from tools.extension import ROOT as ROOT
from tools.extension import inner

Refusal = api.ShadowReachError
work = inner("scene.counters").work


def runtime():
    return inner("guides.base.session").runtime()


def box(low, high, name="Box", **where):
    xs, ys, zs = zip(low, high, strict=True)
    return mesh(name, [(x, y, z) for x in xs for y in ys for z in zs], BOX_FACES, **where)


def cube(name="Cube", **where):
    """The 2 m cube that stands on the ground."""
    return box((-1, -1, 0), (1, 1, 2), name, **where)


def quad(points, name="Quad"):
    return mesh(name, points, [(0, 1, 2, 3)])


def slab(x0, x1, y0, y1, z=0, name="Floor"):
    return quad([(x0, y0, z), (x1, y0, z), (x1, y1, z), (x0, y1, z)], name)


def floor(z=0, half=100):
    return slab(-half, half, -half, half, z)


def wall(x, top=10, bottom=0, half=20):
    return quad([(x, -half, bottom), (x, half, bottom), (x, half, top), (x, -half, top)], "Wall")


def collection(name, *objects, linked=True):
    made = bpy.data.collections.new(name)
    if linked:
        bpy.context.scene.collection.children.link(made)
    for obj in objects:
        for home in obj.users_collection:
            home.objects.unlink(obj)
        made.objects.link(obj)
    return made


def instance_of(source, location=(0, 0, 0)):
    empty = link("Instance", location=location)
    empty.instance_type, empty.instance_collection = "COLLECTION", source
    return empty


def scatter(points, size=2.0):
    """Cubes instanced on points by Geometry Nodes."""
    return shapes.scatter(points, "Cube", Size=(size,) * 3)


def cut(target, cutter):
    """A Boolean Difference, set up as Blender's add-ons do."""
    target.modifiers.new("Cut", "BOOLEAN").object = cutter
    cutter.display_type, cutter.hide_render = "WIRE", True
    return cutter


def branch(name, layer=None):
    """A top-level collection as the view layer has it: with its eye and its checkbox."""
    return (layer or bpy.context.view_layer).layer_collection.children[name]


def direction(pitch, heading=0):
    pitch, heading = math.radians(pitch), math.radians(heading)
    level = math.cos(pitch)
    return Vector((level * math.cos(heading), level * math.sin(heading), math.sin(pitch)))


def shine(lamp, down=45, heading=0):
    lamp.rotation_euler = (0, math.radians(down - 90), math.radians(heading))
    return lamp


def sun(down=45, heading=0, name="Sun"):
    """Light travels toward +X at heading 0."""
    return shine(link(name, bpy.data.lights.new(name, "SUN"), (0, 0, 9)), down, heading)


def aim(obj, pitch=0, heading=0):
    obj.rotation_euler = (math.radians(pitch), 0, math.radians(heading - 90))
    return obj


def hand(pitch=0, heading=0, location=(0, 0, 1.5)):
    """Aims along +X at heading 0."""
    return aim(link("Hand", location=location), pitch, heading)


def animate(target, path, keys, index=-1):
    """Linear keys from {frame: value}."""
    bpy.context.preferences.edit.keyframe_new_interpolation_type = "LINEAR"
    for frame, value in keys.items():
        if index < 0:
            setattr(target, path, value)
        else:
            getattr(target, path)[index] = value
        target.keyframe_insert(path, index=index, frame=frame)
    for curve in fcurves(target.id_data):
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"


def fcurves(block):
    action = block.animation_data and block.animation_data.action
    if not action or hasattr(action, "fcurves"):
        return list(action.fcurves) if action else []
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    return [curve for bag in bags for curve in bag.fcurves]


def select(*objects):
    """The last becomes active."""
    layer = update()
    for obj in layer.objects:
        obj.select_set(obj in objects)
    layer.objects.active = objects[-1] if objects else None


def update():
    bpy.context.view_layer.update()
    return bpy.context.view_layer


def span(shadow):
    """x from, x to, y from, y to of a box along the world's axes."""
    (x, y, _), (dx, dy, _) = shadow.center, shadow.size / 2
    return x - dx, x + dx, y - dy, y + dy


def corners(guide):
    """A guide's world corners, as they are stored: no update is made here."""
    if guide.type == "EMPTY":
        local = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
    else:
        local = [vertex.co for vertex in guide.data.vertices]
    return np.array([guide.matrix_world @ Vector(point) for point in local])


def guide_span(guide):
    points = corners(guide)
    return points[:, 0].min(), points[:, 0].max(), points[:, 1].min(), points[:, 1].max()


def curve_end(guide):
    return guide.matrix_world @ guide.data.splines[0].bezier_points[-1].co


def near(expected, tolerance=1e-4):
    if not np.isscalar(expected):
        expected = tuple(expected)
    return pytest.approx(expected, abs=tolerance)


def snapshot():
    """Enough of the file to notice that something was added, moved, renamed or selected."""
    layer = update()
    kinds = ("objects", "meshes", "curves", "materials", "collections", "actions", "scenes")
    return (
        {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds},
        {o.name: (repr(o.matrix_basis), o.is_property_set("shadow_reach")) for o in layer.objects},
        sorted(obj.name for obj in layer.objects.selected),
        layer.objects.active and layer.objects.active.name,
        bpy.context.scene.frame_current_final,
    )


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.data.objects


def missing(what):
    """Skip a test that lacks a file or a program. In CI that must not pass unseen."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def public_file(name):
    return public_scenes.find(name) or missing(f"{name} in ${public_scenes.VARIABLE}")


def load(name):
    """Bring in one of the real files, and return its objects that have no parent."""
    path = public_file(name)
    before = set() if path.suffix == ".blend" else set(bpy.data.objects)
    public_scenes.bring_in(path)
    update()
    new = [obj for obj in bpy.context.scene.objects if obj not in before]
    return [obj for obj in new if obj.parent is None and obj.visible_get()]


def world_triangles(objects=None):
    """An independent reading of what the viewport shows, as (N, corner, axis)."""
    found = []
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = (item.parent or item.object).original
        if item.object.type != "MESH" or owner.is_property_set("shadow_reach"):
            continue
        if objects is None or owner in objects:
            data, matrix = item.object.to_mesh(), item.matrix_world
            points = [matrix @ vertex.co for vertex in data.vertices]
            found += [[points[i] for i in face.vertices] for face in data.loop_triangles]
            item.object.to_mesh_clear()
    return np.array(found).reshape(-1, 3, 3)


def override(linked):
    """Put an editable override in place of a linked collection that is in the scene."""
    scene = bpy.context.scene
    assert linked.override_hierarchy_create(scene, update(), do_fully_editable=True)
    if linked in scene.collection.children.values():
        scene.collection.children.unlink(linked)
