"""Adds and refreshes Reach Map guides, and keeps their findings in step with the marks."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Object

from ...core.audit.findings import Zone, Zones
from ...core.errors import ShadowReachError, TooManyTilesError
from ...core.floor.region import Region
from ...core.geometry.arrays import Array
from ...core.jobs import Job, run, stage
from ...core.reach.reach_map import ReachMap
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ..base.notices import report
from ..base.objects import home_collection, require_editable, require_guide
from ..base.plans import Plan
from ..base.vectors import as_point
from ..formats.storage import data_of, scene_data
from ..light import guide as light_guide
from ..light.kind import judge_again
from ..marks import scene_marks
from ..reach import record, routes, tile_mesh
from ..reach.compute import survey
from ..reach.guide import maps_in, plan_record
from ..reach.setup import ReachSetup
from . import marks
from .audit import Audit
from .decisions import ownership, teleport_area
from .decisions.decided import Decided
from .finding_list import Listing, chosen_again, recall_reasons, store_reason

_NARROWED = 100  # Tiles from the start to the side of a region that we choose.
SURVEY_SHARE = 0.95  # Of the progress.


@dataclass(frozen=True)
class Mapped:
    """A map of the level as it is, with its decisions where they lie now. It is not written."""

    decided: Decided
    audit: Audit
    rows: Array | None = None  # As in `Survey`, if it was just made.


def map_afresh(setup: ReachSetup, scene: EvaluatedScene) -> Job[Mapped]:
    return (yield from map_level((yield from stage(Decided.of(setup, scene), 0, 0))))


def map_level(
    decided: Decided, earlier: ReachMap | None = None, *, is_refresh: bool = True
) -> Job[Mapped]:
    """Map and audit the level. It builds on an `earlier` map, or else on that of its guide."""
    setup, scene = decided.setup, decided.scene
    bare = replace(setup, left_out=(*setup.left_out, *filter(None, [decided.seal_mesh])))
    earlier = earlier or _to_build_on(setup, scene)
    surveyed = yield from survey(bare, scene, decided.seal_faces(), earlier)
    no_floor = np.empty((0, 3, 3))
    accepted = {obj: each.corners if each else no_floor for obj, each in decided.accepted.items()}
    audit = Audit(
        setup, scene, surveyed.reach, world=surveyed.world, accepted=accepted, is_refresh=is_refresh
    )
    return Mapped(decided, audit, surveyed.rows)


def _to_build_on(setup: ReachSetup, scene: EvaluatedScene) -> ReachMap | None:
    guide = setup.guide
    if guide and record.has_conditions(data_of(guide).reach.made_with, setup, scene):
        with suppress(ShadowReachError):  # A mesh that was edited is mapped afresh.
            return tile_mesh.stored_map(guide, scene.meter)[0]
    return None


def add(setup: ReachSetup, scene: EvaluatedScene) -> Job[Plan[Object]]:
    require_editable(scene)
    return (yield from remap(replace(setup, borrows_decisions=False), scene))


def add_or_narrow(setup: ReachSetup, scene: EvaluatedScene) -> Job[Plan[Object]]:
    """Do as `add` does.

    A level with too many tiles gets a region around the start, if it has none.
    """
    try:
        return (yield from add(setup, scene))
    except TooManyTilesError:
        if setup.settings.region:
            raise
    setup = replace(setup, borrows_decisions=False)
    center = np.round(scene.matrix(setup.start, roles.START)[:3, 3])
    half = _NARROWED * setup.settings.tile_size
    surveyed = yield from survey(
        replace(setup, box=Region.between(center - half, center + half)), scene
    )

    def apply() -> Object:
        region = bpy.data.objects.new(f"{setup.start.name} Region", None)
        region.empty_display_type = "CUBE"
        region.location = (center * scene.meter).tolist()
        region.scale = (half * scene.meter,) * 3
        home_collection(scene).objects.link(region)
        scene.layer.update()
        narrowed = replace(setup, settings=replace(setup.settings, region=region))
        return run(plan_map(Audit(narrowed, scene, surveyed.reach))).write()

    return Plan(apply)


def remap(setup: ReachSetup, scene: EvaluatedScene) -> Job[Plan[Object]]:
    mapped = yield from stage(map_afresh(setup, scene), 0, SURVEY_SHARE)
    guide = setup.guide
    if guide is None or mapped.decided.is_written:
        return (yield from stage(plan_map(mapped.audit), SURVEY_SHARE, 1))

    def apply() -> Object:
        rewrite(guide, mapped)
        return guide

    return Plan(apply)


def plan_map(audit: Audit) -> Job[Plan[Object]]:
    """Return the plan that writes a new map to its setup's guide, or else to a new one."""
    setup = audit.setup
    recording = plan_record(setup, audit.scene, audit.reach)
    listing = yield from Listing.of(audit, chosen_again(setup.guide, audit) if setup.guide else -1)

    def apply() -> Object:
        guide = recording.write()
        data_of(guide).reach.has_findings = True
        marks.store(guide, audit.judged)
        listing.write(guide)
        return guide

    return Plan(apply)


