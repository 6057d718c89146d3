"""Hides all that is above a height, in a viewport alone, by Blender's own clipping region."""

from typing import Any

import bpy
from bpy.types import Area

_EVERYWHERE = (0.0, 0.0, 0.0, 1.0)
_FAR = 100_000  # Pixels.


def height_in(space: Any) -> float | None:
    """Where a viewport is sliced. None if it is not, or has a clipping region of the user's."""
    view = getattr(space, "region_3d", None)
    if view is None or not view.use_clip_planes or view.clip_planes[0][:3] != (0, 0, -1):
        return None
    return float(view.clip_planes[0][3])


def start(area: Area, height: float) -> None:
    space: Any = area.spaces.active
    region = next(each for each in area.regions if each.type == "WINDOW")
    # Blender clips only once this operator has run, whatever the planes are.
    with bpy.context.temp_override(area=area, region=region):
        bpy.ops.view3d.clip_border(xmin=-_FAR, xmax=_FAR, ymin=-_FAR, ymax=_FAR)
    _move(space, height)
    if space.shading.type in {"MATERIAL", "RENDERED"}:  # These ignore clipping.
        space.shading.type = "SOLID"
    # The ceilings of lower storeys face down, so this opens those too.
    space.shading.show_backface_culling = True


def stop(space: Any) -> None:
    space.region_3d.use_clip_planes = space.shading.show_backface_culling = False


def move_all(height: float) -> None:
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        if height_in(area.spaces.active) is not None:
            _move(area.spaces.active, height)
            area.tag_redraw()


def _move(space: Any, height: float) -> None:
    space.region_3d.clip_planes = [(0, 0, -1, height), *[_EVERYWHERE] * 5]
