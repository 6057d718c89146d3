"""What an object is to us, as messages call it: 'The caster "Fox" was deleted.'"""

from ..core.messages import Message

ANCHOR = Message("anchor")
CASTER = Message("caster")
CONTROLLER = Message("controller")
GROUND = Message("ground")
GUIDE = Message("guide")
HEAD = Message("head")
LAMP = Message("lamp")
MARKED = Message("object to mark")
OBSTACLE = Message("obstacle")
REGION = Message("region")
START = Message("start")
MATERIAL = Message("material")
