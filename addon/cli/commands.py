"""The commands. Each is a job that returns a report."""

from argparse import Namespace
from collections.abc import Callable
from typing import Any

from bpy.types import Material, Object

from ..core.errors import InShadeError, NoShadowError, ShadowReachError, TooDetailedError
from ..core.jobs import Job
from ..guides.arc import compute as arc
from ..guides.arc import guide as arc_guide
from ..guides.arc.settings import ArcSettings
from ..guides.bake import bake, can_bake
from ..guides.base.frames import span
from ..guides.base.objects import guides_in, require_guide
from ..guides.base.plans import all_or_nothing
from ..guides.base.validation import lookup
from ..guides.formats.storage import data_of
from ..guides.shadow import compute as shadow
from ..guides.shadow import guide as shadow_guide
from ..guides.shadow.advice import Advice
from ..guides.shadow.contacts import contact_list
from ..guides.shadow.contacts import search as contact_search
from ..guides.shadow.results import Contact
from ..guides.shadow.settings import ShadowSettings
from ..scene.evaluated_scene import EvaluatedScene
from . import stand_ins
from .given_settings import settings_in
from .light_command import map_light
from .reach_commands import check_file, map_reach
from .report import Report, fields_of, numbers


def _objects(names: list[str]) -> list[Object]:
    return [lookup(Object, name) for name in names]


def _shadow_setup(args: Namespace) -> tuple[shadow.ShadowSetup, EvaluatedScene]:
    sun = stand_ins.sun(args)
    return shadow.ShadowSetup.from_arguments(
        _objects(args.casters), sun, settings_in(args, ShadowSettings)
    )


def _arc_setup(args: Namespace) -> tuple[arc.ArcSetup, EvaluatedScene]:
    return arc.ArcSetup.from_arguments(stand_ins.controller(args), settings_in(args, ArcSettings))


def _measure_shadow(args: Namespace, _scene: EvaluatedScene) -> Job[Report]:
    setup, scene = _shadow_setup(args)
    measured = shadow.measure(setup, scene)
    yield 1.0
    if isinstance(measured, InShadeError):
        result = shadow.no_shadow(setup, scene, measured)
    else:
        result = measured.result(Advice(measured).warnings)
    lines = [f"Center: {numbers(result.center[:])}", f"Size: {numbers(result.size[:])}"]
    lines.append(f"Outline area: {result.area:.4g}")
    lines.append(f"Lit: {result.lit_share:.0%}")
    lines.append(f"Lamp: {setup.lamp.owner.name}")
    values = fields_of(result)
    warnings = list(result.warnings)
    if not isinstance(measured, shadow.Fit) or measured.is_exact or not measured.is_convex:
        try:
            cast = shadow.cast_shadow(setup, scene)
        except TooDetailedError as error:  # The box stands without its area.
            warnings.append(error.message)
        else:
            lines.append(f"Shadow area: {cast.area:.4g}")
            receivers = [{"object": obj, "area": area} for obj, area in cast.receivers.items()]
            values |= {"shadow_area": cast.area, "receivers": receivers}
    if args.save:
        shadow_guide.add(setup, scene, measured).commit()
    return Report(lines + [f"Warning: {warning}" for warning in warnings], values)


def _trace_arc(args: Namespace, _scene: EvaluatedScene) -> Job[Report]:
    setup, scene = _arc_setup(args)
    result = arc.trace(setup, scene).result(scene.meter)
    yield 1.0
    if args.save:
        arc_guide.add(setup, scene).commit()
    lines = [
        f"{result.status}: {result.reason}",
        f"End: {numbers(result.end[:])} after {result.time:.3f} s",
    ]
    return Report(lines, fields_of(result))


