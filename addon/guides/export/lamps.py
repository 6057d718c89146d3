"""Puts a light map's lamps in an export, as plain lights that any importer takes."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...scene.evaluated_scene import EvaluatedScene
from .. import kinds
from ..base.kind import GameLight
from .targets.base import Target


def add(guides: Sequence[Object], scene: EvaluatedScene, target: Target) -> list[Any]:
    """Add each lamp once, under a name of its own. Return warnings."""
    lamps: dict[tuple[str, bytes], GameLight] = {}
    warnings: list[str] = []
    for guide in guides:
        kind = kinds.require_kind(guide, kinds.ALL, writing=False)
        own, notes = kind.lamps(guide, scene, target.item[0])
        lamps |= {(lamp.name, lamp.matrix.tobytes()): lamp for lamp in own}
        warnings += notes
    uses = Counter[str]()
    for lamp in lamps.values():
        uses[lamp.name] += 1
        name = lamp.name if uses[lamp.name] == 1 else f"{lamp.name} ({uses[lamp.name]})"
        target.add_lamp(_object_of(lamp), replace(lamp, name=name))
    return list(dict.fromkeys(warnings))


def _object_of(lamp: GameLight) -> Object:
    light: Any = bpy.data.lights.new("Lamp", lamp.kind)  # type: ignore[arg-type]
    light.color = lamp.color
    light.energy = lamp.intensity * (1 if lamp.kind == "SUN" else 4 * math.pi)
    light.use_shadow = lamp.has_shadow
    if lamp.kind != "SUN":
        light.use_custom_distance = True
        light.cutoff_distance = lamp.range
    if lamp.kind == "SPOT":
        light.spot_size = lamp.angle
        light.spot_blend = lamp.blend
    obj = bpy.data.objects.new("Stand-In", light)
    obj.matrix_basis = Matrix(np.vstack([lamp.matrix, (0, 0, 0, 1)]).tolist())
    return obj
