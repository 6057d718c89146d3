"""The rules of real levels, for single arcs and for maps."""

import math

import bpy
import numpy as np
import pytest

from maps import replay
from scenes import (
    Refusal,
    aim,
    api,
    box,
    collection,
    curve_end,
    floor,
    grid,
    hand,
    link,
    load,
    near,
    quad,
    reopen,
    select,
    slab,
    update,
    wall,
)

pytestmark = pytest.mark.core

LEVEL_X = 10 * math.sqrt(3 / 9.81)


def test_a_ball_ends_over_its_landing():
    floor()
    arc = api.trace_arc(hand(), radius=0.1)
    x = 10 * math.sqrt(2.8 / 9.81)
    assert (arc.end[:], arc.landing[:]) == (near((x, 0, 0.1)), near((x, 0, 0)))
    guide = api.add_teleport_arc(hand(), radius=0.1)
    assert guide.data.splines[0].bezier_points[0].radius * guide.data.bevel_depth == near(0.1)
    assert api.trace_arc(hand(), max_time=0.1, radius=0.1).landing is None
    wall(0.05)
    assert api.trace_arc(hand(), radius=0.1).status == "BLOCKED"


@pytest.mark.parametrize(("radius", "passes"), [(0.02, True), (0.04, False)])
def test_a_slit(radius, passes):
    y = 0.2509  # On a row of tiles.
    (
        slab(-2, 8, -2, 2),
        box((3, -30, 0), (3.05, y - 0.03, 20)),
        box((3, y + 0.03, 0), (3.05, 30, 20)),
    )
    controller = hand(location=(0, y, 1.5))
    assert (api.trace_arc(controller, radius=radius).status == "VALID") == passes
    assert (
        api.map_reach(controller, radius=radius, hand_reach=0).hops_to((6, 1, 0)) is not None
    ) == passes


def test_a_ball_never_falls_through_a_grating_and_a_wire_stops_it():
    floor(-5)
    for x in np.arange(1, 9, 0.05):
        box((x, -3, -0.005), (x + 0.005, 3, 0))
    controller = hand()
    for pitch, heading in np.random.default_rng(0).uniform((-45, -15), (5, 15), (60, 2)):
        assert api.trace_arc(aim(controller, pitch, heading), radius=0.04).end.z > 0.02
    z = 1.5 - 9.81 * 0.2**2 / 2
    wire = box((2, -1, z + 0.03), (2.0005, 1, z + 0.0305), "Wire")
    arc = api.trace_arc(hand(), radius=0.04)
    assert (arc.hit_object, math.dist(arc.end.xz, (2, z + 0.03))) == (wire, near(0.04))


@pytest.mark.parametrize("radius", [0, 0.05])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("back_faces", ["SOLID", "BLOCK", "PASS"])
def test_back_faces(back_faces, mirrored, radius):
    ground, barrier = slab(-2, 8, -2, 2), wall(3, 20)  # It faces +X, away from the hand.
    ground.scale.y = barrier.scale.y = -1 if mirrored else 1
    settings = {"back_faces": back_faces, "radius": radius}
    assert (api.trace_arc(hand(), **settings).status == "VALID") == (back_faces == "PASS")
    assert api.trace_arc(hand(0, 180, (6, 0, 1.5)), **settings).end.x == near(3 + radius)
    reach = api.map_reach(link("Start"), tile_size=1, **settings)
    assert (reach.hops_to((6, 0, 0)) is not None, reach.can_return((6, 0, 0))) == (
        back_faces == "PASS",
        False,
    )
    slab(1, 2.5, -2, 2, 0.2, "Flipped").data.flip_normals()
    arc = api.trace_arc(hand(-33), **settings)
    assert (arc.status, arc.hit_object.name) == {
        "SOLID": ("VALID", "Flipped"),
        "BLOCK": ("NOT_ALLOWED", "Flipped"),
        "PASS": ("VALID", "Floor"),
    }[back_faces]


