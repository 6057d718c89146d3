"""What the report page says of a light map: a plan of each storey, and its marks."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...core.floor import storeys
from ...core.messages import Message
from ...files.plan_svg import Pin, Storey
from ...files.report_page import Heading, PageSection, Table
from ...scene.evaluated_scene import EvaluatedScene
from ..base.vectors import as_point
from . import tile_mesh
from .compute import Mapped
from .marks import Judged, describe
from .results import LitFloor

_CLASSES = ("dark", "lit1", "lit2", "lit3", "lit4")


def summary(lit: LitFloor) -> Message:
    return Message(
        "Dark: {dark:,.10g} m². Lit: {lit:,.10g} m². "
        "A player is hidden under a level of {level:.3g}.",
        dark=round(lit.area(~lit.is_lit), 2),
        lit=round(lit.area(lit.is_lit), 2),
        level=lit.settings.threshold,
    )


def at_point(lit: LitFloor, point: Iterable[float], meter: float) -> Message:
    tile = lit.tile_at(as_point(point, meter))
    return Message("no floor") if tile is None else describe(lit, tile)


def of_one(mapped: Mapped, file: str, scene: EvaluatedScene) -> tuple[Heading, list[PageSection]]:
    """Return the parts of a page with one light map."""
    failed = sum(not each.result.passed for each in mapped.marks)
    verdict = Message("Marks: {count} Failed", count=failed) if failed else Message("Passed")
    verdict = verdict if mapped.marks else Message("Nothing is marked")
    tone = "bad" if failed else "good" if mapped.marks else "mixed"
    section = section_of(mapped, mapped.marks, Message("Light Map"), scene.meter)
    return Heading.today(file, scene.original.name, verdict, tone, ()), [section]


def section_of(mapped: Mapped, judged: Sequence[Judged], title: str, meter: float) -> PageSection:
    lit = mapped.lit
    levels = lit.settings.threshold * tile_mesh.STEP ** np.arange(len(tile_mesh.LIT))
    key = [Message("Dark"), *(Message("From {level:.3g}", level=each) for each in levels.tolist())]
    rows = [
        (
            f"{number}. {each.result.name}",
            Message("Passed") if each.result.passed else Message("Failed"),
            each.outcome,
        )
        for number, each in enumerate(judged, 1)
    ]
    return PageSection(
        title,
        facts=[summary(lit)],
        key=dict(zip(_CLASSES, key, strict=True)),
        storeys=list(_storeys(lit, judged, meter)),
        findings=Table(Message("Marks"), (Message("Object"), Message("Result"), ""), rows),
        notes=mapped.warnings,
    )


def _storeys(lit: LitFloor, judged: Sequence[Judged], meter: float) -> Iterator[Storey]:
    points, size = lit.surface.points, lit.surface.size
    storey_of = storeys.numbers(points, size, lit.settings.player_height)
    grades = tile_mesh.grades(lit.levels, lit.settings.threshold)
    for own in (storey_of == number for number in np.unique(storey_of)):
        heights = points[2, own] * meter
        yield Storey(
            title=Message(
                "Floors at heights {low:z.1f} to {high:z.1f}", low=heights.min(), high=heights.max()
            ),
            tile_size=size,
            floors={name: points[:2, own & (grades == n)].T for n, name in enumerate(_CLASSES)},
            walls=np.empty((0, 2, 2)),
            routes=[],
            start=None,
            pins=[
                Pin(row, row, "start" if each.result.passed else "LEAK", points[:2, each.tile])
                for row, each in enumerate(judged, 1)
                if each.tile is not None and own[each.tile]
            ],
        )
