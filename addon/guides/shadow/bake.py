"""Works out the keys of a shadow's box."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.errors import NoShadowError, ShadowReachError
from ...core.geometry.arrays import Array
from ...core.jobs import Job, stage
from ...core.messages import Message, quoted
from ...core.settings import scaled
from ...core.shadow.fitting import Box
from ...core.shadow.projection import Ground
from ...scene.animation import rigs
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.read.lamps import SceneLamp
from ...scene.write.meshes import write_unit_cube
from ...scene.write.objects import parent_matrix, remove
from ..base.frames import sample
from ..base.keying import Baked, TransformKeys
from ..base.plans import Plan
from ..formats.storage import data_of
from .advice import Advice
from .compute import Fit, ShadowSetup, measure
from .contacts import contact_list
from .contacts.contact_test import Keys
from .contacts.search import ContactFrames, find
from .guide import refuse_swept

KEYABLE = frozenset({"BOX", "EMPTY"})


def bake(guide: Object, scene: EvaluatedScene, frames: range) -> Job[Plan[Baked]]:
    _require_keyable(guide)
    movers = _Movers(scene)

    def on_frame() -> tuple[Box | None, Matrix]:
        box = _box(ShadowSetup.from_guide(guide, scene), scene, movers)
        return box, parent_matrix(guide, scene).copy()

    share = 0.5 if data_of(guide).shadow.obstacles else 1.0
    found, parents = zip(
        *(yield from stage(sample(scene, frames, on_frame), 0, share)), strict=True
    )
    moved = movers.found()
    dark = np.array([box is None for box in found])
    boxes = _continuous(found)
    placements = np.array([box.scaled(scene.meter).placement for box in boxes])
    sizes = np.array([box.size * scene.meter for box in boxes])
    keys = TransformKeys(guide, placements, sizes, parents)
    contacts = yield from stage(_contacts_of_keys(guide, scene, frames, boxes), share, 1)

    def apply() -> Baked:
        # A collapsed frame is a cut: the box must not shrink toward it, nor grow out of it.
        kept = keys.write(frames, holds=dark | np.append(dark[1:], False))
        if guide.type == "MESH":
            write_unit_cube(guide)
        stored = data_of(guide).shadow
        stored.movers.clear()
        for obj in moved:
            stored.movers.add().object = obj
        names = quoted(obj.name for obj in moved)
        note = Message("{names} moved through the light, and shaped the keys.", names=names)

        def list_contacts() -> None:
            if contacts and not kept:  # With the user's keys among ours, the list is outdated.
                contact_list.store(guide, contacts)

        return Baked(np.array(frames)[dark].tolist(), kept, [note] if moved else [], list_contacts)

    return Plan(apply)


class _Movers:
    """Finds the objects in the light's way that move, and so may not be there in a game."""

    def __init__(self, scene: EvaluatedScene) -> None:
        self._scene = scene
        self._first_seen: dict[Object, Matrix] = {}
        self._moved: set[Object] = set()

    def look(self, in_the_way: Iterable[Object]) -> None:
        """Note these objects on this frame, and compare those of earlier frames."""
        for obj in in_the_way:
            self._first_seen.setdefault(obj, self._scene.world_matrix(obj).copy())
        for obj, matrix in self._first_seen.items():
            if obj not in self._moved and self._scene.world_matrix(obj) != matrix:
                self._moved.add(obj)

    def found(self) -> list[Object]:
        """Call this back on the user's frame, which shows a move that came before the last."""
        self.look(())
        posed = filter(rigs.rig_of, self._first_seen)
        return sorted(self._moved.union(posed), key=lambda obj: obj.name)


def _contacts_of_keys(
    guide: Object, scene: EvaluatedScene, frames: range, boxes: Sequence[Box]
) -> Job[ContactFrames | None]:
    """Find the guide's contacts again as these boxes would give them, if it has a list."""

    def keyed_box() -> Box | None:
        place = min(max(scene.original.frame_current_final - frames[0], 0), len(boxes) - 1)
        before = boxes[math.floor(place)]
        after = boxes[math.ceil(place)]
        if not before.size.any():
            return None
        return before.toward(after, place % 1) if after.size.any() else before

    try:
        query = contact_list.stored_query(guide)
        if query is None:
            return None
        return (yield from find(guide, query, compare=True, keys=Keys(frames, keyed_box)))
    except ShadowReachError:  # The keys are still good, and the list says that it is outdated.
        return None


def replay(
    guide: Object,
    scene: EvaluatedScene,
    played: EvaluatedScene,
    copies: Mapping[Object, Object],
    frames: range,
) -> Job[Array]:
    """A clip can be played anywhere, so the lamp stays as it is now and the ground is a plane."""
    _require_keyable(guide)
    setup = ShadowSetup.from_guide(guide, scene)
    casting = Fit(setup, scene).parts
    settings = replace(setup.settings, land_on="PLANE", ignore=None)
    if setup.settings.land_on == "SCENE":
        floor = Advice(Fit(replace(setup, settings=settings), scene)).floor_height
        if floor is not None:
            settings = replace(settings, ground=None, ground_height=floor)
    with ExitStack() as cleanup:

        def held_still(obj: Object, data: Any, to_meters: Array) -> Object:
            still = bpy.data.objects.new(obj.name, data)
            cleanup.callback(remove, still)
            still.matrix_basis = Matrix((np.diag([scene.meter] * 3 + [1]) @ to_meters).tolist())
            played.original.collection.objects.link(still)
            return still

        ground = settings.ground and held_still(
            settings.ground, None, scene.to_meters(settings.ground)
        )
        casters = list(dict.fromkeys(copies[p.owner] for p in casting if p.owner in copies))
        # Named one by one, with the rest ignored, so that the same parts cast as in the scene.
        rest = bpy.data.collections.new("Rest")
        cleanup.callback(bpy.data.collections.remove, rest)
        for copy in set(copies.values()).difference(casters):
            rest.objects.link(copy)
        settings = replace(settings, ground=ground, ignore=rest, whole_character=False)
        # The copies keep their numbers, in a scene whose unit is the meter.
        settings = scaled(settings, scene.meter)
        light = held_still(setup.lamp.light, setup.lamp.light.data, setup.lamp.matrix(scene))
        moved = ShadowSetup(casters, SceneLamp(light, light), settings, {})
        boxes = _continuous((yield from sample(played, frames, lambda: _box(moved, played))))
    return np.array([box.placement * np.append(box.size, 1) for box in boxes])


def _require_keyable(guide: Object) -> None:
    refuse_swept(guide)
    if data_of(guide).shadow.shape not in KEYABLE:
        raise ShadowReachError(
            "A Hull or an Exact shape changes its vertices from frame to frame, so it cannot be "
            "keyed. Set the shape to Box or Empty (BOX, EMPTY)."
        )


def _box(setup: ShadowSetup, scene: EvaluatedScene, movers: _Movers | None = None) -> Box | None:
    try:
        measured = measure(setup, scene)
    except NoShadowError:
        return None
    if movers:
        movers.look(measured.in_the_way() if isinstance(measured, Fit) else measured.shading)
    return measured.box if isinstance(measured, Fit) else None


def _continuous(found: Sequence[Box | None]) -> list[Box]:
    """Return each box turned to follow the one before. With no shadow, it collapses where it is."""
    previous = next((box for box in found if box), Box(Ground(np.zeros(3), np.eye(3)), np.zeros(3)))
    boxes = []
    for box in found:
        previous = box.nearest_turn(previous) if box else Box(previous.frame, np.zeros(3))
        boxes.append(previous)
    return boxes
