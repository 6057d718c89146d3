"""On which frames a shadow touches each obstacle."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bpy.types import Object, Scene

from ...core.errors import NoShadowError, ShadowReachError
from ...core.geometry import polygon
from ...core.jobs import Job
from ...core.shadow.contact import footprint_near, touches
from ...scene import roles
from ...scene.counters import work
from ...scene.evaluated_scene import EvaluatedScene, object_list
from ...scene.families import Family, read_families
from ..frames import frame_range, runs, sample
from ..objects import require_guide
from ..results import Contact
from ..storage import data_of
from . import guide as shadow_guide
from .compute import Fit, Setup, measure
from .storage import KIND


@dataclass(frozen=True)
class Findings:
    """For each frame and obstacle: whether the guide touches it, and whether the shadow does."""

    obstacles: list[Object]
    frames: range
    by_guide: list[set[int]]
    exactly: list[set[int]]

    def tally(self) -> tuple[int, int]:
        """On how many frames the guide touches something, and on how many the shadow does not."""
        touching = sum(map(bool, self.by_guide))
        return touching, touching - sum(map(bool, self.exactly))

    def contacts(self, exact: bool) -> list[Contact]:
        touched: list[list[int]] = [[] for _ in self.obstacles]
        for frame, hits in zip(self.frames, self.exactly if exact else self.by_guide, strict=True):
            for number in hits:
                touched[number].append(frame)
        return [
            Contact(obstacle, *run)
            for obstacle, frames in zip(self.obstacles, touched, strict=True)
            for run in runs(frames)
        ]


def can_test(guide: Object) -> bool:
    """Whether a guide follows a shadow from frame to frame."""
    data = data_of(guide)
    return data.kind == KIND and not data.shadow.swept


def find(
    guide: Object,
    obstacles: Object | Iterable[Object],
    frame_start: int | None,
    frame_end: int | None,
    exact: bool,
) -> Job[Findings]:
    """The exact test is costly, so it is made only if asked for."""
    require_guide(guide, KIND, writing=False)
    shadow_guide.refuse_swept(guide)
    scene = EvaluatedScene.of(guide, roles.GUIDE)
    listed = object_list(obstacles, roles.OBSTACLE)
    for obstacle in listed:
        scene.check(obstacle, roles.OBSTACLE)
    frames = frame_range(scene.original, frame_start, frame_end)
    solid: set[int] = set()

    def test() -> tuple[set[int], set[int]]:
        setup = Setup.from_guide(guide, scene)
        groups = [setup.casters, *([obstacle] for obstacle in listed)]
        casters, *others = read_families(scene, groups, setup.settings.ground)
        solid.update(number for number, family in enumerate(others) if family.meshes)
        try:
            return _touched(measure(setup, scene, casters), others, exact)
        except NoShadowError:
            return set(), set()

    found = yield from sample(scene, frames, test)
    if not solid:
        raise ShadowReachError(
            "The obstacles have no visible geometry; guides and the ground do not count. "
            "Choose or unhide meshes."
        )
    return Findings(listed, frames, [pair[0] for pair in found], [pair[1] for pair in found])


def _touched(fit: Fit, obstacles: Sequence[Family], exact: bool) -> tuple[set[int], set[int]]:
    ground = fit.shadow.ground
    shape = ground.from_world(fit.box.frame.to_world(fit.footprint()))
    by_guide, exactly = set(), set()
    for number, family in enumerate(obstacles):
        work["obstacles tested"] += 1
        footprint = footprint_near(family.meshes, ground, fit.box) if family.meshes else None
        if footprint is None or not touches(footprint, [shape[None]]):
            continue
        by_guide.add(number)
        # The guide holds the whole shadow, so what it does not touch needs no exact test.
        if exact and fit.shadow.cutoff:
            footprint = polygon.clip(footprint, *fit.shadow.cutoff)
        if exact and touches(footprint, fit.true_shadow.silhouette.triangles()):
            exactly.add(number)
    return by_guide, exactly


def store(guide: Object, findings: Findings, exact: bool) -> None:
    group = data_of(guide).shadow
    group.contacts.clear()
    for contact in findings.contacts(exact):
        run = group.contacts.add()
        run.obstacle = contact.obstacle
        run.first_frame, run.last_frame = contact.first_frame, contact.last_frame
    group.contact_frames, group.rejected_frames = findings.tally()


def add_markers(guide: Object, scene: Scene) -> int:
    """Mark where each stored run starts and ends. Returns how many markers are new."""
    markers = scene.timeline_markers
    existing = {(marker.name, marker.frame) for marker in markers}
    before = len(markers)
    for run in data_of(guide).shadow.contacts:
        if run.obstacle is None:
            continue
        ends = {run.last_frame: "End: ", run.first_frame: "Shadow: "}
        for frame, prefix in ends.items():
            marker = markers.new(prefix + run.obstacle.name, frame=frame)
            if (marker.name, frame) in existing:  # Compared after Blender has cut a long name.
                markers.remove(marker)
    return len(markers) - before
