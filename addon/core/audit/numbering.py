"""Gives findings numbers that last: one that is where an earlier one was takes over its number."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..floor.surface import Surface
from ..geometry.arrays import Array
from .findings import FindingKind, Piece

# A decision can turn one of these into another, as a play area makes leaks of jumps.
_KINDS_OF_FLOOR = {FindingKind.LEAK, FindingKind.TRAP, FindingKind.JUMP}
_MOSTLY = 0.6


@dataclass(frozen=True)
class Label:
    number: int
    is_new: bool = False


@dataclass(frozen=True)
class Listed:
    """A finding of an earlier audit."""

    label: Label
    kind: str
    points: Array  # (3, N), of its tiles.
    floor: Hashable  # What its entrance is on.


@dataclass(frozen=True)
class History:
    """What a map has listed so far."""

    listed: Sequence[Listed] = field(default_factory=list)
    last_number: int = 0
    gone: int = 0  # How many findings the last refresh lost.


@dataclass(frozen=True)
class Numbering:
    labels: dict[Piece, Label]
    last_number: int
    gone: int

    @classmethod
    def of(
        cls,
        pieces: Sequence[Piece],
        floors: Sequence[Hashable],
        surface: Surface,
        history: History,
        is_refresh: bool,
    ) -> "Numbering":
        """`floors` has what each piece is on. Only a refresh changes what counts as new or gone."""
        earlier = history.listed
        offers = _offers(pieces, surface, earlier, is_refresh)
        matches: dict[int, int] = {}
        # Other routes can split a finding, or join two. Their floor is neither new nor gone.
        of_piece, of_old = np.zeros(len(pieces)), np.zeros(len(earlier))
        taken = set()
        for number, place, shared in offers:
            of_piece[number] += shared / len(pieces[number].tiles)
            of_old[place] += shared / earlier[place].points.shape[1]
            if number not in matches and place not in taken:
                matches[number] = place
                taken.add(place)
        # What was moved is still the same finding, if it is on the same object and about as large.
        for number, (piece, floor) in enumerate(zip(pieces, floors, strict=True)):
            for place, old in enumerate(earlier if number not in matches else ()):
                is_alike = old.kind == piece.kind and floor is not None and old.floor == floor
                is_alike &= 1 / 3 <= len(piece.tiles) / max(old.points.shape[1], 1) <= 3
                if is_alike and place not in matches.values():
                    matches[number] = place
                    break
        labels = {}
        last = history.last_number
        for number, piece in enumerate(pieces):
            if number in matches:
                label = earlier[matches[number]].label
                labels[piece] = Label(label.number) if is_refresh else label
            else:
                last += 1
                labels[piece] = Label(last, is_refresh and bool(of_piece[number] < _MOSTLY))
        gone = set(np.flatnonzero(of_old < _MOSTLY).tolist()).difference(matches.values())
        return cls(labels, last, len(gone) if is_refresh else history.gone)


def _offers(
    pieces: Sequence[Piece], surface: Surface, earlier: Sequence[Listed], is_refresh: bool
) -> list[tuple[int, int, float]]:
    """Return a piece, an earlier finding and the tiles that they share, the best match first."""
    points = np.hstack([np.empty((3, 0)), *(each.points for each in earlier)])
    olds = np.repeat(np.arange(len(earlier)), [each.points.shape[1] for each in earlier])
    point, tile = surface.near(points, 1, surface.size, surface.size)
    is_same_cell = (np.abs(surface.points[:, tile] - points[:, point]) < surface.size / 2).all(
        axis=0
    )
    offers = []
    for kind in {piece.kind for piece in pieces}:
        piece_of = np.full(len(surface), -1)
        for number, piece in enumerate(pieces):
            if piece.kind is kind:
                piece_of[piece.tiles] = number
        own = piece_of[tile] >= 0
        keys, pair = np.unique(
            piece_of[tile[own]] * len(earlier) + olds[point[own]], return_inverse=True
        )
        for key, shared in zip(
            keys.tolist(), np.bincount(pair, 0.01 + is_same_cell[own]), strict=True
        ):
            number, place = divmod(key, len(earlier))
            was = earlier[place].kind
            if was == kind or (not is_refresh and {was, kind} <= _KINDS_OF_FLOOR):
                offers.append((was != kind, -shared, number, place))
    return [(number, place, -shared) for _, shared, number, place in sorted(offers)]
