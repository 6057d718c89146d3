"""The file format's number, and all that is needed to read what older formats stored.

Old data is converted as it is read, and never rewritten on load. So a guide that is linked from a
library, which cannot be written to, works like any other.

Format 1 differs on a reach map: in `made_with`, `fingerprint` and the tiles' values. Names are
spelled out here, because what was stored must not change with our classes. It also has no
fingerprints on keys, sweeps, marks and contacts. Keys and sweeps are compared by their answers, and
the others count as outdated.

Format 2 lacks the settings that came after it. `ABSENT` says what they then mean. Its maps, like
those of format 1, had no playtest, no real landings and no falls. They count as outdated.

Format 3 does not say what its casters and obstacles bring with them, besides an armature's parts.
They bring nothing. Its maps have no links and no outline, and count as outdated.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.floor.surface import Surface
from ...core.geometry.arrays import Array
from ...core.reach.by_walls import WHOLE_CELL
from ...core.settings import declared

FORMAT = 4

# What a setting that is not stored stands for, where that is not today's default. In meters.
# Format 1 guides and presets lack the later settings, and records and fingerprints leave out these
# values, so an entry must never change.
ABSENT: Mapping[str, object] = {
    "land_on": "PLANE",
    "back_faces": "SOLID",
    "footing": 0.0,
    "hand_reach": 0.0,
    "whole_character": False,
    "walk_slope": 0.0,
}

# Stored fingerprints hash these settings first, in this order, wherever they are declared.
_HASHED_FIRST = (
    *("speed", "gravity", "max_time", "time_limit", "max_pitch", "max_slope", "player_height"),
    *("player_radius", "step_height", "radius", "tracing", "back_faces", "footing"),
)


def with_absent(group: type, stored: Mapping[str, object], meter: float) -> dict[str, object]:
    """Return stored settings of a group, with the meaning of those that were left out."""
    known = declared(group)
    absent = {name: known[name].scaled(ABSENT[name], meter) for name in ABSENT.keys() & known}
    return absent | dict(stored)


def hashed_settings(group: type) -> list[str]:
    """Return the names of a group's settings that a fingerprint holds, in its order."""
    names = [name for name in declared(group) if name not in {"live", "preset"}]
    first = [name for name in _HASHED_FIRST if name in names]
    return first + [name for name in names if name not in first]


def made_with(stored: str, is_at_hop_limit: bool) -> dict[str, Any]:
    """Return a map's record of how it was made, in today's form."""
    record: dict[str, Any] = json.loads(stored)
    if "rules" not in record:
        return record
    settings = record["rules"] | record["grid"]
    tiles = settings.pop("count")
    meter = settings.pop("meter")
    return {"tiles": tiles, "cut_short": is_at_hop_limit, "meter": meter, "settings": settings}


def format_1_tiles(points: Array, previous: Array, hand_height: float) -> dict[str, Array]:
    """Return the values that its tiles lack.

    Hands were at rest, and all floor was taken as one island.
    """
    return {
        "hands": points.take(previous, axis=0, mode="clip") + np.array([0, 0, hand_height]),
        "ends": points,
        "landable": np.ones(len(points), bool),
        "islands": np.zeros(len(points), int),
    }


def format_2_tiles(points: Array) -> dict[str, Array]:
    """Return the values that its tiles lack. Hops landed on tiles' points, and walls cut none."""
    return {
        "landings": points,
        "fall_tops": points,
        "fall_bottoms": points,
        "falls_out": np.zeros(len(points), bool),
        "hosts": np.arange(len(points)),
        "extents": np.tile(WHOLE_CELL, (len(points), 1)),
    }


def format_3_links(surface: Surface, islands: Array) -> Array:
    """Return links for tiles that were stored with none: between neighbors on one island."""
    pairs = np.array(surface.near(surface.points, 1, surface.size, surface.size))
    links: Array = pairs[:, (pairs[0] < pairs[1]) & (islands[pairs[0]] == islands[pairs[1]])]
    return links
