"""Writes files whole or not at all."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ..core import interrupts
from ..core.errors import ShadowReachError
from ..core.messages import Message


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a path to write to. What is written beside it moves into place if the block succeeds.

    If the path is a link, that stays, and its target is replaced. No other link is followed.
    """
    real = Path(os.path.realpath(path))
    with _folder_beside(path) as folder:
        yield folder / real.name

        def move() -> None:
            for written in list(folder.iterdir()):
                written.replace(real.with_name(written.name))

        interrupts.finish(move)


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
    """Return whether it is a pipe or a device. /dev/stdout is, even when it leads to a file."""
    if not os.path.exists(path) or os.path.isdir(path):
        return False
    return not os.path.isfile(path) or str(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))


@contextmanager
def _folder_beside(path: Path) -> Iterator[Path]:
    if os.path.isdir(path):
        raise unwritable(path, Message("it is a folder"))
    if "\0" in str(path):
        raise unwritable(path, os.strerror(errno.EINVAL))
    # Not `tempfile`: on Windows its folder is the owner's alone, and files keep that when moved.
    folder = None
    try:
        real = Path(os.path.realpath(path))
        folder = real.with_name(f".shadow_reach{uuid.uuid4().hex[:8]}")
        folder.mkdir()
        trial = folder / real.name
        trial.touch()  # A name that the file system refuses fails here, before the work.
        trial.unlink()
        yield folder
    except OSError as error:
        raise unwritable(path, error.strerror) from error
    finally:
        if folder:
            interrupts.finish(partial(shutil.rmtree, folder, ignore_errors=True))


def unwritable(path: Path, cause: object) -> ShadowReachError:
    return ShadowReachError(
        'Cannot write "{path}": {cause}. Choose a file in a folder that you can write to.',
        path=path,
        cause=cause,
    )
