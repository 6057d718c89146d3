"""Hides all that is above a height, in a viewport alone, by Blender's own clipping region."""

from typing import Any

import bpy
from bpy.types import Area

_SHADINGS_WITHOUT_CLIPPING = ("MATERIAL", "RENDERED")
_FAR = 100_000  # Pixels.


def height_in(space: Any) -> float | None:
    """Return where a viewport is sliced.

    It is None if it is not, or has a clipping region of the user's.
    """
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
    shading = space.shading
    # A plane with no normal and a positive offset clips nothing. Two such offsets hold what
    # `stop` gives back, and so that goes wherever the slice does: into a saved file, or a split.
    culling = 1 + shading.show_backface_culling
    mode = 1
    if shading.type in _SHADINGS_WITHOUT_CLIPPING:
        mode = 2 + _SHADINGS_WITHOUT_CLIPPING.index(shading.type)
        shading.type = "SOLID"
    spare = [(0, 0, 0, offset) for offset in (1, 1, 1, culling, mode)]
    space.region_3d.clip_planes = [(0, 0, -1, height), *spare]
    # The ceilings of lower storeys face down, so this opens those too.
    shading.show_backface_culling = True


def stop(space: Any) -> None:
    """End the slice, and give back the shading. A mode that was chosen meanwhile stays."""
    culling, mode = (round(plane[3]) for plane in space.region_3d.clip_planes[4:])
    space.region_3d.use_clip_planes = False
    space.shading.show_backface_culling = culling == 2
    if mode > 1 and space.shading.type == "SOLID":
        space.shading.type = _SHADINGS_WITHOUT_CLIPPING[mode - 2]


def move_all(height: float) -> None:
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        space: Any = area.spaces.active
        if height_in(space) is not None:
            space.region_3d.clip_planes[0][3] = height
            area.tag_redraw()
