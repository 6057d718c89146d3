"""The shadow proxy: a helper mesh of a few points, each fixed to one bone or rigid part.

A point on a bone follows it by an Armature modifier, and one on a rigid part by a Hook.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.jobs import Job
from ...core.messages import quoted
from ...core.shadow import proxy as fitting
from ...scene import roles
from ...scene.animation import rigs
from ...scene.checks import object_list
from ...scene.evaluated_scene import EvaluatedScene, lineage
from ...scene.read.hierarchies import Part, read_hierarchies, with_characters
from ...scene.read.wholes import Wholes, with_brought
from ...scene.write import helpers, proxy_parts
from ..base.frames import sample
from ..base.objects import home_collection, require_editable
from ..base.plans import Plan
from ..base.session import runtime
from .compute import nothing_casts

FEWEST_POINTS = 8
MOST_POINTS = 2048
_MOST_FRAMES = 250  # That the error is measured on.
_TINY = 1e-4  # Meters.
_ERRORS = "shadow_reach_errors"  # A custom property, as the fields of Errors.
_COLOR = (0.2, 0.8, 1.0, 1.0)


class Carrier(NamedTuple):
    """What moves some points of one part of the character."""

    object: Object
    bone: str  # Of that object, or else "".
    part: Object


@dataclass(frozen=True)
class Errors:
    """How far a side of the shadow's box is off, over the frames and suns that were tried."""

    median: float
    worst: float
    bounds_median: float  # These two are for the casters' bounding box in place of the proxy.
    bounds_worst: float


def errors_of(proxy: Object) -> Errors | None:
    stored = proxy.get(_ERRORS)
    return Errors(*stored) if stored else None


