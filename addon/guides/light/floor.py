"""The tiles of a light map. After an edit, only those near it are found again."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import ShadowReachError
from ...core.floor import tiles
from ...core.floor.floor_tracer import FloorTracer
from ...core.floor.making import on_foot
from ...core.floor.region import Region
from ...core.floor.rules import FloorRules
from ...core.floor.solids import Solids
from ...core.floor.strides import Walker, walking_rules
from ...core.floor.surface import Surface
from ...core.geometry.arrays import Array
from ...core.geometry.constants import ENDLESS
from ...core.geometry.faces import Faces
from ...core.jobs import Job
from ...core.settings import values_of
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.obstacles import SceneObstacles
from ...scene.read.regions import region_of
from ..base.session import runtime
from ..marks.volumes import marked_volumes
from .settings import LightSettings
from .snapshots import Snapshot

MAX_PAIRS = 50_000_000  # Tiles times lamps. Each pair keeps four bytes.

_HEIGHT = 1e5  # Meters up and down, of a part that is tiled again.


@dataclass(frozen=True)
class Floor:
    surface: Surface  # With no links: only a route needs those.
    snapshot: Snapshot
    conditions: object  # All else that the tiles depend on.


class FloorFinder:
    """One state of a scene, as a player on foot meets it."""

    def __init__(self, settings: LightSettings, scene: EvaluatedScene) -> None:
        self._settings = settings
        left_out = [*marked_volumes(scene, None), *filter(None, [settings.region])]
        self.obstacles = SceneObstacles(runtime().index(scene), (), settings.ignore, None, left_out)
        self.region = region_of(settings.region, scene) if settings.region else None
        self._pad = max(settings.player_radius, settings.footing) + settings.tile_size

    def find(
        self, earlier: Floor | None, lamp_count: int, indoors: Array | None
    ) -> Job[tuple[Floor, Array]]:
        """Return the floor, and each tile's number on the `earlier` one, or -1.

        A large closed shell around the point `indoors` is a room, and no solid.
        """
        settings, region = self._settings, self.region
        size = settings.tile_size
        snapshot = Snapshot.of(self.obstacles.level, self.obstacles.rows_in(*self._extent(region)))
        rules = values_of(settings, FloorRules)
        conditions = rules, size, settings.walk_slope, region and region.rows.tolist()
        is_alike = earlier is not None and earlier.conditions == conditions
        changes = snapshot.changes_from(earlier.snapshot) if earlier and is_alike else None
        kept = np.empty(0, np.intp)
        known = np.empty((6, 0))
        within = None
        if earlier and changes is not None:
            if not changes.shape[1]:
                check_pairs(len(earlier.surface), lamp_count)
                return replace(earlier, snapshot=snapshot), np.arange(len(earlier.surface))
            within = self._cells_around(changes)
            kept = np.flatnonzero(~within.contains(earlier.surface.points))
            known = np.vstack([earlier.surface.points, earlier.surface.normals])[:, kept]

        snapshot.require_few_triangles()
        faces = self.faces(within or region)
        walkable = np.flatnonzero(
            walking_rules(settings, settings.walk_slope).is_flat_enough(faces)
        )
        count = tiles.count_by_area(faces, walkable, size, within or region)
        tiles.check_count(count)
        check_pairs(count, lamp_count)
        player = np.full(3, ENDLESS) if indoors is None else indoors
        solids = Solids(self.obstacles, player, settings.step_height)
        new = yield from on_foot.find_tiles(walker(faces, settings), solids, size, within, region)
        found = np.hstack([known, np.vstack([new.points, new.normals])])
        if not found.shape[1]:
            raise ShadowReachError(
                "There is no floor to stand on. Show the level, or check the Region and the "
                "player's size."
            )
        check_pairs(found.shape[1], lamp_count)
        order = np.lexsort(found[2::-1])  # So that no edit, once undone, leaves a trace.
        points, normals = np.vsplit(found.take(order, axis=1), 2)
        floor = Floor(Surface(points, normals, size), snapshot, conditions)
        return floor, np.append(kept, np.full(len(new), -1))[order]

    def faces(self, region: Region | None) -> Faces:
        return self.obstacles.faces_in(*self._extent(region))

    def _extent(self, region: Region | None) -> tuple[Array, Array]:
        """Return where geometry matters to the tiles of a region."""
        if region is None:
            return np.full(3, -np.inf), np.full(3, np.inf)
        growth = np.array([self._pad, self._pad, np.inf])
        return region.low - growth, region.high + growth

    def _cells_around(self, boxes: Array) -> Region:
        low, high = boxes[:2].min(axis=1) - self._pad, boxes[3:5].max(axis=1) + self._pad
        if self.region:
            low, high = (
                each.clip(self.region.low[:2], self.region.high[:2]) for each in (low, high)
            )
        size = self._settings.tile_size
        low, high = np.floor(low / size) * size, np.floor(high / size + 1) * size
        return Region.between(np.append(low, -_HEIGHT), np.append(high, _HEIGHT))


def walker(faces: Faces, settings: LightSettings) -> Walker:
    return Walker(FloorTracer(faces, settings), settings.tile_size, settings.walk_slope)


def check_pairs(count: float, lamp_count: int) -> None:
    if count * lamp_count > MAX_PAIRS:
        raise ShadowReachError(
            "About {count:,.0f} places times {lamps:,} lamps is past the limit of {limit:,}. "
            "Use a larger Tile Size, set a Region, or choose a collection as Lamps.",
            count=count,
            lamps=lamp_count,
            limit=MAX_PAIRS,
        )
