"""A figure walks past a curb, steps, a wall and parked cars. When does its shadow touch a car?

blender -b --python samples/street.py -- [FOLDER]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # Blender does not add it.

from samples import human, props, stage

FRAMES = 200


def add_sidewalk() -> None:
    """A curb, and behind it two steps up to a house."""
    stone = (0.55, 0.52, 0.47)
    stage.block("Curb", (-6, 0.7, 0), (3.2, 4, 0.12), (0.42, 0.42, 0.42))
    stage.block("Step", (-6, 1.15, 0.12), (3.2, 4, 0.27), stone)
    stage.block("Top Step", (-6, 1.45, 0.27), (3.2, 4, 0.42), stone)
    props.house((-6, 1.75, 0.42), (3.2, 7, 5.4), (0.7, 0.58, 0.4))
    props.house((3.9, 5, 0), (16, 10, 5), (0.5, 0.27, 0.2))
    props.tree(8, 4)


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
        props.car("Red Car", 5.5, 2.1, (0.6, 0.04, 0.03)),
        props.car("Blue Car", 10.5, 2.0, (0.03, 0.15, 0.6)),
        props.car("White Car", 8, -3.4, (0.8, 0.8, 0.8)),
    ]
    walker = human.walker(FRAMES)
    walker.name = "Figure"
    walker.children[0].data.materials.append(stage.material((0.85, 0.35, 0.05)))
    walker.children[0].data.shade_smooth()
    sun = stage.add_sun((1, 2, -0.8))
    stage.add_camera((2.2, -5.2, 2.7), (3.7, 1.4, 0.8), lens=34)

    bounds = api.add_shadow_bounds(walker, sun, fit="SUN", land_on="SCENE")
    for label, exact in (("box", False), ("true shadow", True)):
        contacts = api.find_contacts(bounds, cars, exact=exact)
        for car in cars:
            runs = [f"{c.first_frame}-{c.last_frame}" for c in contacts if c.obstacle == car]
            print(f"The {label} touches {car.name} on frames: {', '.join(runs) or 'none'}")

    scene.frame_set(22)
    path = stage.save("street")
    bounds.shadow_reach.shadow.thickness = 0.02
    api.refresh(bounds)
    bounds.data.materials.append(stage.material((0.05, 0.7, 1), alpha=0.07, glow=1))
    stage.render(path, [bounds])


if __name__ == "__main__":
    main()
