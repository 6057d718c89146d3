"""A figure walks past a curb, steps, a wall and parked cars. When does its shadow touch a car?

blender -b --python samples/street.py -- [FOLDER]
"""

import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # Blender does not add it.

from samples import figure, stage

FRAMES = 200


def add_car(name: str, x: float, y: float, color: stage.Triple) -> Any:
    car = stage.block(name, (-1.7, -0.8, 0.2), (1.7, 0.8, 0.8), color)
    car.location = (x, y, 0)
    parts = [stage.block("Cabin", (-1.1, -0.7, 0.8), (0.7, 0.7, 1.3), (0.1, 0.14, 0.18))]
    for axle in (-1.1, 1.1):
        low = (axle - 0.28, -0.84, 0)
        high = (axle + 0.28, 0.84, 0.5)
        parts.append(stage.block("Wheels", low, high, (0.02, 0.02, 0.02)))
    for part in parts:
        part.parent = car
    return car


def add_sidewalk() -> None:
    """A curb, and behind it two steps up to a wall."""
    stone = (0.55, 0.52, 0.47)
    stage.block("Curb", (-6, 0.7, 0), (3.2, 4, 0.12), (0.42, 0.42, 0.42))
    stage.block("Step", (-6, 1.15, 0.12), (3.2, 4, 0.27), stone)
    stage.block("Top Step", (-6, 1.45, 0.27), (3.2, 4, 0.42), stone)
    stage.block("Wall", (-6, 1.75, 0.42), (3.2, 2, 1.6), (0.7, 0.6, 0.45))


def main() -> None:
    api = stage.find_api()
    stage.new_file()
    scene = stage.context.scene
    scene.frame_end = FRAMES
    stage.block("Road", (-30, -30, -0.2), (40, 30, 0), (0.3, 0.3, 0.31))
    for x in range(-9, 24, 3):
        stage.block("Line", (x, -1.5, 0), (x + 1.5, -1.35, 0.002), (0.9, 0.9, 0.85))
    add_sidewalk()
    cars = [
        add_car("Red Car", 5.5, 2.1, (0.6, 0.04, 0.03)),
        add_car("Blue Car", 10.5, 2.0, (0.03, 0.15, 0.6)),
        add_car("White Car", 8, -3.4, (0.8, 0.8, 0.8)),
    ]
    walker = figure.walker(FRAMES)
    sun = stage.add_sun((1, 2, -0.8))
    stage.add_camera((3.9, -3.6, 2.9), (2.3, 1.0, 0.55), lens=38)

    bounds = api.add_shadow_bounds(walker, sun, fit="SUN", land_on="SCENE")
    for label, exact in (("box", False), ("true shadow", True)):
        contacts = api.find_contacts(bounds, cars, exact=exact)
        for car in cars:
            runs = [f"{c.first_frame}-{c.last_frame}" for c in contacts if c.obstacle == car]
            print(f"The {label} touches {car.name} on frames: {', '.join(runs) or 'none'}")

    scene.frame_set(19)
    path = stage.save("street")
    bounds.shadow_reach.shadow.thickness = 0.02
    api.refresh(bounds)
    bounds.data.materials.append(stage.material((0.05, 0.7, 1), alpha=0.07, glow=1))
    stage.render(path, [bounds])


if __name__ == "__main__":
    main()
