"""The commands. Each is a job that returns a report."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

import bpy
from bpy.types import Object

from ..core.errors import ShadowReachError
from ..core.jobs import Job, stage, together
from ..guides import bake as baking
from ..guides.arc import compute as arc
from ..guides.arc import guide as teleport
from ..guides.declaration import lookup
from ..guides.frames import span
from ..guides.objects import checked, guides_in
from ..guides.reach import compute as reach
from ..guides.reach import guide as reach_map
from ..guides.reach import marks
from ..guides.refresh import refresh
from ..guides.results import MarkResult
from ..guides.settings import ArcSettings, ReachSettings, ShadowSettings
from ..guides.shadow import compute as shadow
from ..guides.shadow import contacts
from ..guides.shadow import guide as bounds
from ..guides.storage import data_of
from ..scene.evaluated_scene import EvaluatedScene
from .arguments import settings_in


@dataclass
class Report:
    lines: list[str]
    values: dict[str, Any] = field(default_factory=dict)  # For the JSON.
    passed: bool = True


def fields_of(result: Any) -> dict[str, Any]:
    return {f.name: getattr(result, f.name) for f in fields(result) if not f.name.startswith("_")}


def _numbers(values: Any) -> str:
    return ", ".join(f"{round(value, 3) + 0:g}" for value in values)


def _objects(names: list[str]) -> list[Object]:
    return [lookup(Object, name) for name in names]


def _shadow_setup(args: Namespace) -> tuple[shadow.Setup, EvaluatedScene]:
    sun = lookup(Object, args.sun) if args.sun else None
    return shadow.Setup.given(_objects(args.casters), sun, settings_in(args, ShadowSettings))


def _arc_setup(args: Namespace) -> tuple[arc.Setup, EvaluatedScene]:
    return arc.Setup.given(lookup(Object, args.controller), settings_in(args, ArcSettings))


def _measure_shadow(args: Namespace, _scene: EvaluatedScene) -> Job[Report]:
    setup, scene = _shadow_setup(args)
    fit = shadow.measure(setup, scene)
    yield 1.0
    if args.save:
        bounds.add(setup, scene, fit)
    result = fit.result()
    lines = [f"Center: {_numbers(result.center)}", f"Size: {_numbers(result.size)}"]
    lines += [f"Outline area: {result.area:.4g}", *(f"Warning: {w}" for w in result.warnings)]
    return Report(lines, fields_of(result))


def _trace_arc(args: Namespace, _scene: EvaluatedScene) -> Job[Report]:
    setup, scene = _arc_setup(args)
    result = arc.trace(setup, scene).result()
    yield 1.0
    if args.save:
        teleport.add(setup, scene)
    lines = [
        f"{result.status}: {result.reason}",
        f"End: {_numbers(result.end)} after {result.time:.3f} s",
    ]
    return Report(lines, fields_of(result))


def _movers(args: Namespace, scene: EvaluatedScene, usable: Callable[[Any], bool]) -> list[Object]:
    """The guides that a command over frames is about: new, named, or the file's usable ones."""
    if args.casters:
        return [bounds.create(*_shadow_setup(args))]  # This frame may have no shadow.
    if getattr(args, "controller", None):
        return [teleport.add(*_arc_setup(args))]
    settings_in(args, None)
    if args.guide:
        return _objects([args.guide] if isinstance(args.guide, str) else args.guide)
    if not (found := [guide for guide in guides_in(scene.original) if usable(data_of(guide))]):
        raise ShadowReachError("The file has no guide for this. Make one with --casters.")
    return found


def _follows_shadow(data: Any) -> bool:
    return bool(data.kind == "SHADOW" and not data.shadow.swept)


def _can_bake(data: Any) -> bool:
    return bool(data.kind == "ARC" or (_follows_shadow(data) and data.shadow.shape != "HULL"))


def _find_contacts(args: Namespace, scene: EvaluatedScene) -> Job[Report]:
    guide, *others = _movers(args, scene, _follows_shadow)
    if others:
        raise ShadowReachError("The file has several shadow guides. Choose one with --guide.")
    ends = args.frame_start, args.frame_end
    findings = yield from contacts.find(guide, _objects(args.obstacles), *ends, exact=True)
    if args.save:
        checked(guide)
        contacts.store(guide, findings, args.exact)
    found, (touching, rejected) = findings.contacts(args.exact), findings.tally()
    lines = [f"{c.obstacle.name}: frames {span(c.first_frame, c.last_frame)}" for c in found]
    lines.append(f"The exact test rejects {rejected} of the guide's {touching} contact frames.")
    values = {"contacts": found, "contact_frames": touching, "rejected_frames": rejected}
    values |= {"exact": args.exact, **_ends(findings.frames)}
    return Report(lines if touching else ["No contacts."], values)


