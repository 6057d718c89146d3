"""Casts the true shadow in a scene: on the level, on the ground plane, or on an obstacle."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...core.errors import InShadeError, NoShadowError
from ...core.geometry import boxes, triangles
from ...core.geometry.arrays import Array
from ...core.geometry.placed_meshes import PlacedMesh
from ...core.messages import quoted
from ...core.shadow.cast import Cast, Surfaces
from ...core.shadow.fitting import beyond_max_length
from ...core.shadow.lamp import Lamp
from ...core.shadow.projection import Ground, Silhouette
from ...core.shadow.true_shadow import Casters
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.receivers import NO_ROWS, Receivers
from ..live.state import runtime
from .settings import ShadowSettings

PLANE = -1  # In place of a row of the level, as the owner of the ground plane.
LEVEL = Ground(np.zeros(3), np.eye(3))

_ENDLESS = 2000.0  # Meters. A point lamp's shadow that gets this far over a plane has no end.
_SQUARE = np.array([[(-1, -1), (1, -1), (1, 1)], [(-1, -1), (1, 1), (-1, 1)]])


class Casting:
    """The casters of one moment, in the light of their lamp."""

    def __init__(
        self,
        meshes: Sequence[PlacedMesh],
        roots: Sequence[Object],
        lamp: Lamp,
        plane: Ground,
        settings: ShadowSettings,
        scene: EvaluatedScene,
    ) -> None:
        self._meshes = meshes
        self._roots = roots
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
        return Receivers(runtime().index(self._scene), self._roots, self._settings.ignore)

    @property
    def looked_at(self) -> list[Array]:
        """The sets of planes around the parts of the level that a shadow on it depends on."""
        under = boxes.sides(np.append(self.casters.low[:2], -np.inf), self.casters.high)
        return [*self.casters.beams, under]

    def shadow(self) -> Cast:
        """Return the whole shadow. If there is none, the refusal says why."""
        cast = self.cast()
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

    def cast(self, obstacles: Array = NO_ROWS, *, limited: bool = True) -> Cast:
        """Return the shadow, if any. These rows of the level receive it too, whatever else does."""
        limits = self._limits if limited else np.empty((0, 4))

        def gather(beam: Array, with_plane: bool) -> Surfaces:
            parts = [self._plane_surface(limits)] if with_plane else []
            if self.on_scene or len(obstacles):
                rows = self.receivers.among(obstacles, beam)
                rows = np.union1d(rows, self.receivers.rows_in(beam)) if self.on_scene else rows
                parts.append(self.receivers.surfaces(rows, beam, obstacles))
            return Surfaces.joined(parts)

        if self.on_scene:
            cast = self.casters.onto(lambda beam: gather(beam, False), limits)
            if not cast.misses or self.receivers.is_anything_under(
                self.casters.low, self.casters.high
            ):
                return cast
        return self.casters.onto(lambda beam: gather(beam, True), limits)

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
        return Surfaces(corners, np.full(count, PLANE), np.ones(count, bool), np.zeros(count, bool))

    def _no_shadow(self, cast: Cast) -> NoShadowError:
        is_sun = self._lamp.position is None
        shading = cast.shaded_by - {PLANE}
        if self._settings.max_length and len(self.cast(limited=False).corners):
            return beyond_max_length()
        if is_sun and self.on_scene and self._lamp.direction[2] > 0:
            return NoShadowError(
                "The Sun is below the horizon: its light travels up. Point the Sun down."
            )
        if shading:
            names = dict.fromkeys(
                self.receivers.obstacles.owner(row).name for row in sorted(shading)
            )
            error = InShadeError(
                "The casters stand wholly in the shade of {names}. Put that in the Ignore "
                "collection, or move the lamp.",
                names=quoted(names),
            )
            error.owners = shading
            return error
        if is_sun and (not self.on_scene or PLANE in cast.shaded_by):
            Silhouette(
                self._meshes, self._plane, self._lamp.direction
            )  # It knows the usual causes.
        if self._lamp.cone is not None:
            return NoShadowError(
                "No shadow lands inside the spot's cone. Aim the spot at the casters."
            )
        return NoShadowError(
            "The shadow lands on nothing, or has no area. Move the lamp, or give the casters faces "
            "and a floor."
        )
