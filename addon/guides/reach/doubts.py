"""What could lead players farther than a map says, and was not judged. Each names its remedy.

A sound level must have none. So a doubt is raised only with evidence: an aim that gets somewhere.
"""

import copy
from dataclasses import dataclass, replace

import numpy as np

from ...core.arc.engines import engine_of
from ...core.arc.stops import World
from ...core.floor.floor_tracer import FloorTracer
from ...core.floor.region import Region
from ...core.geometry import edges, triangles
from ...core.geometry.arrays import Array, end_to_end
from ...core.geometry.batch_tracer import BatchTracer
from ...core.geometry.constants import DECAL, UP
from ...core.geometry.faces import BLOCK, Faces
from ...core.jobs import Job
from ...core.messages import Message, quoted
from ...core.reach.landing_tiles import WALL
from ...core.reach.playtest.rounds import Playtest
from ...core.reach.reach_map import ReachMap
from ...core.reach.referee import Referee
from ...core.reach.search import blocks
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.obstacles import SceneObstacles
from ..base.map_settings import MAX_TRIANGLES
from .movers import Travel
from .setup import ReachSetup

_AIMS = 3000
_AIMS_AT_ONCE = 1000
_DEEP = 1000.0  # Meters.
_PLATFORM = 0.1  # Square meters of floor. Less carries nobody.


