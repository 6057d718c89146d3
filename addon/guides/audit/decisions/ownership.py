"""Which map a helper mesh belongs to, and what its custom properties say of it."""

import hashlib

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ....core.audit.findings import Zone
from ....core.errors import ShadowReachError
from ....core.geometry import triangles
from ....core.geometry.arrays import Array
from ....scene import bulk
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.index.obstacles import members
from ....scene.read import hidden_meshes
from ....scene.write import helpers
from ....scene.write.materials import Color
from ....scene.write.objects import is_editable, own_data, place
from ...base.objects import home_collection
from ...reach.setup import ReachSetup

MAP = "shadow_reach_map"  # The map that it belongs to. Before format 4 it counted for all.
START = "shadow_reach_start"  # That map's start.
ACCEPTS = "shadow_reach_accepts"  # On an acceptance: the kind of the finding.
AREA = "shadow_reach_area"  # On an acceptance or a seal: that of its tiles, seen from above.
SEALED = "shadow_reach_sealed"  # On a seal: X, Y and Z of each tile that it was made to close.
_WRITTEN = "shadow_reach_written"  # A hash of the mesh as we left it.

_SUFFIXES = {
    helpers.PLAY_AREA: "Play Area",
    helpers.BLOCKERS: "Seals",
    helpers.TELEPORT_AREA: "Teleport Area",
}
_ACCEPTED_KINDS = {
    "FALL": Zone.ACCEPTED_FALL,
    "TRAP": Zone.ACCEPTED_TRAP,
    "UNREACHED": Zone.ACCEPTED_UNREACHED,
}


def has(obj: Object, key: str) -> bool:
    """Return whether it has a custom property, even a pointer to what has been deleted."""
    return obj.get(key, False) is not False


def is_acceptance(obj: Object) -> bool:
    return obj.get(ACCEPTS) is not None


def zone_of(obj: Object | None, expect: str) -> Zone:
    """Return what a mark makes of the floor that it covers."""
    if expect != "PLAY_AREA":
        return Zone.FORBIDDEN if expect == "MUST_NOT_REACH" else Zone(0)
    if obj is None or not is_acceptance(obj):
        return Zone.PLAY
    return Zone.PLAY | Zone.ACCEPTED | _ACCEPTED_KINDS.get(obj[ACCEPTS], Zone(0))


def counts_for(obj: Object, setup: ReachSetup) -> bool:
    """Return whether an object is no other map's helper.

    One whose map was deleted goes to the next map from the same start.
    """
    if not has(obj, MAP):
        return True
    owner = obj[MAP]
    if owner is not None and owner == setup.guide:
        return True
    is_free = owner is None or not owner.users_scene or setup.borrows_decisions
    return bool(is_free and obj.get(START) == setup.start)


def is_own(obj: Object, role: str, setup: ReachSetup) -> bool:
    """Return whether an object is a map's own helper with this role, and no acceptance."""
    if helpers.role_of(obj) != role or is_acceptance(obj) or not isinstance(obj.data, Mesh):
        return False
    if has(obj, MAP):
        return counts_for(obj, setup)
    if has(obj, START):
        return bool(obj[START] == setup.start)
    return obj.name.startswith(name_for(role, setup.start))  # All that format 2 has.


def is_as_written(obj: Object) -> bool:
    """Return whether a helper is as we last made it, and so is ours to make again."""
    is_free = is_editable(obj) and obj.mode != "EDIT" and not obj.modifiers
    return is_free and isinstance(obj.data, Mesh) and obj.get(_WRITTEN) == _hash_of(obj)


def has_shape(obj: Object, points: Array, faces: Array) -> bool:
    """Return whether we last wrote these very points and faces."""
    return bool(obj.get(_WRITTEN) == _hash(points, faces, np.eye(4)))


def name_for(role: str, start: Object) -> str:
    return f"{start.name} {_SUFFIXES[role]}"


def require_replaceable(old: Object | None) -> None:
    if old and (not is_editable(old) or old.mode == "EDIT"):
        raise ShadowReachError(
            '"{name}" would be replaced, but it is linked or in Edit Mode. '
            "Make it local, or return to Object Mode.",
            name=old.name,
        )


def add(setup: ReachSetup, scene: EvaluatedScene, role: str, color: Color) -> Object:
    """Add a map's helper, with no shape yet."""
    name = name_for(role, setup.start)
    obj = helpers.add(name, role, bpy.data.meshes.new(name), home_collection(scene), color)
    claim(obj, setup)
    return obj


def claim(obj: Object, setup: ReachSetup) -> None:
    obj[MAP], obj[START] = setup.guide, setup.start


def write_shape(
    obj: Object, scene: EvaluatedScene, points: Array, faces: Array, weld: float = 0
) -> None:
    """Give a helper these points in the world, in Blender units, and note that they are ours."""
    helpers.fill(own_data(obj, Mesh), points, faces, weld)
    place(obj, scene, np.eye(4), np.ones(3))
    obj[_WRITTEN] = _hash_of(obj)


def seals_in(setup: ReachSetup) -> list[Object]:
    """Return the seals among a map's blockers, whichever map they were made for."""
    listed = members(setup.settings.blockers)
    return [obj for obj in listed if helpers.role_of(obj) == helpers.BLOCKERS]


def sealed_floor(seal: Object, scene: EvaluatedScene, tile_size: float) -> tuple[Array, float]:
    """Return the (N, 3) points that a seal was made to close, and the area that each stands for."""
    if seal.get(SEALED) is not None:
        points = np.array(seal[SEALED], float).reshape(-1, 3) / scene.meter
        return points, seal[AREA] / scene.meter**2 / max(len(points), 1)
    # Format 2 kept no record. Its lids are all that is known to be sealed.
    mesh, matrix = hidden_meshes.read(seal, scene)
    corners = (mesh.points @ matrix[:, :3].T + matrix[:, 3])[mesh.triangles]
    from_above = triangles.normals(corners)[:, 2] / 2
    is_lid = from_above > 0.1 * triangles.areas(corners)
    count = round(from_above[is_lid].sum() / tile_size**2)
    points = triangles.spread_over(corners[is_lid], count)[1] if count else np.empty((0, 3))
    return points, tile_size**2


def _hash_of(obj: Object) -> str:
    mesh = obj.data
    assert isinstance(mesh, Mesh)
    points = bulk.read(mesh.vertices, "co", np.float32, 3)
    corners = bulk.read(mesh.loops, "vertex_index", np.int32)
    # A helper that is given a parent is the user's to move from then on.
    return _hash(points, corners, np.array(obj.matrix_basis) * (obj.parent is None))


def _hash(points: Array, faces: Array, matrix: Array) -> str:
    parts = points.astype(np.float32), faces.astype(np.int32), matrix.astype(np.float32) + 0
    return hashlib.blake2b(b"".join(part.tobytes() for part in parts), digest_size=16).hexdigest()
