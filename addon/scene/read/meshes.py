"""Reads evaluated meshes into arrays."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Mesh, Object

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.geometry.placed_meshes import PlacedMesh
from .. import bulk
from ..counters import work

_NEARBY = 30_000  # Corners.
# The names of the `CornerLayers` that a material gets if it names none. No real layer has them.
RENDER_UV = "\0uv"
RENDER_COLOR = "\0color"


@dataclass(frozen=True)
class CornerLayers:
    """A mesh's UV maps and color attributes."""

    corners: Array  # (triangle, 3): the places of each one's corners in the values.
    values: dict[str, Array]  # By name, with a row for each corner of a face.

    @cached_property
    def digest(self) -> int:
        arrays = (self.corners, *self.values.values())
        return hash((*self.values, *(each.tobytes() for each in arrays)))


_NO_LAYERS = CornerLayers(np.empty((0, 3), np.uint32), {})


class SceneMesh:
    """The evaluated mesh of a real object. Each array is read when it is first asked for."""

    def __init__(self, obj: Object, depsgraph: Depsgraph) -> None:
        self._obj = obj
        self.uid = obj.session_uid
        self._depsgraph = depsgraph

    @cached_property
    def points(self) -> Array:
        return self._read(_points)

    @cached_property
    def edges(self) -> Array:
        return self._read(_edges)

    @cached_property
    def triangles(self) -> Array:
        return self._read(_triangles)

    @cached_property
    def digest(self) -> int:
        return _digest(self.points, self.triangles)

    @cached_property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.points).all())

    @cached_property
    def on_faces(self) -> Array:
        return self._read(_on_faces)

    def are_on_faces(self, numbers: Array) -> bool:
        corners = self._read(_corner_points)
        # Faces mostly come in the order of their points, so look near the same place first.
        places = numbers * len(corners) // len(self.points)
        return all(
            number in corners[max(place - _NEARBY, 0) : place + _NEARBY] or number in corners
            for number, place in zip(numbers.tolist(), places.tolist(), strict=True)
        )

    @cached_property
    def triangle_count(self) -> int:
        """Known without reading or triangulating anything."""
        with _mesh_of(self._obj.evaluated_get(self._depsgraph)) as mesh:
            return len(mesh.loops) - 2 * len(mesh.polygons)

    @cached_property
    def slots(self) -> Array:
        """The material slot of each triangle."""
        return self._read(_slots)

    @cached_property
    def corner_layers(self) -> CornerLayers:
        with _mesh_of(self._obj.evaluated_get(self._depsgraph)) as mesh:
            return _corner_layers(mesh)

    def bounds(self) -> tuple[float, ...]:
        return self._own_bounds

    @cached_property
    def _own_bounds(self) -> tuple[float, ...]:
        if (ends := PlacedMesh(self, np.eye(4)[None, :3]).dense_bounds()) is not None:
            return tuple(ends.ravel().tolist())
        if not self.on_faces.all():
            return _bounds(self.points[self.on_faces])
        return bounds_of(self._obj.evaluated_get(self._depsgraph))

    def unload(self) -> None:
        for name in ("points", "edges", "triangles", "corner_layers"):
            vars(self).pop(name, None)

    def _read(self, reader: Callable[[Mesh], Array]) -> Array:
        with _mesh_of(self._obj.evaluated_get(self._depsgraph)) as mesh:
            return reader(mesh)


class InstanceMesh:
    """The mesh of an instance. It is copied at once, because Blender's own does not last."""

    def __init__(self, instance: Object) -> None:
        with _mesh_of(instance) as mesh:
            self.points = _points(mesh)
            self.edges = _edges(mesh)
            self.triangles = _triangles(mesh)
            self.on_faces = _on_faces(mesh)
            self.slots = _slots(mesh)
            self.materials = materials_of(instance)
            self.corner_layers = _corner_layers(mesh) if any(self.materials) else _NO_LAYERS
        self.is_finite = bool(np.isfinite(self.points).all())
        self.triangle_count = len(self.triangles)

    @cached_property
    def digest(self) -> int:
        return _digest(self.points, self.triangles)

    @cached_property
    def identity(self) -> int:
        """The same for two copies that are alike in their materials too."""
        return hash((self.digest, self.slots.tobytes(), self.corner_layers.digest, *self.materials))

    def are_on_faces(self, numbers: Array) -> bool:
        return bool(self.on_faces[numbers].all())

    def bounds(self) -> tuple[float, ...]:
        return _bounds(self.points) if self.is_finite else (np.nan,) * 6

    def unload(self) -> None:
        """Nothing can go, as there is no way to read it again."""


AnyMesh = SceneMesh | InstanceMesh


def materials_of(evaluated: Object) -> list[int]:
    """Return the id of the material in each slot, or 0."""
    materials = (slot.material for slot in evaluated.material_slots)
    return [
        material.original.session_uid if material and material.original else 0
        for material in materials
    ]


