"""The floor that players may land on as one mesh, for an engine. It follows its map."""

import hashlib

from bpy.types import Object

from ....core.audit import areas
from ....core.geometry.arrays import Array
from ....core.geometry.flat_union import merged
from ....core.jobs import Job, stage
from ....scene.index.obstacles import members
from ....scene.write import helpers
from ...base.plans import Plan
from ..audit import Audit
from . import ownership

_WELD = 1e-3  # Meters.
_HALVINGS = 10
_COLOR = (0.1, 0.8, 0.5, 1.0)
_MADE_OF = "shadow_reach_made_of"  # A hash of the tiles that it was cut for.


def tiles_of(audit: Audit) -> Array:
    reach = audit.reach
    is_high_ledge = reach.points[:, 2] > reach.points[reach.hosts, 2] + audit.rules.step_height
    wanted: Array = (reach.hops >= 0) & reach.landable & ~audit.is_leak & ~is_high_ledge
    return wanted


def own_areas(audit: Audit) -> list[Object]:
    """Return a map's unedited areas. One that it uses as Allowed is its input, and stays."""
    setup = audit.setup
    inputs = members(setup.settings.allowed)
    return [
        obj
        for obj in audit.scene.original.objects
        if ownership.is_own(obj, helpers.TELEPORT_AREA, setup)
        if obj not in inputs and ownership.is_as_written(obj)
    ]


def follow(audit: Audit) -> Job[Plan[None]]:
    """Plan to make a map's areas again, if their floor has changed."""
    own = own_areas(audit)
    stale = [obj for obj in own if obj.get(_MADE_OF) != _made_of(audit)]
    if not stale:
        return Plan(lambda: None)
    return (yield from _cut(audit, stale)).then(lambda _: None)


def add(audit: Audit) -> Job[Plan[Object]]:
    return _cut(audit, own_areas(audit))


def _cut(audit: Audit, old: list[Object]) -> Job[Plan[Object]]:
    scene = audit.scene
    cutting = areas.held_by(
        audit.world.solid,
        audit.reach,
        tiles_of(audit),
        lambda feet: ~audit.is_off_limits(feet),
        _HALVINGS,
    )
    pieces, _ = yield from stage(cutting, 0, 0.5)
    points, faces = helpers.indexed((yield from stage(merged(pieces), 0.5, 1)) * scene.meter)

    def apply() -> Object:
        made = old or [ownership.add(audit.setup, scene, helpers.TELEPORT_AREA, _COLOR)]
        for area in made:
            ownership.write_shape(area, scene, points, faces, _WELD * scene.meter)
            area[_MADE_OF] = _made_of(audit)
            area.show_wire = True
        return made[0]

    return Plan(apply)


def _made_of(audit: Audit) -> str:
    digest = audit.reach.digest
    parts = [tiles_of(audit).tobytes(), digest.hashes.tobytes() if digest else b""]
    parts += [each.fingerprint.encode() for each in audit.judged if each.covers]
    return hashlib.blake2b(b"".join(parts), digest_size=16).hexdigest()
