"""The details of an object's fingerprint: its points, faces, weights, nodes, physics and light."""

from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Curve, Lattice, Light, Mesh, MetaBall, NodesModifier, NodeTree, Object

from .. import bulk
from ..light_links import LightLinks
from ..participation import with_subgroups
from ..read.meshes import attribute
from .values import Values, rounded

_MOST_WEIGHTED = 50_000  # Vertices. Blender gives weights one at a time.
# What every node has, such as its place in the editor, shapes nothing.
_OF_EVERY_NODE = {each.identifier for each in bpy.types.Node.bl_rna.properties} - {"mute"}


def details_of(obj: Object) -> Values:
    values = Values(obj)
    for physics in filter(None, (obj.rigid_body, obj.rigid_body_constraint)):
        values.add_changed(physics)
    for modifier in obj.modifiers:
        if isinstance(modifier, NodesModifier) and modifier.node_group:
            _add_nodes(values, modifier)
    if isinstance(obj.data, Light):
        _add_light(values, obj, obj.data)
    if isinstance(obj.data, Mesh | Curve | Lattice | MetaBall):
        _add_geometry(values, obj.data)
    if isinstance(obj.data, Mesh) and obj.vertex_groups and obj.modifiers:
        vertices = obj.data.vertices if len(obj.data.vertices) <= _MOST_WEIGHTED else ()
        weights = [(each.group, each.weight) for vertex in vertices for each in vertex.groups]
        values.found.append(rounded(np.array(weights)))
    return values


def _add_light(values: Values, lamp: Object, data: Light) -> None:
    """Only what is in use is added, so that a plain lamp's hash stays what it was."""
    if data.type != "SUN" and data.use_custom_distance:
        own = Values(data)
        own.add(data, ["cutoff_distance"])
        values.extend(own)
    links = LightLinks(lamp)
    for role, linked in (("blockers", links.blockers), ("receivers", links.receivers)):
        for objects, is_included in ((linked.included, True), (linked.excluded, False)):
            values.found += sorted((role, is_included, obj.name) for obj in objects)


def _add_geometry(values: Values, data: Any) -> None:
    if isinstance(data, Mesh):
        values.found.append(attribute(data, ".corner_vert", "value", 1, np.int32).tobytes())
    else:
        own = Values(data)
        own.add_animation()
        own.add_changed(data, _shaping_names(data))
        points = [*getattr(data, "points", ()), *getattr(data, "elements", ())]
        for spline in getattr(data, "splines", ()):
            own.add_changed(spline, _shaping_names(spline))
            points += [*spline.points, *spline.bezier_points]
        for point in points:
            own.add_changed(point, _shaping_names(point))
        own.found.append(getattr(getattr(data, "font", None), "filepath", ""))
        values.extend(own)
    shapes = getattr(data, "shape_keys", None)
    for shape in shapes.key_blocks if shapes else ():
        values.found.append(rounded(bulk.read(shape.data, "co", np.float32, 3)))


def _shaping_names(holder: Any) -> list[str]:
    """Return its plain properties, less those of every data-block and those of the selection."""
    skipped = ("select", "hide", "texspace", "use_auto_texspace", "eval_time")
    return [
        each.identifier
        for each in holder.bl_rna.properties
        if each.type != "COLLECTION" and each.identifier not in ID.bl_rna.properties
        if not each.identifier.startswith(skipped)
    ]


def _add_nodes(values: Values, modifier: Any) -> None:
    for socket in modifier.node_group.interface.items_tree:
        if socket.item_type == "SOCKET" and socket.in_out == "INPUT":
            _add_input(values, modifier, socket.identifier)
    for tree in sorted(with_subgroups(modifier.node_group), key=lambda tree: tree.name):
        values.extend(_tree_values(tree))


def _add_input(values: Values, modifier: Any, identifier: str) -> None:
    if hasattr(modifier, "properties"):  # Since Blender 5.2.
        holder = getattr(modifier.properties.inputs, identifier, None)
        if hasattr(holder, "value"):
            values.add_changed(holder, ["value"])
    elif not values.is_animated(f'{modifier.path_from_id()}["{identifier}"]'):
        value = modifier.get(identifier)
        values.refer(identifier, value)
        values.found.append(value.name if isinstance(value, ID) else np.ravel(value).tolist())


def _tree_values(tree: NodeTree) -> Values:
    values = Values(tree)
    values.add_animation()
    for node in tree.nodes:
        names = [each.identifier for each in node.bl_rna.properties if each.type != "COLLECTION"]
        values.add_changed(node, [name for name in names if name not in _OF_EVERY_NODE])
        for socket in (*node.inputs, *node.outputs):
            if hasattr(socket, "default_value"):
                values.add_changed(socket, ["default_value"])
    for link in tree.links:
        ends = (end.path_from_id() for end in (link.from_socket, link.to_socket) if end)
        values.found += [*ends, link.is_muted]
    return values
