"""Checks the settings that a script, an operator or a flag hands in, and fills in the rest."""

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, TypeVar, cast

import bpy
import numpy as np

from ...core.errors import ShadowReachError
from ...core.messages import Message
from ...core.settings import Setting, declared, scaled
from ...scene.checks import require

_Group = TypeVar("_Group")
_Block = TypeVar("_Block", bound=bpy.types.ID)


def resolve(group: type[_Group], given: Mapping[str, object], meter: float) -> _Group:
    """Return a whole group of settings: those given, checked, and the defaults for the others.

    They are given in Blender units, of which `meter` make one meter, and returned in meters.
    """
    known = declared(cast(type, group))
    for name in given.keys() - known.keys():
        listing = Message("The settings are {names}.", names=", ".join(known))
        raise ShadowReachError(
            'There is no setting "{name}". {remedy}',
            name=name,
            remedy=suggestion(name, known) or listing,
        )
    values = {
        name: _valid(each, name, given.get(name, each.scaled(each.default, meter)), meter)
        for name, each in known.items()
    }
    return scaled(group(**values), 1 / meter)


def _valid(setting: Setting, name: str, value: Any, meter: float) -> object:
    if setting.keys:
        if not isinstance(value, Mapping):
            raise _refusal(name, value, Message("a dictionary from materials to roles"))
        for key, choice in value.items():
            require(key, setting.keys, Message("key of the {name} setting", name=name))
            _valid(replace(setting, keys=None), name, choice, meter)
        return dict(value)
    if setting.pointer:
        if value is not None:
            is_object = setting.or_object and isinstance(value, bpy.types.Object)
            kind = bpy.types.Object if is_object else setting.pointer
            require(value, kind, Message("{name} setting", name=name))
        return value
    if setting.items:
        choices = [item[0] for item in setting.items]
        if not isinstance(value, str) or value not in choices:
            raise _refusal(name, value, Message("one of {choices}", choices=", ".join(choices)))
        return value
    if isinstance(setting.default, bool):
        if not isinstance(value, bool | np.bool_):
            raise _refusal(name, value, Message("True or False"))
        return bool(value)
    whole = isinstance(setting.default, int)
    low = setting.scaled(setting.low, meter)
    high = setting.scaled(setting.high, meter)
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if is_number and low - abs(low) * 1e-6 <= value <= high * (1 + 1e-6):
        # As a guide will store it, so that refreshing gives the very same answer.
        return int(value) if whole else float(np.float32(value))
    if whole:
        expected = Message("a whole number from {low:g} to {high:g}", low=low, high=high)
    elif setting.unit == "ROTATION":
        expected = Message("a number from {low:g} to {high:g} radians", low=low, high=high)
    else:
        expected = Message("a number from {low:g} to {high:g}", low=low, high=high)
    raise _refusal(name, value, expected)


def _refusal(name: str, value: object, expected: Message) -> ShadowReachError:
    return ShadowReachError(
        "The {name} setting cannot be {value}. Use {expected}.",
        name=name,
        value=f"{value:g}" if isinstance(value, float) and math.isfinite(value) else repr(value),
        expected=expected,
    )


def suggestion(name: str, names: Iterable[str]) -> str:
    """Return a question that offers the nearest of the names. It is empty if none is near."""
    by_case = {other.casefold(): other for other in names}
    nearest = difflib.get_close_matches(name.casefold(), by_case, n=1)
    return Message('Did you mean "{name}"?', name=by_case[nearest[0]]) if nearest else ""


def lookup(kind: type[_Block], name: str) -> _Block:
    """Return an object or collection by name, for operators and flags, which
    cannot hold pointers.
    """
    # Under a locale that is not UTF-8, Python hands on a flag's bytes as surrogates.
    name = name.encode(errors="surrogateescape").decode(errors="replace")
    noun = kind.__name__.lower()
    blocks = getattr(bpy.data, f"{noun}s")
    block: _Block | None = blocks.get(name)
    if block is None:
        for owner in (each for each in bpy.data.objects if name in each.vertex_groups):
            raise ShadowReachError(
                '"{name}" is a vertex group of "{owner}". Name that object, or separate the group.',
                name=name,
                owner=owner.name,
            )
        raise ShadowReachError(
            'There is no {kind} named "{name}". {remedy}',
            kind=noun,
            name=name,
            remedy=suggestion(name, blocks.keys()) or Message("Check its name in the Outliner."),
        )
    return block


def with_pointers(group: type, values: Mapping[str, Any]) -> dict[str, object]:
    """Settings in which the names of objects and collections are replaced by the things."""
    found = dict(values)
    for name, value in values.items():
        setting = declared(group)[name]
        if setting.keys:
            found[name] = {lookup(setting.keys, key): choice for key, choice in value.items()}
        elif setting.or_object and value in bpy.data.objects and value not in bpy.data.collections:
            found[name] = bpy.data.objects[value]
        elif setting.pointer:
            found[name] = lookup(setting.pointer, value) if value else None
    return found
