"""Knight.glb and his shadow on ferrari.glb, a car of 359,000 triangles in 51 meshes."""

import math
import os
import statistics
from itertools import count
from typing import Any

import bpy
import numpy as np

from samples import materials, stage
from samples.ray_judge import Meshes, judge
from tools.extension import inner

from . import levels
from .harness import agree, api, context, megabytes, report, timed

_PLACEMENTS = 40
_STEP = 0.0015  # Meters, between the judge's rays.
_SEED = int(os.environ.get("SHADOW_REACH_SEED", "2026"))


def _scene() -> tuple[Any, Any, Any] | None:
    """The Knight, the car and the Sun, on the town's road."""
    names = "levels/town/town_model.gltf", "models/ferrari.glb", "models/Knight.glb"
    if not all(map(levels.load, names)):
        return None
    knight, car = bpy.data.objects["Rig"], bpy.data.objects["RootNode"]
    knight.rotation_mode = car.rotation_mode = "XYZ"
    knight.location = levels.TOWN_ROAD
    car.location = np.add(levels.TOWN_ROAD, (1, 2, 0)).tolist()
    car.rotation_euler.z = math.pi / 2
    return knight, car, stage.add_sun((0.4, 0.7, -0.6))


def car_frames() -> None:
    if not (made := _scene()):
        return
    knight, car, sun = made
    wheel = bpy.data.objects["tire"]
    guides = [api.add_shadow_bounds(knight, sun, land_on=way) for way in ("PLANE", "SCENE")]
    frames = count(1)

    def frame_time(guide: Any) -> float:
        for each in guides:
            each.shadow_reach.shadow.live = each == guide
        context.view_layer.update()
        return statistics.median(
            timed(lambda: context.scene.frame_set(next(frames) % 32))[0] for _ in range(9)
        )

    def contact_time() -> float:
        frame_time(None)
        seconds, found = timed(lambda: api.find_contacts(guides[1], wheel, 1, 100, exact=True))
        agree([(run.first_frame, run.last_frame) for run in found] == [(1, 100)], "the contacts")
        return seconds / 100

    # In turns, so that a busy moment of the machine slows all alike.
    turns = [(*map(frame_time, guides), contact_time()) for _ in range(7)]
    plane, scene, contact = np.median(turns, axis=0)
    for title, ours, most in (
        ("A live frame of Knight.glb with his shadow on ferrari.glb", scene, 8),
        ("A frame of exact contacts there", contact, 3),
    ):
        outcome = f"{ours / plane:.1f}x the time, target {most}x"
        report(f"{title}, beside `PLANE`", ours, plane, outcome, ours <= most * plane)

    # In turns, a fence across his shadow, and the car.
    x, y, z = levels.TOWN_ROAD
    corners = [
        (x - 4, y + 0.8, z),
        (x + 4, y + 0.8, z),
        (x + 4, y + 0.8, z + 8),
        (x - 4, y + 0.8, z + 8),
    ]
    fence = materials.card(materials.chain_link(100), corners, "Fence")

    def fence_and_car() -> tuple[float, float]:
        fence.delta_location.z, car.delta_location.z = 0, 100
        through_fence = frame_time(guides[1])
        fence.delta_location.z, car.delta_location.z = 100, 0
        return through_fence, frame_time(guides[1])

    fenced, on_car = np.median([fence_and_car() for _ in range(7)], axis=0)
    outcome = f"{fenced / on_car:.1f}x the time, target 2x"
    report(
        "A live frame through a chain-link fence, beside one on the car",
        fenced,
        on_car,
        outcome,
        fenced <= 2 * on_car,
    )

    for frame, x in ((0, 0), (32, 1)):
        car.delta_location.x = x
        car.keyframe_insert("delta_location", frame=frame)
    work = inner("scene.counters").work
    frame_time(guides[1])
    for frame in range(32):  # So that each part has been in the light.
        context.scene.frame_set(frame)
    work.clear()
    plane, scene = np.median([list(map(frame_time, guides)) for _ in range(7)], axis=0)
    built, memory = work["ray trees built"], megabytes("VmHWM")
    outcome = f"{scene / plane:.1f}x the time, {built} trees built, {memory:.0f} MB in all"
    report("The live frame while the car moves", scene, plane, outcome, not built and memory < 1024)


