"""After any edits, every live guide is right.

The judge shares neither our index nor our rule for what counts: it uses `visible_get` and
`Scene.ray_cast`. For a long run, set SHADOW_REACH_FUZZ_SEEDS to 100, which is 10,000 steps.
"""

import os
import random
from itertools import pairwise

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from scenes import (
    animate,
    api,
    box,
    collection,
    cube,
    floor,
    guide_span,
    hand,
    instance_of,
    near,
    override,
    reopen,
    scatter,
    select,
    sun,
    update,
    wall,
)

SEEDS = int(os.environ.get("SHADOW_REACH_FUZZ_SEEDS", 8))


def is_guide(obj):
    return obj.is_property_set("shadow_reach") and obj.shadow_reach.format > 0


class Fuzz:
    """Random edits to a file, by name, because undo and reloading replace the objects."""

    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        self.override(folder / "library.blend")
        floor(half=12)
        collection("Ignored", linked=False)
        collection("Parts", box((0, 0, 0), (1, 1, 1), "Part"), linked=False)
        instance_of(bpy.data.collections["Parts"], (3, 0, 0))
        collection("Rooms").children.link(collection("Doors", linked=False))
        for _ in range(5):
            self.add()
        animate(blinker := wall(2.5), "hide_viewport", {1: False, 5: True, 12: False})
        animate(blinker, "location", {1: 0, 20: 3}, 0)
        lamp = sun()
        animate(lamp, "rotation_euler", {1: -0.8, 20: -1.7}, 1)
        for caster, shape in ((cube(location=(0, 5, 0)), "BOX"), (scatter([(4, 2, 1)]), "HULL")):
            api.add_shadow_bounds(
                [caster, bpy.data.objects["Instance"]], lamp, shape=shape, land_on="PLANE"
            )
        api.add_teleport_arc(hand(10), ignore=bpy.data.collections["Ignored"])
        api.add_teleport_arc(hand(60, 40), preset="UNITY_XRI", tracing="EXACT", back_faces="SOLID")
        api.add_teleport_arc(hand(-5, 5))
        bpy.context.scene.view_layers.new("Second")
        bpy.ops.scene.new(type="LINK_COPY")
        bpy.context.scene.collection.objects.link(bpy.data.objects.new("Crowd", None))
        bpy.ops.ed.undo_push()

    def override(self, path):
        bpy.data.libraries.write(str(path), {collection("Kit", box((4, -1, 0), (5, 1, 2), "Gate"))})
        bpy.ops.wm.read_homefile(use_empty=True)
        with bpy.data.libraries.load(str(path), link=True) as (_, target):
            target.collections = ["Kit"]
        bpy.context.scene.collection.children.link(target.collections[0])
        override(target.collections[0])

    def pick(self, own=False):
        objects = [obj for obj in bpy.data.objects if not is_guide(obj) and not obj.library]
        objects = [obj for obj in objects if not obj.name.startswith("Crowd")]
        return self.random.choice([obj for obj in objects if not (own and obj.override_library)])

    def point(self):
        return self.random.uniform(0, 7), self.random.uniform(-1, 1), self.random.uniform(-1, 1)

    def add(self):
        home = bpy.data.collections.get(self.random.choice(["Rooms", "Doors", "The scene's own"]))
        box((-0.5, -1, 0), (0.5, 1, 1.5), location=self.point(), collection=home)

    def remove(self):
        if (obj := self.pick()).name.startswith("Box"):
            bpy.data.objects.remove(obj)

    def move(self):
        self.pick().location = self.point()

    def turn(self):
        obj = self.pick()
        obj.rotation_euler.z += self.random.uniform(-0.4, 0.4)
        obj.scale.x *= self.random.choice([-1, 0.7, 1.5])

    def reshape(self):
        if (obj := self.pick(own=True)).type == "MESH":
            self.random.choice(obj.data.vertices).co.z += self.random.uniform(-1, 1)

    def edit_mode(self):
        if (
            (obj := self.pick(own=True)).type == "MESH"
            and update()
            and obj.visible_get()
            and not obj.hide_viewport
        ):
            select(obj)
            bpy.ops.object.mode_set(mode="EDIT")
            editing = bmesh.from_edit_mesh(obj.data)
            self.random.choice(editing.verts[:]).co.x += self.random.uniform(-1, 1)
            bmesh.update_edit_mesh(obj.data)

    def share(self):
        if (a := self.pick(own=True)).type == (b := self.pick(own=True)).type == "MESH":
            a.data = b.data

    def modify(self):
        if (obj := self.pick()).type == "MESH" and len(obj.modifiers) < 2:
            obj.modifiers.new("Array", "ARRAY")

    def hide(self):
        if (obj := self.pick()).type == "MESH" and obj.name in update().objects:
            obj.hide_set(not obj.hide_get())

    def switch_collection(self):
        top = self.random.choice(list(bpy.context.scene.view_layers)).layer_collection.children
        branch = self.random.choice([top["Rooms"], top["Rooms"].children[0], top[0]])
        target, name = self.random.choice(
            [(branch, "hide_viewport"), (branch, "exclude"), (branch.collection, "hide_viewport")]
        )
        setattr(target, name, self.random.random() < 0.35)

    def switch_layer(self):
        update()
        bpy.context.window.view_layer = self.random.choice(list(bpy.context.scene.view_layers))

    def switch_scene(self):
        update()
        bpy.context.window.scene = self.random.choice(list(bpy.data.scenes))

    def ask_elsewhere(self):
        api.trace_arc(bpy.data.objects["Crowd"])  # It is in one of the scenes alone.

    def reparent(self):
        child, parent = self.pick(own=True), self.pick()
        # Blender does not evaluate a parent that is switched off, so nobody knows where it is.
        stays = not parent.name.startswith(("Box", "Gate", "Wall", "Part"))
        if stays and child != parent and parent not in child.children_recursive:
            child.parent = None if child.parent else parent

    def ignore(self):
        members, obj = bpy.data.collections["Ignored"].objects, self.pick()
        (members.unlink if obj in members.values() else members.link)(obj)

    def tune(self):
        bpy.data.objects["Hand Arc"].shadow_reach.arc.speed = self.random.uniform(5, 12)
        bpy.data.objects["Cube Shadow"].shadow_reach.shadow.margin = self.random.random()

    def scrub(self):
        bpy.context.scene.frame_set(self.random.randint(1, 20))

    def undo(self):
        bpy.ops.ed.undo_push()
        self.move()
        update()
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()

    def reload(self):
        for kept in ("Ignored", "Parts"):
            bpy.data.collections[kept].use_fake_user = True
        reopen(self.folder / "fuzz.blend")

    def step(self):
        edits = [self.add, self.remove, self.turn, self.reshape, self.share, self.modify, self.hide]
        edits += [self.reparent, self.ignore, self.tune, self.undo, self.reload, self.edit_mode]
        edits += [self.switch_layer, self.switch_scene, self.ask_elsewhere]
        edits += [self.move, self.scrub, self.switch_collection] * 3
        chosen = self.random.choices(edits, k=self.random.randint(1, 2))
        for edit in chosen:
            if bpy.context.mode != "OBJECT":
                bpy.ops.object.mode_set(mode="OBJECT")
            edit()
        update()
        return [edit.__name__ for edit in chosen]