@pytest.mark.parametrize("shift", [0, 0.05, 0.11, 0.17, 0.23, 0.37])
@pytest.mark.parametrize(
    ("width", "footing", "reached"),
    [(0.04, 0, True), (0.04, 0.2, False), (0.1, 0.2, False), (0.25, 0.2, True)],
)
def test_a_fence_is_a_stepping_stone_wherever_it_stands(width, footing, reached, shift):
    slab(-3, 6, -2, 2), box((3 + shift, -2, 0), (3 + shift + width, 2, 5), "Fence")
    box((5.7 + shift, -2, 0), (9, 2, 9), "Cliff")
    assert (api.map_reach(link("Start"), footing=footing).hops_to((7, 0, 9)) is not None) == reached


def test_footing_measures_slope_across_pebbles_and_keeps_edges():
    noise = np.random.default_rng(0)
    grid(161, 4, height=lambda x, _: noise.uniform(-0.01, 0.01, x.shape))
    controller, statuses = hand(-90), {0: set(), 0.2: set()}
    for x, y in [*noise.uniform(-1.8, 1.8, (100, 2)), (1.99, 0)]:
        controller.location.xy = x, y
        for footing, seen in statuses.items():
            seen.add(api.trace_arc(controller, footing=footing).status)
    assert statuses == {0: {"VALID", "TOO_STEEP"}, 0.2: {"VALID"}}
    for slope, status in ((29, "VALID"), (31, "TOO_STEEP")):
        rise = math.tan(math.radians(slope))
        quad([(-1, -1, -rise), (1, -1, rise), (1, 1, rise), (-1, 1, -rise)]).location = (
            slope * 3,
            0,
            0,
        )
        assert api.trace_arc(hand(-90, location=(slope * 3, 0, 1.5)), footing=0.2).status == status


@pytest.mark.parametrize(("height", "limit"), [(1, "max_rise"), (-2, "max_drop")])
@pytest.mark.parametrize("spare", [0.01, -0.01])
def test_rise_and_drop(height, limit, spare):
    slab(-1, 1, -1, 1), slab(2, 9, -1, 1, height)
    settings = {limit: abs(height) + spare}
    assert api.trace_arc(hand(), **settings).status == ("VALID" if spare > 0 else "NOT_ALLOWED")
    assert (api.map_reach(hand(), **settings).hops_to((5, 0, height)) == 1) == (spare > 0)


def hide(obj, how):
    if how == "eye":
        update()
        obj.hide_set(True)
    elif how == "monitor":
        obj.hide_viewport = True
    elif how == "excluded":
        update().layer_collection.children[obj.users_collection[0].name].exclude = True


HIDDEN = pytest.mark.parametrize("how", ["shown", "eye", "monitor", "excluded"])


@HIDDEN
def test_colliders_are_the_level_even_while_hidden(how):
    floor(), wall(2)
    colliders = collection("Colliders", simple := slab(-2, 9, -2, 2, 0.5, "Simple"))
    hide(simple, how)
    controller = hand()
    for z in (0.5, -1):
        simple.location.z = z - 0.5
        arc = api.trace_arc(controller, colliders=colliders)
        assert (arc.hit_object, arc.landing.z) == (simple, near(z))
    assert api.map_reach(controller, colliders=colliders).reachable_area == 44
    assert api.trace_arc(controller).hit_object.name == "Wall"
    simple.modifiers.new("Array", "ARRAY")
    if how in {"monitor", "excluded"}:
        with pytest.raises(Refusal, match='"Simple" has to count while it is hidden'):
            api.trace_arc(controller, colliders=colliders)


@HIDDEN
def test_blockers_stop_arcs_and_are_no_floor(how):
    slab(-2, 9, -2, 2)
    blockers = collection("Blockers", blocker := box((4.5, -2, 0), (7, 2, 0.5), "Blocker"))
    hide(blocker, how)
    guide = api.add_teleport_arc(hand(3), blockers=blockers)
    assert (guide.shadow_reach.arc.status, curve_end(guide).z) == ("NOT_ALLOWED", near(0.5))
    mapped = api.add_reach_map(link("Start"), blockers=blockers)
    assert max(tile.vector.z for tile in mapped.data.attributes["stand_point"].data) == 0
    blocker.location.y = 9
    assert api.is_outdated(mapped)
    if how in {"shown", "eye"}:
        assert guide.shadow_reach.arc.status == "VALID"


