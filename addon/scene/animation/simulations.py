"""Finds the simulations that Blender works out only while their frames are played in order."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from bpy.types import Scene


def route(scene: Scene, times: Sequence[float]) -> list[float]:
    """Return the times to go to, in order, for the scene to be right at each of the given ones.

    A simulation needs every frame from its start. Only then has it any state between two frames.
    """
    start = _first_frame(scene)
    if start is None:
        return list(times)
    frames = range(min(start, math.floor(min(times))), math.ceil(max(times)) + 1)
    return [*frames, *(time for time in times if time % 1)]


def _first_frame(scene: Scene) -> int | None:
    """Return the frame on which the earliest unbaked simulation starts. None if there is none."""
    starts = [cache.frame_start for cache in _point_caches(scene) if not cache.is_baked]
    modifiers = (modifier for obj in scene.objects for modifier in obj.modifiers)
    # Each Simulation Zone in a node group has a bake of its own, whether that is used or not.
    if any(len(getattr(modifier, "bakes", ())) for modifier in modifiers):
        starts.append(scene.frame_start)
    return min(starts, default=None)


def _point_caches(scene: Scene) -> Iterator[Any]:
    """Yield those of rigid bodies, cloth, soft bodies and particles."""
    if scene.rigidbody_world and scene.rigidbody_world.enabled:
        yield scene.rigidbody_world.point_cache
    for obj in scene.objects:
        for owner in (*obj.modifiers, *obj.particle_systems):
            cache = getattr(owner, "point_cache", None)
            if cache:
                yield cache
