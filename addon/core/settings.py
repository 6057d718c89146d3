"""How a setting is declared.

A group of settings is a frozen dataclass whose fields are `Annotated[type, Setting(...)]`. The
stored property, the operator's property, the check on a keyword, the flag, the place in the panel
and the saved presets all follow from that one declaration.
"""

from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from typing import Any, TypeVar, cast, get_args, get_type_hints

# One choice of an enum: identifier, label, tooltip, and the number that files store.
Item = tuple[str, str, str, int]
Group = TypeVar("Group")

_SYMBOLS = {
    "LENGTH": "m",
    "VELOCITY": "m/s",
    "ACCELERATION": "m/s²",
    "ROTATION": "rad",
    "TIME_ABSOLUTE": "s",
}
_METRIC_UNITS = {"LENGTH", "VELOCITY", "ACCELERATION"}


class Section(Enum):
    """The sub-panels, in the order in which they are drawn. MAIN is always in view."""

    MAIN = ""
    SIZE = "Size"
    GROUND = "Ground"
    LIGHT = "Lighting"
    LIMITS = "Limits"
    FLIGHT = "Flight"
    PLAYER = "Player"
    LANDING = "Landing"
    SURFACES = "Surfaces"


@dataclass(frozen=True, eq=False)
class Setting:
    """One setting. `default`, `low` and `high` are in meters, seconds and radians.

    Before changing a released default, put the old one in `versioning.ABSENT`.
    """

    label: str
    tooltip: str
    default: Any = None
    low: float = 0
    high: float = 0
    unit: str = "NONE"  # One of Blender's: LENGTH, ROTATION, ...
    items: tuple[Item, ...] = ()
    pointer: type | None = None  # Object or Collection.
    or_object: bool = False  # Whether an object, with its descendants, may stand for a collection.
    keys: type | None = None  # For a mapping from data-blocks of this type to the `items`.
    section: Section | None = None  # None for one that its panel places by hand.
    own_panel_only: bool = False  # Left out of the panels of groups that inherit it.
    unused_with: str = ""  # Greyed while this other setting has a value.
    animatable: bool = True
    digits: int = 3  # After the point, in a panel. At 2, 9.81 would read 9.8.

    @property
    def is_metric(self) -> bool:
        """Whether its value depends on the scene's unit scale."""
        return self.unit in _METRIC_UNITS

    @property
    def zero_is_no_limit(self) -> bool:
        return self.tooltip.endswith("(0 for no limit)")

    @property
    def symbol(self) -> str:
        """Of its unit, if it has one."""
        return _SYMBOLS.get(self.unit, "")

    def scaled(self, value: Any, factor: float) -> Any:
        """Return a value as it is when all lengths are multiplied by a factor."""
        return value * factor if self.is_metric else value


@cache
def declared(group: type) -> dict[str, Setting]:
    """Return the settings of a group, by name, inherited ones first."""
    hints = get_type_hints(group, include_extras=True)
    return {
        name: note
        for name, hint in hints.items()
        for note in get_args(hint)
        if isinstance(note, Setting)
    }


def values_of(settings: object, group: type | None = None) -> dict[str, Any]:
    """Return the values of a group's settings, read from an instance or from Blender properties."""
    return {name: getattr(settings, name) for name in declared(group or type(settings))}


def scaled(settings: Group, factor: float) -> Group:
    """Return a group of settings with all its lengths and speeds multiplied by a factor."""
    group: Any = settings
    metric = (name for name, each in declared(cast(type, type(group))).items() if each.is_metric)
    result: Group = replace(group, **{name: getattr(group, name) * factor for name in metric})
    return result


def sections(group: type) -> dict[Section, list[str]]:
    """Return the names of the settings that a group's panel shows in each of its sub-panels."""
    own = vars(group)["__annotations__"]
    shown = {n: s for n, s in declared(group).items() if n in own or not s.own_panel_only}
    found = {place: [n for n, s in shown.items() if s.section is place] for place in Section}
    return {place: names for place, names in found.items() if names}
