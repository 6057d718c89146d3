"""What Blender's file operators print and raise, cut down to what a user needs."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO


def cause_of(error: RuntimeError) -> str:
    """Return the one line that matters in an operator's failure, which may be a whole traceback."""
    lines = [line for line in str(error).splitlines() if line and not line.startswith("Location:")]
    return lines[-1].removeprefix("Error: ").strip(" .") if lines else "unknown error"


@contextmanager
def captured() -> Iterator[list[str]]:
    """Keep what is printed from the terminal. The list has its lines once the block is over.

    Importers log from both C and Python, so the descriptors themselves are redirected.
    """
    lines: list[str] = []
    kept = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    _flush()
    with (
        tempfile.TemporaryFile() as log,
        redirect_stdout(text := StringIO()),
        redirect_stderr(text),
    ):
        try:
            for descriptor in kept:
                os.dup2(log.fileno(), descriptor)
            yield lines
        finally:
            _flush()
            for descriptor, original in kept.items():
                os.dup2(original, descriptor)
                os.close(original)
        log.seek(0)
        lines += log.read().decode(errors="replace").splitlines()


def _flush() -> None:
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        stream.flush()
