"""What one depsgraph update changed."""

from dataclasses import dataclass, field

from bpy.types import Collection, Depsgraph, Image, Material, Object, Scene


@dataclass
class Changes:
    objects: dict[int, Object] = field(default_factory=dict)
    reshaped: set[int] = field(default_factory=set)
    materials: set[int] = field(default_factory=set)
    images: set[int] = field(default_factory=set)
    collections: bool = False
    # The scene is all that is listed for hiding, selecting and a change of units.
    scene: bool = False

    def add(self, depsgraph: Depsgraph) -> "Changes":
        for update in depsgraph.updates:
            block = update.id
            if isinstance(block, Object) and block.original:
                self.objects[uid := block.original.session_uid] = block.original
                if update.is_updated_geometry:
                    self.reshaped.add(uid)
            elif isinstance(block, Material | Image) and block.original:
                changed = self.images if isinstance(block, Image) else self.materials
                changed.add(block.original.session_uid)
            self.collections |= isinstance(block, Collection)
            self.scene |= isinstance(block, Scene)
        return self

    @property
    def structure(self) -> bool:
        """Whether objects may have been added, removed, or moved between collections."""
        return self.collections and self.scene
