"""Gives a map's hops the very verdict of a single arc, from the same code.

The search only proposes aims. A hop counts if the arc lands validly. The player goes on from where
it really lands, and may step from there to a tile's point only if nothing is in the way.
"""

from dataclasses import replace

import numpy as np

from ..arc.engines import engine_of
from ..arc.stops import Cause, Launches, PointTest, Stops, World, everywhere
from ..arc.verdict import judge, judge_places
from ..floor.surface import Surface
from ..floor.tiles import Tiles
from ..geometry.arrays import Array


class Referee:
    """Judges flights and places in one world. A player steps at most one tile of this `size`."""

    def __init__(self, world: World, size: float) -> None:
        self.world = replace(world, solid=world.solid.without_margin())
        self.rules = world.rules
        self.size = size
        self._engine = engine_of(world.rules)

    def fly(
        self,
        launches: Launches,
        *,
        search_around: PointTest = everywhere,
        is_known: PointTest | None = None,
    ) -> Stops:
        """Return how these flights end. `search_around` is as in `World`, `is_known` in `judge`."""
        # The hands, as a controller's float32 would hold them.
        launches = replace(launches, start=launches.start.astype(np.float32).astype(float))
        world = replace(self.world, search_around=search_around)
        stops = self._engine.fly(launches, world)
        judge(stops, launches, world, self._engine, is_known)
        return stops

    def can_stand(self, feet: Array, normals: Array, faces: Array) -> Array:
        """Return whether a flight that came down on each of these points would be valid."""
        valid: Array = judge_places(self.world, feet, normals, faces).cause == Cause.VALID
        return valid

    def lands_at(self, stops: Stops, tiles: Tiles, target: Array) -> Array:
        """Return whether each flight is valid, and leaves the player a step from its target."""
        same_anchor = np.minimum(tiles.owners[target], 0) == -1 - stops.anchor
        landed: Array = (stops.cause == Cause.VALID) & same_anchor
        surface = Surface(tiles.points, tiles.normals, self.size)
        landed[landed] = surface.can_step(self.world.solid, stops.feet[:, landed], target[landed])
        return landed
