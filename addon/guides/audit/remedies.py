"""Adds what a map's findings call for: a play area, seals for leaks, and a teleport area."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.audit import remedies
from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.geometry.faces import BLOCK, NO_OWNER, Faces
from ...core.geometry.flat_union import merged
from ...core.geometry.placed_meshes import BOX_QUADS
from ...core.jobs import Job, run, stage
from ...core.messages import Message
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write import helpers
from ...scene.write.objects import is_editable
from ..base.notices import report
from ..base.objects import home_collection, require_editable
from ..base.plans import Plan
from ..formats.storage import data_of
from ..reach.compute import survey
from ..reach.guide import maps_in
from ..reach.setup import ReachSetup
from . import marks
from .audit import Audit
from .audited_maps import current_audit, judge_all_marks, plan_map

_MOST_ROUNDS = 10
_WELD = 1e-3  # Meters.
_PLAY_COLOR = (0.1, 0.9, 0.4, 1.0)
_SEAL_COLOR = (1.0, 0.25, 0.0, 1.0)
_AREA_COLOR = (0.1, 0.8, 0.5, 1.0)
_BOX_CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], bool)


def add_play_area(guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
    """Plan boxes around the floor that is connected to the start on foot,
    marked as the play area.
    """
    require_editable(scene)
    audit = yield from current_audit(guide, scene)
    reach = audit.reach
    slopes, tilts = yield from stage(_slopes_on_foot(audit), 1, 1)
    feet = np.vstack([reach.points[reach.on_foot], slopes]).T
    normals = np.vstack([reach.normals[reach.on_foot], tilts]).T
    low, high = remedies.play_boxes(feet, normals, reach.tile_size, audit.rules)
    points = np.where(_BOX_CORNERS, high.T[:, None], low.T[:, None]).reshape(-1, 3)
    faces = (BOX_QUADS + 8 * np.arange(low.shape[1])[:, None, None]).reshape(-1, 4)
    remapped = yield from stage(plan_map(audit), 1, 1)

    def apply() -> Object:
        remapped.write()
        name = f"{audit.setup.start.name} Play Area"
        mesh = helpers.mesh_of(points, faces)
        area = helpers.add(name, helpers.PLAY_AREA, mesh, home_collection(scene), _PLAY_COLOR)
        area.display_type = "WIRE"
        scene.layer.update()
        marks.set_mark(
            area, "PLAY_AREA", scene, guide if len(maps_in(scene.original)) > 1 else None
        )
        judge_all_marks(scene)
        area.hide_set(True, view_layer=scene.layer)  # Its wires would hide the map.
        return area

    return Plan(apply)


def _slopes_on_foot(audit: Audit) -> Job[tuple[Array, Array]]:
    """Return (N, 3) points and normals of the ground on foot that is too steep to land on.

    A map has no tiles there. But a crease in it can take a landing, which must not be a leak.
    """
    rules = audit.rules
    faces = audit.world.solid.faces
    walking = replace(rules, max_slope=rules.walk_slope)
    if rules.walk or not (walking.is_flat_enough(faces) & ~rules.is_flat_enough(faces)).any():
        return np.empty((0, 3)), np.empty((0, 3))
    no_hops = replace(audit.setup.settings, walk=True, max_time=1e-3, hand_reach=0)
    reach = (yield from survey(replace(audit.setup, settings=no_hops), audit.scene)).reach
    steep = reach.on_foot & ~rules.can_stand(reach.normals[:, 2])
    return reach.points[steep], reach.normals[steep]


def seal_leaks(guide: Object, scene: EvaluatedScene) -> Job[Plan[Object | None]]:
    """The plan returns the blockers, or None if there was no leak.

    The level is mapped with them before they are added, so a failure changes nothing.
    """
    require_editable(scene)
    audit = first = yield from stage(current_audit(guide, scene), 0, 0.3)
    _require_judged(audit)
    setup = audit.setup
    rules = audit.rules
    seals = np.empty((0, 3, 3))
    if audit.is_leak[0]:
        raise ShadowReachError(
            "The start itself is outside the play area. Move it, or mark its floor."
        )
    for number in range(_MOST_ROUNDS):
        if not _is_unsealed(audit).any():
            break
        more = remedies.seals(
            first.world,
            audit.reach,
            audit.is_leak,
            audit.is_fall,
            audit.is_off_limits,
            rules.player,
        )
        seals = merged(np.concatenate([seals, more]), rules.meter).astype(np.float32).astype(float)
        faces = Faces.loose(seals)
        faces = replace(
            faces, roles=np.full(len(faces), BLOCK), owners=np.full(len(faces), NO_OWNER)
        )
        shares = 1 - 0.7 / 2**number, 1 - 0.35 / 2**number
        audit = Audit(setup, scene, (yield from stage(survey(setup, scene, faces), *shares)).reach)
    left = audit.reach.points[_is_unsealed(audit)]
    if len(left):
        raise ShadowReachError(
            "The leak at {place} cannot be sealed, so nothing was added. "
            "If an anchor leads there, remove it or add its floor to the play area.",
            place=", ".join(f"{value:.2f}" for value in left[0]),
        )

    def apply() -> Object | None:
        made = None
        if len(seals):
            mesh = helpers.welded_mesh(seals, _WELD * rules.meter / 10)
            home = _blockers_of(guide, scene, setup.settings.blockers)
            made = helpers.add(
                f"{setup.start.name} Seals", helpers.BLOCKERS, mesh, home, _SEAL_COLOR
            )
            scene.layer.update()
        run(plan_map(Audit(ReachSetup.from_guide(guide, scene), scene, audit.reach))).write()
        if (audit.reach.hops >= 0).sum() < ((first.reach.hops >= 0) & ~first.is_leak).sum():
            report(
                guide,
                warning=Message("Some floor could be reached only through a leak, and now cannot."),
            )
        return made

    return Plan(apply)


def add_teleport_area(guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
    require_editable(scene)
    audit = yield from current_audit(guide, scene)
    _require_judged(audit)
    reach = audit.reach
    wanted = (reach.hops >= 0) & reach.landable & ~audit.is_leak
    corners = remedies.teleport_area(audit.world.solid, reach, wanted, audit.is_off_limits)
    if not len(corners):
        raise ShadowReachError(
            "No floor of the play area is in reach. Check the marks and the start."
        )

    def apply() -> Object:
        mesh = helpers.welded_mesh(corners, _WELD * audit.rules.meter)
        name = f"{audit.setup.start.name} Teleport Area"
        home = home_collection(scene)
        area = helpers.add(name, helpers.TELEPORT_AREA, mesh, home, _AREA_COLOR)
        area.show_wire = True
        return area

    return Plan(apply)


def _is_unsealed(audit: Audit) -> Array:
    """Return the tiles that call for a seal. None can cover a landing off the level."""
    found: Array = (audit.is_leak & ~audit.reach.off_level) | audit.is_fall
    return found


def _require_judged(audit: Audit) -> None:
    """With a play area that could not be read, leaks would go unseen."""
    for mark in audit.marks:
        if mark.expect == "PLAY_AREA" and mark.problem:
            raise ShadowReachError(
                'The play area "{name}" is {cause}.', name=mark.name, cause=mark.problem
            )


def _blockers_of(guide: Object, scene: EvaluatedScene, old: Collection | None) -> Collection:
    """Return a collection in the scene that the map takes as blockers, along
    with any that it has.
    """
    stored = data_of(guide).reach
    if old and is_editable(old) and old in scene.original.collection.children_recursive:
        return old
    made = stored.blockers = bpy.data.collections.new("Blockers")
    seals = made if old is None else bpy.data.collections.new("Seals")
    home_collection(scene).children.link(seals)
    for child in (old, seals) if old else ():
        made.children.link(child)
    return seals
