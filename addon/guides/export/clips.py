"""One named clip for each of a character's actions, with the guides' keys in it."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.jobs import run
from ...files import exporters
from ...scene.animation import rigs
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write import keyframes
from ..base.frames import frame_range, sample
from . import names
from .character import Character
from .stand_ins import StandIn


@dataclass(frozen=True)
class Clip:
    """The NLA tracks of this name in the scratch scene. It starts on frame 0."""

    name: str
    last_frame: int


def bake(character: Character, stand_ins: Sequence[StandIn], scene: EvaluatedScene) -> list[Clip]:
    """Lay the actions out on the character's copies, and work out each guide's motion in them."""
    clips = _lay_out(character, scene)
    scratch = character.scratch
    rest = {copy: copy.matrix_basis.copy() for copy in character.copies.values()}
    for stand_in in (each for each in stand_ins if each.has_clips):
        root = character.root_of(stand_in.guide)
        assert root is not None
        for clip in clips:
            _play({clip.name}, rest)
            frames = range(clip.last_frame + 1)
            played = EvaluatedScene.of_scene(scratch)
            job = stand_in.kind.replay(stand_in.guide, scene, played, character.copies, frames)
            matrices = run(job)
            roots = run(sample(played, frames, _reader(played, character.copies[root])))
            stand_in.clips.append((clip.name, matrices, np.array(roots)))
    _play({clip.name for clip in clips}, rest)
    return clips


def write_one_file_each(scratch: Scene, clips: Sequence[Clip], path: Path) -> None:
    """The model, and beside it MODEL@CLIP. Blender's FBX has no take for several objects' clips."""
    rest = {obj: obj.matrix_basis.copy() for obj in scratch.objects}
    _play((), rest)
    exporters.write(scratch, path, exporters.Motion.STILL)
    stems: set[str] = set()
    for clip in clips:
        _play({clip.name}, rest)
        scratch.name = clip.name
        scratch.frame_start = 0
        scratch.frame_end = clip.last_frame
        stem = names.for_file(clip.name)
        while stem.lower() in stems:
            stem += "_"
        stems.add(stem.lower())
        exporters.write(scratch, path.with_stem(f"{path.stem}@{stem}"), exporters.Motion.SCENE)


def _reader(scene: EvaluatedScene, obj: Object) -> Callable[[], Array]:
    return lambda: np.array(scene.world_matrix(obj), float)


def _lay_out(character: Character, scene: EvaluatedScene) -> list[Clip]:
    """Replace the copies' animation with one NLA track for each clip."""
    users: dict[str, dict[Object, rigs.Played]] = defaultdict(dict)
    for original, copy in character.copies.items():
        for name, played in rigs.actions_of(original).items():
            users[name][copy] = played
        animation = copy.animation_data
        if animation:
            animation.use_tweak_mode = False
            animation.use_nla = True
            animation.action = None
            for track in list(animation.nla_tracks):
                animation.nla_tracks.remove(track)
    if not users:
        raise ShadowReachError(
            "The casters have no actions to make clips of. Animate them, or switch One Clip per "
            "Action (per_action) off."
        )
    clips = []
    for name, own in sorted(users.items()):
        ends = np.array([played.action.frame_range[:] for played in own.values()])
        first = math.floor(ends.min() + 1e-3)
        last = math.ceil(ends.max() - 1e-3)
        frames = frame_range(scene.original, first, max(last, first + 1))
        for copy, played in own.items():
            keyframes.add_track(copy, name, played.action, played.slot, frames)
        clips.append(Clip(name, len(frames) - 1))
    return clips


def _play(playing: Collection[str], rest: dict[Object, Matrix]) -> None:
    """Let these clips play. What they do not key goes back to rest, as in an engine."""
    for obj, matrix in rest.items():
        obj.matrix_basis = matrix
        for bone in obj.pose.bones if obj.pose else ():
            bone.matrix_basis = Matrix.Identity(4)
        animation = obj.animation_data
        if animation:
            for track in animation.nla_tracks:
                track.mute = track.name not in playing
            animation.action = None  # Only this makes the depsgraph notice unmuted tracks.