@HIDDEN
@pytest.mark.parametrize("z", [-0.005, 0.08])
def test_an_allowed_mesh_may_be_hidden_and_off_the_floor(z, how):
    floor()
    allowed = collection("Allowed", navmesh := slab(-1, 7, -1, 1, z, "Navmesh"))
    hide(navmesh, how)
    assert api.trace_arc(hand(), allowed=allowed).status == "VALID"
    assert api.trace_arc(hand(0, 90), allowed=allowed).status == "NOT_ALLOWED"
    assert api.map_reach(link("Start", location=(0, 0, 0.1)), allowed=allowed).reachable_area == 16


def one_mesh():
    parts = {
        "Stone": slab(-2, 4, -2, 2),
        "Glass": wall(3, 20),
        "Lava": slab(4, 6, -2, 2),
        "Grass": slab(6, 8, -2, 2),
    }
    for name, part in parts.items():
        part.data.materials.append(bpy.data.materials.new(name))
    select(*parts.values())
    bpy.ops.object.join()
    return bpy.data.materials


def test_roles_by_material(tmp_path):
    materials, controller = one_mesh(), hand()
    clear = {materials["Glass"]: "PASS"}
    for roles, status, area in [
        (clear, "VALID", 40),
        (clear | {materials["Lava"]: "BLOCK"}, "NOT_ALLOWED", 32),
        (clear | {materials["Stone"]: "FLOOR"}, "NOT_ALLOWED", 24),
    ]:
        assert api.trace_arc(controller, materials=roles).status == status
        assert api.map_reach(controller, materials=roles).reachable_area == area
    for wrong in ({"Glass": "PASS"}, {materials["Glass"]: "OPEN"}, ["PASS"]):
        with pytest.raises(Refusal, match="materials"):
            api.trace_arc(controller, materials=wrong)
    select(controller)
    bpy.ops.shadow_reach.add_teleport_arc(materials=[{"name": "Glass", "role": "PASS"}])
    api.add_reach_map(controller, materials=clear)
    objects = reopen(tmp_path / "a.blend")
    assert (
        objects["Hand Arc"].shadow_reach.arc.status,
        api.is_outdated(objects["Hand Reach"]),
    ) == ("VALID", False)
    for stored in (objects["Hand Arc"].shadow_reach.arc, objects["Hand Reach"].shadow_reach.reach):
        stored.materials[0].role = "BLOCK"
    assert (
        api.is_outdated(objects["Hand Reach"]),
        objects["Hand Arc"].shadow_reach.arc.status,
    ) == (True, "TOO_STEEP")


