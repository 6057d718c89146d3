"""Measures a shadow in the scene."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.errors import InShadeError, NoShadowError, ShadowReachError
from ...core.geometry import placed_meshes, polygon
from ...core.geometry.arrays import Array
from ...core.geometry.placed_meshes import PlacedMesh
from ...core.messages import quoted
from ...core.shadow.cast import Cast
from ...core.shadow.cutout import MAX_CUTS
from ...core.shadow.fitting import Box, DrapedShadow, GroundShadow
from ...core.shadow.projection import Ground
from ...scene import roles
from ...scene.checks import object_list
from ...scene.counters import work
from ...scene.evaluated_scene import EvaluatedScene, axis, lineage
from ...scene.materials import reader
from ...scene.read.hierarchies import (
    Hierarchy,
    Part,
    may_have_geometry,
    read_hierarchies,
    with_characters,
)
from ...scene.read.lamps import SceneLamp
from ...scene.read.wholes import Brought, Wholes, with_brought
from ...scene.write.helpers import role_of
from ..base import inputs
from ..base.objects import require_source
from ..base.session import runtime
from ..base.validation import resolve
from ..base.vectors import vector, vectors
from ..formats.properties import load
from ..formats.storage import data_of
from . import lamps, stored_wholes
from .casting import PLANE, Casting
from .results import CastShadow, Shadow
from .settings import ShadowSettings

# Either takes about a quarter of a second.
_PREVIEW_CUTS = 15_000
_PREVIEW_POINTS = 100_000


@dataclass(frozen=True)
class ShadowSetup:
    """All that defines a shadow guide."""

    casters: list[Object]
    lamp: SceneLamp
    settings: ShadowSettings
    brought: Brought  # What each caster brings if Whole Character is on.

    @classmethod
    def from_arguments(
        cls, casters: Object | Iterable[Object], sun: Object | None, settings: Mapping[str, object]
    ) -> tuple["ShadowSetup", EvaluatedScene]:
        objects = object_list(casters, roles.CASTER)
        scene = EvaluatedScene.of(objects[0], roles.CASTER)
        if settings.get("ground") is not None or "ground_height" in settings:
            settings = {"land_on": "PLANE", **settings}  # Whoever names a plane means to use it.
        resolved = resolve(ShadowSettings, settings, scene.meter)
        for caster in objects:
            scene.check(caster, roles.CASTER)
        among = lamps.candidates(scene, sun)
        setup = cls(objects, among[0], resolved, Wholes(scene).brought_by(objects))
        return setup.with_strongest(among, scene), scene

    @classmethod
    def from_guide(cls, guide: Object, scene: EvaluatedScene) -> "ShadowSetup":
        stored = data_of(guide).shadow
        casters = [require_source(guide, row.object, roles.CASTER) for row in stored.casters]
        settings = resolve(ShadowSettings, load(stored, ShadowSettings), scene.meter)
        sun = require_source(guide, stored.sun, roles.LAMP)
        brought = stored_wholes.load(stored.caster_wholes)
        picked_since = [caster for caster in casters if caster not in brought] if brought else []
        brought |= Wholes(scene).brought_by(picked_since)
        for obj in filter(None, (*casters, sun, settings.ground)):
            if guide.session_uid in lineage(obj):
                raise ShadowReachError(
                    '"{name}" moves with "{guide}", which would chase it forever. '
                    "Clear its parent, or pick another object.",
                    name=obj.name,
                    guide=guide.name,
                )
        lamp = lamps.stored_lamp(stored, sun)
        among = [lamp] if lamp else lamps.candidates(scene, sun)
        return cls(casters, among[0], settings, brought).with_strongest(among, scene)

    def with_strongest(self, among: Sequence[SceneLamp], scene: EvaluatedScene) -> "ShadowSetup":
        """Return this setup with the one of some lamps that counts most on the casters."""
        if len(among) == 1:
            return self
        hierarchy = self.read_casters(scene)
        corners = placed_meshes.box_corners([part.placed for part in hierarchy.surfaces])
        if not len(corners):
            return self

        def lit_share(lamp: SceneLamp) -> float:
            with suppress(ShadowReachError):  # Measuring the shadow will give the cause.
                casting = casting_of(replace(self, lamp=lamp), scene, hierarchy)
                return casting.lit_share if casting else 0.0
            return 1.0

        return replace(self, lamp=lamps.strongest(among, scene, corners.mean(axis=0), lit_share))

    def casting_parts(self, hierarchy: Hierarchy, scene: EvaluatedScene) -> list[Part]:
        """Return what casts of the casters. If all is clear, they are a stand-in, and all casts."""
        parts = hierarchy.casting(self.settings.ignore, self.lamp.light)
        has_materials = len(bpy.data.materials) > 0
        return (runtime().materials(scene).solid_parts(parts) if has_materials else parts) or parts

    @property
    def brought_by_casters(self) -> list[Object]:
        return [obj for caster in self.casters for obj in self.brought.get(caster, ())]

    def read_casters(self, scene: EvaluatedScene) -> Hierarchy:
        return read_hierarchies(
            scene,
            [self.casters],
            [self.settings.ground],
            whole_characters=self.settings.whole_character,
            brought=[self.brought_by_casters],
        )[0]


class Fit:
    """The shadow of one moment, and the guide's box around it. Making it may be refused."""

    def __init__(
        self, setup: ShadowSetup, scene: EvaluatedScene, hierarchy: Hierarchy | None = None
    ) -> None:
        """`hierarchy` is the casters, if the caller has read them already."""
        work["shadows measured"] += 1
        self.setup = setup
        settings = setup.settings
        self.settings = settings
        self.scene = scene
        for caster in setup.casters:
            scene.check(caster, roles.CASTER)
        self.lamp = setup.lamp.read(scene)
        self._plane = ground_of(settings, scene)
        self.hierarchy = hierarchy or setup.read_casters(scene)
        self.parts = setup.casting_parts(self.hierarchy, scene)
        if not self.parts:
            raise nothing_casts(setup.casters, self.hierarchy)
        self._geometry = placed_meshes.merged(part.placed for part in self.parts)
        # A Sun's box on a plane follows from the vertices alone. All else needs the true shadow.
        self.is_convex = self.lamp.position is None and (
            settings.land_on == "PLANE" or (settings.ground is None and not self.has_level)
        )
        self.shadow = self._on_plane() if self.is_convex else self._draped()
        tightest = settings.fit == "TIGHTEST"
        self.box = self.shadow.box(
            tightest=tightest, margin=settings.margin, thickness=settings.thickness
        )

    @cached_property
    def has_level(self) -> bool:
        """Whether the scene has any geometry besides the casters, shown or not."""
        members = set(self.hierarchy.members)
        others = (obj for obj in self.scene.original.objects if obj not in members)
        return any(may_have_geometry(obj) and not role_of(obj) for obj in others)

    def _on_plane(self) -> GroundShadow:
        along_sun = self.settings.fit == "SUN"
        max_length = self.settings.max_length
        try:
            with np.errstate(invalid="ignore", over="ignore"):
                return GroundShadow(
                    self._source,
                    self._plane,
                    self.lamp.direction,
                    along_sun=along_sun,
                    max_length=max_length,
                )
        except NoShadowError:
            self.hierarchy.refuse_broken()  # Only now, because looking takes as long as the shadow.
            raise

    def _draped(self) -> DrapedShadow:
        heading = self.casting.heading if self.settings.fit == "SUN" else None
        return DrapedShadow(self.landed.corners, self.casting.base, heading)

    @cached_property
    def _source(self) -> list[PlacedMesh]:
        if self.settings.source == "GEOMETRY":
            return self._geometry
        return [placed_meshes.placed_box(*placed_meshes.bounds(self._geometry))]

    @cached_property
    def casting(self) -> Casting:
        self.hierarchy.refuse_broken()
        return Casting(
            self._source,
            self.hierarchy.members,
            self.setup.lamp,
            self._plane,
            self.settings,
            self.scene,
        )

    @cached_property
    def cast(self) -> Cast:
        """The whole shadow of the guide's source, cut out."""
        return self.casting.shadow(MAX_CUTS)

    @cached_property
    def landed(self) -> Cast:
        """What the box is fitted around: that shadow for an Exact shape, and else its extremes."""
        return self.cast if self.is_exact else self.casting.shadow(None)

    @cached_property
    def preview(self) -> Cast | None:
        """The whole shadow, to be shown, unless cutting it out would hold the interface up."""
        if self.is_exact:
            return self.cast
        if self.is_convex or len(self.casting.casters.points) > _PREVIEW_POINTS:
            return None
        try:
            return self.casting.shadow(_PREVIEW_CUTS)
        except ShadowReachError:
            return None

    @property
    def lit_share(self) -> float:
        """The part of the casters that the lamp reaches. With no level, a Sun reaches all."""
        return 1.0 if self.is_convex else self.casting.lit_share

    @property
    def is_exact(self) -> bool:
        return self.settings.shape == "EXACT"

    def footprint(self) -> Array:
        return footprint_of(self.box, self.settings, self.outline)

    def outline(self) -> Array:
        """Return the convex outline in the world, halfway up the shadow."""
        return self.shadow.ground.to_world(self.shadow.outline)

    def in_the_way(self) -> set[Object]:
        """Return the objects of the level that the box's extremes lie on, or that shade it."""
        if self.is_convex:
            return set()
        rows = {*self.landed.owners.tolist(), *(row for row, _ in self.landed.shaded_by)}
        return self.casting.objects_of(rows)

    def result(self, warnings: Iterable[str]) -> Shadow:
        meter = self.scene.meter
        box = self.box.scaled(meter)
        return Shadow(
            center=vector(box.frame.origin),
            size=vector(box.size),
            # Not frozen: Blender 4.2 refuses even to read the rows of a frozen matrix.
            matrix=Matrix((box.placement * np.append(box.size, 1)).tolist()),
            outline=vectors(self.outline() * meter),
            area=polygon.area(self.shadow.outline * meter),
            warnings=tuple(map(str, warnings)),
            lit_share=self.lit_share,
            lamp=self.setup.lamp.owner,
        )

    def cast_result(self) -> CastShadow:
        cast = replace(self.cast, corners=self.cast.corners * self.scene.meter)
        areas = dict[Object, float]()
        for row in np.unique(cast.owners[cast.owners != PLANE]).tolist():
            owner = self.casting.receivers.obstacles.owner(row)
            areas[owner] = areas.get(owner, 0.0) + float(cast.areas[cast.owners == row].sum())
        corners = cast.corners
        corners.flags.writeable = False
        return CastShadow(corners, float(cast.areas.sum()), areas)


