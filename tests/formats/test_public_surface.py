"""A snapshot of what scripts and files rely on, so that any change to it shows in review."""

import dataclasses
import inspect
import json

import bpy

from scenes import ROOT, animate, api, box, cube, hand, inner, reopen, slab, sun

PINNED = ROOT / "tests/files/public_surface.txt"


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    listed = (each for each in parameters if each.kind != each.KEYWORD_ONLY)
    return ", ".join(str(each.replace(annotation=each.empty)) for each in listed)


def keywords(function):
    """These have lines of their own, so that a new one changes no line."""
    parameters = inspect.signature(function).parameters.values()
    return [
        f"{each.name}={each.default!r}" for each in parameters if each.kind == each.KEYWORD_ONLY
    ]


def api_lines():
    for name in api.__all__:
        item = getattr(api, name)
        if not inspect.isclass(item):
            yield f"api {name}({signature(item)})"
            yield from (f"api {name} keyword {each}" for each in keywords(item))
        elif issubclass(item, Exception):
            yield f"api {name}"
        elif not dataclasses.is_dataclass(item):
            yield from (f"api {name}.{member.name} = {member.value}" for member in item)
        else:
            methods = inspect.getmembers(item, inspect.isfunction)
            members = [field.name for field in dataclasses.fields(item)]
            members += [f"{method}({signature(function)})" for method, function in methods]
            yield from (f"api {name}.{each}" for each in members if not each.startswith("_"))


def property_lines(prefix, struct):
    for item in struct.properties:
        if not item.is_runtime or item.identifier == "name":  # Blender gives every group a name.
            continue
        name = f"{prefix}.{item.identifier}"
        if item.type == "ENUM":
            yield from (f"{name} item {each.identifier} = {each.value}" for each in item.enum_items)
        if item.type in {"POINTER", "COLLECTION"}:
            if getattr(item.fixed_type.base, "identifier", "") == "PropertyGroup":
                yield from property_lines(name + "[]" * (item.type != "POINTER"), item.fixed_type)
            else:
                yield f"{name}: {item.fixed_type.identifier}"
        elif length := getattr(item, "array_length", 0):
            yield f"{name}: {item.type}[{length}]"
        else:
            default = f"{item.default:.5g}" if item.type == "FLOAT" else repr(item.default)
            yield f"{name}: {item.type} = {default}"


def blender_lines():
    for name in dir(bpy.ops.shadow_reach):
        struct = getattr(bpy.ops.shadow_reach, name).get_rna_type()
        yield f"operator {name}: {struct.name}"
        if name != "save_preset":  # Its properties are Blender's own.
            yield from property_lines(f"operator {name}", struct)
    for owner in (bpy.types.Object, bpy.types.Scene):
        struct = owner.bl_rna.properties["shadow_reach"].fixed_type
        yield from property_lines(f"property {owner.__name__}.shadow_reach", struct)


def key_lines(prefix, values):
    for key, value in values.items():
        yield f"{prefix}.{key}"
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield from key_lines(f"{prefix}.{key}[]", value[0])


def command_lines(folder):
    for command, parser in inner("cli.arguments").build("", takes_file=False).commands.items():
        yield from (f"flag {command} {flag}" for flag in parser._option_string_actions)
    animate(cube(), "location", {1: 0, 2: 1}, 0)
    api.mark(slab(-4, 9, -2, 2), "MUST_REACH"), box((2, 1, 0), (3, 2, 1), "Car")
    api.add_shadow_bounds(bpy.data.objects["Cube"], sun())
    tiles = api.add_reach_map(hand(location=(5, 0, 1.5)), tile_size=2).data
    attributes = (a for a in tiles.attributes if a.domain == "FACE" and a.name[0] != ".")
    yield from (
        f"attribute {a.name}: {a.data_type}" for a in attributes if "material" not in a.name
    )
    bpy.context.scene.frame_end = 2
    reopen(level := folder / "level.blend")
    for words in (
        "shadow --casters Cube --land-on SCENE",
        "arc --controller Hand",
        "contacts --obstacles Car",
        "bake",
        "reach --start Hand --tile-size 2",
        "check",
    ):
        argv = [str(level), *words.split(), "--json", str(report := folder / "report.json")]
        assert inner("cli.runner").main(argv, standalone=True) == 0
        yield from key_lines(f"json {argv[1]}", json.loads(report.read_text()))


def test_public_surface(tmp_path):
    found = {*api_lines(), *blender_lines(), *command_lines(tmp_path)}
    pinned = set(PINNED.read_text(encoding="utf-8").splitlines())
    (current := tmp_path / PINNED.name).write_text(
        "\n".join(sorted(found)) + "\n", encoding="utf-8"
    )
    changes = [f"- {line}" for line in pinned - found] + [f"+ {line}" for line in found - pinned]
    listing = "\n".join(sorted(changes, key=lambda line: line[2:]))
    assert not changes, f"If this is meant, copy {current} to tests/files:\n{listing}"