def test_roles_from_the_command_line(cli, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    one_mesh(), hand()
    reopen(path := tmp_path / "one.blend")
    _, values, _ = cli(
        "arc", "--controller", "Hand", "--materials", "Glass=pass", "--radius", 0.1, file=path
    )
    assert (values["status"], values["landing"][2]) == ("VALID", near(0))


def test_anchors():
    ground, far = slab(-1, 1, -1, 1), slab(4, 16, -2, 2, name="Far")
    spots = [link("Spot", location=(x, 0.3, 0)) for x in (5.2, 14)]
    settings = {"anchors": collection("Anchors", *spots), "allowed": collection("Allowed", ground)}
    arc = api.trace_arc(hand(), **settings)
    assert (arc.hit_object, arc.landing[:], math.dist(arc.end, arc.landing)) == (
        spots[0],
        near((5.2, 0.3, 0)),
        near(0.5),
    )
    assert api.trace_arc(hand(), anchor_radius=0.2, **settings).hit_object == far
    reach = api.map_reach(hand(), **settings)
    assert [hop.hit_object for hop in reach.route_to((14, 0.3, 0))] == spots
    replay(reach.route_to((14, 0.3, 0)), **settings)
    guide = api.add_teleport_arc(hand(), **settings)
    assert guide.data.splines[2].bezier_points[1].co[:] == near((5.2, 0.3, 0))
    spots[0].location.y = 9
    update()
    assert guide.shadow_reach.arc.status == "NOT_ALLOWED"


def test_nobody_stands_in_the_crack_under_a_thin_ceiling():
    """The ceiling is under the step height all round the feet, so the body clears it."""
    floor(), slab(3, 9, -5, 5, 0.1, "Ceiling")
    controller = hand(location=(0, 0, 0.08))  # It lands after 30 * sqrt(0.16 / 9.81) = 3.8 m.
    arc = api.trace_arc(controller, speed=30)
    assert (arc.end.x, arc.status, '"Ceiling"' in arc.reason) == (near(3.8313), "NO_ROOM", True)
    assert api.trace_arc(controller, speed=22).status == "VALID"


def test_a_tile_by_a_skirting_board_is_where_a_thick_arc_can_land():
    """Some cells' centers are 2 cm from it. The body may stand over it, but the ball hits it."""
    slab(-2, 2, -2, 2), box((1.77, -2, 0), (1.78, 2, 0.25), "Skirting")
    reach = api.map_reach(hand(), radius=0.1, footing=0.2)
    assert (reach.reachable_area, reach.unreachable_area) == (16, 0)
    for y in (-1.25, 0.25, 1.75):
        landing = reach.route_to((1.75, y, 0))[-1].landing
        assert 0.105 < abs(landing.x - 1.775) < 0.25


def test_gather_colliders():
    names = [
        "UCX_Wall_00",
        "UBX_Crate",
        "Floor-col",
        "Rock-colonly.001",
        "Tree-convcol",
        "column",
        "Protocol",
    ]
    for name in names:
        box((0, 0, 0), (1, 1, 1), name)
    select(guide := api.add_teleport_arc(hand()))
    bpy.ops.shadow_reach.gather_colliders()
    assert set(guide.shadow_reach.arc.colliders.objects.keys()) == set(names[:5])


GAMES = {
    "defaults": {},
    "ball": {"radius": 0.1, "back_faces": "PASS", "max_rise": 1, "footing": 0.2},
    **{
        name: {"preset": name}
        for name in ("GODOT_XR_TOOLS", "UNREAL_VR", "BLENDER_VR", "AFRAME_BLINK")
    },
    # With no slope filter these land on walls, where a map has no tiles.
    **{name: {"preset": name, "max_slope": math.radians(30)} for name in ("UNITY_XRI", "STEAMVR")},
}
PLACES = {
    "levels/dungeon.obj": (16.83, 0.97, 10.0),
    "levels/hall.glb": (0.89, -4.43, 0.04),
    "levels/garage.blend": (-1.2, -1.55, 0.01),
}


def stray_landings(level, settings, count):
    """Random valid landings from reached tiles, and those that the map calls out of reach."""
    load(level)
    if "hall" in level:
        (region := link("Region")).scale = (20, 20, 20)  # The sky dome is no part of it.
    start = link("Start", location=PLACES[level])
    reach = api.map_reach(start, region=region if "hall" in level else None, **settings)
    rng, reached = np.random.default_rng(0), reach._map.points[reach._map.hops >= 0]
    for target in rng.choice(reached, 15):
        replay(reach.route_to(target), **settings)
    controller, landings = hand(), []
    for _ in range(count):
        controller.location = rng.choice(reached) + np.array([0, 0, 1.5])
        arc = api.trace_arc(aim(controller, rng.uniform(-60, 70), rng.uniform(0, 360)), **settings)
        if arc.landing and arc.hit_object and ("hall" not in level or arc.landing.length < 19):
            landings.append(arc)
    return landings, [arc for arc in landings if reach.hops_to(arc.landing) is None]


@pytest.mark.parametrize(
    ("level", "game"),
    [("levels/hall.glb", game) for game in GAMES]
    + [(level, "defaults") for level in PLACES if "hall" not in level],
)
def test_maps_agree_with_arcs_on_real_levels(level, game):
    landings, strays = stray_landings(level, GAMES[game], 600)
    assert len(landings) > 50
    assert [arc.landing[:] for arc in strays] == []
