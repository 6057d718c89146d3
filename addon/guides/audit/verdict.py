"""The one verdict on a map, which the panel, the report and `check` all show."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import compress

from ...core.messages import Message, joined
from ..formats.reach import FINDING_KINDS
from ..marks.scene_marks import MarkResult

LABELS = {item[0]: Message(item[1]) for item in FINDING_KINDS}
_ALWAYS_FAILING = frozenset({"LEAK"})


class Ruling(StrEnum):
    PASSED = "PASSED"
    FAILED = "FAILED"
    NOT_PROVEN = "NOT_PROVEN"  # Nothing failed, but there are doubts.
    NOT_JUDGED = "NOT_JUDGED"  # Nothing was asked of the map, so it could not have failed.


@dataclass(frozen=True)
class Verdict:
    ruling: Ruling
    text: Message  # Such as "Failed: 1 leak, 2 traps".
    doubts: tuple[str, ...]  # Those of the map that could turn it.
    failing: frozenset[str]  # The kinds of finding that fail it.
    has_findings: bool

    @classmethod
    def of(
        cls,
        kinds: Sequence[str],
        marks: Sequence[MarkResult],
        doubts: tuple[str, ...],
        sealed: float,
        fail_on: Collection[str] = (),
        changes: tuple[int, int] = (0, 0),
    ) -> "Verdict":
        """Judge a map by the kind of each finding, and by its marks, play areas included.

        `sealed` is the area that seals take away, in square meters. `fail_on` has the kinds
        of finding that fail it besides leaks. `changes` are how many are new, and have gone.
        """
        failing = _ALWAYS_FAILING.union(fail_on)
        if any(mark.expect == "PLAY_AREA" for mark in marks):
            failing |= {"FALL"}
        # A doubt is that players get farther. That cannot take back what they must reach, and do.
        if marks and not fail_on and all(m.expect == "MUST_REACH" and m.passed for m in marks):
            doubts = ()
        found = summary(kinds)
        new, gone = changes
        if new or gone:
            news = Message("{count} new", count=new), Message("{count} gone", count=gone)
            found = joined([found, joined(compress(news, changes), ", ")], "; ")
        failed_marks = sum(not mark.passed for mark in marks)
        if failed_marks:
            found = joined([found, Message("failed marks: {count}", count=failed_marks)], "; ")
        if sealed:
            found = joined([found, Message("{area} sealed", area=square_meters(sealed))], "; ")
        if failed_marks or not failing.isdisjoint(kinds):
            ruling, text = Ruling.FAILED, Message("Failed: {found}", found=found)
        elif doubts:
            ruling, text = Ruling.NOT_PROVEN, Message("Not Proven: {found}", found=found)
        elif can_fail(len(marks), fail_on):
            ruling, text = Ruling.PASSED, Message("Passed: {found}", found=found)
        else:
            ruling = Ruling.NOT_JUDGED
            text = Message("Not judged, as nothing is marked: {found}", found=found)
        return cls(ruling, text, doubts, failing, bool(kinds))


def title(kind: str, number: int) -> Message:
    """Return what a finding is called in the panel and in the report alike, such as "Leak 2"."""
    return Message("{kind} {number}", kind=LABELS[kind], number=number)


def can_fail(mark_count: int, fail_on: Collection[str]) -> bool:
    """Return whether anything is asked of a map. With no marks there are no leaks."""
    return mark_count > 0 or not _ALWAYS_FAILING.issuperset(fail_on)


def square_meters(area: float) -> str:
    return f"{area:,.0f} m²" if area >= 100 else f"{round(area, 2):g} m²"


def playtested(aims: int) -> Message:
    return Message("{count:,} random aims found nothing more.", count=aims)


def summary(kinds: Iterable[str]) -> Message:
    """Return a count of each kind, such as "1 leak, 2 traps"."""
    counts = Counter(kinds)
    words = {
        "LEAK": (Message("1 leak"), Message("{count} leaks", count=counts["LEAK"])),
        "FALL": (Message("1 fall"), Message("{count} falls", count=counts["FALL"])),
        "TRAP": (Message("1 trap"), Message("{count} traps", count=counts["TRAP"])),
        "UNREACHED": (Message("{count} unreached", count=counts["UNREACHED"]),) * 2,
        "JUMP": (Message("1 jump"), Message("{count} jumps", count=counts["JUMP"])),
    }
    parts = [forms[counts[kind] > 1] for kind, forms in words.items() if counts[kind]]
    return joined(parts, ", ") if parts else Message("No findings")
