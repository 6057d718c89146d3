"""Finds the lamps that light a map, and says what other light it leaves out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import ShadowReachError
from ...core.light.emitters import LUMINANCE, Emitter
from ...core.light.game_lamps import GameLamp, GodotLamp, UnityLamp
from ...core.messages import Message, joined, quoted
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.light_links import LightLinks
from ...scene.materials.looks import uses_nodes
from ...scene.participation import Participation
from ...scene.read.lamps import SceneLamp, instanced_lamps
from ..base.kind import GameLight
from .settings import LightSettings

MAX_LAMPS = 1000

_IN_GAME: dict[str, type[GameLamp]] = {"GODOT": GodotLamp, "UNITY": UnityLamp}
_BESIDE = 0.5  # Meters.
_REMEDY = Message("Add a Sun, point, spot or area lamp.")


@dataclass(frozen=True)
class MapLamp:
    owner: Object  # The lamp, or the object that instances it.
    emitter: Emitter
    linked_as: Object | None  # The lamp whose light and shadow linking count, if any do.

    def in_game(self) -> GameLight:
        lamp = self.emitter
        assert isinstance(lamp, GameLamp)
        cone = lamp.angle, lamp.blend
        light = lamp.color, lamp.intensity, lamp.range, *cone, lamp.has_shadow, lamp.softness
        return GameLight(self.owner.name, lamp.kind, lamp.matrix, *light)


def lamps_of(settings: LightSettings, scene: EvaluatedScene) -> tuple[list[MapLamp], list[str]]:
    """Return those that are on, as the settings' engine has them, and warnings."""
    present = list(_present(settings, scene))
    if not present:
        where = settings.lamps or scene.original
        raise ShadowReachError(
            '"{name}" has no lamp. {remedy}',
            name=where.name,
            remedy=joined([*other_light(scene, 0, []), _REMEDY]),
        )
    rule = Participation(scene)
    # A collection that is named counts even while it is off, as the night's lamps are by day.
    is_on = (lambda obj: not obj.hide_render) if settings.lamps else rule.is_rendered
    present = [each for each in present if is_on(each[0].owner) and not each[0].light.hide_render]
    if len(present) > MAX_LAMPS:
        raise ShadowReachError(
            "There are {count:,} lamps, and the limit is {limit:,}. Choose a collection as Lamps.",
            count=len(present),
            limit=MAX_LAMPS,
        )
    in_game = _IN_GAME.get(settings.engine)
    found = []
    areas, linked = set(), set()
    for lamp, matrix in present:
        own = scene.matrix(lamp.owner, roles.LAMP) if matrix is None else matrix
        emitter = lamp.emitter(scene, own)
        links = LightLinks(lamp.light)
        is_linked = not (links.blockers.is_everything and links.receivers.is_everything)
        if emitter.power <= 0:
            continue
        if in_game is None:
            found.append(MapLamp(lamp.owner, emitter, lamp.light if is_linked else None))
        elif emitter.kind == "AREA":
            areas.add(lamp.owner.name)
        else:
            emitter = in_game.of(replace(emitter, range=lamp.custom_distance(scene)))
            found.append(MapLamp(lamp.owner, emitter, None))
            linked.update([lamp.owner.name] * is_linked)
    warnings: list[str] = []
    if areas:
        text = Message(
            "The engine takes no area lamp, so {names} is left out. Use a spot.",
            names=quoted(sorted(areas)),
        )
        warnings.append(text)
    if linked:
        text = Message(
            "The engine takes no light linking, so {names} lights everything.",
            names=quoted(sorted(linked)),
        )
        warnings.append(text)
    return found, warnings


def _present(settings: LightSettings, scene: EvaluatedScene) -> Iterator[tuple[SceneLamp, Any]]:
    """Yield each lamp, on or off, and for an instance its matrix."""
    chosen = set(settings.lamps.all_objects) if settings.lamps else None
    objects = scene.layer.objects if chosen is None else scene.original.objects
    for obj in objects:
        if obj and obj.type == "LIGHT" and (chosen is None or obj in chosen):
            yield SceneLamp(obj, obj), None
    for lamp, matrix in instanced_lamps(scene, lambda obj: obj.type == "LIGHT"):
        if chosen is None or lamp.owner in chosen or lamp.light in chosen:
            yield lamp, matrix


def other_light(scene: EvaluatedScene, least: float, lamps: list[MapLamp]) -> list[str]:
    """Return a warning each for the world and for glowing meshes, if they give over a level."""
    found: list[str] = []
    world: Any = scene.original.world
    if world:
        glow = _glow(world) if uses_nodes(world) else float(LUMINANCE @ world.color)
        if math.pi * glow > least:
            found.append(
                Message(
                    "The world gives light too, up to {level:.2g}, and only lamps are mapped. "
                    "Set Ambient for it, or add a Sun.",
                    level=math.pi * glow,
                )
            )
    glows: dict[object, float] = {
        each: _glow(each) for each in bpy.data.materials if each.users and uses_nodes(each)
    }
    rule = Participation(scene)
    # A ball as large as the object gives this much, at 1 m from its surface.
    glowing = [
        obj.name
        for obj in (scene.layer.objects if any(glows.values()) else ())
        if obj and (glow := max((glows.get(s.material, 0) for s in obj.material_slots), default=0))
        if math.pi * glow / (1 + 2 * scene.meter / (max(obj.dimensions[:]) or 1e-9)) ** 2 > least
        if rule.is_rendered(obj) and not _has_lamp_beside(obj, lamps, scene)
    ]
    if glowing:
        text = Message(
            "Only lamps are mapped, and not the glow of {names}. Put a lamp there.",
            names=quoted(glowing, 3),
        )
        found.insert(0, text)
    return found


def _has_lamp_beside(obj: Object, lamps: list[MapLamp], scene: EvaluatedScene) -> bool:
    """Such a lamp stands for its glow, as with a torch's flame."""
    reach = _BESIDE + max(obj.dimensions[:]) / scene.meter
    origin = np.array(obj.matrix_world.translation) / scene.meter
    local = (lamp.emitter for lamp in lamps if lamp.emitter.kind != "SUN")
    return any(math.dist(lamp.position, origin) <= reach for lamp in local)


def _glow(block: Any) -> float:
    """Return about how bright a material or a world is. A texture counts as white."""
    brightest = 0.0
    for node in block.node_tree.nodes:
        if node.type in {"EMISSION", "BACKGROUND", "BSDF_PRINCIPLED"} and node.outputs[0].is_linked:
            prefix = "Emission " * (node.type == "BSDF_PRINCIPLED")
            color, strength = (node.inputs[prefix + name] for name in ("Color", "Strength"))
            shade = 1 if color.is_linked else LUMINANCE @ np.array(color.default_value[:3])
            brightest = max(
                brightest, shade * (1 if strength.is_linked else strength.default_value)
            )
    return brightest
