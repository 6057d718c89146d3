"""What makes an object differ between the viewport, which we read, and a render."""

from collections.abc import Iterator

from bpy.types import NodesModifier, Object

from ..core.messages import Message
from .participation import with_subgroups

_SPREADING = {"ARRAY", "MIRROR", "NODES", "PARTICLE_SYSTEM"}


def of_modifiers(obj: Object) -> Iterator[Message]:
    """Yield a warning for each modifier that gives a render other geometry."""
    for modifier in obj.modifiers:
        if modifier.show_render != modifier.show_viewport:
            yield Message(
                'Modifier "{modifier}" of "{name}" is on for {where} only, '
                "so the rendered shadow differs.",
                modifier=modifier.name,
                name=obj.name,
                where=Message("renders") if modifier.show_render else Message("the viewport"),
            )
        elif (
            isinstance(modifier, NodesModifier)
            and modifier.show_render
            and _asks_for_viewport(modifier)
        ):
            yield Message(
                'Modifier "{modifier}" of "{name}" uses Is Viewport, '
                "so the rendered shadow may differ.",
                modifier=modifier.name,
                name=obj.name,
            )


def may_be_anywhere(obj: Object) -> bool:
    """Return whether a render may have geometry of this object's far from the viewport's."""
    return any(
        each.type in _SPREADING and each.show_render and not each.show_viewport
        for each in obj.modifiers
    )


def _asks_for_viewport(modifier: NodesModifier) -> bool:
    trees = with_subgroups(modifier.node_group) if modifier.node_group else ()
    return any(
        node.type == "IS_VIEWPORT" and not node.mute and node.outputs[0].is_linked
        for tree in trees
        for node in tree.nodes
    )
