"""The export for any engine, and all the questions that shared code may ask of a target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, ClassVar

import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene
from mathutils import Matrix

from ....core.errors import ShadowReachError
from ....core.geometry.arrays import Array
from ....core.geometry.constants import UP
from ....core.messages import Message
from ....core.settings import Item
from ....files import fbx
from ....files.companions import Companions
from ....scene.write import helpers
from ...base.kind import Collider, GameLight, Script
from ..names import Aliases

_AREA_LIFT = 0.02  # Meters. In its floor, a ray would as often meet the floor.


class ColliderForm(Enum):
    """How a guide that is meant as a collider goes into the file."""

    PLAIN = auto()  # As any other guide.
    NAMED = auto()  # As a mesh, with the name by which the engine makes a collider of it.
    BARE = auto()  # As a node with no mesh, because the engine would show that.


@dataclass(frozen=True)
class LevelMesh:
    """A blocker or a teleport area."""

    name: str
    corners: Array  # (N, corner, axis), in the world.
    is_blocker: bool


@dataclass(frozen=True)
class Draft:
    """The scratch scene that a file is made of."""

    scene: Scene
    aliases: Aliases
    is_fbx: bool
    has_rig: bool
    casters: frozenset[Object]  # The originals of those that are in it.


class Target:
    """It keeps the names and the axes. An instance serves one export."""

    item: ClassVar[Item] = ("NONE", "Any", "Keep the names and the axes", 0)
    presets: ClassVar[tuple[str, ...]] = ()  # The teleport presets of this engine.
    takes_lamps: ClassVar[bool] = False

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._aliases = draft.aliases
        self._lamps: dict[Object, GameLight] = {}

    @classmethod
    def best_format(cls, chosen: str) -> str:
        """Return the file format to offer, in place of the last that was chosen."""
        return chosen

    @classmethod
    def parts_to_bring(cls, of_guide: Mapping[Object, str]) -> Mapping[Object, str]:
        """Return those of a guide's blockers, anchors and areas that go with it unasked."""
        return {}

    @classmethod
    def scripts(cls) -> tuple[str, Mapping[Script, str]]:
        """Return its folder in `engines`, and the run-time scripts there."""
        raise ShadowReachError("There are scripts for Godot and Unity alone. Choose one of those.")

    def setting_name(self, name: str) -> str:
        """Return what its scripts call one of our settings."""
        return name

    def script_folder(self, destination: Path) -> Path | None:
        """Return the folder in which a game may have only one copy of each script, if any."""
        return None

    # The lamps.

    def add_lamp(self, obj: Object, lamp: GameLight) -> None:
        self._draft.scene.collection.objects.link(obj)
        self._aliases.give(obj, lamp.name)
        self._lamps[obj] = lamp

    def lamp_settings(self) -> dict[str, object]:
        """Return what the sensor's settings say of the lamps, beyond what a file can."""
        return {}

    # The guides.

    def collider_form(self, is_moving_box: bool) -> ColliderForm:
        return ColliderForm.PLAIN

    def name_collider(self, copy: Object, guide_name: str, collider: Collider) -> None:
        """Name a collider whose form is NAMED."""
        raise NotImplementedError

    def node_turn(self) -> Array:
        """Return the 4x4 turn that each guide's node gets, and that `turn_back` undoes."""
        return np.eye(4)

    def turn_back(self, copy: Object) -> None:
        """Turn a guide's mesh, so that it stays where it is in a node that is turned."""

    # The level.

    def add_meshes(self, meshes: Sequence[LevelMesh]) -> list[Message]:
        """Add blockers and teleport areas. Return warnings."""
        for mesh in meshes:
            solid = mesh_of(self._placed(mesh), two_sided=mesh.is_blocker)
            self._aliases.give(self._add_node(solid), mesh.name)
        return []

    def add_anchor(self, name: str, matrix: Matrix) -> None:
        self._aliases.give(self._add_node(None, matrix), name)

    def add_keep_out(self, name: str, volume: Mesh) -> None:
        """Add the convex mesh of an Empty that is a blocker, to be made a trigger."""
        self._aliases.give(self._add_node(volume), name)

    # The file.

    def warnings(self, bare: Mapping[Object, bool], has_guides_among_level: bool) -> list[Message]:
        """Return what the engine will not take as it is.

        `bare` says of each bare node whether it moves. `has_guides_among_level` is true if the file
        has both level parts and guides that are no colliders.
        """
        return []

    def finish_fbx(self, path: Path) -> None:
        """Give the nodes of an FBX file their names, and the file its unit."""
        fbx.rewrite(path, self._aliases.restore, in_centimeters=False)

    def finish_gltf(self, content: dict[str, Any], bare: Sequence[Object]) -> None:
        """Change a glTF file's JSON, in which nodes still have their placeholder names."""

    def write_import_settings(self, beside: Companions) -> list[Message]:
        """Write what the engine needs to import motion and level parts. Return warnings."""
        return []

    def _placed(self, mesh: LevelMesh) -> Array:
        return mesh.corners

    def _add_node(self, mesh: Mesh | None, matrix: Matrix | None = None) -> Object:
        node = bpy.data.objects.new("Stand-In", mesh)
        self._draft.scene.collection.objects.link(node)
        node.matrix_basis = matrix or Matrix.Identity(4)
        return node


class EngineTarget(Target):
    """A known engine, which gets all that a teleport needs of the level."""

    @classmethod
    def parts_to_bring(cls, of_guide: Mapping[Object, str]) -> Mapping[Object, str]:
        return of_guide

    def _placed(self, mesh: LevelMesh) -> Array:
        return mesh.corners if mesh.is_blocker else mesh.corners + _AREA_LIFT * UP


def mesh_of(corners: Array, *, two_sided: bool = False) -> Mesh:
    """An engine's mesh collider has one side, and a blocker stops arcs from both."""
    points, faces = helpers.indexed(corners)
    if two_sided:
        faces = np.vstack([faces, faces[:, ::-1] + len(points)])
        points = np.vstack([points] * 2)
    return helpers.mesh_of(points, faces)


def no_moving_collider() -> Message:
    return Message(
        "This engine imports no moving collider from this format. "
        "Attach a box to the animated node there."
    )
