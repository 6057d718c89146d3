import bpy
import pytest

from scenes import Refusal, api, cube, hand, inner, reopen, slab, sun, update

messages = inner("core.messages")


def test_templates_are_translated_and_names_are_not():
    caster, _ = cube("caster {x}"), sun()
    bpy.context.scene.collection.objects.unlink(caster)
    with pytest.raises(Refusal) as refusal:
        api.measure_shadow(caster)
    assert str(refusal.value).startswith('The caster "caster {x}" was deleted')
    message = refusal.value.message
    words = {message.template: "{role}“{name}”已删除", "caster": "投影物", "caster {x}": "wrong"}
    assert messages.translated(message, words.get) == "投影物“caster {x}”已删除"


def test_stored_messages_are_english_and_can_be_translated_after_reopening(tmp_path):
    slab(0, 9, -1, 1, name="地板")
    api.add_teleport_arc(hand(), live=False)
    stored = reopen(tmp_path / "a.blend")["Hand Arc"].shadow_reach.arc
    update()
    assert stored.reason == 'The player can stand on "地板".'
    message = inner("guides.formats.properties").stored_message(stored, "reason")
    words = {'The player can stand on "{name}".': "可以站在{name}上"}
    assert messages.translated(message, words.get) == "可以站在地板上"
