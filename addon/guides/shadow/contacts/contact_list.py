"""The contacts that a guide remembers, with how they were found."""

from bpy.types import Object, Scene

from ....core.jobs import Job
from ....core.messages import Message, joined
from ....scene import roles
from ....scene.evaluated_scene import EvaluatedScene, ids_of
from ....scene.fingerprint import authored
from ...base.objects import require_source
from ...formats.storage import data_of
from ..compute import fingerprint
from .search import ContactFrames, find

OUTDATED = Message("The contacts are outdated: their inputs have changed. Find them again.")


def store(guide: Object, findings: ContactFrames, exact: bool) -> None:
    stored = data_of(guide).shadow
    stored.contacts.clear()
    for contact in findings.contacts(exact):
        run = stored.contacts.add()
        run.obstacle = contact.obstacle
        run.first_frame = contact.first_frame
        run.last_frame = contact.last_frame
    stored.contact_frames, stored.rejected_frames, stored.missed_frames = findings.tally()
    stored.obstacles.clear()
    for obstacle in findings.obstacles:
        stored.obstacles.add().object = obstacle
    stored.contact_start = findings.frames[0]
    stored.contact_end = findings.frames[-1]
    stored.contact_exact = exact
    stored.contact_substeps = findings.substeps or 0
    stored.contact_inputs = _fingerprint(guide, EvaluatedScene.of(guide, roles.GUIDE))
    guide.update_tag(refresh={"OBJECT"})  # For its notice and its color to be looked at again.


def obstacles_of(guide: Object, scene: Scene) -> list[Object]:
    """Return those that it was last tested against, less any that were deleted."""
    remembered = [row.object for row in data_of(guide).shadow.obstacles if row.object]
    present = set(ids_of(scene.objects).tolist()) if remembered else set()
    return [obj for obj in remembered if obj.session_uid in present]


def summary(touching: int, rejected: int, missed: int) -> Message:
    """Return how the guide and the true shadow compare, from `ContactFrames.tally`."""
    if not touching and not missed:
        return Message("Neither the guide nor the shadow touches anything.")
    return joined(
        [
            Message(
                "The exact test rejects {rejected} of the guide's {count} contact frames.",
                rejected=rejected,
                count=touching,
            ),
            Message("The guide misses the shadow's contact on {count} frames.", count=missed),
        ]
    )


def has_same_inputs(guide: Object, scene: EvaluatedScene) -> bool:
    """Return whether the list is current, or there is none.

    A list of format 1 does not say how it was made, so it is outdated.
    """
    stored = data_of(guide).shadow
    return stored.contact_frames < 0 or authored.matches(
        stored.contact_inputs, _fingerprint(guide, scene)
    )


def is_still_found(guide: Object) -> Job[bool]:
    stored = data_of(guide).shadow
    if stored.contact_frames < 0:
        return True
    if not stored.obstacles:  # Format 1 did not keep them.
        return False
    obstacles = [require_source(guide, row.object, roles.OBSTACLE) for row in stored.obstacles]
    ends = (stored.contact_start, stored.contact_end)
    exact = stored.contact_exact
    findings = yield from find(
        guide, obstacles, *ends, exact=exact, substeps=stored.contact_substeps or None
    )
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
