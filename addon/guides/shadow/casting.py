"""Casts the true shadow in a scene: on the level, on the ground plane, or on an obstacle."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial

import bpy
import numpy as np
from bpy.types import Material, Object

from ...core.errors import InShadeError, NoShadowError, TooDetailedError
from ...core.geometry import boxes, triangles
from ...core.geometry.arrays import Array
from ...core.geometry.placed_meshes import PlacedMesh
from ...core.messages import Message, joined, quoted
from ...core.shadow.cast import Cast, Surfaces
from ...core.shadow.cutout import check_cuts
from ...core.shadow.fitting import beyond_max_length
from ...core.shadow.projection import Ground, Silhouette
from ...core.shadow.true_shadow import Casters
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.receivers import NO_ROWS, Receivers
from ...scene.read.shading import is_see_through
from ..live.state import runtime
from . import lamps
from .settings import ShadowSettings

PLANE = -1  # In place of a row of the level, as the owner of the ground plane.
LEVEL = Ground(np.zeros(3), np.eye(3))

_ENDLESS = 2000.0  # Meters. A point lamp's shadow that gets this far over a plane has no end.
_MOST_SURFACES = 2_000_000  # Triangles in the casters' light, for the extremes.
_SQUARE = np.array([[(-1, -1), (1, -1), (1, 1)], [(-1, -1), (1, 1), (-1, 1)]])


class Casting:
    """The casters of one moment, in the light of their lamp."""

    def __init__(
        self,
        meshes: Sequence[PlacedMesh],
        own: Sequence[Object],
        sun: Object,
        plane: Ground,
        settings: ShadowSettings,
        scene: EvaluatedScene,
    ) -> None:
        """The `own` objects are the casters, on which no shadow lands. `sun` is any lamp."""
        lamp = lamps.read(scene, sun)
        self._meshes = meshes
        self._own = own
        self._sun = sun
        self._lamp = lamp
        self._plane = plane
        self._settings = settings
        self._scene = scene
        self.on_scene = settings.land_on == "SCENE"
        self.casters = Casters(meshes, lamp, scene.meter)
        # What lengths and headings are measured along: a box on the scene stays upright.
        self.base = LEVEL if self.on_scene else plane
        self.heading = self.base.heading(lamp.toward(self.casters.center))

    @cached_property
    def receivers(self) -> Receivers:
        return Receivers(runtime().index(self._scene), self._own, self._settings.ignore, self._sun)

    @property
    def looked_at(self) -> list[Array]:
        """The sets of planes around the parts of the level that a shadow on it depends on."""
        under = boxes.sides(np.append(self.casters.low[:2], -np.inf), self.casters.high)
        return [*self.casters.beams, under]

    def shadow(self, most_cuts: int | None) -> Cast:
        """Return the shadow, as `cast` does. If there is none, the refusal says why."""
        cast = self.cast(most_cuts)
        if not len(cast.corners):
            raise self._no_shadow(cast)
        on_plane = cast.corners[cast.owners == PLANE] - self.casters.center
        if (
            self._lamp.position is not None
            and (np.abs(on_plane) > _ENDLESS * self._scene.meter).any()
        ):
            raise NoShadowError(
                "The lamp is not above the casters' top, so their shadow on the plane has no end. "
                "Set Max Length (max_length), or raise the lamp."
            )
        return cast

    def cast(
        self,
        most_cuts: int | None,
        obstacles: Array = NO_ROWS,
        materials: Sequence[Material] = (),
        *,
        limited: bool = True,
    ) -> Cast:
        """Return the shadow, if any: cut out by at most so many cuts, or with None its extremes.

        The `obstacles` are rows of the level that receive it whatever else does, and whose faces
        are preferred, as in `Receivers.surfaces`. In place of the extremes, they give any points
        that lie on those faces.
        """
        limits = self._limits if limited else np.empty((0, 4))

        def gather(beam: Array, with_plane: bool) -> Surfaces:
            parts = [self._plane_surface(limits)] if with_plane else []
            if self.on_scene or len(obstacles):
                rows = self.receivers.among(obstacles, beam)
                rows = np.union1d(rows, self.receivers.rows_in(beam)) if self.on_scene else rows
                self._require_few_surfaces(rows, beam, most_cuts)
                parts.append(self.receivers.surfaces(rows, beam, obstacles, materials))
            return Surfaces.joined(parts)

        def onto(with_plane: bool) -> Cast:
            surfaces = partial(gather, with_plane=with_plane)
            if most_cuts is not None:
                return self.casters.cut_out(surfaces, limits, most_cuts)
            is_contact = len(obstacles) > 0
            return self.casters.extremes(surfaces, limits, self.base.axes, any_will_do=is_contact)

        if self.on_scene:
            cast = onto(with_plane=False)
            if not cast.misses or self.receivers.is_anything_under(
                self.casters.low, self.casters.high
            ):
                return cast
        return onto(with_plane=True)

    def objects_of(self, rows: Iterable[int]) -> set[Object]:
        return {self.receivers.obstacles.owner(row) for row in rows if row != PLANE}

    def see_through(self, cast: Cast) -> Message | None:
        """Return a warning if the casters are shaded by glass, or by a texture with holes."""
        numbers = defaultdict(list)
        for row, number in cast.shaded_by:
            if row != PLANE:
                numbers[row].append(number)
        ids = set()
        for row, own in numbers.items():
            ids.update(self.receivers.level.face_materials(row, np.array(own)).tolist())
        used = (each for each in bpy.data.materials if each.session_uid in ids) if ids else ()
        names = [material.name for material in used if is_see_through(material)]
        if not names:
            return None
        return Message(
            "The see-through material {names} shades the casters, and counts as solid.",
            names=quoted(names),
        )

    def _require_few_surfaces(self, rows: Array, beam: Array, most_cuts: int | None) -> None:
        if most_cuts is not None:  # Each triangle brings at least one and a half edges.
            check_cuts(3 * self.receivers.count_in(rows, beam, most_cuts // 2) // 2, most_cuts)
            return
        count = self.receivers.count_in(rows, beam, _MOST_SURFACES)
        if count > _MOST_SURFACES:
            raise TooDetailedError(
                "Some {count:,} triangles are in the casters' light, and the limit is {limit:,}. "
                "Ignore dense scenery, or use a Sun and land_on PLANE.",
                count=count,
                limit=_MOST_SURFACES,
            )

    @cached_property
    def _limits(self) -> Array:
        """The planes that `max_length` cuts along: one, or four if the lamp is over the casters."""
        length = self._settings.max_length
        if not length:
            return np.empty((0, 4))
        x, y, _ = self.base.turned(self.heading or 0.0).axes
        points = self.casters.points
        lamp = self._lamp.position
        if lamp is None:
            ways = [] if self.heading is None else [x]
        else:
            ways = [x] if lamp @ x < (points @ x).min() else [x, -x, y, -y]
        return np.array([(*-way, (points @ way).max() + length) for way in ways]).reshape(-1, 4)

    def _plane_surface(self, limits: Array) -> Surfaces:
        plane = self._plane
        casters = self.casters
        center = plane.from_world(casters.center)
        extent = np.linalg.norm(casters.high - casters.low) + np.linalg.norm(
            casters.center - plane.to_world(center)
        )
        if self._lamp.position is None:
            half = 2 * extent / max(abs(plane.axes[2] @ self._lamp.direction), 1e-5)
        else:
            half = 2 * (extent + _ENDLESS * self._scene.meter)
        # Cut now, because near its horizon light space is coarse.
        corners, _ = triangles.within(
            plane.to_world(center + half * _SQUARE), limits[: 4 * (self._lamp.position is not None)]
        )
        count = len(corners)
        owners = np.full(count, PLANE)
        yes = np.ones(count, bool)
        return Surfaces(
            corners, owners, np.arange(count), shades=yes, receives=yes, is_preferred=~yes
        )

    def _no_shadow(self, cast: Cast) -> NoShadowError:
        is_sun = self._lamp.position is None
        owners = frozenset(row for row, _ in cast.shaded_by)
        shading = self.objects_of(owners)
        if self._settings.max_length and len(self.cast(None, limited=False).corners):
            return beyond_max_length()
        if is_sun and self.on_scene and self._lamp.direction[2] > 0:
            return NoShadowError(
                "The Sun is below the horizon: its light travels up. Point the Sun down."
            )
        if shading:
            names = sorted(obj.name for obj in shading)
            result = Message("In shade of {names}, so there is no shadow.", names=quoted(names))
            error = InShadeError(joined([result, self.see_through(cast) or ""]))
            error.shading = frozenset(shading)
            return error
        if is_sun and (not self.on_scene or PLANE in owners):
            # This knows the usual causes, and raises for them.
            Silhouette(self._meshes, self._plane, self._lamp.direction)
        if self._lamp.cone is not None:
            return NoShadowError(
                "No shadow lands inside the spot's cone. Aim the spot at the casters."
            )
        if self._lamp.distance < math.inf:
            return NoShadowError("No shadow lands within the lamp's Custom Distance. Raise that.")
        return NoShadowError(
            "The shadow lands on nothing, or has no area. Move the lamp, or give the casters faces "
            "and a floor."
        )
