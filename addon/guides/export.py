"""Writes guides, with their baked motion, for a game engine."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..core.errors import ShadowReachError
from ..core.geometry.arrays import Array
from ..core.jobs import run
from ..core.messages import Message
from ..files import exporters
from ..files.atomic import staged
from ..scene import bulk, roles
from ..scene.evaluated_scene import EvaluatedScene, object_list
from ..scene.participation import Participation
from ..scene.write import keyframes
from ..scene.write.objects import is_editable, write_unit_cube
from . import kinds
from .frames import sample
from .outdated import why_outdated
from .properties import stored_message
from .storage import data_of

COLLIDER_NAMES = (
    ("NONE", "Unchanged", "Keep the guides' names", 0),
    ("UNREAL", "Unreal", "UBX_<caster>_00 for a box, UCX_<caster>_00 for a hull", 1),
    ("GODOT", "Godot", "<guide>-convcolonly", 2),
)
MAX_ARC_FRAMES = 1000  # A baked arc takes one morph target a frame.
_LEAST_SCALE = 1e-5  # Exporters and engines cannot take a rotation from a matrix with no size.


@dataclass(frozen=True)
class Pose:
    matrix: Array
    points: Array | None  # For a curve, its tube.


def export(
    guides: Object | Iterable[Object], filepath: str | os.PathLike[str], collider_names: str
) -> list[Message]:
    """Returns a warning for each guide that was outdated."""
    listed = object_list(guides, roles.GUIDE)
    scene = EvaluatedScene.of(listed[0], roles.GUIDE)
    path = _checked_path(filepath)
    if collider_names not in (choices := [item[0] for item in COLLIDER_NAMES]):
        raise ShadowReachError(
            "collider_names cannot be {value}. Use one of {choices}.",
            value=repr(collider_names),
            choices=", ".join(choices),
        )
    frames = _frames(listed, scene)
    with staged(path) as target:
        computed = (guide for guide in listed if kinds.kind_among(guide, kinds.COMPUTED))
        warnings = [
            Message('"{name}" was exported, but is outdated. {cause}', name=guide.name, cause=cause)
            for guide in computed
            if (cause := run(why_outdated(guide)))
        ]
        motion = run(sample(scene, frames, lambda: [_pose(guide, scene) for guide in listed]))
        with ExitStack() as renames, exporters.scratch_scene(scene.original) as scratch:
            scratch.frame_start, scratch.frame_end = frames[0], frames[-1]
            scratch.frame_current = frames[0]
            for guide, poses in zip(listed, zip(*motion, strict=True), strict=True):
                name = _name(guide, collider_names)
                renames.enter_context(_name_lent(guide))
                copy = _stand_in(guide, scene, scratch, name, collider_names != "NONE")
                if data_of(guide).baked:
                    _animate(copy, np.array(frames), poses)
            exporters.write(scratch, target)
    return warnings


def _checked_path(filepath: object) -> Path:
    text = os.fspath(filepath) if isinstance(filepath, str | os.PathLike) else ""
    path = Path(bpy.path.abspath(text)).absolute()
    if not text or path.suffix.lower() not in exporters.SUFFIXES:
        raise ShadowReachError(
            'Cannot tell the format of "{path}". End it in {endings}.',
            path=filepath,
            endings=", ".join(exporters.SUFFIXES),
        )
    return path


def _frames(guides: list[Object], scene: EvaluatedScene) -> range:
    """From the first baked frame of any guide to the last."""
    ends = []
    for guide in guides:
        kinds.require_kind(guide, kinds.ALL, writing=False)
        scene.check(guide, roles.GUIDE)
        if problem := stored_message(data := data_of(guide), "problem"):
            raise ShadowReachError(
                '"{name}" has no shape to export. {problem}', name=guide.name, problem=problem
            )
        if not Participation(scene).is_shown(guide):
            raise ShadowReachError('"{name}" is hidden. Unhide it to export it.', name=guide.name)
        if data.baked:
            ends += [data.frame_start, data.frame_end]
    frames = range(
        min(ends or [scene.original.frame_current]), max(ends or [scene.original.frame_current]) + 1
    )
    if frames[0] < 0 and ends:
        raise ShadowReachError("Engines have no frames before 0. Bake from frame 0 or later.")
    if len(frames) > MAX_ARC_FRAMES and any(g.type == "CURVE" and data_of(g).baked for g in guides):
        raise ShadowReachError(
            "A baked arc exports at most {limit:,} frames. Bake a shorter range.",
            limit=MAX_ARC_FRAMES,
        )
    return frames


def _pose(guide: Object, scene: EvaluatedScene) -> Pose:
    evaluated = guide.evaluated_get(scene.depsgraph)
    points = None
    if guide.type == "CURVE" and (mesh := evaluated.to_mesh()) is not None:
        points = bulk.read(mesh.vertices, "co", np.float32, 3).ravel()
        evaluated.to_mesh_clear()
    return Pose(np.array(evaluated.matrix_world, float), points)


def _name(guide: Object, convention: str) -> str:
    collider = kinds.require_kind(guide, kinds.ALL, writing=False).collider(guide)
    if convention == "NONE" or collider is None:
        return guide.name
    if convention == "UNREAL":
        prefix = "UBX" if collider.is_box else "UCX"
        names = (f"{prefix}_{_cut(collider.owner.name, 56)}_{n:02}" for n in count())
    else:
        names = (f"{_cut(guide.name, 48)}{n or ''}-convcolonly" for n in count())
    return next(name for name in names if name not in bpy.data.objects)


def _cut(name: str, size: int) -> str:
    """Blender 4 keeps 63 bytes of a name, and the engines' suffixes must be among them."""
    return name.encode()[:size].decode(errors="ignore")


