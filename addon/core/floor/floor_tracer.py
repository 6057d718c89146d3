"""A batch tracer that knows the player's body, and so can say where there is room to stand."""

import numpy as np

from ..geometry.arrays import Array, least_of_each
from ..geometry.batch_tracer import BatchTracer
from ..geometry.constants import TIE, UP, margin_at, rounding_at
from ..geometry.faces import Faces
from .body import PlayerBody
from .rules import FloorRules


class FloorTracer(BatchTracer):
    """A level's faces, and the rules for standing on them. Feet and normals are (3, N)."""

    def __init__(self, faces: Faces, rules: FloorRules, *, has_margin: bool = True) -> None:
        one_sided = rules.back_faces == "PASS"
        super().__init__(faces, one_sided=one_sided, has_margin=has_margin)
        self.rules = rules

    def is_clear(self, starts: Array, ends: Array) -> Array:
        """Return whether nothing higher than a step stands between these places on a floor."""
        lift = self.rules.over_a_step * UP[:, None]
        return ~self.between(starts + lift, ends + lift)

    def face_under(self, feet: Array) -> int:
        """Return the face that is within a step of one point, or -1."""
        lift = self.rules.over_a_step * UP
        return int(self.rays((feet + lift)[:, None], (feet - lift)[:, None]).face[0])

    def ground_at(self, points: Array, leeway: float) -> tuple[Array, Array, Array]:
        """Return feet, normals and faces, for the ground within `leeway` of some points.

        The face is -1 where there is none.
        """
        lift = leeway * UP[:, None]
        hits = self.rays(points + lift, points - lift)
        feet = points + lift * (1 - 2 * np.where(hits.face >= 0, hits.time, 0.5))
        return feet, hits.normal, hits.face

    def touched(self, feet: Array, normals: Array) -> Array:
        """Return an owner that each body touches, or -1. `normals` are its floor's."""
        owners = np.full(feet.shape[1], -1)
        if not len(owners):
            return owners
        body = self._body_at(feet)

        def touches(point: Array, face: Array) -> Array:
            corners = self.faces.corners.take(face, axis=2)
            return body.touches(corners, feet.take(point, axis=1), normals.take(point, axis=1))

        point, face = self.touching(*body.surroundings(feet), touches)
        touched = self.faces.owners[face]
        lowest = least_of_each(point, touched)
        owners[point[lowest]] = touched[lowest]
        return owners

    def covering(self, feet: Array, least: float) -> Array:
        """Return the owner of a face that is over each point, from `least` to a step up. Or -1.

        A body starts above those, but nobody stands under a thin slab or in a crack of a ceiling.
        """
        point, face, _ = self.above(feet, least, self.rules.step_height + TIE)
        if self.one_sided:  # Then only another floor just above keeps the player off.
            is_floor = self.faces.normals[2, face] > 0
            point = point[is_floor]
            face = face[is_floor]
        owners = np.full(feet.shape[1], -1)
        owners[point] = self.faces.owners[face]
        return owners

    def is_uncovered(self, feet: Array) -> Array:
        """Return whether each point has nothing just over it.

        The underside of a thin slab has room for a body, but it is not a floor.
        """
        is_open: Array = self.covering(feet, TIE / 4) < 0
        return is_open

    def _body_at(self, feet: Array) -> PlayerBody:
        if not self.has_margin:
            return PlayerBody.of(self.rules, lift=2 * float(rounding_at(feet).max()))
        grow = 2 * float(margin_at(feet).max())
        return PlayerBody.of(self.rules, lift=float(rounding_at(np.zeros(1))[0]), grow=grow)

    def _preference(self, face: Array, normal: Array, is_front: Array) -> Array:
        """The best face to stand on counts: flat enough, then a front, then by role and slope."""
        is_flat = self.rules.can_stand(normal[2])
        rank: Array = (4 * is_flat + 2 * is_front + self.faces.roles[face] + normal[2] / 9) / 9
        return rank
