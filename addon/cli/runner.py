"""Runs one command: progress, the report, the output files and the exit status."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, TextIO

import bpy

from ..core.errors import ShadowReachError
from ..core.jobs import run
from ..files.atomic import staged
from ..files.levels import open_file, save_copy
from ..guides.frames import frame_range
from ..scene.evaluated_scene import EvaluatedScene
from . import arguments
from .commands import COMMANDS, Report, fields_of

SCHEMA_VERSION = 1


def main(argv: Sequence[str], *, standalone: bool = False) -> int:
    """With `standalone`, the first argument is the file. Otherwise Blender has opened it."""
    program = "shadow-reach" if standalone else "blender -b FILE -c shadow_reach"
    if standalone and argv and argv[0] in COMMANDS and {"-h", "--help"} & set(argv):
        argv = ["FILE", *argv]  # Nobody names a file to ask for help.
    try:
        args = arguments.build(program, takes_file=standalone).parse_args(argv)
        _check_outputs(args, args.file if standalone else bpy.data.filepath)
        if standalone:
            open_file(Path(args.file))
        report = _execute(args)
    except SystemExit:  # After --help.
        return 0
    except ShadowReachError as error:
        _say(sys.stderr, "Error: " + " ".join(str(error).splitlines()))
        return 2
    _say(sys.stdout, "\n".join(report.lines))
    return 0 if report.passed else 1


def _check_outputs(args: Namespace, source: str) -> None:
    outputs = [path for path in (args.json, args.save) if path is not None]
    if args.save is not None and not args.save.lower().endswith(".blend"):
        raise ShadowReachError(
            '--save writes a .blend file, not "{path}". End it in .blend.', path=args.save
        )
    if len({os.path.realpath(path) for path in (source, *outputs)}) <= len(outputs):
        raise ShadowReachError(
            "An output would overwrite the input file or the other output. Choose another path."
        )


def _execute(args: Namespace) -> Report:
    assert bpy.context.scene is not None
    scene = EvaluatedScene.of_scene(bpy.context.scene)
    with ExitStack() as outputs:
        # Both are staged first, so that a bad path is refused before the work and not after.
        json_path = (
            outputs.enter_context(staged(Path(args.json))) if args.json is not None else None
        )
        if args.save:
            outputs.enter_context(staged(Path(args.save)))
        if args.frame is not None:
            scene.original.frame_set(frame_range(scene.original, args.frame, args.frame)[0])
        with _progress(args.command) as show:
            report = run(COMMANDS[args.command](args, scene), show)
        if json_path:
            values = {"schema_version": SCHEMA_VERSION, "command": args.command, **report.values}
            text = json.dumps(values, default=_plain, allow_nan=False, indent=2)
            json_path.write_text(text + "\n", encoding="utf-8")
        if args.save:
            save_copy(Path(args.save))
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
