"""Keeps what has been read of a scene's materials, in step with edits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import bpy
from bpy.types import Material

from ...core.geometry.placed_meshes import PlacedMesh
from ..depsgraph_changes import Changes
from ..evaluated_scene import EvaluatedScene
from ..read.hierarchies import Part
from ..read.meshes import AnyMesh, InstanceMesh, SceneMesh, materials_of
from . import looks
from .images import Images
from .looks import Look
from .skins import Skin
from .solid_parts import SolidPart

_MOST_SOLID_PARTS = 256


class MaterialReader:
    """Materials are given by their `session_uid`, with 0 for an empty slot."""

    def __init__(self, scene: EvaluatedScene) -> None:
        self._scene = scene
        self._target = looks.engine_target(scene.original)
        self._looks: dict[int, Look] = {}
        self._materials: dict[int, Material] = {}
        self._skins: dict[tuple[int, ...], Skin] = {}
        self._solid_parts: dict[tuple[Skin, int], SolidPart] = {}
        self.images = Images()
        self.revision = 0  # Grows when any look changes.

    def skin(self, materials: Sequence[int]) -> Skin:
        uids = tuple(materials) or (0,)
        if uids not in self._skins:
            names = (each.name if (each := self._material(uid)) else "" for uid in uids)
            self._skins[uids] = Skin(tuple(map(self._look, uids)), tuple(names))
        return self._skins[uids]

    def skin_of(self, part: Part) -> Skin:
        return self.skin(slots_of(part, self._scene))

    def solid_parts(self, parts: Iterable[Part]) -> list[Part]:
        """Return the parts, each cut down to what stops light. Clear ones are left out."""
        solid = []
        for part in parts:
            skin = self.skin_of(part)
            mesh = part.placed.mesh
            if skin.is_solid or not isinstance(mesh, SceneMesh | InstanceMesh):
                solid.append(part)
            elif kept := self._solid_part(mesh, skin):
                placed = PlacedMesh(kept.placed_on(mesh), part.placed.matrices)
                is_whole = len(kept.whole) == mesh.triangle_count
                solid.append(part if is_whole else replace(part, placed=placed))
        return solid

    def update(self, changes: Changes) -> None:
        """Read again what has changed."""
        target = looks.engine_target(self._scene.original)
        if target == self._target and not (changes.materials or changes.images):
            return
        self._materials.clear()  # One may have been deleted.
        self.images.forget(changes.images)
        reads_all = target != self._target or changes.images
        self._target = target
        before = self._looks.copy()
        for uid in before.keys() if reads_all else changes.materials & before.keys():
            del self._looks[uid]
            self._look(uid)
        if self._looks != before:
            self.revision += 1
            self._skins.clear()
            self._solid_parts.clear()

    def _material(self, uid: int) -> Material | None:
        if uid and uid not in self._materials:
            self._materials = {each.session_uid: each for each in bpy.data.materials}
        return self._materials.get(uid)

    def _look(self, uid: int) -> Look:
        if uid not in self._looks:
            material = self._material(uid)
            self._looks[uid] = (
                looks.read(material, self._target, self.images) if material else Look()
            )
        return self._looks[uid]

    def _solid_part(self, mesh: AnyMesh, skin: Skin) -> SolidPart:
        if not skin.is_textured:
            return SolidPart.of(mesh, skin)
        key = skin, hash((mesh.slots.tobytes(), mesh.corner_layers.digest))
        if key not in self._solid_parts:
            if len(self._solid_parts) >= _MOST_SOLID_PARTS:
                self._solid_parts.clear()
            self._solid_parts[key] = SolidPart.of(mesh, skin)
        return self._solid_parts[key]


def slots_of(part: Part, scene: EvaluatedScene) -> list[int]:
    """Return the material in each slot of a part."""
    mesh = part.placed.mesh
    if isinstance(mesh, InstanceMesh):
        return mesh.materials
    return materials_of(part.owner.evaluated_get(scene.depsgraph))


def fingerprint(scene: EvaluatedScene) -> list[str]:
    """Return a description of each material that lets light through. It reads no image."""
    target = looks.engine_target(scene.original)
    described = []
    for material in bpy.data.materials:
        look = looks.read(material, target, None) if material.users else Look()
        tree = material.node_tree
        # What is animated differs from frame to frame, which a fingerprint must not.
        if not look.is_solid and not (tree and tree.animation_data):
            described.append(f"{material.name} {look.opacity} {look.seen_opacity}")
    return sorted(described)
