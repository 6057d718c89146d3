"""Every text that a person can see has a translation. The window tests look at the result."""

import ast
import re
import string

import bpy

from scenes import ROOT, inner

TRANSLATIONS = inner("ui.zh_hans").TRANSLATIONS
SOURCE = [path for path in ROOT.glob("addon/**/*.py") if "cli" not in path.parts]


def texts_in_source():
    for node in (n for path in SOURCE for n in ast.walk(ast.parse(path.read_text("utf-8")))):
        if not isinstance(node, ast.Call):
            continue
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        given = [word.value for word in node.keywords if word.arg in {"text", "heading"}]
        if name == "Message" or (name.endswith("Error") and hasattr(inner("core.errors"), name)):
            given += node.args[:1]
        given += node.args[2:3] if name == "section" else []
        yield from (each.value for each in given if isinstance(each, ast.Constant))
    yield from (section.value for section in inner("core.settings").Section)


def texts_of(struct):
    for item in struct.properties:
        if item.is_runtime and item.identifier != "name":
            if item.name != item.identifier:  # Or else it is never shown.
                yield item.name
            yield item.description
            for choice in item.enum_items if item.type == "ENUM" else ():
                yield from (choice.name, choice.description)


def texts_in_blender():
    stored = inner("guides.formats.storage")
    for cls in (*inner("ui")._CLASSES, *stored._CLASSES, *stored.ROW_CLASSES[True]):
        if issubclass(cls, bpy.types.Operator):
            struct = getattr(bpy.ops.shadow_reach, cls.bl_idname.split(".")[1]).get_rna_type()
            yield from (struct.name, struct.description, *texts_of(struct))
        else:
            yield from (getattr(cls, "bl_label", ""), *texts_of(cls.bl_rna))


def fields(text):
    return sorted(part[1:3] for part in string.Formatter().parse(text) if part[1] is not None)


def all_texts():
    texts = dict.fromkeys([*texts_in_blender(), *texts_in_source()])
    return [text for text in texts if re.search(r"[A-Za-z]{2}", re.sub(r"{.*?}", "", text))]


def test_every_text_has_a_translation_and_none_is_left_over():
    assert set(all_texts()) ^ set(TRANSLATIONS) == set()


def test_translations_are_chinese_and_keep_their_values():
    assert [text for text, ours in TRANSLATIONS.items() if fields(text) != fields(ours)] == []
    english = {ours for ours in TRANSLATIONS.values() if not re.search("[\u4e00-\u9fff]", ours)}
    assert [text for text in english if len(text.split()) > 4] == []
