"""Runs one command, from opening the file to the exit status."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import bpy

from ..core.errors import ShadowReachError
from ..core.jobs import run
from ..files import integrity
from ..files.levels import open_file
from ..guides.base.frames import frame_range
from ..scene.animation import simulations
from ..scene.evaluated_scene import EvaluatedScene
from . import arguments, interrupts, outputs
from .commands import COMMANDS
from .report import Report

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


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
        _say(sys.stderr, [f"Error: {error}"])
        return 2
    # With a report on standard output, nothing else may be.
    _say(
        sys.stderr if "/dev/stdout" in (args.json, args.html) else sys.stdout,
        report.lines,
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
            frames = frame_range(each, args.frame, args.frame)
            for frame in simulations.route(each, frames):
                each.frame_set(int(frame))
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
        text = f"{label}: {done:4.0%}"
        if text != shown:
            print(f"\r{text}", end="", file=sys.stderr, flush=True)
            shown = text

    try:
        yield show
    finally:
        print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)


def _say(stream: TextIO, lines: Iterable[str]) -> None:
    """Print each as one line. A name must not start another, nor steer or crash the terminal."""
    encoding = stream.encoding or "utf-8"
    for line in lines:
        shown = _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], line)
        print(shown.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
