"""Runs one command, from opening the file to the exit status."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import bpy

from ..core.errors import ShadowReachError
from ..core.jobs import run
from ..files import integrity
from ..files.levels import open_file
from ..guides.frames import frame_range
from ..scene.evaluated_scene import EvaluatedScene
from . import arguments, interrupts, outputs
from .commands import COMMANDS
from .report import Report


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
    outputs.check_paths(args, source)
    if standalone or (args.run_scripts and source):
        open_file(Path(source), run_scripts=args.run_scripts)
    integrity.require_whole()
    libraries = [
        bpy.path.abspath(each.filepath, library=each.parent) for each in bpy.data.libraries
    ]
    if args.save and any(outputs.is_same_file(args.save, library) for library in libraries):
        raise ShadowReachError(
            "--save would overwrite a library of the level. Choose another path."
        )


def _execute(args: Namespace) -> Report:
    assert bpy.context.scene is not None
    scene = EvaluatedScene.of_scene(bpy.context.scene)
    if args.frame is not None:
        for each in bpy.data.scenes:
            each.frame_set(frame_range(each, args.frame, args.frame)[0])
    with _progress(args.command) as show:
        report = run(COMMANDS[args.command](args, scene), show)
    outputs.write(report, args)
    return report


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
