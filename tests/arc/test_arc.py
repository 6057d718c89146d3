import math

import bmesh
import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Vector
from mathutils.geometry import interpolate_bezier

from scenes import (
    aim,
    api,
    box,
    collection,
    cube,
    curve_end,
    direction,
    floor,
    hand,
    instance_of,
    link,
    near,
    quad,
    scatter,
    select,
    slab,
    snapshot,
    sun,
    update,
    wall,
)

LEVEL_X = 10 * math.sqrt(3 / 9.8)


def trace(controller=None, **settings):
    return api.trace_arc(controller or hand(), **{"gravity": 9.8, **settings})


def landing_x(pitch, drop=1.5, speed=10, gravity=9.8):
    run, _, rise = direction(pitch) * speed
    return run * (rise + math.sqrt(rise**2 + 2 * gravity * drop)) / gravity


def ramp(degrees):
    climb = math.tan(math.radians(degrees))
    return quad([(2, -5, 0), (8, -5, 6 * climb), (8, 5, 6 * climb), (2, 5, 0)], "Ramp")


def test_open_floor():
    ground, controller = floor(), hand()
    before = snapshot()
    arc = trace(controller)
    assert (arc.status, arc.hit_object) == ("VALID", ground)
    assert (*arc.start, *arc.velocity, *arc.normal) == near((0, 0, 1.5, 10, 0, 0, 0, 0, 1))
    assert (*arc.end, arc.time) == near((5.5328, 0, 0, 0.55328))
    assert (len(arc.points), arc.points[-1]) == (33, arc.end)
    assert snapshot() == before


@pytest.mark.parametrize("resolution", [1, 7, 1024])
@pytest.mark.parametrize(("pitch", "x"), [(45, 11.531), (-60, 0.795), (90, 0), (-90, 0)])
def test_aims(pitch, x, resolution):
    floor()
    arc = trace(hand(pitch), resolution=resolution)
    assert (arc.status, arc.end[:]) == ("VALID", near((x, 0, 0), 1e-3))


def test_lower_floors():
    floor(-50)
    assert (trace().end.x, trace().time) == near((32.42, 3.242), 2e-3)
    short = trace(max_time=3)
    assert (short.status, short.time, short.normal, short.hit_object) == ("NO_HIT", 3, None, None)
    floor(-3)
    assert trace().end.x == near(9.583, 1e-3)


def test_miss_ends_just_below_the_lowest_geometry():
    assert trace().end.z == near(1.4)
    slab(-5, -4, 0, 1, -2)
    ignored = collection("Ignored", floor(-40))
    arc = trace(ignore=ignored)
    assert (arc.status, arc.end.z) == ("NO_HIT", near(-2.1))


def test_wall_behind():
    floor(), wall(-0.5)
    assert trace().end.x == near(LEVEL_X)


@pytest.mark.parametrize("flipped", [False, True])
def test_thin_wall(flipped):
    floor()
    if (obstacle := wall(3)) and flipped:
        obstacle.data.flip_normals()
    arc = trace()
    assert (arc.status, (*arc.end, *arc.normal)) == ("TOO_STEEP", near((3, 0, 1.059, -1, 0, 0)))


def test_thin_slab():
    floor(), box((3, -1, 0.98), (4, 1, 1))
    assert (trace().status, trace().end[:]) == ("VALID", near((3.194, 0, 1), 1e-3))


@pytest.mark.parametrize(("top", "x"), [(1.058, LEVEL_X), (1.0592, 3)])
def test_fence_within_a_millimeter(top, x):
    floor(), wall(3, top)
    assert trace().end.x == near(x)


@pytest.mark.parametrize(("bottom", "x"), [(1.060, LEVEL_X), (1.0588, 3)])
def test_overhang_that_the_chords_pass_under(bottom, x):
    floor(), wall(3, bottom=bottom)
    assert trace().end.x == near(x)


