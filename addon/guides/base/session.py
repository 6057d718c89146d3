"""All that we keep in memory between calls.

There is one Runtime, made at registration and dropped at unregistration. Its sessions point into
Blender's data, so they are forgotten on undo and on loading, and are built again on demand.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import bpy
from bpy.types import Object, Scene

from ...core.geometry.arrays import Array
from ...core.geometry.boxes import reach_into
from ...scene.depsgraph_changes import Changes
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.fingerprint.authored import Cache
from ...scene.index.level_index import LevelIndex
from ...scene.materials.reader import MaterialReader

REST_SECONDS = 0.2  # With no update for this long, slow things may be drawn.

# The evaluated objects' hashes, the state of the rule for what counts, and the unit scale.
Layout = tuple[list[int], object, float]


@dataclass
class Watch:
    """What a live guide's last answer depended on. Objects are given by their `session_uid`."""

    objects: set[int]
    # Whatever comes to descend from these matters too.
    roots: set[int] = field(default_factory=set)
    # So does any geometry in one of these. Each is the inside of some (K, 4) planes.
    spaces: list[Array] = field(default_factory=list)

    def meets(self, boxes: Array) -> bool:
        """Return whether any of (6, N) boxes reaches into its spaces."""
        if boxes.shape[1] > 8:
            return any(reach_into(boxes[:3], boxes[3:], planes).any() for planes in self.spaces)
        # The usual edit moves one object, and for that numpy's overhead is all of the time.
        for x0, y0, z0, x1, y1, z1 in boxes.T.tolist():
            for planes in self._listed:
                for a, b, c, d in planes:
                    if (
                        not a * (x1 if a > 0 else x0)
                        + b * (y1 if b > 0 else y0)
                        + c * (z1 if c > 0 else z0)
                        >= -d
                    ):
                        break
                else:
                    return True
        return False

    @cached_property
    def _listed(self) -> list[list[list[float]]]:
        return [planes.tolist() for planes in self.spaces]


@dataclass
class Session:
    """What is known of one scene, in the view layer that its guides follow."""

    scene: EvaluatedScene
    index: LevelIndex | None = None
    materials: MaterialReader | None = None
    guides: list[Object] = field(default_factory=list)
    # What takes part, and the unit scale: the scene's own updates matter only if these change.
    # None until the first update has been heard.
    layout: Layout | None = None
    new_guides: set[int] = field(default_factory=set)  # Made since the last update.
    cutters: frozenset[int] = frozenset()
    cut: frozenset[int] = frozenset()  # The objects that may have been using them.
    # By the guide's `session_uid`. A live guide with no watch is recomputed at the next update.
    watches: dict[int, Watch] = field(default_factory=dict)
    answers: dict[int, object] = field(default_factory=dict)
    # What a guide keeps of one answer, to be quicker with the next.
    memos: dict[int, object] = field(default_factory=dict)
    without_results: set[int] = field(default_factory=set)  # So no edit can outdate them.
    seconds: dict[int, float] = field(default_factory=dict)  # What each last took to work out.
    # Guides that are written when the drag ends.
    deferred: set[int] = field(default_factory=set)
    authored: Cache = field(default_factory=dict)  # For the fingerprints of inputs.
    # For the panels: the revision at which each map was last tested, and its notice then.
    notices: dict[int, tuple[int, str]] = field(default_factory=dict)
    section: tuple[int, float, Array] | None = None  # A slice's revision, height and lines.
    revision: int = 0  # Grows with every update.
    updated_at: float = 0  # By `time.monotonic`.
    held_back: set[int] = field(default_factory=set)  # Live guides that the user has tried to move.

    @property
    def is_at_rest(self) -> bool:
        return time.monotonic() > self.updated_at + REST_SECONDS


@dataclass
class Runtime:
    # Makes sure that edits are reported from now on. Nothing may be cached without that.
    listen: Callable[[], None]
    sessions: dict[int, Session] = field(default_factory=dict)  # By the scene's `session_uid`.
    has_guides: bool | None = None  # In the whole file. None if that is not known.
    idle_updates: int = 0  # Since an index was last asked for.
    pauses: int = 0  # How many jobs are holding live guides still while they change the frame.
    # Set while the frame handler gathers what other add-ons' handlers did.
    gather: Callable[..., object] | None = None

    def session(self, scene: EvaluatedScene) -> Session:
        """Return the scene's session, started afresh if it was for another view layer."""
        uid = scene.original.session_uid
        known = self.sessions.get(uid)
        if known is None or known.scene != scene:
            for deleted in self.sessions.keys() - {each.session_uid for each in bpy.data.scenes}:
                del self.sessions[deleted]
            known = self.sessions[uid] = Session(scene)
        return known

    def known_session(self, scene: Scene) -> Session | None:
        return self.sessions.get(scene.session_uid)

    def index(self, scene: EvaluatedScene) -> LevelIndex:
        """Return the index of the scene's geometry.

        A render's is not kept: its edits are not reported.
        """
        if scene.depsgraph.mode != "VIEWPORT":
            return LevelIndex(scene, self.materials(scene))
        materials = self.materials(scene)
        session = self.session(scene)
        if session.index is None or session.index.meter != scene.meter:
            session.index = LevelIndex(scene, materials)
        return session.index

    def materials(self, scene: EvaluatedScene) -> MaterialReader:
        """Return the reader of the scene's materials, which is kept as the index is."""
        if scene.depsgraph.mode != "VIEWPORT":
            return MaterialReader(scene)
        self.listen()
        self.idle_updates = 0
        session = self.session(scene)
        session.materials = session.materials or MaterialReader(scene)
        return session.materials

    def forget_unsaved_images(self) -> None:
        """A script may have changed their pixels, and Blender reports that to nobody."""
        for session in self.sessions.values():
            if session.materials and session.materials.images.unsaved:
                session.materials.update(Changes(images=session.materials.images.unsaved.copy()))

    def expect_guides(self) -> None:
        self.listen()
        self.has_guides = True

    def forget(self) -> None:
        self.sessions.clear()
        self.has_guides = None


_runtime: Runtime | None = None


def runtime() -> Runtime:
    assert _runtime is not None, "Shadow & Reach is not registered"
    return _runtime


def is_started() -> bool:
    return _runtime is not None


def replace(new: Runtime | None) -> None:
    global _runtime
    _runtime = new
