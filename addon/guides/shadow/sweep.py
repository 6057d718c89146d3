"""Swept bounds: one guide around everywhere that a shadow goes."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.errors import NoShadowError
from ...core.geometry import polygon
from ...core.geometry.arrays import Array
from ...core.jobs import Job
from ...core.messages import Message
from ...core.shadow import fitting
from ...core.shadow.projection import Ground
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ..base.frames import describe, frame_range, sample
from ..base.objects import require_editable, require_guide
from ..base.plans import Plan
from ..formats.shadow import KIND
from ..formats.storage import data_of
from . import guide as shadow_guide
from .compute import Fit, ShadowSetup, fingerprint, footprint_of


@dataclass(frozen=True)
class Sweep:
    frames: range
    shape: shadow_guide.Shape


def add(guide: Object, frame_start: int | None, frame_end: int | None) -> Job[Plan[Object]]:
    """Plan a new guide, with the sources and settings of this one."""
    require_guide(guide, KIND, writing=False)
    scene = EvaluatedScene.of(guide, roles.GUIDE)
    require_editable(scene)
    swept = yield from compute(guide, scene, frame_range(scene.original, frame_start, frame_end))
    setup = ShadowSetup.from_guide(guide, scene)
    shape = "HULL" if setup.settings.shape == "EXACT" else setup.settings.shape
    setup = replace(setup, settings=replace(setup.settings, live=False, shape=shape))
    return Plan(
        lambda: write(shadow_guide.create(setup, scene, f"{guide.name} Sweep"), scene, swept)
    )


def compute(guide: Object, scene: EvaluatedScene, frames: range) -> Job[Sweep]:
    def outline() -> tuple[Ground, Array, float] | None:
        try:
            fit = Fit(ShadowSetup.from_guide(guide, scene), scene)
        except NoShadowError:
            return None
        return fit.shadow.ground, fit.outline(), fit.shadow.height

    found = yield from sample(scene, frames, outline)
    lit = [item for item in found if item]
    if not lit:
        raise NoShadowError(
            "There is no shadow on frames {frames}. Choose frames that have one.",
            frames=describe(list(frames)),
        )
    ground = lit[0][0]
    settings = ShadowSetup.from_guide(guide, scene).settings
    height = 0.0
    if settings.land_on == "SCENE":
        middles, heights = np.array([(each.origin[2], own) for each, _, own in lit]).T
        low = (middles - heights / 2).min()
        high = (middles + heights / 2).max()
        ground = replace(ground, origin=np.array([0, 0, (low + high) / 2]))
        height = high - low
    hull = polygon.hull(ground.from_world(np.vstack([points for _, points, _ in lit])).T)
    tightest = settings.fit == "TIGHTEST"
    box = fitting.fit(ground, hull, tightest, settings.margin, height + settings.thickness)
    dark = [frame for frame, item in zip(frames, found, strict=True) if item is None]
    warnings: list[str] = (
        [Message("No shadow on frames {frames}.", frames=describe(dark))] if dark else []
    )
    footprint = footprint_of(box, settings, lambda: ground.to_world(hull))
    return Sweep(frames, shadow_guide.Shape(box, footprint, warnings))


def write(guide: Object, scene: EvaluatedScene, swept: Sweep) -> Object:
    data = data_of(guide)
    data.shadow.swept = True
    data.frame_start = swept.frames[0]
    data.frame_end = swept.frames[-1]
    data.inputs = fingerprint(guide, scene)
    shadow_guide.write(guide, scene, swept.shape)
    return guide
