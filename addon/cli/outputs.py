"""The files that a command writes: JSON, the web page and the copy of the level."""

import json
import os
import re
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import is_dataclass
from itertools import combinations, starmap
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import ShadowReachError
from ..files import atomic
from ..files.levels import LEVEL_ENDINGS, save_copy
from . import interrupts
from .report import Report, fields_of

SCHEMA_VERSION = 1


# Levels, their backups, and the files that go with a .gltf and an .obj.
_LEVEL_FILE = re.compile(
    "|".join(rf"\{ending}\d*$" for ending in (*LEVEL_ENDINGS, ".bin", ".mtl")), re.IGNORECASE
)


def check_paths(args: Namespace, source: str) -> None:
    outputs = [path for path in (args.json, args.html, args.save) if path is not None]
    if args.save is not None and not args.save.lower().endswith(".blend"):
        raise ShadowReachError(
            '--save writes a .blend file, not "{path}". End it in .blend.', path=args.save
        )
    if any(starmap(is_same_file, combinations((source, *outputs), 2))):
        raise ShadowReachError(
            "An output would overwrite the input file or another output. Choose another path."
        )
    for kind in ("json", "html"):
        path = getattr(args, kind)
        if path and any(map(_LEVEL_FILE.search, (path, os.path.realpath(path)))):
            raise ShadowReachError(
                '--{kind} would put a report in place of the level file "{path}". '
                "End it in .{kind}.",
                kind=kind,
                path=path,
            )
    with interrupts.postponed():
        for path in outputs:
            atomic.check_writable(Path(path))


def is_same_file(one: str, other: str) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other)
    return os.path.realpath(one) == os.path.realpath(other)


def write(report: Report, args: Namespace) -> None:
    values = {"schema_version": SCHEMA_VERSION, "command": args.command, **report.values}
    text = json.dumps(values, default=_plain, allow_nan=False, indent=2) if args.json else ""
    texts = {
        Path(path): body
        for path, body in ((args.json, text + "\n"), (args.html, report.page))
        if path and body
    }
    # A pipe may wait for its reader forever, so there an interrupt must get through.
    streams = {path: texts.pop(path) for path in list(texts) if atomic.is_stream(path)}
    with interrupts.postponed(), ExitStack() as outputs:
        for path, body in texts.items():
            outputs.enter_context(atomic.staged(path)).write_text(body, encoding="utf-8")
        if args.save:
            save_copy(Path(args.save))
    for path, body in streams.items():
        atomic.append(path, body)


def _plain(value: Any) -> Any:
    if isinstance(value, bpy.types.ID):
        return value.name
    return fields_of(value) if is_dataclass(value) else list(value)
