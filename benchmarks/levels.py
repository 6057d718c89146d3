"""The scenes that are timed."""

import math
from typing import Any

import numpy as np

from samples import public_scenes, shapes, stage

DUNGEON_FLOOR = (16.83, 0.97, 10.0)
TOWN_ROAD = (-20.0, -15.8, 5.182)


def blob(side: int = 1000) -> Any:
    """A lumpy ball of side x side vertices, which a Wave modifier deforms."""
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, side), np.linspace(0.01, np.pi - 0.01, side))
    radius = 1 + 0.05 * np.sin(7 * u) * np.sin(9 * v)
    unit = np.dstack([np.cos(u) * np.sin(v), np.sin(u) * np.sin(v), np.cos(v)])
    obj = shapes.sheet("Blob", unit * radius[:, :, None])
    obj.modifiers.new("Wave", "WAVE").height = 0.2
    return obj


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
        angle, distance = rng.uniform(0, 2 * math.pi), 2 + 190 * math.sqrt(rng.random())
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
            hut.location, hut.rotation_euler.z = (x, y, 0), rng.uniform(0, 3)


def load(name: str) -> bool:
    """Bring in a public scene, or else report that its case is skipped."""
    if path := public_scenes.find(name):
        public_scenes.bring_in(path)
    else:
        print(f"| {name} | | | skipped: it is not in ${public_scenes.VARIABLE} | |")
    return path is not None
