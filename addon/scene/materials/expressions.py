"""A value that may vary over a surface, as a small formula that numpy works out for many spots.

Formulas are plain data. So two can be compared, and what is constant is folded as they are built.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ...core.geometry.arrays import Array


@dataclass(frozen=True)
class Formula:
    """One of the `_OPERATIONS`, or one of the inputs below, and its arguments."""

    operation: str
    arguments: tuple[Any, ...] = ()


Value = float | Formula

UNKNOWN = Formula("UNKNOWN")  # What a node gives that we cannot read.
BACKFACING = Formula("BACKFACING")
LAYER = "LAYER"  # Its arguments are the name of a UV map or color attribute, and a column.


class Spots(Protocol):
    """N points on faces."""

    @property
    def is_backfacing(self) -> Array: ...
    def layer(self, name: str, column: int) -> Array: ...


def _divide(a: Any, b: Any) -> Any:
    return np.where(b == 0, 0, a / np.where(b == 0, 1, b))


# Those in capitals have the names and the results of Blender's Math node.
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "DIVIDE": _divide,
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "POWER": lambda a, b: np.nan_to_num(np.power(a, b)),
    "SQRT": lambda a: np.sqrt(np.maximum(a, 0)),
    "ABSOLUTE": np.abs,
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "LESS_THAN": lambda a, b: np.less(a, b) * 1.0,
    "GREATER_THAN": lambda a, b: np.greater(a, b) * 1.0,
    "COMPARE": lambda a, b, c: (np.abs(a - b) <= np.maximum(c, 1e-7)) * 1.0,
    "ROUND": lambda a: np.floor(a + 0.5),
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "FRACT": lambda a: a - np.floor(a),
    "MODULO": lambda a, b: a - np.trunc(_divide(a, b)) * b,
    "SINE": np.sin,
    "COSINE": np.cos,
    "clamp": lambda a: np.clip(a, 0, 1),
    "mix": lambda share, a, b: a + share * (b - a),
    "table": lambda values, a: np.interp(a, np.linspace(0, 1, len(values)), values),
    "sample": lambda texture, u, v: texture.sample(u, v),
}
_ONE_ARGUMENT = {"SQRT", "ABSOLUTE", "ROUND", "FLOOR", "CEIL", "FRACT", "SINE", "COSINE"}


def math_arguments(operation: str) -> int:
    """Return how many inputs of the Math node an operation uses."""
    return 1 if operation in _ONE_ARGUMENT else 3 if operation in {"MULTIPLY_ADD", "COMPARE"} else 2


def apply(operation: str, *arguments: Any) -> Value:
    if operation not in _OPERATIONS or any(each is UNKNOWN for each in arguments):
        return UNKNOWN
    if any(isinstance(each, Formula) for each in arguments):
        return Formula(operation, arguments)
    with np.errstate(all="ignore"):
        return float(_OPERATIONS[operation](*arguments))


def mix(share: Value, first: Value, second: Value) -> Value:
    """Blend two values. What does not matter to the result may be UNKNOWN."""
    share = apply("clamp", share)
    if share == 0 or first == second:
        return first
    return second if share == 1 else apply("mix", share, first, second)


def weighted_sum(weights: list[float], values: list[Value], offset: float = 0.0) -> Value:
    total: Value = offset
    for weight, value in zip(weights, values, strict=True):
        if weight:
            total = apply("MULTIPLY_ADD", value, weight, total)
    return total


def evaluate(value: Value, spots: Spots) -> Any:
    """Return a value at each of some spots, or one number if it is the same at all."""
    known: dict[int, Any] = {}  # A node may feed several others.

    def result_of(each: Any) -> Any:
        if not isinstance(each, Formula):
            return each
        if each is BACKFACING:
            return spots.is_backfacing * 1.0
        if id(each) not in known:
            function = spots.layer if each.operation == LAYER else _OPERATIONS[each.operation]
            known[id(each)] = function(*map(result_of, each.arguments))
        return known[id(each)]

    with np.errstate(all="ignore"):
        return result_of(value)
