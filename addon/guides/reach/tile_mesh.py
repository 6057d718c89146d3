"""A reach map as a mesh: one face a tile, with its values as face attributes."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import mathutils
import numpy as np
from bpy.types import Mesh, Object

from ...core.errors import ShadowReachError
from ...core.floor.outline import Outline
from ...core.floor.surface import Surface
from ...core.geometry.arrays import Array, spread
from ...core.messages import Message, parts_of
from ...core.reach.changes import Digest
from ...core.reach.reach_map import ReachMap
from ...core.settings import scaled
from ...scene import bulk
from ...scene.write import tiles
from ...scene.write.materials import Color
from ...scene.write.objects import own_data
from ..base.objects import converted, require_guide
from ..formats import versioning
from ..formats.properties import stored_message
from ..formats.reach import KIND
from ..formats.storage import data_of
from .record import is_of_this_format, settings_of
from .settings import ReachSettings

# What to act on is loud, and the rest is quiet. The classes differ in lightness and in shape as
# well, so nothing depends on telling hues apart.
START: Color = (1.0, 1.0, 1.0, 1.0)
UNREACHABLE: Color = (0.09, 0.09, 0.09, 1.0)
NO_RETURN: Color = (0.13, 0.0, 0.42, 1.0)
LEAK: Color = (1.0, 0.05, 0.0, 1.0)
CHOSEN: Color = (1.0, 0.9, 0.0, 1.0)
OLD_SEARCH = Message("It was mapped by an earlier release, which could miss leaks. Refresh it.")
_FEWEST_HOPS = np.array([0.66, 0.86, 0.95])
_MOST_HOPS = np.array([0.3, 0.58, 0.82])
# The shape of a tile of each class, in the order of their material slots.
_SHAPES: list[list[tuple[float, float]]] = [
    [(0, -1), (1, 0), (0, 1), (-1, 0)],  # Out of reach.
    [(-1, -1), (1, -1), (0, 1)],  # No way back.
    [(-1, -1), (0, -0.4), (1, -1), (0.4, 0), (1, 1), (0, 0.4), (-1, 1), (-0.4, 0)],  # A leak.
    [(-1, -1), (1, -1), (1, 1), (-1, 1)],  # In reach.
]
_CORNER_COUNTS = np.array([len(shape) for shape in _SHAPES])
_FILL = 0.46  # Of a tile's width, from its center.
_BANDS = 6
_LIFT = 0.02  # Meters above the floor.

_ARRAYS = "shadow_reach_arrays"

# The attribute, the field of the map, and the attribute's type.
_ATTRIBUTES = (
    ("hops", "hops", "INT"),
    ("can_return", "can_return", "BOOLEAN"),
    ("stand_point", "points", "FLOAT_VECTOR"),
    ("stand_normal", "normals", "FLOAT_VECTOR"),
    ("previous_tile", "previous", "INT"),
    ("launch_velocity", "velocities", "FLOAT_VECTOR"),
    ("flight_time", "times", "FLOAT"),
    ("launch_point", "hands", "FLOAT_VECTOR"),
    ("flight_end", "ends", "FLOAT_VECTOR"),
    ("landing_point", "landings", "FLOAT_VECTOR"),
    ("fall_top", "fall_tops", "FLOAT_VECTOR"),
    ("fall_bottom", "fall_bottoms", "FLOAT_VECTOR"),
    ("falls_out", "falls_out", "BOOLEAN"),
    ("can_land", "landable", "BOOLEAN"),
    ("island", "islands", "INT"),
    ("host_tile", "hosts", "INT"),
    ("cell_extent", "extents", "FLOAT_COLOR"),
)


@dataclass(frozen=True)
class Judgment:
    """What an audit says of each tile."""

    is_leak: Array
    is_fall: Array
    is_trap: Array
    is_chosen: Array
    zones: Array  # The audit's own flags, which `stored_zones` gives back.
    findings: Array  # The number of the worst finding that it is in, or 0.


def legend(most_hops: int) -> list[tuple[Message, Color]]:
    """Return a label and a color for each material slot."""
    width = _band_width(most_hops)
    firsts = range(1, most_hops + 1, width)
    entries = [
        (Message("Out of Reach"), UNREACHABLE),
        (Message("Trap"), NO_RETURN),
        (Message("Leak"), LEAK),
        (Message("Start"), START),
    ]
    for first, share in zip(firsts, np.linspace(0, 1, len(firsts)), strict=True):
        last = min(first + width - 1, most_hops)
        if last > first:
            label = Message("{first} to {last} Hops", first=first, last=last)
        else:
            label = Message("{count} Hops", count=first) if first > 1 else Message("1 Hop")
        # Blended as the screen shows them, for even steps.
        shown = mathutils.Color(_FEWEST_HOPS + share * (_MOST_HOPS - _FEWEST_HOPS))
        linear = shown.from_srgb_to_scene_linear()
        entries.append((label, (linear.r, linear.g, linear.b, 1.0)))
    return entries


def _band_width(most_hops: int) -> int:
    return max(1, math.ceil(most_hops / _BANDS))


def write(guide: Object, reach: ReachMap, judgment: Judgment, meter: float) -> None:
    mesh = own_data(guide, Mesh)
    in_units = reach.scaled(meter)
    most = int(reach.hops.max())
    is_chosen = judgment.is_chosen
    slots = 3 + -(-reach.hops // _band_width(most))
    slots[reach.hops < 0] = 0
    slots[judgment.is_trap] = 1
    slots[judgment.is_leak | judgment.is_fall] = 2
    classes = slots.clip(max=3)
    entries = legend(most)
    tiles.add_faces(mesh, _CORNER_COUNTS[classes])
    _place_corners(guide, reach, classes, is_chosen, meter)
    layers = [(name, getattr(in_units, field), kind) for name, field, kind in _ATTRIBUTES]
    for name, values, kind in [
        *layers,
        ("leak", judgment.is_leak, "BOOLEAN"),
        ("finding", judgment.findings, "INT"),
        (".chosen", is_chosen, "BOOLEAN"),
        (".zones", judgment.zones, "INT"),
    ]:
        tiles.write_layer(mesh, name, kind, values)
    _write_arrays(mesh, in_units)
    if is_chosen.any():
        slots[is_chosen] = len(entries)
        entries.append((Message("Chosen"), CHOSEN))
    tiles.set_materials(mesh, [(f"Reach {label}", color) for label, color in entries])
    mesh.polygons.foreach_set("material_index", slots.astype(np.int32))
    mesh.update(calc_edges=True)


def restyle(guide: Object) -> None:
    """Follow the switches for the classes of tile. A map that cannot be read stays as it is."""
    with suppress(ShadowReachError):
        require_guide(guide, KIND)
        meter = stored_meter(guide)
        reach, _ = stored_map(guide, meter)
        counts = bulk.read(own_data(guide, Mesh).polygons, "loop_total", np.int32).ravel()
        classes = np.select([reach.hops < 0, *(counts == _CORNER_COUNTS[1:3, None])], [0, 1, 2], 3)
        is_chosen = np.resize(_layer(guide, ".chosen", "BOOLEAN"), len(classes))
        if np.array_equal(counts, _CORNER_COUNTS[classes]):
            _place_corners(guide, reach, classes, is_chosen, meter)


def _place_corners(
    guide: Object, reach: ReachMap, classes: Array, is_chosen: Array, meter: float
) -> None:
    """A tile that is not shown shrinks to a point, because its face holds its values."""
    stored = data_of(guide).reach
    shown = stored.show_unreachable, stored.show_no_return, stored.show_leaks, stored.show_in_reach
    fills = _FILL * (np.array(shown)[classes] | is_chosen)
    tile, corner = spread(_CORNER_COUNTS[classes])
    firsts = np.cumsum(_CORNER_COUNTS) - _CORNER_COUNTS
    shares = 0.5 + np.vstack(_SHAPES)[firsts[classes[tile]] + corner] * fills[tile, None]
    size = reach.tile_size
    points = reach.points[tile]
    normals = reach.normals[tile]
    low, high = np.hsplit(reach.extents[tile], 2)
    xy = (np.floor(points[:, :2] / size) + low + (high - low) * shares) * size
    climb = ((points[:, :2] - xy) * normals[:, :2]).sum(axis=1) / normals[:, 2]
    z = points[:, 2] + climb.clip(-2 * size, 2 * size) + _LIFT
    mesh = own_data(guide, Mesh)
    mesh.vertices.foreach_set("co", (np.column_stack([xy, z]) * meter).astype(np.float32).ravel())
    mesh.update_tag()


def stored_zones(guide: Object) -> Array:
    """Return the flags that the last audit left. A map of an earlier format has none."""
    return _layer(guide, ".zones", "INT")


def stored_findings(guide: Object) -> Array:
    """Return the number of each tile's finding. A map of an earlier format has none."""
    return _layer(guide, "finding", "INT")


