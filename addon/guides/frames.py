"""Frame ranges, and stepping through one."""

from collections.abc import Callable
from numbers import Integral
from typing import Any, TypeVar

from bpy.types import Scene

from ..core.errors import ShadowReachError
from ..core.jobs import Job
from ..scene.evaluated_scene import EvaluatedScene
from .live import updates as live

T = TypeVar("T")

MAX_FRAMES = 100_000
_LAST_FRAME = 1_048_574  # Blender's own limit, either side of zero.


def frame_range(scene: Scene, start: Any, end: Any) -> range:
    """Both ends are included. One that is not given is the scene's."""
    start = scene.frame_start if start is None else start
    end = scene.frame_end if end is None else end
    for name, frame in (("frame_start", start), ("frame_end", end)):
        if isinstance(frame, bool) or not isinstance(frame, Integral):
            raise ShadowReachError(f"{name} cannot be {frame!r}. Use a whole frame number.")
    if end < start:
        raise ShadowReachError(
            f"The range {start} to {end} holds no frames. Make it end at or after its start."
        )
    if end - start >= MAX_FRAMES or max(-start, end) > _LAST_FRAME:
        raise ShadowReachError(
            f"The range {start} to {end} is past the limit of {MAX_FRAMES:,} frames, within "
            f"{_LAST_FRAME:,} of zero. Use a shorter range."
        )
    return range(start, end + 1)


def sample(scene: EvaluatedScene, frames: range, measure: Callable[[], T]) -> Job[list[T]]:
    """Measure on each frame. The current frame comes back, whatever happens."""
    original = scene.original
    current, subframe = original.frame_current, original.frame_subframe
    results = []
    try:
        with live.paused():
            for frame in frames:
                original.frame_set(frame)
                results.append(measure())
                yield len(results) / len(frames)
    finally:
        original.frame_set(current, subframe=subframe)
    return results


def runs(frames: list[int]) -> list[tuple[int, int]]:
    """Rising frame numbers as the first and last of each unbroken run."""
    found: list[tuple[int, int]] = []
    for frame in frames:
        if found and found[-1][1] == frame - 1:
            found[-1] = found[-1][0], frame
        else:
            found.append((frame, frame))
    return found


def describe(frames: list[int]) -> str:
    spans = [span(first, last) for first, last in runs(frames)]
    return ", ".join(spans[:8]) + (f" and {len(spans) - 8} more runs" if len(spans) > 8 else "")


def span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first} to {last}"
