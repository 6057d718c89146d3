"""Shadow & Reach for scripts. Nothing here needs a selection, a window or a context override.

Angles are radians and lengths are Blender units. Every refusal is a ShadowReachError.
"""

import warnings
from collections.abc import Callable, Iterable
from functools import wraps
from os import PathLike
from typing import ParamSpec, TypeVar

from bpy.types import Material, Object

from .addon.core.arc.landing import Status
from .addon.core.errors import InShadeError, ShadowReachError
from .addon.core.geometry.arrays import Array
from .addon.core.jobs import run
from .addon.guides import prepare_for_script
from .addon.guides.arc import compute as arc
from .addon.guides.arc import guide as arc_guide
from .addon.guides.arc.results import Arc
from .addon.guides.audit import audited_maps
from .addon.guides.audit.kind import REACH
from .addon.guides.audit.remedies import accepting, choices, play_area, seals, teleport_area
from .addon.guides.audit.results import Finding, Reach
from .addon.guides.bake import bake as plan_bake
from .addon.guides.export import write
from .addon.guides.formats.reach import OF_LIGHT
from .addon.guides.kinds import require_kind
from .addon.guides.light import compute as light
from .addon.guides.light import guide as light_guide
from .addon.guides.light.kind import LIGHT
from .addon.guides.light.results import Light, Route
from .addon.guides.marks import scene_marks
from .addon.guides.marks.scene_marks import MarkResult
from .addon.guides.outdated import why_outdated
from .addon.guides.reach import routes
from .addon.guides.reach.setup import ReachSetup
from .addon.guides.refresh import refresh as plan_refresh
from .addon.guides.shadow import compute as shadow
from .addon.guides.shadow import guide as shadow_guide
from .addon.guides.shadow import proxy, sweep
from .addon.guides.shadow.advice import Advice
from .addon.guides.shadow.contacts import search as contact_search
from .addon.guides.shadow.results import CastShadow, Contact, Shadow
from .addon.scene import roles
from .addon.scene.checks import object_list
from .addon.scene.evaluated_scene import EvaluatedScene

__all__ = [
    "Arc",
    "CastShadow",
    "Contact",
    "Finding",
    "Light",
    "MarkResult",
    "Reach",
    "Route",
    "Shadow",
    "ShadowReachError",
    "Status",
    "accept",
    "add_light_map",
    "add_play_area",
    "add_reach_map",
    "add_route",
    "add_shadow_bounds",
    "add_shadow_proxy",
    "add_swept_bounds",
    "add_teleport_arc",
    "add_teleport_area",
    "bake",
    "cast_shadow",
    "export_guides",
    "find_contacts",
    "is_outdated",
    "map_light",
    "map_reach",
    "mark",
    "measure_light",
    "measure_shadow",
    "read_map",
    "refresh",
    "seal_leaks",
    "trace_arc",
]

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _entry(function: Callable[_P, _R]) -> Callable[_P, _R]:
    @wraps(function)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        prepare_for_script()
        return function(*args, **kwargs)

    return call


def _evaluated(guide: Object) -> Object:
    """Spare the caller an update before reading the guide's `matrix_world`."""
    EvaluatedScene.of(guide, roles.GUIDE)
    return guide


@_entry
def measure_shadow(
    casters: Object | Iterable[Object],
    sun: Object | None = None,
    **settings: object,
) -> Shadow:
    """Return the shadow of the casters and their visible descendants. Changes nothing."""
    setup, scene = shadow.ShadowSetup.from_arguments(casters, sun, settings)
    measured = shadow.measure(setup, scene)
    if isinstance(measured, InShadeError):
        return shadow.no_shadow(setup, scene, measured)
    return measured.result(Advice(measured).warnings)


@_entry
def cast_shadow(
    casters: Object | Iterable[Object], sun: Object | None = None, **settings: object
) -> CastShadow:
    """Return the shadow itself, concave and with holes, as triangles. Changes nothing."""
    return shadow.cast_shadow(*shadow.ShadowSetup.from_arguments(casters, sun, settings))


