"""Text for users, kept as a fixed template and its values so that it can be translated."""

import json
from collections.abc import Callable, Iterable
from typing import Any, Self

# Blender's translation of a word wins over ours, even in another sense, unless it is looked up in
# a context that is ours alone.
CONTEXT = "ShadowReach"


class Message(str):
    """English text that remembers how it was made: `Message('No "{name}".', name=obj.name)`.

    It is an ordinary string to scripts and to JSON. A value that is itself a Message is translated
    along with the template. Any other value, such as a user's name for an object, never is.
    """

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        message = super().__new__(cls, template.format(**values) if values else template)
        message.template = template
        message.values = values
        return message


def joined(parts: Iterable[str], separator: str = " ") -> Message:
    """Several messages as one, each still translatable. Empty ones are left out."""
    values = {f"part{number}": part for number, part in enumerate(filter(None, parts))}
    return Message(separator.join(f"{{{key}}}" for key in values), **values)


def parts_of(text: str) -> list[str]:
    """Return the messages that `joined` made this one from."""
    return [part for part in getattr(text, "values", {}).values() if isinstance(part, str)]


def quoted(names: Iterable[str], most: int = 5) -> str:
    """Users' names as a list for a message: "Car", "Van" (+3)."""
    listed = list(names)
    rest = f" (+{len(listed) - most})" if len(listed) > most else ""
    return ", ".join(f'"{name}"' for name in listed[:most]) + rest


def translated(text: str, translate: Callable[[str], str]) -> str:
    """Return the text with every template in it put through `translate`. A plain string stays."""
    if not isinstance(text, Message):
        return text
    values = {
        key: translated(value, translate) if isinstance(value, str) else value
        for key, value in text.values.items()
    }
    template = translate(text.template)
    return template.format(**values) if values else template


def to_json(text: str) -> str:
    """Return a message's templates and values, for a .blend that may be opened
    in another language.
    """

    def parts(value: object) -> object:
        if not isinstance(value, Message):
            return value
        return [value.template, {key: parts(each) for key, each in value.values.items()}]

    return json.dumps(parts(text), default=str)


def from_json(stored: str) -> str:
    def whole(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return Message(value[0], **{key: whole(each) for key, each in value[1].items()})

    text: str = whole(json.loads(stored))
    return text
