"""What moves a character: its armature, and its actions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Action, ArmatureModifier, Object

_BONE = re.compile(r'pose\.bones\["(.+?)"\]')


@dataclass(frozen=True)
class Played:
    action: Action
    slot: Any  # None before Blender 4.4.


def rig_of(obj: Object) -> Object | None:
    """Return the armature that deforms the object, if one does."""
    for modifier in obj.modifiers:
        if isinstance(modifier, ArmatureModifier) and modifier.object and modifier.show_viewport:
            return modifier.object
    return obj.parent if obj.parent_type == "ARMATURE" else None


def carriers_of(obj: Any) -> list[Object]:
    """Return what moves an object as a parent would: by its skin, a binding or a constraint."""
    carriers = [rig_of(obj)]
    carriers += [m.target for m in obj.modifiers if m.type == "SURFACE_DEFORM" and m.show_viewport]
    for constraint in obj.constraints:
        if constraint.enabled and constraint.influence:
            if constraint.type in {"CHILD_OF", "COPY_TRANSFORMS"}:
                carriers.append(constraint.target)
            elif constraint.type == "ARMATURE":
                carriers += [each.target for each in constraint.targets]
    return list(filter(None, carriers))


def character_of(obj: Object) -> Object | None:
    """Return the armature that the object is, is skinned to, or hangs from, if there is one."""
    part: Object | None = obj
    while part is not None:
        rig = part if part.type == "ARMATURE" else rig_of(part)
        if rig:
            return rig
        part = part.parent
    return None


def actions_of(obj: Object) -> dict[str, Played]:
    """Return its actions by clip name: those in its NLA tracks, its active one, and all that fit an
    armature.
    """
    found: dict[Action, tuple[str, Played]] = {}
    animation = obj.animation_data
    for track in animation.nla_tracks if animation else ():
        for strip in track.strips:
            action = strip.action
            if action:
                # Importers name a track "Walk", and its actions "Walk_Leg" and "Walk_Arm".
                name = track.name if action.name.startswith(f"{track.name}_") else action.name
                found.setdefault(
                    action, (name, Played(action, getattr(strip, "action_slot", None)))
                )
    if animation and (action := animation.action):
        slot = getattr(animation, "action_slot", None)
        found.setdefault(action, (action.name, Played(action, slot)))
    for action in bpy.data.actions if obj.pose else ():
        for slot, curves in curves_by_slot(action):
            bones = {match[1] for curve in curves if (match := _BONE.match(curve.data_path))}
            if obj.pose and bones and all(bone in obj.pose.bones for bone in bones):
                found.setdefault(action, (action.name, Played(action, slot)))
    return dict(reversed(found.values()))


def curves_by_slot(action: Any) -> Iterator[tuple[Any, Any]]:
    if not hasattr(action, "slots"):
        yield None, action.fcurves
        return
    for strip in (strip for layer in action.layers for strip in layer.strips):
        yield from ((bag.slot, bag.fcurves) for bag in strip.channelbags)
