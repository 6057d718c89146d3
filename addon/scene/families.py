"""Reads objects, with their visible descendants, as meshes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object

from ..core.errors import ShadowReachError
from ..core.geometry.arrays import run_starts
from ..core.geometry.placed_meshes import PlacedMesh
from ..core.messages import Message
from .evaluated_scene import EvaluatedScene
from .mesh_listing import scan
from .meshes import SceneMesh
from .write.objects import is_guide

_NO_GEOMETRY = {"EMPTY", "ARMATURE", "LIGHT", "CAMERA", "LATTICE", "SPEAKER", "LIGHT_PROBE"}
_INSTANCING_MODIFIERS = {"NODES", "PARTICLE_SYSTEM"}


@dataclass
class Family:
    """An object and its descendants."""

    members: list[Object]
    meshes: list[PlacedMesh] = field(default_factory=list)
    # The objects that its instances show.
    sources: set[int] = field(default_factory=set)
    collapsed: bool = False  # Whether a zero scale hid something.


def read_families(
    scene: EvaluatedScene, groups: Sequence[Sequence[Object]], without: Object | None = None
) -> list[Family]:
    """One family for each group of objects, in one pass over the scene. Guides are left out."""
    children = defaultdict(list)
    for obj in scene.original.objects:
        if (parent := obj.parent) is not None:
            children[parent].append(obj)
    families = [Family(_descend(group, children)) for group in groups]
    homes = defaultdict(list)
    for family in families:
        for member in family.members:
            if member != without and may_have_geometry(member):
                homes[member].append(family)

    for owner, placed, sources in _meshes(scene, homes.keys()):
        if not np.isfinite(placed.matrices).all():
            raise ShadowReachError(
                '"{name}" has NaN or infinity in its transform. '
                "Reset its location, rotation and scale.",
                name=owner.name,
            )
        # A scale of zero is how animators hide things. One flat axis still leaves a surface.
        x, y, z = (placed.matrices[:, row, :3] != 0 for row in range(3))
        used = (x | y | z).view(np.int8)
        solid = used[:, 0] + used[:, 1] + used[:, 2] >= 2
        for family in homes[owner]:
            family.sources |= sources
            family.collapsed |= not solid.all()
            if solid.any() and len(placed.mesh.points):
                family.meshes.append(
                    placed if solid.all() else PlacedMesh(placed.mesh, placed.matrices[solid])
                )
    return families


def may_have_geometry(obj: Object) -> bool:
    return (obj.type not in _NO_GEOMETRY or obj.instance_type != "NONE") and not is_guide(obj)


def render_differences(objects: Iterable[Object]) -> list[Message]:
    """Warnings about modifiers that are on in renders alone, or in the viewport alone."""
    return [
        Message(
            'Modifier "{modifier}" of "{name}" is on for {where} only, '
            "so the rendered shadow differs.",
            modifier=modifier.name,
            name=obj.name,
            where=Message("renders") if modifier.show_render else Message("the viewport"),
        )
        for obj in objects
        for modifier in obj.modifiers
        if modifier.show_render != modifier.show_viewport
    ]


def _descend(roots: Sequence[Object], children: dict[Object, list[Object]]) -> list[Object]:
    members: dict[Object, None] = {}
    pending = list(roots)
    while pending:
        if (obj := pending.pop()) not in members:
            members[obj] = None
            # What rides on a guide is part of it, and would feed the guide its own shadow.
            pending += () if is_guide(obj) else children.get(obj, ())
    return list(members)


def _meshes(
    scene: EvaluatedScene, objects: Iterable[Object]
) -> list[tuple[Object, PlacedMesh, set[int]]]:
    depsgraph, wanted = scene.depsgraph, dict.fromkeys(objects)
    if all(is_plain(obj, scene) for obj in wanted):
        # With no instances to find, there is no need to walk the whole scene.
        return [
            (obj, PlacedMesh(SceneMesh(obj, depsgraph), np.array(matrix, float)[None, :3]), set())
            for obj in wanted
            for matrix in [obj.evaluated_get(depsgraph).matrix_world]
        ]
    found = scan(depsgraph, wanted.__contains__)
    if not len(found.owners):
        return []
    keys = found.owners * (len(found.meshes) + 1) + found.mesh_numbers
    order, listed = np.argsort(keys, kind="stable"), []
    for rows in np.split(order, run_starts(keys[order])[1:]):
        owner, number = found.objects[int(found.owners[rows[0]])], int(found.mesh_numbers[rows[0]])
        mesh = SceneMesh(owner, depsgraph) if number < 0 else found.meshes[number]
        sources = found.sources[rows]
        placed = PlacedMesh(mesh, found.matrices[rows])
        listed.append((owner, placed, set(sources[run_starts(sources)].tolist())))
    return listed


def is_plain(obj: Object, scene: EvaluatedScene) -> bool:
    """Whether the object is surely one visible mesh, with no instances."""
    return (
        obj.type == "MESH"
        and scene.depsgraph.mode == "VIEWPORT"
        and obj.visible_get(view_layer=scene.layer)
        and obj.instance_type == "NONE"
        and (obj.parent is None or obj.parent.instance_type == "NONE")
        and not any(modifier.type in _INSTANCING_MODIFIERS for modifier in obj.modifiers)
    )