def plan_borrowing(audit: Audit) -> Job[Plan[Object]]:
    """Do as `plan_map` does for a new guide, which keeps the marks that it has borrowed."""
    plan = yield from plan_map(audit)

    def apply() -> Object:
        guide = plan.write()
        setup = ReachSetup.from_guide(guide, audit.scene)
        for result in (each.result for each in audit.judged):
            if result.object and not ownership.counts_for(result.object, setup):
                scene_marks.set_mark(result.object, result.expect, audit.scene, guide)
        return guide

    return Plan(apply)


def rewrite(guide: Object, mapped: Mapped) -> Object | None:
    """Write a map and its decisions, from within a plan that may have changed its marks.

    Return the mesh of its seals.
    """
    old, scene = mapped.audit, mapped.audit.scene
    seals = mapped.decided.write(guide)
    scene.layer.update()
    setup = ReachSetup.from_guide(guide, scene)
    run(plan_map(Audit(setup, scene, old.reach, is_refresh=old.is_refresh))).write()
    for other in maps_in(scene.original):
        if other != guide:
            _judge_marks(other, scene, ())
    return seals


def stored_audit(guide: Object, scene: EvaluatedScene) -> Audit:
    """Return the audit of the map as it was made, against the marks as they are."""
    return Audit(
        ReachSetup.from_guide(guide, scene), scene, *tile_mesh.stored_map(guide, scene.meter)
    )


def read(guide: Object, scene: EvaluatedScene) -> Audit:
    """Return the `stored_audit`, with the reasons that the guide lists."""
    audit = stored_audit(guide, scene)
    recall_reasons(audit, guide)
    return audit


def current(guide: Object, scene: EvaluatedScene) -> Job[Mapped]:
    """Return the map of the level as it is, which is made again if need be."""
    setup = ReachSetup.from_guide(guide, scene)
    decided = yield from stage(Decided.of(setup, scene), 0, 0)
    if is_map_of(guide, setup, scene):
        return Mapped(decided, Audit(setup, scene, tile_mesh.stored_map(guide, scene.meter)[0]))
    return (yield from map_level(decided))


def is_map_of(guide: Object, setup: ReachSetup, scene: EvaluatedScene) -> bool:
    """Return whether today's search made the guide's map, from the level as it is now."""
    stored = data_of(guide).reach
    is_current = record.is_of_this_format(stored.made_with)
    return is_current and stored.fingerprint == record.fingerprint(setup, scene)


def listing_of(guide: Object, scene: EvaluatedScene, row: int) -> Job[Listing]:
    """Return a stored map's findings, with the ways into one row of them. -1 chooses none."""
    audit = read(guide, scene)
    if row >= len(audit.pieces):
        raise ShadowReachError("There is no finding {index}. Refresh the map.", index=row)
    return (yield from Listing.of(audit, row))


def choose_finding(guide: Object, scene: EvaluatedScene, row: int) -> Job[Plan[Listing]]:
    """Highlight a row of the list, and draw its ways in."""
    listing = yield from listing_of(guide, scene, row)

    def apply() -> Listing:
        marks.store(guide, listing.audit.judged)
        listing.write(guide)
        return listing

    return Plan(apply)


