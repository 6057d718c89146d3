"""The shadow itself, on any surfaces: all that the lamp would light if the casters were not there.

The casters are joined into one mesh, and looked at from the lamp: in one light space for a Sun or a
far lamp, and in six for a lamp that is among them. In each, `cutout.py` finds the whole shadow,
or else `extremes` finds its outermost points.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..errors import ShadowReachError
from ..geometry import triangles
from ..geometry.arrays import Array
from ..geometry.placed_meshes import PlacedMesh, face_points
from .cast import Cast, Surfaces
from .cutout import Cutout
from .extremes.search import ExtremesSearch
from .lamp import Lamp
from .view import CasterView

MAX_CASTER_TRIANGLES = 2_000_000

_ROUNDING = 2e-5  # Meters, near the world's origin.
# Meters. Far out, float32 places objects more coarsely, but their own shapes stay as fine.
_MOST_ROUNDING = 2e-4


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
        by_axis = np.ascontiguousarray(self.points.T)
        self.low = by_axis.min(axis=1)
        self.high = by_axis.max(axis=1)
        self.center = (self.low + self.high) / 2
        self._lamp = lamp
        radius = float(np.linalg.norm(self.high - self.low)) / 2
        far_out = min(3e-7 * float(np.abs([self.low, self.high]).max()), _MOST_ROUNDING * meter)
        rounding = min(_ROUNDING * meter, 1e-4 * radius) + far_out
        spaces = lamp.spaces(self.center, radius) if radius else []
        views = (CasterView.of(space, self.points, faces, rounding) for space in spaces)
        self._views = [view for view in views if view]

    @property
    def beams(self) -> list[Array]:
        """All light that meets the casters is inside one of these sets of planes."""
        return [view.beam for view in self._views]

    def cut_out(self, gather: Gather, limits: Array, most_cuts: int) -> Cast:
        """Return the whole shadow on some surfaces, inside (K, 4) planes."""
        parts = [Cutout(view).onto(gather(view.beam), most_cuts) for view in self._views]
        whole = Cast.joined(parts, 3)
        corners, sources = self._lamp.lit_parts(whole.corners, limits)
        has_area = triangles.areas(corners) > 0
        sources = sources[has_area]
        return replace(
            whole,
            corners=corners[has_area],
            owners=whole.owners[sources],
            is_preferred=whole.is_preferred[sources],
        )

    def extremes(self, gather: Gather, limits: Array, axes: Array, *, any_will_do: bool) -> Cast:
        """Return only the outermost points of that shadow. See `ExtremesSearch` for the rest."""
        searches = (
            ExtremesSearch(view, self._limited(gather(view.beam), limits), axes)
            for view in self._views
        )
        return Cast.joined([search.run(any_will_do=any_will_do) for search in searches], 1)

    def _limited(self, surfaces: Surfaces, limits: Array) -> Surfaces:
        """Return surfaces that shade as these do, and receive only where the shadow may be."""
        corners, sources = self._lamp.lit_parts(surfaces.corners, limits)
        if corners is surfaces.corners:
            return surfaces
        receiving = replace(
            surfaces.take(sources), corners=corners, shades=np.zeros(len(sources), bool)
        )
        shading = replace(surfaces, receives=np.zeros(len(surfaces.owners), bool))
        return Surfaces.joined([shading, receiving])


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
