"""Warnings about a shadow that is right by its settings, but is not what the user will see."""

from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import ShadowReachError
from ...core.geometry import boxes
from ...core.geometry.arrays import Array
from ...core.geometry.constants import UP
from ...core.messages import Message
from ...scene import roles
from ...scene.index.receivers import Receivers
from ...scene.read.hierarchies import Part, differences_in_render
from ...scene.read.meshes import bounds_of
from ..base.session import runtime
from .casting import PLANE, unread_materials
from .compute import Fit

_OFF_THE_PLANE = 0.02  # Meters.
_SHARP_SUN = 0.02  # Radians: twice the real sun.
_BLURRED = 0.25  # Of the shadow's width.
_LEAST_BLUR = 0.1  # Meters.


@dataclass
class Advice:
    fit: Fit

    @cached_property
    def warnings(self) -> list[str]:
        fit = self.fit
        is_unlit = fit.setup.lamp.why_no_shadow(fit.scene, fit.hierarchy.rule)
        found = (
            is_unlit,
            self._no_floor(),
            self._casting_floor(),
            self._off_the_plane,
            self._soft_lamp(),
        )
        of_level = [] if fit.is_convex else fit.casting.warnings(fit.landed)
        of_casters = [*differences_in_render(fit.hierarchy), *self._of_materials()]
        return list(dict.fromkeys([*of_casters, *filter(None, found), *of_level]))

    def _of_materials(self) -> list[Message]:
        fit = self.fit
        if not bpy.data.materials:
            return []
        materials = runtime().materials(fit.scene)
        skins = [materials.skin_of(part) for part in fit.parts]
        warnings = unread_materials(name for skin in skins for name in skin.unread)
        if not any(skin.is_solid for skin in skins) and not materials.solid_parts(fit.parts):
            warnings.append(
                Message("The casters are see-through, and cast nothing in a render. Here they do.")
            )
        return warnings

    @property
    def floor_height(self) -> float | None:
        """That of the floor under the casters, if they would be better off with it as the plane."""
        return float(self._floor[0][2]) if self._off_the_plane and self._floor else None

    @property
    def looked_at(self) -> list[Array]:
        """The planes around the part of the level that these warnings depend on."""
        if not self._has_level:
            return []
        middle = self._middle
        pad = _OFF_THE_PLANE
        return [boxes.sides(np.append(middle[:2] - pad, -np.inf), middle + pad)]

    @cached_property
    def _has_level(self) -> bool:
        """Whether the shadow is on the plane, in a scene with other geometry."""
        return self.fit.settings.land_on == "PLANE" and self.fit.has_level

    @cached_property
    def _middle(self) -> Array:
        low, high = self._bounds(self.fit.parts)
        middle: Array = (low + high) / 2
        return middle

    def _bounds(self, parts: list[Part]) -> tuple[Array, Array]:
        """Return a rough box, from the boxes that Blender keeps.

        Of many parts, a few stand for all.
        """
        ends: list[Array] = []
        for part in parts[:: 1 + len(parts) // 20]:
            local = np.array(part.placed.mesh.bounds())[:, None]
            ends += boxes.placed(part.placed.matrices, local[:3], local[3:])
        corners = np.hstack(ends)
        return corners.min(axis=1), corners.max(axis=1)

    @cached_property
    def _floor(self) -> tuple[Array, Array] | None:
        if not self._has_level:
            return None
        fit = self.fit
        try:
            receivers = Receivers(
                runtime().index(fit.scene),
                fit.hierarchy.members,
                fit.settings.ignore,
                fit.setup.lamp.light,
            )
            return receivers.floor_under(self._middle, 1e-4)
        except ShadowReachError:  # A shadow on the plane does not need the level to be sound.
            return None

    @cached_property
    def _off_the_plane(self) -> Message | None:
        fit = self.fit
        ground = self.fit.settings.ground
        if fit.settings.land_on != "PLANE":
            return None
        plane = fit.shadow.ground
        slack = _OFF_THE_PLANE
        floor = self._floor
        is_on = floor and abs((floor[0] - plane.origin) @ plane.axes[2]) <= slack
        if floor and is_on and abs(floor[1] @ plane.axes[2]) > 0.9:
            return None
        if ground and ground.type == "MESH" and abs(top := self._top_of(ground)) > slack:
            return Message(
                'The surface of "{name}" is not the plane through its origin: it reaches '
                "{height:.4g} above that. Set Land On to Scene, or use the floor's height.",
                name=ground.name,
                height=top * fit.scene.meter,
            )
        if floor is None or is_on:
            return None
        return Message(
            "The floor under the casters is at height {height:.4g}, which is not on the ground "
            "plane. Set Land On to Scene, or use the floor's height.",
            height=round(float(floor[0][2]) * fit.scene.meter, 4) + 0.0,
        )

    def _top_of(self, ground: Object) -> float:
        """Return how far the ground object reaches above its plane."""
        scene = self.fit.scene
        plane = self.fit.shadow.ground
        local = np.array(bounds_of(ground.evaluated_get(scene.depsgraph)))[:, None]
        to_plane = plane.rows @ scene.matrix(ground, roles.GROUND)
        return float(boxes.placed(to_plane[None], local[:3], local[3:])[1][2, 0])

    def _no_floor(self) -> Message | None:
        fit = self.fit
        if fit.settings.land_on != "SCENE" or (
            not fit.is_convex and PLANE not in fit.landed.owners
        ):
            return None
        return Message(
            "There is no geometry under the casters, so the shadow lands on the ground plane."
        )

    def _casting_floor(self) -> Message | None:
        """A wide, flat caster that the others stand on was most likely selected by mistake."""
        roots = set(self.fit.setup.casters)
        parts = self.fit.parts
        named = [part for part in parts if part.owner in roots] if 1 < len(parts) < 200 else []
        boxed = [(part, *self._bounds([part])) for part in named]
        if len(roots) < 2 or not boxed:
            return None
        floor, low, high = max(boxed, key=lambda each: float(np.prod((each[2] - each[1])[:2])))
        rest_low, rest_high = self._bounds([part for part in parts if part is not floor])
        size = high - low
        slack = _OFF_THE_PLANE
        holds = (low <= rest_low + slack * UP).all() and (high[:2] >= rest_high[:2]).all()
        is_wide = np.prod(size[:2]) >= 4 * np.prod((rest_high - rest_low)[:2])
        if not (holds and is_wide and size[2] < size[:2].min() / 4):
            return None
        return Message(
            '"{name}" looks like the floor, and it is casting too. Leave it out of the casters.',
            name=floor.owner.name,
        )

    def _soft_lamp(self) -> Message | None:
        fit = self.fit
        lamp = self.fit.lamp
        if lamp.softness <= (_SHARP_SUN if lamp.position is None else 0):
            return None
        low, high = self._bounds(fit.parts)
        top = np.append((low + high)[:2] / 2, high[2])
        # The blur grows with the way from the caster to its shadow, which is longest from the top.
        throw = float(
            np.linalg.norm(fit.box.frame.origin - top) + np.linalg.norm(fit.box.size[:2]) / 4
        )
        spread = lamp.softness / (
            1 if lamp.position is None else max(float(np.linalg.norm(top - lamp.position)), 1e-9)
        )
        width = float(fit.box.size[:2].min()) - 2 * fit.settings.margin
        blur = spread * throw
        if blur < max(_BLURRED * width, _LEAST_BLUR):
            return None
        return Message(
            'The lamp "{name}" is soft: the rendered shadow\'s edge is blurred over about '
            "{blur:.2g}, and this is the hard shadow. Lower the lamp's Angle or Radius.",
            name=fit.setup.lamp.owner.name,
            blur=blur * fit.scene.meter,
        )