def broken_vertex(obj: Object) -> ShadowReachError:
    return ShadowReachError(
        '"{name}" has a vertex at NaN or infinity. Delete or move that vertex.', name=obj.name
    )


def broken_transform(obj: Object) -> ShadowReachError:
    return ShadowReachError(
        '"{name}" has NaN or infinity in its transform. Reset its location, rotation and scale.',
        name=obj.name,
    )


def bounds_of(evaluated: Object) -> tuple[float, ...]:
    """Return a real object's box in its own space, as low and high corner."""
    if evaluated.mode == "EDIT":  # Blender's own box may then be around the cage alone.
        with _mesh_of(evaluated) as mesh:
            return _bounds(_points(mesh))
    return (*evaluated.bound_box[0][:], *evaluated.bound_box[6][:])


def box_if_broken(evaluated: Object) -> Array | None:
    """Return None if all of a mesh's coordinates are finite, and else a box around those that are.

    The box is its low corner and then its high one, in its own space. The broken coordinate could
    have been anything, so the box is as wide along every axis as it is along its widest.
    """
    with _mesh_of(evaluated) as mesh:
        points = attribute(mesh, "position", "vector", 3, np.float32)
    is_finite = np.isfinite(points)
    if is_finite.all():
        return None
    low, high = np.reshape(_bounds(np.where(is_finite, points, np.nan)), (2, 3))
    pad = ((high - low).max() - (high - low)) / 2
    return np.append(low - pad, high + pad)


@contextmanager
def _mesh_of(evaluated: Object) -> Iterator[Mesh]:
    mesh = evaluated.data
    assert isinstance(mesh, Mesh)
    if not mesh.is_editmode:
        yield mesh
        return
    # In Edit Mode the evaluated mesh has no attributes, and may have no vertices.
    try:
        yield evaluated.to_mesh() or mesh
    finally:
        evaluated.to_mesh_clear()


def attribute(mesh: Mesh, name: str, field: str, width: int, dtype: type) -> Array:
    # Attributes copy in one block, some thirty times quicker than `vertices` and `edges`.
    attribute: Any = mesh.attributes.get(name)
    if not attribute:
        return np.empty((0, width), dtype)
    return bulk.read(attribute.data, field, dtype, width)


def _points(mesh: Mesh) -> Array:
    work["meshes read"] += 1
    return attribute(mesh, "position", "vector", 3, np.float32)


def _edges(mesh: Mesh) -> Array:
    edges = attribute(mesh, ".edge_verts", "value", 2, np.int32)
    is_used = _used(mesh, ".corner_edge", len(edges))
    return edges if is_used.all() else edges[is_used]


def _on_faces(mesh: Mesh) -> Array:
    return _used(mesh, ".corner_vert", len(mesh.vertices))


def _used(mesh: Mesh, name: str, count: int) -> Array:
    """Return which of `count` vertices or edges some face's corner names in this attribute."""
    is_used = np.zeros(count, bool)
    is_used[attribute(mesh, name, "value", 1, np.int32).ravel()] = True
    return is_used


def _triangles(mesh: Mesh) -> Array:
    corners = bulk.read(mesh.loop_triangles, "loops", np.uint32, 3)
    return _corner_points(mesh).take(corners)


def _corner_points(mesh: Mesh) -> Array:
    return attribute(mesh, ".corner_vert", "value", 1, np.int32).ravel()


def _slots(mesh: Mesh) -> Array:
    by_face = attribute(mesh, "material_index", "value", 1, np.int32)
    if not len(by_face):
        return np.zeros(len(mesh.loop_triangles), np.int32)
    return by_face.ravel().take(bulk.read(mesh.loop_triangle_polygons, "value", np.int32))


def _corner_layers(mesh: Any) -> CornerLayers:
    values = {}
    for layer in mesh.uv_layers:
        values[layer.name] = attribute(mesh, layer.name, "vector", 2, np.float32)
        if layer.active_render or RENDER_UV not in values:
            values[RENDER_UV] = values[layer.name]
    for layer in mesh.color_attributes:
        colors = attribute(mesh, layer.name, "color", 4, np.float32)
        values[layer.name] = colors[_corner_points(mesh)] if layer.domain == "POINT" else colors
        if layer.name == mesh.color_attributes.default_color_name:
            values[RENDER_COLOR] = values[layer.name]
    return CornerLayers(bulk.read(mesh.loop_triangles, "loops", np.uint32, 3), values)


def _bounds(points: Array) -> tuple[float, ...]:
    by_axis = np.ascontiguousarray(points.T) if len(points) else np.zeros((3, 1))
    return (*np.fmin.reduce(by_axis, axis=1), *np.fmax.reduce(by_axis, axis=1))


def _digest(points: Array, triangles: Array) -> int:
    content = hashlib.blake2b(points.tobytes() + triangles.tobytes(), digest_size=8)
    return int.from_bytes(content.digest(), signed=True)
