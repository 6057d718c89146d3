"""The shadow on real surfaces, against closed forms and shapely."""

import math

import bpy
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from scenes import (
    Refusal,
    animate,
    api,
    box,
    collection,
    cube,
    floor,
    guide_span,
    inner,
    instance_of,
    link,
    load,
    mesh,
    near,
    quad,
    select,
    shine,
    slab,
    span,
    sun,
    update,
    wall,
    work,
    world_triangles,
)

SCENE = {"land_on": "SCENE"}


def lamp(location, kind="POINT"):
    made = link("Lamp", bpy.data.lights.new("Lamp", kind), location)
    made.data.shadow_soft_size = 0
    return made


def areas(cast):
    return {obj.name: round(area, 3) for obj, area in cast.receivers.items()}


def extent(cast):
    points = cast.triangles.reshape(-1, 3)
    return tuple(np.column_stack([points.min(axis=0), points.max(axis=0)]).ravel())


@pytest.mark.parametrize("ground", ["raised", "slab", "turned", "instanced", "far", "mirrored"])
def test_the_shadow_finds_the_floor(ground):
    height, y = 5.17, 5000 * (ground == "far")
    if ground == "slab":
        box((-9, -9, 4), (9, 9, height))
    elif ground == "turned":
        quad(
            [(-9, height, -9), (9, height, -9), (9, height, 9), (-9, height, 9)]
        ).rotation_euler.x = math.pi / 2
    elif ground == "instanced":
        instance_of(collection("Tile", floor(), linked=False), (0, 0, height))
    else:
        level = floor(height)
        level.location.y, level.scale.x = y, -1 if ground == "mirrored" else 1
    shadow = api.measure_shadow(cube(location=(0, y, height)), sun(), **SCENE)
    tolerance = 5e-3 if y else 1e-4
    assert span(shadow) == near((-1, 3, y - 1, y + 1), tolerance)
    assert (shadow.center.z, shadow.size.z, shadow.warnings) == (near(height), near(0.5), ())


def test_a_step_down_and_its_own_shade():
    slab(-9, 2, -9, 9, name="Upper"), slab(2, 9, -9, 9, -1, name="Lower"), wall(2, 0, -1)
    caster, light = cube(), sun()
    cast = api.cast_shadow(caster, light, **SCENE)
    assert (cast.area, areas(cast)) == (near(8, 1e-3), {"Upper": 6, "Lower": 2})
    shadow = api.measure_shadow(caster, light, **SCENE)
    assert (*span(shadow), shadow.center.z, shadow.size.z) == near((-1, 4, -1, 1, -0.5, 1.5))


@pytest.mark.parametrize("bottom", [0, -3])
def test_it_climbs_a_wall_and_stops_there(bottom):
    floor(), wall(2, bottom=bottom)
    cast = api.cast_shadow(cube(), sun(), **SCENE)
    assert (areas(cast), extent(cast)) == ({"Floor": 6, "Wall": 2}, near((-1, 2, -1, 1, 0, 1)))


def test_a_caster_that_is_sunk_or_half_in_shade():
    floor()
    caster, light = cube(location=(0, 0, -1)), sun()
    assert extent(api.cast_shadow(caster, light, **SCENE)) == near((-1, 2, -1, 1, 0, 0))
    slab(-20, 0, 0, 9, 5, name="Awning")
    assert extent(api.cast_shadow(caster, light, **SCENE)) == near((-1, 2, -1, 0, 0, 0))


@pytest.mark.parametrize("land_on", ["PLANE", "SCENE"])
def test_concave_and_with_holes(land_on):
    floor()
    bars, light = [box((0, 0, 1), (4, 1, 2)), box((0, 0, 1.5), (1, 4, 3))], sun(90)
    cast = api.cast_shadow(bars, light, land_on=land_on)
    assert (cast.area, api.measure_shadow(bars, light, land_on=land_on).area) == near(
        (7, 11.5), 1e-3
    )
    assert bool(cast.receivers) == (land_on == "SCENE")
    bars += [box((3, 0, 1), (4, 4, 2)), box((0, 3, 1), (4, 4, 2))]
    guide = api.add_shadow_bounds(bars, light, land_on=land_on, shape="EXACT")
    assert (sum(face.area for face in guide.data.polygons), guide.shadow_reach.shadow.area) == near(
        (12, 12), 1e-3
    )
    assert min(face.normal.z for face in guide.data.polygons) > 0.99
    outline = (
        inner("guides.shadow.kind")
        .SHADOW.evaluate(
            guide, inner("scene.evaluated_scene").EvaluatedScene.of_scene(bpy.context.scene)
        )[0]
        .shape.cast.outline
    )
    assert np.linalg.norm(outline[:, 0] - outline[:, 1], axis=1).sum() == near(16 + 8, 1e-3)
    assert not api.is_outdated(guide)


