"""Gives a map's hops the very verdict of a single arc, from the same code.

The search only proposes aims. A hop counts if the arc lands validly. The player goes on from where
it really lands, and may step from there to a tile's point only if nothing is in the way.
"""

from dataclasses import replace

import numpy as np

from ..arc.engines import engine_of
from ..arc.stops import Cause, Launches, Stops, World
from ..arc.verdict import judge, judge_places
from ..floor.tiles import Tiles
from ..geometry.arrays import Array
from ..geometry.constants import UP

_SAME_FLOOR = 0.11  # Meters between a landing and a tile's plane. Godot leaves players 0.1 m up.


class Referee:
    """Judges flights and places in one world. A player steps at most one tile of this `size`."""

    def __init__(self, world: World, size: float) -> None:
        self.world = replace(world, solid=world.solid.without_margin())
        self.rules = world.rules
        self.size = size
        self._engine = engine_of(world.rules)

    def fly(self, launches: Launches, *, search_around: bool = True) -> Stops:
        """Return how these flights end. `search_around` is that of `World`."""
        # The hands, as a controller's float32 would hold them.
        launches = replace(launches, start=launches.start.astype(np.float32).astype(float))
        world = replace(self.world, search_around=search_around)
        stops = self._engine.fly(launches, world)
        judge(stops, launches, world, self._engine)
        return stops

    def can_stand(self, feet: Array, normals: Array, faces: Array) -> Array:
        """Return whether a flight that came down on each of these points would be valid."""
        valid: Array = judge_places(self.world, feet, normals, faces).cause == Cause.VALID
        return valid

    def lands_at(self, stops: Stops, tiles: Tiles, target: Array) -> Array:
        """Return whether each flight is valid, and leaves the player a step from its target."""
        same_anchor = np.minimum(tiles.owners[target], 0) == -1 - stops.anchor
        landed: Array = (stops.cause == Cause.VALID) & same_anchor
        landed[landed] = self.can_step(stops.feet[:, landed], tiles, target[landed])
        return landed

    def can_step(self, feet: Array, tiles: Tiles, target: Array, rise: float = 0) -> Array:
        """Return whether each tile is a clear step from some feet, on their floor or `rise` off."""
        points = tiles.points[:, target]
        offset = feet - points
        gaps = np.hypot(*offset[:2])
        off_plane = np.abs((offset * tiles.normals[:, target]).sum(axis=0))
        near: Array = (gaps <= self.size) & (off_plane <= max(rise, _SAME_FLOOR))
        moves = near & (gaps > 1e-3)
        near[moves] = self.world.solid.is_clear(feet[:, moves], points[:, moves])
        return near

    def ground_at(self, points: Array, leeway: float) -> tuple[Array, Array, Array]:
        """Return feet, normals and faces, for the ground within `leeway` of some points.

        The face is -1 where there is none.
        """
        lift = leeway * UP[:, None]
        hits = self.world.solid.rays(points + lift, points - lift)
        feet = points + lift * (1 - 2 * np.where(hits.face >= 0, hits.time, 0.5))
        return feet, hits.normal, hits.face
