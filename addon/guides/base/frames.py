"""Frame ranges, and stepping through one."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Self, TypeVar

from bpy.types import Scene

from ...core import interrupts
from ...core.errors import ShadowReachError
from ...core.jobs import Job
from ...core.messages import Message, joined
from ...scene.animation import simulations
from ...scene.animation.key_poses import KeyPoses
from ...scene.animation.unkeyed import AnimatedValues
from ...scene.evaluated_scene import EvaluatedScene
from .session import runtime

T = TypeVar("T")

MAX_FRAMES = 100_000
_LAST_FRAME = 1_048_574  # Blender's own limit, either side of zero.


def frame_range(scene: Scene, start: int | None, end: int | None) -> range:
    """Both ends are included. One that is not given is the scene's."""
    start = scene.frame_start if start is None else start
    end = scene.frame_end if end is None else end
    for name, frame in (("frame_start", start), ("frame_end", end)):
        if isinstance(frame, bool) or not isinstance(frame, Integral):
            raise ShadowReachError(
                "{name} cannot be {value}. Use a whole frame number.", name=name, value=repr(frame)
            )
    if end < start:
        raise ShadowReachError(
            "The range {start} to {end} holds no frames. Make it end at or after its start.",
            start=start,
            end=end,
        )
    if end - start >= MAX_FRAMES or max(-start, end) > _LAST_FRAME:
        raise ShadowReachError(
            "The range {start} to {end} is past the limit of {limit:,} frames, within "
            "{farthest:,} of zero. Use a shorter range.",
            start=start,
            end=end,
            limit=MAX_FRAMES,
            farthest=_LAST_FRAME,
        )
    return range(start, end + 1)


def moments(frames: range, substeps: int) -> list[float]:
    """Return the frames, with `substeps - 1` evenly spaced times between each and the next."""
    count = (len(frames) - 1) * substeps + 1
    if count > MAX_FRAMES:
        raise ShadowReachError(
            "That is {count:,} moments to test, and the limit is {limit:,}. "
            "Use fewer substeps, or a shorter range.",
            count=count,
            limit=MAX_FRAMES,
        )
    return [frames[0] + step / substeps for step in range(count)]


class Playhead:
    """Moves a scene through time, and gives it back as the user had it. Use it in a `with`."""

    def __init__(self, scene: EvaluatedScene) -> None:
        self._scene = scene.original
        self._layer = scene.layer
        self._time = self._scene.frame_current, self._scene.frame_subframe
        self._camera = self._scene.camera  # Markers can switch it.
        # Keyed visibility deselects an object.
        self._selected = [obj for obj in self._layer.objects.selected if obj and obj.animation_data]
        self._values = AnimatedValues()
        self._pauses = runtime().pauses
        self._is_given_back = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.give_back()

    def give_back(self) -> None:
        """Restore the scene, once. Call this last in the `with`: an interrupt can skip its exit."""
        if not self._is_given_back:
            interrupts.finish(self.restore)
            self._is_given_back = True

    def hold_guides(self) -> None:
        """Keep live guides as they are until the scene is given back."""
        runtime().pauses = self._pauses + 1

    def go_to(self, time: float) -> None:
        """Go to a frame, or to a time between two. Live guides stay as they are."""
        self.hold_guides()
        with interrupts.postponed():
            self._scene.frame_set(math.floor(time), subframe=time % 1)

    def strike(self, poses: KeyPoses, number: int) -> None:
        """Take one of the actions' poses. Live guides stay as they are."""
        self.hold_guides()
        with interrupts.postponed():
            poses.strike(number)
            self._layer.update()

    def restore(self) -> None:
        """Go back to the user's frame, with their unkeyed moves and poses."""
        runtime().pauses = self._pauses
        self._scene.frame_set(self._time[0], subframe=self._time[1])
        if self._scene.camera != self._camera:
            self._scene.camera = self._camera
        if self._values.restore():
            self._layer.update()
        for obj in self._selected:
            with suppress(ReferenceError):  # The job may have replaced a guide.
                if not obj.select_get(view_layer=self._layer):
                    obj.select_set(True, view_layer=self._layer)


def sample(scene: EvaluatedScene, times: Sequence[float], measure: Callable[[], T]) -> Job[list[T]]:
    """Measure at each of these times. The scene comes back as it was, whatever happens."""
    wanted = set(times)
    results: dict[float, T] = {}
    route = simulations.route(scene.original, times)
    with Playhead(scene) as playhead:
        for count, time in enumerate(route, 1):
            playhead.go_to(time)
            if time in wanted:
                results[time] = measure()
            yield count / len(route)
        playhead.give_back()
    return [results[time] for time in times]


def runs(frames: list[int]) -> list[tuple[int, int]]:
    """Rising frame numbers as the first and last of each unbroken run."""
    found: list[tuple[int, int]] = []
    for frame in frames:
        if found and found[-1][1] == frame - 1:
            found[-1] = found[-1][0], frame
        else:
            found.append((frame, frame))
    return found


def describe(frames: list[int]) -> Message:
    """Rising frame numbers as text: "1 to 5, 9"."""
    spans = [span(first, last) for first, last in runs(frames)]
    listed = joined(spans[:8], ", ")
    if len(spans) <= 8:
        return listed
    return Message("{frames} and {count} more runs", frames=listed, count=len(spans) - 8)


def span(first: int, last: int) -> str:
    return str(first) if first == last else Message("{first} to {last}", first=first, last=last)