@pytest.mark.parametrize("land_on", ["PLANE", "SCENE"])
def test_point_and_spot_lamps(land_on):
    floor()
    caster, light = cube(), lamp((0, 0, 4))
    assert api.cast_shadow(caster, land_on=land_on).area == near(16, 1e-3)
    assert span(api.measure_shadow(caster, light, land_on=land_on)) == near((-2, 2, -2, 2))
    light.data.type = "SPOT"
    light.data.spot_size = 2 * math.atan(1.5 / 4)
    assert api.cast_shadow(caster, light, land_on=land_on).area == near(math.pi * 1.5**2, 1e-3)
    light.rotation_euler.x = math.pi / 2
    with pytest.raises(Refusal, match="cone"):
        api.measure_shadow(caster, light, land_on=land_on)


def test_a_lamp_inside_a_cage_shades_every_way():
    box((-4, -4, -4), (4, 4, 4), "Room")
    cast = api.cast_shadow(box((-1, -1, -1), (1, 1, 1)), lamp((0.2, 0.1, 0.3)), **SCENE)
    assert cast.area == near(6 * 64, 0.01)


def test_a_shadow_with_no_end_needs_max_length():
    caster, light = cube(), lamp((-3, 0, 1))
    with pytest.raises(Refusal, match=r"no end.*max_length"):
        api.measure_shadow(caster, light)
    assert span(api.measure_shadow(caster, light, max_length=5)) == near((-1, 6, -4.5, 4.5))
    floor(half=9)
    assert span(api.measure_shadow(caster, light, **SCENE))[:2] == near((-1, 9))


def test_max_length_on_the_scene():
    floor()
    caster, light = cube(location=(0, 0, 5)), sun()
    assert span(api.measure_shadow(caster, light, max_length=4, **SCENE)) == near((4, 5, -1, 1))
    with pytest.raises(Refusal, match="Max Length"):
        api.measure_shadow(caster, light, max_length=1, **SCENE)


def test_a_sun_is_preferred_unless_another_lamp_is_selected():
    caster, bulb, light = cube(), lamp((0, 0, 4)), sun()
    assert span(api.measure_shadow(caster)) == near((-1, 3, -1, 1))
    select(bulb, caster)
    bpy.ops.shadow_reach.add_shadow_bounds()
    assert guide_span(bpy.context.object) == near((-2, 2, -2, 2))
    select(bulb, caster)
    assert span(api.measure_shadow(caster)) == near((-2, 2, -2, 2))
    select(caster), bpy.data.objects.remove(light)
    assert span(api.measure_shadow(caster)) == near((-2, 2, -2, 2))


def test_wholly_in_shade_and_one_click_out_of_it():
    floor()
    roof, dome = slab(-30, 30, -30, 30, 9, "Roof"), box((-50,) * 3, (50,) * 3, "Dome")
    caster, light, theirs = cube(), sun(), collection("Theirs", link("Thing"))
    shadow = api.measure_shadow(caster, light)
    assert (shadow.in_shade, shadow.size.length, api.cast_shadow(caster, light).area) == (
        True,
        0,
        0,
    )
    assert 'In shade of "Dome"' in shadow.warnings[0]
    select(caster)
    bpy.ops.shadow_reach.add_shadow_bounds(ignore="Theirs", **SCENE)
    guide = bpy.context.object
    update()
    assert '"Dome"' in guide.shadow_reach.warning
    assert (guide.shadow_reach.problem, guide.shadow_reach.shadow.remedy) == ("", "IGNORE_SHADE")
    bpy.ops.shadow_reach.ignore_shade()
    update()
    assert (guide_span(guide), guide.shadow_reach.problem) == (near((-1, 3, -1, 1)), "")
    assert (
        {roof, dome} < set(guide.shadow_reach.shadow.ignore.all_objects),
        len(theirs.objects),
    ) == (True, 1)


