"""A figure walks past parked cars. On which frames does its shadow touch each of them?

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
        low, high = (axle - 0.28, -0.84, 0), (axle + 0.28, 0.84, 0.5)
        parts.append(stage.block("Wheels", low, high, (0.02, 0.02, 0.02)))
    for part in parts:
        part.parent = car
    return car


def main() -> None:
    api = stage.find_api()
    stage.new_file()
    scene = stage.context.scene
    scene.frame_end = FRAMES
    stage.block("Road", (-30, -30, -0.2), (40, 30, 0), (0.3, 0.3, 0.31))
    for x in range(-9, 24, 3):
        stage.block("Line", (x, 6, 0), (x + 1.5, 6.15, 0.002), (0.9, 0.9, 0.85))
    cars = [
        add_car("Red Car", 4.5, 3.1, (0.6, 0.04, 0.03)),
        add_car("Blue Car", 10.5, 3.0, (0.03, 0.15, 0.6)),
        add_car("White Car", 8, -3.4, (0.8, 0.8, 0.8)),
    ]
    walker, sun = figure.walker(FRAMES), stage.add_sun((0.9, 1.5, -1))
    stage.add_camera((5.5, -4.6, 5), (4.6, 1.3, 0.3), lens=40)

    bounds = api.add_shadow_bounds(walker, sun, fit="SUN")
    for label, exact in (("box", False), ("true shadow", True)):
        contacts = api.find_contacts(bounds, cars, exact=exact)
        for car in cars:
            runs = [f"{c.first_frame}-{c.last_frame}" for c in contacts if c.obstacle == car]
            print(f"The {label} touches {car.name} on frames: {', '.join(runs) or 'none'}")

    scene.frame_set(54)
    path = stage.save("street")
    bounds.shadow_reach.shadow.thickness = 0.12
    api.refresh(bounds)
    bounds.data.materials.append(stage.material((0.05, 0.7, 1), alpha=0.16, glow=1))
    stage.render(path, [bounds])


if __name__ == "__main__":
    main()
