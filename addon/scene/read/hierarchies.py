"""Reads objects, together with their descendants, as placed meshes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import bpy
import numpy as np
from bpy.types import Object

from ...core.geometry.arrays import Array, run_starts
from ...core.geometry.placed_meshes import PlacedMesh, merged
from ...core.messages import Message, quoted
from .. import render_differences
from ..animation import rigs
from ..evaluated_scene import EvaluatedScene
from ..light_links import LightLinks
from ..participation import Participation
from ..write.helpers import role_of
from ..write.objects import is_guide
from .mesh_listing import scan
from .meshes import AnyMesh, SceneMesh, broken_transform, broken_vertex

_NO_GEOMETRY = {"EMPTY", "ARMATURE", "LIGHT", "CAMERA", "LATTICE", "SPEAKER", "LIGHT_PROBE"}
_NO_FACES = {"POINTCLOUD", "CURVES", "VOLUME"}
_INSTANCING_MODIFIERS = {"NODES", "PARTICLE_SYSTEM"}


@dataclass(frozen=True)
class Part:
    """One mesh of a hierarchy. `source` is the object that `owner` instances, or else the owner."""

    owner: Object
    source: Object
    placed: PlacedMesh


@dataclass
class Hierarchy:
    """Some objects, the roots, and all their descendants."""

    roots: Sequence[Object]
    members: list[Object]
    rule: Participation
    parts: list[Part] = field(default_factory=list)
    # The objects that its instances show, by id.
    sources: set[int] = field(default_factory=set)
    collapsed: bool = False  # Whether a zero scale hid something.

    @property
    def meshes(self) -> list[PlacedMesh]:
        return merged(part.placed for part in self.parts)

    @property
    def surfaces(self) -> list[Part]:
        """The parts that have faces. Bare points and edges cast nothing, and touch nothing."""
        return [part for part in self.parts if part.placed.mesh.triangle_count]

    def casting(
        self, ignore: bpy.types.Collection | None = None, lamp: Object | None = None
    ) -> list[Part]:
        """Return the parts that cast a shadow: those named, and those that cast in a render.

        If that leaves none, the user has clearly chosen a stand-in, and it all casts.
        """
        named = set(self.roots)
        surfaces = self.surfaces
        parts = [p for p in surfaces if self._casts(p, p.owner in named)]
        if lamp:
            blockers = LightLinks(lamp).blockers
            parts = [p for p in parts if p.owner in named or blockers.has(p.owner, p.source)]
        ignored = set(ignore.all_objects) - named if ignore else set()
        return [p for p in parts if ignored.isdisjoint((p.owner, p.source))] or parts or surfaces

    def _casts(self, part: Part, is_named: bool) -> bool:
        if is_named and part.source == part.owner:
            return self.rule.is_drawn(part.source)
        if is_named:  # Its own switches do not count, but those of what it instances do.
            hidden = part.source.hide_render and part.owner.instance_type == "COLLECTION"
            return part.source.visible_shadow and not hidden and self.rule.is_drawn(part.source)
        return self.rule.casts(part.owner, part.source)

    def hidden(self) -> list[Object]:
        """Return the members that would have geometry if they were shown."""
        read = {part.owner for part in self.parts}
        unread = (obj for obj in self.members if obj not in read and may_have_geometry(obj))
        hidden = [obj for obj in unread if not self.rule.is_shown(obj)]
        return [obj for obj in hidden if obj.session_uid not in self.rule.cutters]

    def corners(self) -> Array:
        """Return all its triangles, as (N, corner, axis)."""
        self.refuse_broken()
        pieces = (corners for placed in self.meshes for corners in placed.corners())
        return np.concatenate([np.empty((0, 3, 3)), *pieces])

    def refuse_broken(self) -> None:
        for part in {id(part.placed.mesh): part for part in self.parts}.values():
            if not part.placed.mesh.is_finite:
                raise broken_vertex(part.source)


def read_hierarchies(
    scene: EvaluatedScene,
    groups: Sequence[Sequence[Object]],
    without: Collection[Object | None] = (),
    *,
    apart: bool = False,
    whole_characters: bool = False,
    brought: Sequence[Sequence[Object]] = (),
    known_mesh: Callable[[Object], SceneMesh | None] = lambda _: None,
) -> list[Hierarchy]:
    """Return one hierarchy for each group of objects, from one pass over the scene.

    With `apart`, no object is in two of them. The first group keeps all its descendants, and each
    other group loses those that are in a group of their own.

    With `whole_characters`, a group also gets all that shares an armature with it, and its
    list of `brought` objects.
    `known_mesh` gives meshes that were read before, and are still current.
    """
    children = children_in(scene)
    rule = Participation(scene)
    missing = rule.missing_geometry()
    if missing:
        raise missing
    tops = list(groups)
    if whole_characters:
        tops = [
            _with_characters(scene, [*group, *more], children)
            for group, more in zip_longest(groups, brought, fillvalue=())
        ]
    hierarchies = [Hierarchy(groups[0], descend(tops[0], children), rule)]
    first = set(hierarchies[0].members) if apart else set()
    listed = first.union(*groups) if apart else set()
    for group, top in zip(groups[1:], tops[1:], strict=True):
        own = [obj for obj in top if obj not in first and (obj in group or obj not in listed)]
        hierarchies.append(Hierarchy(group, descend(own, children, listed), rule))
    homes = defaultdict(list)
    for hierarchy in hierarchies:
        for member in hierarchy.members:
            if member not in without and may_have_geometry(member) and rule.takes_part(member):
                homes[member].append(hierarchy)

    kinds, matrices, ends = _placements(scene, homes, rule, known_mesh)
    finite = np.isfinite(matrices).all(axis=(1, 2))
    if not finite.all():
        raise broken_transform(kinds[np.searchsorted(ends, finite.argmin(), side="right")][0])
    # A scale of zero is how animators hide things. One flat axis still leaves a surface.
    x, y, z = (matrices[:, row, :3] != 0 for row in range(3))
    used = (x | y | z).view(np.int8)
    solid = used[:, 0] + used[:, 1] + used[:, 2] >= 2
    all_solid = bool(solid.all())
    for (owner, source, mesh), start, end in zip(kinds, [0, *ends], ends, strict=False):
        places = matrices[start:end] if all_solid else matrices[start:end][solid[start:end]]
        for hierarchy in homes[owner]:
            hierarchy.sources.add(source.session_uid)
            hierarchy.collapsed |= len(places) < end - start
            if len(places) and len(mesh.points):
                hierarchy.parts.append(Part(owner, source, PlacedMesh(mesh, places)))
    return hierarchies


def may_have_geometry(obj: Object) -> bool:
    return (obj.type not in _NO_GEOMETRY or obj.instance_type != "NONE") and not is_guide(obj)


def differences_in_render(hierarchy: Hierarchy) -> list[Message]:
    """Return a warning for each thing that makes the rendered shadow differ from ours."""
    rule = hierarchy.rule
    warnings = [each for obj in hierarchy.members for each in render_differences.of_modifiers(obj)]
    unseen = [obj.name for obj in hierarchy.hidden() if rule.casts(obj, obj)]
    if unseen:
        warnings.append(
            Message(
                "Hidden, and so left out, but still casting in renders: {names}.",
                names=quoted(unseen),
            )
        )
    read = {part.owner for part in hierarchy.parts}
    faceless = [obj for obj in hierarchy.members if obj.type in _NO_FACES and obj not in read]
    names = [obj.name for obj in faceless if rule.is_shown(obj)]
    if names:
        warnings.append(
            Message(
                "Hair, points and volumes are left out: {names}. Convert them to meshes.",
                names=quoted(names),
            )
        )
    return warnings


def descendants(scene: EvaluatedScene, roots: Sequence[Object]) -> list[Object]:
    """Return the roots and all their descendants."""
    return descend(roots, children_in(scene))


def with_characters(scene: EvaluatedScene, objects: Sequence[Object]) -> list[Object]:
    """Return the objects, and the others whose descendants make their characters whole.

    Those are the armatures that they are part of, and what those carry from elsewhere.
    """
    return _with_characters(scene, objects, children_in(scene))


def _with_characters(
    scene: EvaluatedScene, objects: Sequence[Object], children: dict[Object, list[Object]]
) -> list[Object]:
    found = list(dict.fromkeys([*objects, *filter(None, map(rigs.character_of, objects))]))
    members = set(descend(found, children))
    armatures = {obj for obj in members if obj.type == "ARMATURE"}
    every = scene.original.objects if armatures else ()
    others = [obj for obj in every if (obj.modifiers or obj.constraints) and not role_of(obj)]
    # What is carried may carry more.
    while carried := [o for o in others if o not in members and _is_carried(o, members)]:
        found += carried
        members.update(descend(carried, children))
    return found


def _is_carried(obj: Object, members: set[Object]) -> bool:
    """Return whether an object is skinned, bound or held to any of a character's members."""
    return (
        obj.type not in {"CAMERA", "LIGHT"}
        and not is_guide(obj)
        and not members.isdisjoint(rigs.carriers_of(obj))
    )


