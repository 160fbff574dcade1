"""What a recorded step may do. The recorder and the judge share this list, and no more.

A step is `[action, place, number, *details]`, where `number` names its result. An operand is
`["result", number]`, `["value", data]`, `["type", name]`, or a container's name and its items.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

MAX_STEPS = 20_000
UNDER_TEST = 0
"""The number of the function or class that is tested."""

TYPES: dict[str, type] = {
    each.__name__: each
    for each in (bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict)
} | {"NoneType": type(None)}

_FUNCTIONS: tuple[Any, ...] = (
    *(abs, all, any, divmod, isinstance, iter, len, max, min, next, repr, reversed, round),
    *(slice, sorted, sum, type, math.isclose, math.isnan, math.isinf, math.isfinite),
    *(
        math.sqrt,
        math.floor,
        math.ceil,
        math.fabs,
        callable,
        range,
        zip,
        enumerate,
        *TYPES.values(),
    ),
)
FUNCTIONS: dict[str, Callable[..., Any]] = {each.__name__: each for each in _FUNCTIONS}

OPERATORS: dict[str, Callable[..., Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Is": operator.is_,
    "IsNot": operator.is_not,
    "In": lambda item, whole: item in whole,
    "NotIn": lambda item, whole: item not in whole,
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "MatMult": operator.matmul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
    "LShift": operator.lshift,
    "RShift": operator.rshift,
    "BitOr": operator.or_,
    "BitXor": operator.xor,
    "BitAnd": operator.and_,
    "Not": operator.not_,
    "USub": operator.neg,
    "UAdd": operator.pos,
    "Invert": operator.invert,
    "Item": operator.getitem,
    **FUNCTIONS,
}


class CannotFollow(BaseException):
    """A test does something that has no step. That is our limit, and no fault of the student's."""
