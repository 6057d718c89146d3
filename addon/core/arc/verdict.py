"""The game's rules, applied to flights that have stopped: for one arc or for thousands."""

import numpy as np

from ..floor import footing
from ..geometry.arrays import Array, least_of_each
from ..geometry.constants import UP, UPRIGHT
from ..geometry.faces import BLOCK
from ..geometry.flights import points_at, touch_times, velocities_at
from .engines import Engine, engine_of
from .stops import Cause, Launches, PointTest, Stops, World


def judge(
    stops: Stops,
    launches: Launches,
    world: World,
    engine: Engine,
    is_known: PointTest | None = None,
) -> None:
    """Apply the game's rules to flights that the engine's own procedure lets land.

    Landings that `is_known` picks out are of no interest, and are spared the work.
    """
    rules = world.rules
    _snap(stops, launches, world, engine)
    if is_known:
        upward = np.flatnonzero((stops.cause == Cause.VALID) & (stops.normal[2] > UPRIGHT))
        stops.refuse(upward[is_known(stops.feet[:, upward])], Cause.NOT_JUDGED)
    narrow = _judge_slope(stops, world, engine, np.ones(len(stops.time), bool))
    stops.refuse(np.flatnonzero(~rules.can_aim(launches.velocity[2])), Cause.AIM)
    _judge_surface(stops, world)
    rise = stops.feet[2] - launches.floor
    stops.refuse(np.flatnonzero(~rules.can_climb(rise) & (rise > 0)), Cause.TOO_HIGH)
    stops.refuse(np.flatnonzero(~rules.can_climb(rise)), Cause.TOO_LOW)
    stops.refuse(narrow, Cause.NARROW)
    engine.judge_body(stops, world)


def judge_places(world: World, feet: Array, normals: Array, faces: Array) -> Stops:
    """Return the verdicts on points of faces, for a flight that gets there by a legal aim."""
    engine = engine_of(world.rules)
    stops = Stops.on_faces(feet, normals, faces)
    # Only whether each is valid matters, so the slow test of the footing comes last. Only on a
    # steep face is it needed first: there it says how the body stands.
    _judge_surface(stops, world)
    is_steep = ~engine.accepts(normals[2], world.rules)
    stops.refuse(_judge_slope(stops, world, engine, is_steep), Cause.NARROW)
    engine.judge_place(stops, world)
    stops.refuse(_judge_slope(stops, world, engine, ~is_steep), Cause.NARROW)
    return stops


def _judge_slope(stops: Stops, world: World, engine: Engine, among: Array) -> Array:
    """Refuse steep ground. Return the flights among some whose ground lacks the footing."""
    rules = world.rules
    normals = stops.normal[:, among]
    stops.slope[among] = np.arccos(normals[2].clip(-1, 1)) * normals.any(axis=0)
    on_face = _on_faces(stops)
    on_face = on_face[among[on_face]]
    is_steep = ~engine.accepts(stops.normal[2], rules)
    narrow = np.empty(0, np.intp)
    upward = on_face[stops.normal[2, on_face] > UPRIGHT]
    if rules.back_faces != "SOLID":  # The back of a face is refused as that, however wide it is.
        upward = upward[world.solid.faces.normals[2, stops.face[upward]] > 0]
    if rules.footing and len(upward):
        # The slope across the footing counts, and not that of the one face.
        slopes = footing.slopes(world.solid, stops.feet[:, upward], stops.face[upward])
        level = engine.accepts(np.cos(slopes), rules)
        narrow = upward[np.isnan(slopes) & ~is_steep[upward]]
        stops.slope[upward] = np.where(
            np.isnan(slopes) | (is_steep[upward] & ~level), stops.slope[upward], slopes
        )
        stops.normal[:, upward[level & is_steep[upward]]] = UP[:, None]
        is_steep[upward] = ~level
        is_steep[narrow] = False
    stops.refuse(on_face[is_steep[on_face]], Cause.STEEP)
    return narrow


def _judge_surface(stops: Stops, world: World) -> None:
    """Refuse what the level's settings rule out as a place to land."""
    faces = world.solid.faces
    on_face = _on_faces(stops)
    face = stops.face[on_face]
    if world.rules.back_faces != "SOLID":
        is_back = faces.normals[2, face] * stops.normal[2, on_face] < 0
        stops.refuse(on_face[is_back], Cause.BACK_FACE)
    stops.refuse(on_face[faces.roles[face] == BLOCK], Cause.BLOCKER)
    stops.refuse(np.flatnonzero(world.keeps_out(stops.feet)), Cause.KEPT_OUT)
    stops.refuse(on_face[~world.permits(stops.feet[:, on_face], face)], Cause.UNLISTED)


def _on_faces(stops: Stops) -> Array:
    return np.flatnonzero((stops.cause == Cause.VALID) & (stops.face >= 0))


def _snap(stops: Stops, launches: Launches, world: World, engine: Engine) -> None:
    """A flight that comes near an anchor before it stops lands there."""
    if not world.anchors.size:
        return
    rules = world.rules
    centers = engine.anchor_centers(world.anchors)
    distances = np.linalg.norm(launches.start[:, :, None] - centers[:, None], axis=0)
    # The hand may be at an anchor itself, which must not hold every arc.
    farthest = np.linalg.norm(velocities_at(launches.velocity, rules.gravity, stops.time), axis=0)
    within = np.maximum(farthest, rules.speed) * stops.time + rules.anchor_radius
    flight, anchor = np.nonzero((distances > rules.anchor_radius) & (distances <= within[:, None]))
    start = launches.start[:, flight]
    velocity = launches.velocity[:, flight]
    times = touch_times(
        lambda pairs, points: points - centers[:, anchor[pairs]],
        start,
        velocity,
        rules.gravity,
        rules.anchor_radius,
        np.zeros(len(flight)),
        stops.time[flight],
    )
    first = least_of_each(flight, times)
    first = first[np.isfinite(times[first])]
    which = flight[first]
    stops.time[which] = times[first]
    stops.anchor[which] = anchor[first]
    stops.face[which] = -1
    stops.end[:, which] = points_at(
        start[:, first], velocity[:, first], rules.gravity, times[first]
    )
    stops.feet[:, which] = world.anchors[:, anchor[first]]
    stops.normal[:, which] = UP[:, None]
    stops.cause[which] = Cause.VALID
    stops.culprit[which] = -1