def stored_meter(guide: Object) -> float:
    """Return how many Blender units made a meter when the map was made."""
    return float(versioning.made_with(data_of(guide).reach.made_with, False)["meter"])


def stored_map(guide: Object, meter: float) -> tuple[ReachMap, ReachSettings]:
    """Return the map in a guide's mesh, and the settings that it was made with, less pointers."""
    stored = data_of(guide).reach
    record = versioning.made_with(stored.made_with, 0 < stored.max_hops <= stored.most_hops)
    settings = scaled(settings_of(record["settings"], record["meter"]), record["meter"])
    values: dict[str, Any] = {field: _layer(guide, name, kind) for name, field, kind in _ATTRIBUTES}
    if not stored.has_findings and len(values["points"]) == len(values["previous"]):
        values |= versioning.format_1_tiles(
            values["points"], values["previous"], settings.hand_height
        )
    if "aims_tested" not in record:
        values |= versioning.format_2_tiles(values["points"])
    if any(len(rows) != record["tiles"] for rows in values.values()):
        raise ShadowReachError('The mesh of "{name}" was edited. Refresh the map.', name=guide.name)
    points, normals = (np.ascontiguousarray(values.pop(key).T) for key in ("points", "normals"))
    surface = Surface(points, normals, settings.tile_size)
    reach = ReachMap(
        surface,
        **values,
        cut_short=record["cut_short"],
        aims_tested=record.get("aims_tested", 0),
        doubts=stored_doubts(guide),
    )
    return _with_arrays(guide, reach).scaled(1 / meter), scaled(settings, 1 / meter)


