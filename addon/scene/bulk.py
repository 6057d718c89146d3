"""Reads one field of every item in a Blender list, in one call."""

from typing import Any

import numpy as np

from ..core.geometry.arrays import Array


def read(items: Any, field: str, dtype: type, *shape: int, count: int | None = None) -> Array:
    """Return one row of this shape for each item.

    Give `count` for a depsgraph's lists: `len` walks them.
    """
    values: Array = np.empty((len(items) if count is None else count, *shape), dtype)
    items.foreach_get(field, values.ravel())
    return values
