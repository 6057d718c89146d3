"""Says why no hop joins some places to others: a limit, the arc's range, or what is in the way."""

from dataclasses import dataclass

import numpy as np

from ..arc.engines import engine_of
from ..arc.parabola import solve
from ..arc.stops import World
from ..geometry.arrays import Array
from ..geometry.constants import UP
from ..messages import Message
from ..reach.hands import CLEARANCE, stretch
from ..reach.reach_map import Player
from .reason import Fix, Names, Reason, rounded_up

_SPARE_SPEED = 1.02  # At the least speed that will do, only one exact aim does.


@dataclass(frozen=True)
class Hindrances:
    """`subject` begins each reason, as in "The way out is 5.0 m up"."""

    world: World
    player: Player
    names: Names
    subject: Message

    def between(self, starts: Array, ends: Array) -> Reason:
        """Return what is wrong with the most promising of the hops between (3, N) pairs of feet."""
        rules = self.world.rules
        hands = self._hands(starts, ends)
        steps = ends - hands
        # The slowest arc that gets so far and so high.
        needed = np.sqrt(rules.gravity * (steps[2] + np.linalg.norm(steps, axis=0)).clip(0))
        speeds = np.maximum(needed * _SPARE_SPEED, rules.speed)
        blockers, times = self._fly(hands, steps, speeds)
        is_slow = needed > rules.speed
        is_late = times > engine_of(rules).longest_flight(rules)
        rises = ends[2] - starts[2]
        best = int(
            np.lexsort((needed, ~rules.can_climb(rises), is_slow | is_late, blockers >= 0))[0]
        )
        if blockers[best] >= 0 and not is_slow[best]:
            name = self.names(int(self.world.solid.faces.owners[blockers[best]]))
            return Reason(Message('{way} is cut off by "{name}"', way=self.subject, name=name))
        if not rules.can_climb(rises[best]):
            return self._past_a_limit(rises[best])
        if is_slow[best] or is_late[best]:
            speed = rounded_up(speeds[best], 0.1)
            helps = blockers[best] < 0 and not is_late[best]
            text = self._out_of_range(ends[:, best] - starts[:, best])
            return Reason(text, Fix("speed", speed) if helps else None)
        return Reason(self._refused(starts[:, best]))

    def _refused(self, feet: Array) -> Message:
        """Return why an open arc is no hop."""
        rules = self.world.rules
        engine = engine_of(rules)
        level = self.world.solid
        top = self.player.hand_height + engine.room_to_aim(rules)
        _, faces, heights = level.above(feet[:, None], rules.step_height, top)
        if not engine.room_to_aim(rules) or not len(faces):
            return Message("{way} is in range, but no aim lands there", way=self.subject)
        return Message(
            '{engine} finds no room to aim under "{name}", which is {height:.1f} m up',
            engine=engine.label,
            name=self.names(int(level.faces.owners[faces[heights.argmin()]])),
            height=heights.min(),
        )

    def _hands(self, starts: Array, ends: Array) -> Array:
        """Return hands that are stretched the way of the slowest arc, as far as they can be."""
        tracer = self.world.solid
        rest = stretch(
            tracer, starts + CLEARANCE * UP[:, None], UP[:, None], self.player.hand_height
        )
        ways = (ends - rest) / np.maximum(np.linalg.norm(ends - rest, axis=0), 1e-9) + UP[:, None]
        ways /= np.maximum(np.linalg.norm(ways, axis=0), 1e-9)
        return stretch(tracer, rest, ways, self.player.hand_reach)

    def _fly(self, hands: Array, steps: Array, speeds: Array) -> tuple[Array, Array]:
        """Return a face that stops both arcs of each pair, or -1, and the time of the open one."""
        rules = self.world.rules
        engine = engine_of(rules)
        blockers = np.zeros(len(speeds), np.intp)
        times = np.zeros(len(speeds))
        for is_high in (True, False) if rules.gravity else (False,):
            time, velocity = solve(steps, is_high, speeds, rules.gravity)
            flights = np.vstack([hands, velocity, time * 0.995])
            found = engine.blockers(flights, self.world.solid, rules)[0]
            is_better = (found < 0) | (blockers >= 0)
            blockers[is_better] = found[is_better]
            times[is_better] = time[is_better]
        return blockers, times

    def _past_a_limit(self, rise: float) -> Reason:
        rules = self.world.rules
        limit = rules.max_rise if rise > 0 else rules.max_drop
        height = abs(rise)
        value = rounded_up(abs(rise), 0.01)
        if rise > 0:
            text = Message(
                "{way} is {height:.2f} m up, and Max Rise is {limit:.2f} m",
                way=self.subject,
                height=height,
                limit=limit,
            )
            return Reason(text, Fix("max_rise", value))
        text = Message(
            "{way} is {height:.2f} m down, and Max Drop is {limit:.2f} m",
            way=self.subject,
            height=height,
            limit=limit,
        )
        return Reason(text, Fix("max_drop", value))

    def _out_of_range(self, step: Array) -> Message:
        rules = self.world.rules
        rise = step[2]
        top = self.player.hand_height + self.player.hand_reach
        top += rules.speed**2 / (2 * rules.gravity) if rules.gravity else np.inf
        if step[2] > top:
            return Message(
                "{way} is {height:.1f} m up, and arcs rise {top:.1f} m at most",
                way=self.subject,
                height=rise,
                top=top,
            )
        return Message(
            "{way} is {distance:.1f} m across and {height:+z.1f} m in height, too far for a Speed "
            "of {speed:.3g} m/s",
            way=self.subject,
            distance=np.hypot(*step[:2]),
            height=rise,
            speed=rules.speed,
        )
