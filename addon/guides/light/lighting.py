"""Lights points by a scene's lamps. It keeps each lamp's levels, and redoes only what changes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.geometry.arrays import Array
from ...core.geometry.batch_tracer import BatchTracer
from ...core.geometry.constants import DECAL, UP
from ...core.jobs import Job, stage
from ...core.light import levels
from ...core.light.emitters import Emitter
from ...core.light.shade import Shade
from ...scene.counters import work
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.receivers import Receivers
from ...scene.light_links import LightLinks
from ..base.session import runtime
from .lamps import MapLamp
from .settings import LightSettings
from .snapshots import Snapshot

_DEEP = 1000.0  # Meters.


class Blockers:
    """What stops the light of the lamps that have one shadow linking."""

    def __init__(self, receivers: Receivers, earlier: "Blockers | None") -> None:
        self.snapshot: Snapshot = Snapshot.of(receivers.level, receivers.shading())
        self.changes = self.snapshot.changes_from(earlier.snapshot if earlier else None)
        self._receivers = receivers
        self._shade: Shade | None = None
        is_same = self.changes is not None and not self.changes.size
        if earlier and is_same and np.array_equal(earlier.snapshot.rows, self.snapshot.rows):
            self._shade = earlier._shade

    @property
    def shade(self) -> Shade:
        if self._shade is None:
            self.snapshot.require_few_triangles()
            self._shade = self._receivers.shade(self.snapshot.rows)
        return self._shade


@dataclass(frozen=True)
class Lighting:
    """The light at N points. Lamps are told apart by their light, and by their linking."""

    levels: Array  # By all lamps, with the ambient light.
    brightest: Array  # The number of the lamp that gives the most, or -1.
    by_lamp: dict[tuple[Emitter, Object | None], Array]
    blockers: dict[Object | None, Blockers]

    @classmethod
    def of(
        cls,
        points: Array,
        lamps: list[MapLamp],
        settings: LightSettings,
        scene: EvaluatedScene,
        earlier: "Lighting | None" = None,
        places: Array | None = None,
    ) -> Job["Lighting"]:
        """Light (3, N) points. `places` has each one's place among the `earlier` ones, or -1."""
        level = runtime().index(scene)
        old_blockers, old_levels = (earlier.blockers, earlier.by_lamp) if earlier else ({}, {})
        blockers = {
            link: Blockers(Receivers(level, (), settings.ignore, link), old_blockers.get(link))
            for link in {lamp.linked_as for lamp in lamps}
        }
        count = points.shape[1]
        is_new = np.ones(count, bool) if places is None else places < 0
        has_moved = places is None or not np.array_equal(places, np.arange(count))
        by_lamp = {}
        for number, lamp in enumerate(lamps):
            key = lamp.emitter, lamp.linked_as
            own = blockers[lamp.linked_as]
            known = old_levels.get(key)
            if known is None or own.changes is None or places is None:
                found, stale = np.zeros(count, np.float32), np.arange(count)
            elif has_moved or own.changes.size:
                found = np.where(is_new, 0, known[places])
                stale = np.flatnonzero(is_new | levels.behind(lamp.emitter, points, own.changes))
                stale = stale[levels.may_reach(lamp.emitter, points[:, stale])]
            else:
                found, stale = known[:count], np.arange(0)
            if len(stale):
                work["lamps traced"] += 1
                some = points.take(stale, axis=1)
                shade = (
                    own.shade
                    if len(stale) == count
                    else levels.around(lamp.emitter, own.shade, some)
                )
                job = levels.from_lamp(lamp.emitter, shade, some)
                found[stale] = yield from stage(job, number / len(lamps), (number + 1) / len(lamps))
            by_lamp[key] = found

        total = np.full(count, settings.ambient)
        most = np.zeros(count, np.float32)
        brightest = np.full(count, -1, np.int32)
        receiving = _receiving(points, lamps, settings, scene)
        for number, (lamp, receives) in enumerate(zip(lamps, receiving, strict=True)):
            found = by_lamp[lamp.emitter, lamp.linked_as]
            found = found if receives is None else found * receives
            total += found
            np.putmask(brightest, found > most, number)
            np.maximum(most, found, out=most)
        return cls(total, brightest, by_lamp, blockers)


def _receiving(
    points: Array, lamps: list[MapLamp], settings: LightSettings, scene: EvaluatedScene
) -> Iterator[Array | None]:
    """Yield which points each lamp lights, or None for all. A point is linked as its floor is."""
    floors = None
    for lamp in lamps:
        linked = LightLinks(lamp.linked_as).receivers
        if linked.is_everything:
            yield None
            continue
        if floors is None:
            receivers = Receivers(runtime().index(scene), (), settings.ignore, None)
            obstacles = receivers.obstacles
            everywhere = np.empty((0, 4))
            faces = obstacles.faces_of(receivers.rows_in(everywhere), everywhere)
            ends = points + DECAL * UP[:, None], points - _DEEP * UP[:, None]
            under = np.append(faces.owners, -1)[BatchTracer(faces).rays(*ends).face]
            rows, floor_of = np.unique(under, return_inverse=True)
            floors = [
                (obstacles.owner(row), obstacles.source(row)) if row >= 0 else (None, None)
                for row in rows.tolist()
            ]
        yield np.array([linked.has(*each) for each in floors], bool)[floor_of]
