"""The floor of a level for a player who only walks, and starts nowhere in particular."""

import numpy as np

from ...geometry.arrays import Array
from ...jobs import Job, stage
from .. import footing, tiles
from ..region import Region
from ..solids import Solids
from ..strides import Walker
from ..surface import Surface
from ..tiles import NO_TILES, Tiles
from . import tiling
from .walking import Paths


def find_tiles(
    walker: Walker, solids: Solids, size: float, within: Region | None, region: Region | None
) -> Job[Tiles]:
    """Return the tiles of a `region`, or those of them that are `within` some whole cells."""
    tracer = walker.tracer
    rules = tracer.rules
    searched = within or region

    def of_those(feet: Array, fits: Array) -> Array:
        fits &= True if region is None else region.contains(feet)
        fits[fits] = solids.around(tracer, feet[:, fits], rules.player_height) < 0
        return fits

    def can_stand(feet: Array, normals: Array, faces: Array) -> Array:
        fits = of_those(feet, tracer.touched(feet, normals) < 0)
        if rules.footing:
            fits[fits] = rules.can_stand(np.cos(footing.slopes(tracer, feet[:, fits], faces[fits])))
        return fits

    def can_walk_on(feet: Array, *_: Array) -> Array:
        return of_those(feet, walker.has_room(feet))

    walkable = np.flatnonzero(walker.walkable)
    tiles.check_count(tiles.count_by_area(tracer.faces, walkable, size, searched))
    floors = tiles.floors_of(tracer.faces, rules)
    bounds = tiles.plan_bounds(tracer.faces.corners[..., floors], searched)
    standing = tiling.on_faces(tracer, floors, bounds, size, searched, NO_TILES, can_stand)
    found = yield from stage(standing, 0, 0.7)
    footholds = tiling.with_footholds(tracer, walkable, size, searched, found, can_walk_on)
    found = yield from stage(footholds, 0.7, 1)
    tiles.check_count(len(found))
    return found


def linked(walker: Walker, surface: Surface) -> Job[Surface]:
    paths = Paths(walker, surface)
    yield from paths.find(lambda feet: np.ones(feet.shape[1], bool))
    return paths.surface
