"""Chooses a few points that stand in for a character when its shadow is boxed at run time.

Each side of a shadow's box is set by the point that is farthest along some direction in space:
along a ground axis, and leaning with the light. So the points that matter are those farthest in
each direction, in each pose. A point is fixed to one carrier, which is a bone or a rigid object.

Points are (N, 3) and carriers' matrices (..., 3, 4).
"""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Array, chunks

_DIRECTIONS = 200
_AT_ONCE = 20_000  # Points.
_FITTED_POSES = 16
# A carrier's own outline counts for less than the whole body's. It is what keeps the points good
# in poses that were never seen.
_OWN_SHARE = 0.3
_HEADINGS = np.radians(np.arange(0, 360, 30))
_ELEVATIONS = np.radians([20, 40, 60])


def _box_sides() -> Array:
    """Return (suns x 4, 3) rows.

    A point times a row is how far its shadow goes toward a side of the box.
    """
    heading, elevation = (each.ravel() for each in np.meshgrid(_HEADINGS, _ELEVATIONS))
    along = np.column_stack([np.cos(heading), np.sin(heading), 1 / np.tan(elevation)])
    across = np.column_stack([-np.sin(heading), np.cos(heading), 0 * heading])
    return np.stack([along, -along, across, -across], axis=1).reshape(-1, 3)


def _sphere(count: int) -> Array:
    """Return directions that are evenly spread, on a spiral by the golden angle."""
    z = np.linspace(-1, 1, count)
    angle = np.pi * (3 - 5**0.5) * np.arange(count)
    ring = np.sqrt(1 - z * z)
    return np.column_stack([ring * np.cos(angle), ring * np.sin(angle), z])


_SIDES = _box_sides()
_SPHERE = _sphere(_DIRECTIONS)


@dataclass(frozen=True)
class CharacterPose:
    """The character on one frame."""

    carriers: Array  # (C, 3, 4), from each one's own space to the world.
    sides: Array  # Of its true boxes.
    bounds_sides: Array  # The same for its world-axis bounding box.

    @classmethod
    def of(cls, carriers: Array, points: Array) -> "CharacterPose":
        low = points.min(axis=0)
        high = points.max(axis=0)
        bounds = np.maximum(_SIDES * low, _SIDES * high).sum(axis=1)
        return cls(carriers, _farthest(points, _SIDES)[1], bounds)


def choose(
    local: Array, carrier: Array, poses: list[CharacterPose], most: int, tiny: float
) -> Array:
    """Return the numbers of the best points, which are given in their carriers' own spaces.

    Each direction has a gap between the farthest of all points and the farthest chosen one. The
    point that closes the widest gap is added, again and again, until no gap is over `tiny`.
    """
    outer = []
    own_best = []
    for number in np.unique(carrier).tolist():
        carried = np.flatnonzero(carrier == number)
        scale = np.linalg.norm(poses[0].carriers[number, :, :3], axis=0)
        best = carried[_farthest(local[carried] * scale, _SPHERE)[0]]
        outer.append(best)
        own_best.append(((local[best] - local[best].mean(axis=0)) * scale) @ _SPHERE.T)
    candidates, first = np.unique(outer, return_index=True)
    group = first // _DIRECTIONS
    own_reach = np.vstack(own_best)[first]
    own_gaps = np.array([reach.max(axis=0) for reach in own_best])
    own_tops = own_gaps.copy()

    fitted = poses[:: -(-len(poses) // _FITTED_POSES)]
    world = np.array([placed(local[candidates], carrier[candidates], each) for each in fitted])
    # Half the sphere leans like the light, which is where an error is magnified.
    directions = np.vstack([_SPHERE, _SPHERE[np.abs(_SPHERE[:, 2]) < 0.7] * (1, 1, 3)])
    best, tops = (
        np.array(each) for each in zip(*(_farthest(w, directions) for w in world), strict=True)
    )
    gaps = np.full(tops.shape, np.inf)
    chosen = dict[int, None]()
    while len(chosen) < most and max(gaps.max(), _OWN_SHARE * own_gaps.max()) > tiny:
        if gaps.max() >= _OWN_SHARE * own_gaps.max():
            new = int(best.ravel()[gaps.argmax()])
        else:
            new = int(np.searchsorted(candidates, np.ravel(outer)[own_gaps.argmax()]))
        if new in chosen:
            break
        chosen[new] = None
        part = group[new]
        gaps = np.minimum(gaps, tops - world[:, new] @ directions.T)
        own_gaps[part] = np.minimum(own_gaps[part], own_tops[part] - own_reach[new])
    kept: Array = np.sort(candidates[list(chosen)])
    return kept


def errors(local: Array, carrier: Array, poses: list[CharacterPose]) -> tuple[Array, Array]:
    """Return, for each frame and sun, how far the worst side is off, by the points, and by the
    bounds.
    """
    true = np.array([pose.sides for pose in poses])
    by_points = [_farthest(placed(local, carrier, pose), _SIDES)[1] for pose in poses]
    by_bounds = [pose.bounds_sides for pose in poses]
    ours, theirs = (
        np.abs(each - true).reshape(-1, 4).max(axis=1) for each in (by_points, by_bounds)
    )
    return ours, theirs


def placed(local: Array, carrier: Array, pose: CharacterPose) -> Array:
    matrices = pose.carriers[carrier]
    world: Array = np.einsum("nij,nj->ni", matrices[..., :3], local) + matrices[..., 3]
    return world


def shards(points: Array, carrier: Array) -> Array:
    """Return (T, 3) triangles that use every point, because engines drop a vertex that has no face.

    Each joins a point to its two nearest, on the same carrier where that has enough.
    """
    gaps = np.linalg.norm(points[:, None] - points, axis=2)
    gaps += (carrier[:, None] != carrier) * gaps.max()
    np.fill_diagonal(gaps, -1)
    triples: Array = np.unique(np.sort(np.argsort(gaps, axis=1)[:, :3], axis=1), axis=0)
    return triples[: len(triples) * (len(points) > 2)]


def _farthest(points: Array, directions: Array) -> tuple[Array, Array]:
    """Return, along each direction, the number of the farthest point, and how far that is."""
    parts = chunks(len(points), _AT_ONCE)
    best = np.array([(directions @ points[part].T).argmax(axis=1) + part.start for part in parts])
    reach = (points[best] * directions).sum(axis=2)
    return best[reach.argmax(axis=0), np.arange(len(directions))], reach.max(axis=0)
