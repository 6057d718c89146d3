"""The flags. Those for settings follow from the settings' declarations."""

import math
import re
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, _ActionsContainer
from collections.abc import Container, Mapping
from types import MappingProxyType
from typing import Any, NoReturn

from bpy.types import Collection

from ..core.errors import ShadowReachError
from ..core.settings import Setting, declared
from ..guides.arc.settings import ArcSettings
from ..guides.base.validation import suggestion
from ..guides.formats.reach import EXPECTATIONS, FINDING_KINDS, OF_LIGHT
from ..guides.light.settings import LightSettings
from ..guides.reach.settings import ReachSettings
from ..guides.shadow.settings import ShadowSettings

_XYZ: dict[str, Any] = {"nargs": 3, "type": float, "metavar": ("X", "Y", "Z")}
_LIST: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
_EXIT_CODES = "Exit status: 0 when done, 1 when a check fails, 2 for bad input."


class _Parser(ArgumentParser):
    commands: Mapping[str, ArgumentParser] = MappingProxyType({})

    def error(self, message: str) -> NoReturn:
        remedy = "See --help."
        unknown = re.search(r"unrecognized arguments: (\S+)|invalid choice: '(.*?)'", message)
        if unknown:
            flags = re.findall(
                r"--[a-z-]+", " ".join(p.format_usage() for p in self.commands.values())
            )
            remedy = (
                suggestion(unknown[1] or unknown[2], flags if unknown[1] else self.commands)
                or remedy
            )
        raise ShadowReachError(
            "{cause}. {remedy}", cause=message[0].upper() + message[1:], remedy=remedy
        )


def build(program: str, *, takes_file: bool) -> ArgumentParser:
    parser = _Parser(
        prog=program, description="Shadow & Reach", epilog=_EXIT_CODES, allow_abbrev=False
    )
    if takes_file:
        parser.add_argument("file", metavar="FILE", help="a .blend, .glb, .gltf, .fbx or .obj file")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    parser.commands = commands.choices
    parser.set_defaults(html=None)

    def command(name: str, summary: str) -> ArgumentParser:
        sub = commands.add_parser(
            name, help=summary, description=summary, epilog=_EXIT_CODES, allow_abbrev=False
        )
        sub.add_argument("--json", metavar="FILE", help="write the result as JSON")
        sub.add_argument(
            "--save", metavar="FILE", help="write a .blend copy, with the guides added"
        )
        sub.add_argument("--frame", type=int, metavar="N", help="go to this frame first")
        sub.add_argument(
            "--run-scripts", action="store_true", help="trust the file: run its scripts and drivers"
        )
        return sub

    sub = command("shadow", "Measure a shadow.")
    _add_casters(sub, sub, required=True)
    _add_settings(sub, ShadowSettings)

    sub = command("arc", "Trace a teleport arc.")
    _add_controller(sub, sub.add_mutually_exclusive_group(required=True))
    _add_settings(sub, ArcSettings)

    sub = command("contacts", "Find the frames on which a shadow touches obstacles.")
    which = sub.add_mutually_exclusive_group()
    which.add_argument("--guide", metavar="NAME", help="a shadow guide (default: the only one)")
    _add_casters(sub, which, required=False)
    sub.add_argument("--obstacles", required=True, nargs="+", metavar="NAME", help="what to test")
    sub.add_argument(
        "--materials",
        **_LIST,
        dest="only_materials",
        metavar="NAME",
        help="count only the obstacles' faces that have these materials",
    )
    sub.add_argument("--exact", action="store_true", help="test the true shadow, not the guide")
    sub.add_argument(
        "--substeps",
        type=int,
        metavar="N",
        help="moments to test in each frame (default: as many as the motion needs)",
    )
    _add_range(sub)
    _add_settings(sub, ShadowSettings)

    sub = command("bake", "Bake guides to keyframes. Add --save to keep them.")
    which = sub.add_mutually_exclusive_group()
    which.add_argument("--guide", nargs="+", metavar="NAME", help="default: all that can be baked")
    _add_controller(sub, which)
    _add_casters(sub, which, required=False)
    _add_range(sub)
    _add_settings(sub, ShadowSettings, ArcSettings)

    _add_map(command("reach", "Map where a player can teleport to."), required=True)

    sub = command("light", "Map how lit a player is, by all the lamps.")
    sub.add_argument(
        "--at", action="append", default=[], help="give the light at this place", **_XYZ
    )
    _add_marks(sub, OF_LIGHT)
    _add_settings(sub, LightSettings)

    sub = command("check", "Test the guides and the marks of every scene. A leak fails it.")
    _add_map(sub, required=False)
    sub.add_argument(
        "--fail-on",
        **_LIST,
        type=str.upper,
        choices=[item[0] for item in FINDING_KINDS],
        help="other kinds of finding that fail it",
    )
    return parser