@_entry
def add_shadow_bounds(
    casters: Object | Iterable[Object],
    sun: Object | None = None,
    **settings: object,
) -> Object:
    """Add one guide around that shadow."""
    setup, scene = shadow.ShadowSetup.from_arguments(casters, sun, settings)
    return _evaluated(shadow_guide.add(setup, scene, shadow.measure(setup, scene)).commit())


@_entry
def add_shadow_proxy(
    casters: Object | Iterable[Object], max_points: int = 256, *, whole_character: bool = True
) -> Object:
    """Add a mesh of a few points that follow the casters, for a game to fit a box from."""
    return _evaluated(run(proxy.add(casters, max_points, bool(whole_character))).commit())


@_entry
def measure_light(points: Iterable[Iterable[float]], **settings: object) -> Array:
    """Return the light level at each of these very points, by all the lamps. Changes nothing."""
    return run(light.measure(points, *light_guide.from_arguments(settings)))


@_entry
def map_light(**settings: object) -> Light:
    """Return how lit a player is, all over the floor. Changes nothing."""
    resolved, scene = light_guide.from_arguments(settings)
    return run(light.map_floor(resolved, scene)).result(scene)


@_entry
def add_light_map(**settings: object) -> Object:
    """Add that map as a mesh, which follows the lamps and the level."""
    resolved, scene = light_guide.from_arguments(settings)
    return _evaluated(light_guide.add(run(light.map_floor(resolved, scene)), scene).commit())


@_entry
def trace_arc(controller: Object, **settings: object) -> Arc:
    """Return the teleport from the controller, and the verdict on it. Changes nothing."""
    setup, scene = arc.ArcSetup.from_arguments(controller, settings)
    return arc.trace(setup, scene).result(scene.meter)


@_entry
def add_teleport_arc(controller: Object, **settings: object) -> Object:
    """Add that teleport as a curve."""
    return _evaluated(arc_guide.add(*arc.ArcSetup.for_new_guide(controller, settings)).commit())


@_entry
def refresh(guide: Object) -> Object:
    """Recompute a guide in place, and return it.

    It is a new object only after its shape was changed to or from EMPTY.
    """
    return _evaluated(run(plan_refresh(guide)).commit())


@_entry
def bake(guide: Object, frame_start: int | None = None, frame_end: int | None = None) -> list[int]:
    """Replace a guide's live updates with keyframes. Returns the frames that have no shadow."""
    return run(plan_bake(guide, frame_start, frame_end)).commit()


@_entry
def add_swept_bounds(
    bounds: Object, frame_start: int | None = None, frame_end: int | None = None
) -> Object:
    """Add a guide around everywhere that this guide's shadow goes."""
    return _evaluated(run(sweep.add(bounds, frame_start, frame_end)).commit())


@_entry
def find_contacts(
    bounds: Object,
    obstacles: Object | Iterable[Object],
    frame_start: int | None = None,
    frame_end: int | None = None,
    exact: bool = False,
    *,
    substeps: int | None = None,
    materials: Material | Iterable[Material] | None = None,
    whole_character: bool | None = None,
) -> list[Contact]:
    """Return the runs of frames on which the guide, or the true shadow, touches each obstacle.

    `substeps` fixes how many moments of each frame are tested. Otherwise the motion decides.
    With `materials`, only the obstacles' faces that have one of them count. `whole_character`
    takes the place of the guide's own setting.
    """
    query = contact_search.ContactQuery(
        obstacles, frame_start, frame_end, bool(exact), substeps, materials, whole_character
    )
    return run(contact_search.find(bounds, query)).contacts()


@_entry
def export_guides(
    guides: Object | Iterable[Object],
    filepath: str | PathLike[str],
    collider_names: str = "NONE",
    *,
    with_casters: bool = False,
    per_action: bool = False,
    with_scripts: bool = False,
) -> None:
    """Write guides and their baked motion to a .glb, .gltf or .fbx file.

    It takes shadow proxies, blockers, anchors and teleport areas too. A guide that is outdated, or
    that the engine will not take as it is, gives a UserWarning. For GODOT or UNITY a light map
    brings its lamps, and `with_scripts` writes the run-time scripts and settings beside the file.
    """
    options = write.Options(
        collider_names, bool(with_casters), bool(per_action), bool(with_scripts)
    )
    for warning in write.export(guides, filepath, options):
        warnings.warn(str(warning), stacklevel=3)


