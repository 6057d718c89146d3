"""A yard at night, with lanterns and a searchlight. Where can a player hide?

blender -b --python samples/night_yard.py -- [FOLDER]
"""

import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # Blender does not add it.

from samples import human, props, stage


def add_yard() -> None:
    stone, wood = (0.5, 0.48, 0.44), (0.4, 0.25, 0.1)
    stage.block("Ground", (-11, -8, -0.2), (11, 8, 0), (0.3, 0.29, 0.28))
    props.house((-11, 4, 0), (-3.5, 8, 5), (0.6, 0.5, 0.36))
    props.house((-1, 4.5, 0), (11, 8, 3.2), (0.5, 0.3, 0.22))
    stage.block("Wall", (-1.6, -4.5, 0), (-1.3, 0.5, 2.2), stone)
    for x, y, size in ((-7.6, -2.6, 1.5), (-6, -2.9, 1.2), (6.6, -3.6, 1.7), (8.4, -3.2, 1.2)):
        stage.block("Crate", (x, y, 0), (x + size, y + size, size), wood)
    props.car("Car", 3.6, 1.6, (0.5, 0.04, 0.03))
    props.tree(9, 2)
    props.lantern(-5.5, 1, 260)
    props.lantern(3.5, -2, 260)
    searchlight = stage.add_lamp("SPOT", (-3.4, 3.9, 4.6), 1500, "Searchlight", spot_size=0.5)
    stage.point_at(searchlight, (-0.2, -8, -4.6))
    moon = stage.add_sun((1, 2, -2))
    moon.name = "Moon"
    moon.data.energy = 0.08
    moon.data.color = (0.6, 0.7, 1)


def _make_glow(guide: Any) -> None:
    """The tiles' colors are for Solid shading. In a picture of the night they have to shine."""
    for number, material in enumerate(guide.data.materials):
        shining = stage.material(material.diffuse_color[:3], 0.5 if number else 0.75, 0.45)
        guide.data.materials[number] = shining


def main() -> None:
    api = stage.find_api()
    stage.new_file()
    add_yard()
    stage.add_camera((5, -17, 13), (-0.3, -0.3, 0), lens=33)
    region = stage.add("Yard", None, (0, 0, 0))
    region.empty_display_type = "CUBE"
    region.scale = (11, 8, 0.5)
    for name, place in (("Hiding Place", (10, -2.8, 0)), ("Gate", (-9.5, -6, 0))):
        api.mark(stage.add(name, None, place), "MUST_BE_DARK")
    guide = api.add_light_map(region=region, threshold=0.7)
    light = api.map_light(region=region, threshold=0.7)
    for each in light.marks:
        print(f"{each.name} is dark: {each.passed}")
    route = light.darkest_route((-9.5, -6, 0), (9.5, 3.5, 0))
    print(f"Dark: {light.dark_area} m². The darkest way across is {route.length:.1f} m long,")
    print(f"and {route.lit_length:.1f} m of it is lit.")
    stage.context.scene.cursor.location = (1, 3.5, 0)
    path = stage.save("night_yard")

    guide.shadow_reach.light.live = False
    _make_glow(guide)
    human.walker(1).delta_location = (-0.6, -3.4, 0)
    stage.render(path, [guide], sky=(0.03, 0.04, 0.08))


if __name__ == "__main__":
    main()
