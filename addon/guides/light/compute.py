"""Works out the light at some points, or on a level's whole floor."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from bpy.types import Object

from ...core.errors import ShadowReachError
from ...core.floor.making import on_foot
from ...core.geometry.arrays import Array
from ...core.geometry.constants import UP
from ...core.jobs import Job, run, stage
from ...core.light.levels import are_lit, threshold_for
from ...core.messages import Message
from ...scene.evaluated_scene import EvaluatedScene
from ..base.frames import frame_range, sample
from . import marks
from .floor import Floor, FloorFinder, check_pairs, walker
from .lamps import MapLamp, lamps_of, other_light
from .lighting import Lighting
from .marks import Judged
from .results import Light, LitFloor
from .settings import LightSettings

_FLOOR_SHARE = 0.5  # Of the progress.


@dataclass(frozen=True)
class Mapped:
    """A light map that was just made. The next one can build on it."""

    lit: LitFloor
    marks: list[Judged]
    warnings: list[str]
    floor: Floor
    lighting: Lighting

    def result(self, scene: EvaluatedScene) -> Light:
        lit = self.lit
        finder = FloorFinder(lit.settings, scene)
        faces = finder.faces(finder.region)  # Now, because the scene may have changed by then.
        linked = cache(lambda: run(on_foot.linked(walker(faces, lit.settings), lit.surface)))
        dark, bright = (lit.area(each) * scene.meter**2 for each in (~lit.is_lit, lit.is_lit))
        results = tuple(each.result for each in self.marks)
        warnings = tuple(map(str, self.warnings))
        threshold = lit.settings.threshold
        return Light(threshold, dark, bright, results, warnings, lit, scene.meter, linked)


def measure(
    points: Iterable[Iterable[float]], settings: LightSettings, scene: EvaluatedScene
) -> Job[Array]:
    """Return the level at each of a user's points. Over frames, it is the highest."""
    places = _as_points(points) / scene.meter
    lamps, _ = lamps_of(settings, scene)
    check_pairs(places.shape[1], len(lamps))
    if settings.period == "NOW":
        return (yield from Lighting.of(places, lamps, settings, scene)).levels
    return (yield from _Frames(places, settings, scene).run()).highest


def _as_points(points: Iterable[Iterable[float]]) -> Array:
    try:
        rows = np.array(points if isinstance(points, np.ndarray) else [*map(tuple, points)], float)
    except (TypeError, ValueError):
        rows = np.full(1, np.nan)
    if (rows.size and rows.shape[1:] != (3,)) or not np.isfinite(rows).all():
        raise ShadowReachError("These are not points. Give a list with three finite numbers each.")
    return np.ascontiguousarray(rows.reshape(-1, 3).T)


def map_floor(
    settings: LightSettings,
    scene: EvaluatedScene,
    guide: Object | None = None,
    earlier: Mapped | None = None,
) -> Job[Mapped]:
    """`guide` is the map whose own marks count too."""
    lamps, warnings = lamps_of(settings, scene)
    finder = FloorFinder(settings, scene)
    finding = finder.find(earlier.floor if earlier else None, len(lamps), _indoors(lamps))
    floor, places = yield from stage(finding, 0, _FLOOR_SHARE)
    points = floor.surface.points + settings.height * UP[:, None]
    is_alike = earlier is not None and earlier.lit.settings.height == settings.height
    before = earlier.lighting if earlier and is_alike else None
    end = 1 if settings.period == "NOW" else _FLOOR_SHARE
    job = Lighting.of(points, lamps, settings, scene, before, places)
    lighting = yield from stage(job, _FLOOR_SHARE, end)

    if settings.period == "NOW":
        levels = lighting.levels.astype(np.float32)  # As the guide stores them.
        settings = replace(settings, threshold=settings.threshold or threshold_for(levels))
        shares = are_lit(levels, settings.threshold).astype(np.float32)
        owners: list[Object | None] = [lamp.owner for lamp in lamps]
        lit = LitFloor(floor.surface, levels, shares, lighting.brightest, owners, settings)
    else:
        if not settings.threshold:  # The frames are gone through twice, so that none is kept.
            first = yield from stage(_Frames(points, settings, scene).run(), end, (1 + end) / 2)
            settings = replace(settings, threshold=threshold_for(first.highest))
            end = (1 + end) / 2
        over = yield from stage(_Frames(points, settings, scene).run(), end, 1)
        shares = (over.lit_frames / len(over.frames)).astype(np.float32)
        lit = LitFloor(
            floor.surface, over.highest, shares, over.brightest, [*over.owners], settings
        )
    if not lit.lamps:
        warnings.append(Message("No lamp is on in renders, so all is dark. Switch one on."))
    if not settings.ambient:
        warnings += other_light(scene, settings.threshold, lamps)
    return Mapped(lit, marks.judge(lit, guide, scene), warnings, floor, lighting)


def _indoors(lamps: list[MapLamp]) -> Array | None:
    """Return a point that is in the open, as a lamp is."""
    return next((each.emitter.position for each in lamps if each.emitter.kind != "SUN"), None)


class _Frames:
    """The light at some points over the scene's frames, as running totals."""

    def __init__(self, points: Array, settings: LightSettings, scene: EvaluatedScene) -> None:
        self._points = points
        self._settings = settings
        self._scene = scene
        self._lighting: Lighting | None = None
        count = points.shape[1]
        self.frames = frame_range(scene.original, None, None)
        self.highest = np.zeros(count, np.float32)
        self.lit_frames = np.zeros(count, np.int32)
        self.brightest = np.full(count, -1, np.int32)  # On the frame of the highest level.
        self.owners: dict[Object, int] = {}

    def run(self) -> Job["_Frames"]:
        yield from sample(self._scene, self.frames, self._add_frame)
        return self

    def _add_frame(self) -> None:
        settings, scene, points = self._settings, self._scene, self._points
        lamps, _ = lamps_of(settings, scene)
        places = np.arange(points.shape[1])
        self._lighting = run(Lighting.of(points, lamps, settings, scene, self._lighting, places))
        levels = self._lighting.levels.astype(np.float32)
        numbers = [self.owners.setdefault(lamp.owner, len(self.owners)) for lamp in lamps]
        is_higher = levels > self.highest
        self.brightest[is_higher] = np.array([*numbers, -1])[self._lighting.brightest[is_higher]]
        self.highest[is_higher] = levels[is_higher]
        self.lit_frames += are_lit(levels, settings.threshold)
