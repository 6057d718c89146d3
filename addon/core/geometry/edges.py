"""The edges of a level's faces, and points along them.

Side k of a triangle runs from its corner k to the next, so seen from the front the face is on its
left. Lines are (2, 3, N): their starts and their ends.
"""

import numpy as np

from .arrays import Array, least_of_each, spread
from .constants import TIE
from .faces import Faces

_FLAT = 0.95  # The cosine of the angle between two faces that are as good as one plane.
# Large and odd, so that three coordinates make one number that others are unlikely to share.
_MIXERS = np.array([[0x9E3779B97F4A7C15], [0xC2B2AE3D27D4EB4F], [0x165667B19E3779F9]], np.uint64)


def partners(faces: Faces) -> Array:
    """Return the (3, N) face across each side, or -1. Corners are matched by their places."""
    if not len(faces):
        return np.empty((3, 0), np.intp)
    places = np.array([hashed(np.round(corner / TIE)) for corner in faces.corners])
    starts, ends = places.ravel(), places[[1, 2, 0]].ravel()
    keys = starts * _MIXERS[0] + ends
    order = np.argsort(keys)
    opposites = ends * _MIXERS[0] + starts
    by_opposite = np.argsort(opposites)  # A search is far quicker for keys that are in order.
    found = np.empty(len(keys), np.intp)
    found[by_opposite] = order.take(
        np.searchsorted(keys[order], opposites[by_opposite]), mode="clip"
    )
    return np.where(keys[found] == opposites, found % len(faces), -1).reshape(3, -1)


def open_sides(faces: Faces, across: Array, is_wanted: Array) -> tuple[Array, Array]:
    """Return the sides at which the wanted faces end, and their faces. `across` are `partners`."""
    wanted = np.flatnonzero(is_wanted)
    other = across[:, wanted]
    upward = faces.normals[2]
    goes_on = (other >= 0) & is_wanted[other] & (upward[other] * upward[wanted] > 0)
    side, face = np.nonzero(~goes_on)
    return side, wanted[face]


def sharp(faces: Faces, across: Array, shortest: float) -> Array:
    """Return the lines that stick out, as a box's edges do, and are at least so long."""
    lengths = np.linalg.norm(faces.corners[[1, 2, 0]] - faces.corners, axis=1)
    side, face = np.nonzero((lengths >= shortest) & (across < np.arange(len(faces))))
    other = across[side, face]
    normals = faces.normals[:, face]
    is_bent = (normals * faces.normals[:, other]).sum(axis=0) < _FLAT
    beyond = faces.corners[..., other].mean(axis=0) - faces.corners[0][:, face]
    is_sharp = (other < 0) | (is_bent & ((beyond * normals).sum(axis=0) < TIE))
    return lines_of(faces, side[is_sharp], face[is_sharp])


def lines_of(faces: Faces, side: Array, face: Array) -> Array:
    return np.array([faces.corners[side, :, face].T, faces.corners[(side + 1) % 3, :, face].T])


def split(lines: Array, longest: float) -> tuple[Array, Array]:
    """Return lines cut into equal parts of at most this length, and the line of each."""
    steps = lines[1] - lines[0]
    counts = np.ceil(np.linalg.norm(steps, axis=0) / longest - 1e-6).clip(1).astype(np.intp)
    line, place = spread(counts)
    part = (steps / counts)[:, line]
    starts = lines[0][:, line] + part * place
    return np.array([starts, starts + part]), line


def clipped(lines: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """Return the parts of lines that are in a box, and the line of each."""
    steps = lines[1] - lines[0]
    paces = 1 / np.where(np.abs(steps) < 1e-12, 1e-12, steps)
    shares = (np.array([low, high])[..., None] - lines[0]) * paces
    enter, leave = (
        shares.min(axis=0).max(axis=0).clip(0),
        shares.max(axis=0).min(axis=0).clip(max=1),
    )
    kept = np.flatnonzero(enter < leave)
    return (lines[0] + steps * np.array([[enter], [leave]]))[..., kept], kept


def thinned(points: Array, spacing: float | Array, ranks: Array | None = None) -> Array:
    """Return one of (3, N) points in each cube of this size: that of the lowest rank, or the first.

    It keeps the work on a dense mesh in step with its area.
    """
    cubes = hashed(np.floor(points / spacing))
    return np.sort(least_of_each(cubes, np.arange(len(cubes)) if ranks is None else ranks))


def hashed(places: Array) -> Array:
    """Return one number for each of (3, N) whole-numbered places. Two all but never share one."""
    mixed = places.astype(np.int64).view(np.uint64) * _MIXERS
    mixed ^= mixed >> np.uint64(29)
    hashes: Array = (mixed * _MIXERS).sum(axis=0)
    return hashes
