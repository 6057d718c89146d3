"""Runs one command: progress, the report, the output files and the exit status."""

import json
import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import is_dataclass
from itertools import combinations, starmap
from pathlib import Path
from typing import Any, TextIO

import bpy

from ..core.errors import ShadowReachError
from ..core.jobs import run
from ..files import atomic, integrity
from ..files.levels import LEVEL_ENDINGS, open_file, save_copy
from ..guides.frames import frame_range
from ..scene.evaluated_scene import EvaluatedScene
from . import arguments, interrupts
from .commands import COMMANDS
from .report import Report, fields_of

SCHEMA_VERSION = 1

# Levels, their backups, and the files that go with a .gltf and an .obj.
_LEVEL_FILE = re.compile(
    "|".join(rf"\{ending}\d*$" for ending in (*LEVEL_ENDINGS, ".bin", ".mtl")), re.IGNORECASE
)


def main(argv: Sequence[str], *, standalone: bool = False) -> int:
    """With `standalone`, the first argument is the file. Otherwise Blender has opened it."""
    program = "shadow-reach" if standalone else "blender -b FILE -c shadow_reach"
    if standalone and argv and argv[0] in COMMANDS and {"-h", "--help"} & set(argv):
        argv = ["FILE", *argv]  # Nobody names a file to ask for help.
    try:
        args = arguments.build(program, takes_file=standalone).parse_args(argv)
        with interrupts.fatal():
            _open(args, standalone)
            report = _execute(args)
    except SystemExit:  # After --help.
        return 0
    except ShadowReachError as error:
        _say(sys.stderr, "Error: " + " ".join(str(error).splitlines()))
        return 2
    # With a report on standard output, nothing else may be.
    _say(
        sys.stderr if "/dev/stdout" in (args.json, args.html) else sys.stdout,
        "\n".join(report.lines),
    )
    return 0 if report.passed else 1


def _open(args: Namespace, standalone: bool) -> None:
    if not standalone:
        integrity.require_loaded()
    source = args.file if standalone else bpy.data.filepath
    _check_outputs(args, source)
    if standalone or (args.run_scripts and source):
        open_file(Path(source), run_scripts=args.run_scripts)
    integrity.require_whole()
    libraries = [
        bpy.path.abspath(each.filepath, library=each.parent) for each in bpy.data.libraries
    ]
    if args.save and any(_is_same_file(args.save, library) for library in libraries):
        raise ShadowReachError(
            "--save would overwrite a library of the level. Choose another path."
        )


def _check_outputs(args: Namespace, source: str) -> None:
    outputs = [path for path in (args.json, args.html, args.save) if path is not None]
    if args.save is not None and not args.save.lower().endswith(".blend"):
        raise ShadowReachError(
            '--save writes a .blend file, not "{path}". End it in .blend.', path=args.save
        )
    if any(starmap(_is_same_file, combinations((source, *outputs), 2))):
        raise ShadowReachError(
            "An output would overwrite the input file or another output. Choose another path."
        )
    for kind in ("json", "html"):
        if (path := getattr(args, kind)) and any(
            map(_LEVEL_FILE.search, (path, os.path.realpath(path)))
        ):
            raise ShadowReachError(
                '--{kind} would put a report in place of the level file "{path}". '
                "End it in .{kind}.",
                kind=kind,
                path=path,
            )
    with interrupts.postponed():
        for path in outputs:
            atomic.check_writable(Path(path))


def _is_same_file(one: str, other: str) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other)
    return os.path.realpath(one) == os.path.realpath(other)


def _execute(args: Namespace) -> Report:
    assert bpy.context.scene is not None
    scene = EvaluatedScene.of_scene(bpy.context.scene)
    if args.frame is not None:
        for each in bpy.data.scenes:
            each.frame_set(frame_range(each, args.frame, args.frame)[0])
    with _progress(args.command) as show:
        report = run(COMMANDS[args.command](args, scene), show)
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
    return report


def _plain(value: Any) -> Any:
    if isinstance(value, bpy.types.ID):
        return value.name
    return fields_of(value) if is_dataclass(value) else list(value)


@contextmanager
def _progress(label: str) -> Iterator[Callable[[float], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    shown = ""

    def show(done: float) -> None:
        nonlocal shown
        if (text := f"{label}: {done:4.0%}") != shown:
            print(f"\r{text}", end="", file=sys.stderr, flush=True)
            shown = text

    try:
        yield show
    finally:
        print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)


def _say(stream: TextIO, text: str) -> None:
    """A name must not crash a terminal that cannot show it."""
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
