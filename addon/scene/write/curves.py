"""Writes arcs as Bézier splines."""

import math
from collections.abc import Sequence
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Curve, Object
from mathutils import Vector

from ...core.geometry.arrays import Array
from .. import bulk
from ..counters import work
from .materials import Color, new_material, set_color
from .objects import assign, is_editable, own_data

FIELDS = ("handle_left", "co", "handle_right")
_CIRCLE_HANDLE = 0.5523  # The handle length that brings four Bézier segments closest to a circle.

# A spline is (points, FIELDS, 3). A flight has two points and is open, a ring has four.
_RING_POINTS = 4


def new_curve(name: str, radius: float) -> Curve:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    curve.bevel_depth = radius
    curve.bevel_resolution = 1
    return curve


def curve_of(obj: Object) -> Curve:
    assert isinstance(obj.data, Curve)
    return obj.data


def flight_spline(controls: Array) -> Array:
    start, first, second, end = controls
    return np.array([[2 * start - first, start, first], [second, end, 2 * end - second]])


def ring_spline(center: Array, normal: Array, radius: float) -> Array:
    up: Any = Vector(normal.tolist())
    side = up.cross((0, -1, 0) if abs(up.y) < 0.99 else (-1, 0, 0)).normalized()
    spokes = (
        np.array([spoke[:] for spoke in (side, up.cross(side), -side, side.cross(up))]) * radius
    )
    handles = spokes[[1, 2, 3, 0]] * _CIRCLE_HANDLE
    ring: Array = center + np.stack([spokes - handles, spokes, spokes + handles], axis=1)
    return ring


def write_splines(obj: Object, splines: Sequence[Array], resolution: int) -> None:
    curve = curve_of(obj)
    wanted = [spline.astype(np.float32) for spline in splines]
    current = [read_spline(spline) for spline in curve.splines]
    same_layout = [len(spline) for spline in current] == [len(spline) for spline in wanted]
    unchanged = same_layout and all(map(np.array_equal, current, wanted))
    if unchanged and curve.resolution_u == resolution:
        return
    work["writes"] += 1
    curve = own_data(obj, Curve)
    if not same_layout:
        curve.splines.clear()
        for points in wanted:
            spline = curve.splines.new("BEZIER")
            spline.bezier_points.add(len(points) - 1)
            spline.use_cyclic_u = len(points) == _RING_POINTS
            for point in spline.bezier_points:
                point.handle_left_type = point.handle_right_type = "FREE"
    for spline, points in zip(curve.splines, wanted, strict=True):
        for index, field in enumerate(FIELDS):
            spline.bezier_points.foreach_set(field, points[:, index].ravel())
    curve.resolution_u = resolution  # This also sets each spline's, and tags the curve.


def thicken(obj: Object, radius: float) -> None:
    """Make the first spline's tube this thick, unless the curve's own is thicker."""
    curve = curve_of(obj)
    for point in curve.splines[0].bezier_points if curve.bevel_depth else ():
        assign(point, "radius", max(radius / curve.bevel_depth, 1.0))


def read_spline(spline: bpy.types.Spline) -> Array:
    fields = [bulk.read(spline.bezier_points, field, np.float32, 3) for field in FIELDS]
    return np.array(fields).swapaxes(0, 1)


def own_material(obj: Object) -> bpy.types.Material:
    """Return the curve's material, made or copied first if need be: duplicates share theirs."""
    curve = own_data(obj, Curve)
    material = obj.active_material
    if material is None or not is_editable(material) or _is_shared(material, curve):
        obj.active_material = material = new_material(obj.name, color_of(obj))
    return material


def _is_shared(material: bpy.types.Material, curve: Curve) -> bool:
    """An exporter's temporary mesh is a user too, and its export fails if the material changes."""
    if material.users - material.use_fake_user < 2:
        return False
    others = (data for data in (*bpy.data.curves, *bpy.data.meshes) if data.users and data != curve)
    return any(material in data.materials.values() for data in others)


def color_of(obj: Object) -> Color:
    red, green, blue, alpha = cast(Color, obj.color)
    return red, green, blue, alpha


def paint(obj: Object, color: Color) -> None:
    """Color the curve for every Solid shading mode, and for renders."""
    if math.dist(color_of(obj), color) > 1e-5 or obj.active_material is None:
        assign(obj, "color", color)
        set_color(own_material(obj), color)


def erase(obj: Object) -> None:
    if isinstance(obj.data, Curve):
        write_splines(obj, [], obj.data.resolution_u)
