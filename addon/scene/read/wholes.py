"""Finds the whole thing that a part with no armature belongs to, such as a wheel's car.

That is its highest ancestor whose meshes all hang together by touch, and are no level. Some
models have no such ancestor: their parts are merely set into one body, which they carry.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...core.errors import ShadowReachError
from ...core.geometry import boxes
from ...core.geometry.arrays import Array
from ...core.geometry.placed_meshes import PlacedMesh
from ...core.shadow.parts import PartPrism, carry, hang_together, have_ground
from .. import bulk
from ..animation import rigs
from ..evaluated_scene import EvaluatedScene, lineage
from ..write.objects import is_guide
from .hierarchies import children_in, descend, may_have_geometry, read_hierarchies

# For each part that was named: the other objects that it brings, with their descendants.
Brought = Mapping[Object, Sequence[Object]]

_MOST_PARTS = 500
_LEVEL_SIZE = 10.0  # Meters. A mesh that is this large two ways is part of a level.


class Wholes:
    """The wholes of one moment. No whole has any of the `casters`, or what they stand on."""

    def __init__(self, scene: EvaluatedScene, casters: Sequence[Object] = ()) -> None:
        self._scene = scene
        self._casters = casters
        self._prisms: dict[Object, PartPrism | None] = {}

    def brought_by(self, parts: Sequence[Object]) -> dict[Object, list[Object]]:
        return {part: self._brought_by(part) for part in parts}

    def one_of_each(self, parts: Sequence[Object]) -> list[Object]:
        """Return the parts, less those that an earlier one brings."""
        firsts: list[Object] = []
        taken: set[int] = set()
        for part in parts:
            if taken.isdisjoint(lineage(part)):
                firsts.append(part)
                taken.update(obj.session_uid for obj in self._brought_by(part))
        return firsts

    def _brought_by(self, part: Object) -> list[Object]:
        if rigs.character_of(part) or is_guide(part):
            return []
        try:
            top = self._highest_whole(part)
            loose = self._loose_parts(part, top)
        except ShadowReachError:  # Broken geometry nearby must not keep the part itself from use.
            return []
        return [obj for obj in (top, *loose) if obj != part]

    def _highest_whole(self, part: Object) -> Object:
        """Return the lowest ancestor that has all the meshes of the highest whole one."""
        whole = branch = part
        count = len(self._family(part)) if part.parent else 0
        while (ancestor := branch.parent) is not None:
            family = self._family(ancestor)
            if len(family) > _MOST_PARTS or any(map(self._is_of_level, family)):
                break
            if len(family) > count:
                count = len(family)
                parts = self._read(family)
                standing = filter(None, (self._joined(self._family(branch)), self._caster_prism))
                if parts and have_ground(parts, list(standing)):
                    break
                # One that fails may be just the four wheels, and the next may have the body.
                if parts and hang_together(parts):
                    whole = ancestor
            branch = ancestor
        return whole

    def _loose_parts(self, part: Object, top: Object) -> list[Object]:
        """Return the body that a part is set into with all its parts, unless `top` has it."""
        near = self._meshes_near(part) if part.type == "MESH" else []
        if len(near) < 2 or not self._read(near) or not (own := self._prisms.get(part)):
            return []
        bodies = {
            obj: prism
            for obj in near
            if (prism := self._prisms[obj]) and (obj == part or own.is_set_into(prism))
        }
        body = max(bodies, key=lambda obj: bodies[obj].area)
        if top != part and top.session_uid in lineage(body):
            return []
        near = self._meshes_near(body)
        self._read(near)
        inside = {
            obj: prism
            for obj in near
            if (prism := self._prisms[obj]) and obj != body and prism.is_set_into(bodies[body])
        }
        if not carry(list(inside.values()), bodies[body]):
            return []
        return [obj for obj in (body, *inside) if top.session_uid not in lineage(obj)]

    def _is_of_level(self, obj: Object) -> bool:
        """Return whether no whole can have it: it is huge, or is one of the casters."""
        size = obj.evaluated_get(self._scene.depsgraph).dimensions
        return sorted(size[:])[1] >= _LEVEL_SIZE * self._scene.meter or obj in self._caster_family

    def _meshes_near(self, obj: Object) -> list[Object]:
        """Return the meshes whose boxes meet its own, itself too. There are none in a crowd."""
        objects, low, high = self._boxes
        place = objects.index(obj)
        found = np.flatnonzero(boxes.overlap(low, high, low[:, place], high[:, place]))
        near = [objects[each] for each in found.tolist()] if len(found) <= _MOST_PARTS else []
        meshes = (each for each in near if each.type == "MESH" and not rigs.character_of(each))
        return [each for each in meshes if not is_guide(each) and not self._is_of_level(each)]

    def _family(self, obj: Object) -> list[Object]:
        return list(filter(may_have_geometry, descend([obj], self._children)))

    def _read(self, objects: Sequence[Object]) -> list[PartPrism]:
        """Return the prisms of those that are rendered, each without its descendants."""
        unread = [obj for obj in objects if obj not in self._prisms]
        if unread:
            meshes = self._meshes_of(unread)
            self._prisms |= {obj: PartPrism(meshes[obj]) if meshes[obj] else None for obj in unread}
        return list(filter(None, map(self._prisms.get, objects)))

    def _joined(self, objects: Sequence[Object]) -> PartPrism | None:
        meshes = [placed for prism in self._read(objects) for placed in prism.meshes]
        return PartPrism(meshes) if meshes else None

    def _meshes_of(self, objects: Sequence[Object]) -> dict[Object, list[PlacedMesh]]:
        others = set(descend(objects, self._children)).difference(objects)
        (hierarchy,) = read_hierarchies(self._scene, [objects], others)
        hierarchy.refuse_broken()
        meshes = defaultdict(list)
        for part in hierarchy.surfaces:
            if hierarchy.rule.renders(part.owner, part.source):
                meshes[part.owner].append(part.placed)
        return meshes

    @cached_property
    def _children(self) -> dict[Object, list[Object]]:
        return children_in(self._scene)

    @cached_property
    def _caster_family(self) -> set[Object]:
        members = descend(self._casters, self._children) if self._casters else []
        return set(filter(may_have_geometry, members))

    @cached_property
    def _caster_prism(self) -> PartPrism | None:
        return self._joined(list(self._caster_family))

    @cached_property
    def _boxes(self) -> tuple[list[Object], Array, Array]:
        """The scene's objects, and the (3, N) low and high corners of their boxes in the world."""
        listed = self._scene.original.objects
        objects = list(listed)
        count = len(objects)
        own = bulk.read(listed, "bound_box", np.float32, 8, 3, count=count)
        columns = bulk.read(listed, "matrix_world", np.float32, 4, 4, count=count)
        with np.errstate(invalid="ignore", over="ignore"):
            low, high = boxes.placed(columns.swapaxes(1, 2)[:, :3], own[:, 0].T, own[:, 6].T)
        slack = 1e-3 * self._scene.meter  # These boxes are only compared with each other.
        return objects, low - slack, high + slack


def with_brought(parts: Sequence[Object], brought: Brought) -> list[Object]:
    return list(dict.fromkeys([*parts, *(obj for part in parts for obj in brought.get(part, ()))]))
