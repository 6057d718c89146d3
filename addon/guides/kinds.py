"""The list of the kinds of guide, and the way from an object to its kind."""

from collections.abc import Sequence
from typing import TypeVar

from bpy.types import Object

from ..scene.write.objects import is_guide
from .arc.kind import ARC
from .audit.kind import REACH
from .base.kind import ComputedKind, Kind, LiveKind
from .base.objects import converted, require_guide
from .formats.storage import data_of
from .formats.versioning import FORMAT
from .light.kind import LIGHT
from .reach.kind import ROUTE
from .shadow.kind import SHADOW

ALL: tuple[Kind, ...] = (SHADOW, ARC, REACH, ROUTE, LIGHT)
COMPUTED = tuple(kind for kind in ALL if isinstance(kind, ComputedKind))
LIVE = tuple(kind for kind in ALL if isinstance(kind, LiveKind))

_Kind = TypeVar("_Kind", bound=Kind)


def kind_among(obj: Object, kinds: Sequence[_Kind]) -> _Kind | None:
    """Return the object's kind, if it is a guide of one of these and of a
    format that we can read.
    """
    if not is_guide(obj) or (data := data_of(obj)).format > FORMAT:
        return None
    name = data.kind
    return next((kind for kind in kinds if kind.name == name), None)


def require_kind(guide: Object, kinds: Sequence[_Kind], *, writing: bool = True) -> _Kind:
    """Return the guide's kind. Refuses all but a guide of one of these that we can work on."""
    require_guide(guide, writing=writing)
    own = kind_among(guide, ALL)
    if writing and own and guide.type not in own.object_types:
        raise converted(guide)
    require_guide(guide, *(kind.name for kind in kinds), writing=False)
    return next(kind for kind in kinds if kind is own)