def now(obj):
    """An object in two scenes keeps the matrix of whichever was evaluated last."""
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def descends(obj, roots):
    return obj is not None and (obj in roots or descends(obj.parent, roots))


def shown_meshes():
    """Each mesh in the viewport: its owner, the object that it shows, and the instance."""
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = (item.parent or item.object).original
        # For keyed visibility, `visible_get` can lag behind the viewport in a layer not in use.
        if item.object.type == "MESH" and (owner.visible_get() or owner.name == "Wall"):
            yield owner, item.object.original, item


def expected_span(stored):
    """Every edge, cut at the ground and thrown along the light. None if there is no shadow."""
    light, thrown, lit = -np.array(now(stored.sun).matrix_world.col[2].xyz), [], False
    for owner, _, item in shown_meshes():
        if descends(owner, [row.object for row in stored.casters]):
            mesh = item.object.to_mesh()
            points = np.array([item.matrix_world @ vertex.co for vertex in mesh.vertices]).reshape(
                -1, 3
            )
            ends = [points[list(edge.vertices)] for edge in mesh.edges]
            cuts = [a + (b - a) * a[2] / (a[2] - b[2]) for a, b in ends if a[2] * b[2] < 0]
            thrown += [
                p - p[2] / light[2] * light for p in (*points, *cuts) if p[2] * light[2] < 1e-6
            ]
            item.object.to_mesh_clear()
            lit |= bool((points[:, 2] * light[2] < -1e-6).any())
    if not thrown or (light[2] > 0 and not lit):
        return None
    low, high = np.min(thrown, axis=0) - stored.margin, np.max(thrown, axis=0) + stored.margin
    return low[0], high[0], low[1], high[1]


