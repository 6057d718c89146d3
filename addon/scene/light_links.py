"""Which objects a lamp lights, and which block its light: its light and shadow linking."""

from typing import Any

from bpy.types import Collection, Object


class LinkedSet:
    """The objects that one of a lamp's two linking collections stands for.

    If the collection includes any, it is those alone, and otherwise all. Excluded ones never count.
    Of two entries for an object the later wins, and those of objects come after collections'.
    """

    def __init__(self, collection: Collection | None) -> None:
        self.included: set[Object] = set()
        self.excluded: set[Object] = set()
        self._is_exclusive = False
        if collection is None:
            return
        linked: Any = collection
        members = [set(child.all_objects) for child in collection.children]
        members += [{obj} for obj in collection.objects]
        entries = (*linked.collection_children, *linked.collection_objects)
        for objects, entry in zip(members, entries, strict=True):
            is_included = entry.light_linking.link_state == "INCLUDE"
            self._is_exclusive |= is_included
            (self.included if is_included else self.excluded).update(objects)
            (self.excluded if is_included else self.included).difference_update(objects)

    @property
    def is_everything(self) -> bool:
        return not (self._is_exclusive or self.excluded)

    def has(self, owner: Object | None, source: Object | None) -> bool:
        """Return whether `source` counts, which is the owner or an object that it instances."""
        both = owner, source
        is_included = not self._is_exclusive or not self.included.isdisjoint(both)
        return is_included and self.excluded.isdisjoint(both)


class LightLinks:
    def __init__(self, lamp: Object | None) -> None:
        """With no lamp, nothing is linked."""
        linking: Any = lamp and lamp.light_linking
        self.blockers = LinkedSet(linking and linking.blocker_collection)
        self.receivers = LinkedSet(linking and linking.receiver_collection)
