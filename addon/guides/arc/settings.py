"""The settings of an arc: the game's rules, and what belongs to one scene."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Annotated

from bpy.types import Collection, Material, Object

from ...core.arc.rules import ENGINE_ITEMS, Rules
from ...core.settings import Section, Setting
from ..formats.properties import LIVE

_PRESETS = (("NONE", "Custom", "No engine's settings", 0), *ENGINE_ITEMS)
MATERIAL_ROLES = (
    ("FLOOR", "Floor", "Land only on such materials, and on the Allowed collection", 0),
    ("BLOCK", "Block", "Stop arcs and bodies, but be no floor", 1),
    ("PASS", "Pass", "Let arcs and bodies through", 2),
)
_AXES = (
    ("AUTO", "Auto", "+Z for a Single Arrow Empty, -Z for a camera, otherwise +Y", 0),
    ("POS_X", "+X", "", 1),
    ("POS_Y", "+Y", "", 2),
    ("POS_Z", "+Z", "", 3),
    ("NEG_X", "-X", "", 4),
    ("NEG_Y", "-Y", "", 5),
    ("NEG_Z", "-Z", "", 6),
)


@dataclass(frozen=True, kw_only=True)
class ArcSettings(Rules):
    preset: Annotated[
        str,
        Setting(
            "Engine",
            "Fill in an engine's settings",
            "NONE",
            items=_PRESETS,
            section=Section.MAIN,
            animatable=False,
        ),
    ]
    forward: Annotated[
        str,
        Setting(
            "Forward",
            "Choose the controller's aiming axis",
            "AUTO",
            items=_AXES,
            section=Section.MAIN,
            own_panel_only=True,
        ),
    ]
    head: Annotated[
        Object | None,
        Setting(
            "Head",
            "Require a clear line from this object to the controller",
            pointer=Object,
            section=Section.PLAYER,
            own_panel_only=True,
        ),
    ]
    allowed: Annotated[
        Collection | Object | None,
        Setting(
            "Allowed",
            "Land only on this collection or object",
            pointer=Collection,
            or_object=True,
            section=Section.SURFACES,
        ),
    ]
    ignore: Annotated[
        Collection | None,
        Setting(
            "Ignore",
            "Let arcs and the body pass through this collection",
            pointer=Collection,
            section=Section.SURFACES,
        ),
    ]
    colliders: Annotated[
        Collection | None,
        Setting(
            "Colliders",
            "Use this collection, even hidden, in place of what is visible",
            pointer=Collection,
            section=Section.SURFACES,
        ),
    ]
    blockers: Annotated[
        Collection | Object | None,
        Setting(
            "Blockers",
            "Stop arcs at this collection or object, even hidden, and never land on it",
            pointer=Collection,
            or_object=True,
            section=Section.SURFACES,
        ),
    ]
    materials: Annotated[
        Mapping[Material, str],
        Setting(
            "Materials",
            "Give faces a role by their material",
            MappingProxyType({}),
            items=MATERIAL_ROLES,
            keys=Material,
            section=Section.SURFACES,
        ),
    ]
    anchors: Annotated[
        Collection | None,
        Setting(
            "Anchors",
            "Snap to the origins of this collection's objects",
            pointer=Collection,
            section=Section.LANDING,
        ),
    ]
    resolution: Annotated[
        int,
        Setting(
            "Resolution",
            "Draw the curve in this many steps",
            32,
            1,
            1024,
            section=Section.FLIGHT,
            own_panel_only=True,
        ),
    ]
    live: Annotated[bool, replace(LIVE, own_panel_only=True)]
