"""Shadow & Reach. Scripts use `api`; the rest of the code is in addon/."""

from . import api
from .addon import register, unregister

# Blender's glTF exporter looks for this name in each add-on.
from .addon.guides.export.blenders_gltf import ExportHook as glTF2ExportUserExtension

__all__ = ["api", "glTF2ExportUserExtension", "register", "unregister"]

if "." not in __name__:  # The pip package. Blender imports an extension within its repository.
    from . import standalone

    standalone.start()
