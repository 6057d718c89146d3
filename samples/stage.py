"""What the samples share: finding the API, building blocks, and saving the results."""

import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

Triple = Sequence[float]

ROOT = Path(__file__).resolve().parent.parent
BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]

CYCLES_SAMPLES = 32
context: Any = bpy.context


def find_api() -> Any:
    """The installed extension's API. Without one, this checkout's."""
    for name in context.preferences.addons.keys():  # noqa: SIM118 (it iterates over values)
        if name.endswith(".shadow_reach"):
            return sys.modules[name].api
    if "shadow_reach" not in sys.modules:
        spec: Any = importlib.util.spec_from_file_location("shadow_reach", ROOT / "__init__.py")
        sys.modules["shadow_reach"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["shadow_reach"])
    return sys.modules["shadow_reach"].api


def new_file() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)


def add(name: str, data: Any = None, location: Triple = (0, 0, 0), collection: Any = None) -> Any:
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    (collection or context.scene.collection).objects.link(obj)
    return obj


def material(color: Triple, alpha: float = 1, glow: float = 0) -> Any:
    made: Any = bpy.data.materials.new("Paint")
    if made.node_tree is None:
        made.use_nodes = True
    inputs = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    made.diffuse_color = (*color, alpha)
    inputs["Base Color"].default_value = inputs["Emission Color"].default_value = (*color, 1)
    inputs["Alpha"].default_value = alpha
    inputs["Emission Strength"].default_value = glow
    inputs["Roughness"].default_value = 0.8
    return made


def corners(low: Triple, high: Triple) -> list[Triple]:
    return list(product(*zip(low, high, strict=True)))


def block(name: str, low: Triple, high: Triple, color: Triple) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners(low, high), [], BOX_FACES)
    mesh.materials.append(material(color))
    return add(name, mesh)


def point_at(obj: Any, direction: Triple, axis: str = "-Z") -> Any:
    obj.rotation_euler = Vector(direction).to_track_quat(axis, "Y").to_euler()  # type: ignore[arg-type]
    return obj


def add_sun(direction: Triple) -> Any:
    light: Any = bpy.data.lights.new("Sun", "SUN")
    light.energy = 3
    light.angle = 0.005
    return point_at(add("Sun", light, (0, 0, 8)), direction)


def add_lamp(kind: str, location: Triple, energy: float, name: str = "Lamp", **more: Any) -> Any:
    """A lamp with no radius, that points down. `more` are the light's own properties."""
    light: Any = bpy.data.lights.new(name, kind)  # type: ignore[arg-type]
    for key, value in {"energy": energy, "shadow_soft_size": 0, **more}.items():
        setattr(light, key, value)
    return add(name, light, location)


def add_camera(eye: Triple, target: Triple, lens: float = 35) -> None:
    camera = context.scene.camera = add("Camera", bpy.data.cameras.new("Camera"), eye)
    camera.data.lens = lens
    point_at(camera, (Vector(target) - Vector(eye))[:])


def save(name: str) -> Path:
    """Write NAME.blend to the folder given after `--`, or else to build/samples."""
    given = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    folder = Path(given[0]).absolute() if given else ROOT / "build" / "samples"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.blend"
    path.unlink(missing_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


@contextmanager
def _silenced() -> Iterator[None]:
    """Cycles prints its progress from C, where `redirect_stdout` does not reach."""
    sys.stdout.flush()
    usual = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(usual, 1)
        os.close(usual)


def render(path: Path, guides: Sequence[Any], sky: Triple = (0.3, 0.35, 0.45)) -> None:
    """Guides stay out of renders, so the picture has to let them in."""
    for guide in guides:
        guide.hide_render = False
        guide.visible_camera = True
    scene = context.scene
    world = scene.world = bpy.data.worlds.new("Sky")
    if world.node_tree is None:
        world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (*sky, 1)
    scene.render.engine = "CYCLES"
    scene.view_settings.view_transform = "Standard"
    scene.cycles.samples = CYCLES_SAMPLES
    scene.cycles.max_bounces = 1
    scene.cycles.use_denoising = False
    scene.render.resolution_x = 720
    scene.render.resolution_y = 480
    scene.render.image_settings.file_format = "JPEG"
    scene.render.image_settings.quality = 90
    scene.render.use_stamp_filename = False  # Or the picture would hold this machine's path.
    scene.render.filepath = str(path.with_suffix(".jpg"))
    with _silenced():
        bpy.ops.render.render(write_still=True)
    print(f"Wrote {path} and {scene.render.filepath}")
