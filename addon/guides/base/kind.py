"""What every kind of guide can do. Code outside a kind's folder goes through this interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, Generic, TypeVar

from bpy.types import Object

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.jobs import Job
from ...core.messages import Message
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.fingerprint.authored import matches
from ..formats.properties import SettingsGroup
from ..formats.storage import SceneData, data_of
from .frames import describe, sample
from .keying import Baked
from .lines import Lines
from .plans import Plan
from .session import Watch

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Collider:
    """What an engine's naming rules need to know of a guide."""

    mesh: Object  # What it is the collider of.
    is_box: bool


@dataclass(frozen=True)
class GameLight:
    """A lamp as an engine is to have it, in meters and radians."""

    name: str
    kind: str  # SUN, POINT or SPOT.
    matrix: Array  # (3, 4). It shines along -Z.
    color: tuple[float, ...]  # Linear.
    intensity: float  # Its strongest color's light level, at 1 m.
    range: float
    angle: float  # A spot's whole opening.
    blend: float
    has_shadow: bool
    softness: float  # The engine's own value for the edge of a spot.


class Script(StrEnum):
    """A run-time script. Its value is the end of the name of its settings file."""

    SENSOR = "light"
    TELEPORT = "teleport"


class Kind(ABC):
    """The least that a guide is: an object of ours that can be shown and exported."""

    name: ClassVar[str]  # As in `storage.KIND_ITEMS`.
    object_types: ClassVar[frozenset[str]]
    script: ClassVar[Script] = Script.TELEPORT  # The one that a game needs with it.
    brings_lamps: ClassVar[bool] = False  # To an engine that takes them, in place of its shape.

    def lines(self, guide: Object, style: SceneData) -> Iterator[Lines]:
        """Yield what the overlay draws of the object as it stands."""
        return iter(())

    def collider(self, guide: Object, scene: EvaluatedScene) -> Collider | None:
        """Return how it collides, or None for a guide that is not meant as a collider."""
        return None

    def casters(self, guide: Object, scene: EvaluatedScene) -> list[Object]:
        """Return the character that it moves with, and can be exported with."""
        return []

    def replay(
        self,
        guide: Object,
        scene: EvaluatedScene,
        played: EvaluatedScene,
        copies: Mapping[Object, Object],
        frames: range,
    ) -> Job[Array]:
        """Return its (N, 4, 4) world matrices as copies of its `casters` move in another scene."""
        raise NotImplementedError

    def level_parts(self, guide: Object) -> dict[Object, str]:
        """Return the objects that an engine needs for this guide to hold, each with a helper's
        role.
        """
        return {}

    def game_settings(self, guide: Object, scene: EvaluatedScene) -> dict[str, object]:
        """Return the values that its script takes, in meters, if it has any."""
        return {}

    def lamps(
        self, guide: Object, scene: EvaluatedScene, engine: str
    ) -> tuple[list[GameLight], list[str]]:
        """Return the lamps that it brings, and warnings about those that the engine cannot take."""
        raise NotImplementedError

    def vouches_for(self, guide: Object, scene: EvaluatedScene) -> list[Object]:
        """Return the objects that are outdated whenever this guide is."""
        return []

    @abstractmethod
    def shown_as(self, guide: Object) -> Object | None:
        """Return the guide whose panel appears when this one is selected."""


