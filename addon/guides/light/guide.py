"""Makes the object of a Light Map, and writes a map to it."""

from collections.abc import Mapping

import bpy
import numpy as np
from bpy.types import Light, Object, Scene

from ...core.errors import ShadowReachError
from ...core.floor.making import on_foot
from ...core.geometry.arrays import Array
from ...core.jobs import Job, run, stage
from ...core.light import routes
from ...core.messages import joined
from ...core.settings import scaled, values_of
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.fingerprint.values import Values
from ...scene.write.objects import assign, is_editable, place
from ..base import inputs
from ..base.notices import report
from ..base.objects import guides_in, new_guide, require_editable
from ..base.plans import Plan
from ..base.session import runtime
from ..formats.light import KIND
from ..formats.properties import load, save, store_message
from ..formats.storage import data_of
from ..formats.versioning import FORMAT
from . import tile_mesh
from .compute import Mapped, map_floor
from .floor import FloorFinder, walker
from .marks import Judged
from .results import LitFloor
from .settings import LightSettings, resolved

# Those of a lamp that a map depends on. Each type, and each version of Blender, has only some.
_LIGHT_VALUES = (
    *("energy", "color", "exposure", "normalize", "use_temperature", "temperature", "use_shadow"),
    *("use_custom_distance", "cutoff_distance", "shadow_soft_size", "use_soft_falloff"),
    *("spot_size", "spot_blend", "shape", "size", "size_y", "spread"),
)


def maps_in(scene: Scene) -> list[Object]:
    guides = (obj for obj in guides_in(scene) if is_editable(obj) and obj.type == "MESH")
    return [obj for obj in guides if data_of(obj).format <= FORMAT and data_of(obj).kind == KIND]


def from_arguments(given: Mapping[str, object]) -> tuple[LightSettings, EvaluatedScene]:
    """A light map is of the whole scene that is in use."""
    assert bpy.context.scene is not None
    scene = EvaluatedScene.of_scene(bpy.context.scene)
    return resolved(given, scene.meter), scene


def settings_of(guide: Object, meter: float) -> LightSettings:
    return resolved(load(data_of(guide).light, LightSettings), meter)


def stored_floor(guide: Object, meter: float) -> LitFloor:
    return tile_mesh.read(guide, settings_of(guide, meter), meter)


def remap(guide: Object, scene: EvaluatedScene) -> Job[Mapped]:
    """Map a guide's floor again, building on its last map if that is still known."""
    is_kept = scene.depsgraph.mode == "VIEWPORT"
    earlier = runtime().session(scene).memos.get(guide.session_uid) if is_kept else None
    settings = settings_of(guide, scene.meter)
    mapping = map_floor(settings, scene, guide, earlier if isinstance(earlier, Mapped) else None)
    mapped = yield from mapping
    if is_kept:
        runtime().session(scene).memos[guide.session_uid] = mapped
    return mapped


def last_map(guide: Object, scene: EvaluatedScene) -> Mapped:
    """Return the map of a guide that was just refreshed."""
    known = runtime().session(scene).memos.get(guide.session_uid)
    return known if isinstance(known, Mapped) else run(remap(guide, scene))


def add(mapped: Mapped, scene: EvaluatedScene) -> Plan[Object]:
    require_editable(scene)

    def apply() -> Object:
        guide = new_guide(scene, "Light Map", bpy.data.meshes.new("Light Map"), KIND)
        for channel in ("location", "rotation", "scale"):
            setattr(guide, f"lock_{channel}", (True,) * 3)
        save(data_of(guide).light, values_of(scaled(mapped.lit.settings, scene.meter)))
        write(guide, scene, mapped)
        runtime().session(scene).memos[guide.session_uid] = mapped
        return guide

    return Plan(apply)


def write(guide: Object, scene: EvaluatedScene, mapped: Mapped) -> None:
    data = data_of(guide)
    lit = mapped.lit
    place(guide, scene, np.eye(4), np.ones(3))
    rows = data.light.lamps_used
    if [row.object for row in rows] != lit.lamps:
        rows.clear()
        for lamp in lit.lamps:
            rows.add().object = lamp
    write_verdicts(guide, lit, mapped.marks, scene.meter)
    assign(data.light, "threshold", lit.settings.threshold)
    assign(data, "inputs", "" if lit.settings.period == "NOW" else fingerprint(guide, scene))
    report(guide, warning=joined(mapped.warnings))


def write_verdicts(guide: Object, lit: LitFloor, marks: list[Judged], meter: float) -> None:
    """Write the tiles, and all that follows from the threshold."""
    stored = data_of(guide).light
    tile_mesh.write(guide, lit, meter)
    assign(stored, "dark_area", lit.area(~lit.is_lit) * meter**2)
    assign(stored, "lit_area", lit.area(lit.is_lit) * meter**2)
    while len(stored.marks) > len(marks):
        stored.marks.remove(len(marks))
    for number, each in enumerate(marks):
        row = stored.marks[number] if number < len(stored.marks) else stored.marks.add()
        assign(row, "name", each.result.name)
        assign(row, "passed", each.result.passed)
        store_message(row, "outcome", each.outcome)


def fingerprint(guide: Object, scene: EvaluatedScene) -> str:
    """Return a hash of what a map over frames was made from."""
    own = scene.original
    roots = [obj for obj in own.objects if obj.type == "LIGHT"]
    frames = [str(own.frame_start), str(own.frame_end)]
    lights = [each for light in bpy.data.lights for each in _values_of(light)]
    stored = data_of(guide).light
    return inputs.fingerprint(
        stored, LightSettings, scene, roots, with_level=True, extra=frames + lights
    )


def _values_of(light: Light) -> list[str]:
    values = Values(light)
    values.add_animation()
    values.add(light, (name for name in _LIGHT_VALUES if hasattr(light, name)))
    return [str(each) for each in values.found]


def find_route(guide: Object, scene: EvaluatedScene, start: Array, end: Array) -> Job[Plan[None]]:
    """Plan to draw the darkest way between two points, which are in meters."""
    lit = stored_floor(guide, scene.meter)
    first, last = lit.tile_at(start), lit.tile_at(end)
    if first is None or last is None:
        raise ShadowReachError("Put both the selected object and the 3D cursor on the map's floor.")
    finder = FloorFinder(lit.settings, scene)
    linking = on_foot.linked(walker(finder.faces(finder.region), lit.settings), lit.surface)
    route = routes.darkest((yield from stage(linking, 0, 0.9)), lit.is_lit, first, last)
    if route is None:
        raise ShadowReachError(
            "There is no way there on foot. Raise Step, or choose another place."
        )
    return Plan(lambda: tile_mesh.store_route(guide, route))
