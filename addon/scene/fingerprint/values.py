"""Reads the values of a data-block for a fingerprint. One that is animated counts by its keys."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from bpy.types import ID, Collection, FCurve, Object

from .. import bulk
from ..write.keyframes import fcurves_in

_STRIP = ("frame_start", "frame_end", "action_frame_start", "scale", "repeat", "blend_type", "mute")
_ONLY_FOR_SHOW = {"name", "active", "is_active", "show_expanded", "use_pin_to_last"}


class Values:
    """Reads the values of one data-block, less those that its animation sets."""

    def __init__(self, block: ID) -> None:
        self.found: list[object] = []
        self.referred: list[Object] = []
        self._animated: set[tuple[str, int]] = set()
        self._animation: list[object] = []
        animation = getattr(block, "animation_data", None)
        for curve in self._curves(animation) if animation else ():
            self._animated.add((curve.data_path, curve.array_index))
            keys = curve.keyframe_points
            points = [
                bulk.read(keys, f, np.float32, 2) for f in ("co", "handle_left", "handle_right")
            ]
            blends = bulk.read(keys, "interpolation", np.int32)
            self._animation += [
                curve.data_path,
                curve.array_index,
                curve.mute,
                len(curve.modifiers),
            ]
            self._animation += [rounded(np.array(points)), blends.tobytes()]

    def _curves(self, animation: Any) -> Iterator[FCurve]:
        yield from fcurves_in(animation) or ()
        for strip in (
            strip for track in animation.nla_tracks if not track.mute for strip in track.strips
        ):
            self._animation += [getattr(strip, name) for name in _STRIP]
            yield from fcurves_in(strip) or ()
        for curve in animation.drivers:
            targets = [target.id for each in curve.driver.variables for target in each.targets]
            self.referred += [target for target in targets if isinstance(target, Object)]
            self._animation.append(curve.driver.expression)
            yield curve

    def is_animated(self, path: str) -> bool:
        return any(path == animated for animated, _ in self._animated)

    def extend(self, other: "Values") -> None:
        self.found += other.found
        self.referred += other.referred

    def add_animation(self) -> None:
        self.found += self._animation

    def add(self, holder: Any, names: Iterable[str]) -> None:
        for name in names:
            value = getattr(holder, name)
            path = holder.path_from_id(name) if self._animated else ""
            is_array = not isinstance(value, str | set) and hasattr(value, "__len__")
            for index, each in enumerate(np.ravel(value).tolist() if is_array else [value]):
                if (path, index) not in self._animated:
                    self.found += [name, _plain(each)]

    def add_changed(self, holder: Any, names: Iterable[str] | None = None) -> None:
        """The settings that are not at their defaults: a later version may bring new ones."""
        known = holder.bl_rna.properties
        for each in known if names is None else map(known.get, names):
            if each.type == "COLLECTION" and names is not None:  # Roles by material.
                self.found += [
                    (row.key and row.key.name, row.role) for row in getattr(holder, each.identifier)
                ]
            if each.is_readonly or each.identifier in _ONLY_FOR_SHOW:
                continue
            value = getattr(holder, each.identifier)
            if each.type == "POINTER":
                self.refer(each.identifier, value)
            elif getattr(each, "array_length", 0) or value != each.default:
                self.add(holder, [each.identifier])

    def refer(self, name: str, value: object) -> None:
        if isinstance(value, Object | Collection):
            objects = [value] if isinstance(value, Object) else list(value.all_objects)
            self.found += [name, len(objects)]
            self.referred += objects

    def digest(self) -> "Digest":
        hashed = hashlib.blake2b(digest_size=16)
        for value in self.found:
            hashed.update(value if isinstance(value, bytes) else f"{value};".encode())
        return Digest(hashed.digest(), self.referred)


class Digest(NamedTuple):
    """The hash of some values, and the objects that they refer to."""

    hashed: bytes
    referred: list[Object]


def rounded(numbers: Any) -> bytes:
    return bytes((np.round(numbers, 4) + 0.0).tobytes())


def _plain(value: object) -> object:
    if isinstance(value, float):
        return round(value, 5) + 0.0
    return sorted(value) if isinstance(value, set) else value
