"""Runs the cases, each in a process of its own so that one's memory is not counted in the next."""

import subprocess
import sys

import bpy

from samples import stage

from . import (
    arcs,
    audits,
    daily_loop,
    drag,
    games,
    light,
    placements,
    reach,
    real_car,
    shadow_boxes,
    shadows,
    strays,
    true_shadows,
)

CASES = {
    case.__name__: case
    for case in (
        shadows.dense_mesh,
        shadows.instances,
        shadow_boxes.figure,
        shadow_boxes.knight,
        real_car.car_frames,
        real_car.solid_materials,
        shadow_boxes.leaves,
        shadow_boxes.bumpy_ground,
        true_shadows.copies,
        true_shadows.town,
        true_shadows.heavy_caster,
        arcs.crowd,
        drag.window_drag,
        arcs.terrain,
        arcs.dungeon_arc,
        arcs.games_in_crowd,
        arcs.games_in_dungeon,
        arcs.unrelated_edit,
        arcs.no_guides,
        shadows.growth,
        reach.dungeon,
        reach.dungeon_games,
        reach.zdm2_games,
        reach.outdoors,
        reach.large_outdoors,
        audits.dungeon_audit,
        audits.zdm2_audit,
        audits.platformer,
        daily_loop.daily_loop,
        daily_loop.seal_weight,
        daily_loop.many_marks,
        audits.rooms,
        audits.flat_quad,
        audits.straight_pointer,
        audits.fast_arcs,
        audits.islands,
        light.town_light,
        light.light_over_frames,
        light.godot_light,
        games.export_growth,
        games.godot_sensor,
    )
}
# These take long, and run only if they are named.
LONG_CASES = {
    case.__name__: case
    for case in (
        real_car.car_accuracy,
        placements.small_cases,
        placements.small_levels_placed,
        placements.dungeon_placed,
        placements.zdm2_placed,
        placements.town_placed,
        strays.random_levels,
        strays.hall_strays,
        strays.dungeon_strays,
        strays.zdm2_strays,
        strays.town_strays,
    )
}


def main(names: list[str]) -> None:
    known = CASES | LONG_CASES
    unknown = set(names) - set(known)
    if unknown:
        raise ValueError(f"There is no case {', '.join(unknown)}. Choose from {', '.join(known)}.")
    if len(names) == 1:
        stage.new_file()
        known[names[0]]()
        return
    print(f"Blender {bpy.app.version_string}\n\n| Work | Ours | Baseline | Result | |")
    print("|---|---|---|---|---|", flush=True)
    for name in names or CASES:
        command = [sys.executable, "-m", "benchmarks", name]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        print(*(line for line in output.splitlines() if line.startswith("|")), sep="\n", flush=True)