def children_in(scene: EvaluatedScene) -> dict[Object, list[Object]]:
    """Return each object's children. `Object.children` would walk the whole file each time."""
    children = defaultdict(list)
    for obj in scene.original.objects:
        parent = obj.parent
        if parent is not None:
            children[parent].append(obj)
    return children


def descend(
    roots: Sequence[Object], children: dict[Object, list[Object]], stop_at: Collection[Object] = ()
) -> list[Object]:
    """Return the roots and all their descendants, but for those that it is to stop at."""
    members: dict[Object, None] = {}
    pending = list(roots)
    while pending:
        obj = pending.pop()
        if obj not in members:
            members[obj] = None
            # What rides on a guide is part of it, and would feed the guide its own shadow.
            pending += (
                () if is_guide(obj) else [c for c in children.get(obj, ()) if c not in stop_at]
            )
    return list(members)


def _placements(
    scene: EvaluatedScene,
    wanted: Collection[Object],
    rule: Participation,
    known_mesh: Callable[[Object], SceneMesh | None],
) -> tuple[list[tuple[Object, Object, AnyMesh]], Array, list[int]]:
    """Return each (owner, source, mesh), all their (N, 3, 4) matrices, and where each one's run
    ends.
    """
    depsgraph = scene.depsgraph
    shared: dict[int, SceneMesh] = {}

    def mesh_of(obj: Object) -> SceneMesh:
        # Linked duplicates with no modifiers share one evaluated mesh.
        address = hash(obj.evaluated_get(depsgraph).data)
        if address not in shared:
            shared[address] = known_mesh(obj) or SceneMesh(obj, depsgraph)
        return shared[address]

    # For a small part of the scene with no instances, there is no need to walk all of it.
    is_small = len(wanted) < 100 or 4 * len(wanted) < len(scene.original.objects)
    if is_small and all(is_plain(obj, scene) for obj in wanted):
        listed = [obj.evaluated_get(depsgraph).matrix_world for obj in wanted]
        matrices = np.array(listed, float).reshape(-1, 4, 4)[:, :3] / scene.meter
        return [(obj, obj, mesh_of(obj)) for obj in wanted], matrices, [*range(1, len(wanted) + 1)]
    found = scan(scene, wanted.__contains__, rule.instance_takes_part)
    order = np.argsort(found.kinds, kind="stable")
    starts = run_starts(found.kinds[order])
    kinds: list[tuple[Object, Object, AnyMesh]] = []
    columns = found.owners, found.sources, found.mesh_numbers
    for uid, source, number in zip(
        *(column[order[starts]].tolist() for column in columns), strict=True
    ):
        owner = found.objects[uid]
        mesh = mesh_of(owner) if number < 0 else found.meshes[number]
        kinds.append((owner, found.instanced.get(source, owner), mesh))
    return kinds, found.matrices.take(order, axis=0), [*starts[1:].tolist(), len(order)]


def is_plain(obj: Object, scene: EvaluatedScene) -> bool:
    """Return whether the depsgraph surely lists the object as one mesh, with no instances."""
    return (
        obj.type == "MESH"
        and scene.depsgraph.mode == "VIEWPORT"
        and obj.visible_get(view_layer=scene.layer)
        and not obj.hide_get(view_layer=scene.layer)
        and obj.instance_type == "NONE"
        and (obj.parent is None or obj.parent.instance_type == "NONE")
        and not any(modifier.type in _INSTANCING_MODIFIERS for modifier in obj.modifiers)
    )
