"""The pixels of the images that shape an alpha. Each is read once, and again when it changes."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Image

from ...core.geometry.arrays import Array
from ..counters import work

ALPHA = 3  # The channel after red, green and blue.
MOST_PIXELS = 8192**2  # Blender hands an image over whole, at 16 bytes a pixel.
_LEVELS = np.linspace(0, 1, 256, dtype=np.float32)
_FROM_SRGB = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)


@dataclass(frozen=True, eq=False)
class Channel:
    """One channel of an image, as (height, width) bytes, and the value that each byte means."""

    pixels: Array
    values: Array
    constant: float | None  # The value of all its pixels, if they are alike.


@dataclass(frozen=True)
class Texture:
    """A channel as an Image Texture node samples it."""

    name: str
    is_smooth: bool
    extension: str
    channel: Channel | None = field(repr=False)  # None if it is only described.

    def sample(self, u: Any, v: Any) -> Any:
        assert self.channel is not None
        height, width = self.channel.pixels.shape
        x, y = np.nan_to_num(u * width), np.nan_to_num(v * height)
        if not self.is_smooth:
            return self._at(np.floor(x), np.floor(y))
        left, bottom = np.floor(x - 0.5), np.floor(y - 0.5)
        across, up = x - 0.5 - left, y - 0.5 - bottom
        low, high = (
            self._at(left, row) * (1 - across) + self._at(left + 1, row) * across
            for row in (bottom, bottom + 1)
        )
        return low * (1 - up) + high * up

    def _at(self, x: Any, y: Any) -> Any:
        assert self.channel is not None
        pixels = self.channel.pixels
        row, column = self._wrapped(y, pixels.shape[0]), self._wrapped(x, pixels.shape[1])
        values = self.channel.values[pixels[row, column]]
        return values * ((row == y) & (column == x)) if self.extension == "CLIP" else values

    def _wrapped(self, place: Any, size: int) -> Any:
        place = np.asarray(place).astype(np.int64)
        if self.extension == "REPEAT":
            return place % size
        if self.extension == "MIRROR":
            return np.minimum(place % (2 * size), (-1 - place) % (2 * size))
        return place.clip(0, size - 1)


@dataclass
class _Read:
    stamp: object
    channels: list[Channel]  # Empty if the image cannot be read.


class Images:
    def __init__(self) -> None:
        self._read: dict[int, _Read] = {}  # By the image's `session_uid`.
        self.unsaved: set[int] = set()  # Blender tells nobody when a script changes their pixels.

    def __bool__(self) -> bool:
        return bool(self._read)

    def channel(self, image: Image, number: int) -> Channel | None:
        """Return None for an image that is missing, too large, or not one still picture."""
        uid = image.session_uid
        known = self._read.get(uid)
        wants_color = number != ALPHA and known and len(known.channels) == 1
        if known is None or known.stamp != _stamp(image) or wants_color:
            channels = _channels(image, range(4) if number != ALPHA else range(ALPHA, 4))
            known = self._read[uid] = _Read(_stamp(image), channels)
            if image.is_dirty or image.source == "GENERATED":
                self.unsaved.add(uid)
        return known.channels[number - 4] if known.channels else None

    def forget(self, uids: set[int]) -> None:
        for uid in uids & self._read.keys():
            del self._read[uid]
        self.unsaved -= uids


def _stamp(image: Image) -> object:
    """Return what differs after a reload, of which Blender reports only the image's materials."""
    saved_at = None
    with suppress(OSError):
        saved_at = os.stat(bpy.path.abspath(image.filepath, library=image.library)).st_mtime_ns
    packed = image.packed_file
    return image.filepath, saved_at, packed and packed.size, image.is_dirty, image.source


def _channels(image: Any, numbers: range) -> list[Channel]:
    work["images read"] += 1
    if image.source not in {"FILE", "GENERATED"}:
        return []
    width, height = image.size
    if not 0 < width * height <= MOST_PIXELS:
        return []
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    has_alpha = image.channels == 4 and image.alpha_mode != "NONE"
    is_srgb = not image.is_float and not image.colorspace_settings.is_data
    channels = []
    for number in numbers:
        if number == ALPHA and not has_alpha:
            levels = np.full((1, 1), 255, np.uint8)
        else:
            own = pixels[..., min(number, image.channels - 1)]
            levels = (own.clip(0, 1) * 255 + 0.5).astype(np.uint8)
        values = _FROM_SRGB if is_srgb and number != ALPHA else _LEVELS
        is_constant = levels.min() == levels.max()
        channels.append(
            Channel(levels, values, float(values[levels[0, 0]]) if is_constant else None)
        )
    return channels