def _write_arrays(mesh: Mesh, reach: ReachMap) -> None:
    """Keep what belongs to no one face in a custom property. Blender's arrays are flat."""
    surface = reach.surface
    outline = surface.outline
    mesh.pop(_ARRAYS, None)
    if reach.digest is None:  # A map of an earlier format has none of them.
        return
    arrays = {
        "links": surface.links.astype(np.int32),
        "lines": outline.lines.astype(np.float32),
        "borders": np.array([outline.borders, outline.tiles], np.int32),
        "hashes": np.ascontiguousarray(reach.digest.hashes).view(np.int32),
        "boxes": reach.digest.boxes.astype(np.float32),
    }
    mesh[_ARRAYS] = {name: values.ravel() for name, values in arrays.items()}


def _with_arrays(guide: Object, reach: ReachMap) -> ReachMap:
    stored = guide.data.get(_ARRAYS) if guide.data else None
    if stored is None:
        links = versioning.format_3_links(reach.surface, reach.islands)
        return replace(reach, surface=replace(reach.surface, links=links))
    lines = np.array(stored["lines"], float).reshape(2, 3, -1)
    outline = Outline(lines, *np.array(stored["borders"], np.intp).reshape(2, -1))
    links = np.array(stored["links"], np.intp).reshape(2, -1)
    hashes = np.array(stored["hashes"], np.int32).view(np.uint64)
    digest = Digest(hashes, np.array(stored["boxes"], float).reshape(6, -1))
    return replace(
        reach, surface=replace(reach.surface, links=links, outline=outline), digest=digest
    )


def stored_doubts(guide: Object) -> tuple[str, ...]:
    stored = data_of(guide).reach
    if not is_of_this_format(stored.made_with):
        return (OLD_SEARCH,)
    return tuple(parts_of(stored_message(stored, "doubts")))


def _layer(guide: Object, name: str, kind: str) -> Array:
    if not isinstance(guide.data, Mesh):
        raise converted(guide)
    return tiles.read_layer(guide.data, name, kind)
