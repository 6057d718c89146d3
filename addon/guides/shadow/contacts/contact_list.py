"""The contacts that a guide remembers, with how they were found."""

from bpy.types import Material, Object, Scene

from ....core.jobs import Job
from ....core.messages import Message, joined
from ....scene import roles
from ....scene.evaluated_scene import EvaluatedScene, ids_of
from ....scene.fingerprint import authored
from ....scene.stub_types import Rows
from ...base.frames import describe
from ...base.objects import require_source
from ...formats.properties import store_message
from ...formats.shadow import ContactRun
from ...formats.storage import data_of
from ...formats.versioning import FORMAT
from .. import stored_wholes
from ..compute import fingerprint
from ..results import Contact
from .search import ContactFrames, ContactQuery, find

OUTDATED = Message("The contacts are outdated: their inputs have changed. Find them again.")


def store(guide: Object, found: ContactFrames) -> None:
    data_of(guide).format = FORMAT
    stored = data_of(guide).shadow
    listed = found.contacts()
    other = found.guide_contacts() if found.query.exact else found.shadow_contacts()
    _store_runs(stored.contacts, listed)
    _store_runs(stored.other_contacts, [] if other == listed else other)
    stored.contact_frames, stored.rejected_frames, stored.missed_frames = found.tally()
    store_message(stored, "shade_frames", shade_note(found.in_shade))

    stored.obstacles.clear()
    for obstacle in found.targets.objects:
        stored.obstacles.add().object = obstacle
    stored_wholes.store(stored.obstacle_wholes, found.targets.brought)
    stored.contact_materials.clear()
    for material in found.targets.materials:
        stored.contact_materials.add().material = material
    stored.contact_start = found.frames[0]
    stored.contact_end = found.frames[-1]
    stored.contact_exact = found.query.exact
    stored.contact_substeps = found.query.substeps or 0
    stored.contact_inputs = _fingerprint(guide, EvaluatedScene.of(guide, roles.GUIDE))
    guide.update_tag(refresh={"OBJECT"})  # For its notice and its color to be looked at again.


def _store_runs(rows: Rows[ContactRun], contacts: list[Contact]) -> None:
    rows.clear()
    for contact in contacts:
        run = rows.add()
        run.obstacle = contact.obstacle
        run.first_frame = contact.first_frame
        run.last_frame = contact.last_frame


def stored_query(guide: Object) -> ContactQuery | None:
    """Return how its list was found. Format 1 did not keep that, and there may be no list."""
    stored = data_of(guide).shadow
    if stored.contact_frames < 0 or not stored.obstacles:
        return None
    return ContactQuery(
        [require_source(guide, row.object, roles.OBSTACLE) for row in stored.obstacles],
        stored.contact_start,
        stored.contact_end,
        stored.contact_exact,
        stored.contact_substeps or None,
        chosen_materials(guide),
        brought=stored_wholes.load(stored.obstacle_wholes),
    )


def chosen_materials(guide: Object) -> list[Material]:
    return [row.material for row in data_of(guide).shadow.contact_materials if row.material]


def shade_note(frames: list[int]) -> str:
    return Message("In shade on frames {frames}.", frames=describe(frames)) if frames else ""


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
    query = stored_query(guide)
    if query is None:
        return stored.contact_frames < 0
    found = yield from find(guide, query)
    listed = [
        Contact(run.obstacle, run.first_frame, run.last_frame)
        for run in stored.contacts
        if run.obstacle
    ]
    return listed == found.contacts()


def _fingerprint(guide: Object, scene: EvaluatedScene) -> str:
    data = data_of(guide)
    obstacles = (row.object for row in data.shadow.obstacles)
    names = [material.name for material in chosen_materials(guide)]
    return fingerprint(guide, scene, *obstacles, with_keys=data.baked, extra=names)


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
