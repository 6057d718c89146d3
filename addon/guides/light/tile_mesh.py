"""A light map as a mesh: one face a tile, with its values as face attributes."""

import numpy as np
from bpy.types import Mesh, Object

from ...core.errors import ShadowReachError
from ...core.floor.surface import Surface
from ...core.geometry.arrays import Array
from ...core.light.levels import are_lit
from ...scene.counters import work
from ...scene.write import tiles
from ...scene.write.materials import Color
from ...scene.write.objects import own_data
from ..base.objects import converted
from ..formats.storage import data_of
from .results import LitFloor
from .settings import LightSettings

# Hiding places are loud. Lit floor goes from dim to white, and each step is three times the light.
DARK: Color = (0.02, 0.06, 0.75, 1.0)
LIT: tuple[Color, ...] = (
    (0.42, 0.27, 0.08, 1.0),
    (0.72, 0.5, 0.16, 1.0),
    (0.95, 0.78, 0.36, 1.0),
    (1.0, 0.98, 0.85, 1.0),
)
STEP = 3.0

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.46  # In tiles, from the center.
_LIFT = 0.02  # Meters above the floor.
_SIZE = "shadow_reach_tile_size"  # A custom property of the mesh, in Blender units.
_ROUTE = "shadow_reach_route"  # Another: the tiles of the route that is drawn.


def grades(levels: Array, threshold: float) -> Array:
    """Return 0 for each dark tile, and for a lit one its place in `LIT`, from 1 on."""
    brighter = np.searchsorted(threshold * STEP ** np.arange(1, len(LIT)), levels, side="right")
    found: Array = (1 + brighter) * are_lit(levels, threshold)
    return found


def write(guide: Object, lit: LitFloor, meter: float) -> None:
    """Write only what differs, so that a lamp can be dragged."""
    points = (lit.surface.points.T * meter).astype(np.float32)
    size = lit.surface.size * meter
    mesh = _mesh(guide)
    is_whole = len(mesh.vertices) == 4 * len(points) and mesh.get(_SIZE) == size
    if not (
        is_whole and np.array_equal(tiles.read_layer(mesh, "stand_point", "FLOAT_VECTOR"), points)
    ):
        _write_floor(own_data(guide, Mesh), lit.surface, meter)
    _put(guide, "level", "FLOAT", lit.levels.astype(np.float32))
    _put(guide, "lit_share", "FLOAT", lit.lit_shares.astype(np.float32))
    _put(guide, "lamp", "INT", lit.brightest)
    _put(guide, "material_index", "INT", grades(lit.levels, lit.settings.threshold))


def _write_floor(mesh: Mesh, surface: Surface, meter: float) -> None:
    size = surface.size
    points, normals = surface.points.T[:, None], surface.normals.T[:, None]
    xy = (np.floor(points[..., :2] / size) + 0.5 + _SQUARE) * size
    climb = ((points[..., :2] - xy) * normals[..., :2]).sum(axis=2) / normals[..., 2]
    corners = np.dstack([xy, points[..., 2] + climb.clip(-2 * size, 2 * size) + _LIFT])
    tiles.add_faces(mesh, np.full(len(surface), 4))
    mesh.vertices.foreach_set("co", (corners * meter).astype(np.float32).ravel())
    tiles.write_layer(mesh, "stand_point", "FLOAT_VECTOR", surface.points.T * meter)
    tiles.write_layer(mesh, "stand_normal", "FLOAT_VECTOR", surface.normals.T)
    mesh[_SIZE] = size * meter
    mesh.pop(_ROUTE, None)
    if len(mesh.materials) != 1 + len(LIT):
        named = [(f"Lit {number}", color) for number, color in enumerate(LIT, 1)]
        tiles.set_materials(mesh, [("Dark", DARK), *named])
    mesh.update(calc_edges=True)


def _put(guide: Object, name: str, kind: str, values: Array) -> None:
    if not np.array_equal(tiles.read_layer(_mesh(guide), name, kind), values):
        work["writes"] += 1
        mesh = own_data(guide, Mesh)
        tiles.write_layer(mesh, name, kind, values)
        mesh.update_tag()


def erase(guide: Object) -> None:
    if isinstance(guide.data, Mesh) and len(guide.data.vertices):
        own_data(guide, Mesh).clear_geometry()


def read(guide: Object, settings: LightSettings, meter: float) -> LitFloor:
    """Return the map in a guide's mesh, held against the threshold of these settings."""
    mesh = _mesh(guide)
    points, normals = (
        np.ascontiguousarray(tiles.read_layer(mesh, name, "FLOAT_VECTOR").T)
        for name in ("stand_point", "stand_normal")
    )
    levels, shares = (tiles.read_layer(mesh, name, "FLOAT") for name in ("level", "lit_share"))
    brightest = tiles.read_layer(mesh, "lamp", "INT")
    counts = {points.shape[1], normals.shape[1], len(levels), len(shares), len(brightest)}
    if counts != {len(mesh.polygons)} or not mesh.get(_SIZE) or not len(levels):
        raise ShadowReachError('The mesh of "{name}" was edited. Refresh the map.', name=guide.name)
    if settings.period == "NOW":
        shares = are_lit(levels, settings.threshold).astype(np.float32)
    surface = Surface(points / meter, normals, mesh[_SIZE] / meter)
    lamps = [row.object for row in data_of(guide).light.lamps_used]
    return LitFloor(surface, levels, shares, brightest, lamps, settings)


def store_route(guide: Object, route: list[int]) -> None:
    own_data(guide, Mesh)[_ROUTE] = route


def stored_route(guide: Object) -> list[int]:
    mesh = guide.data
    route = list(mesh.get(_ROUTE, ())) if isinstance(mesh, Mesh) else []
    return route if isinstance(mesh, Mesh) and max(route, default=0) < len(mesh.polygons) else []


def _mesh(guide: Object) -> Mesh:
    if not isinstance(guide.data, Mesh):
        raise converted(guide)
    return guide.data
