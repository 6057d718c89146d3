"""Bare meshes and instancers, for the scenes of tests and benchmarks."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import bpy
import numpy as np

from . import stage


def mesh(
    name: str, points: Iterable[Sequence[float]], faces: Sequence[Sequence[int]], **where: Any
) -> Any:
    """`where` is the location and collection, as for `stage.add`."""
    data = bpy.data.meshes.new(name)
    data.from_pydata([tuple(point) for point in points], [], faces)
    return stage.add(name, data, **where)


def sheet(name: str, points: Any) -> Any:
    """A mesh of quads through (rows, columns, 3) points."""
    rows, columns, _ = points.shape
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].ravel()
    quads = np.column_stack([first, first + 1, first + columns + 1, first + columns])
    return mesh(name, points.reshape(-1, 3).tolist(), quads.tolist())


def grid(
    count: int,
    size: float,
    name: str = "Grid",
    height: Callable[[Any, Any], Any] = lambda x, y: 0 * x,
) -> Any:
    """A square of count x count points around the origin."""
    x, y = np.meshgrid(*[np.linspace(-size / 2, size / 2, count)] * 2)
    return sheet(name, np.dstack([x, y, height(x, y)]))


def scatter(points: Iterable[Sequence[float]], shape: str, **inputs: object) -> Any:
    """One of Geometry Nodes' mesh primitives, such as "Cube", instanced on points."""
    obj = mesh("Scatter", points, [])
    tree: Any = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", f"GeometryNodeMesh{shape}", "GeometryNodeInstanceOnPoints")
    source, primitive, instancer, output = map(tree.nodes.new, (*kinds, "NodeGroupOutput"))
    for name, value in inputs.items():
        primitive.inputs[name].default_value = value
    tree.links.new(source.outputs[0], instancer.inputs["Points"])
    tree.links.new(primitive.outputs["Mesh"], instancer.inputs["Instance"])
    tree.links.new(instancer.outputs[0], output.inputs[0])
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return obj


def leaves(count: int) -> Any:
    """A crown of square cards 0.4 m wide that face at random, in a ball of 2 m at height 4."""
    random = np.random.default_rng(0)
    ways = random.normal(size=(3, count, 3))
    ways[1] = np.cross(ways[0], ways[1])
    across, along, outward = ways / np.linalg.norm(ways, axis=2, keepdims=True)
    centers = outward * 2 * random.random((count, 1)) ** (1 / 3) + (0, 0, 4)
    corners = [
        centers + 0.2 * (x * across + y * along) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]
    faces = np.arange(4 * count).reshape(4, count).T
    return mesh("Leaves", np.vstack(corners).tolist(), faces.tolist())