@contextmanager
def _name_lent(guide: Object) -> Iterator[None]:
    """Two objects of one file cannot share a name, so the guide goes without for a moment."""
    name = guide.name
    if not is_editable(guide):
        yield
        return
    guide.name = f"~{guide.session_uid}"
    try:
        yield
    finally:
        guide.name = name


def _stand_in(
    guide: Object, scene: EvaluatedScene, scratch: Scene, name: str, as_collider: bool
) -> Object:
    """A plain copy in world space. Curves become meshes, as do Empties that are colliders."""
    scene.layer.update()
    evaluated = guide.evaluated_get(scene.depsgraph)
    if guide.type != "EMPTY":
        copy = bpy.data.objects.new(name, bpy.data.meshes.new_from_object(evaluated))
    elif as_collider:
        copy = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        write_unit_cube(copy)
    else:
        copy = bpy.data.objects.new(name, None)
    scratch.collection.objects.link(copy)
    copy.matrix_world = evaluated.matrix_world
    return copy


def _animate(copy: Object, frames: Array, poses: tuple[Pose, ...]) -> None:
    placements, scales = keyframes.split_scale(np.array([pose.matrix for pose in poses]))
    scales[np.abs(scales) < _LEAST_SCALE] = _LEAST_SCALE
    blend = np.zeros(len(frames), bool)
    keyframes.write_poses(copy, frames, placements, scales, blend)
    if not (tubes := [pose.points for pose in poses if pose.points is not None]):
        return
    assert isinstance(copy.data, bpy.types.Mesh)
    if any(len(tube) != 3 * len(copy.data.vertices) for tube in tubes):
        raise ShadowReachError(
            '"{name}" is too short to have a shape on some frames. Bake it over other frames.',
            name=copy.name,
        )
    # Neither format has animated curves, but both have morph targets.
    copy.shape_key_add(name="Basis")
    for frame, tube in zip(frames.tolist(), tubes, strict=True):
        target = copy.shape_key_add(name=f"Frame {frame}", from_mix=False)
        target.data.foreach_set("co", tube)
        target.value = 0
        near = frames[np.abs(frames - frame) <= 1]
        keyframes.write(target, "value", near, (near == frame)[:, None], blend[: len(near)])
