"""Whether a player can walk a short straight line, judged on the level's own faces.

The feet follow the ground from sample to sample, up or down by at most a step. A walking body is
two cylinders, narrow legs under a full torso. That is what lets it take stairs whose treads are
narrower than itself. It is never narrower than the samples are apart, so no wall slips between two.

Points are (3, N).
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..geometry.arrays import Array, least_of_each, run_starts
from ..geometry.boxes import within
from ..geometry.constants import ANGLE_SLACK, TIE, UP, UPRIGHT
from ..geometry.faces import BLOCK, offsets_from
from .body import PlayerBody
from .floor_tracer import FloorTracer
from .rules import FloorRules

SPACING = 0.1  # Meters between samples.

_SLACK = 1e-3  # Meters. A step of exactly the limit must pass, despite float32.
_MOST_SAMPLES = 32
_NUDGES = 2

# Given (corner, axis, N) triangles and the feet of a body for each, says which touch.
BodyTest = Callable[[Array, Array], Array]


def walking_rules(rules: FloorRules, walk_slope: float) -> FloorRules:
    """Return the rules with the slope that players walk up, which is at least what they land on.

    But a Max Slope of 90° only says that landings are not tested: nobody walks up a wall.
    """
    is_untested = walk_slope and rules.max_slope > math.pi / 2 - ANGLE_SLACK
    return replace(rules, max_slope=walk_slope if is_untested else max(rules.max_slope, walk_slope))


class Walker:
    def __init__(self, tracer: FloorTracer, size: float, slope: float) -> None:
        """For lines about one tile of this `size` long, on ground up to `slope` in radians."""
        self.tracer = tracer
        rules = tracer.rules
        self.spacing = max(min(SPACING, size / 2), size / 16)
        self.step = rules.step_height + _SLACK
        self.rules = walking_rules(rules, slope)
        self.tilt = math.tan(min(max(self.rules.max_slope, math.pi / 4), 1.1))  # As on stairs.
        faces = tracer.faces
        self.walkable = (faces.roles != BLOCK) & self.rules.is_flat_enough(faces)
        legs = 0.75 * self.spacing
        top = rules.player_height
        torso = self.radius = max(rules.player_radius, 1.5 * self.spacing)
        waist = min(self.step + torso * self.tilt, top)
        self._legs = PlayerBody(legs, min(max(self.step, legs * self.tilt), waist), waist)
        self._torso = PlayerBody(torso, waist, top)
        self._whole = PlayerBody(torso, self._legs.bottom, top)

    def has_room(self, feet: Array) -> Array:
        return self._are_free(self._whole, feet, self._touches)

    def eased(self, feet: Array) -> tuple[Array, Array]:
        """Return feet that are moved aside from what the body only just touches, and which fit.

        So a door that is a little wider than the body is found, wherever the samples lie.
        """
        feet = feet.copy()
        # What reaches deeper into the body than it may be moved rules a place out at once.
        core = replace(self._torso, radius=self.radius - 0.75 * self.spacing)
        fits = self._are_free(core, feet, partial(core.touches, floors=UP[:, None]))
        cramped = np.flatnonzero(fits)
        fits[cramped] = self.has_room(feet[:, cramped])
        cramped = cramped[~fits[cramped]]
        moved = np.zeros(len(cramped))
        for _ in range(_NUDGES):
            pushes = self._pushes(feet[:, cramped])
            moved += np.hypot(*pushes)
            is_slight = (moved > 0) & (moved <= 0.75 * self.spacing)
            cramped = cramped[is_slight]
            feet[:2, cramped] += pushes[:, is_slight]
            fits[cramped] = self.has_room(feet[:, cramped])
            moved = moved[is_slight][~fits[cramped]]
            cramped = cramped[~fits[cramped]]
        return feet, fits

    def _pushes(self, feet: Array) -> Array:
        """Return the (2, N) step that frees each body from the face that is deepest in it."""
        torso = self._torso
        pushes = np.zeros((2, feet.shape[1]))
        for some, point, face in self.tracer.near_in_parts(*torso.surroundings(feet)):
            corners = self.tracer.faces.corners.take(face, axis=2)
            touching = torso.touches(corners, feet[:, some[point]], UP[:, None])
            point = some[point[touching]]
            faces = self.tracer.faces.take(face[touching])
            centers = feet[:, point] + (torso.bottom + torso.top) / 2 * UP[:, None]
            away = offsets_from(faces.corners, faces.normals, centers)[:2]
            gaps = np.maximum(np.hypot(*away), 1e-9 * torso.radius)
            deepest = least_of_each(point, gaps)
            depths = (torso.radius * 1.01 - gaps)[deepest].clip(0)
            pushes[:, point[deepest]] = away[:, deepest] * depths / gaps[deepest]
        return pushes

    def _are_free(self, around: PlayerBody, feet: Array, touches: BodyTest) -> Array:
        """Return whether nothing touches at each of some feet. All that can lies in `around`."""

        def test(point: Array, face: Array) -> Array:
            return touches(self.tracer.faces.corners.take(face, axis=2), feet.take(point, axis=1))

        point, _ = self.tracer.touching(*around.surroundings(feet), test)
        is_free: Array = np.bincount(point, minlength=feet.shape[1]) == 0
        return is_free

    def heights(self, faces: Array, x: Array, y: Array) -> Array:
        """Return the height of each of N faces at its (K, N) places in plan.

        It is NaN where it is not there.
        """
        a, b, c, offset = self.tracer.colliders.planes.take(faces, axis=2).swapaxes(0, 1)[
            :, :, None
        ]
        level = a * x + b * y + offset
        with np.errstate(divide="ignore", invalid="ignore"):
            height = -level[0] / c[0]
            inside = (level[1:] + c[1:] * height).min(axis=0) >= 0
        return np.where(inside, height, np.nan)

    def can_walk(self, starts: Array, ends: Array) -> Array:
        """Return whether each line can be walked."""
        done = np.zeros(starts.shape[1], bool)
        lengths = np.hypot(*(ends - starts)[:2])
        counts = np.ceil(lengths / (1.3 * self.spacing)).clip(1, _MOST_SAMPLES).astype(int)
        for count in np.unique(counts).tolist():
            lines = np.flatnonzero(counts == count)
            low = np.minimum(starts, ends)[:, lines] - self.step * UP[:, None]
            high = np.maximum(starts, ends)[:, lines] + (self._torso.top + self.step) * UP[:, None]
            for part, line, face in self.tracer.near_in_parts(low, high, within(self.radius, 2)):
                some = lines[part]
                if len(some):
                    done[some] = self._walk(starts[:, some], ends[:, some], count, line, face)
        return done

    def _walk(self, starts: Array, ends: Array, count: int, line: Array, face: Array) -> Array:
        """Walk in so many strides. `line` and `face` are the pairs that are near each other."""
        faces = self.tracer.faces
        feet = starts[:, None] + (ends - starts)[:, None] * np.arange(1, count + 1)[:, None] / count
        is_ground = np.abs(faces.normals[2, face]) > UPRIGHT
        good = self._follow(starts, feet, line[is_ground], face[is_ground])

        # Only what stands over a step can be in the way.
        lowest = np.minimum(feet[2].min(axis=0), ends[2])
        is_high = faces.corners[:, 2, face].max(axis=0) > lowest[line] + self._legs.bottom
        line, face = line[is_high & good[line]], face[is_high & good[line]]
        good &= np.abs(feet[2, -1] - ends[2]) <= self.step
        for sample in range(count - 1):  # Its ends are known to have room.
            corners = faces.corners.take(face, axis=2)
            good[line[self._touches(corners, feet[:, sample, line])]] = False
            line, face = line[good[line]], face[good[line]]
        return good

    def _follow(self, starts: Array, feet: Array, line: Array, face: Array) -> Array:
        """Put (3, K, N) `feet` on the ground. Returns whether each line has ground enough.

        A player strides over a gap or a steep bit that is no wider than the body's radius.
        """
        rules = self.tracer.rules
        count = starts.shape[1]
        heights = self.heights(face, feet[0][:, line], feet[1][:, line])
        normals = self.tracer.faces.normals[:, face]
        firsts = run_starts(line)
        stride = np.hypot(*(feet[:2, 0] - starts[:2]))
        is_floor = self.walkable[face]
        rises = stride[line] * np.hypot(*normals[:2]) / np.abs(normals[2]) * is_floor

        def greatest(values: Array) -> Array:
            found = np.full(count, np.nan)
            found[line[firsts]] = np.fmax.reduceat(values, firsts) if len(line) else ()
            return found

        level = starts[2]
        last_rise = greatest(
            np.where(np.abs(heights[0] - level[line]) <= self.step + rises, rises, 0)
        )
        gap = np.zeros(count)
        good = np.ones(count, bool)
        for sample, height in enumerate(heights):
            climb = self.step + np.maximum(rises, last_rise[line])
            height[height > level[line] + climb] = np.nan
            top = greatest(height)
            is_top = is_floor & (height >= top[line] - TIE)
            rise = greatest(np.where(is_top, rises, np.nan))  # NaN if the top is no floor.
            stands = top >= level - self.step - np.maximum(rise, last_rise)
            level = np.where(stands, top, level)
            last_rise = np.where(stands, rise, last_rise)
            feet[2, sample] = level
            gap = np.where(stands, 0, gap + stride)
            good &= gap <= rules.player_radius * 1.05
        return good

    def _touches(self, corners: Array, feet: Array) -> Array:
        level = UP[:, None]
        touching: Array = self._whole.touches(corners, feet, level)
        corners = corners[..., touching]
        feet = feet[:, touching]
        legs, torso = (part.touches(corners, feet, level) for part in (self._legs, self._torso))
        touching[touching] = legs | torso
        return touching