def _ends(frames: range) -> dict[str, Any]:
    return {"frame_start": frames[0], "frame_end": frames[-1]}


def _bake(args: Namespace, scene: EvaluatedScene) -> Job[Report]:
    guides = _movers(args, scene, _can_bake)
    results = yield from together(
        [baking.bake(g, args.frame_start, args.frame_end) for g in guides]
    )
    frames, pairs = results[0].frames, list(zip(guides, results, strict=True))
    lines = [
        f"{g.name}: baked frames {span(frames[0], frames[-1])}. {b.warning}".strip()
        for g, b in pairs
    ]
    if not args.save:
        lines.append("The keys were not kept. Add --save FILE to keep them.")
    rows = [{"guide": guide, "frames_without_shadow": b.without_shadow} for guide, b in pairs]
    return Report(lines, {"guides": rows, **_ends(frames)})


def _map_reach(args: Namespace, scene: EvaluatedScene) -> Job[Report]:
    if args.start_at:
        start = bpy.data.objects.new("Start", None)
        start.location = args.start_at
        scene.original.collection.objects.link(start)
    else:
        start = lookup(Object, args.start)
    setup, scene = reach.Setup.given(start, settings_in(args, ReachSettings))
    surveyed = yield from reach.survey(setup, scene)
    if args.save:
        reach_map.create(setup, scene, surveyed)
    result = surveyed.result(setup, scene)
    most = marks.describe(result.most_hops, on_floor=True)
    lines = [
        f"In reach: {result.reachable_area:.10g} square units, within {most}",
        f"No way back: {result.no_return_area:.10g}",
        f"Out of reach: {result.unreachable_area:.10g}",
    ]
    return Report(lines + [_mark_line(mark) for mark in result.marks], fields_of(result))


def _mark_line(mark: MarkResult) -> str:
    verdict, found = "passed" if mark.passed else "FAILED", marks.describe(mark.hops, mark.on_floor)
    return f"{verdict}: {mark.object.name} ({mark.expect.replace('_', ' ').lower()}): {found}"


def _check(_args: Namespace, scene: EvaluatedScene) -> Job[Report]:
    guides = [guide for guide in guides_in(scene.original) if data_of(guide).kind != "ROUTE"]
    if marks.marks_in(scene.original) and not reach_map.maps_in(scene):
        raise ShadowReachError(
            "The file has marks, but no reach map to test them with. "
            "Add one: reach --start NAME --save FILE."
        )
    rows, lines, judged = [], [], []
    for number, guide in enumerate(guides):
        row = {"guide": guide.name, "kind": data_of(guide).kind, "problem": None, "status": None}
        try:
            fresh = yield from stage(
                refresh(guide), number / len(guides), (number + 1) / len(guides)
            )
        except ShadowReachError as error:
            row["problem"] = str(error)
            lines.append(f"FAILED: {row['guide']}: {error}")
        else:
            row["status"] = data_of(fresh).arc.status if row["kind"] == "ARC" else None
            lines.append(f"refreshed: {row['guide']} {row['status'] or ''}".strip())
            if row["kind"] == "REACH":
                judged += [result for result, _ in marks.judge(*reach_map.stored_map(fresh), scene)]
        rows.append(row)
    # A map of one region has no say on marks that lie in another.
    placed = {mark.object for mark in judged if mark.on_floor}
    judged = [mark for mark in judged if mark.on_floor or mark.object not in placed]
    passed = all(mark.passed for mark in judged) and not any(row["problem"] for row in rows)
    lines += [_mark_line(mark) for mark in judged]
    lines.append(
        f"Check {'passed' if passed else 'FAILED'}. Guides: {len(rows)}. Marks: {len(judged)}."
    )
    return Report(lines, {"passed": passed, "guides": rows, "marks": judged}, passed)


COMMANDS: dict[str, Callable[[Namespace, EvaluatedScene], Job[Report]]] = {
    "shadow": _measure_shadow,
    "arc": _trace_arc,
    "contacts": _find_contacts,
    "bake": _bake,
    "reach": _map_reach,
    "check": _check,
}
