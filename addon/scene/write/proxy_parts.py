"""Which part of the character each point of a shadow proxy stands for. A game may hide a part."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Mesh, Object

from ..read.meshes import attribute

_NAMES = "shadow_reach_parts"  # A custom property.
_NUMBER = "part"  # An attribute of the points: a place in that list.


def store(proxy: Object, parts: Sequence[Object]) -> None:
    """Record one part for each of the proxy's points."""
    assert isinstance(proxy.data, Mesh)
    names, numbers = np.unique([part.name for part in parts], return_inverse=True)
    proxy[_NAMES] = names.tolist()
    layer: Any = proxy.data.attributes.new(_NUMBER, "INT", "POINT")
    layer.data.foreach_set("value", numbers.astype(np.int32))


def names_of(proxy: Object) -> list[str]:
    """Return the name of each point's part. A proxy of format 2 has only empty names."""
    assert isinstance(proxy.data, Mesh)
    names = list(proxy.get(_NAMES, ()))
    numbers = attribute(proxy.data, _NUMBER, "value", 1, np.int32).ravel().tolist()
    if len(numbers) != len(proxy.data.vertices) or not names:
        return [""] * len(proxy.data.vertices)
    return [names[number % len(names)] for number in numbers]
