"""Unity: plain names, and nodes that stand upright. Its importers of glTF stand them up."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from bpy.types import Mesh, Object
from mathutils import Matrix

from ....core.geometry.arrays import Array
from ...base.kind import Script
from . import upright
from .base import EngineTarget


class Unity(EngineTarget):
    item = ("UNITY", "Unity", "Keep the names, and stand the nodes upright", 3)
    presets = ("UNITY_XRI", "STEAMVR")
    takes_lamps = True

    @classmethod
    def scripts(cls) -> tuple[str, Mapping[Script, str]]:
        return "unity", {Script.SENSOR: "ShadowSensor.cs", Script.TELEPORT: "TeleportArc.cs"}

    def script_folder(self, destination: Path) -> Path | None:
        """Two classes of one name do not compile."""
        return next((each for each in destination.parents if each.name == "Assets"), None)

    def lamp_settings(self) -> dict[str, object]:
        """Its importers each convert strengths their own way, and leave shadows off."""
        return {
            "lamps": [
                {
                    "name": lamp.name,
                    "color": lamp.color,
                    "intensity": lamp.intensity,
                    "range": lamp.range,
                    "spotAngle": math.degrees(lamp.angle),
                    "innerSpotAngle": math.degrees(lamp.softness),
                    "shadows": lamp.has_shadow,
                }
                for lamp in self._lamps.values()
            ]
        }

    def setting_name(self, name: str) -> str:
        return re.sub("_(.)", lambda match: match[1].upper(), name)

    def node_turn(self) -> Array:
        return upright.TURN if self._draft.is_fbx else super().node_turn()

    def turn_back(self, copy: Object) -> None:
        if self._draft.is_fbx:
            upright.turn_back(copy)

    def _add_node(self, mesh: Mesh | None, matrix: Matrix | None = None) -> Object:
        node = super()._add_node(mesh, matrix)
        if self._draft.is_fbx:
            upright.stand_up(node)
        return node
