"""The true shadow and its contacts, judged by Cycles and by a dense grid of rays."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from samples import figure
from scenes import animate, api, box, floor, link, load, sun, update, world_triangles

pytestmark = pytest.mark.slow

PIXELS = 200
ROAD = Vector((-18, -15.8, 5.182))


def tree_of(triangles):
    faces = np.arange(3 * len(triangles)).reshape(-1, 3)
    return BVHTree.FromPolygons(triangles.reshape(-1, 3).tolist(), faces.tolist())


def stairs():
    floor(half=9)
    for step in range(6):
        box((0.6 + 0.25 * step, -2, -0.1), (3, 2.1, 0.17 * (step + 1)))


def car():
    floor(half=9)
    box((0.8, -0.6, 0.3), (2.4, 2, 0.8)), box((1.1, -0.3, 0.7), (2.1, 1.5, 1.2))


def town():
    for root in load("levels/town/town_model.gltf"):
        root.location -= ROAD + Vector((0, 2, 0))
    truck((0.9, 0.5, 0))


def truck(location):
    root = link("Truck", location=location)
    for part in load("models/kenney_racing/vehicle-truck-red.glb"):
        part.parent = root
    return root


def linked():
    """The backdrop keeps no light out, the wall takes a shadow and casts none, the car is unlit."""
    floor(half=9)
    passing = box((-1.6, -1, 0), (-1.5, 3, 9)), box((1.5, -3, -1), (1.6, 3, 0.4))
    passing[0].visible_camera = False
    unlit = box((0.6, 0.4, 0), (0.9, 0.7, 0.2))
    return {"blocker_collection": passing, "receiver_collection": [unlit]}


def exclude(lamp, links):
    for role, objects in links.items():
        setattr(lamp.light_linking, role, made := bpy.data.collections.new(role))
        for obj in objects:
            made.objects.link(obj)
        for entry in made.collection_objects:
            entry.light_linking.link_state = "EXCLUDE"


SETS = {
    "linked": linked,
    "stairs": stairs,
    "wall": lambda: (floor(half=9), box((0.9, -3, -1), (1.1, 3, 3))),
    "car": car,
    "town": town,
}


def render(path):
    bpy.context.scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    return np.array(bpy.data.images.load(str(path)).pixels[:]).reshape(PIXELS, PIXELS, 4)[..., 0]


def set_up_cycles():
    scene, white = bpy.context.scene, bpy.data.materials.new("White")
    bpy.context.view_layer.material_override = white
    for mesh in bpy.data.meshes:  # Smooth shading moves the edge of the light.
        mesh.polygons.foreach_set("use_smooth", [False] * len(mesh.polygons))
        if normals := mesh.attributes.get("custom_normal"):
            mesh.attributes.remove(normals)
    camera = scene.camera = link("Camera", bpy.data.cameras.new("Camera"), (-1.2, -1.9, 4.3))
    camera.rotation_euler = (
        (Vector((1, 0.3, 0.3)) - camera.location).to_track_quat("-Z", "Y").to_euler()
    )
    camera.data.type, camera.data.ortho_scale = "ORTHO", 3.6
    scene.render.engine, scene.render.image_settings.file_format = "CYCLES", "OPEN_EXR"
    scene.render.resolution_x = scene.render.resolution_y = PIXELS
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.filter_width = 4, 0, 0.01
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    return camera


def grown(mask):
    padded = np.pad(mask, 1, mode="edge")
    return np.any(
        [padded[y : y + PIXELS, x : x + PIXELS] for x in range(3) for y in range(3)], axis=0
    )


@pytest.mark.parametrize("kind", ["SUN", "POINT"])
@pytest.mark.parametrize("place", SETS)
def test_cycles_agrees_to_one_pixel(place, kind, tmp_path):
    links = SETS[place]()
    walker, skin, lamp = figure.walker(8), bpy.data.objects["Skin"], sun(40, 20)
    bpy.context.scene.frame_set(5)
    lamp.data.angle, lamp.data.type, lamp.location = 0, kind, (-2, -0.8, 3.5)
    lamp.data.energy, lamp.data.shadow_soft_size = 3 if kind == "SUN" else 900, 0
    exclude(lamp, links if place == "linked" else {})
    camera = set_up_cycles()
    shadow = tree_of(api.cast_shadow(walker, lamp, land_on="SCENE").triangles)

    skin.visible_camera = False
    with_shadow = render(tmp_path / "with.exr")
    skin.visible_shadow = False
    without = render(tmp_path / "without.exr")
    theirs = (without > 1e-4) & (with_shadow < without / 2)

    level = tree_of(world_triangles({obj for obj in bpy.data.objects if obj.visible_camera}))
    way, ours = -camera.matrix_world.col[2].xyz, np.zeros((PIXELS, PIXELS), bool)
    for y, x in np.ndindex(ours.shape):
        across = (np.array([x, y]) + 0.5 - PIXELS / 2) * camera.data.ortho_scale / PIXELS
        start = camera.matrix_world @ Vector((*across, 0))
        seen, (_, normal, _, distance) = level.ray_cast(start, way)[3], shadow.ray_cast(start, way)
        ours[y, x] = distance is not None and abs(distance - seen) < 1e-3 and normal.dot(way) < 0
    assert theirs.sum() > 600
    assert ((ours & ~grown(theirs)).sum(), (theirs & ~grown(ours)).sum()) == (0, 0)


@pytest.mark.core
def test_a_grid_of_rays_agrees_on_a_walk_past_a_truck_in_the_town():
    load("levels/town/town_model.gltf")
    parked, walker = truck(ROAD + Vector((2.2, 1.5, 0))), figure.walker(1)
    parked.scale, skin, lamp = (1.3,) * 3, bpy.data.objects["Skin"], sun(35, 70)
    animate(walker, "delta_location", {1: ROAD - Vector((1, 0, 0)), 40: ROAD + Vector((4, 0, 0))})
    animate(walker, "delta_rotation_euler", {1: 0, 40: 3}, 2)
    update()
    parts = set(parked.children_recursive)
    on_truck = len(first := world_triangles(parts))
    level = tree_of(np.vstack([first, world_triangles(set(bpy.data.objects) - parts - {skin})]))
    guide = api.add_shadow_bounds(walker, lamp, land_on="SCENE")
    found = api.find_contacts(guide, parked, 1, 40, exact=True)
    ours = {frame for run in found for frame in range(run.first_frame, run.last_frame + 1)}

    axes, theirs, step = np.array(lamp.matrix_world.to_3x3()), set(), 0.004
    light = Vector(-axes[:, 2])
    for frame in range(1, 41):
        bpy.context.scene.frame_set(frame)
        caster = tree_of(triangles := world_triangles([skin]))
        seen = triangles.reshape(-1, 3) @ axes
        u, v = np.meshgrid(*(np.arange(seen[:, a].min(), seen[:, a].max(), step) for a in (0, 1)))
        starts = np.column_stack([u.ravel(), v.ravel(), np.full(u.size, seen[0, 2] + 100)]) @ axes.T
        for start in starts.tolist():
            if (distance := caster.ray_cast(start, light)[3]) is not None:
                _, _, face, farther = level.ray_cast(start, light)
                if face is not None and face < on_truck and farther > distance:
                    theirs.add(frame)
                    break
    assert 5 < len(theirs) < 35 and theirs <= ours
    for frame in ours - theirs:  # A graze can slip between the rays.
        bpy.context.scene.frame_set(frame)
        areas = api.cast_shadow(walker, lamp, land_on="SCENE").receivers
        assert sum(areas.get(part, 0) for part in parts) < 20 * step**2
