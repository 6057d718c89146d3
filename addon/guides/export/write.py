"""Writes guides for an engine.

Blender's exporters never see the user's scene. They get a scratch scene of stand-ins: plain copies
that are in meters, have the engine's names, and carry their motion as keys.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core import interrupts
from ...core.errors import ShadowReachError
from ...core.jobs import run
from ...core.messages import Message, quoted
from ...files import exporters
from ...files.atomic import staged
from ...files.companions import Companions
from ...files.exporters import Motion
from ...files.gltf import Gltf
from ...scene import roles
from ...scene.animation import rigs
from ...scene.checks import object_list
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.read.hierarchies import descendants
from .. import kinds
from ..base.frames import Playhead, frame_range, sample
from ..base.objects import guides_in
from ..formats.storage import data_of
from ..outdated import why_outdated
from . import clips, lamps, level_parts, names, scripts, targets
from .character import Character
from .contents import Contents
from .stand_ins import GuidePose, StandIn
from .targets.base import Draft, Target


@dataclass(frozen=True)
class Options:
    collider_names: str = "NONE"
    with_casters: bool = False
    per_action: bool = False
    with_scripts: bool = False


def export(
    objects: Object | Iterable[Object], filepath: str | os.PathLike[str], options: Options
) -> list[Message]:
    """Returns warnings, such as one for each guide that was outdated."""
    listed = object_list(objects, roles.GUIDE)
    scene = EvaluatedScene.of(listed[0], roles.GUIDE)
    path = _checked_path(filepath)
    target_type = targets.named(options.collider_names)
    if options.with_scripts:
        target_type.scripts()  # Refuses a target that has none.
    contents = Contents.of(listed, scene, target_type)
    options = replace(options, per_action=options.per_action or _needs_clips(contents, scene))
    with ExitStack() as cleanup:
        with interrupts.postponed():
            staged_path = cleanup.enter_context(staged(path))
        warnings = [] if options.per_action else _outdated([*contents.guides, *contents.with_lamps])
        warnings += _unproven(contents, scene, options.with_scripts)
        # The copies share data with the originals, so their frames change the user's values too.
        playhead = cleanup.enter_context(Playhead(scene))
        playhead.hold_guides()
        aliases = names.Aliases()
        scratch = cleanup.enter_context(exporters.scratch_scene(scene.original))
        keeps_casters = options.with_casters or bool(contents.proxies)
        casters = contents.casters(scene) if keeps_casters or options.per_action else []
        character = Character(casters, scene, scratch)
        kept = frozenset(character.copies if keeps_casters else ())
        has_rig = keeps_casters and character.is_skinned
        is_fbx = path.suffix.lower() == ".fbx"
        target = target_type(Draft(scratch, aliases, is_fbx, has_rig, kept))
        stand_ins, motion, takes = _fill(character, scene, contents, options, target)
        warnings += level_parts.add(contents.level_parts, scene, target)
        warnings += lamps.add(contents.with_lamps, scene, target)
        if keeps_casters:
            character.take_names(aliases)
        else:
            character.remove()
        for stand_in in stand_ins:
            stand_in.take_name(aliases)
        warnings += _unsuited(stand_ins, contents, target)
        if is_fbx:
            _write_fbx(scratch, motion, takes, staged_path, target)
        else:
            gltf = _gltf_of(scratch, motion, staged_path.parent)
            target.finish_gltf(gltf.content, [each.obj for each in stand_ins if each.is_bare])
            _restore_names(gltf, aliases)
            gltf.write(staged_path, path)
        beside = Companions(staged_path, path)
        if motion is not Motion.STILL or contents.level_parts or contents.with_lamps:
            warnings += target.write_import_settings(beside)
        if options.with_scripts:
            warnings += scripts.write(beside, target, contents, scene)
        with interrupts.postponed():  # An interrupt could skip a step of the exit.
            cleanup.close()
    return warnings


def _needs_clips(contents: Contents, scene: EvaluatedScene) -> bool:
    """A proxy brings its character for the game to play, so that must keep all its actions."""
    if contents.guides or not contents.proxies:
        return False
    parts = descendants(scene, contents.casters(scene))
    return any(len(rigs.actions_of(obj)) > 1 for obj in parts)


def _write_fbx(
    scratch: Scene,
    motion: Motion,
    takes: list[clips.Clip],
    path: Path,
    target: Target,
) -> None:
    """Write into the path's folder, which must be empty."""
    if takes:
        clips.write_one_file_each(scratch, takes, path)
    else:
        exporters.write(scratch, path, motion)
    for written in path.parent.iterdir():
        target.finish_fbx(written)


