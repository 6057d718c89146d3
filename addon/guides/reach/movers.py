"""Finds the parts of a level that move. A map sees them only where they are on one frame."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.geometry import boxes
from ...core.geometry.arrays import Array
from ...core.jobs import Job
from ...scene.animation import rigs
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.read.meshes import bounds_of
from ...scene.write.keyframes import fcurves_in
from ..base.frames import sample
from .setup import ReachSetup

_EVEN_FRAMES = 8
_MOST_KEYED_FRAMES = 16
_STILL = 0.01  # Meters.


@dataclass(frozen=True)
class Travel:
    """The box around all places of an object, and how far any side of its own box moves."""

    object: Object
    low: Array
    high: Array
    distance: float


def travels(setup: ReachSetup, scene: EvaluatedScene) -> Job[list[Travel]]:
    """Return those of the level's objects that move, as seen on a few of the scene's frames."""
    obstacles = setup.obstacles(scene)
    owners = dict.fromkeys(map(obstacles.owner, obstacles.rows_in(*setup.extent(scene)).tolist()))
    drivers = {obj: _drivers_of(obj) for obj in owners}
    suspects = [obj for obj in owners if drivers[obj]]
    if not suspects:
        return []

    def world_boxes() -> Array:
        """Return the (2, 3, N) low and high corners of the suspects, on this frame."""
        evaluated = [obj.evaluated_get(scene.depsgraph) for obj in suspects]
        local = np.array([bounds_of(obj) for obj in evaluated]).T
        matrices = np.array([obj.matrix_world for obj in evaluated])[:, :3] / scene.meter
        return np.array(boxes.placed(matrices, local[:3], local[3:]))

    frames = _frames(scene, {driver for obj in suspects for driver in drivers[obj]})
    seen = np.array([world_boxes(), *(yield from sample(scene, frames, world_boxes))])
    distances = np.ptp(seen, axis=0).max(axis=(0, 1))
    return [
        Travel(obj, seen[:, 0, :, n].min(axis=0), seen[:, 1, :, n].max(axis=0), distances[n])
        for n, obj in enumerate(suspects)
        if distances[n] > _STILL
    ]


def _drivers_of(obj: Object) -> list[Object]:
    """Return what may move an object: any of itself, its rig and its parents."""
    chain = [obj, *filter(None, [rigs.rig_of(obj)])]
    parent = obj.parent
    while parent is not None:
        chain.append(parent)
        parent = parent.parent
    return [each for each in chain if _may_move(each)]


def _may_move(obj: Object) -> bool:
    animation = obj.animation_data
    is_animated = animation and (animation.action or animation.nla_tracks or animation.drivers)
    is_simulated = obj.rigid_body and obj.rigid_body.type == "ACTIVE"
    return bool(is_animated or is_simulated or obj.constraints)


def _frames(scene: EvaluatedScene, animated: set[Object]) -> list[int]:
    """Return frames all over the scene's range, and some that have keys, where motion turns."""
    keyed = set[int]()
    for obj in animated:
        for curve in (fcurves_in(obj.animation_data) or ()) if obj.animation_data else ():
            keyed.update(round(key.co.x) for key in curve.keyframe_points)
    some = sorted(keyed)[:: 1 + len(keyed) // _MOST_KEYED_FRAMES]
    even = np.linspace(scene.original.frame_start, scene.original.frame_end, _EVEN_FRAMES)
    return sorted({*some, *map(round, even.tolist())})
