"""Measures a shadow in the scene."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.errors import NoShadowError, ShadowReachError
from ...core.geometry import placed_meshes, polygon
from ...core.geometry.arrays import Array
from ...core.messages import quoted
from ...core.shadow.fitting import Box, GroundShadow
from ...core.shadow.projection import Ground
from ...scene import roles
from ...scene.counters import work
from ...scene.evaluated_scene import EvaluatedScene, axis, lineage, object_list
from ...scene.families import Family, read_families, render_differences
from .. import inputs
from ..objects import require_source
from ..properties import load
from ..results import Shadow, vector, vectors
from ..storage import data_of
from ..validation import resolve
from . import lamps
from .settings import ShadowSettings


@dataclass(frozen=True)
class Setup:
    """All that defines a shadow guide."""

    casters: list[Object]
    sun: Object
    settings: ShadowSettings

    @classmethod
    def from_arguments(
        cls, casters: Object | Iterable[Object], sun: Object | None, settings: Mapping[str, object]
    ) -> tuple["Setup", EvaluatedScene]:
        objects = object_list(casters, roles.CASTER)
        scene = EvaluatedScene.of(objects[0], roles.CASTER)
        resolved = resolve(ShadowSettings, settings, scene.meter)
        sun = lamps.choose(scene) if sun is None else sun
        return cls(objects, sun, resolved), scene

    @classmethod
    def from_guide(cls, guide: Object, scene: EvaluatedScene) -> "Setup":
        stored = data_of(guide).shadow
        casters = [require_source(guide, row.object, roles.CASTER) for row in stored.casters]
        settings = resolve(ShadowSettings, load(stored, ShadowSettings), scene.meter)
        sun = require_source(guide, stored.sun, roles.SUN)
        for obj in filter(None, (*casters, sun, settings.ground)):
            if guide.session_uid in lineage(obj):
                raise ShadowReachError(
                    '"{name}" moves with "{guide}", which would chase it forever. '
                    "Clear its parent, or pick another object.",
                    name=obj.name,
                    guide=guide.name,
                )
        return cls(casters, sun, settings)


@dataclass(frozen=True)
class Fit:
    """A shadow, and the guide's box around it."""

    box: Box
    settings: ShadowSettings
    shadow: GroundShadow
    family: Family

    @cached_property
    def true_shadow(self) -> GroundShadow:
        """The shadow of the geometry, even if the box is around that of the bounding box."""
        if self.settings.source == "GEOMETRY":
            return self.shadow
        return GroundShadow(
            [part.placed for part in self.family.casting()], self.shadow.ground, self.shadow.light
        )

    @property
    def warnings(self) -> list[str]:
        return [*render_differences(self.family)]

    def footprint(self) -> Array:
        return footprint_of(self.box, self.settings, self.outline)

    def outline(self) -> Array:
        return self.shadow.ground.to_world(self.shadow.outline)

    def result(self) -> Shadow:
        box = self.box
        return Shadow(
            center=vector(box.frame.origin),
            size=vector(box.size),
            # Not frozen: Blender 4.2 refuses even to read the rows of a frozen matrix.
            matrix=Matrix((box.placement * np.append(box.size, 1)).tolist()),
            outline=vectors(self.outline()),
            area=polygon.area(self.shadow.outline),
            warnings=tuple(self.warnings),
        )


def fingerprint(
    guide: Object, scene: EvaluatedScene, *others: Object | None, with_keys: bool = False
) -> str:
    """Of a shadow guide's inputs on all frames, and of some other objects."""
    stored = data_of(guide).shadow
    roots = [stored.sun, *(caster.object for caster in stored.casters), *others]
    return inputs.fingerprint(
        stored, ShadowSettings, scene, roots, with_level=False, with_keys=with_keys
    )


def footprint_of(box: Box, settings: ShadowSettings, outline: Callable[[], Array]) -> Array:
    """A guide seen from above, in its box's frame. Only a hull pays for the outline."""
    if settings.shape != "HULL":
        return box.footprint
    return polygon.widen(box.frame.from_world(outline()), settings.margin)


def measure(setup: Setup, scene: EvaluatedScene, family: Family | None = None) -> Fit:
    """`family` is the casters, if the caller has read them already."""
    work["shadows measured"] += 1
    settings = setup.settings
    for caster in setup.casters:
        scene.check(caster, roles.CASTER)
    light, ground = lamps.light_direction(scene, setup.sun), ground_of(settings, scene)
    family = family or read_families(scene, [setup.casters], [settings.ground])[0]
    if not (casters := [part.placed for part in family.casting()]):
        raise _nothing_casts(setup, family)
    along_sun, max_length = settings.fit == "SUN", settings.max_length
    try:
        with np.errstate(invalid="ignore", over="ignore"):
            if settings.source == "BOUNDING_BOX":
                casters = [placed_meshes.placed_box(*placed_meshes.bounds(casters))]
            shadow = GroundShadow(
                casters, ground, light, along_sun=along_sun, max_length=max_length
            )
    except NoShadowError:
        family.refuse_broken()  # Only now, because looking takes as long as the shadow does.
        raise
    tightest = settings.fit == "TIGHTEST"
    box = shadow.box(tightest=tightest, margin=settings.margin, thickness=settings.thickness)
    return Fit(box, settings, shadow, family)


def ground_of(settings: ShadowSettings, scene: EvaluatedScene) -> Ground:
    if (obj := settings.ground) is None:
        return Ground(np.array([0, 0, settings.ground_height]), np.eye(3))
    matrix = scene.matrix(obj, roles.GROUND)
    x, y = axis(matrix, 0, obj, roles.GROUND), axis(matrix, 1, obj, roles.GROUND)
    # From X and Y, because a stretched parent can lean the Z axis off the plane's true normal.
    normal = axis(np.cross(x, y)[:, None], 0, obj, roles.GROUND)
    normal *= -1 if normal @ matrix[:3, 2] < 0 else 1
    return Ground(matrix[:3, 3], np.array([x, np.cross(normal, x), normal]))


def _nothing_casts(setup: Setup, family: Family) -> NoShadowError:
    names = quoted((caster.name for caster in setup.casters), 3)
    if family.collapsed:
        return NoShadowError(
            "A zero scale leaves no geometry in {names}. Give it a scale.", names=names
        )
    return NoShadowError(
        "There is no visible geometry in {names}; guides and the ground do not count. "
        "Choose or unhide a mesh, curve, text or instance.",
        names=names,
    )
