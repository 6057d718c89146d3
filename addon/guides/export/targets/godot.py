"""Godot: colliders by the endings of names, and an import script for the rest."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from bpy.types import Mesh, Object

from ....core.messages import Message
from ....files import godot
from ....files.companions import Companions
from ...base.kind import Collider, Script
from . import ridges
from .base import ColliderForm, Draft, EngineTarget, LevelMesh, mesh_of, no_moving_collider

# The parents by which the import script knows what each body is.
_BLOCKERS = "Blockers"
_KEEP_OUT = "Keep Out"
_AREAS = "Teleport Areas"


class Godot(EngineTarget):
    item = ("GODOT", "Godot", "<guide>-convcolonly, or an Area3D if it moves", 2)
    presets = ("GODOT_XR_TOOLS",)
    takes_lamps = True

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._parents: dict[str, Object] = {}

    @classmethod
    def scripts(cls) -> tuple[str, Mapping[Script, str]]:
        return "godot", {Script.SENSOR: "shadow_sensor.gd", Script.TELEPORT: "teleport_arc.gd"}

    def collider_form(self, is_moving_box: bool) -> ColliderForm:
        return ColliderForm.BARE if is_moving_box else ColliderForm.NAMED

    def name_collider(self, copy: Object, guide_name: str, collider: Collider) -> None:
        self._aliases.give(copy, f"{guide_name}-convcolonly")

    def add_meshes(self, meshes: Sequence[LevelMesh]) -> list[Message]:
        for mesh in meshes:
            corners = self._placed(mesh)
            if mesh.is_blocker:
                # The import script makes it stop arcs from both sides.
                solid = mesh_of(np.concatenate([corners, ridges.over(corners)]))
                self._add_under(_BLOCKERS, solid, f"{mesh.name}-colonly")
            else:
                self._add_under(_AREAS, mesh_of(corners), f"{mesh.name}-colonly")
                self._add_under(_AREAS, mesh_of(corners), f"{mesh.name} Navigation-navmesh")
        return []

    def add_keep_out(self, name: str, volume: Mesh) -> None:
        self._add_under(_KEEP_OUT, volume, f"{name}-convcolonly")

    def warnings(self, bare: Mapping[Object, bool], has_guides_among_level: bool) -> list[Message]:
        lamps = Message("Godot gets the lamps' strength and shadows wrong from FBX. Export glTF.")
        notes = (no_moving_collider(), bare), (lamps, self._lamps)
        return [note for note, applies in notes if applies and self._draft.is_fbx]

    def finish_gltf(self, content: dict[str, Any], bare: Sequence[Object]) -> None:
        if bare:
            godot.make_areas(content, {node.name for node in bare})
        lamps = {obj.name: lamp for obj, lamp in self._lamps.items()}
        for node in content.get("nodes", ()):
            if lamp := lamps.get(node["name"]):  # For the import script: glTF has neither.
                own = {"shadow_enabled": lamp.has_shadow, "spot_angle_attenuation": lamp.softness}
                node["extras"] = {"shadow_reach_lamp": own}

    def write_import_settings(self, beside: Companions) -> list[Message]:
        render = self._draft.scene.render
        return godot.write_settings(beside, render.fps / render.fps_base)

    def _add_under(self, parent: str, mesh: Mesh, name: str) -> None:
        node = self._add_node(mesh)
        if parent not in self._parents:
            self._parents[parent] = self._add_node(None)
            self._aliases.give(self._parents[parent], parent)
        node.parent = self._parents[parent]
        self._aliases.give(node, name)
