"""Where a slice cuts the level. A wall of one face cannot be seen from above without that."""

from collections.abc import Iterator

import numpy as np

from ...core.errors import ShadowReachError
from ...core.geometry import triangles
from ...scene.index.obstacles import SceneObstacles
from ..base.lines import Lines
from ..base.session import Session, runtime
from ..live.updates import is_dragging

_COLOR = (0.05, 0.05, 0.05, 1.0)
_WIDTH = 3


def lines(session: Session, height: float) -> Iterator[Lines]:
    """They are worked out once for each change, and wait for a drag to end."""
    known = session.section
    if known is None or (known[:2] != (session.revision, height) and not is_dragging()):
        meter = session.scene.meter
        try:
            level = SceneObstacles(runtime().index(session.scene), (), None)
            low = np.array([-np.inf, -np.inf, height / meter])
            high = np.array([np.inf, np.inf, height / meter])
            corners = level.faces_in(low, high).corners.transpose(2, 0, 1) * meter
        except ShadowReachError:  # The map's panel reports a level that cannot be read.
            corners = np.empty((0, 3, 3))
        cuts = triangles.crossings(corners, corners[..., 2] - height)
        known = session.section = session.revision, height, cuts
    if len(known[2]):
        yield Lines(known[2], _COLOR, _WIDTH)
