"""Turns declared settings into Blender properties, and moves values in and out of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_origin

import bpy
from bpy.types import ID, Collection, Context, Object, PropertyGroup

from ...core import messages
from ...core.settings import Setting, declared
from ...scene.write import keyframes
from ...scene.write.objects import PROPERTY, assign
from .versioning import ABSENT, FORMAT

LIVE = Setting("Live", "Follow the scene as it changes", True, animatable=False)

# The classes that mappings need registered first: those of guides, and of operators.
ROW_CLASSES: dict[bool, list[type]] = {True: [], False: []}

_SUBTYPES = {"LENGTH": "DISTANCE", "ROTATION": "ANGLE", "TIME_ABSOLUTE": "TIME_ABSOLUTE"}


class SettingsGroup(PropertyGroup):
    """Where a kind of guide stores its settings, its sources and its results."""

    if TYPE_CHECKING:  # The settings are added from their declarations.
        id_data: Object

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: object) -> None: ...


Update = Callable[[SettingsGroup, Context], None]


def as_property(setting: Setting, *, stored: bool, **extra: object) -> object:
    """A property for a guide, or for an operator.

    An operator's has soft limits alone: Blender would clamp a script's value without a word.
    """
    common: dict[str, Any] = {"name": setting.label, "description": setting.tooltip, **extra}
    common["translation_context"] = messages.CONTEXT
    if setting.keys:
        common.pop("update", None)
        return bpy.props.CollectionProperty(type=_row_class(setting, stored), **common)
    if setting.or_object and stored:
        return bpy.props.PointerProperty(
            type=ID, poll=lambda _, block: isinstance(block, Collection | Object), **common
        )
    if setting.pointer and stored:
        return bpy.props.PointerProperty(type=setting.pointer, **common)
    if setting.pointer:
        return bpy.props.StringProperty(**common)  # Operators cannot hold pointers.
    common["default"] = setting.default
    if setting.items:
        return bpy.props.EnumProperty(items=setting.items, **common)
    if isinstance(setting.default, bool):
        return bpy.props.BoolProperty(**common)
    prefix = "" if stored else "soft_"
    if not setting.is_metric:
        common |= {f"{prefix}min": setting.low, f"{prefix}max": setting.high}
    elif setting.low >= 0:
        common[f"{prefix}min"] = 0  # The true limits depend on the scene's unit scale.
    if isinstance(setting.default, int):
        return bpy.props.IntProperty(**common)
    common |= {"unit": setting.unit, "subtype": _SUBTYPES.get(setting.unit, "NONE")}
    return bpy.props.FloatProperty(precision=setting.digits, **common)


@cache
def _row_class(setting: Setting, stored: bool) -> type[PropertyGroup]:
    """For one entry of a mapping. A guide's has a `key` and a `role`, an operator's a `name`."""
    assert setting.keys is not None
    more: dict[str, Any] = {"update": changed} if stored else {}
    more["translation_context"] = messages.CONTEXT
    role = bpy.props.EnumProperty(name="Role", items=setting.items, **more)
    key = bpy.props.PointerProperty(type=setting.keys, name=setting.keys.__name__, update=changed)
    annotations = {"role": role, "key": key} if stored else {"role": role}
    made = type(
        f"{setting.keys.__name__}Role{'' if stored else 'Name'}",
        (PropertyGroup,),
        {"__annotations__": annotations},
    )
    ROW_CLASSES[stored].append(made)
    return made


def add_stored_settings(cls: type[SettingsGroup], group: type, **updates: Update) -> None:
    """Give a guide's storage a property for each setting. `updates` are special callbacks."""
    for name, setting in declared(group).items():
        update = {"live": _live_changed, **updates}.get(name, changed)
        fixed: dict[str, set[str]] = {} if setting.animatable else {"options": set()}
        # A new guide stores every setting, so Blender's default is read only where a file lacks it.
        as_stored = replace(setting, default=ABSENT[name]) if name in ABSENT else setting
        cls.__annotations__[name] = as_property(as_stored, stored=True, update=update, **fixed)


def source_property(label: str, tooltip: str, **extra: Any) -> object:
    """A pointer to an object that a guide is made from."""
    return bpy.props.PointerProperty(
        type=Object,
        name=label,
        description=tooltip,
        translation_context=messages.CONTEXT,
        update=changed,
        **extra,
    )


def changed(group: SettingsGroup, _context: Context) -> None:
    # The setting may be one that older releases would overlook.
    data = getattr(group.id_data, PROPERTY)
    if data.format in range(1, FORMAT):
        data.format = FORMAT
    # Blender does not tell the depsgraph about an add-on's properties.
    group.id_data.update_tag(refresh={"OBJECT"})


def _live_changed(group: SettingsGroup, context: Context) -> None:
    data = getattr(group.id_data, PROPERTY)
    if group.live and data.baked and data.format <= FORMAT:
        keyframes.remove_generated(group.id_data)
        data.baked = False
    changed(group, context)


def load(stored: SettingsGroup, group: type) -> dict[str, object]:
    """Return the stored settings. They are final: the preset has been applied to them already."""
    values = {name: getattr(stored, name) for name in declared(group) if name != "preset"}
    for name in (name for name in values if declared(group)[name].keys):
        values[name] = {row.key: row.role for row in values[name] if row.key}
    return values


def save(stored: SettingsGroup, values: Mapping[str, object]) -> None:
    # The preset goes first, because setting it overwrites the others.
    for name in sorted(values, key=lambda name: name != "preset"):
        mapping = values[name]
        if isinstance(mapping, Mapping):
            rows = getattr(stored, name)
            rows.clear()
            for key, role in mapping.items():
                row = rows.add()
                row.key = key
                row.role = role
        else:
            setattr(stored, name, values[name])


def store_message(holder: PropertyGroup, name: str, text: str) -> None:
    """Store English for scripts, and beside it in `<name>_parts` what translation needs."""
    if getattr(holder, name) != text:
        # The text goes last, so that a write that is cut short and run again does both.
        setattr(holder, f"{name}_parts", messages.to_json(text))
        assign(holder, name, str(text))


def stored_message(holder: PropertyGroup, name: str) -> str:
    text: str = getattr(holder, name)
    parts: str = getattr(holder, f"{name}_parts")
    # Format 1 has no parts, and a script may have changed the text.
    return whole if parts and (whole := messages.from_json(parts)) == text else text


def register_classes(classes: Iterable[type]) -> None:
    """Register classes whose properties are written `name: Annotated[float, FloatProperty()]`.

    Type checkers understand that spelling, and Blender wants the property alone.
    """
    for cls in classes:
        for base in cls.__mro__:
            annotations = vars(base).get("__annotations__", {})
            for name, hint in annotations.items():
                if get_origin(hint) is Annotated:
                    annotations[name] = get_args(hint)[1]
        bpy.utils.register_class(cls)