@dataclass(frozen=True)
class Doubts:
    setup: ReachSetup
    scene: EvaluatedScene
    obstacles: SceneObstacles
    world: World
    playtest: Playtest
    reach: ReachMap

    def find(self, travels: list[Travel]) -> Job[tuple[str, ...]]:
        found = []
        if self.playtest.wall is not None:
            found.append(
                Message(
                    '{engine} lands players on walls, such as one of "{name}", and the map cannot '
                    "follow them there. Name the teleport areas in Allowed, or lower Max Slope.",
                    engine=engine_of(self.world.rules).label,
                    name=self.obstacles.owner(self.playtest.wall).name,
                )
            )
        if self.playtest.slab is not None:
            found.append(
                Message(
                    '{engine} can land players inside "{name}", and the map cannot follow them '
                    "there. Name the floors in Allowed.",
                    engine=engine_of(self.world.rules).label,
                    name=self.obstacles.owner(self.playtest.slab).name,
                )
            )
        if not self.playtest.is_finished:
            found.append(
                Message(
                    "Random aims kept finding floor that has no tile. Use a smaller Tile Size, or "
                    "put foliage and clutter in Ignore."
                )
            )
        if flipped := self._flipped_floors():
            found.append(
                Message(
                    "Aims come down on the back of {names}, where players could stand if it faced "
                    "up. Flip its normals, or put it in Blockers.",
                    names=quoted(sorted(flipped)),
                )
            )
        if (yield from self._leaves_region()):
            found.append(
                Message("Players get past the region's edge. Enlarge the region, or clear it.")
            )
        moving = yield from self._movers_that_matter(travels)
        if moving:
            found.append(
                Message(
                    "{names} can move, and so may carry players or open a way. Put that in Ignore, "
                    "and add a still copy at each place where players can stand on it.",
                    names=quoted(sorted(travel.object.name for travel in moving)),
                )
            )
        return tuple(found)

    @property
    def _reached(self) -> Array:
        reached: Array = self.reach.points[self.reach.hops >= 0].T
        return reached

    def _longest_hop(self, low: Array, high: Array) -> float:
        """Return the longest hop between the reached tiles and anything in a box."""
        player = self.setup.settings.player
        points = np.column_stack([self._reached, low, high])
        return blocks.longest_hop(points, player.hand_height + player.hand_reach, self.world.rules)

    def _flipped_floors(self) -> set[str]:
        """Return the names of the meshes on whose backs players could stand, apart from rooms."""
        world, reach = self.world, self.reach
        feet, face = map(np.hstack, zip(*self.playtest.back_landings, strict=True))
        few = edges.thinned(feet, reach.tile_size)
        few = few[world.solid.faces.roles[face[few]] != BLOCK]
        feet, face = feet[:, few], face[few]
        level = copy.copy(world.solid)  # It shares the tree.
        level.rules = rules = replace(world.rules, back_faces="SOLID")
        two_sided = Referee(replace(world, rules=rules, solid=level), reach.tile_size)
        stands = two_sided.can_stand(feet, -level.faces.normals[:, face], face)
        feet, faces = feet[:, stands], level.faces.take(face[stands])
        under = feet - DECAL * UP[:, None]
        under[2] -= _DEEP * world.solid.rays(under, under - _DEEP * UP[:, None]).time.clip(max=1)
        is_over_players = reach.surface.holders(world.solid, under, reach.hops >= 0) >= 0
        owners = faces.owners[~world.solids.are_rooms(faces, is_over_players)]
        return {self.obstacles.source(row).name for row in np.unique(owners).tolist()}

    def _leaves_region(self) -> Job[bool]:
        """Return whether a random aim lands validly outside the region."""
        region = self.setup.region(self.scene)
        level = self.obstacles.bounds()
        if region is None or level is None:
            return False
        rules = self.world.rules
        aside = self._longest_hop(*level) * (1 - UP) + np.where(UP, np.inf, 0)
        box = self._reached.min(axis=1) - aside, self._reached.max(axis=1) + aside
        if self.obstacles.triangle_count(*box) > MAX_TRIANGLES:
            return True
        faces = self.obstacles.faces_in(*box)
        seals = self.world.solid.faces.take(np.flatnonzero(self.world.solid.faces.roles == BLOCK))
        allowed = self.obstacles.allowed_in(*box)
        world = self.world
        wider = World.of(
            rules,
            end_to_end([faces, seals]),
            world.solids,
            allowed,
            world.anchors,
            world.keep_out,
            has_margin=False,
        )
        referee = Referee(wider, self.reach.tile_size)
        player = self.playtest.player
        for _ in range(_AIMS // _AIMS_AT_ONCE):
            yield 0.0
            aims = player.at_random(self.playtest.origins, _AIMS_AT_ONCE)
            stops, strays = self.playtest.strays(aims, referee)
            if not region.contains(stops.feet[:, strays]).all():
                return True
        return False

    def _movers_that_matter(self, travels: list[Travel]) -> Job[list[Travel]]:
        """Return those within a hop of players that carry them, as a lift, or that shut a way."""
        faces = self.world.solid.faces
        rules = self.world.rules
        is_floor = rules.is_flat_enough(faces) & (faces.roles != BLOCK)
        reached = self._reached
        found = []
        doors = {}
        for travel in travels:
            gaps = blocks.gaps_between(reached, reached, travel.low[:, None], travel.high[:, None])
            if np.hypot(*gaps[:2]).min() > self._longest_hop(travel.low, travel.high):
                continue
            own = travel.moving_faces(faces)
            carries = faces.areas[own[is_floor[own]]].sum() >= _PLATFORM
            carries &= travel.distance > rules.step_height
            more = travel.appearing
            appears = more.areas[rules.is_flat_enough(more)].sum() >= _PLATFORM
            if (carries or appears) and self._leads_on(travel):
                found.append(travel)
            elif len(own):
                doors[travel.object] = travel, own
            yield 0.5
        return found + (yield from self._doors_that_open(list(doors.values())))

    def _leads_on(self, travel: Travel) -> bool:
        """Return whether a ride goes beyond what is in reach, or to within a hop of more floor."""
        rules = self.setup.settings
        reached = self._reached
        leeway = np.array([1.0, 1.0, rules.player_height])
        if (travel.high > reached.max(axis=1) + leeway).any():
            return True
        if (travel.low < reached.min(axis=1) - leeway).any():
            return True
        rest = self.reach.points[self.reach.hops < 0].T
        low = travel.low[:, None] - rules.hand_reach - rules.tile_size
        high = (
            travel.high[:, None]
            + rules.hand_reach
            + rules.tile_size
            + rules.hand_height * UP[:, None]
        )
        gaps = np.hypot(*blocks.gaps_between(low, high, rest, rest)[:2])
        return bool(blocks.within_hop(gaps, rest[2] - high[2], rules).any())

    def _doors_that_open(self, doors: list[tuple[Travel, Array]]) -> Job[list[Travel]]:
        """Return those through which an aim gets anywhere new, if they are all taken away.

        Each is given with the numbers of its faces.
        """
        if not doors:
            return []
        faces = self.world.solid.faces
        own = np.concatenate([numbers for _, numbers in doors])
        rest = FloorTracer(faces.take(np.delete(np.arange(len(faces)), own)), self.world.rules)
        referee = Referee(replace(self.world, solid=rest), self.reach.tile_size)
        corners = faces.corners[..., own].transpose(2, 0, 1)
        points = triangles.spread_over(corners, _AIMS_AT_ONCE)[1].T
        player = self.playtest.player
        shut = [BatchTracer(faces.take(numbers)) for _, numbers in doors]
        in_the_way = [np.empty((len(doors), 0), bool)]  # Of each door, for each aim.
        for _ in range(_AIMS // _AIMS_AT_ONCE):
            yield 1.0
            aims = player.toward(self.playtest.origins, points, _AIMS_AT_ONCE, 0)
            stops, strays = self.playtest.strays(aims, referee)
            strays = strays[(stops.face[strays] >= 0) & (stops.normal[2, strays] >= WALL)]
            for door in shut:  # The floor under a door is nowhere new.
                strays = strays[~self._is_beside(door.faces, stops.feet[:, strays])]
            if len(strays):
                launches = aims.launches.take(strays)
                flights = np.vstack([launches.start, launches.velocity, stops.time[strays]])
                gravity = self.world.rules.gravity
                in_the_way.append(np.array([each.blockers(flights, gravity) >= 0 for each in shut]))

        # A coin that happens to lie before a door is not to blame, so the fewest doors count.
        blocks_aim = np.hstack(in_the_way)
        counts = blocks_aim.sum(axis=0)
        fewest = counts[counts > 0].min(initial=len(doors))
        to_blame = blocks_aim[:, counts == fewest].any(axis=1)
        return [travel for (travel, _), blamed in zip(doors, to_blame, strict=True) if blamed]

    def _is_beside(self, faces: Faces, feet: Array) -> Array:
        """Return whether a body at each of some points could touch the box around some faces."""
        rules = self.setup.settings
        aside = rules.player_radius + rules.tile_size
        pad = np.array([aside, aside, rules.player_height])
        box = faces.corners.min(axis=(0, 2)) - pad, faces.corners.max(axis=(0, 2)) + pad
        return Region.between(*box).contains(feet)