def add(
    casters: Object | Iterable[Object], max_points: int, whole_character: bool
) -> Job[Plan[Object]]:
    objects = object_list(casters, roles.CASTER)
    scene = EvaluatedScene.of(objects[0], roles.CASTER)
    require_editable(scene)
    if not isinstance(max_points, Integral) or not FEWEST_POINTS <= max_points <= MOST_POINTS:
        raise ShadowReachError(
            "max_points cannot be {value}. Use a whole number from {least} to {most:,}.",
            value=repr(max_points),
            least=FEWEST_POINTS,
            most=MOST_POINTS,
        )
    for obj in objects:
        scene.check(obj, roles.CASTER)
    brought = Wholes(scene).brought_by(objects) if whole_character else {}
    more = with_brought(objects, brought)[len(objects) :]
    parts = _parts(objects, more, scene, whole_character)
    if not parts:
        raise nothing_casts(objects, read_hierarchies(scene, [objects])[0])
    numbers: dict[Carrier, int] = {}
    carried = [each for part in parts for each in _carriers_of(part, scene)]
    carrier = np.array([numbers.setdefault(each, len(numbers)) for each in carried])
    carriers = list(numbers)
    points = _points(parts)
    parent = _parent(
        with_characters(scene, objects + more) if whole_character else objects, carriers
    )
    matrices = _matrices(carriers, scene)
    inverse = np.linalg.pinv(matrices[..., :3])
    local = np.einsum("nij,nj->ni", inverse[carrier], points - matrices[carrier, :, 3])

    def on_frame() -> fitting.CharacterPose | None:
        shown = _parts(objects, more, scene, whole_character)
        return (
            fitting.CharacterPose.of(_matrices(carriers, scene), _points(shown)) if shown else None
        )

    first = scene.original.frame_start
    last = scene.original.frame_end
    frames = range(first, last + 1, (last - first) // _MOST_FRAMES + 1)
    now = [fitting.CharacterPose.of(matrices, points)]
    poses = list(filter(None, (yield from sample(scene, frames, on_frame)))) or now
    chosen = fitting.choose(local, carrier, now + poses, max_points, _TINY)
    local = local[chosen]
    carrier = carrier[chosen]
    points = points[chosen]
    errors = fitting.errors(local, carrier, poses)

    def apply() -> Object:
        # A point on a bone is in the rest pose, and all others are where they are now.
        to_parent = np.linalg.pinv(scene.to_meters(parent))
        on_bone = np.array([bool(carriers[number].bone) for number in carrier])
        own = np.where(on_bone[:, None], local, points @ to_parent[:3, :3].T + to_parent[:3, 3])
        mesh = helpers.mesh_of(own, fitting.shards(points, carrier))
        mesh.shade_smooth()  # Or exporters would split the points by their faces.
        name = f"{objects[0].name.encode()[:44].decode(errors='ignore')} Shadow Proxy"
        proxy = helpers.add(name, helpers.PROXY, mesh, home_collection(scene), _COLOR)
        proxy.parent = parent
        proxy.display_type = "WIRE"
        proxy.visible_camera = False
        proxy[_ERRORS] = [
            float(of(each)) * scene.meter for each in errors for of in (np.median, np.max)
        ]
        proxy_parts.store(proxy, [carriers[number].part for number in carrier])
        _bind(proxy, carriers, carrier, scene)
        return proxy

    return Plan(apply)


def _parts(
    casters: Sequence[Object], brought: Sequence[Object], scene: EvaluatedScene, whole: bool
) -> list[Part]:
    hierarchy = read_hierarchies(scene, [casters], whole_characters=whole, brought=[brought])[0]
    hierarchy.refuse_broken()
    parts = hierarchy.casting()
    # Its points are the meshes' own vertices, so a card with a leaf on it stays whole.
    materials = runtime().materials(scene)
    return [part for part in parts if materials.solid_parts([part])] or parts


def _points(parts: Sequence[Part]) -> Array:
    clouds = (cloud for part in parts for cloud in part.placed.clouds())
    return np.vstack([cloud.transpose(0, 2, 1).reshape(-1, 3) + offset for cloud, offset in clouds])


def _carriers_of(part: Part, scene: EvaluatedScene) -> list[Carrier]:
    """Return, for each of its points, the bone that has most weight on it, or else its object."""
    owner = part.owner
    rig = rigs.rig_of(part.owner)
    count = len(part.placed.mesh.points) * len(part.placed.matrices)
    mesh = owner.evaluated_get(scene.depsgraph).data
    if not rig or not rig.pose or not isinstance(mesh, Mesh) or len(mesh.vertices) != count:
        return [Carrier(owner, "", owner)] * count
    deforming = {bone.name for bone in rig.pose.bones if bone.bone.use_deform}
    bones = {
        g.index: Carrier(rig, g.name, owner) for g in owner.vertex_groups if g.name in deforming
    }
    found = []
    for vertex in mesh.vertices:
        weights = [(each.weight, each.group) for each in vertex.groups if each.group in bones]
        weight, group = max(weights, default=(0, 0))
        found.append(bones[group] if weight else Carrier(owner, "", owner))
    # As in `face_points`, a loose vertex stands for the first corner of a face.
    on_faces = part.placed.mesh.on_faces
    first = found[int(on_faces.argmax())]
    return [
        own if is_used else first
        for own, is_used in zip(found, np.resize(on_faces, count), strict=True)
    ]


def _parent(casters: Sequence[Object], carriers: Sequence[Carrier]) -> Object:
    """Return the armature, or else the caster that the first one hangs from."""
    armatures = list(dict.fromkeys(each.object for each in carriers if each.bone))
    if len(armatures) > 1:
        raise ShadowReachError(
            "Several armatures deform these casters: {names}. Add a proxy for each.",
            names=quoted(obj.name for obj in armatures),
        )
    above = lineage(casters[0])
    holders = [obj for obj in casters if obj.session_uid in above]
    return armatures[0] if armatures else max(holders, key=lambda o: above.index(o.session_uid))


def _matrices(carriers: Sequence[Carrier], scene: EvaluatedScene) -> Array:
    """A bone's is from its armature's space in the rest pose to the world."""
    found = []
    for obj, name, _ in carriers:
        matrix = scene.world_matrix(obj)
        pose = obj.evaluated_get(scene.depsgraph).pose
        if name and pose:
            bone = pose.bones[name]
            matrix = matrix @ bone.matrix @ bone.bone.matrix_local.inverted_safe()
        found.append(matrix)
    to_meters: Array = np.array(found, float)[:, :3] / scene.meter
    return to_meters


def _bind(
    proxy: Object, carriers: Sequence[Carrier], carrier: Array, scene: EvaluatedScene
) -> None:
    assert proxy.parent is not None
    here: Matrix = scene.world_matrix(proxy.parent)
    for number in np.unique(carrier).tolist():
        obj, bone, _ = carriers[number]
        own = np.flatnonzero(carrier == number).tolist()
        if bone:
            group = proxy.vertex_groups.get(bone) or proxy.vertex_groups.new(name=bone)
            group.add(own, 1, "REPLACE")
        elif obj != proxy.parent:
            hook: Any = proxy.modifiers.new(obj.name, "HOOK")
            hook.object = obj
            hook.falloff_type = "NONE"
            hook.matrix_inverse = scene.world_matrix(obj).inverted_safe() @ here
            hook.vertex_indices_set(own)
    if proxy.vertex_groups:
        skin: Any = proxy.modifiers.new("Armature", "ARMATURE")
        skin.object = proxy.parent