def show_route(guide: Object, scene: EvaluatedScene, tile: int | None) -> int | None:
    """Draw the route to a tile, in place of a chosen finding's. Returns its hops."""
    if data_of(guide).reach.chosen_finding >= 0:
        run(choose_finding(guide, scene, -1)).commit()
    return Plan(lambda: routes.draw_to(guide, scene, tile)).commit()


def mark(
    objects: Sequence[Object], expect: str | None, scene: EvaluatedScene, guide: Object | None
) -> None:
    """Mark objects as `scene_marks.set_mark` does, and bring the maps' verdicts up to date."""
    marked = {row.object for row in scene_data(scene.original).marks}
    added = objects if expect and marked.isdisjoint(objects) else ()

    def apply() -> None:
        for obj in objects:
            scene_marks.set_mark(obj, expect, scene, guide)
        judge_all_marks(scene, added)

    Plan(apply).commit()


def judge_all_marks(scene: EvaluatedScene, added: Sequence[Object] = ()) -> None:
    """Bring every map in line with the marks. If some were just `added`, nothing else changed."""
    for guide in maps_in(scene.original):
        _judge_marks(guide, scene, added)
    for guide in light_guide.maps_in(scene.original):
        judge_again(guide, scene)


def _judge_marks(guide: Object, scene: EvaluatedScene, added: Sequence[Object]) -> None:
    try:
        require_guide(guide)
        if not (added and _judged_alone(guide, scene, added)):
            audit = stored_audit(guide, scene)
            marks.store(guide, audit.judged)
            run(Listing.of(audit, chosen_again(guide, audit))).write(guide)
    except ShadowReachError as error:
        report(guide, warning=error.message)


def _judged_alone(guide: Object, scene: EvaluatedScene, added: Sequence[Object]) -> bool:
    """Judge only the new marks, so that many take no longer each. Return False if that won't do."""
    stored = data_of(guide).reach
    setup = ReachSetup.from_guide(guide, scene)
    own = marks.marks_of(scene.original, setup)
    new = [each for each in own if each.object in added]
    kept = len(own) - len(new)
    reach, rules = tile_mesh.stored_map(guide, scene.meter)
    flags = tile_mesh.stored_zones(guide)
    has_play_area = any(each.expect == "PLAY_AREA" for each in own[:kept])
    is_whole = len(stored.marks) == kept and len(flags) == len(reach.hops)
    if not is_whole or has_play_area != (flags & Zone.PLAY).any():
        return False
    zones = Zones(flags, has_play_area, setup.settings.allowed is not None)
    before = Audit(setup, scene, reach, rules, zones=zones)
    judged = before.judge(new)
    wider = marks.with_marks(zones, judged, reach.points, before.is_cut_off)
    if (wider.flags != flags).any() or wider.has_play_area != has_play_area:
        audit = Audit(setup, scene, reach, rules, zones=wider)
        if teleport_area.own_areas(audit):  # Their borders depend on every mark's shape.
            return False
        recall_reasons(audit, guide)
        run(Listing.of(audit, chosen_again(guide, audit))).write(guide)
    marks.store(guide, judged, kept)
    return True


def ask_why_not(guide: Object, scene: EvaluatedScene, point: Iterable[float]) -> Job[Plan[str]]:
    """Plan to show in a map's panel what keeps players from a point. The plan returns that text."""
    audit = (yield from current(guide, scene)).audit
    reason = audit.causes.why_not(as_point(point, scene.meter))

    def apply() -> str:
        store_reason(data_of(guide).reach.at_cursor, reason, scene.meter)
        return reason.text

    return Plan(apply)


def has_same_inputs(guide: Object, scene: EvaluatedScene) -> bool:
    """Return whether the level, the start, the settings and the marks are as they were mapped."""
    setup = ReachSetup.from_guide(guide, scene)
    if not is_map_of(guide, setup, scene):
        return False
    own = scene_marks.with_hierarchies(scene, marks.marks_of(scene.original, setup))
    now = [marks.fingerprint(*pair, scene) for pair in own]
    return now == [row.fingerprint for row in data_of(guide).reach.marks]
