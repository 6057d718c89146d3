"""A yard with one leak and one trap. The reach map finds both.

The fence stops arcs from the ground, but a stack of crates lets players over it. The shaft is easy
to drop into, and too deep to get out of.

blender -b --python samples/reach_level.py -- [FOLDER]
"""

import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # Blender does not add it.

from samples import stage

SPEED = 6.5  # An arc then tops out 3.65 m above the floor, or 4.25 m from a raised hand.


def build() -> None:
    ground = (0.2, 0.21, 0.2)
    stone = (0.45, 0.43, 0.4)
    wood = (0.35, 0.2, 0.09)
    for x0, y0, x1, y1 in ((0, 5, 24, 14), (0, 0, 3, 5), (8, 0, 24, 5)):
        stage.block("Yard", (x0, y0, -4.8), (x1, y1, 0), ground)
    stage.block("Shaft", (3, 0, -4.8), (8, 5, -4.6), ground)
    stage.block("Fence", (16, 0, 0), (16.1, 14, 4.4), stone)
    stage.block("Crates", (13, 10, 0), (15, 12, 1.5), wood)
    stage.block("Way Back", (17, 11, 0), (19, 13, 1.5), wood)
    stage.block("Tower", (1, 10, 0), (4, 13, 5.5), stone)
    stage.add_sun((0.15, 0.35, -1))
    stage.add_camera((13.5, -19, 23), (12, 5.6, -0.6), lens=38)


def mark(api: Any, name: str, location: stage.Triple, expect: str) -> Any:
    marker = stage.add(name, None, location)
    api.mark(marker, expect)
    return marker


def main() -> None:
    api = stage.find_api()
    stage.new_file()
    build()
    start = stage.add("Start", None, (7.2, 8.2, 0))
    mark(api, "Exit", (14, 2, 0), "MUST_REACH")
    backstage = mark(api, "Backstage", (22, 4, 0), "MUST_NOT_REACH")

    reach = api.map_reach(start, speed=SPEED)
    for result in reach.marks:
        print(f"{result.object.name}: {result.expect} {'passed' if result.passed else 'FAILED'}")
    via = ", ".join(arc.hit_object.name for arc in reach.route_to(backstage.location))
    print(f"Leak: Backstage is {reach.hops_to(backstage.location)} hops away, by {via}")
    print(f"Trap: {reach.no_return_area:g} square meters have no way back")

    guide = api.add_reach_map(start, speed=SPEED)
    route = api.add_route(guide, backstage.location)
    stage.render(stage.save("reach_level"), [guide, route])


if __name__ == "__main__":
    main()
