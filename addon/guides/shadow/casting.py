"""Casts the true shadow in a scene: on the level, or on the ground plane."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial

import numpy as np
from bpy.types import Object

from ...core.errors import InShadeError, NoShadowError, TooDetailedError
from ...core.geometry import boxes, triangles
from ...core.geometry.arrays import Array
from ...core.geometry.placed_meshes import PlacedMesh
from ...core.messages import Message, joined, quoted
from ...core.shadow.cast import Cast, Surfaces
from ...core.shadow.cutout import check_cuts
from ...core.shadow.fitting import beyond_max_length
from ...core.shadow.projection import Ground, Silhouette
from ...core.shadow.rays import Body, bodies_of
from ...core.shadow.true_shadow import Casters
from ...scene import render_differences
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.receivers import Receivers
from ...scene.read.lamps import SceneLamp
from ..base.session import runtime
from .settings import ShadowSettings

PLANE = -1  # In place of a row of the level, as the owner of the ground plane.
LEVEL = Ground(np.zeros(3), np.eye(3))

_ENDLESS = 2000.0  # Meters. A point lamp's shadow that gets this far over a plane has no end.
# Surfaces are plain up to so many triangles for each square meter of the casters' light, but the
# count that is allowed in all stays in this range.
_PLAIN_DENSITY = 200
_PLAIN_TRIANGLES = 1200, 30_000
_MOST_DIFFERENCES = 3  # Warnings about the level's modifiers.
_NO_LIMITS = np.empty((0, 4))
_SQUARE = np.array([[(-1, -1), (1, -1), (1, 1)], [(-1, -1), (1, 1), (-1, 1)]])


def unread_materials(names: Iterable[str]) -> list[Message]:
    """Return a warning for these materials, if there are any."""
    if not (unread := sorted(set(names))):
        return []
    return [
        Message(
            "The alpha of {names} cannot be read, so it counts as solid. Bake it to an image, or "
            "check that its image is there and has at most 8,192 by 8,192 pixels.",
            names=quoted(unread),
        )
    ]


class Casting:
    """The casters of one moment, in the light of their lamp."""

    def __init__(
        self,
        meshes: Sequence[PlacedMesh],
        own: Sequence[Object],
        source: SceneLamp,
        plane: Ground,
        settings: ShadowSettings,
        scene: EvaluatedScene,
    ) -> None:
        """The `own` objects are the casters, on which no shadow lands."""
        lamp = source.read(scene)
        self._meshes = meshes
        self._own = own
        self._light = source.light
        self._lamp = lamp
        self._plane = plane
        self._settings = settings
        self._scene = scene
        self._rows_by_beam: dict[bytes, Array] = {}
        self._bodies_by_beam: dict[bytes, list[Body]] = {}
        self.on_scene = settings.land_on == "SCENE"
        self.casters = Casters(meshes, lamp)
        # What lengths and headings are measured along: a box on the scene stays upright.
        self.base = LEVEL if self.on_scene else plane
        self.heading = self.base.heading(lamp.toward(self.casters.center))

    @cached_property
    def receivers(self) -> Receivers:
        return Receivers(
            runtime().index(self._scene), self._own, self._settings.ignore, self._light
        )

    @property
    def looked_at(self) -> list[Array]:
        """The sets of planes around the parts of the level that a shadow on it depends on."""
        under = boxes.sides(np.append(self.casters.low[:2], -np.inf), self.casters.high)
        return [*self.casters.beams, under]

    def shadow(self, most_cuts: int | None) -> Cast:
        """Return the shadow: cut out by at most so many cuts, or with None its extremes.

        If there is none, the refusal says why.
        """
        cast = self._cast(most_cuts, self.limits)
        if not len(cast.corners):
            raise self._no_shadow(cast)
        on_plane = cast.corners[cast.owners == PLANE] - self.casters.center
        if self._lamp.position is not None and (np.abs(on_plane) > _ENDLESS).any():
            raise NoShadowError(
                "The lamp is not above the casters' top, so their shadow on the plane has no end. "
                "Set Max Length (max_length), or raise the lamp."
            )
        return cast

    @cached_property
    def lit_share(self) -> float:
        """The part of the casters that the lamp reaches. The ground plane shades nothing."""
        return self.casters.lit_share(self._level_bodies)

    @cached_property
    def uses_plane(self) -> bool:
        """Whether the ground plane catches the shadow."""
        if not self.on_scene:
            return True
        return not self._has_floor and self._extremes(self.limits, None).misses

    def heights_over_plane(self, points: Array) -> Array:
        """Return how far (N, 3) points are on the lit side of the ground plane."""
        normal, lamp = self._plane.axes[2], self._lamp
        to_lamp = -lamp.direction if lamp.position is None else lamp.position - self._plane.origin
        heights: Array = (points - self._plane.origin) @ normal * np.sign(to_lamp @ normal)
        return heights

    @cached_property
    def _has_floor(self) -> bool:
        return self.receivers.is_anything_under(self.casters.low, self.casters.high)

    def _cast(self, most_cuts: int | None, limits: Array) -> Cast:
        def onto(plane: Surfaces | None) -> Cast:
            if most_cuts is None:
                return self._extremes(limits, plane)
            if self._textures:
                raise TooDetailedError(
                    "The exact shadow cannot be cut out through the alpha texture of {names}. "
                    "Use a Box or a Hull in place of Exact, or ignore what has that material.",
                    names=quoted(self._textures),
                )
            # Each triangle brings at least one and a half edges.
            check_cuts(int(1.5 * self._count_triangles(math.inf)), most_cuts)
            gather = partial(self._surfaces, plane=plane)
            return self.casters.cut_out(gather, limits, most_cuts)

        if self.on_scene:
            cast = onto(None)
            if not cast.misses or self._has_floor:
                return cast
        return onto(self._plane_surface(limits))

    def _extremes(self, limits: Array, plane: Surfaces | None) -> Cast:
        if not self._textures and not self._is_dense:
            with suppress(TooDetailedError):  # Rays do not mind how many faces lie in a row.
                gather = partial(self._surfaces, plane=plane)
                return self.casters.extremes(gather, limits, self.base.axes)
        settings = self._settings
        turn = (self.heading or 0.0) if settings.fit == "SUN" else 0.0
        return self.casters.extremes_by_rays(
            partial(self._bodies, plane=plane),
            limits,
            self.base.turned(turn).axes,
            all_round=settings.fit == "TIGHTEST" or settings.shape not in {"BOX", "EMPTY"},
        )

    @cached_property
    def _textures(self) -> list[str]:
        """The level's materials in the casters' light that only rays can follow it through."""
        beams = self.casters.beams if self.on_scene else ()
        return sorted(
            {name for each in beams for name in self.receivers.textured_in(self._rows(each), each)}
        )

    @property
    def _is_dense(self) -> bool:
        """Whether rays are the better route. They are less exact the larger the casters are."""
        allowed = _PLAIN_DENSITY * self.casters.cross_section
        allowed = float(np.clip(allowed, *_PLAIN_TRIANGLES))
        return self._count_triangles(allowed) > allowed

    def _count_triangles(self, enough: float) -> float:
        """Return about how many of the level's are in the casters' light, or over `enough`."""
        count = 0.0
        for beam in self.casters.beams if self.on_scene else ():
            for row in self._rows(beam).tolist():
                count += self.receivers.count_in(row, beam) if count <= enough else 0
        return count

    def _rows(self, beam: Array) -> Array:
        if beam.tobytes() not in self._rows_by_beam:
            self._rows_by_beam[beam.tobytes()] = self.receivers.rows_in(beam)
        return self._rows_by_beam[beam.tobytes()]

    def _surfaces(self, beam: Array, plane: Surfaces | None) -> Surfaces:
        parts = [plane] if plane else []
        if self.on_scene:
            parts.append(self.receivers.surfaces(self._rows(beam), beam))
        return Surfaces.joined(parts)

    def _bodies(self, beam: Array, plane: Surfaces | None) -> list[Body]:
        return (bodies_of(plane, beam) if plane else []) + self._level_bodies(beam)

    def _level_bodies(self, beam: Array) -> list[Body]:
        if self.on_scene and beam.tobytes() not in self._bodies_by_beam:
            receivers = self.receivers
            bodies = receivers.bodies(self._rows(beam), beam, receivers.taking_part)
            self._bodies_by_beam[beam.tobytes()] = bodies
        return self._bodies_by_beam.get(beam.tobytes(), [])

    def objects_of(self, rows: Iterable[int]) -> set[Object]:
        return {self.receivers.obstacles.owner(row) for row in rows if row != PLANE}

    def warnings(self, cast: Cast) -> list[Message]:
        """Return what in the casters' light may make a render differ from this shadow."""
        if not self.on_scene:
            return []
        level = self.receivers.level
        glass = set()
        for row, number in cast.shaded_by:
            if row != PLANE and any(look.is_glass for look in level.skin(row).looks):
                skin = level.skin(row)
                (slot,) = skin.slots(level.mesh(row), [number])
                if skin.looks[slot].is_glass:
                    glass.add(skin.names[slot])
        rows = {row for beam in self.casters.beams for row in self._rows(beam).tolist()}
        warnings = unread_materials(name for row in rows for name in level.skin(row).unread)
        if glass:
            warnings.append(
                Message(
                    "The glass material {names} shades the casters. It stops light, as in Cycles.",
                    names=quoted(sorted(glass)),
                )
            )
        differing = (self.objects_of(rows) | level.spreading_in_render).difference(self._own)
        ordered = sorted((obj for obj in differing if obj.modifiers), key=lambda obj: obj.name)
        differences = [each for obj in ordered for each in render_differences.of_modifiers(obj)]
        return warnings + differences[:_MOST_DIFFERENCES]

    @cached_property
    def limits(self) -> Array:
        """The planes that `max_length` cuts along: one, or four if the lamp is over the casters."""
        length = self._settings.max_length
        if not length:
            return _NO_LIMITS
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
            half = 2 * (extent + _ENDLESS)
        # Cut now, because near its horizon light space is coarse.
        cuts = limits[: 4 * (self._lamp.position is not None)]
        corners, _ = triangles.within(plane.to_world(center + half * _SQUARE), cuts)
        count = len(corners)
        owners = np.full(count, PLANE)
        yes = np.ones(count, bool)
        return Surfaces(corners, owners, np.arange(count), shades=yes, receives=yes)

    def _no_shadow(self, cast: Cast) -> NoShadowError:
        is_sun = self._lamp.position is None
        owners = frozenset(row for row, _ in cast.shaded_by)
        shading = self.objects_of(owners)
        if self._settings.max_length and len(self._cast(None, _NO_LIMITS).corners):
            return beyond_max_length()
        if is_sun and self.on_scene and self._lamp.direction[2] > 0:
            return NoShadowError(
                "The Sun is below the horizon: its light travels up. Point the Sun down."
            )
        if shading:
            names = sorted(obj.name for obj in shading)
            result = Message("In shade of {names}, so there is no shadow.", names=quoted(names))
            error = InShadeError(joined([result, *self.warnings(cast)]))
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
