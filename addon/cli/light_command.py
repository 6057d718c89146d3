"""The `light` command."""

from argparse import Namespace
from collections.abc import Iterator, Sequence

from ..core.jobs import Job
from ..files import report_page
from ..guides.light import guide as light_guide
from ..guides.light import report
from ..guides.light.compute import Mapped, map_floor
from ..guides.light.marks import Judged
from ..guides.light.settings import LightSettings
from ..scene.evaluated_scene import EvaluatedScene
from .given_settings import set_marks, settings_in
from .report import Report, fields_of, file_title, numbers


def map_light(args: Namespace, scene: EvaluatedScene) -> Job[Report]:
    set_marks(args, scene)
    settings, scene = light_guide.from_arguments(settings_in(args, LightSettings))
    mapped = yield from map_floor(settings, scene)
    result = mapped.result(scene)
    places = [
        {
            "point": point,
            "level": result.level_at(point),
            "is_dark": result.is_dark(point),
            "lamp": result.lamp_at(point),
            "lit_share": result.lit_share_at(point),
        }
        for point in args.at
    ]
    printed = list(lines(mapped, mapped.marks))
    for point in args.at:
        printed.append(f"At {numbers(point)}: {report.at_point(mapped.lit, point, scene.meter)}")
    if args.save:
        light_guide.add(mapped, scene).commit()
    page = report_page.page(*report.of_one(mapped, file_title(args), scene)) if args.html else None
    return Report(printed, {**fields_of(result), "at": places}, page=page)


def lines(mapped: Mapped, marks: Sequence[Judged]) -> Iterator[str]:
    yield report.summary(mapped.lit)
    for each in marks:
        yield f"{'passed' if each.result.passed else 'FAILED'}: {each.result.name}: {each.outcome}"
    yield from (f"Warning: {warning}" for warning in mapped.warnings)
