"""A small Godot project, made of exports alone: a shadow that touches cars, and a sealed yard.

blender -b --python samples/game.py -- [FOLDER]

Open FOLDER/game/project.godot in Godot and press Play. The mouse aims, and a click teleports.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # Blender does not add it.

import bpy

from samples import human, stage, street

FRAMES = 150


def add_yard() -> list[Any]:
    """A raised road in a fence that arcs clear, and a wall that shades a car. Returns the cars."""
    stone = (0.55, 0.52, 0.47)
    stage.block("Meadow", (-9, -11, -0.2), (21, 11, 0), (0.2, 0.35, 0.15))
    stage.block("Road", (-4, -6, 0), (16, 6, 0.2), (0.3, 0.3, 0.31))
    for x in (-4.2, 16):
        stage.block("Fence", (x, -6.2, 0), (x + 0.2, 6.2, 1.4), stone)
    for y in (-6.2, 6):
        stage.block("Fence", (-4, y, 0), (16, y + 0.2, 1.4), stone)
    stage.block("Shade Wall", (4.4, -1.2, 0.2), (7, -1, 4), stone)
    cars = [
        street.add_car("Red Car", 4.6, 2.4, (0.6, 0.04, 0.03)),
        street.add_car("Blue Car", 10, 2.4, (0.03, 0.15, 0.6)),
    ]
    for car in cars:
        car.location.z = 0.2
    return cars


def export_level(path: Path, objects: list[Any]) -> None:
    """This is Blender's own export. Godot makes a collider of each mesh whose name ends in -col."""
    for obj in stage.context.scene.objects:
        obj.select_set(obj in objects)
        if obj in objects and obj.type == "MESH":
            obj.name += "-col"
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        use_selection=True,
        export_lights=True,
        export_import_convert_lighting_mode="RAW",
    )


def main() -> None:
    api = stage.find_api()
    stage.new_file()
    scene = stage.context.scene
    scene.frame_end = FRAMES
    cars = add_yard()
    sun = stage.add_sun((0.5, 2, -0.9))
    level = list(scene.objects)

    start = stage.add("Start", None, (-2, -3, 0.2))
    arc = api.add_teleport_arc(stage.add("Hand", None, (-2, -3, 1.6)), speed=7)
    reach_map = api.add_reach_map(start, speed=7)
    api.add_play_area(reach_map)
    seal = api.seal_leaks(reach_map)

    walker = human.walker(FRAMES)
    walker.delta_location.z = 0.2
    contacts = api.find_contacts(api.add_shadow_bounds(walker, sun), cars, exact=True)
    runs = [(each.obstacle.name, each.first_frame, each.last_frame) for each in contacts]
    for name, first, last in runs:
        print(f"The shadow touches {name} on frames {first}-{last}")
    proxy = api.add_shadow_proxy(walker)

    project = stage.save("game").with_suffix("")
    shutil.copytree(Path(__file__).with_name("game_project"), project, dirs_exist_ok=True)
    (project / "contacts.json").write_text(json.dumps(runs), encoding="utf-8")
    api.export_guides(proxy, project / "walker.glb", "GODOT", with_scripts=True)
    api.export_guides([arc, seal], project / "guides.glb", "GODOT", with_scripts=True)
    export_level(project / "level.glb", level)
    print(f"Wrote {project / 'project.godot'}")


if __name__ == "__main__":
    main()
