"""Numbers, text and lists that count what built-ins do with them.

`x in items`, `items.count(x)`, `max(items)` and `sorted(items)` are each one line of Python, but
they compare the items one by one. These values behave as usual, and report each such step.
"""

from collections.abc import Callable
from typing import Any

_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge", "hash")
_ARITHMETIC = ("add", "sub", "mul", "floordiv", "truediv", "mod")
_NEW_TEXT = ("lower", "upper", "casefold", "strip", "lstrip", "rstrip", "split", "splitlines")
_SCANS_TEXT = ("__contains__", "count", "find", "index", "replace")


def counting_copier(spend: Callable[[int], None]) -> Callable[[Any], Any]:
    """A function that copies plain data into values which call `spend` with their steps."""

    def counted(value: Any) -> Any:
        kind = type(value)
        if kind is list:
            return kinds[list](map(counted, value))
        if kind in kinds:
            return kinds[kind](value)
        if kind is dict:
            return {counted(key): counted(item) for key, item in value.items()}
        return kind(map(counted, value)) if kind in (tuple, set, frozenset) else value

    def charged(kind: type, name: str, cost: Callable[..., int] | None = None) -> Any:
        usual = getattr(kind, name)

        def method(*args: Any, **kwargs: Any) -> Any:
            spend(cost(*args) if cost else 1)
            result = usual(*args, **kwargs)
            if name == "__hash__" or type(result) is bool:
                return result
            # What is made from a counted value counts too: `target - x in seen`.
            if kind is list:
                return kinds[list](result) if type(result) is list and name != "pop" else result
            return counted(result)

        return method

    def sliced(items: Any, key: Any) -> int:
        return len(range(*key.indices(len(items)))) if isinstance(key, slice) else 0

    def moved(items: Any, at: Any = -1, *_: Any) -> int:
        return len(range(len(items))[at:]) if isinstance(at, int) else len(items)

    def length(items: Any, *_: Any) -> int:
        return len(items)

    comparisons = [f"__{each}__" for each in _COMPARISONS]
    arithmetic = [f"__{side}{each}__" for each in _ARITHMETIC for side in ("", "r")]
    of_numbers = dict.fromkeys([*comparisons, *arithmetic, "__neg__", "__abs__"])
    costs: dict[type, dict[str, Any]] = {
        int: of_numbers,
        float: of_numbers,
        str: dict.fromkeys([*comparisons, *_NEW_TEXT])
        | dict.fromkeys(_SCANS_TEXT, length)
        | {"__getitem__": sliced},
        list: {"__getitem__": sliced, "pop": moved, "insert": moved, "__delitem__": moved}
        | dict.fromkeys(("copy", "reverse", "remove", "__add__"), length),
    }
    kinds: dict[type, Any] = {
        kind: type(kind.__name__, (kind,), {n: charged(kind, n, cost) for n, cost in each.items()})
        for kind, each in costs.items()
    }
    return counted
