"""Which lamp a shadow is cast by. It is chosen once, and the guide stores it."""

import math
from collections.abc import Callable, Sequence

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.messages import quoted
from ...scene import roles
from ...scene.checks import require
from ...scene.evaluated_scene import EvaluatedScene, ids_of
from ...scene.participation import Participation
from ...scene.read import lamps
from ...scene.read.lamps import SceneLamp, is_lamp, is_sun
from ..formats.shadow import ShadowData
from ..formats.storage import scene_data

_OUTSHINES = 10  # How many times the Sun's light another lamp must put on the casters.
_MOST_TRIED = 64  # Lamps, for what shades the casters from them.

LitShare = Callable[[SceneLamp], float]


def selected(scene: EvaluatedScene) -> list[Object]:
    """Return the lamps that are selected, by name."""
    rule = Participation(scene)
    lights = (lamp.light for lamp in lamps.real_lamps(scene))
    chosen = [
        obj for obj in lights if obj.select_get(view_layer=scene.layer) and rule.is_shown(obj)
    ]
    return sorted(chosen, key=lambda obj: obj.name)


def candidates(scene: EvaluatedScene, named: Object | None) -> list[SceneLamp]:
    """Return the lamps to choose from: those that are asked for, or else all that throw shadows."""
    named = _asked_for(scene) if named is None else named
    if named is not None:
        return _lamps_of(named, scene)
    rule = Participation(scene)
    real = lamps.real_lamps(scene)
    # Looking through the instances is slow, and in vain if the file's one light is in plain use.
    is_alone = len(bpy.data.lights) == len(real) == 1 and not real[0].why_no_shadow(scene, rule)
    every = real if is_alone else real + [lamp for lamp, _ in lamps.instanced_lamps(scene)]
    if not every:
        raise ShadowReachError("There is no Sun, point or spot lamp. Add a Sun.")
    # Of equals the first is taken, so those in view go first.
    every.sort(key=lambda lamp: (not rule.is_shown(lamp.owner), lamp.owner.name))
    return [lamp for lamp in every if not lamp.why_no_shadow(scene, rule)] or every


def strongest(
    among: Sequence[SceneLamp], scene: EvaluatedScene, middle: Array, lit_share: LitShare
) -> SceneLamp:
    """Return the strongest Sun, unless another lamp far outshines it on the casters.

    `middle` is that of the casters, and `lit_share` gives the part of them that a lamp reaches.
    """

    def unshaded(lamp: SceneLamp) -> float:
        """The renderers measure the distance in Blender units, whatever the unit scale."""
        distance = math.dist(places[lamp], middle) * scene.meter
        return lamp.power(scene) / (4 * math.pi * max(distance, 1e-6) ** 2)

    best = _strongest_sun([lamp for lamp in among if is_sun(lamp.light)], scene)
    others = [lamp for lamp in among if not is_sun(lamp.light)]
    if not others and best:
        return best
    has_instances = any(lamp.owner != lamp.light for lamp in others)
    instanced = dict(lamps.instanced_lamps(scene)) if has_instances else {}
    places = {
        lamp: np.nan_to_num(instanced[lamp] if lamp in instanced else lamp.matrix(scene))[:3, 3]
        for lamp in others
    }
    others.sort(key=unshaded, reverse=True)
    to_beat = _OUTSHINES * best.power(scene) * lit_share(best) if best else 0.0
    # Shade only takes light away, so once a lamp could not win unshaded, none of the rest can.
    for lamp in others[:_MOST_TRIED]:
        if unshaded(lamp) <= to_beat:
            break
        if (light := unshaded(lamp) * lit_share(lamp)) > to_beat:
            best, to_beat = lamp, light
    return best or others[0]


def stored_lamp(stored: ShadowData, owner: Object) -> SceneLamp | None:
    """Return a guide's lamp, or None if an instance has been picked for it since."""
    if is_lamp(owner):
        return SceneLamp(owner, owner)
    if stored.instanced_light and stored.light_instancer == owner:
        return SceneLamp(owner, stored.instanced_light, stored.light_copy)
    return None


def stored_values(lamp: SceneLamp) -> dict[str, object]:
    """Return what a guide stores to say which of an instance's lamps it has."""
    is_instanced = lamp.owner != lamp.light
    return {
        "light_instancer": lamp.owner if is_instanced else None,
        "instanced_light": lamp.light if is_instanced else None,
        "light_copy": lamp.copy,
    }


def _asked_for(scene: EvaluatedScene) -> Object | None:
    """Return the selected lamp, the active one of several, or else the panel's."""
    chosen = selected(scene)
    if scene.layer.objects.active in chosen:
        return scene.layer.objects.active
    picked = scene_data(scene.original).sun
    if picked and (picked in chosen or (not chosen and scene.original in picked.users_scene)):
        return picked
    if len(chosen) > 1:
        raise ShadowReachError(
            "Several lamps are selected: {names}. Select or name the one to use.",
            names=quoted(obj.name for obj in chosen),
        )
    return chosen[0] if chosen else None


def _lamps_of(named: Object, scene: EvaluatedScene) -> list[SceneLamp]:
    """Return the lamp itself, the lamps that it instances, or the instances of a prefab's lamp."""
    require(named, Object, roles.LAMP)
    is_in_use = named.session_uid in ids_of(scene.layer.objects) and not scene.is_disabled(named)
    if is_lamp(named) and is_in_use:
        return [SceneLamp(named, named)]
    placed = [lamp for lamp, _ in lamps.instanced_lamps(scene) if named in (lamp.owner, lamp.light)]
    return placed or [SceneLamp(named, named)]


def _strongest_sun(suns: Sequence[SceneLamp], scene: EvaluatedScene) -> SceneLamp | None:
    if len(suns) < 2:
        return suns[0] if suns else None
    rule = Participation(scene)
    ranks = {sun: (sun.power(scene), rule.is_shown(sun.owner)) for sun in suns}
    best = [sun for sun in suns if ranks[sun] == max(ranks.values())]
    if len({sun.light for sun in best}) > 1:
        raise ShadowReachError(
            "There are several Suns of one strength: {names}. Select or pick the one to use.",
            names=quoted(sun.owner.name for sun in best),
        )
    return best[0]
