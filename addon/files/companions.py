"""The files that go beside an export. None replaces a file that the user has written or changed."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..core.messages import Message

ENGINES = Path(__file__).resolve().parents[2] / "engines"

_DIGEST = "Unchanged copy: "
_STAMP = re.compile(rf"^.*{_DIGEST}(\w*).*\n", re.MULTILINE)


@dataclass(frozen=True)
class Companions:
    """`written` is an export in its staging folder, which is to be moved to `destination`."""

    written: Path
    destination: Path

    def existing(self, name: str) -> Path | None:
        path = self.destination.resolve().with_name(name)
        return path if os.path.lexists(path) else None

    def add(self, name: str, text: str) -> None:
        self.written.with_name(name).write_text(text, encoding="utf-8", newline="\n")

    def add_stamped(self, name: str, text: str, line: str, at: int = -1) -> list[Message]:
        """Add a file with a hash of itself, in a `line` that has {} for that, before line `at`.

        So an earlier export's copy, of any version, is told from one that was changed. That is
        kept, with a warning.
        """
        old = self.existing(name)
        found = old.read_text("utf-8-sig", "replace") if old and old.is_file() else ""
        is_ours = _STAMP.findall(found) == [_digest(_STAMP.sub("", found))] or found == text
        if old and (old.is_symlink() or not is_ours):
            return [Message('"{name}" has been changed, so it was left as it is.', name=name)]
        lines = text.split("\n")
        lines.insert(at, line.format(_DIGEST + _digest(text)))
        self.add(name, "\n".join(lines))
        return []

    def add_script(self, folder: str, name: str, project: Path | None = None) -> list[Message]:
        """Add one of the scripts that ship in `engines`, unless the `project` has it elsewhere."""
        text = (ENGINES / folder / name).read_text("utf-8")
        own = self.existing(name)
        for other in project.rglob(name) if project and not own else ():
            if other.parent.resolve() == self.written.parent.resolve():
                continue
            if _STAMP.sub("", other.read_text("utf-8-sig", "replace")) == text:
                return []
            return [
                Message(
                    '"{path}" differs from our script, and a project can have only one. '
                    "Delete it and export again, to get ours.",
                    path=other.relative_to(project or other).as_posix(),
                )
            ]
        return self.add_stamped(name, text, "# {}" if name.endswith(".gd") else "// {}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
