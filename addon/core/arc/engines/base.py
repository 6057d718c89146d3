"""Our own procedure, and all the questions that shared code may ask of an engine."""

from typing import ClassVar, TypeVar

import numpy as np

from ...floor.body import PlayerBody
from ...floor.floor_tracer import FloorTracer
from ...floor.strides import Walker
from ...geometry.arrays import Array
from ...geometry.constants import DECAL, rounding_at
from ...geometry.faces import Faces
from ...geometry.flights import points_at
from ..parabola import fall_time
from ..rules import Rules
from ..stops import Cause, Launches, Stops, World

LAST_STRETCH = 0.5  # Meters. What stops a flight so near its target may still land it there.
LID_LIFT = 0.03  # Meters between a floor and its seal.
_MISS_DEPTH = 0.1  # Meters below the lowest geometry.

Listed = TypeVar("Listed")
AnyRules = TypeVar("AnyRules", bound=Rules)


class Engine:
    """The true parabola, and a body that must have room where it lands. Points are (3, N)."""

    label: ClassVar[str] = ""

    # What it sees.

    def colliders(self, named: Listed | None, allowed: Listed | None) -> Listed | None:
        """Return which of a scene's Colliders and Allowed is the level. None is all that shows."""
        return named

    def sees(self, is_selectable: bool) -> bool:
        return True

    def stoppers(self, level: FloorTracer) -> FloorTracer:
        """Return the part of a level that can stop a flight."""
        return level

    def look_around(self) -> float:
        """Return how far from the arc it looks, apart from the arc's radius and the body."""
        return 0.0

    # The flight.

    def for_gaze(self, rules: AnyRules, is_aimed_backward: bool) -> AnyRules:
        """Return the rules for an aim before or behind the player's head."""
        return rules

    def duration(self, launches: Launches, rules: Rules) -> Array:
        return rules.flight_time(launches.velocity[2], launches.start[2] - launches.floor)

    def longest_flight(self, rules: Rules) -> float:
        """Return the seconds after which no flight lands."""
        return rules.max_time

    def longest_way(self, rules: Rules) -> float:
        """Return how far it looks along the aim."""
        return self.longest_flight(rules) * rules.speed

    def blind_time(self, rules: Rules) -> float:
        """Return the seconds between two of its tests, in which it meets nothing."""
        return 0.0

    def room_to_aim(self, rules: Rules) -> float:
        """Return the height that must be clear over the hand."""
        return 0.0

    def fly(self, launches: Launches, world: World) -> Stops:
        rules = world.rules
        stops = Stops(launches, rules.gravity, self.duration(launches, rules))
        flights = np.vstack([launches.start, launches.velocity, stops.time])
        # Faces through the very start count too, or an arc from floor level would fall through.
        slack = 0 if rules.radius else rounding_at(launches.start).max(initial=0)
        hits = world.solid.first_hits(flights, rules.gravity, rules.radius, -slack / rules.speed)
        hit = np.flatnonzero(hits.face >= 0)
        time = hits.time[hit].clip(0)
        end = points_at(launches.start[:, hit], launches.velocity[:, hit], rules.gravity, time)
        stops.land(hit, time, end, hits.take(hit), rules.radius)
        return stops

    def miss_time(self, launches: Launches, rules: Rules, lowest: float) -> Array:
        """Return how long a flight that hits nothing is shown: until it is below the `lowest`."""
        drop = (launches.start[2] - lowest).clip(0) + _MISS_DEPTH + rules.radius
        fall = fall_time(launches.velocity[2], drop, rules.gravity)
        return np.asarray(np.minimum(self.duration(launches, rules), fall))

    def shape_blockers(self, flights: Array, level: FloorTracer, rules: Rules) -> Array:
        """Return a face that stops the ball or body of each (7, N) flight well before it ends.

        It is -1 if there is none, or if a mere line flies. A map's search saves its tries by this.
        """
        if not rules.radius:
            return np.full(flights.shape[1], -1)
        return level.blockers(_cut_short(flights, rules), rules.gravity, rules.radius)

    def shape_hits(self, flights: Array, faces: Array, level: FloorTracer, rules: Rules) -> Array:
        """Return whether each flight's own face is one that `shape_blockers` could give."""
        flights = _cut_short(flights, rules)
        hit: Array = level.colliders.times(faces, flights, rules.gravity, rules.radius) < flights[6]
        return hit

    def blockers(
        self, flights: Array, level: FloorTracer, rules: Rules, after: float = 0
    ) -> tuple[Array, Array]:
        """Return a face that stops each flight, or -1, and whether its line alone gets through.

        The line counts only from `after` seconds on.
        """
        blockers = level.blockers(flights, rules.gravity, 0, after)
        line_is_clear = blockers < 0
        if line_is_clear.any():
            clear = flights.compress(line_is_clear, axis=1)
            blockers[line_is_clear] = self.shape_blockers(clear, level, rules)
        return blockers, line_is_clear

    # The landing.

    def catch(self, rules: Rules) -> tuple[float, float, float]:
        """Return how far from the end of a flight it finds a floor: aside, over it and under it."""
        return 0.0, 0.0, 0.0

    def may_end_off_the_floor(self) -> bool:
        """Return whether a flight's end and its landing can differ by more than the radius."""
        return False

    def anchor_centers(self, anchors: Array) -> Array:
        """Return the centers of the balls that take a flight to anchors at these origins."""
        return anchors

    def aim_points(self, feet: Array, normals: Array, rules: Rules) -> Array:
        """Return where a flight must end, to land at these points of a floor."""
        centers: Array = feet + normals * rules.radius
        return centers

    def ledges_from_below(self, faces: Faces, tiles: Array, rules: Rules) -> Array:
        """Return the level places that a hand under them may land on, by aiming straight down."""
        return np.empty((3, 0))

    def accepts(self, normal_z: Array, rules: Rules) -> Array:
        return rules.can_stand(normal_z)

    def lid_lifts(self) -> list[float]:
        """Return the heights over a floor at which lids keep players off it."""
        return [LID_LIFT]

    # The body.

    def body(self, rules: Rules) -> PlayerBody | None:
        """Return the body that must have room at a landing, if there is one."""
        return PlayerBody.of(rules, lift=0)

    def judge_body(self, stops: Stops, world: World) -> None:
        """Refuse the landings at which the body touches something, or is inside a solid."""
        level = world.solid
        standing = stops.valid
        if not len(standing):
            return
        stops.culprit[standing] = level.touched(stops.feet[:, standing], stops.normal[:, standing])
        # An anchor may be sunk into its floor, so only landings on faces can be covered.
        clear = standing[(stops.culprit[standing] < 0) & (stops.face[standing] >= 0)]
        stops.culprit[clear] = level.covering(stops.feet[:, clear], DECAL)
        stops.refuse(standing[stops.culprit[standing] >= 0], Cause.NO_ROOM)
        self._refuse_buried(stops, world)

    def judge_place(self, stops: Stops, world: World) -> None:
        """Refuse the places at which no flight of this engine ends validly."""
        self.judge_body(stops, world)

    def solids_around(self, feet: Array, world: World) -> Array:
        """Return the owner of a solid that keeps flights from each place, or -1."""
        return world.solids.around(world.solid, feet, world.rules.player_height)

    def are_worth_showing(self, tiles: Array, world: World) -> Array:
        """Return which of some tiles that are out of reach a map should list as that."""
        return np.ones(tiles.shape[1], bool)

    def have_room_to_walk(self, tiles: Array, walker: Walker) -> Array:
        """Return whether a walking body fits on each of some places that it lands players on."""
        return np.ones(tiles.shape[1], bool)

    def _refuse_buried(self, stops: Stops, world: World) -> None:
        standing = stops.valid
        stops.culprit[standing] = self.solids_around(stops.feet[:, standing], world)
        stops.refuse(standing[stops.culprit[standing] >= 0], Cause.BURIED)


