"""Unity: plain names, and nodes that stand upright. Its importers of glTF stand them up."""

import re
from collections.abc import Sequence

from bpy.types import Mesh, Object
from mathutils import Matrix

from ....core.geometry.arrays import Array
from . import upright
from .base import EngineTarget


class Unity(EngineTarget):
    item = ("UNITY", "Unity", "Keep the names, and stand the nodes upright", 3)
    presets = ("UNITY_XRI", "STEAMVR")

    @classmethod
    def scripts(cls) -> tuple[str, Sequence[str]]:
        return "unity", ("ShadowSensor.cs", "TeleportArc.cs")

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
