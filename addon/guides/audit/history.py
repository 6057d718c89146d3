"""The findings that a map has listed so far, as its guide stores them."""

from contextlib import suppress

import numpy as np
from bpy.types import Object

from ...core.audit.numbering import History, Label, Listed
from ...core.errors import ShadowReachError
from ..formats.storage import data_of
from ..reach import record, tile_mesh


def is_kept(guide: Object) -> bool:
    """Return whether the guide's findings have numbers, even if it has no findings."""
    stored = data_of(guide).reach
    return record.is_of_this_format(stored.made_with) or stored.last_number > 0


def of(guide: Object) -> History:
    stored = data_of(guide).reach
    rows = [row for row in stored.findings if row.number]
    if not rows:
        return History((), stored.last_number, stored.gone)
    meter = tile_mesh.stored_meter(guide)
    points, numbers = np.empty((0, 3)), np.empty(0, int)
    with suppress(ShadowReachError):  # Of a mesh that was edited, the rows' locations are left.
        points, numbers = (
            tile_mesh.stored_map(guide, meter)[0].points,
            tile_mesh.stored_findings(guide),
        )
    listed = []
    for row in rows:
        # A tile has the number of its worst finding alone, so a row may have none.
        own = points[numbers == row.number]
        own = own if len(own) else np.array([row.location]) / meter
        listed.append(Listed(Label(row.number, row.is_new), row.kind, own.T, row.floor))
    return History(listed, stored.last_number, stored.gone)
