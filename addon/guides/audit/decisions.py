"""What a designer has decided about a map, as its helper meshes record it.

A play area, each acceptance and the seals are ordinary objects with a few custom properties. So
they are saved with the file, outlast the map, and go when they are deleted.
"""

import numpy as np
from bpy.types import Mesh, Object

from ...core.audit.findings import Zone
from ...core.geometry import triangles
from ...core.geometry.arrays import Array
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.obstacles import members
from ...scene.read import hidden_meshes
from ...scene.write import helpers
from ..reach.setup import ReachSetup

START = "shadow_reach_start"  # The start of the map that it was made for.
ACCEPTS = "shadow_reach_accepts"  # On an acceptance: the kind of the finding.
AREA = "shadow_reach_area"  # On an acceptance or a seal: that of its tiles, seen from above.
SEALED = "shadow_reach_sealed"  # On a seal: X, Y and Z of each tile that it was made to close.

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


def is_acceptance(obj: Object) -> bool:
    return obj.get(ACCEPTS) is not None


def zone_of(obj: Object | None, expect: str) -> Zone:
    """Return what a mark makes of the floor that it covers."""
    if expect != "PLAY_AREA":
        return Zone.FORBIDDEN if expect == "MUST_NOT_REACH" else Zone(0)
    if obj is None or not is_acceptance(obj):
        return Zone.PLAY
    return Zone.PLAY | Zone.ACCEPTED | _ACCEPTED_KINDS.get(obj[ACCEPTS], Zone(0))


def is_made_for(obj: Object, role: str, start: Object) -> bool:
    """Return whether an object is a map's own helper with this role, and no acceptance."""
    if helpers.role_of(obj) != role or is_acceptance(obj) or not isinstance(obj.data, Mesh):
        return False
    # Format 2 has only the name. And the start may have been replaced by another of that name.
    return obj.get(START) == start or obj.name.startswith(name_for(role, start))


def name_for(role: str, start: Object) -> str:
    return f"{start.name} {_SUFFIXES[role]}"


def seals_in(setup: ReachSetup) -> list[Object]:
    """Return the seals among a map's blockers, whichever map they were made for."""
    listed = members(setup.settings.blockers)
    found = [obj for obj in listed if helpers.role_of(obj) == helpers.BLOCKERS]
    return [obj for obj in found if obj not in setup.left_out]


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
    return triangles.spread_over(corners[is_lid], count)[1] if count else np.empty(
        (0, 3)
    ), tile_size**2
