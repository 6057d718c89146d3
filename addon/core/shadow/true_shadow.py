"""The shadow itself, on any surfaces: all that the lamp would light if the casters were not there.

The casters are joined into one mesh, and looked at from the lamp: in one light space for a Sun or a
far lamp, and in six for a lamp that is among them. In each, `cutout.py` finds the whole shadow.
Its outermost points are found by `extremes` on plain surfaces, and by `traced` on dense ones.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..errors import ShadowReachError
from ..geometry import triangles
from ..geometry.arrays import Array
from ..geometry.constants import rounding_at
from ..geometry.placed_meshes import PlacedMesh, as_one_mesh
from .cast import Cast, Surfaces
from .cutout import Cutout
from .extremes.search import ExtremesSearch
from .lamp import Lamp
from .rays import Body
from .traced.bounds import outermost
from .traced.sampler import Sampler
from .view import CasterView

MAX_CASTER_TRIANGLES = 2_000_000

_MOST_ROUNDING = 2e-4  # Meters.
_HULL_DIRECTIONS = 24


# Given the (K, 4) planes around a beam of light: at least the surfaces that reach into it.
Gather = Callable[[Array], Surfaces]
# The same, for rays.
GatherBodies = Callable[[Array], Sequence[Body]]


class Casters:
    """Meshes in the light of a lamp, ready to be cast onto any surfaces."""

    def __init__(self, meshes: Sequence[PlacedMesh], lamp: Lamp) -> None:
        count = sum(len(placed.matrices) * placed.mesh.triangle_count for placed in meshes)
        if count > MAX_CASTER_TRIANGLES:
            raise ShadowReachError(
                "The casters have {count:,} triangles, and the limit for a true shadow is "
                "{limit:,}. Use simpler casters, or a box with a Sun and land_on PLANE.",
                count=count,
                limit=MAX_CASTER_TRIANGLES,
            )
        self.points, faces = as_one_mesh(meshes)
        by_axis = np.ascontiguousarray(self.points.T)
        self.low = by_axis.min(axis=1)
        self.high = by_axis.max(axis=1)
        self.center = (self.low + self.high) / 2
        self._lamp = lamp
        radius = float(np.linalg.norm(self.high - self.low)) / 2
        rounding = 2 * float(rounding_at(np.append(self.low, self.high)).max())
        # A tiny caster keeps its shape. So does one far out, which float32 only places coarsely.
        at_origin = 2 * float(rounding_at(np.zeros(1))[0])
        rounding = min(at_origin, 1e-4 * radius) + min(rounding - at_origin, _MOST_ROUNDING)
        spaces = lamp.spaces(self.center, radius) if radius else []
        views = (CasterView.of(space, self.points, faces, rounding) for space in spaces)
        self.views = [view for view in views if view]

    @property
    def beams(self) -> list[Array]:
        """All light that meets the casters is inside one of these sets of planes."""
        return [view.beam for view in self.views]

    @property
    def cross_section(self) -> float:
        """The area of those beams at the casters."""
        return float(sum(np.ptp(view.window, axis=0).prod() / view.zoom**2 for view in self.views))

    def cut_out(self, gather: Gather, limits: Array, most_cuts: int) -> Cast:
        """Return the whole shadow on some surfaces, inside (K, 4) planes."""
        parts = [Cutout(view).onto(gather(view.beam), most_cuts) for view in self.views]
        whole = Cast.joined(parts, 3)
        corners, sources = self._lamp.lit_parts(whole.corners, limits)
        has_area = triangles.areas(corners) > 0
        sources = sources[has_area]
        return replace(whole, corners=corners[has_area], owners=whole.owners[sources])

    def extremes(self, gather: Gather, limits: Array, axes: Array) -> Cast:
        """Return only the outermost points of that shadow. See `ExtremesSearch` for the rest."""
        searches = (
            ExtremesSearch(view, self._limited(gather(view.beam), limits), axes)
            for view in self.views
        )
        return Cast.joined([search.run() for search in searches], 1)

    def extremes_by_rays(
        self, gather: GatherBodies, limits: Array, axes: Array, *, all_round: bool
    ) -> Cast:
        """Return its outermost points along three axes, or else `all_round` the third."""
        count = _HULL_DIRECTIONS if all_round else 4
        turns = np.arange(count)[:, None] * (2 * np.pi / count)
        around = np.cos(turns) * axes[0] + np.sin(turns) * axes[1]
        directions = np.vstack([-axes[2], axes[2], around])
        parts = [
            outermost(each, gather(each.view.beam), directions) for each in self.samplers(limits)
        ]
        return Cast.joined(parts, 1)

    def lit_share(self, gather: GatherBodies) -> float:
        """Return the part of the casters that the lamp reaches, as it sees them."""
        samplers = self.samplers(np.empty((0, 4)))
        sizes = [each.lit_and_whole(gather(each.view.beam)) for each in samplers]
        lit, whole = np.sum([(0, 0), *sizes], axis=0)
        return float(lit / whole) if whole else 0.0

    def samplers(self, limits: Array) -> list[Sampler]:
        return [Sampler(view, self._lamp, limits) for view in self.views]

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
