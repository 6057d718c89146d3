"""Poses the file as its actions would, also those that no frame plays, such as a muted track's.

An engine may play any of them. They are written as unkeyed values, so no action or track changes.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from bpy.types import ID, Object

from .. import bulk
from ..write.objects import is_guide
from . import unkeyed

T = TypeVar("T")

_MOST_POSES = 24
_MOST_ACTIONS = 8  # Of one data-block. A door has few, and a character's are much alike.


class KeyPoses:
    """For each animated data-block, the moments at which one of its curves is lowest or highest."""

    def __init__(self) -> None:
        self._moments: list[tuple[ID, list[tuple[Any, float]]]] = []
        for block, actions in unkeyed.animated_blocks():
            if not (isinstance(block, Object) and is_guide(block)):
                some = _thinned(actions, _MOST_ACTIONS)
                most = _MOST_POSES // len(some)
                moments = [(each, t) for each in some for t in _thinned(_extremes(each), most)]
                self._moments.append((block, moments))

    def __len__(self) -> int:
        return max((len(moments) for _, moments in self._moments), default=0)

    def strike(self, number: int) -> None:
        """Put each data-block in its pose of that number. `AnimatedValues` takes it back."""
        for block, moments in self._moments:
            for curves, frame in moments[number : number + 1]:
                for curve in curves:
                    with suppress(ValueError, IndexError):  # It keys what the data-block lacks.
                        _set(block, curve.data_path, curve.array_index, curve.evaluate(frame))


def _extremes(curves: Any) -> list[float]:
    frames = set()
    for curve in curves:
        if len(keys := bulk.read(curve.keyframe_points, "co", np.float32, 2)):
            frames.update(keys[[keys[:, 1].argmin(), keys[:, 1].argmax()], 0].tolist())
    return sorted(frames)


def _thinned(items: Sequence[T], most: int) -> list[T]:
    """Return at most so many, evenly spread, with the first and the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items)))
    return [items[round(place)] for place in places.tolist()]


def _set(block: ID, path: str, index: int, value: float) -> None:
    now = unkeyed.read(block, path)
    values = list(now) if isinstance(now, tuple) else [now]
    if isinstance(values[index], int | float):  # And so a switch, but no choice from a list.
        before, values[index] = values[index], type(values[index])(value)
        if values[index] != before:
            unkeyed.write(block, path, values if isinstance(now, tuple) else values[0])