@_entry
def map_reach(start: Object, **settings: object) -> Reach:
    """Everywhere that a player can teleport to from the floor under `start`. Changes nothing."""
    mapped = run(audited_maps.map_afresh(*ReachSetup.from_arguments(start, settings)))
    return mapped.audit.result(mapped.rows)


@_entry
def read_map(guide: Object) -> Reach:
    """Return a reach map as it stands, with no new search. Changes nothing."""
    require_kind(guide, [REACH], writing=False)
    return audited_maps.read(guide, EvaluatedScene.of(guide, roles.GUIDE)).result()


@_entry
def add_reach_map(start: Object, **settings: object) -> Object:
    """Add that map as a mesh."""
    return _evaluated(run(audited_maps.add(*ReachSetup.from_arguments(start, settings))).commit())


@_entry
def add_route(guide: Object, point: Iterable[float]) -> Object | None:
    """Draw a reach map's route to a point, in place of its last. None if it has no hops."""
    require_kind(guide, [REACH])
    audited_maps.show_route(
        guide, EvaluatedScene.of(guide, roles.GUIDE), routes.tile_at(guide, point)
    )
    return REACH.stored(guide).route


@_entry
def is_outdated(guide: Object) -> bool:
    """Return whether the guide, its keys or its contacts are no longer what the scene gives.

    This steps through the frames that were baked, swept or tested, and comes back.
    """
    return bool(run(why_outdated(guide)))


@_entry
def mark(obj: Object, expect: str | None, guide: Object | None = None) -> None:
    """Mark an object for one map, or for all.

    Reach maps judge MUST_REACH, MUST_NOT_REACH and PLAY_AREA, and light maps MUST_BE_DARK and
    MUST_BE_LIT. None clears its marks, even if it was deleted.
    """
    scene = scene_marks.scene_of(obj) if expect is None else EvaluatedScene.of(obj, roles.MARKED)
    if guide is not None:
        require_kind(
            guide, [LIGHT if str(expect) in OF_LIGHT else REACH] if expect else [REACH, LIGHT]
        )
        scene.check(guide, roles.GUIDE)
    audited_maps.mark([obj], expect, scene, guide)


@_entry
def add_play_area(guide: Object) -> Object:
    """Mark the floor that is joined to a map's start on foot as its play area, and return that.

    It replaces the one that it made before.
    """
    require_kind(guide, [REACH])
    return run(play_area.add(guide, EvaluatedScene.of(guide, roles.GUIDE))).commit()


@_entry
def accept(
    guide: Object,
    point: Iterable[float] | None = None,
    *,
    on: Object | Iterable[Object] | None = None,
    above: float | None = None,
) -> Object | None:
    """Let findings join a map's play area: that at a point, or else all that are in reach.

    `on` and `above` narrow those to the floor on some objects, and over a height. Returns the mesh
    that records it, or None if there was nothing to accept. Clear that mesh's mark to take it back.
    """
    require_kind(guide, [REACH])
    choice = _choice(point, on, above)
    return run(accepting.accept(guide, EvaluatedScene.of(guide, roles.GUIDE), choice)).commit()


@_entry
def seal_leaks(
    guide: Object,
    point: Iterable[float] | None = None,
    *,
    on: Object | Iterable[Object] | None = None,
    above: float | None = None,
) -> Object | None:
    """Seal the findings that are chosen as for `accept`, or else every leak, and map again.

    Returns the one mesh of all the map's seals, or None if it had no leak.
    """
    require_kind(guide, [REACH])
    choice = _choice(point, on, above)
    return run(seals.seal(guide, EvaluatedScene.of(guide, roles.GUIDE), choice)).commit()


def _choice(
    point: Iterable[float] | None, on: Object | Iterable[Object] | None, above: float | None
) -> choices.Choice | None:
    return choices.of_arguments(point, None if on is None else object_list(on, roles.MARKED), above)


@_entry
def add_teleport_area(guide: Object) -> Object:
    """Add one mesh of the floor that is in reach and in the play area."""
    require_kind(guide, [REACH])
    return run(teleport_area.add(guide, EvaluatedScene.of(guide, roles.GUIDE))).commit()
