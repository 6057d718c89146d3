"""The shadow itself, on any surfaces: all that the lamp would light if the casters were not there.

The casters are joined into one mesh, and looked at from the lamp: in one light space for a Sun or a
far lamp, and in six for a lamp that is among them. `cutout.py` finds the shadow in each.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..errors import ShadowReachError
from ..geometry import triangles
from ..geometry.arrays import Array
from ..geometry.placed_meshes import PlacedMesh, face_points
from .cast import Cast, Surfaces
from .cutout import Cutout
from .lamp import Lamp

MAX_CASTER_TRIANGLES = 2_000_000

_ROUNDING = 2e-5  # Meters, near the world's origin.


# Given the (K, 4) planes around a beam of light: at least the surfaces that reach into it.
Gather = Callable[[Array], Surfaces]


class Casters:
    """Meshes in the light of a lamp, ready to be cast onto any surfaces."""

    def __init__(self, meshes: Sequence[PlacedMesh], lamp: Lamp, meter: float) -> None:
        count = sum(len(placed.matrices) * placed.mesh.triangle_count for placed in meshes)
        if count > MAX_CASTER_TRIANGLES:
            raise ShadowReachError(
                "The casters have {count:,} triangles, and the limit for a true shadow is "
                "{limit:,}. Use simpler casters, or a box with a Sun and land_on PLANE.",
                count=count,
                limit=MAX_CASTER_TRIANGLES,
            )
        self.points, faces = _as_one_mesh(meshes)
        self.low = self.points.min(axis=0)
        self.high = self.points.max(axis=0)
        self.center = (self.low + self.high) / 2
        self._cone = lamp.cone
        radius = float(np.linalg.norm(self.high - self.low)) / 2
        rounding = min(_ROUNDING * meter, 1e-4 * radius) + 3e-7 * float(
            np.abs([self.low, self.high]).max()
        )
        spaces = lamp.spaces(self.center, radius) if radius else []
        seen = (Cutout.of(each, self.points, faces, rounding) for each in spaces)
        self._cutouts = list(filter(None, seen))

    @property
    def beams(self) -> list[Array]:
        """All light that meets the casters is inside one of these sets of planes."""
        return [cutout.beam for cutout in self._cutouts]

    def onto(self, gather: Gather, limits: Array) -> Cast:
        """Return the shadow on some surfaces, inside (K, 4) planes."""
        casts = [each.onto(gather(each.beam)) for each in self._cutouts]
        corners = np.concatenate([np.empty((0, 3, 3)), *(cast.corners for cast in casts)])
        owners = np.concatenate([np.empty(0, np.intp), *(cast.owners for cast in casts)])
        planes = limits if self._cone is None else np.vstack([limits, self._cone])
        corners, kept = triangles.within(corners, planes)
        real = triangles.areas(corners) > 0
        shaded_by = frozenset[int]().union(*(cast.shaded_by for cast in casts))
        return Cast(
            corners[real], owners[kept[real]], shaded_by, any(cast.misses for cast in casts)
        )


def _as_one_mesh(meshes: Sequence[PlacedMesh]) -> tuple[Array, Array]:
    points = []
    faces = []
    count = 0
    for placed in meshes:
        local = face_points(placed.mesh)
        matrices = placed.matrices
        points.append(
            (local @ matrices[:, :, :3].swapaxes(1, 2) + matrices[:, None, :, 3]).reshape(-1, 3)
        )
        firsts = count + len(local) * np.arange(len(matrices))
        faces.append((placed.mesh.triangles + firsts[:, None, None]).reshape(-1, 3))
        count += len(points[-1])
    return np.concatenate(points), np.concatenate(faces)