@pytest.mark.parametrize("pitch", range(20, 91, 7))
def test_ceiling_a_millimeter_under_the_apex(pitch):
    floor(), floor(1.5 + (direction(pitch).z * 10) ** 2 / 19.6 - 0.001)
    assert trace(hand(pitch)).status == "TOO_STEEP"


def test_under_a_table():
    floor(), slab(2, 3.5, -1, 1, 0.75, "Table")
    arc = trace(hand(-30))
    assert (arc.status, arc.end.x) == ("NO_ROOM", near(2.099, 1e-3))
    assert "Table" in arc.reason


def test_ceiling():
    floor(), floor(2.2)
    arc = trace(hand(30))
    assert (arc.status, arc.end.x, arc.normal.z) == ("TOO_STEEP", near(1.45, 2e-3), -1)


def test_head_must_see_the_hand():
    floor()
    head = box((-0.1,) * 3, (0.1,) * 3, location=(0, 0, 1.6))
    controller = hand(location=(0.6, 0, 1.5))
    assert trace(controller, head=head).status == "VALID"
    box((0.4, -2, 0), (0.5, 2, 3))
    assert trace(controller, head=head).status == "BLOCKED"


@pytest.mark.parametrize(
    ("degrees", "status"), [(15, "VALID"), (25, "VALID"), (30, "VALID"), (35, "TOO_STEEP")]
)
def test_ramps(degrees, status):
    ramp(degrees)
    assert trace().status == status


def test_slope_under_uneven_scale():
    quad([(0, -5, 0), (3, -5, 3), (3, 5, 3), (0, 5, 0)]).scale.x = 4
    arc = trace()
    assert (arc.status, math.degrees(math.acos(arc.normal.z))) == ("VALID", near(14.036, 1e-3))


def test_every_tread_of_the_stairs():
    for step in range(12):
        box((2 + step * 0.28, -1, 0), (6, 1, 0.18 * (step + 1)))
    for x in np.arange(2.01, 5.5, 0.05):
        assert trace(hand(-90, location=(x, 0, 5))).status == "VALID"


@pytest.mark.parametrize("heading", range(0, 360, 37))
@pytest.mark.parametrize(("gap", "status"), [(0.23, "NO_ROOM"), (0.27, "VALID")])
def test_thin_pole_beside_the_landing(heading, gap, status):
    floor()
    box((-0.01, -0.01, 0), (0.01, 0.01, 3), location=direction(0, heading) * gap)
    assert trace(hand(-90)).status == status


@pytest.mark.parametrize(
    ("z", "status"), [(0.3, "VALID"), (0.31, "NO_ROOM"), (1.79, "NO_ROOM"), (1.81, "VALID")]
)
def test_body_spans_step_height_to_full_height(z, status):
    floor(), slab(0.1, 0.12, 0, 0.02, z)
    assert trace(hand(-90)).status == status


def test_passes_through_own_model_guides_and_ignore():
    floor()
    controller = hand()
    box((-0.1,) * 3, (0.1,) * 3).parent = controller
    api.add_teleport_arc(controller, gravity=9.8)
    api.add_shadow_bounds(cube(location=(3, 9, 0)), sun(), margin=10, thickness=4)
    # Its underside lies in the floor, so casting on from it would skip the floor.
    arc = trace(controller, ignore=collection("Ignored", box((4, -1, 0), (7, 1, 3))))
    assert (arc.status, arc.end[:]) == ("VALID", near((LEVEL_X, 0, 0)))


def test_allowed_surface_in_the_floor_wins():
    floor()
    pad = slab(5, 6, -1, 1)
    allowed = collection("Allowed", pad)
    assert (trace(allowed=allowed).status, trace(allowed=allowed).hit_object) == ("VALID", pad)
    assert trace(hand(20), allowed=allowed).status == "NOT_ALLOWED"


