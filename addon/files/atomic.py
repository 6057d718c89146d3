"""Writes files whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import ShadowReachError
from ..core.messages import Message


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A path to write to. What is written beside it moves into place if the block succeeds.

    A link stays a link, and its target is replaced.
    """
    real = Path(os.path.realpath(path))
    with _folder_beside(path) as folder:
        yield folder / real.name
        for written in folder.iterdir():
            written.replace(os.path.realpath(real.with_name(written.name)))


def check_writable(path: Path) -> None:
    """Refuse a bad path before the work that it is for. Nothing is left behind."""
    if not is_stream(path):
        with _folder_beside(path):
            pass


def append(path: Path, text: str) -> None:
    """Write to a stream, which must not be replaced as a file is."""
    try:
        with path.open("a", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise unwritable(path, error.strerror) from error


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device. /dev/stdout is, even when it leads to a file."""
    if not os.path.exists(path) or os.path.isdir(path):
        return False
    return not os.path.isfile(path) or str(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))


@contextmanager
def _folder_beside(path: Path) -> Iterator[Path]:
    if os.path.isdir(path):
        raise unwritable(path, Message("it is a folder"))
    try:
        real = Path(os.path.realpath(path))
        folder = tempfile.TemporaryDirectory(prefix=".shadow_reach", dir=real.parent)
    except (OSError, ValueError) as error:
        raise unwritable(path, getattr(error, "strerror", error)) from error
    try:
        with folder:
            trial = Path(folder.name, real.name)
            trial.touch()  # A name that the file system refuses fails here, before the work.
            trial.unlink()
            yield Path(folder.name)
    except OSError as error:
        raise unwritable(path, error.strerror) from error


def unwritable(path: Path, cause: object) -> ShadowReachError:
    return ShadowReachError(
        'Cannot write "{path}": {cause}. Choose a file in a folder that you can write to.',
        path=path,
        cause=cause,
    )
