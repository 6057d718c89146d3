"""Lamps for the public town, which tests and benchmarks share."""

from typing import Any

import numpy as np

from . import stage

_CENTER = -7, -16, 8
_HALF = 55  # Meters.


def add_lamps(seed: int) -> Any:
    """Put 20 lamps 3.5 m over the ground, and a dim Sun. Returns the region around them."""
    dice = np.random.default_rng(seed)
    depsgraph = stage.context.evaluated_depsgraph_get()
    places = _CENTER + dice.uniform((-_HALF, -_HALF, 60), (_HALF, _HALF, 60), (200, 3))
    hits = [stage.context.scene.ray_cast(depsgraph, place, (0, 0, -1)) for place in places]
    for number, ground in enumerate([hit[1] for hit in hits if hit[0]][:20]):
        cone: Any = {"spot_size": dice.uniform(1.5, 2.8), "spot_blend": dice.uniform(0, 1)}
        more: Any
        kind, more = ("SPOT", cone) if number % 4 == 0 else ("POINT", {})
        place = (ground.x, ground.y, ground.z + 3.5)
        stage.add_lamp(kind, place, dice.uniform(200, 600), color=dice.uniform(0.5, 1, 3), **more)
    stage.add_sun((1, 2, -1.5)).data.energy = 0.02
    region = stage.add("Region", None, _CENTER)
    region.scale = (_HALF, _HALF, 50)
    return region
