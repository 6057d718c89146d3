"""Shadow & Reach for scripts. Nothing here needs a selection, a window or a context override.

Angles are radians and lengths are Blender units. Every refusal is a ShadowReachError.
"""

from collections.abc import Callable, Iterable
from functools import wraps
from os import PathLike
from typing import ParamSpec, TypeVar, Unpack

from bpy.types import Object

from . import guides
from .core.arc.landing import Status
from .core.errors import ShadowReachError
from .core.jobs import run
from .guides import bake as baking
from .guides import export
from .guides import refresh as refreshing
from .guides.arc import compute as arc
from .guides.arc import guide as teleport
from .guides.objects import checked
from .guides.reach import compute as reach
from .guides.reach import guide as reach_map
from .guides.reach import marks
from .guides.reach.compute import Reach
from .guides.results import Arc, Contact, MarkResult, Shadow
from .guides.settings import ArcSettings, ReachSettings, ShadowSettings
from .guides.shadow import compute as shadow
from .guides.shadow import contacts, sweep
from .guides.shadow import guide as bounds
from .guides.storage import data_of
from .scene.evaluated_scene import EvaluatedScene

__all__ = [
    "Arc",
    "Contact",
    "MarkResult",
    "Reach",
    "Shadow",
    "ShadowReachError",
    "Status",
    "add_reach_map",
    "add_route",
    "add_shadow_bounds",
    "add_swept_bounds",
    "add_teleport_arc",
    "bake",
    "export_guides",
    "find_contacts",
    "is_outdated",
    "map_reach",
    "mark",
    "measure_shadow",
    "refresh",
    "trace_arc",
]

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _entry(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """A script may have reset Blender, or cleared its handlers, since the last call."""

    @wraps(function)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        guides.register()
        return function(*args, **kwargs)

    return call


def _evaluated(guide: Object) -> Object:
    """Spare the caller an update before reading the guide's `matrix_world`."""
    EvaluatedScene.of(guide, "guide")
    return guide


@_entry
def measure_shadow(
    casters: Object | Iterable[Object],
    sun: Object | None = None,
    **settings: Unpack[ShadowSettings],
) -> Shadow:
    """The shadow of the casters and their visible descendants. Changes nothing."""
    return shadow.measure(*shadow.Setup.given(casters, sun, settings)).result()


@_entry
def add_shadow_bounds(
    casters: Object | Iterable[Object],
    sun: Object | None = None,
    **settings: Unpack[ShadowSettings],
) -> Object:
    """Add one guide around that shadow."""
    setup, scene = shadow.Setup.given(casters, sun, settings)
    return _evaluated(bounds.add(setup, scene, shadow.measure(setup, scene)))


@_entry
def trace_arc(controller: Object, **settings: Unpack[ArcSettings]) -> Arc:
    """The teleport from the controller, and the verdict on it. Changes nothing."""
    return arc.trace(*arc.Setup.given(controller, settings)).result()


@_entry
def add_teleport_arc(controller: Object, **settings: Unpack[ArcSettings]) -> Object:
    """Add that teleport as a curve."""
    return _evaluated(teleport.add(*arc.Setup.given(controller, settings)))


@_entry
def refresh(guide: Object) -> Object:
    """Recompute a guide in place, and return it.

    It is a new object only after its shape was changed to or from EMPTY.
    """
    return _evaluated(run(refreshing.refresh(guide)))


@_entry
def bake(guide: Object, frame_start: int | None = None, frame_end: int | None = None) -> list[int]:
    """Replace a guide's live updates with keyframes. Returns the frames that have no shadow."""
    return run(baking.bake(guide, frame_start, frame_end)).without_shadow


@_entry
def add_swept_bounds(
    bounds: Object, frame_start: int | None = None, frame_end: int | None = None
) -> Object:
    """Add a guide around everywhere that this guide's shadow goes."""
    return _evaluated(run(sweep.add(bounds, frame_start, frame_end)))


@_entry
def find_contacts(
    bounds: Object,
    obstacles: Object | Iterable[Object],
    frame_start: int | None = None,
    frame_end: int | None = None,
    exact: bool = False,
) -> list[Contact]:
    """The runs of frames on which the guide, or the true shadow, touches each obstacle."""
    return run(contacts.find(bounds, obstacles, frame_start, frame_end, exact)).contacts(exact)


@_entry
def export_guides(
    guides: Object | Iterable[Object], filepath: str | PathLike[str], collider_names: str = "NONE"
) -> None:
    """Write guides and their baked motion to a .glb, .gltf or .fbx file."""
    export.export(guides, filepath, collider_names)


@_entry
def map_reach(start: Object, **settings: Unpack[ReachSettings]) -> Reach:
    """Everywhere that a player can teleport to from the floor under `start`. Changes nothing."""
    setup, scene = reach.Setup.given(start, settings)
    return run(reach.survey(setup, scene)).result(setup, scene)


@_entry
def add_reach_map(start: Object, **settings: Unpack[ReachSettings]) -> Object:
    """Add that map as a mesh."""
    return _evaluated(run(reach_map.add(*reach.Setup.given(start, settings))))


@_entry
def add_route(guide: Object, point: Iterable[float]) -> Object | None:
    """Draw a reach map's route to a point, in place of its last. None if it has no hops."""
    checked(guide, "REACH")
    scene = EvaluatedScene.of(guide, "guide")
    reach_map.draw_route(guide, scene, reach_map.tile_at(guide, point))
    route: Object | None = data_of(guide).reach.route
    return route


@_entry
def is_outdated(guide: Object) -> bool:
    """Whether the level, the start, the settings or a mark has changed since the map was made."""
    checked(guide, "REACH", writing=False)
    return reach_map.is_outdated(guide, EvaluatedScene.of(guide, "guide"))


@_entry
def mark(obj: Object, expect: str | None) -> None:
    """Mark an object MUST_REACH or MUST_NOT_REACH. None clears its mark."""
    scene = EvaluatedScene.of(obj, "object to mark")
    marks.set_mark(obj, expect, scene)
    reach_map.judge_all_marks(scene)
