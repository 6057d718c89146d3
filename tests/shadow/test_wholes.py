"""A part with no armature brings its whole thing, and no more."""

import math

import bpy
import pytest

from scenes import (
    animate,
    api,
    box,
    cube,
    floor,
    guide_span,
    link,
    load,
    near,
    reopen,
    select,
    slab,
    span,
    sun,
    update,
)


def under(parent, *children):
    for child in children:
        child.parent = parent
    return parent


def add_car(y=0):
    """4 m by 2 m with its wheels, which hang in a group of their own. Returns it and one wheel."""
    corners = [(x, side) for x in (-1.7, 1.1) for side in (-1, 0.8)]
    wheels = [box((x, side, 0), (x + 0.6, side + 0.2, 0.6), "Wheel") for x, side in corners]
    body = box((-2, -0.79, 0.2), (2, 0.79, 1.2), "Body")
    return under(link("Car", location=(0, y, 0)), body, under(link("Wheels"), *wheels)), wheels[0]


def from_above(part, **settings):
    return span(api.measure_shadow(part, sun(90), land_on="PLANE", **settings))


def runs(contacts):
    return [(run.first_frame, run.last_frame) for run in contacts]


CAR = (-2, 2, -1, 1)
WHEEL = (-1.7, -1.1, -1, -0.8)


def test_a_wheel_brings_its_car_unless_told_not_to():
    _, wheel = add_car()
    assert from_above(wheel) == near(CAR)
    assert from_above(wheel, whole_character=False) == near(WHEEL)
    guide = api.add_shadow_bounds(wheel, sun(90), whole_character=False)
    guide.shadow_reach.shadow.whole_character = True
    update()
    assert guide_span(guide) == near(CAR)
    proxy = api.add_shadow_proxy(wheel)
    assert (guide_span(proxy), proxy.parent.name) == (near(CAR), "Car")


GROUNDS = {
    "none": list,
    "asphalt": lambda: [slab(-3, 3, -1.5, 3.6)],
    "tiles": lambda: [slab(x, x + 1, y, y + 1) for x in range(-3, 3) for y in range(-2, 4)],
    "room": lambda: [box((-4, -3, 0), (4, 5, 3))],
    "block": lambda: [box((-4, -3, -3), (4, 5, 0))],
    "terrain": lambda: [box((-30, -30, -9), (30, 30, 9))],
}


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("turn", [0, 45])
def test_but_not_the_lot_with_the_next_car(ground, turn):
    car, wheel = add_car()
    lot = under(link("Lot"), car, add_car(2.1)[0], *GROUNDS[ground]())
    lot.rotation_euler.z = math.radians(turn)
    shadow = api.measure_shadow(wheel, sun(90), land_on="PLANE", fit="TIGHTEST")
    assert sorted(shadow.size[:2]) == near((2, 4), 1e-3)


def test_a_car_keeps_its_painted_shadow_and_its_collider_links_nothing():
    car, wheel = add_car()
    under(car, slab(-2.2, 2.2, -1.1, 1.1, 0.01))
    under(link("Lot"), car, add_car(2.5)[0], box((-2, 0, 0), (2, 2, 1), "UCX_Lot"))
    assert from_above(wheel) == near((-2.2, 2.2, -1.1, 1.1))


def test_an_obstacle_brings_neither_the_casters_nor_their_ground():
    caster, post = cube(), box((-1.2, 1, 0), (-1, 1.2, 1), "Post")
    under(link("Level"), post, box((-4, -4, -3), (4, 4, 0), "Ground"))
    guide = api.add_shadow_bounds(caster, sun())
    assert api.find_contacts(guide, post, 1, 1, exact=True) == []
    under(link("Pair"), caster, post, box((1, -0.5, 0), (2, 0.5, 0.5), "In the Shadow"))
    assert api.find_contacts(guide, post, 1, 1, exact=True) == []


def test_what_was_taken_stays_when_two_cars_touch(tmp_path):
    floor()
    (car, wheel), (other, _) = add_car(), add_car(5)
    under(link("Lot"), car, other)
    api.add_shadow_bounds(wheel, sun(90)).name = "Guide"
    other.location.y = 2
    objects = reopen(tmp_path / "crash.blend")
    assert guide_span(api.refresh(objects["Guide"])) == near(CAR)


def test_a_caster_that_is_picked_later_brings_its_whole():
    _, wheel = add_car()
    guide = api.add_shadow_bounds(cube(location=(9, 0, 0)), sun(90))
    guide.shadow_reach.shadow.casters[0].object = wheel
    update()
    assert guide_span(guide) == near(CAR)


def test_a_guide_of_format_3_keeps_its_one_mesh():
    _, wheel = add_car()
    guide = api.add_shadow_bounds(wheel, sun(90))
    guide.shadow_reach.shadow.caster_wholes.clear()  # That format has no such list.
    assert guide_span(api.refresh(api.refresh(guide))) == near(WHEEL)


@pytest.mark.parametrize("exact", [False, True])
def test_contacts_with_the_whole_car_on_every_front(exact, cli, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    floor()
    car, wheel = add_car(9)
    animate(car, "location", {1: -6.5, 12: 4.5}, 0)
    car.location.y = 0
    guide = api.add_shadow_bounds(box((-0.1, -0.3, 3), (0.1, 0.3, 3.1)), sun(90), thickness=3)
    ends = {"frame_start": 1, "frame_end": 12, "exact": exact, "substeps": 1}
    assert runs(api.find_contacts(guide, wheel, **ends)) == [(6, 9)]
    assert runs(api.find_contacts(guide, wheel, **ends, whole_character=False)) == []
    select(wheel, bpy.data.objects["Body"], guide)
    bpy.ops.shadow_reach.find_contacts(**ends)
    stored = guide.shadow_reach.shadow
    assert (runs(stored.contacts), len(stored.obstacles)) == ([(6, 9)], 1)
    bpy.context.scene.frame_set(6)
    assert stored.touching and not api.is_outdated(guide)
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "car.blend"))
    flags = ["--obstacles", "Wheel", "--frame-end", "12", "--substeps", "1", *["--exact"] * exact]
    assert "Wheel: frames 6 to 9" in cli("contacts", *flags, file=path)[2]


@pytest.mark.parametrize("part", ["wheel-back-left", "wheel-front-right", "underside", "body"])
def test_the_kenney_truck_has_no_parent_and_is_still_whole(part):
    floor()
    load("models/kenney_racing/vehicle-truck-red.glb")
    for neighbor in load("models/kenney_racing/vehicle-truck-red.glb"):
        neighbor.location.x += 1.51
    box((-0.95, 0, 0), (-0.74, 0.3, 1), "Bollard")
    assert from_above(bpy.data.objects[part]) == near((-0.75, 0.75, -1.4, 1.4), 1e-3)


def test_loose_things_that_merely_overlap_stay_apart():
    building = box((-3, -0.2, 0), (3, 0.2, 3), "Wall")
    posts = [box((x, -0.3, 0), (x + 0.3, 0.3, 2), "Post") for x in (-2, 1)]
    assert from_above(posts[0]) == near((-2, -1.7, -0.3, 0.3))
    assert from_above(building) == near((-3, 3, -0.2, 0.2))


def test_one_per_object_gives_a_car_one_guide():
    sun()
    add_car()
    select(*(obj for obj in bpy.data.objects if obj.type == "MESH"))
    bpy.ops.shadow_reach.add_shadow_bounds(per_object=True)
    assert len(bpy.context.selected_objects) == 1