class ComputedKind(Kind):
    """A guide that is worked out from the scene, by settings of its own."""

    # Whether its panel keeps showing it when nothing related to it is selected.
    stays_in_view: ClassVar[bool] = False

    @abstractmethod
    def stored(self, guide: Object) -> SettingsGroup:
        """Return its settings, sources and results."""

    @abstractmethod
    def sources(self, guide: Object) -> list[Object | None]:
        """Return the objects that it is made from. None stands for one that was deleted."""

    @abstractmethod
    def refresh(self, guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
        """Work it out again. The plan returns the guide, or the object that took its place."""

    @abstractmethod
    def changed_inputs(self, guide: Object, scene: EvaluatedScene) -> str:
        """Return a message if what it keeps was made from other inputs.

        This never changes the frame.
        """

    @abstractmethod
    def wrong_answer(self, guide: Object, scene: EvaluatedScene) -> Job[str]:
        """Return a message if the object, as it would be exported, is not the answer."""

    def wrong_findings(self, guide: Object) -> Job[str]:
        """Return a message if what was found with it, such as contacts, would not be found now."""
        yield 1.0
        return ""

    def is_over_frames(self, guide: Object) -> bool:
        """Return whether it was made once for a range of frames, and is shipped as it stands."""
        return data_of(guide).baked

    def status(self, guide: Object, scene: EvaluatedScene) -> str | None:
        """Return one word for its answer, for a check to list, if the kind has such words."""
        return None

    def is_offshoot(self, guide: Object) -> bool:
        """Return whether it was made from another guide, which the panel would rather show."""
        return False

    def shown_as(self, guide: Object) -> Object | None:
        return guide


class LiveKind(ComputedKind, Generic[Answer]):
    """A guide that is quick enough to follow every edit, and whose motion can be baked."""

    def is_live(self, guide: Object) -> bool:
        return bool(self.stored(guide).live)

    @abstractmethod
    def evaluate(self, guide: Object, scene: EvaluatedScene) -> tuple[Answer, Watch]:
        """Return its answer now, and what that depends on. Nothing is written."""

    @abstractmethod
    def write(self, guide: Object, scene: EvaluatedScene, answer: Answer) -> None:
        """Give the object that answer."""

    def write_cheaply(self, guide: Object, scene: EvaluatedScene, answer: Answer) -> bool:
        """In a heavy drag, write what is cheap and leave the rest to `stand_in_lines`.

        False if this kind has no cheaper way than `write`.
        """
        return False

    @abstractmethod
    def clear(self, guide: Object, error: ShadowReachError) -> None:
        """Take its shape away, and say why it has no answer."""

    @abstractmethod
    def shows_answer(self, guide: Object, scene: EvaluatedScene) -> bool:
        """Return whether the object, with its keys and constraints, is the answer on this frame."""

    @abstractmethod
    def fingerprint(self, guide: Object, scene: EvaluatedScene) -> str:
        """Return a hash of its inputs on all frames. See `inputs`."""

    def keeps_results(self, guide: Object) -> bool:
        """Return whether it holds anything that was worked out over frames, and
        so can be outdated.
        """
        return data_of(guide).baked

    def changed_inputs(self, guide: Object, scene: EvaluatedScene) -> str:
        data = data_of(guide)
        if data.baked and data.inputs and not matches(data.inputs, self.fingerprint(guide, scene)):
            return Message("The keys are outdated: their inputs have changed. Bake again.")
        return ""

    def wrong_answer(self, guide: Object, scene: EvaluatedScene) -> Job[str]:
        data = data_of(guide)
        if not data.baked:
            is_right = self.shows_answer(guide, scene)
            return "" if is_right else Message("It is outdated, or was moved. Refresh it.")
        frames = range(data.frame_start, data.frame_end + 1)
        right = yield from sample(scene, frames, lambda: self.shows_answer(guide, scene))
        wrong = [frame for frame, good in zip(frames, right, strict=True) if not good]
        if wrong:
            return Message(
                "The keys are outdated on frames {frames}. Bake again.", frames=describe(wrong)
            )
        return ""

    def can_bake(self, guide: Object) -> bool:
        return True

    @abstractmethod
    def bake(self, guide: Object, scene: EvaluatedScene, frames: range) -> Job[Plan[Baked]]:
        """Work out its keys on these frames."""

    def answer_lines(self, answer: Answer, style: SceneData) -> Iterator[Lines]:
        """Yield what the overlay draws of a live answer, besides the object.

        Like the answer, these lines and those below are in meters.
        """
        return iter(())

    def resting_lines(self, answer: Answer, style: SceneData) -> Iterator[Lines]:
        """Yield what else it draws once the scene is at rest, because that is slow to work out."""
        return iter(())

    def stand_in_lines(self, answer: Answer) -> Iterator[Lines]:
        """Yield what is drawn in place of the object after `write_cheaply`."""
        return iter(())
