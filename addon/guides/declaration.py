"""How a setting is declared once, and what follows from that: checks, defaults and properties."""

import difflib
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import bpy
import numpy as np

from ..core.errors import ShadowReachError
from ..scene.evaluated_scene import require

# Identifier, label, tooltip, and the number that files store.
Item = tuple[str, str, str, int]

UNIT_SYMBOLS = {
    "LENGTH": "m",
    "VELOCITY": "m/s",
    "ACCELERATION": "m/s²",
    "ROTATION": "rad",
    "TIME_ABSOLUTE": "s",
}
_METRIC_UNITS = {"LENGTH", "VELOCITY", "ACCELERATION"}


@dataclass(frozen=True)
class Setting:
    """The default and the range are real-world sizes."""

    label: str
    tooltip: str
    default: Any = None
    low: float = 0
    high: float = 0
    unit: str = "NONE"
    items: tuple[Item, ...] = ()
    pointer: type[bpy.types.ID] | None = None

    @property
    def is_metric(self) -> bool:
        return self.unit in _METRIC_UNITS

    def scaled(self, value: Any, meter: float) -> Any:
        """A real-world value in Blender units."""
        return value * meter if self.is_metric else value

    def checked(self, name: str, value: Any, meter: float) -> Any:
        if self.pointer:
            if value is not None:
                require(value, self.pointer, f"{name} setting")
            return value
        if self.items:
            choices = [item[0] for item in self.items]
            if not isinstance(value, str) or value not in choices:
                raise _refusal(name, value, "one of " + ", ".join(choices))
            return value
        if isinstance(self.default, bool):
            if not isinstance(value, bool | np.bool_):
                raise _refusal(name, value, "True or False")
            return bool(value)
        whole = isinstance(self.default, int)
        low, high = self.scaled(self.low, meter), self.scaled(self.high, meter)
        number: Any = value
        if (
            isinstance(value, bool)
            or not isinstance(value, Integral if whole else Real)
            or not low - abs(low) * 1e-6 <= number <= high * (1 + 1e-6)
        ):
            unit = " radians" if self.unit == "ROTATION" else ""
            raise _refusal(
                name, value, f"a {'whole ' * whole}number from {low:g} to {high:g}{unit}"
            )
        # As a guide will store it, so that refreshing gives the very same answer.
        return int(number) if whole else float(np.float32(number))

    def as_property(self, *, stored: bool, **extra: Any) -> Any:
        """A property for a guide, or for an operator.

        An operator's has soft limits alone: Blender would clamp a script's value without a word.
        """
        common = {"name": self.label, "description": self.tooltip, **extra}
        if self.pointer and stored:
            return bpy.props.PointerProperty(type=self.pointer, **common)
        if self.pointer:
            return bpy.props.StringProperty(**common)  # Operators cannot hold pointers.
        common["default"] = self.default
        if self.items:
            return bpy.props.EnumProperty(items=self.items, **common)
        if isinstance(self.default, bool):
            return bpy.props.BoolProperty(**common)
        prefix = "" if stored else "soft_"
        if not self.is_metric:
            common |= {f"{prefix}min": self.low, f"{prefix}max": self.high}
        elif self.low >= 0:
            common[f"{prefix}min"] = 0  # The true limits depend on the scene's unit scale.
        if isinstance(self.default, int):
            return bpy.props.IntProperty(**common)
        subtypes = {"LENGTH": "DISTANCE", "ROTATION": "ANGLE", "TIME_ABSOLUTE": "TIME_ABSOLUTE"}
        common |= {"unit": self.unit, "subtype": subtypes.get(self.unit, "NONE")}
        return bpy.props.FloatProperty(precision=3, **common)  # At 2, 9.81 would read 9.8.


def _refusal(name: str, value: Any, expected: str) -> ShadowReachError:
    shown = f"{value:g}" if isinstance(value, float) and math.isfinite(value) else repr(value)
    return ShadowReachError(f"The {name} setting cannot be {shown}. Use {expected}.")


@cache
def declared(settings: type) -> dict[str, Setting]:
    """The declarations in a TypedDict of settings, by name."""
    hints = get_type_hints(settings, include_extras=True)
    return {name: get_args(hint)[1] for name, hint in hints.items()}


def resolve(settings: type, given: Mapping[str, Any], meter: float) -> Any:
    """Every setting, checked, with defaults for those not given."""
    known = declared(settings)
    for name in given.keys() - known.keys():
        remedy = suggestion(name, known) or f"The settings are {', '.join(known)}."
        raise ShadowReachError(f'There is no setting "{name}". {remedy}')
    return {
        name: setting.checked(name, given.get(name, setting.scaled(setting.default, meter)), meter)
        for name, setting in known.items()
    }


def suggestion(name: str, names: Iterable[str]) -> str:
    by_case = {other.casefold(): other for other in names}
    nearest = difflib.get_close_matches(name.casefold(), by_case, n=1)
    return f'Did you mean "{by_case[nearest[0]]}"?' if nearest else ""


def lookup(kind: type[bpy.types.ID], name: str) -> Any:
    """An object or collection by name, for operators and flags, which cannot hold pointers."""
    noun = kind.__name__.lower()
    blocks = getattr(bpy.data, f"{noun}s")
    if (block := blocks.get(name)) is None:
        remedy = suggestion(name, blocks.keys()) or "Check its name in the Outliner."
        raise ShadowReachError(f'There is no {noun} named "{name}". {remedy}')
    return block


def with_pointers(settings: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings in which the names of objects and collections are replaced by the things."""
    found = dict(values)
    for name, value in values.items():
        if kind := declared(settings)[name].pointer:
            found[name] = lookup(kind, value) if value else None
    return found


def add_properties(cls: type, settings: type, make: Callable[[str, Setting], Any]) -> None:
    cls.__annotations__.update({name: make(name, s) for name, s in declared(settings).items()})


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
