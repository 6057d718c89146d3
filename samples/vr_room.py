"""A VR room with stairs, a ramp, a table and a wall. Where do five teleports land?

blender -b --python samples/vr_room.py -- [FOLDER]
"""

import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # Blender does not add it.

import bpy

from samples import stage

AIMS = {
    "Floor": (1, -0.62, -0.02),
    "Stairs": (1, 0.68, 0.03),
    "Ramp": (1, 0.05, 0.06),
    "Table": (0.45, -1, -0.6),
    "Wall": (0.1, 1, 0.2),
    "Grating": (1, 1.25, -0.55),
    "Anchor": (0.9, -0.42, -0.52),
}


def build() -> None:
    plaster = (0.55, 0.53, 0.5)
    wood = (0.35, 0.2, 0.09)
    stage.block("Floor", (-2, -4.5, -0.2), (8, 4.5, 0), (0.25, 0.27, 0.3))
    stage.block("Wall", (-2, 4.5, -0.2), (8, 4.7, 3), plaster)
    for step in range(6):
        low = (3.2 + 0.28 * step, 1.7, 0.18 * step)
        high = (8, 4.5, 0.18 * (step + 1))
        stage.block("Stairs", low, high, plaster)
    ramp = stage.block("Ramp", (3.5, -0.8, -0.1), (8, 1.2, 0), plaster)
    for vertex in ramp.data.vertices[:][5::2]:
        vertex.co.z = 1.08
    table = stage.block("Table", (0.2, -3.2, 0.71), (1.8, -2, 0.75), wood)
    for x, y in ((0.25, -3.15), (1.69, -3.15), (0.25, -2.11), (1.69, -2.11)):
        stage.block("Leg", (x, y, 0), (x + 0.06, y + 0.06, 0.71), wood).parent = table
    bars = stage.add("Grating")  # A thin arc slips between its bars.
    for number in range(17):
        x = 0.9 + 0.05 * number
        stage.block("Bar", (x, 1.3, 0.1), (x + 0.01, 2.3, 0.11), (0.5, 0.55, 0.6)).parent = bars
    stage.add_sun((0.5, 0.6, -1))
    stage.add_camera((-4.2, -7.2, 4.6), (2.3, 0.2, 0.5), lens=38)


def add_anchors() -> Any:
    anchors = bpy.data.collections.new("Anchors")
    stage.context.scene.collection.children.link(anchors)
    anchor = stage.add("Anchor", None, (2.1, -1.3, 0), anchors)
    pad = stage.block("Pad", (-0.3, -0.3, 0), (0.3, 0.3, 0.004), (0.1, 0.3, 0.8))
    pad.parent = anchor
    return anchors


def add_controller(name: str, aim: stage.Triple) -> Any:
    controller = stage.point_at(stage.add(f"To {name}", None, (0, 0, 1.5)), aim, "Z")
    controller.empty_display_type = "SINGLE_ARROW"
    controller.empty_display_size = 0.4
    return controller


def main() -> None:
    api = stage.find_api()
    stage.new_file()
    build()
    guides = []
    special = {
        "Grating": {"radius": 0.04, "max_slope": 0.7, "footing": 0},
        "Anchor": {"anchors": add_anchors()},
    }
    for name, aim in AIMS.items():
        controller = add_controller(name, aim)
        arc = api.trace_arc(controller, **special.get(name, {}))
        print(f"{controller.name}: {arc.status}. {arc.reason}")
        guides.append(api.add_teleport_arc(controller, **special.get(name, {})))
    stage.render(stage.save("vr_room"), guides)


if __name__ == "__main__":
    main()