def crosses(start, end, is_obstacle):
    """Whether Blender's own ray meets an obstacle between two points."""
    scene, depsgraph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    way = (end - start).normalized()
    while (left := (end - start).dot(way)) > 0:
        hit, place, _, _, obj, matrix = scene.ray_cast(depsgraph, start, way, distance=left)
        if not hit or is_obstacle(obj, matrix):
            return hit
        start = place + way * 2e-5
    return False


def assert_arc_is_fresh(guide, story):
    stored = guide.shadow_reach.arc
    assert not guide.shadow_reach.problem, story
    ignored = stored.ignore.objects.values() if stored.ignore else []
    # For an instance, a ray names now its owner and now its source, but the matrix is its own.
    solid = [
        (owner, source, item.matrix_world.copy())
        for owner, source, item in shown_meshes()
        if not (
            is_guide(owner) or descends(owner, [stored.controller]) or {owner, source} & {*ignored}
        )
    ]

    def is_obstacle(obj, matrix):
        return any(obj.original in pair and matrix == placed for *pair, placed in solid)

    start = now(stored.controller).matrix_world.translation
    velocity = now(stored.controller).matrix_world.col[1].xyz.normalized() * stored.speed

    def at(time):
        return start + velocity * time - Vector((0, 0, stored.gravity * time * time / 2))

    end = now(guide).matrix_world @ guide.data.splines[0].bezier_points[-1].co
    assert (end - at(stored.time)).length < 1e-3, story
    lift = Vector((0, 0, 2e-3))  # A chord may clip an edge that the curve clears.
    for a, b in pairwise(map(at, np.linspace(0, stored.time, 60)[:-1] + 1e-3)):
        blocked = crosses(a, b, is_obstacle) and crosses(a + lift, b + lift, is_obstacle)
        assert stored.time < 0.1 or not blocked, story
    if stored.status != "NO_HIT":
        # A ray cannot see a face that lies in another, so the landing is looked for by distance.
        assert any(
            touches(item, end)
            for *pair, item in shown_meshes()
            if is_obstacle(pair[0], item.matrix_world)
        ), story


def touches(item, point):
    mesh = item.object.to_mesh()
    points = [item.matrix_world @ vertex.co for vertex in mesh.vertices]
    tree = BVHTree.FromPolygons(points, [triangle.vertices[:] for triangle in mesh.loop_triangles])
    item.object.to_mesh_clear()
    return tree.find_nearest(point, 1e-3)[0] is not None


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.slow
def test_random_edits_leave_every_guide_fresh(seed, tmp_path):
    fuzz, story = Fuzz(seed, tmp_path), []
    for _ in range(100):
        story = [*story[-3:], fuzz.step()]
        guides = [obj for obj in bpy.context.scene.objects if is_guide(obj)]
        assert len(guides) == 5
        for guide in guides:
            if guide.shadow_reach.kind == "ARC":
                assert_arc_is_fresh(guide, story)
            elif (expected := expected_span(guide.shadow_reach.shadow)) is None:
                assert (bool(guide.shadow_reach.problem), guide.scale.length) == (True, 0), story
            else:
                tolerance = 1e-3 + 1e-4 * float(
                    np.ptp(expected)
                )  # A sun that is setting magnifies all.
                assert guide_span(now(guide)) == near(expected, tolerance), story
