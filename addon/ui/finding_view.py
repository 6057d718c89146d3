"""Points a viewport at a map's chosen finding and its way in."""

import math
from typing import Any

import numpy as np
from mathutils import Vector

from ..core.audit import viewpoint
from ..core.geometry.arrays import Array
from ..core.geometry.constants import UP
from ..core.reach.reach_map import Leg
from ..guides.audit.finding_list import Listing
from ..guides.formats.storage import scene_data
from ..scene import viewport_slice

_AROUND = 8.0  # Meters of a large finding to show, around its way in.
_MOST_POINTS = 60
_HALF_SENSOR = 26  # Millimeters, along the shorter side of a viewport of the usual shape.


def look_at(space: Any, listing: Listing) -> None:
    """Move the view to where no wall hides it. A slice is moved to just over it."""
    audit = listing.audit
    reach = audit.reach
    rules = audit.rules
    piece = audit.pieces[listing.chosen]
    place = audit.reason(piece).place
    place = reach.points[piece.tile] if place is None else place
    entries = [legs[-1] for legs in listing.routes if legs]
    entry = min(entries, key=lambda leg: math.dist(reach.points[leg.target], place), default=None)
    is_entered_here = entry and piece.kind in {"LEAK", "JUMP", "TRAP"}
    way = (
        _way(entry, listing) if entry and is_entered_here else place[None] + rules.hand_height * UP
    )

    floor = reach.points[piece.tiles]
    gaps = np.linalg.norm((floor - way[-1]) * (1, 1, 2), axis=1)
    floor = floor[gaps <= gaps.min() + _AROUND]
    floor = floor[:: 1 + len(floor) // _MOST_POINTS] + 0.05 * UP
    # Where the way begins counts for much, or the eye would settle outside the room.
    origin = reach.points[entry.origin] + 0.05 * UP if entry and is_entered_here else way[0]
    points = np.vstack([floor, way, *[origin] * (1 + len(floor) // 3)])
    cut = None
    if viewport_slice.height_in(space) is not None:
        cut = max(floor[:, 2].max() + rules.player_height, way[0, 2] + rules.step_height)
        scene_data(audit.scene.original).slice_height = cut * audit.scene.meter

    # A point of the way is sure to be in the open.
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    middle[2] = floor[:, 2].mean() + 1.0
    focus = way[np.linalg.norm(way - middle, axis=1).argmin()]
    eye = viewpoint.find(
        audit.world.solid, focus, points, math.atan(_HALF_SENSOR / space.lens), cut
    )
    view = space.region_3d
    view.view_perspective = "PERSP"  # In the others, the walls behind the eye would hide it.
    view.view_location = focus * audit.scene.meter
    view.view_rotation = Vector(eye - focus).to_track_quat("Z", "Y")
    view.view_distance = math.dist(eye, focus) * audit.scene.meter


def _way(leg: Leg, listing: Listing) -> Array:
    """Return (N, 3) points in the open along a leg."""
    rules = listing.audit.rules
    if leg.hop and leg.hop.time:
        return leg.hop.path(rules.gravity).at(np.linspace(0, 0.93, 12) * leg.hop.time)
    ends: Array = (
        listing.audit.reach.points[[leg.origin, leg.target]] + rules.player_height / 2 * UP
    )
    return ends
