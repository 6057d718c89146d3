"""Shadow & Reach. Scripts use `api`; the rest of the code is in addon/."""

from . import api
from .addon import register, unregister

__all__ = ["api", "register", "unregister"]

if not __name__.startswith("bl_ext."):
    from . import standalone

    standalone.start()