def _movers(
    args: Namespace, scene: EvaluatedScene, usable: Callable[[Object], bool]
) -> list[Object]:
    """Return the guides that a command over frames is about: new, named, or the
    file's usable ones.
    """
    if args.casters:
        return [shadow_guide.create(*_shadow_setup(args))]  # This frame may have no shadow.
    if getattr(args, "controller", None) or getattr(args, "hand_at", None):
        return [arc_guide.add(*_arc_setup(args)).commit()]
    settings_in(args, None)
    if args.guide:
        return _objects([args.guide] if isinstance(args.guide, str) else args.guide)
    found = [guide for guide in guides_in(scene.original) if usable(guide)]
    if not found:
        raise ShadowReachError("The file has no guide for this. Make one with --casters.")
    return found


def _find_contacts(args: Namespace, scene: EvaluatedScene) -> Job[Report]:
    guide, *others = _movers(args, scene, contact_search.can_test)
    if others:
        raise ShadowReachError("The file has several shadow guides. Choose one with --guide.")
    materials = [lookup(Material, name) for name in args.only_materials]
    query = contact_search.ContactQuery(
        _objects(args.obstacles),
        args.frame_start,
        args.frame_end,
        args.exact,
        args.substeps,
        materials or contact_list.chosen_materials(guide),
    )
    findings = yield from contact_search.find(guide, query, compare=True)
    if args.save:
        require_guide(guide)
        contact_list.store(guide, findings)
    found = findings.contacts()
    tally = findings.tally()
    by_shadow, by_guide = findings.shadow_contacts(), findings.guide_contacts()
    lines = _contact_lines(found)
    if by_shadow != by_guide:
        lines = _contact_lines(by_shadow, ", by the shadow") + _contact_lines(
            by_guide, ", by the guide"
        )
    lines.append(contact_list.summary(*tally) if any(tally) else "No contacts.")
    if findings.in_shade:
        lines.append(contact_list.shade_note(findings.in_shade))
    try:
        warnings = Advice(shadow.Fit(shadow.ShadowSetup.from_guide(guide, scene), scene)).warnings
    except NoShadowError as error:  # "No contacts" alone would be misleading.
        warnings = [error.message]
    values = dict(zip(("contact_frames", "rejected_frames", "missed_frames"), tally, strict=True))
    return Report(
        lines + [f"Warning: {warning}" for warning in warnings],
        {
            "contacts": found,
            "shadow_contacts": by_shadow,
            "guide_contacts": by_guide,
            **values,
            "frames_in_shade": findings.in_shade,
            "exact": args.exact,
            **_ends(findings.frames),
            "warnings": warnings,
        },
    )


def _contact_lines(contacts: list[Contact], test: str = "") -> list[str]:
    return [
        f"{c.obstacle.name}: frames {span(c.first_frame, c.last_frame)}{test}" for c in contacts
    ]


def _ends(frames: range) -> dict[str, Any]:
    return {"frame_start": frames[0], "frame_end": frames[-1]}


def _bake(args: Namespace, scene: EvaluatedScene) -> Job[Report]:
    guides = _movers(args, scene, can_bake)
    plan = yield from all_or_nothing([bake(g, args.frame_start, args.frame_end) for g in guides])
    pairs = list(zip(guides, plan.commit(), strict=True))
    first = data_of(guides[0])
    frames = range(first.frame_start, first.frame_end + 1)
    baked = f"baked frames {span(frames[0], frames[-1])}."
    lines = [f"{guide.name}: {baked} {data_of(guide).warning}".strip() for guide in guides]
    if not args.save:
        lines.append("The keys were not kept. Add --save FILE to keep them.")
    rows = [{"guide": guide, "frames_without_shadow": dark} for guide, dark in pairs]
    return Report(lines, {"guides": rows, **_ends(frames)})


COMMANDS: dict[str, Callable[[Namespace, EvaluatedScene], Job[Report]]] = {
    "shadow": _measure_shadow,
    "arc": _trace_arc,
    "contacts": _find_contacts,
    "bake": _bake,
    "reach": map_reach,
    "light": map_light,
    "check": check_file,
}
