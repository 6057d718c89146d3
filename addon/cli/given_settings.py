"""Turns parsed flags into a guide's settings and marks, with the objects that they name."""

from argparse import Namespace
from collections import Counter
from typing import Any

import bpy
from bpy.types import Collection, Object

from ..core.errors import ShadowReachError
from ..core.messages import Message
from ..core.settings import declared
from ..guides.arc.settings import ArcSettings
from ..guides.base.validation import lookup, suggestion, with_pointers
from ..guides.formats.reach import EXPECTATIONS, OF_LIGHT
from ..guides.light.settings import LightSettings
from ..guides.marks import scene_marks
from ..guides.reach.settings import ReachSettings
from ..guides.shadow.settings import ShadowSettings
from ..scene.evaluated_scene import EvaluatedScene


def settings_in(args: Namespace, kind: type | None) -> dict[str, Any]:
    """Return the settings that were given. Those that are not of this kind are refused."""
    every = declared(ShadowSettings) | declared(ReachSettings) | declared(LightSettings)
    given = {name: value for name, value in vars(args).items() if name in every}
    for name, owner in (
        ("sun", ShadowSettings),
        ("sun_aim", ShadowSettings),
        ("hand_aim", ArcSettings),
    ):
        if getattr(args, name, None) and kind is not owner:
            given[name] = getattr(args, name)
    for name in given.keys() - (declared(kind).keys() if kind else set()):
        raise ShadowReachError(
            "--{flag} does not apply here. Settings go with the flag that "
            "makes their guide: --casters, --controller or --start. "
            "A guide in the file has its own.",
            flag=name.replace("_", "-"),
        )
    given = {name: dict(value) if every[name].keys else value for name, value in given.items()}
    lists = {name: value for name, value in given.items() if isinstance(value, list)}
    single = {name: value for name, value in given.items() if name not in lists}
    collections = {name: _collection_of(name, members) for name, members in lists.items()}
    return with_pointers(kind, single) | collections if kind else {}


def set_marks(args: Namespace, scene: EvaluatedScene) -> None:
    wanted = [
        (name, item[0])
        for item in EXPECTATIONS
        for name in dict.fromkeys(getattr(args, item[0].lower(), ()))
    ]
    for (name, _), count in Counter((name, expect in OF_LIGHT) for name, expect in wanted).items():
        if count > 1:
            raise ShadowReachError('"{name}" is given two marks. Choose one.', name=name)
    for name, expect in wanted:
        scene_marks.set_mark(lookup(Object, name), expect, scene)


def _collection_of(title: str, names: list[str]) -> Collection:
    """Imported files have no collections, so one is made from objects and their descendants."""
    known = bpy.data.collections
    if len(names) == 1 and names[0] in known:
        return known[names[0]]
    for name in set(names) - {*known.keys(), *bpy.data.objects.keys()}:
        remedy = suggestion(name, [*known.keys(), *bpy.data.objects.keys()]) or Message(
            "Check its name."
        )
        raise ShadowReachError(
            'There is no collection or object named "{name}". {remedy}', name=name, remedy=remedy
        )
    groups = {known[name] for name in names if name in known}
    roots = [bpy.data.objects[name] for name in names if name not in known]
    made = known.new(title.title())
    for group in groups:
        made.children.link(group)
    for obj in {obj for root in roots for obj in (root, *root.children_recursive)}:
        made.objects.link(obj)
    return made
