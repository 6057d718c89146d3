"""Cuts a mesh down to the part that stops light, such as a card to its leaf.

Every route to a shadow then takes a caster with an alpha texture as it takes any other. Each
textured triangle is quartered again and again, and the alpha is sampled at the pieces' corners.
Pieces that the leaf's edge runs through are clipped, and four solid ones become one again.
"""

from dataclasses import dataclass

import numpy as np

from ...core.geometry import triangles
from ...core.geometry.arrays import Array, spread
from ...core.geometry.placed_meshes import MeshArrays
from ...core.shadow.rays import STOPS
from ..counters import work
from ..read.meshes import AnyMesh
from .skins import MeshSpots, Skin

_FEWEST_QUARTERINGS = 2
_MOST_PIECES = 140_000  # That are sampled. A lone card gets 256 along each side.
_FEW_KEPT = 20_000  # More pieces than this, and than 8 for each triangle, would slow a live guide.
# The corners of a triangle's four quarters, as weights of its own corners.
_QUARTERS = (
    np.array(
        [
            [(2, 0, 0), (1, 1, 0), (1, 0, 1)],
            [(1, 1, 0), (0, 2, 0), (0, 1, 1)],
            [(1, 0, 1), (0, 1, 1), (0, 0, 2)],
            [(1, 1, 0), (0, 1, 1), (1, 0, 1)],
        ]
    )
    / 2
)


@dataclass(frozen=True)
class SolidPart:
    """It holds no positions, and so lasts while the mesh deforms."""

    whole: Array  # The numbers of the triangles that stop light all over.
    sources: Array  # For each piece, the triangle that it is cut from.
    weights: Array  # (piece, corner, 3), of that triangle's corners.

    @classmethod
    def of(cls, mesh: AnyMesh, skin: Skin) -> "SolidPart":
        slots = skin.slots(mesh)
        is_textured = np.array([not isinstance(look.opacity, float) for look in skin.looks])
        stops = [isinstance(look.opacity, float) and look.opacity >= STOPS for look in skin.looks]
        whole = np.flatnonzero(np.array(stops)[slots])
        textured = np.flatnonzero(is_textured[slots])
        if not len(textured):
            return cls(whole, textured, np.empty((0, 3, 3)))

        # Cards mostly share their part of an image, and so one stands for all that are alike.
        work["alphas cut out"] += 1
        layers = mesh.corner_layers
        at_corners = (values[layers.corners[textured]] for values in layers.values.values())
        keys = [slots[textured, None], *(each.reshape(len(textured), -1) for each in at_corners)]
        _, firsts, kinds = np.unique(
            np.hstack(keys), axis=0, return_index=True, return_inverse=True
        )
        kinds = kinds.ravel()

        # Go as fine as both limits allow.
        depth = _FEWEST_QUARTERINGS
        while len(firsts) * 4 ** (depth + 1) <= _MOST_PIECES:
            depth += 1
        while True:
            weights, kind = _solid_pieces(mesh, skin, textured[firsts], depth)
            counts = np.bincount(kind, minlength=len(firsts))
            is_few = counts[kinds].sum() <= max(_FEW_KEPT, 8 * len(textured))
            if is_few or depth == _FEWEST_QUARTERINGS:
                break
            depth -= 1
        triangle, place = spread(counts[kinds])
        pieces = np.argsort(kind, kind="stable")[
            (np.cumsum(counts) - counts)[kinds[triangle]] + place
        ]
        return cls(whole, textured[triangle], weights[pieces].astype(np.float32))

    def __bool__(self) -> bool:
        return bool(len(self.whole) or len(self.sources))

    def placed_on(self, mesh: AnyMesh) -> MeshArrays:
        """Return it as a mesh, with the positions that the whole mesh has now."""
        whole = mesh.triangles[self.whole]
        is_used = np.bincount(whole.ravel(), minlength=len(mesh.points)) > 0
        kept = mesh.points[is_used]
        pieces = (self.weights @ mesh.points[mesh.triangles[self.sources]]).reshape(-1, 3)
        loose = len(kept) + np.arange(len(pieces)).reshape(-1, 3)
        faces = np.vstack([(np.cumsum(is_used) - 1)[whole], loose])
        edges = faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        return MeshArrays(np.vstack([kept, pieces.astype(np.float32)]), edges, faces)


def _solid_pieces(mesh: AnyMesh, skin: Skin, numbers: Array, depth: int) -> tuple[Array, Array]:
    """Return the solid pieces of some triangles as weights, and each one's place in `numbers`."""
    # The pieces at each depth. Those of one parent are next to each other.
    levels = [np.eye(3)[None]]
    for _ in range(depth):
        levels.append((_QUARTERS @ levels[-1][:, None]).reshape(-1, 3, 3))
    finest = levels[-1]
    grid, of_corner = np.unique(finest.reshape(-1, 3) @ (1, 1j, 0), return_inverse=True)
    points = np.column_stack([grid.real, grid.imag, 1 - grid.real - grid.imag])
    # A spot on a card's very rim would wrap round to the other side of its image.
    points = np.tile(points + (1 / 3 - points) * 1e-3, (len(numbers), 1))
    spots = MeshSpots(mesh, numbers.repeat(len(grid)), points, np.zeros(len(points), bool))
    excess = skin.opacities(spots)[0].reshape(len(numbers), -1)[:, of_corner.reshape(-1, 3)] - STOPS

    is_solid = (excess >= 0).all(axis=2)
    triangle, piece = np.nonzero(~is_solid & (excess > 0).any(axis=2))
    clipped, source = triangles.clip(finest[piece], excess[triangle, piece])
    weights, owners = [clipped], [triangle[source]]
    for pieces in reversed(levels[1:]):
        has_solid_parent = is_solid.reshape(len(numbers), -1, 4).all(axis=2)
        triangle, piece = np.nonzero(is_solid & ~has_solid_parent.repeat(4, axis=1))
        weights.append(pieces[piece])
        owners.append(triangle)
        is_solid = has_solid_parent
    owners.append(np.flatnonzero(is_solid))
    weights.append(levels[0].repeat(len(owners[-1]), axis=0))
    return np.concatenate(weights), np.concatenate(owners)