def test_instances_report_their_instancer():
    floor(-1)
    source = collection("Source", floor(), linked=False)
    copy = instance_of(source)
    assert trace(allowed=source).hit_object == copy
    assert trace(allowed=source).status == "VALID"
    assert trace(ignore=collection("Ignored", copy)).end.z == near(-1)
    cubes = scatter([(4, 0, 1)])
    assert (trace().hit_object, trace().end.x) == (cubes, near(3))


@pytest.mark.parametrize("kind", ["curve", "text", "metaball"])
def test_other_kinds_of_geometry_are_hit(kind):
    floor(-1)
    if kind == "curve":
        bpy.ops.curve.primitive_bezier_circle_add(location=(1, 0, 0))
        bpy.context.object.data.bevel_depth = 0.3
    elif kind == "text":
        bpy.ops.object.text_add(location=(-0.12, -0.3, 0))
        bpy.context.object.data.body, bpy.context.object.data.offset = "I", 0.05
    else:
        bpy.ops.object.metaball_add(radius=1)
    assert trace(hand(-90)).hit_object == bpy.context.object


def test_seams_do_not_leak():
    for x in range(-4, 4):
        for y in range(-1, 1):
            slab(0, 1, 0, 1).location = (x, y, 0)
    controller = hand()
    for pitch in np.linspace(-89, 89, 150):
        controller.location.x = 1 - landing_x(pitch)
        assert trace(aim(controller, pitch)).end[:] == near((1, 0, 0))


def test_flattened_hidden_and_render_hidden_objects():
    floor().scale.z = 0
    hidden, invisible = wall(2), wall(4)
    update()
    hidden.hide_set(True)
    invisible.hide_render = True
    assert trace().end.x == near(4)
    invisible.hide_viewport = True
    assert trace().end.x == near(LEVEL_X)


def test_wall_moved_in_edit_mode():
    floor()
    select(obstacle := wall(9))
    assert trace().status == "VALID"
    bpy.ops.object.mode_set(mode="EDIT")
    for vertex in bmesh.from_edit_mesh(obstacle.data).verts:
        vertex.co.x = 3
    bmesh.update_edit_mesh(obstacle.data)
    assert trace().end.x == near(3)


def test_controller_on_the_floor():
    floor()
    assert trace(hand(45, location=(0, 0, 0))).end.x == near(100 / 9.8, 2e-4)
    assert trace(hand(0, location=(0, 0, 0))).status == "VALID"
    assert trace(hand(-45, location=(0, 0, 0))).status == "VALID"


def test_straight_pointer():
    floor()
    assert trace(hand(-45), gravity=0).end.x == near(1.5)
    assert (trace(gravity=0).status, trace(gravity=0).end.x) == ("NO_HIT", near(100))


def test_forward_axes():
    arrow, camera, plain = link("Arrow"), link("Eye", bpy.data.cameras.new("Eye")), link("Plain")
    arrow.empty_display_type, plain.scale = "SINGLE_ARROW", (-3, 2, 5)
    for controller, aimed in [(arrow, (0, 0, 10)), (camera, (0, 0, -10)), (plain, (0, 10, 0))]:
        assert trace(controller).velocity[:] == near(aimed)
    assert trace(plain, forward="NEG_X").velocity[:] == near((10, 0, 0))


def test_centimeters_and_far_from_the_origin():
    floor().location = (10_000, 10_000, 0)
    assert trace(hand(location=(10_000, 10_000, 1.5))).end.x == near(10_000 + LEVEL_X, 1e-3)
    bpy.context.scene.unit_settings.scale_length = 0.01
    floor(half=2000)
    arc = api.trace_arc(hand(location=(0, 0, 150)))
    assert (arc.status, arc.end.x) == ("VALID", near(100 * landing_x(0, gravity=9.81), 0.01))
    box((570, -1, 0), (572, 1, 100))
    assert api.trace_arc(hand(location=(0, 0, 150))).status == "NO_ROOM"


