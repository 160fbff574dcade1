"""An author's function as data, and as a function again beside a student's code.

It travels as source text, since stock otter may run another version of Python.
"""

import __future__

import importlib
import inspect
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

from grader.checks.probes.decoding import decode

HIDDEN_FILE = "<hidden test>"


@dataclass(frozen=True)
class Shipped:
    """Each entry is a kind and its details, and names other entries by their position."""

    entries: list[list[Any]]
    text: str
    """How feedback shows the first entry, which is the thing shipped."""

    def build(self) -> Any:
        """A fresh copy, so that nothing is left over from an earlier call."""
        return _Builder(self.entries).get(0)

    @cached_property
    def _built(self) -> Any:
        return self.build()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """For an author's check, which finds it among a call's arguments."""
        return self._built(*args, **kwargs)

    def __repr__(self) -> str:
        return self.text


class Names:
    """Those of a student's parameters, or of a module's names, that the code mentions."""

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"{name} is not sent to students: hidden code can read only the parameters that it "
            "names, and no value of the solution"
        )


def compile_hidden(source: str) -> Any:
    flags = __future__.annotations.compiler_flag
    return compile(source, HIDDEN_FILE, "exec", flags, dont_inherit=True)


class _Builder:
    def __init__(self, entries: list[list[Any]]) -> None:
        self._entries = entries
        self._built: dict[int, Any] = {}
        self._waiting: dict[int, list[tuple[dict[str, Any], str]]] = {}

    def get(self, at: int) -> Any:
        if at not in self._built:
            self._waiting[at] = []
            kind, *details = self._entries[at]
            self._built[at] = getattr(self, f"_{kind}")(*details)
            for names, name in self._waiting.pop(at):
                names[name] = self._built[at]
        return self._built[at]

    def _fill(self, names: dict[str, Any], needs: dict[str, int]) -> None:
        for name, at in needs.items():
            if at in self._waiting:  # Helpers may call each other.
                self._waiting[at].append((names, name))
            else:
                names[name] = self.get(at)

    def _value(self, data: Any) -> Any:
        return decode(data)

    def _library(self, module: str, path: str) -> Any:
        return reduce(getattr, filter(None, path.split(".")), importlib.import_module(module))

    def _container(self, kind: str, items: list[int]) -> Any:
        kinds: dict[str, Any] = {each.__name__: each for each in (list, tuple, set, frozenset)}
        values = [self.get(at) for at in items]
        if kind == "dict":
            return dict(zip(values[::2], values[1::2], strict=True))
        return kinds[kind](values)

    def _names(self, needs: dict[str, int]) -> Names:
        names = Names()
        self._fill(vars(names), needs)
        return names

    def _code(self, source: str, name: str, needs: dict[str, int], defaults: int | None) -> Any:
        names: dict[str, Any] = {"__name__": "__main__"}
        self._fill(names, needs)
        exec(compile_hidden(source), names)
        if defaults is not None:
            inner = inspect.unwrap(names[name])
            inner.__defaults__, inner.__kwdefaults__ = self.get(defaults)
        return names[name]

    def _made(self, recipe: int) -> Any:
        """What `__reduce__` described."""
        make, args, state, items, pairs = self.get(recipe)
        made = make(*args)
        if state and hasattr(made, "__setstate__"):
            made.__setstate__(state)
        elif state:
            for part in state if isinstance(state, tuple) else (state,):
                for name, value in (part or {}).items():
                    object.__setattr__(made, name, value)
        for item in items:
            made.append(item)
        for key, item in pairs:
            made[key] = item
        return made
