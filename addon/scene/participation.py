"""The one rule for which objects count, for shadows, arcs and maps alike.

An object takes part if its view layer shows it, and it is no guide, helper or Boolean cutter.
What one viewport hides, as Local View does, makes no difference. That is why `visible_get` is not
the rule: it answers for whichever viewport the caller happens to be in.

Shadows also ask whether it is rendered and drawn. What its materials let through is read by
`materials/reader.py`, which serves shadows and arcs alike.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

import bpy
import numpy as np
from bpy.types import BooleanModifier, LayerCollection, NodesModifier, NodeTree, Object

from ..core.errors import ShadowReachError
from . import bulk, engine_names
from .evaluated_scene import EvaluatedScene, ids_of
from .write.helpers import role_of
from .write.objects import is_guide

_SEE_THROUGH = {"WIRE", "BOUNDS"}
# Only BOUNDS has a lower number.
_WIRE = Object.bl_rna.properties["display_type"].enum_items["WIRE"].value  # type: ignore[attr-defined]


class Participation:
    """The rule, applied to one state of a scene. Make a new one after any edit."""

    def __init__(self, scene: EvaluatedScene) -> None:
        self._scene = scene

    def takes_part(self, obj: Object) -> bool:
        """Return whether an object counts.

        This is for one that the depsgraph lists, and so is not hidden by a switch of its own.
        """
        return obj.session_uid not in self.left_out and not rides_on_guide(obj) and not role_of(obj)

    def is_shown(self, obj: Object) -> bool:
        """Return whether the view layer shows an object, which may be any of the scene."""
        if obj.hide_viewport or obj.session_uid in self._in_hidden_collections:
            return False
        return not self.is_hidden_by_eye(obj)

    def is_hidden_by_eye(self, obj: Object) -> bool:
        return obj.hide_get(view_layer=self._scene.layer)

    def is_rendered(self, obj: Object) -> bool:
        return not obj.hide_render and obj.session_uid not in self._in_unrendered_collections

    def renders(self, owner: Object, source: Object) -> bool:
        """Return whether the game shows `source`: the owner, or an object that it instances."""
        if not self.is_drawn(owner) or (source != owner and not self.is_drawn(source)):
            return False
        # Only a collection's instances heed the render switch of the objects that they show.
        return self.is_rendered(owner) and not (
            source.hide_render and owner.instance_type == "COLLECTION"
        )

    def is_drawn(self, obj: Object) -> bool:
        """Return whether an engine draws it, by its name: it is no helper, and no lower LOD."""
        return not engine_names.is_never_drawn(obj) and not self._is_lower_lod(obj)

    def _is_lower_lod(self, obj: Object) -> bool:
        """It is if a finer version of it, or of its parent, is shown in the same place."""
        name, number = engine_names.level_of_detail(obj) or ("", 0)
        versions = self._versions_by_name.get(name, ()) if number else ()
        if any(own < number and _are_together(obj, other) for own, other in versions):
            return True
        return obj.parent is not None and self._is_lower_lod(obj.parent)

    @cached_property
    def _versions_by_name(self) -> dict[str, list[tuple[int, Object]]]:
        """The levels of detail that are not switched off, each with its number."""
        versions = defaultdict(list)
        in_layer = set(ids_of(self._scene.layer.objects).tolist())
        for obj in bpy.data.objects:
            detail = engine_names.level_of_detail(obj)
            is_prefab = obj.session_uid not in in_layer
            if detail and not obj.hide_render and (is_prefab or self.is_shown(obj)):
                versions[detail[0]].append((detail[1], obj))
        return versions

    def casts(self, owner: Object, source: Object) -> bool:
        return self.renders(owner, source) and owner.visible_shadow and source.visible_shadow

    def instance_takes_part(self, owner: Object, source: Object) -> bool:
        return owner.instance_type != "COLLECTION" or source.session_uid not in self.cutters

    @property
    def state(self) -> object:
        """Equal for two states of a scene in which the rule gives the same."""
        return self.left_out, self._in_unrendered_collections

    @cached_property
    def left_out(self) -> frozenset[int]:
        """The ids of objects that the depsgraph may list although they do not count."""
        left_out = self._in_hidden_collections | self.cutters
        if self._scene.depsgraph.mode == "VIEWPORT":
            return left_out
        objects = self._scene.original.objects
        return left_out | {obj.session_uid for obj in objects if not self.is_shown(obj)}

    @cached_property
    def cutters(self) -> frozenset[int]:
        """The operands of Booleans that are drawn as wire or bounds, or are off in renders."""
        objects = bpy.data.objects
        helper = bulk.read(objects, "hide_render", np.bool_)
        helper |= bulk.read(objects, "display_type", np.int32) <= _WIRE
        if self._in_unrendered_collections:
            helper |= np.isin(ids_of(objects), list(self._in_unrendered_collections))
        listed = objects.values() if helper.any() else []
        helpers = {obj for n in np.flatnonzero(helper) if (obj := listed[n]) and not is_guide(obj)}
        return frozenset(obj.session_uid for obj in _operands(helpers)) if helpers else frozenset()

    @cached_property
    def _in_hidden_collections(self) -> frozenset[int]:
        return self._only_in(lambda branch: branch.hide_viewport or branch.collection.hide_viewport)

    @cached_property
    def _in_unrendered_collections(self) -> frozenset[int]:
        return self._only_in(lambda branch: branch.collection.hide_render)

    def _only_in(self, is_off: Callable[[LayerCollection], bool]) -> frozenset[int]:
        """Return the objects whose every collection is excluded, or off, or
        inside one that is off.
        """
        branches = list(_walk(self._scene.layer.layer_collection, is_off, False))
        off = [ids_of(branch.collection.objects) for branch, on in branches if not on]
        if not off:
            return frozenset()
        on = [ids_of(branch.collection.objects) for branch, on in branches if on]
        return frozenset(np.setdiff1d(np.concatenate(off), np.concatenate([[0], *on])).tolist())

    def missing_geometry(self) -> ShadowReachError | None:
        """Return the refusal for a scene that shows a placeholder for geometry from a library."""
        for block in missing_blocks():
            shown = (obj for obj in self._scene.original.objects if self.is_shown(obj))
            branches = _walk(
                self._scene.layer.layer_collection, lambda branch: branch.hide_viewport, False
            )
            if any(on and branch.collection == block for branch, on in branches) or any(
                block in (obj, obj.data, obj.instance_collection) for obj in shown
            ):
                return ShadowReachError(
                    '"{name}" is missing from the library "{path}", so its geometry cannot be '
                    "read. Relocate the library, or hide what uses it.",
                    name=block.name,
                    path=block.library.filepath if block.library else "",
                )
        return None


def _are_together(one: Object, other: Object) -> bool:
    """Return whether the origins of two objects are within the size of the larger."""
    gap = (one.matrix_world.translation - other.matrix_world.translation).length
    return bool(gap <= max(one.dimensions.length, other.dimensions.length, 1e-3))


def rides_on_guide(obj: Object) -> bool:
    """A guide's children count as part of it. Blender would not report their moves to us."""
    return is_guide(obj) or (obj.parent is not None and rides_on_guide(obj.parent))


