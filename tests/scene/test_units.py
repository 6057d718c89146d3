"""A scene in centimeters stores and returns the numbers of one in meters, a hundred times over."""

import bpy
import numpy as np
import pytest

from scenes import api, box, link, sun

pytestmark = pytest.mark.slow


def lengths_and_areas(meter):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.unit_settings.scale_length = 1 / meter
    bpy.context.scene.frame_end = 2
    caster, *_ = (
        box(np.multiply(low, meter), np.multiply(high, meter))
        for low, high in [
            ((-4.2, -0.25, 0), (-3.8, 0.25, 1.8)),
            ((-6, -6, -1), (6, 6, 0)),
            ((2, 2, 0), (3.5, 3.5, 0.4)),
            ((2, -4, 0), (3.5, -2.5, 2)),
        ]
    )
    lamp = sun(30)
    guides = [api.add_shadow_bounds(caster, lamp, shape=each) for each in ("BOX", "HULL", "EXACT")]
    made = [*guides, api.add_swept_bounds(guides[0]), api.add_shadow_proxy(caster)]
    api.bake(guides[0])
    made.append(arc := api.add_teleport_arc(hand := link("Hand", location=(0, -5 * meter, meter))))
    reach = api.add_reach_map(link("Start"), hand_reach=0)
    steps = next(row for row in reach.shadow_reach.reach.findings if row.fix_setting)
    lengths = [steps.fix_value, steps.location.z, arc.shadow_reach.arc.distance]
    made += [api.add_play_area(reach), accepted := api.accept(reach, steps.location.copy())]
    made += [seal := api.seal_leaks(reach), api.add_teleport_area(reach), reach]
    lengths += [*api.trace_arc(hand).end, *api.measure_shadow(caster, lamp).center]
    lengths += [each for obj in made for each in (*obj.dimensions, *obj.location)]
    stored = reach.shadow_reach.reach
    areas = [stored.reachable_area, stored.sealed_area, stored.area_in_play]
    areas += [obj["shadow_reach_area"] for obj in (accepted, seal)]
    areas += [guide.shadow_reach.shadow.area for guide in guides]
    return np.array(lengths) / meter, np.array(areas) / meter**2


def test_every_guide_and_helper_in_centimeters():
    for in_meters, in_centimeters in zip(lengths_and_areas(1), lengths_and_areas(100), strict=True):
        assert in_meters.any() and in_centimeters == pytest.approx(in_meters, abs=2e-3)