class GameEngine(Engine):
    """What follows the arc only roughly, and shows a miss for as long as it follows it."""

    def may_end_off_the_floor(self) -> bool:
        return True

    def miss_time(self, launches: Launches, rules: Rules, lowest: float) -> Array:
        return self.duration(launches, rules)


class Bodiless(GameEngine):
    """It asks for no room at a landing."""

    _ANKLES = 0.1  # Meters.

    def body(self, rules: Rules) -> PlayerBody | None:
        return None

    def judge_body(self, stops: Stops, world: World) -> None:
        pass

    def judge_place(self, stops: Stops, world: World) -> None:
        self._refuse_buried(stops, world)

    def solids_around(self, feet: Array, world: World) -> Array:
        """Only the feet count, and so the floor under a low slab is in none."""
        return world.solids.around(world.solid, feet, self._ANKLES)

    def have_room_to_walk(self, tiles: Array, walker: Walker) -> Array:
        return walker.has_room(tiles)


class EntersSolids(Bodiless):
    """Its procedure can get to the floor inside a solid."""

    low_lid_lift = 0.002  # Meters.

    def solids_around(self, feet: Array, world: World) -> Array:
        return np.full(feet.shape[1], -1)

    def are_worth_showing(self, tiles: Array, world: World) -> Array:
        is_outside: Array = world.solids.around(world.solid, tiles, world.rules.player_height) < 0
        return is_outside

    def lid_lifts(self) -> list[float]:
        """Its rays can start under the usual lid."""
        return [LID_LIFT, self.low_lid_lift]


def _cut_short(flights: Array, rules: Rules) -> Array:
    return np.vstack([flights[:6], flights[6] - LAST_STRETCH / rules.speed])