def measure(setup: ShadowSetup, scene: EvaluatedScene) -> Fit | InShadeError:
    """Return the fit, or else what says that the casters are in shade, which is a result too."""
    try:
        return Fit(setup, scene)
    except InShadeError as shade:
        return shade


def no_shadow(setup: ShadowSetup, scene: EvaluatedScene, shade: InShadeError) -> Shadow:
    """Return the result for casters in shade: a box of no size, at the first of them."""
    center = vector(scene.matrix(setup.casters[0], roles.CASTER)[:3, 3] * scene.meter)
    matrix = Matrix.Translation(center[:]) @ Matrix.Diagonal((0, 0, 0, 1))
    return Shadow(
        center,
        vector(np.zeros(3)),
        matrix,
        (),
        0.0,
        (str(shade),),
        in_shade=True,
        lamp=setup.lamp.owner,
    )


def cast_shadow(setup: ShadowSetup, scene: EvaluatedScene) -> CastShadow:
    """Return the whole shadow, which in shade has no triangles."""
    measured = measure(replace(setup, settings=replace(setup.settings, shape="EXACT")), scene)
    if isinstance(measured, InShadeError):
        return CastShadow(np.empty((0, 3, 3)), 0.0, {})
    return measured.cast_result()


def casting_of(setup: ShadowSetup, scene: EvaluatedScene, hierarchy: Hierarchy) -> Casting | None:
    """Prepare the shadow of the casters' own geometry, whatever the guide's source.

    Return None if no part of them casts.
    """
    settings = setup.settings
    parts = setup.casting_parts(hierarchy, scene)
    if not parts:
        return None
    hierarchy.refuse_broken()
    meshes = placed_meshes.merged(part.placed for part in parts)
    return Casting(
        meshes, hierarchy.members, setup.lamp, ground_of(settings, scene), settings, scene
    )