def _add_map(parser: ArgumentParser, *, required: bool) -> None:
    which = parser.add_mutually_exclusive_group(required=required)
    which.add_argument("--start", metavar="NAME", help="map from the floor under this object")
    which.add_argument("--start-at", help="or under a point", **_XYZ)
    every = {item[0] for item in EXPECTATIONS}
    _add_marks(parser, every - OF_LIGHT if required else every)
    _add_settings(parser, ReachSettings)


def _add_marks(parser: ArgumentParser, wanted: Container[str]) -> None:
    parser.add_argument("--html", metavar="FILE", help="write the results and plans as a web page")
    for name, label, _, _ in (item for item in EXPECTATIONS if item[0] in wanted):
        flag = f"--{name.lower().replace('_', '-')}"
        parser.add_argument(flag, **_LIST, metavar="NAME", help=f"mark these objects {label}")


def _add_casters(parser: ArgumentParser, group: "_ActionsContainer", *, required: bool) -> None:
    group.add_argument(
        "--casters", required=required, nargs="+", metavar="NAME", help="what casts the shadow"
    )
    lamp = parser.add_mutually_exclusive_group()
    lamp.add_argument("--sun", metavar="NAME", help="the lamp (default: as in the panel)")
    lamp.add_argument("--sun-aim", help="or add a Sun whose light travels this way", **_XYZ)


def _add_controller(parser: ArgumentParser, group: "_ActionsContainer") -> None:
    group.add_argument("--controller", metavar="NAME", help="the object that aims")
    group.add_argument("--hand-at", help="or add a controller at this point", **_XYZ)
    parser.add_argument("--hand-aim", help="the direction in which that one aims", **_XYZ)


def _add_range(parser: ArgumentParser) -> None:
    for end in ("start", "end"):
        parser.add_argument(f"--frame-{end}", type=int, metavar="N", help="default: the scene's")


def _add_settings(parser: ArgumentParser, *kinds: type) -> None:
    group = parser.add_argument_group(
        "settings", "Lengths are in Blender units. The defaults follow the scene's unit scale."
    )
    for name, setting in {n: s for kind in kinds for n, s in declared(kind).items()}.items():
        options = _options(name, setting)
        group.add_argument(
            f"--{name.replace('_', '-')}", default=SUPPRESS, help=_help(setting), **options
        )


def _options(name: str, setting: Setting) -> dict[str, Any]:
    if setting.keys:
        return {"metavar": "NAME=ROLE", "nargs": "+", "type": name_and_role}
    if setting.pointer is Collection:
        return {"metavar": "NAME", "nargs": "+"}
    if setting.pointer or name == "preset":
        return {"metavar": "NAME"}
    if setting.items:
        return {"type": str.upper, "metavar": "CHOICE"}
    if isinstance(setting.default, bool):
        return {"action": BooleanOptionalAction}
    return {"type": angle if setting.unit == "ROTATION" else type(setting.default), "metavar": "N"}


def name_and_role(text: str) -> tuple[str, str]:
    name, role = text.rsplit("=", 1)
    return name, role.upper()


def angle(text: str) -> float:
    """Named for argparse, which says "invalid angle value"."""
    return math.radians(float(text[:-3])) if text.endswith("deg") else float(text)


def _help(setting: Setting) -> str:
    default = "none" if setting.default is None or setting.keys else setting.default
    if isinstance(default, float):
        default = f"{default:.4g} {setting.symbol}"
    if setting.unit == "ROTATION":
        default += f", or {math.degrees(setting.default):g}deg"
    choices = ": " + ", ".join(item[0] for item in setting.items) if setting.items else ""
    if setting.pointer is Collection:
        choices = ", or these objects"
    return f"{setting.tooltip}{choices} (default: {default})"
