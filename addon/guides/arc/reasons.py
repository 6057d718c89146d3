"""Says why an arc has its verdict, in the terms of the engine that judged it."""

import math

from bpy.types import Object

from ...core.arc.engines import engine_of
from ...core.arc.landing import Landing
from ...core.arc.rules import Rules
from ...core.arc.stops import Cause
from ...core.messages import Message, joined
from ...scene.index.obstacles import SceneObstacles

_BY_SHAPE = {Cause.STEEP, Cause.NARROW, Cause.NO_ROOM, Cause.RISING, Cause.BACK_FACE}


def can_stand_on(name: str) -> Message:
    return Message('The player can stand on "{name}".', name=name)


def snaps_to(name: str) -> Message:
    return Message('It snaps to the anchor "{name}".', name=name)


def lands_on_nothing(rules: Rules) -> Message:
    engine = engine_of(rules).label
    return Message("It hits nothing, so {engine} lands it at height 0.", engine=engine)


def clutter_of(cause: Cause, row: int | None, obstacles: SceneObstacles) -> Object | None:
    """Return the object that a refusal is about, if another scatters it, as ground does grass."""
    if row is None or cause not in _BY_SHAPE or obstacles.owner(row).instance_type == "COLLECTION":
        return None
    source = obstacles.source(row)
    return None if source == obstacles.owner(row) else source


def ignore_hint(name: str, scatterer: str) -> Message:
    return Message(
        'If "{name}", which "{scatterer}" scatters, is only for looks, put it in Ignore.',
        name=name,
        scatterer=scatterer,
    )


def explain(landing: Landing, rules: Rules, obstacles: SceneObstacles, anchor: str = "") -> Message:
    row = landing.owner if landing.culprit is None else landing.culprit
    name = anchor if row is None else obstacles.source(row).name
    engine = engine_of(rules).label
    reason = (
        _valid(landing, rules, name)
        if landing.cause is Cause.VALID
        else refusal(landing.cause, landing.slope, rules, name)
    )
    if clutter := clutter_of(landing.cause, row, obstacles):
        reason = joined([reason, ignore_hint(clutter.name, obstacles.owner(row or 0).name)])
    if landing.passed is None:
        return reason
    wall = obstacles.source(landing.passed).name
    return joined(
        [reason, Message('{engine} passes through a wall of "{name}".', engine=engine, name=wall)]
    )


def _valid(landing: Landing, rules: Rules, name: str) -> Message:
    engine = engine_of(rules).label
    if landing.anchor is not None:
        return snaps_to(name)
    if landing.owner is None:
        return lands_on_nothing(rules)
    if not rules.can_stand(math.cos(landing.slope)):  # type: ignore[arg-type]
        return Message(
            '{engine} lands on any face, even this wall of "{name}".', engine=engine, name=name
        )
    moved = math.dist(landing.end, landing.feet)
    if moved > 0.1 + rules.radius:
        return Message(
            '{engine} puts the player on "{name}", {distance:.2g} m from the arc\'s end.',
            engine=engine,
            name=name,
            distance=moved,
        )
    return can_stand_on(name)


def refusal(cause: Cause, slope: float, rules: Rules, name: str) -> Message:
    """Return a cause in words. `name` is the object that it is about."""
    match cause:
        case Cause.HEAD_BLOCKED:
            return Message('"{name}" is between the head and the hand.', name=name)
        case Cause.BALL_BLOCKED:
            return Message('The arc\'s ball overlaps "{name}" at the hand.', name=name)
        case Cause.GAVE_UP:
            return Message(
                "Godot gives up after {way:.3g} m.", way=engine_of(rules).longest_way(rules)
            )
        case Cause.RISING:
            return Message('Godot\'s capsule meets "{name}" while it is still rising.', name=name)
        case Cause.NO_FLOOR:
            return Message(
                'Godot\'s capsule stops at "{name}", with no floor just under it.', name=name
            )
        case Cause.NO_NAVMESH:
            return Message('Unreal finds no navmesh near this point of "{name}".', name=name)
        case Cause.STEEP:
            return _steep(slope, rules, name)
        case Cause.NARROW:
            return Message('"{name}" is narrower here than the footing.', name=name)
        case Cause.AIM:
            return Message(
                "The aim is above the limit of {limit:.3g}°.", limit=math.degrees(rules.max_pitch)
            )
        case Cause.BACK_FACE:
            return Message(
                'It hits a back face of "{name}". Flip its normals, or set Back Faces to Solid.',
                name=name,
            )
        case Cause.BLOCKER:
            return Message('"{name}" is a blocker here.', name=name)
        case Cause.KEPT_OUT:
            return Message("The player would stand inside an Empty that is a blocker.")
        case Cause.UNLISTED:
            return Message(
                '"{name}" is not in the Allowed collection, nor of a Floor material.', name=name
            )
        case Cause.TOO_HIGH:
            return Message('"{name}" is higher than Max Rise allows.', name=name)
        case Cause.TOO_LOW:
            return Message('"{name}" is lower than Max Drop allows.', name=name)
        case Cause.NO_ROOM:
            return Message('The body would touch "{name}".', name=name)
        case Cause.BURIED:
            return Message(
                'The player would stand inside "{name}". If that is a room, flip its normals.',
                name=name,
            )
        case _:
            return Message("The arc hits nothing in its flight.")


def _steep(slope: float, rules: Rules, name: str) -> Message:
    if abs(slope - math.pi / 2) < 0.01:
        return Message('It hits a wall of "{name}".', name=name)
    if slope > math.pi / 2:
        return Message('It hits the underside of "{name}".', name=name)
    return Message(
        '"{name}" slopes {slope:.1f}°, and the limit is {limit:.3g}°.',
        name=name,
        slope=math.degrees(slope),
        limit=math.degrees(rules.max_slope),
    )
