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
    """A path to write to. What is written beside it moves into place if the block succeeds."""
    if os.path.isdir(path):
        raise _unwritable(path, Message("it is a folder"))
    try:
        folder = tempfile.TemporaryDirectory(prefix=".shadow_reach", dir=path.parent)
    except (OSError, ValueError) as error:
        raise _unwritable(path, getattr(error, "strerror", error)) from error
    with folder:
        try:
            target = Path(folder.name, path.name)
            target.touch()  # A name that the file system refuses fails here, before the work.
            target.unlink()
            yield target
            for written in Path(folder.name).iterdir():
                written.replace(path.with_name(written.name))
        except OSError as error:
            raise _unwritable(path, error.strerror) from error


def _unwritable(path: Path, cause: object) -> ShadowReachError:
    return ShadowReachError(
        'Cannot write "{path}": {cause}. Choose a file in a folder that you can write to.',
        path=path,
        cause=cause,
    )