def fingerprint(
    guide: Object,
    scene: EvaluatedScene,
    *others: Object | None,
    with_keys: bool = False,
    extra: Sequence[str] = (),
) -> str:
    """Return a hash of a shadow guide's inputs on all frames, and of other objects and text."""
    stored = data_of(guide).shadow
    named = [obj for obj in (*(caster.object for caster in stored.casters), *others) if obj]
    roots = [stored.sun, *with_wholes(guide, scene, named)]
    with_level = stored.land_on != "PLANE"
    return inputs.fingerprint(
        stored,
        ShadowSettings,
        scene,
        roots,
        with_level=with_level,
        with_keys=with_keys,
        extra=[*extra, *reader.fingerprint(scene)],
    )


def with_wholes(guide: Object, scene: EvaluatedScene, parts: list[Object]) -> list[Object]:
    """Return some of a guide's casters and obstacles, with the roots of all that they bring."""
    stored = data_of(guide).shadow
    if not stored.whole_character:
        return parts
    for rows in (stored.caster_wholes, stored.obstacle_wholes):
        parts = with_brought(parts, stored_wholes.load(rows))
    return with_characters(scene, parts)


def footprint_of(box: Box, settings: ShadowSettings, outline: Callable[[], Array]) -> Array:
    """Return a guide seen from above, in its box's frame. Only a hull pays for the outline."""
    if settings.shape not in {"HULL", "EXACT"}:
        return box.footprint
    return polygon.widen(box.frame.from_world(outline()), settings.margin)


def ground_of(settings: ShadowSettings, scene: EvaluatedScene) -> Ground:
    obj = settings.ground
    if obj is None:
        return Ground(np.array([0, 0, settings.ground_height]), np.eye(3))
    matrix = scene.matrix(obj, roles.GROUND)
    x = axis(matrix, 0, obj, roles.GROUND)
    y = axis(matrix, 1, obj, roles.GROUND)
    # From X and Y, because a stretched parent can lean the Z axis off the plane's true normal.
    normal = axis(np.cross(x, y)[:, None], 0, obj, roles.GROUND)
    normal *= -1 if normal @ matrix[:3, 2] < 0 else 1
    return Ground(matrix[:3, 3], np.array([x, np.cross(normal, x), normal]))


def nothing_casts(casters: Iterable[Object], hierarchy: Hierarchy) -> NoShadowError:
    names = quoted((caster.name for caster in casters), 3)
    if hierarchy.collapsed:
        return NoShadowError(
            "A zero scale leaves no geometry in {names}. Give it a scale.", names=names
        )
    return NoShadowError(
        "There is no visible geometry in {names}; guides and the ground do not count. "
        "Choose or unhide a mesh, curve, text or instance.",
        names=names,
    )
