"""On which frames a shadow touches each obstacle."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import NoShadowError, ShadowReachError
from ...core.geometry import polygon
from ...core.geometry.arrays import Array
from ...core.jobs import Job
from ...core.messages import Message
from ...core.shadow.contact import footprint_near, touches
from ...core.shadow.fitting import Box
from ...core.shadow.projection import Ground
from ...scene import roles
from ...scene.counters import work
from ...scene.evaluated_scene import EvaluatedScene, object_list
from ...scene.families import Family, read_families
from ...scene.write.keyframes import split_scale
from ..frames import frame_range, runs, sample
from ..objects import require_guide, require_source
from ..results import Contact
from ..storage import data_of
from . import guide as shadow_guide
from .compute import Fit, Setup, fingerprint, measure
from .storage import KIND

OUTDATED = Message("The contacts are outdated: their inputs have changed. Find them again.")


@dataclass(frozen=True)
class Findings:
    """For each frame and obstacle: whether the guide touches it, and whether the shadow does."""

    obstacles: list[Object]
    frames: range
    by_guide: list[set[int]]
    exactly: list[set[int]]

    def tally(self) -> tuple[int, int]:
        """On how many frames the guide touches something, and on how many the shadow does not."""
        pairs = zip(self.by_guide, self.exactly, strict=True)
        return sum(map(bool, self.by_guide)), sum(bool(a and not b) for a, b in pairs)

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
        casters, *others = read_families(scene, groups, [setup.settings.ground])
        solid.update(number for number, family in enumerate(others) if family.meshes)
        for family in others:
            family.refuse_broken()
        try:
            fit = measure(setup, scene, casters)
        except NoShadowError:
            fit = None
        if data_of(guide).baked:
            by_guide = _touching(_keyed_box(guide, scene), None, others)
        else:
            by_guide = _touching(fit.box, fit.footprint(), others) if fit else set()
        return by_guide, _in_shadow(fit, others) if fit and exact else set()

    found = yield from sample(scene, frames, test)
    if not solid:
        raise ShadowReachError(
            "The obstacles have no visible geometry; guides and the ground do not count. "
            "Choose or unhide meshes."
        )
    return Findings(listed, frames, [pair[0] for pair in found], [pair[1] for pair in found])


def _keyed_box(guide: Object, scene: EvaluatedScene) -> Box | None:
    """A baked guide is tested where its keys put it, because that is what the game gets."""
    (pose,), (size,) = split_scale(scene.matrix(guide, roles.GUIDE)[None])
    return Box(Ground(pose[:3, 3], pose[:3, :3].T), np.abs(size)) if size.any() else None


def _touching(box: Box | None, outline: Array | None, obstacles: Sequence[Family]) -> set[int]:
    """The obstacles that a collider would say touch this box, or the prism in it."""
    if box is None:
        return set()
    shape, touched = box.footprint if outline is None else outline, set()
    for number, family in enumerate(obstacles):
        work["obstacles tested"] += 1
        footprint = footprint_near(family.meshes, box.frame, box) if family.meshes else None
        if footprint is not None and touches(footprint, [shape[None]]):
            touched.add(number)
    return touched


def _in_shadow(fit: Fit, obstacles: Sequence[Family]) -> set[int]:
    exactly = set()
    for number, family in enumerate(obstacles):
        footprint = (
            footprint_near(family.meshes, fit.shadow.ground, fit.box) if family.meshes else None
        )
        if footprint is not None and fit.shadow.cutoff:
            footprint = polygon.clip(footprint, *fit.shadow.cutoff)
        if footprint is not None and touches(footprint, fit.true_shadow.silhouette.triangles()):
            exactly.add(number)
    return exactly


def store(guide: Object, findings: Findings, exact: bool) -> None:
    stored = data_of(guide).shadow
    stored.contacts.clear()
    for contact in findings.contacts(exact):
        run = stored.contacts.add()
        run.obstacle = contact.obstacle
        run.first_frame, run.last_frame = contact.first_frame, contact.last_frame
    stored.contact_frames, stored.rejected_frames = findings.tally()
    stored.obstacles.clear()
    for obstacle in findings.obstacles:
        stored.obstacles.add().object = obstacle
    stored.contact_start, stored.contact_end = findings.frames[0], findings.frames[-1]
    stored.contact_exact = exact
    stored.contact_inputs = _fingerprint(guide, EvaluatedScene.of(guide, roles.GUIDE))
    guide.update_tag(refresh={"OBJECT"})  # For its notice to be looked at again.


def has_same_inputs(guide: Object, scene: EvaluatedScene) -> bool:
    """True with no list. A list of format 1 does not say how it was made, so it is outdated."""
    stored = data_of(guide).shadow
    return stored.contact_frames < 0 or stored.contact_inputs == _fingerprint(guide, scene)


def are_still_found(guide: Object) -> Job[bool]:
    if (stored := data_of(guide).shadow).contact_frames < 0:
        return True
    obstacles = [require_source(guide, row.object, roles.OBSTACLE) for row in stored.obstacles]
    exact = stored.contact_exact
    findings = yield from find(guide, obstacles, stored.contact_start, stored.contact_end, exact)
    listed = [(run.obstacle, run.first_frame, run.last_frame) for run in stored.contacts]
    return listed == [(c.obstacle, c.first_frame, c.last_frame) for c in findings.contacts(exact)]


def _fingerprint(guide: Object, scene: EvaluatedScene) -> str:
    data = data_of(guide)
    obstacles = (row.object for row in data.shadow.obstacles)
    return fingerprint(guide, scene, *obstacles, with_keys=data.baked)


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
