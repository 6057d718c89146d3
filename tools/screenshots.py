"""Takes the manual's pictures of the panels, in a real window, on the sample scenes."""

import os
import runpy
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from . import extension
from .extension import ROOT
from .window import HEIGHT, Window, prepare

_WIDTH = 860  # Pixels, of the viewport and the sidebar together.
_HEIGHT = 660
_SET_UP = """
from bl_ext.user_default.shadow_reach import api
from tools.extension import inner

objects, scene, space = bpy.data.objects, bpy.context.scene, area.spaces.active
space.overlay.show_floor = space.overlay.show_text = space.overlay.show_cursor = False
space.overlay.show_axis_x = space.overlay.show_axis_y = space.show_gizmo = False
space.region_3d.view_perspective = "CAMERA"
scene.camera.data.show_passepartout = False

def select(*names):
    for obj in objects:
        obj.select_set(obj.name in names)
    bpy.context.view_layer.objects.active = objects[names[-1]]

def open_sections(*titles):
    widgets = inner("ui.panels.widgets")

    def section(layout, owner, title):
        is_closed = title not in titles
        header, body = layout.panel(f"{owner} {title} {is_closed}", default_closed=is_closed)
        header.label(text=title)
        return body

    widgets.section = section
"""
# For each picture: its sample, the sub-panels that are open, and what is done first.
_PICTURES = {
    "start": ("street", [], "bpy.data.objects.remove(objects['Figure Shadow']); select('Skin')"),
    "shadow": (
        "street",
        ["Contacts"],
        "select('Red Car', 'Blue Car', 'Figure Shadow'); bpy.ops.shadow_reach.find_contacts()",
    ),
    "export": ("street", [], "select(api.add_shadow_proxy(objects['Figure']).name)"),
    "light": ("night_yard", [], "select('Gate'); bpy.ops.shadow_reach.show_darkest_route()"),
    "arc": ("vr_room", ["Player"], "select('To Table')"),
    "engine": (
        "vr_room",
        ["Flight"],
        "select('To Ramp'); objects['To Ramp Arc'].shadow_reach.arc.preset = 'STEAMVR'",
    ),
    "reach": ("reach_level", [], "select('Start')"),
}


def _take(window: Window, name: str) -> None:
    sample, sections, steps = _PICTURES[name]
    path = window.folder / f"{sample}.blend"
    window.run(f"# Loads a file\nbpy.ops.wm.open_mainfile(filepath='{path}', load_ui=False)")
    window.run(f"{_SET_UP}\n{steps}\nopen_sections(*{sections})")
    window.open_our_tab()
    # Put the camera's frame in the part of the viewport that is kept.
    window.run("space.region_3d.view_camera_zoom = 7")
    window.run("space.region_3d.view_camera_offset = -0.135, -0.19")
    right, top = window.get("area.x + area.width, region.y + region.height")
    row = HEIGHT - top
    _save(window.pixels()[row : row + _HEIGHT, right - _WIDTH : right], f"{name}_panel.jpg")


def _save(pixels: Any, name: str) -> None:
    import bpy

    height, width, _ = pixels.shape
    image: Any = bpy.data.images.new(name, width, height)
    with_alpha = np.dstack([pixels[::-1] / 255, np.ones((height, width))])
    image.pixels.foreach_set(with_alpha.astype(np.float32).ravel())
    image.file_format = "JPEG"
    image.save(filepath=str(ROOT / "docs/images" / name), quality=90)
    print(f"Wrote docs/images/{name}")


def _main() -> None:
    blender = os.environ.get("BLENDER")
    if not blender:
        raise RuntimeError("Set BLENDER to the Blender program. .ci/windowed-blender installs one.")
    from samples import stage

    stage.CYCLES_SAMPLES = 1  # Only their files are needed.
    with tempfile.TemporaryDirectory() as scratch:
        for sample in extension.SAMPLES:
            sys.argv = [sample, "--", scratch]
            runpy.run_path(str(ROOT / "samples" / f"{sample}.py"), run_name="__main__")
        prepare(blender, Path(scratch), ROOT / "dist/shadow_reach.zip")
        window = Window(blender, Path(scratch))
        try:
            for name in _PICTURES:
                _take(window, name)
        finally:
            window.close()


if __name__ == "__main__":
    extension.run_installed(_main)
