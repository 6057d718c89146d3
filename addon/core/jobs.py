"""Long work as a generator of progress. A job writes last, so closing it early changes nothing."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from typing import TypeVar

T = TypeVar("T")

# Yields the share that is done, from 0 to 1, and returns the result.
Job = Generator[float, None, T]

# What a job that writes yields once, when nothing but the writing is left.
READY = 2.0


def run(job: Job[T], on_progress: Callable[[float], object] | None = None) -> T:
    with closing(job):
        while True:
            try:
                done = next(job)
            except StopIteration as end:
                result: T = end.value
                return result
            if on_progress:
                on_progress(min(done, 1.0))


def stage(job: Job[T], start: float, end: float) -> Job[T]:
    """A job as one stretch of a longer one."""
    with closing(job):
        while True:
            try:
                done = next(job)
            except StopIteration as stop:
                result: T = stop.value
                return result
            yield start + (end - start) * min(done, 1.0)


def together(jobs: Sequence[Job[T]]) -> Job[list[T]]:
    """Several jobs as one: none writes until all are READY."""
    with ExitStack() as stack:
        for number, job in enumerate(jobs):
            stack.enter_context(closing(job))
            while (done := next(job)) != READY:
                yield (number + done) / len(jobs)
        return [run(job) for job in jobs]
