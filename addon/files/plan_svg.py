"""Draws one storey of a level from above, as SVG."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from ..core.floor import grid
from ..core.geometry.arrays import Array

_MOST_WALLS = 20_000  # The longest are kept, so that a dense level still makes a small page.
_UNITS = 10  # Of the drawing, in a tile. Coordinates are whole numbers, which keeps them short.


@dataclass(frozen=True)
class Pin:
    """Marks a finding on a plan, and links to its row."""

    row: int  # Its place in the table, from 1 on.
    number: int
    kind: str  # A CSS class.
    point: Array


@dataclass(frozen=True)
class Storey:
    """Points are in the world, in meters, seen from above."""

    title: str
    tile_size: float
    floors: dict[str, Array]  # For each CSS class, the (N, 2) points of its tiles.
    walls: Array  # (N, 2, 2)
    routes: list[tuple[str, Array]]  # A CSS class, and the (N, 2) points of a line.
    start: Array | None
    pins: list[Pin]


def drawings(storeys: Sequence[Storey], prefix: str) -> list[str]:
    """Return a plan of each storey. All show the same ground, so that they can be compared.

    The pin of row N gets the id `prefix`-pin-N, and links to `prefix`-row-N.
    """
    floors = [points for storey in storeys for points in storey.floors.values()]
    return [_drawing(storey, np.vstack(floors), prefix) for storey in storeys]


def _drawing(storey: Storey, ground: Array, prefix: str) -> str:
    scale = np.array([1, -1]) * _UNITS / storey.tile_size  # Y runs down in SVG.
    tiles = ground * scale
    margin = 0.05 * np.ptp(tiles, axis=0).max() + 3 * _UNITS
    low = tiles.min(axis=0) - margin
    size = np.ptp(tiles, axis=0) + 2 * margin
    pen = size.max() / 45  # The radius of a label.
    parts = [
        f'<path class="{name}" d="{_area(points / storey.tile_size)}"/>'
        for name, points in storey.floors.items()
    ]
    parts.append(f'<path class="wall" d="{_lines(_few(storey.walls * scale))}"/>')
    for name, points in storey.routes:
        x, y = points[-1] * scale
        parts.append(f'<path class="{name}" d="{_lines([points * scale])}"/>')
        parts.append(f'<circle class="stop" cx="{x:.0f}" cy="{y:.0f}" r="{pen / 5:.1f}"/>')
    if storey.start is not None:
        parts.append(_label("start", "★", storey.start * scale, pen))
    for pin in reversed(storey.pins):  # The worst ends up on top.
        link = f'id="{prefix}-pin-{pin.row}" href="#{prefix}-row-{pin.row}"'
        parts.append(f"<a {link}>{_label(pin.kind, str(pin.number), pin.point * scale, pen)}</a>")
    meters = 10 ** np.floor(np.log10(size[0] / 3 / scale[0]))
    x = low[0] + pen
    y = low[1] + size[1] - pen
    parts.append(
        f'<path class="wall" d="M{x:.0f} {y:.0f}h{meters * scale[0]:.0f}"/>'
        f'<text x="{x:.0f}" y="{y - pen / 3:.0f}" font-size="{pen:.1f}">{meters:g} m</text>'
    )
    box = " ".join(f"{value:.0f}" for value in (*low, *size))
    parts.insert(0, f'<svg viewBox="{box}" role="img"><title>{escape(storey.title)}</title>')
    return "".join([*parts, "</svg>"])


def _label(name: str, text: str, point: Array, radius: float) -> str:
    x, y = point
    return (
        f'<g class="label" transform="translate({x:.0f} {y:.0f})"><circle class="{name}" '
        f'r="{radius:.1f}"/><text font-size="{radius * 1.2:.1f}">{text}</text></g>'
    )


def _area(tiles: Array) -> str:
    if not len(tiles):
        return ""
    low, high, _ = grid.rectangles(np.floor(tiles.T), np.zeros(len(tiles)))
    rows = (np.vstack([low, high - low]).T * _UNITS).astype(int).tolist()
    return "".join(f"M{x} {-y}h{width}v{-depth}h{-width}z" for x, y, width, depth in rows)


def _few(walls: Array) -> Iterator[Array]:
    ends = np.sort(np.round(walls[..., 0]) + 1j * np.round(walls[..., 1]), axis=1)
    lines = np.unique(np.stack([ends.real, ends.imag], axis=2), axis=0)
    lengths = np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1)
    return (lines[n] for n in np.argsort(-lengths)[:_MOST_WALLS] if lengths[n])


def _lines(lines: Iterable[Array]) -> str:
    return "".join("M" + " ".join(map(str, np.round(line).astype(int).ravel())) for line in lines)
