"""What a map remembers of its making, beside its tiles.

`made_with` is JSON: the number of `tiles`, the unit scale as `meter`, the `settings` by name,
whether the search was `cut_short`, the playtest's `aims_tested`, and its `conditions`: a hash of
all its inputs but the level. Routes are drawn from it, because the guide's own properties may have
been changed since.

`fingerprint` is a hash of the level, the start, the region and the settings. It goes by content, so
it holds across saving, and undoing an edit makes the map good again.

Lengths in both are Blender units. Both leave out settings whose absence says the same (see
`versioning.ABSENT`), so a new setting or a new default outdates no map.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.geometry.faces import BLOCK
from ...core.reach.reach_map import ReachMap
from ...core.settings import declared
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ..arc.compute import anchors_of
from ..base.validation import resolve
from ..formats import versioning
from .settings import ReachSettings
from .setup import ReachSetup


def made_with(reach: ReachMap, setup: ReachSetup, scene: EvaluatedScene) -> str:
    record = {"tiles": len(reach.hops), "cut_short": reach.cut_short, "meter": scene.meter}
    more = {
        "conditions": conditions(setup, scene),
        "settings": _changed(setup.settings, scene.meter),
    }
    return json.dumps({**record, "aims_tested": reach.aims_tested, **more})


def is_of_this_format(made_with: str) -> bool:
    """Return whether a map with this record was made by today's search."""
    return "conditions" in json.loads(made_with or "{}")


def has_conditions(made_with: str, setup: ReachSetup, scene: EvaluatedScene) -> bool:
    """Return whether nothing but the level can have changed since a map with this record."""
    return bool(json.loads(made_with or "{}").get("conditions") == conditions(setup, scene))


def settings_of(recorded: Mapping[str, object], meter: float) -> ReachSettings:
    """Return the whole settings that a record's `settings` stand for."""
    return resolve(ReachSettings, versioning.with_absent(ReachSettings, recorded, meter), meter)


def fingerprint(setup: ReachSetup, scene: EvaluatedScene) -> str:
    return _hash(_level(setup, scene) + _all_but_the_level(setup, scene))


def conditions(setup: ReachSetup, scene: EvaluatedScene) -> str:
    return _hash(_all_but_the_level(setup, scene))


def _hash(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def _level(setup: ReachSetup, scene: EvaluatedScene) -> bytes:
    """Return what stands for the geometry that matters to the map."""
    obstacles = setup.obstacles(scene)
    rows = obstacles.rows_in(*setup.extent(scene))
    level = np.sort(obstacles.level.fingerprint[rows] + obstacles.allows(rows))
    # What format 1 did not have adds nothing while it is not used.
    allowed = np.setdiff1d(obstacles.allowed_rows(*setup.extent(scene)), rows)
    blocking = rows[obstacles.row_roles(rows) == BLOCK]
    extras = [np.sort(obstacles.level.fingerprint[some]).tobytes() for some in (allowed, blocking)]
    for row in rows.tolist() if setup.settings.materials else ():
        extras.append(
            obstacles.level.fingerprint[row].tobytes()
            + obstacles.material_roles(row).astype(np.int8).tobytes()
        )
    for row in rows.tolist():
        if (is_passed := obstacles.passed_faces(row)) is not None:
            extras.append(obstacles.level.fingerprint[row].tobytes() + is_passed.tobytes())
    return level.tobytes() + b"".join(sorted(extras))


def _all_but_the_level(setup: ReachSetup, scene: EvaluatedScene) -> bytes:
    """Return the settings, and the coordinates of the start, the region and the anchors."""
    obstacles = setup.obstacles(scene)
    region = setup.region(scene)
    meter = scene.meter
    per_unit = np.array([1 / meter] * 3 + [1])
    places: list[Any] = [scene.matrix(setup.start, roles.START)[:3, 3] * meter]
    places += list(region.rows * per_unit) if region else []
    places += sorted((anchors_of(setup.settings, scene)[1].T * meter).tolist())
    places += sorted([*(box.rows * per_unit).ravel(), box.is_ball] for box in obstacles.keep_out)
    rounded = np.round(np.concatenate(places), 5) + 0.0
    values = [meter, _changed(setup.settings, meter), rounded.tolist()]
    return json.dumps(values, sort_keys=True).encode()


def _changed(settings: ReachSettings, meter: float) -> dict[str, object]:
    """Return the values that a record must hold. Pointers count through the level."""
    absent = settings_of({}, meter)
    return {
        name: float(np.float32(value * meter)) if each.is_metric else value
        for name, each in declared(ReachSettings).items()
        if not each.pointer and not each.keys and not each.own_panel_only and name != "preset"
        if (value := getattr(settings, name)) != getattr(absent, name)
    }
