"""Swept bounds: one guide around everywhere that a shadow goes."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.errors import NoShadowError
from ...core.geometry import polygon
from ...core.geometry.arrays import Array
from ...core.jobs import Job
from ...core.shadow import fitting
from ...core.shadow.fitting import Box
from ...core.shadow.projection import Ground
from ...scene.evaluated_scene import EvaluatedScene
from ..frames import describe, frame_range, sample
from ..objects import checked
from ..storage import data_of
from . import guide as bounds
from .compute import Setup, footprint_of, measure


@dataclass(frozen=True)
class Sweep:
    frames: range
    box: Box
    footprint: Array
    warnings: list[str]


def add(guide: Object, frame_start: int | None, frame_end: int | None) -> Job[Object]:
    """A new guide, with the sources and settings of this one."""
    checked(guide, "SHADOW", writing=False)
    scene = EvaluatedScene.of(guide, "guide")
    swept = yield from compute(guide, scene, frame_range(scene.original, frame_start, frame_end))
    setup = Setup.stored(guide, scene)
    setup = replace(setup, settings={**setup.settings, "live": False})
    new = bounds.create(setup, scene, f"{guide.name} Sweep")
    write(new, scene, swept)
    return new


def compute(guide: Object, scene: EvaluatedScene, frames: range) -> Job[Sweep]:
    def outline() -> tuple[Ground, Array] | None:
        try:
            fit = measure(Setup.stored(guide, scene), scene)
        except NoShadowError:
            return None
        return fit.shadow.ground, fit.outline()

    found = yield from sample(scene, frames, outline)
    if not (lit := [item for item in found if item]):
        raise NoShadowError(
            f"There is no shadow on frames {describe(list(frames))}. Choose frames that have one."
        )
    ground, settings = lit[0][0], Setup.stored(guide, scene).settings
    hull = polygon.hull(ground.from_world(np.vstack([points for _, points in lit])).T)
    tightest = settings["fit"] == "TIGHTEST"
    box = fitting.fit(ground, hull, tightest, settings["margin"], settings["thickness"])
    dark = [frame for frame, item in zip(frames, found, strict=True) if item is None]
    warnings = [f"No shadow on frames {describe(dark)}."] if dark else []
    return Sweep(frames, box, footprint_of(box, settings, lambda: ground.to_world(hull)), warnings)


def write(guide: Object, scene: EvaluatedScene, swept: Sweep) -> None:
    data = data_of(guide)
    data.shadow.swept, data.frame_start, data.frame_end = True, swept.frames[0], swept.frames[-1]
    bounds.write(guide, scene, swept.box, swept.footprint, swept.warnings)
