"""A small Godot project, made of exports alone: a shadow on cars, a sealed yard, and a night.

blender -b --python samples/game.py -- [FOLDER]

Open FOLDER/game/project.godot in Godot and press Play. The mouse aims, and a click teleports.
The scene night.tscn is a stealth level, to walk through with the arrow keys.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # Blender does not add it.

import bpy

from samples import human, night_yard, stage

FRAMES = 150


def add_car(name: str, x: float, y: float, color: stage.Triple) -> Any:
    """It is made of boxes, as a game's colliders are."""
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
        add_car("Red Car", 4.6, 2.4, (0.6, 0.04, 0.03)),
        add_car("Blue Car", 10, 2.4, (0.03, 0.15, 0.6)),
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
        export_apply=True,
        export_lights=True,
        export_import_convert_lighting_mode="RAW",
    )


def add_night(api: Any, project: Path) -> None:
    stage.new_file()
    night_yard.add_yard()
    level = [obj for obj in stage.context.scene.objects if obj.type == "MESH"]
    guide = api.add_light_map(engine="GODOT", threshold=0.7, live=False)
    api.export_guides(guide, project / "lamps.glb", "GODOT", with_scripts=True)
    # Godot would draw the shadows of the lanterns' glass.
    export_level(project / "yard.glb", [obj for obj in level if obj.visible_shadow])


def main() -> None:
    api = stage.find_api()
    stage.new_file()
    scene = stage.context.scene
    scene.frame_end = FRAMES
    cars = add_yard()
    sun = stage.add_sun((0.5, 2, -0.9))
    level = list(scene.objects)

    walker = human.walker(FRAMES)
    walker.delta_location.z = 0.2
    characters = bpy.data.collections.new("Characters")
    for part in (walker, *walker.children):
        characters.objects.link(part)
    start = stage.add("Start", None, (-2, -3, 0.2))
    arc = api.add_teleport_arc(stage.add("Hand", None, (-2, -3, 1.6)), speed=7)
    reach_map = api.add_reach_map(start, speed=7, ignore=characters)
    api.add_play_area(reach_map)
    seal = api.seal_leaks(reach_map)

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
    add_night(api, project)
    print(f"Wrote {project / 'project.godot'}")


if __name__ == "__main__":
    main()
