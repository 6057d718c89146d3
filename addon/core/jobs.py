"""Long work that can show progress and be canceled.

A job is a generator. It yields the share of its work that is done, from 0 to 1, and returns its
result. It never changes the file: a job that has something to write returns a Plan. So closing a
job early, or an error in it, leaves everything as it was.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TypeVar

T = TypeVar("T")

Job = Generator[float, None, T]


def run(job: Job[T], on_progress: Callable[[float], object] | None = None) -> T:
    """Run a job to its end, and return its result."""
    with closing(job):
        while True:
            try:
                done = next(job)
            except StopIteration as end:
                result: T = end.value
                return result
            if on_progress:
                on_progress(done)


def stage(job: Job[T], start: float, end: float) -> Job[T]:
    """Run a job inside a longer one, whose progress it takes from `start` to `end`."""
    with closing(job):
        while True:
            try:
                done = next(job)
            except StopIteration as stop:
                result: T = stop.value
                return result
            yield start + (end - start) * done


def in_turn(jobs: Sequence[Job[T]]) -> Job[list[T]]:
    """Run jobs one after another, each with an equal share of the progress."""
    results = []
    for number, job in enumerate(jobs):
        results.append((yield from stage(job, number / len(jobs), (number + 1) / len(jobs))))
    return results