def _gltf_of(scratch: Scene, motion: Motion, folder: Path) -> Gltf:
    draft = folder / "draft.glb"
    exporters.write(scratch, draft, motion)
    gltf = Gltf.read(draft)
    draft.unlink()
    return gltf


def _restore_names(gltf: Gltf, aliases: names.Aliases) -> None:
    for kind in ("nodes", "skins", "animations", "materials"):
        for item in gltf.content.get(kind, ()):
            item["name"] = aliases.restore(item.get("name", ""))


def _fill(
    character: Character,
    scene: EvaluatedScene,
    contents: Contents,
    options: Options,
    target: Target,
) -> tuple[list[StandIn], Motion, list[clips.Clip]]:
    """Put the guides in the character's scratch scene, and give both their motion."""
    scratch = character.scratch
    keeps_casters = options.with_casters or bool(contents.proxies)
    frames = _frames(contents, scene, options)

    def on_frame() -> tuple[list[GuidePose], object]:
        return [
            GuidePose.of(guide, scene, character) for guide in contents.guides
        ], character.held()

    is_still = len(frames) == 1 and not any(data_of(guide).baked for guide in contents.guides)
    # A still file shows the scene as it stands. Going to its frame would undo unkeyed moves.
    sampled = [on_frame()] if is_still else run(sample(scene, frames, on_frame))
    poses, held = zip(*sampled, strict=True)
    if is_still and not options.per_action:
        character.hold_still()
    scene.layer.update()
    stand_ins = [StandIn(guide, scene, target, options.per_action) for guide in contents.guides]
    for stand_in in stand_ins:
        scratch.collection.objects.link(stand_in.obj)
    takes = clips.bake(character, stand_ins, scene) if options.per_action else []
    scratch.frame_start = frames[0]
    scratch.frame_end = frames[-1]
    scratch.frame_current = frames[0]
    character.place(np.array(frames), np.array(held))
    for stand_in, own in zip(stand_ins, zip(*poses, strict=True), strict=True):
        stand_in.place(np.array(frames), own, character if keeps_casters else None)
    if takes:
        return stand_ins, Motion.CLIPS, takes
    if is_still:
        return stand_ins, Motion.STILL, takes
    return stand_ins, Motion.SCENE if keeps_casters else Motion.KEYS, takes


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


def _frames(contents: Contents, scene: EvaluatedScene, options: Options) -> range:
    """Return the frames from the first baked frame of any guide to the last.

    A proxy takes the scene's range.
    """
    baked = [guide for guide in contents.guides if data_of(guide).baked]
    ends = [end for data in map(data_of, baked) for end in (data.frame_start, data.frame_end)]
    if options.per_action or not (ends or contents.proxies):
        return range(scene.original.frame_current, scene.original.frame_current + 1)
    frames = frame_range(scene.original, min(ends, default=None), max(ends, default=None))
    if frames[0] < 0:
        raise ShadowReachError("Engines have no frames before 0. Bake from frame 0 or later.")
    return frames


def _outdated(guides: Sequence[Object]) -> list[Message]:
    return [
        Message('"{name}" was exported, but is outdated. {cause}', name=guide.name, cause=cause)
        for guide in guides
        if kinds.kind_among(guide, kinds.COMPUTED) and (cause := run(why_outdated(guide)))
    ]


def _unproven(contents: Contents, scene: EvaluatedScene, with_scripts: bool) -> list[Message]:
    """Return a warning for each outdated map that seals, areas or settings come from."""
    shipped = {*contents.level_parts, *(contents.guides if with_scripts else ())}
    found = []
    for guide in guides_in(scene.original) if shipped else ():
        kind = kinds.kind_among(guide, kinds.COMPUTED)
        own = [obj for obj in kind.vouches_for(guide, scene) if obj in shipped] if kind else []
        if own and guide not in contents.guides and (cause := run(why_outdated(guide))):
            text = Message(
                '{names} may not hold, because "{name}" is outdated. {cause}',
                names=quoted(obj.name for obj in own),
                name=guide.name,
                cause=cause,
            )
            found.append(text)
    return found


def _unsuited(stand_ins: Sequence[StandIn], contents: Contents, target: Target) -> list[Message]:
    """Return warnings about what the engine will not take as it is."""
    bare = {each.obj: each.is_moving_box for each in stand_ins if each.is_bare}
    has_other_guides = not all(each.collider for each in stand_ins)
    found = target.warnings(bare, has_other_guides and bool(contents.level_parts))
    if any(each.has_clips for each in stand_ins):
        found.append(
            Message(
                "The clips hold for one heading of the character, and one sun. "
                "If either turns in the game, use Add Shadow Proxy and the shadow sensor."
            )
        )
    return found
