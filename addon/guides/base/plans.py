"""Changes to the file that are worked out first, and then made whole or not at all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ...core import interrupts
from ...core.jobs import Job, in_turn
from ...scene.write.new_data import NewData

T = TypeVar("T")


@dataclass(frozen=True)
class Plan(Generic[T]):
    """A change that is worked out but not yet made.

    `write` makes it. That refuses nothing, because the job has checked all that could go wrong.
    Call `commit`, unless you are in another plan's `write`.

    A `write` that is cut short is run again once its new objects are removed. It is not
    `repeatable` if it deletes an object that it needs.
    """

    write: Callable[[], T]
    repeatable: bool = True

    def commit(self) -> T:
        """Make the change in one step that an interrupt cannot split."""
        if self.repeatable:
            return interrupts.finish(self.write, before_retry=NewData().remove)
        with interrupts.postponed():
            return self.write()

    def then(self, follow_up: Callable[[T], object]) -> "Plan[None]":
        """Return a plan that makes this change, and hands its result to `follow_up`."""

        def write() -> None:
            follow_up(self.write())

        return Plan(write, self.repeatable)


def all_or_nothing(jobs: Sequence[Job[Plan[T]]]) -> Job[Plan[list[T]]]:
    """Make one plan of several jobs. If any of them is refused, there is nothing to commit."""
    plans = yield from in_turn(jobs)
    return Plan(lambda: [plan.write() for plan in plans], all(plan.repeatable for plan in plans))