@pytest.mark.parametrize("switch", ["hide_render", "visible_shadow"])
def test_what_casts_no_shadow_in_a_render_shades_nothing(switch):
    ground, roof = floor(), slab(-30, 30, -30, 30, 9, "Roof")
    setattr(roof, switch, switch == "hide_render")
    ground.visible_shadow = False  # It still receives.
    assert areas(api.cast_shadow(cube(), sun(), **SCENE)) == {"Floor": 8}


def test_with_no_floor_the_plane_is_used():
    caster, light = cube(), sun()
    shadow = api.measure_shadow(caster, light, ground_height=-1, **SCENE)
    assert (span(shadow), "no geometry under" in shadow.warnings[0]) == (near((0, 4, -1, 1)), True)
    caster.location.z = 5
    slab(3, 9, -2, 2, -1, "Ledge")
    assert areas(api.cast_shadow(caster, light, **SCENE)) == {"Ledge": 8}
    floor()
    with pytest.raises(Refusal, match="horizon"):
        api.measure_shadow(cube(), shine(light, -20), **SCENE)


@pytest.mark.parametrize("land_on", ["PLANE", "SCENE"])
def test_a_floor_among_the_casters_is_pointed_out(land_on):
    casters, light = [cube(), cube(location=(0, 5, 0))], sun()
    assert api.measure_shadow(casters, light, land_on="PLANE").warnings == ()
    warnings = api.measure_shadow([*casters, floor()], light, land_on=land_on).warnings
    assert any('"Floor" looks like the floor' in warning for warning in warnings)


def test_the_plane_warns_of_a_floor_elsewhere_and_one_click_takes_it():
    ground = floor(5)
    select(guide := api.add_shadow_bounds(cube(location=(0, 0, 5)), sun(), land_on="PLANE"))
    assert (guide_span(guide), "height 5," in guide.shadow_reach.warning) == (
        near((4, 8, -1, 1)),
        True,
    )
    bpy.ops.shadow_reach.use_floor_height()
    update()
    assert (guide_span(guide), guide.shadow_reach.warning) == (near((-1, 3, -1, 1)), "")
    ground.location.z = -1
    update()
    assert "height 4," in guide.shadow_reach.warning


@pytest.mark.parametrize("kind", ["plane", "slab", "turned"])
def test_the_plane_warns_of_a_ground_object_that_is_not_its_plane(kind):
    ground = box((-9, -9, -0.5), (9, 9, 0.5), "Floor") if kind == "slab" else floor()
    if kind == "turned":
        for vertex in ground.data.vertices:
            vertex.co = vertex.co.xzy
        ground.rotation_euler.x = math.pi / 2
    warnings = api.measure_shadow(cube(location=(0, 0, 0.5)), sun(45, 60), ground=ground).warnings
    assert ['surface of "Floor"' in warning for warning in warnings] == [True] * (kind != "plane")


def test_a_soft_lamp_warns():
    floor()
    caster, light, bulb = cube(), sun(), lamp((-3, 0, 5))
    assert (
        api.measure_shadow(caster, light).warnings
        == api.measure_shadow(caster, bulb).warnings
        == ()
    )
    light.data.angle, bulb.data.shadow_soft_size = math.radians(30), 1.5
    assert all("is soft" in api.measure_shadow(caster, each).warnings[0] for each in (light, bulb))


def test_it_follows_the_level_and_nothing_else():
    floor()
    guide, barrier, far = (
        api.add_shadow_bounds(cube(), sun(), **SCENE),
        wall(9),
        cube(location=(0, 30, 0)),
    )
    for edit, end in [
        (lambda: setattr(barrier, "location", (-7, 0, 0)), 2),
        (lambda: setattr(barrier, "hide_render", True), 3),
        (lambda: setattr(barrier, "hide_render", False), 2),
        (lambda: setattr(barrier, "location", (0, 0, 0)), 3),
    ]:
        edit()
        update()
        assert guide_span(guide)[1] == near(end)
    work.clear()
    far.location.x = 1
    update()
    assert not work["shadows measured"]


def test_it_bakes_sweeps_and_exports(tmp_path):
    slab(-9, 6, -9, 9), slab(6, 30, -9, 9, -1)
    animate(caster := cube(), "location", {1: 0, 2: 4}, 0)
    guide = api.add_shadow_bounds(caster, light := sun(), **SCENE)
    swept = api.add_swept_bounds(guide, 1, 2)
    assert (*guide_span(swept), swept.location.z, swept.scale.z) == near((-1, 8, -1, 1, -0.5, 1.5))
    api.bake(guide, 1, 2)
    bpy.context.scene.frame_set(2)
    assert (*guide_span(guide), guide.scale.z) == near((3, 8, -1, 1, 1.5))
    exact = api.add_shadow_bounds(caster, light, shape="EXACT", **SCENE)
    with pytest.raises(Refusal, match="cannot be keyed"):
        api.bake(exact)
    assert not any(map(api.is_outdated, (guide, swept, exact)))
    api.export_guides([guide, exact], tmp_path / "a.glb")
    wall(2)
    assert all(map(api.is_outdated, (guide, swept)))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    assert sum(face.area for face in bpy.data.objects["Cube Shadow.001"].data.polygons) == near(
        8, 1e-3
    )


