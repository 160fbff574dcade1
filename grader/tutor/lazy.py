"""Naming a function without importing it."""

from importlib import import_module
from types import MethodType
from typing import Any


class Lazy:
    """`Lazy("a").b.c` stands for the function `c` of the module `a.b`, which is imported when it
    is called. Like a function, it can be pickled, and in a class it becomes a method."""

    def __init__(self, path: str, fields: tuple[str, ...] = ()) -> None:
        self._path, self._fields = path, fields

    def given(self, *fields: str) -> "Lazy":
        """As a method that passes on these fields of its object, in place of the object."""
        return Lazy(self._path, fields)

    def load(self) -> Any:
        module, _, name = self._path.rpartition(".")
        return getattr(import_module(module), name)

    def __getattr__(self, name: str) -> "Lazy":
        if name.startswith("_"):
            raise AttributeError(name)
        return Lazy(f"{self._path}.{name}")

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, /, *args: Any, **options: Any) -> Any:
        if self._fields:
            args = (*(getattr(args[0], field) for field in self._fields), *args[1:])
        return self.load()(*args, **options)
