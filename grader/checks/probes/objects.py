"""What an object of a student's or an author's own class holds."""

import dataclasses
import sys
from enum import Enum
from types import MemberDescriptorType, SimpleNamespace
from typing import Any


def is_library(module: str) -> bool:
    top = module.partition(".")[0]
    if top == "__main__":
        return False
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    return top in sys.stdlib_module_names or top == "grader" or "-packages" in file


def fields_of(value: Any) -> dict[str, Any]:
    """Its public attributes, with each property that stands for a private one. Else nothing."""
    kind = type(value)
    if isinstance(value, type | BaseException):
        return {}
    is_plain = kind is SimpleNamespace or not is_library(str(kind.__module__))
    if isinstance(value, Enum):
        return {"name": value.name}
    if not is_plain and not (dataclasses.is_dataclass(kind) and kind.__module__ in _NOWHERE):
        return {}
    members = {name: each for base in kind.__mro__[::-1] for name, each in vars(base).items()}
    slots = [name for name, each in members.items() if isinstance(each, MemberDescriptorType)]
    fields = {}
    for stored in (*getattr(value, "__dict__", ()), *slots):
        name = stored.rpartition("__")[2].lstrip("_") if stored.startswith("_") else stored
        if (name == stored or isinstance(members.get(name), property)) and hasattr(value, name):
            fields[name] = getattr(value, name)
    return fields


_NOWHERE = ("types", "builtins")
"""The module of a class that `make_dataclass` or `exec` made."""


def items_of(container: Any) -> list[Any]:
    """What a container holds. A dictionary gives each key and then its value."""
    if isinstance(container, dict):
        return [each for pair in container.items() for each in pair]
    return list(container)
