"""The ways to pick the findings to accept or seal. Each gives a function of an audit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from numbers import Real

import numpy as np
from bpy.types import Object

from ....core.audit.findings import FindingKind, Piece
from ....core.errors import ShadowReachError
from ....core.floor.surface import SAME_FLOOR
from ....core.geometry.arrays import Array
from ....core.jobs import Job
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.index.obstacles import members
from ...base.objects import require_editable
from ...base.vectors import as_point
from ..audit import Audit
from ..audited_maps import Mapped, current
from ..finding_list import chosen_again

Choice = Callable[[Audit], list[Piece]]


def judged(guide: Object, scene: EvaluatedScene) -> Job[Mapped]:
    """Return the current map. With a play area that cannot be read, leaks would go unseen."""
    require_editable(scene)
    mapped = yield from current(guide, scene)
    for mark in mapped.audit.marks:
        if mark.expect == "PLAY_AREA" and mark.problem:
            raise ShadowReachError(
                'The play area "{name}" is {cause}.', name=mark.name, cause=mark.problem
            )
    return mapped


def of_arguments(
    point: Iterable[float] | None, on: Sequence[Object] | None, above: float | None
) -> Choice | None:
    """Return None for all findings."""
    if point is not None and (on is not None or above is not None):
        raise ShadowReachError("Give a point, or else objects and a height.")
    if above is not None and not (isinstance(above, Real) and np.isfinite(float(above))):
        raise ShadowReachError("{value} is not a height. Give a finite number.", value=repr(above))
    if point is not None:
        return at_point(point)
    return None if on is None and above is None else _in_bulk(on, above)


def at_point(point: Iterable[float]) -> Choice:
    location = as_point(point, 1.0)

    def choose(audit: Audit) -> list[Piece]:
        tile = audit.reach.tile_at(location / audit.scene.meter, audit.rules, audit.world.solid)
        for piece in audit.pieces if tile is not None else ():
            if tile in piece.tiles:
                return [piece]
        raise ShadowReachError(
            "There is no finding at {place}. Give the location of one.",
            place=", ".join(f"{value:z.2f}" for value in location),
        )

    return choose


def chosen_in(guide: Object) -> Choice:
    def choose(audit: Audit) -> list[Piece]:
        row = chosen_again(guide, audit)
        if row < 0:
            raise ShadowReachError("No finding is chosen. Click one in the list.")
        return [audit.pieces[row]]

    return choose


def _in_bulk(on: Sequence[Object] | None, above: float | None) -> Choice:
    """The floor of the findings in reach, as far as it is on some objects and above a height."""

    def is_meant(audit: Audit) -> Array:
        points = audit.reach.points
        found: Array = audit.reach.hops >= 0
        if above is not None:
            found &= points[:, 2] * audit.scene.meter > above
        if on is not None:
            level = audit.world.solid
            rows = audit.setup.obstacles(audit.scene).rows_of(m for obj in on for m in members(obj))
            faces = level.ground_at(points.T, SAME_FLOOR)[2]
            found &= (faces >= 0) & np.isin(level.faces.owners[faces], rows)
        return found

    def choose(audit: Audit) -> list[Piece]:
        meant = is_meant(audit)
        pieces = [
            piece
            if meant[piece.tiles].all()
            else replace(piece, tiles=piece.tiles[meant[piece.tiles]])
            for piece in audit.pieces
            if piece.kind is not FindingKind.UNREACHED and meant[piece.tiles].any()
        ]
        if not pieces:
            raise ShadowReachError(
                "No finding lies there. Choose other objects, or a lower height."
            )
        return pieces

    return choose


def number_of(pieces: Sequence[Piece], audit: Audit) -> int:
    """Return the number of the one whole finding that was chosen, or else 0."""
    label = audit.numbering.labels.get(pieces[0]) if len(pieces) == 1 else None
    return label.number if label else 0
