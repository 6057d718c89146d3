"""The materials of one mesh, and their opacity at spots on its triangles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.geometry.arrays import Array
from ..read.meshes import AnyMesh
from .expressions import evaluate
from .looks import Look


@dataclass(frozen=True)
class MeshSpots:
    """N spots, each given by its triangle's number and the (N, 3) weights of its corners."""

    mesh: AnyMesh
    numbers: Array
    weights: Array
    is_backfacing: Array

    def take(self, chosen: Array) -> "MeshSpots":
        columns = self.numbers, self.weights, self.is_backfacing
        return MeshSpots(self.mesh, *(column[chosen] for column in columns))

    def layer(self, name: str, column: int) -> Array:
        layers = self.mesh.corner_layers
        values = layers.values.get(name)
        if values is None or column >= values.shape[1]:
            # As in a render, a missing UV map is 0 and a missing alpha is 1.
            return np.full(len(self.numbers), float(column == 3))
        blended: Array = (values[layers.corners[self.numbers], column] * self.weights).sum(axis=1)
        return blended


@dataclass(frozen=True, eq=False)
class Skin:
    """The look, and the material's name, of each slot. There is at least one."""

    looks: tuple[Look, ...]
    names: tuple[str, ...]

    @cached_property
    def is_solid(self) -> bool:
        return all(look.is_solid for look in self.looks)

    @cached_property
    def is_textured(self) -> bool:
        return any(look.is_textured for look in self.looks)

    @cached_property
    def is_invisible(self) -> bool:
        return all(look.opacity == look.seen_opacity == 0 for look in self.looks)

    @cached_property
    def unread(self) -> list[str]:
        return [name for name, look in zip(self.names, self.looks, strict=True) if look.is_unread]

    def slots(self, mesh: AnyMesh, numbers: Array | list[int] | slice = slice(None)) -> Array:
        """Return the slots of a mesh's triangles, or of some. One past the last has the last."""
        return mesh.slots[numbers].clip(0, len(self.looks) - 1)

    def opacities(self, spots: MeshSpots) -> Array:
        """Return (2, N): the opacity at each spot to shadow rays, and to the camera."""
        opacities = np.ones((2, len(spots.numbers)))
        slots = self.slots(spots.mesh, spots.numbers)
        for slot, look in enumerate(self.looks):
            if look.is_solid or not len(chosen := np.flatnonzero(slots == slot)):
                continue
            own = spots.take(chosen)
            opacities[:, chosen] = evaluate(look.opacity, own)
            if look.seen_opacity != look.opacity:
                opacities[1, chosen] = evaluate(look.seen_opacity, own)
        return opacities.clip(0, 1)
