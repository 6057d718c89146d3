"""Turns nodes so that Unity sees them upright.

An FBX file has Y up. Blender gets there by turning every top-level node a quarter turn about X, so
in Unity a node's own up points sideways, and a player on an anchor would lie on their back. Here
a node is turned the other way first, and its mesh back, so that nothing moves. Blender's own option
for that, `bake_space_transform`, breaks rigs and animation.
"""

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

# A node's matrix is multiplied by this from the right. It is exact, so that zeros stay zeros.
TURN = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


def turn_back(obj: Object) -> None:
    """Turn the mesh of a node whose matrix has `TURN` in it."""
    if isinstance(obj.data, Mesh):
        obj.data.transform(Matrix(TURN.T.tolist()))


def stand_up(obj: Object) -> None:
    """Do both for a node that stands still and has no children."""
    obj.matrix_basis = obj.matrix_basis @ Matrix(TURN.tolist())
    turn_back(obj)