def may_change_cutters(obj: Object) -> bool:
    """Return whether an edit to this object may have made a cutter, of it or of another."""
    helper = obj.hide_render or obj.display_type in _SEE_THROUGH
    return not is_guide(obj) and (
        helper or any(m.type in {"BOOLEAN", "NODES"} for m in obj.modifiers)
    )


def missing_blocks() -> list[bpy.types.ID]:
    """Return the objects, geometry and collections that a library should have
    held, and does not.
    """
    data = bpy.data
    lists = (data.objects, data.collections, data.meshes, data.curves) if data.libraries else ()
    return [block for blocks in lists for block in blocks if block.is_missing]


def _walk(
    branch: LayerCollection, is_off: Callable[[LayerCollection], bool], above: bool
) -> Iterator[tuple[LayerCollection, bool]]:
    """Yield each collection, and whether it is on.

    Excluding one need not exclude those inside it.
    """
    off = above or is_off(branch)
    yield branch, not (off or branch.exclude)
    for child in branch.children:
        yield from _walk(child, is_off, off)


def _operands(candidates: set[Object]) -> set[Object]:
    """Return those of the candidates that a Boolean modifier, or a node group
    with a Boolean, uses.
    """
    used: set[bpy.types.ID | None] = set()
    by_nodes: set[Object | NodeTree] = set()
    for obj in bpy.data.objects:
        for modifier in obj.modifiers:
            if isinstance(modifier, BooleanModifier):
                whole = modifier.operand_type == "COLLECTION" and modifier.collection
                used.update(set(whole.all_objects) - {obj} if whole else [modifier.object])
            elif isinstance(modifier, NodesModifier) and modifier.node_group:
                trees = with_subgroups(modifier.node_group)
                if any(node.type == "MESH_BOOLEAN" for tree in trees for node in tree.nodes):
                    by_nodes |= {obj, *trees}
    if by_nodes:
        for tool, users in bpy.data.user_map(subset=list(candidates)).items():
            if any(getattr(user, "parent", None) != tool for user in by_nodes.intersection(users)):
                used.add(tool)
    return {obj for obj in candidates if obj in used}


def with_subgroups(tree: NodeTree) -> set[NodeTree]:
    inner = filter(None, (getattr(node, "node_tree", None) for node in tree.nodes))
    return {tree}.union(*map(with_subgroups, inner))