@pytest.mark.parametrize(
    ("preset", "speed", "gravity", "time", "on_35_degrees"),
    [
        ("UNITY_XRI", 10, 9.8, math.sqrt(3 / 9.8) + 0.5, "VALID"),
        ("STEAMVR", 10, 9.81, 3, "VALID"),
        ("GODOT_XR_TOOLS", 5, 2, 2.5, "TOO_STEEP"),
        ("UNREAL_VR", 6.5, 9.8, 2, "VALID"),
        ("BLENDER_VR", 8.5, 9.81, 3.45, "TOO_STEEP"),
        ("AFRAME_BLINK", 10, 9.8, 1, "VALID"),
    ],
)
def test_presets(preset, speed, gravity, time, on_35_degrees):
    slab(-1, 1, -1, 1), floor(-500)
    controller = hand()
    arc = api.trace_arc(controller, preset=preset, tracing="EXACT")
    assert (arc.status, arc.time) == ("NO_HIT", near(time))
    assert arc.end[:] == near((speed * time, 0, 1.5 - gravity * time**2 / 2), 1e-3)
    given_too = api.trace_arc(controller, preset=preset, tracing="EXACT", speed=3, max_time=4)
    assert (given_too.velocity.x, given_too.time) == near((3, 4))
    ramp(35)
    assert api.trace_arc(controller, preset=preset).status == on_35_degrees


def test_steamvr_limits_the_aim():
    floor()
    statuses = [api.trace_arc(hand(pitch), preset="STEAMVR").status for pitch in (48, 49)]
    assert statuses == ["VALID", "NOT_ALLOWED"]


def test_curve_is_the_parabola_with_a_ring():
    floor()
    controller = hand(45)
    guide = api.add_teleport_arc(controller, gravity=9.8, live=False)
    flight, ring = guide.data.splines
    a, b = flight.bezier_points
    for x, _, z in interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, 20):
        assert z == near(1.5 + x - 9.8 * x**2 / 100)
    assert curve_end(guide)[:] == near((landing_x(45), 0, 0))
    assert [(point.co - b.co).length for point in ring.bezier_points] == near([0.25] * 4)
    assert guide.hide_render
    assert guide.data.bevel_depth > 0
    for color in (guide.color, guide.active_material.diffuse_color):
        assert color[1] > 5 * color[0]
    wall(3)
    api.refresh(guide)
    assert (guide.shadow_reach.arc.status, curve_end(guide).x) == ("TOO_STEEP", near(3))
    assert guide.bound_box[6][0] < 3.1
    for color in (guide.color, guide.active_material.diffuse_color):
        assert color[0] > 5 * color[1]


@given(
    st.floats(-89, 89), st.floats(0, 360), st.floats(1, 30), st.integers(1, 1024), st.integers(0, 9)
)
def test_landing_is_the_first_crossing_at_any_resolution(pitch, heading, speed, resolution, seed):
    bpy.ops.wm.read_homefile(use_empty=True)
    floor()
    rng = np.random.default_rng(seed)
    lows = rng.uniform((-8, -8, 0), (8, 8, 4), (40, 3)).astype(np.float32)
    lows = lows[np.abs(lows[:, :2] + 0.5).max(axis=1) > 0.6]
    for low in lows:
        box(low, low + 1)
    controller = hand(pitch, heading)
    arc = trace(controller, speed=speed, resolution=resolution)
    assert arc.end == trace(controller, speed=speed).end
    t = np.linspace(0, arc.time, 5000)[:, None]
    path = np.array(arc.start) + t * direction(pitch, heading) * speed - t**2 * (0, 0, 4.9)
    depth = (0.5 - np.abs(path[:, None] - lows - 0.5)).min(axis=2).max(axis=1)
    depth = np.maximum(depth, -path[:, 2])
    assert depth.max() < 1e-4
    assert depth[-1] > -1e-4
    assert (Vector(path[-1]) - arc.end).length < 1e-4