def solid_materials() -> None:
    """What it costs to read materials in a scene that has no see-through one."""
    if not (made := _scene()):
        return
    knight, car, sun = made
    car.location.z += 100
    api.add_shadow_bounds(knight, sun)
    meshes = {mesh: list(mesh.materials) for mesh in bpy.data.meshes}
    frames = count(1)

    def frame_time(has_materials: bool) -> float:
        for mesh, own in meshes.items():
            for slot, material in enumerate(own):
                mesh.materials[slot] = material if has_materials else None
        context.view_layer.update()
        return statistics.median(
            timed(lambda: context.scene.frame_set(next(frames) % 32))[0] for _ in range(32)
        )

    ours, bare = np.median([(frame_time(True), frame_time(False)) for _ in range(5)], axis=0)
    title = "A live frame of Knight.glb in the town, beside the same with no materials"
    report(title, ours, bare, f"{ours / bare:.2f}x the time", None)


def car_accuracy() -> None:
    """Judge boxes, contacts and the lit share at random placements. It takes some minutes."""
    if not (made := _scene()):
        return
    knight, car, sun = made
    context.view_layer.update()
    ours = {*knight.children_recursive, *car.children_recursive}
    level = Meshes(obj for obj in context.visible_objects if obj not in ours)
    on_car = Meshes(car.children_recursive)
    guide = api.add_shadow_bounds(knight, sun, live=False)
    random = np.random.default_rng(_SEED)

    def place(down: float, heading: float, back: float, aside: float) -> None:
        """Put the Knight `back` toward the Sun from the car's edge."""
        sun.rotation_euler = (0, math.radians(down - 90), heading)
        x, y = math.cos(heading), math.sin(heading)
        back += min(2.26 / max(abs(x), 1e-6), 1.13 / max(abs(y), 1e-6))
        knight.location = np.add(car.location[:], (-x * back - y * aside, x * aside - y * back, 0))

    def verdict(step: float) -> Any:
        context.view_layer.update()
        return judge(Meshes(knight.children_recursive), sun, level, on_car, step)

    def touches() -> bool:
        frame = context.scene.frame_current
        return bool(api.find_contacts(guide, bpy.data.objects["tire"], frame, frame, exact=True))

    errors: list[Any] = []
    shares, contacts, seconds = [], [], []
    while len(errors) < _PLACEMENTS:
        knight.rotation_euler.z = random.uniform(0, 2 * math.pi)
        context.scene.frame_set(int(random.integers(1, 24)))
        light = random.uniform(20, 55), random.uniform(0, 2 * math.pi)
        aside = random.uniform(-1.3, 1.3)
        place(*light, random.uniform(0.6, 1.6), aside)
        if not verdict(0.05).area_on_obstacle:  # A house shades him, or his shadow falls short.
            continue
        theirs = verdict(_STEP)
        spent, shadow = timed(lambda: api.measure_shadow(knight, sun, thickness=0))
        sides = [*(shadow.size / 2 - shadow.center), *(shadow.size / 2 + shadow.center)]
        errors.append(sides - np.append(-theirs.points.min(axis=0), theirs.points.max(axis=0)))
        shares.append(abs(shadow.lit_share - theirs.lit_share))
        seconds.append(spent)

        # Contacts are hardest where they begin. Walk away to there, and judge on both sides.
        near, far = 0.6, 9.0
        for _ in range(10):
            place(*light, middle := (near + far) / 2, aside)
            near, far = (middle, far) if touches() else (near, middle)
        for back in (near - 0.05, far):
            place(*light, back, aside)
            contacts.append((touches(), verdict(_STEP).area_on_obstacle))

    within, short = np.mean(np.abs(errors) <= 0.01), np.mean(np.less(errors, -0.01))
    outcome = f"{within:.1%} within 1 cm, {short:.1%} short, target 95%"
    report(
        "The box's sides, beside a grid of rays",
        statistics.median(seconds),
        None,
        outcome,
        bool(within >= 0.95),
    )
    report("The lit share there", 0, None, f"off by {max(shares):.3f} at most", None)
    unseen = sum(is_found and not area for is_found, area in contacts)
    missed = 1e4 * max((area for is_found, area in contacts if not is_found), default=0)
    outcome = (
        f"{unseen} of {len(contacts)} that it does not see; the largest miss is {missed:.2f} cm²"
    )
    report(
        "Contacts where they begin, beside that grid", 0, None, outcome, not unseen and missed <= 5
    )
