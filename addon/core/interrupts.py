"""Keeps Ctrl+C from splitting a step that must be done whole."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

T = TypeVar("T")

# Those whose handlers commonly raise: Ctrl+C, a request to end, and a script's own time limit.
_SIGNALS = [each for each in signal.Signals if each.name in {"SIGINT", "SIGTERM", "SIGALRM"}]


@contextmanager
def postponed() -> Iterator[None]:
    """Hold back the signals that Python handles until the block is over.

    Use it around calls that run Blender's handlers too: those print an exception, and carry on.
    """
    received: list[int] = []
    handlers = {number: signal.getsignal(number) for number in _SIGNALS}
    held = [number for number, handler in handlers.items() if callable(handler)]
    try:
        with suppress(ValueError):  # Off the main thread, where no signal is handled.
            for number in held:
                signal.signal(number, lambda number, _: received.append(number))
        yield
    finally:
        with suppress(ValueError):
            for number in held:
                signal.signal(number, handlers[number])
        for each in received:
            signal.raise_signal(each)


def finish(step: Callable[[], T], before_retry: Callable[[], object] = lambda: None) -> T:
    """Run a short step to its end, and only then let an interrupt through.

    A debugger or a console can raise KeyboardInterrupt with no signal to hold back. The step is
    then run again from its start, so it must be safe to repeat.
    """
    with postponed():
        try:
            return step()
        except KeyboardInterrupt:
            before_retry()
            step()
            raise
