"""Timing, memory and reporting for the cases."""

import importlib
import re
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from tools.extension import MODULE

api: Any = importlib.import_module(MODULE).api
context: Any = bpy.context


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def median_time(
    work: Callable[[], Any], repeats: int, before: Callable[[int], object] = lambda _: None
) -> tuple[float, Any]:
    """The median seconds, and the last result. `before` is not timed."""
    times = []
    for repeat in range(repeats):
        before(repeat)
        seconds, result = timed(work)
        times.append(seconds)
    return statistics.median(times), result


@contextmanager
def handler_times() -> Iterator[list[float]]:
    """The seconds spent in our handler, for each depsgraph update."""
    marks: list[float] = []
    spent: list[float] = []
    queue: list[Any] = bpy.app.handlers.depsgraph_update_post
    queue.insert(0, lambda *_: marks.append(time.perf_counter()))
    queue.append(lambda *_: spent.append(time.perf_counter() - marks[-1]))
    try:
        yield spent
    finally:
        del queue[0], queue[-1]


def megabytes(field: str) -> float:
    """VmRSS is the process's memory now, and VmHWM its peak. NaN where there is no /proc."""
    status = Path("/proc/self/status")
    found = re.search(rf"{field}:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(found[1]) / 1024 if found else float("nan")


def extra_megabytes(work: Callable[[], Any]) -> float:
    reset = Path("/proc/self/clear_refs")
    if reset.exists():
        reset.write_text("5")
    before = megabytes("VmRSS")
    work()
    return megabytes("VmHWM") - before


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:,.1f} s"


def report(work: str, ours: float, baseline: float | None, outcome: str, met: bool | None) -> None:
    beside = "" if baseline is None else duration(baseline)
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"| {work} | {duration(ours)} | {beside} | {outcome} | {verdict} |", flush=True)


def report_speedup(work: str, ours: float, baseline: float, target: float | None) -> None:
    ratio = baseline / ours
    outcome = f"{ratio:.3g}x" if ratio < 100 else f"{ratio:,.0f}x"
    outcome += f", target {target:g}x" if target else ""
    report(work, ours, baseline, outcome, ratio >= target if target else None)


def agree(same: bool, what: str) -> None:
    if not same:
        raise AssertionError(f"We and the baseline disagree on {what}.")