def test_in_centimeters():
    bpy.context.scene.unit_settings.scale_length = 0.01
    floor(half=900), wall(200, 900, half=900)
    cast = api.cast_shadow(box((-100, -100, 0), (100, 100, 200)), sun(), **SCENE)
    assert sorted(cast.receivers.values()) == near((2e4, 6e4), 5)


def soup(seed, count, low, high, size):
    rng = np.random.default_rng(seed)
    points = rng.uniform(low, high, (count, 1, 3)) + rng.uniform(-size, size, (count, 3, 3))
    return mesh(
        "Soup", points.reshape(-1, 3).tolist(), np.arange(3 * count).reshape(-1, 3).tolist()
    )


SEED, DOWN, HEADING = st.integers(0, 10**6), st.floats(10, 90), st.floats(0, 360)


@given(SEED, DOWN, HEADING, st.floats(-9, 9), st.sampled_from(["WORLD", "SUN"]))
def test_on_a_level_floor_the_scene_equals_the_plane(seed, down, heading, height, fit):
    bpy.ops.wm.read_homefile(use_empty=True)
    caster, light = soup(seed, 12, (-1, -1, height), (1, 1, height + 2), 0.7), sun(down, heading)
    floor(height)
    ours = api.measure_shadow(caster, light, fit=fit, **SCENE)
    plane = api.measure_shadow(caster, light, fit=fit, ground_height=height)
    assert (*ours.center, *ours.size) == near((*plane.center, *plane.size), 2e-3)

    way, shapes = -np.array(light.matrix_world.col[2].xyz), []
    for triangle in world_triangles([caster]) - (0, 0, height):
        sides = zip(triangle, np.roll(triangle, 1, axis=0), strict=True)
        cuts = [a + (b - a) * a[2] / (a[2] - b[2]) for a, b in sides if a[2] * b[2] < 0]
        if len(lit := np.array([*triangle[triangle[:, 2] >= 0], *cuts])):
            shapes.append(shapely.multipoints((lit - lit[:, 2:] / way[2] * way)[:, :2]).convex_hull)
    cast = api.cast_shadow(caster, light, **SCENE)
    assert cast.area == pytest.approx(shapely.union_all(shapes).area, 1e-3)


@given(SEED, DOWN, HEADING, st.booleans())
@pytest.mark.core
def test_subdividing_a_receiver_changes_no_area(seed, down, heading, is_point):
    bpy.ops.wm.read_homefile(use_empty=True)
    caster, rubble, ground = (
        soup(seed, 10, (-1, -1, 0), (1, 1, 2), 0.8),
        soup(seed + 1, 14, (-3, -3, 0), (3, 3, 0.5), 1),
        floor(half=20),
    )
    light = lamp((heading / 90 - 2, 1, 4 + down / 20)) if is_point else sun(down, heading)
    before = api.cast_shadow(caster, light, **SCENE)
    for receiver in (rubble, ground):
        modifier = receiver.modifiers.new("Subdivide", "SUBSURF")
        modifier.subdivision_type, modifier.levels = "SIMPLE", 3
    after = api.cast_shadow(caster, light, **SCENE)
    for receiver in (rubble, ground):
        assert after.receivers.get(receiver, 0) == near(before.receivers.get(receiver, 0), 3e-3)


@pytest.mark.parametrize("model", ["models/Fox.glb", "models/kenney_platformer/character.glb"])
def test_real_characters_on_a_level_floor(model):
    roots, light = load(model), sun(30, 40)
    size = float(np.ptp(world_triangles()[:, :, 2]))
    floor(half=20 * size)
    for frame in range(1, 20, 3):
        bpy.context.scene.frame_set(frame)
        ours, plane = (api.measure_shadow(roots, light, land_on=way) for way in ("SCENE", "PLANE"))
        assert span(ours) == near(span(plane), 3e-4 * size)
