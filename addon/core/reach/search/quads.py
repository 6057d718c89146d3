"""Makes quads of triangles again. A whole quad stops most of the arcs beside one that it stops."""

import numpy as np

from ...geometry import topology
from ...geometry.arrays import Array
from ...geometry.flights import Colliders

_FLAT = 1e-4  # Meters that a quad's corner may be off its plane.


def planes_of(colliders: Colliders) -> Array:
    """Return (5, 4, N) planes, as `Faces.planes` does, for each face joined to its mate.

    That is the face across its longest side, if the two make a flat and convex quad.
    """
    corners = colliders.faces.corners
    normals = colliders.faces.normals
    count = corners.shape[2]
    own = np.arange(count)
    points = np.ascontiguousarray(corners.transpose(0, 2, 1).reshape(-1, 3), np.float32)
    starts = topology.welded(points).reshape(3, count)
    ends = starts[[1, 2, 0]]
    side = np.square(corners[[1, 2, 0]] - corners).sum(axis=1).argmax(axis=0)

    # The mate has the same side, the other way round.
    keys = (starts * len(points) + ends).ravel()
    order = np.argsort(keys, kind="stable")
    wanted = ends[side, own] * len(points) + starts[side, own]
    found = order.take(np.searchsorted(keys[order], wanted), mode="clip")
    its_side, mate = np.divmod(found, count)
    is_mate = (keys[found] == wanted) & ((normals * normals[:, mate]).sum(axis=0) > 0)
    far = corners[(its_side + 2) % 3, :, mate].T
    is_mate &= np.abs(((far - corners[0]) * normals).sum(axis=0)) < _FLAT

    planes = colliders.planes
    rows = [planes[0], *(planes[1 + (side + step) % 3, :, own].T for step in (1, 2))]
    outer = [planes[1 + (its_side + step) % 3, :, mate].T for step in (1, 2)]
    for plane in rows[1:]:
        is_mate &= (plane[:3] * far).sum(axis=0) + plane[3] >= 0
    return np.array(
        [*rows, *(np.where(is_mate, each, planes[1 + side, :, own].T) for each in outer)]
    )
