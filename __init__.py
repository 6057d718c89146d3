"""Shadow & Reach. Blender needs this file beside the manifest; the code is in addon/."""

from .addon import api, register, unregister

__all__ = ["api", "register", "unregister"]
