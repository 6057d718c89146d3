"""What walls mean for the tiles beside them: where a tile's cell ends, and which are mere ledges.

Engines that test no body land players on the top of a picture frame, or half inside a wall. Such a
tile is a ledge: it is level, has no room for a body, and is in plain sight over roomy floor that is
in reach, its host. A player there is still in the host's room, so a ledge is no finding by itself.
The search goes on from it all the same.

Points are (3, N).
"""

import numpy as np

from ..arc.engines import Engine
from ..floor.outline import panels
from ..floor.strides import Walker
from ..floor.surface import Surface
from ..geometry.arrays import Array, chunks, least_of_each
from ..geometry.batch_tracer import BatchTracer
from ..geometry.constants import UP
from ..geometry.faces import Faces
from ..jobs import Job

WHOLE_CELL = np.array([0.0, 0.0, 1.0, 1.0])

_AT_ONCE = 10_000
_HIGHEST_LEDGE = 6.0  # Meters over its host.
_LIFT = 0.05  # Meters. Lines run this far over a tile.
_LEDGE = 0.3  # Of a tile's width, that is drawn for a ledge.


def hosts(engine: Engine, walker: Walker, surface: Surface, is_reached: Array) -> Job[Array]:
    """Return the host of each tile that is a ledge, and for the others their own number."""
    tracer = walker.tracer
    points = surface.points
    found = np.arange(len(surface))
    has_room = np.zeros(len(found), bool)
    for chunk in chunks(len(found), _AT_ONCE):
        has_room[chunk] = engine.have_room_to_walk(points[:, chunk], walker)
        yield 0.0
    if has_room.all():
        return found
    is_roomy = has_room & is_reached
    cramped = np.flatnonzero(~has_room & walker.rules.can_stand(surface.normals[2]))
    for chunk in chunks(len(cramped), _AT_ONCE // 25):
        some = cramped[chunk]
        ledge, host = surface.near(points[:, some], 2, _HIGHEST_LEDGE, walker.step)
        ledge, host = some[ledge[is_roomy[host]]], host[is_roomy[host]]

        # The way from the ledge must be open: straight across to over the host, and down to it.
        starts = points[:, ledge] + _LIFT * UP[:, None]
        ends = points[:, host] + _LIFT * UP[:, None]
        bends = np.vstack([ends[:2], np.maximum(starts[2], ends[2]) + _LIFT])
        # A frame may be sunk into its wall, and then half the body is still in the room.
        across = np.maximum(np.hypot(*(bends - starts)[:2]), 1e-9)
        starts += (bends - starts) * np.minimum(walker.radius / 2 / across, 1)
        is_open = ~tracer.between(starts, bends) & ~tracer.between(bends, ends)
        gaps = np.linalg.norm(ends - starts, axis=0)[is_open]
        nearest = np.flatnonzero(is_open)[least_of_each(ledge[is_open], gaps)]
        found[ledge[nearest]] = host[nearest]
        yield chunk.start / len(cramped)
    return found


def extents(surface: Surface, hosts: Array, step: float) -> Job[Array]:
    """Return the (N, 4) part of each tile's cell that is inside the floor's outline.

    That is the low X and Y and the high X and Y, as shares of the cell from 0 to 1.
    """
    points, size = surface.points, surface.size
    found = np.tile(WHOLE_CELL, (len(surface), 1))
    if not len(surface.outline):
        return found
    walls = BatchTracer(Faces.loose(panels(surface.outline.lines, -step, step + _LIFT)))
    for chunk in chunks(len(found), _AT_ONCE):
        starts = points[:, chunk] + _LIFT * UP[:, None]
        low = np.vstack([np.floor(starts[:2] / size) * size, starts[2]])
        near = np.unique(walls.near(low, low + size * (1 - UP[:, None]))[0])
        box = _cut_back(walls, starts[:, near], np.array([low[:2, near], low[:2, near] + size]))
        found[chunk.start + near] = ((box - low[:2, near]) / size).reshape(4, -1).T
        yield chunk.start / len(found)

    # A ledge up a wall may lie behind that wall's face, so it reaches only toward its host.
    high = np.flatnonzero(points[2] > points[2, hosts] + step)
    own = points[:2, high] / size % 1
    other = own + np.where(points[:2, hosts[high]] > points[:2, high], _LEDGE, -_LEDGE)
    found[high] = np.vstack([np.minimum(own, other), np.maximum(own, other)]).T
    return found


def _cut_back(walls: BatchTracer, starts: Array, box: Array) -> Array:
    """Shrink (2, 2, N) low and high corners, until no wall is between them and the starts."""
    # The sides come first, or a straight wall would narrow the box along its length as well.
    for axes in ([0], [1], [0, 1]):
        for ends in np.ndindex(*[2] * len(axes)):
            targets = starts.copy()
            targets[axes] = box[ends, axes]
            share = walls.free_share(starts, targets)
            box[ends, axes] = starts[axes] + (targets - starts)[axes] * share
    return box
