"""What a command gives back."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import bpy


@dataclass
class Report:
    lines: list[str]
    values: dict[str, Any] = field(default_factory=dict)  # For the JSON.
    passed: bool = True
    page: str | None = None  # HTML, if that was asked for.


def fields_of(result: Any) -> dict[str, Any]:
    return {f.name: getattr(result, f.name) for f in fields(result) if not f.name.startswith("_")}


def file_title(args: Namespace) -> str:
    return Path(getattr(args, "file", bpy.data.filepath)).name


def numbers(values: Iterable[float]) -> str:
    return ", ".join(f"{round(value, 3) + 0:g}" for value in values)
