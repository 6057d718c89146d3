"""A yard whose areas are known, and ways to read findings and reports."""

from html.parser import HTMLParser

from mathutils import Vector

from scenes import link, quad, slab

GAME = {"speed": 6.5, "back_faces": "BLOCK"}  # Arcs top out at 3.65 m.


def fence(a, b, top, name="Wall"):
    return quad([(*a, 0), (*b, 0), (*b, top), (*a, top)], name)


def yard():
    """12 x 16 m inside high walls, with a pit of 4 m². Two low gates lead to a street of 64 m²."""
    parts = [slab(-2, 10, -8, 6, name="Yard"), slab(0, 10, 6, 8), slab(-2, 0, 6, 8, -5, "Pit")]
    for part in parts[1:]:
        part.parent = parts[0]
    slab(10, 14, -8, 8, name="Street")
    for low, high, top, name in (
        (-8, -6, 9, "Wall"),
        (-6, -5, 2, "South Gate"),
        (-5, 4, 9, "Wall"),
        (4, 5, 2, "North Gate"),
        (5, 8, 9, "Wall"),
    ):
        fence((10, low), (10, high), top, name)
    return parts[0]


def found(reach):
    return [(each.kind, each.area) for each in reach.findings]


def listed(guide):
    return [(row.kind, row.area) for row in guide.shadow_reach.reach.findings]


def volume(low, high):
    empty = link("Volume", location=(Vector(low) + Vector(high)) / 2)
    empty.empty_display_type, empty.scale = "CUBE", (Vector(high) - Vector(low)) / 2
    return empty


class Page(HTMLParser):
    """A report. `elements` has each tag with its attributes, in order."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.elements, self.text = set(), set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag), self.attributes.update(dict(attrs))
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data
