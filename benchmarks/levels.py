"""The scenes that are timed."""

import math
import sys
from typing import Any

import numpy as np

from samples import public_scenes, shapes, stage

DUNGEON_FLOOR = (16.83, 0.97, 10.0)
ZDM2_FLOOR = (15.443, -16.341, -2.016)
HALL_FLOOR = (0.89, -4.43, 0.04)
TOWN_ROAD = (-20.0, -15.8, 5.182)
STARTS = {
    "dungeon.obj": DUNGEON_FLOOR,
    "zdm2.glb": ZDM2_FLOOR,
    "hall.glb": HALL_FLOOR,
    "town/town_model.gltf": TOWN_ROAD,
    "garage.blend": (-1.2, -1.55, 0.01),
    "torch_dungeon.blend": (0.0, 0.0, 0.0),
    "platformer.blend": (0.68, -4.98, 0.0),
}


def blob(side: int = 1000) -> Any:
    """A lumpy ball of side x side vertices, which a Wave modifier deforms."""
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, side), np.linspace(0.01, np.pi - 0.01, side))
    radius = 1 + 0.05 * np.sin(7 * u) * np.sin(9 * v)
    unit = np.dstack([np.cos(u) * np.sin(v), np.sin(u) * np.sin(v), np.cos(v)])
    obj = shapes.sheet("Blob", unit * radius[:, :, None])
    obj.modifiers.new("Wave", "WAVE").height = 0.2
    return obj


def car(side: int) -> Any:
    """A closed, rounded body 4.2 by 1.8 by 1.3 m, of side x side vertices."""
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, side), np.linspace(0, np.pi, side))
    unit = np.dstack([np.cos(v), np.cos(u) * np.sin(v), np.sin(u) * np.sin(v)])
    squared_off = unit / np.linalg.norm(unit, 4, axis=2, keepdims=True)
    return shapes.sheet("Car", squared_off * (2.1, 0.9, 0.65))


def hills(x: Any, y: Any) -> Any:
    return 0.8 * np.sin(x / 7) * np.sin(y / 9)


def terrain(side: float, count: int) -> Any:
    return shapes.grid(count, side, "Terrain", hills)


def scatter(count: int) -> Any:
    """Icospheres of 42 vertices, instanced on random points."""
    points = np.random.default_rng(0).uniform((-200, -200, 1), (200, 200, 5), (count, 3))
    return shapes.scatter(points.tolist(), "IcoSphere", Subdivisions=2)


def crates(count: int) -> list[Any]:
    """A floor, and crates that each have a mesh of their own, clear of the origin."""
    stage.block("Floor", (-200, -200, -1), (200, 200, 0), (0.3, 0.3, 0.3))
    first = stage.block("Crate", (-0.5, -0.5, 0), (0.5, 0.5, 1), (0.4, 0.3, 0.1))
    made = [first, *(stage.add(f"Crate {n}", first.data.copy()) for n in range(count - 1))]
    rng = np.random.default_rng(0)
    for crate in made:
        angle = rng.uniform(0, 2 * math.pi)
        distance = 2 + 190 * math.sqrt(rng.random())
        crate.location = (distance * math.cos(angle), distance * math.sin(angle), 0)
        crate.rotation_euler.z = angle
    return made


def outdoors(side: float) -> None:
    """Hills with a rock or a hut for each 100 square meters."""
    terrain(side, round(side / 2) + 1)
    rng = np.random.default_rng(0)
    for _ in range(round(side * side / 100)):
        x, y = rng.uniform(-side / 2 + 3, side / 2 - 3, 2)
        width, depth, height = rng.uniform((0.5, 0.5, 1), (2.5, 2.5, 9))
        if math.hypot(x, y) > 5:
            hut = stage.block("Hut", (-width, -depth, -1), (width, depth, height), (0.4, 0.4, 0.4))
            hut.location = (x, y, 0)
            hut.rotation_euler.z = rng.uniform(0, 3)


def load(name: str) -> bool:
    """Bring in a public scene, or else report that its case is skipped."""
    path = public_scenes.find(name)
    if path:
        public_scenes.bring_in(path)
    else:
        print(f"| {name} | | | skipped: it is not in ${public_scenes.VARIABLE} | |")
    return path is not None


def with_start(name: str) -> tuple[Any, dict[str, Any]]:
    """Bring in a real level. Return a start on its floor, and the settings that its map needs."""
    if not load(f"levels/{name}"):
        sys.exit()
    start = stage.add("Start", None, STARTS[name])
    if "town" not in name:
        return start, {}
    region = stage.add("Region", None, STARTS[name])  # The town is 2 km wide.
    region.scale = (40, 40, 40)
    return start, {"region": region}


def rooms(count: int) -> None:
    """One mesh of count x count roofed rooms, 6 m wide, with doors. The first has no roof."""
    points: list[stage.Triple] = []

    def panel(x: tuple[float, float], y: tuple[float, float], low: float, high: float) -> None:
        points.extend(
            [(x[0], y[0], low), (x[1], y[1], low), (x[1], y[1], high), (x[0], y[0], high)]
        )

    for i, j in np.ndindex(count + 1, count + 1):
        x = 6.0 * i
        y = 6.0 * j
        for z in (0, 3) if i or j else (0,):
            if i < count and j < count:
                points.extend([(x, y, z), (x + 6, y, z), (x + 6, y + 6, z), (x, y + 6, z)])
        for start, end, low in ((0, 2.4, 0), (2.4, 3.6, 2.1), (3.6, 6, 0)):
            if i < count:
                panel((x + start, x + end), (y, y), low * (0 < j < count), 3)
            if j < count:
                panel((x, x), (y + start, y + end), low * (0 < i < count), 3)
    shapes.mesh("Rooms", points, np.arange(len(points)).reshape(-1, 4).tolist())


def plain(side: float) -> None:
    """One flat quad."""
    corners = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    shapes.mesh("Plain", (np.array(corners) * side / 2).tolist(), [(0, 1, 2, 3)])


def huts(side: float) -> None:
    """A plain with a hut every 10 m."""
    plain(side)
    for x, y in np.ndindex(round(side / 10), round(side / 10)):
        hut = stage.block("Hut", (-2, -2, 0), (2, 2, 3), (0.4, 0.4, 0.4))
        hut.location = (10 * x + 5 - side / 2, 10 * y + 5 - side / 2, 0)


def islands(count: int) -> None:
    """count x count squares of 2 m, with 6 m between them."""
    square = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    places = np.array([(8 * x, 8 * y, 0) for x, y in np.ndindex(count, count)])
    points = (places[:, None] + square).reshape(-1, 3)
    shapes.mesh("Islands", points.tolist(), np.arange(len(points)).reshape(-1, 4).tolist())
