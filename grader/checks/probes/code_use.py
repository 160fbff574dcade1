"""What a student's code really uses, for rules such as "do not use sorted".

Only code that runs is looked at, so a helper counts and an abandoned attempt does not. All of a
function that runs is read, and its calls are also watched, which no alias escapes.
"""

import linecache
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, Self

from grader.checks.probes.bytecode import loops_in, mentions_in
from grader.checks.probes.observation import Observation
from grader.checks.probes.observe import CELL_PREFIX, observe
from grader.checks.probes.spec import Calls

CONSTRUCTS = ("recursion", "loop", "for", "while", "comprehension")
NAMES_ITSELF = "names itself"
"""Noted of a function that mentions its own name, whether or not it went on to call itself."""
_USUAL_NAMES = {"np": "numpy", "pd": "pandas"}


def own_code_test() -> Callable[[FrameType], bool]:
    """Tells the work's frames from a library's: its cells, its files, and named mistakes."""
    folders = tuple({os.path.join(each, "") for each in (os.getcwd(), *_sandbox_folder())})

    def is_own(frame: FrameType) -> bool:
        module, file = str(frame.f_globals.get("__name__")), frame.f_code.co_filename
        if module.startswith("grader.") or "site-packages" in file:
            return False
        return module.startswith(("__main__", "_grader_bank_")) or file.startswith(folders)

    return is_own


class OwnLines:
    """A trace function that hands the frames of the work's own code to `on_event`."""

    def __init__(self, on_event: Callable[[FrameType, str, Any], Any]) -> None:
        self._on_event, self._is_own = on_event, own_code_test()
        self.met: dict[CodeType, bool] = {}
        """All the code that has run, and whether it is the work's."""

    def __call__(self, frame: FrameType, event: str, argument: Any) -> Any:
        if (own := self.met.get(frame.f_code)) is None:
            own = self.met[frame.f_code] = self._is_own(frame)
        return self._on_event if own else None


def _sandbox_folder() -> list[str]:
    """Where the student's own modules were imported from, if the work has since moved."""
    return [each for each in sys.path[:1] if each and os.getcwd().startswith(each)]


class CodeUse:
    """Notes the first use of each of `sought`: constructs, functions, methods and modules."""

    def __init__(self, sought: Sequence[str]) -> None:
        self._sought, self._is_own = sought, own_code_test()
        self._last_words = {each.rpartition(".")[2] for each in sought}
        self._own: dict[CodeType, bool] = {}
        self._ran: dict[CodeType, tuple[dict[str, Any], dict[str, Any]]] = {}
        self._depth: Counter[CodeType] = Counter()
        self._found: dict[str, list[Any]] = {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        if not self._sought:
            yield
            return
        before = sys.getprofile()
        self._depth.clear()
        sys.setprofile(self._hear)
        try:
            yield
        finally:
            sys.setprofile(before)

    def found(self) -> dict[str, list[Any]]:
        """For each thing that was used: the cell, the line and its text."""
        own_methods = {code.co_name for code in self._ran}
        for names, _ in self._ran.values():
            kinds = (each for each in list(names.values()) if isinstance(each, type))
            own_methods.update(*(vars(each) for each in kinds if each.__module__ == "__main__"))
        for code, (names, built_in) in self._ran.items():
            for kind, line in loops_in(code):
                for each in (kind,) if kind == "comprehension" else (kind, "loop"):
                    self._note(each, code, line)
            if code.co_name in names and code.co_name in (*code.co_names, *code.co_freevars):
                self._note(NAMES_ITSELF, code, code.co_firstlineno)
            for thing, line in mentions_in(code, names, built_in):
                if not isinstance(thing, str):
                    self._note_use(thing, code, line)
                elif thing.startswith("import "):
                    self._note_named("", thing.removeprefix("import "), "", code, line)
                elif thing[1:] not in own_methods:
                    self._note_named(thing[1:], "", "", code, line)
        return {k: v for k, v in self._found.items() if k in (*self._sought, NAMES_ITSELF)}

    def _hear(self, frame: FrameType, event: str, called: Any) -> None:
        code = frame.f_code
        if (own := self._own.get(code)) is None:
            own = self._own[code] = self._is_own(frame)
        if not own:
            caller = frame.f_back
            if event == "call" and caller and self._own.get(caller.f_code):
                module = str(frame.f_globals.get("__name__"))
                self._note_named(
                    code.co_name, module, code.co_qualname, caller.f_code, caller.f_lineno
                )
        elif event == "call":
            self._ran[code] = frame.f_globals, frame.f_builtins
            self._depth[code] += 1
            if self._depth[code] == 2:
                self._note_recursion(frame)
        elif event == "return":
            self._depth[code] -= 1
        elif event == "c_call" and getattr(called, "__name__", "") in self._last_words:
            self._note_use(called, code, frame.f_lineno)

    def _note_recursion(self, frame: FrameType) -> None:
        caller = frame.f_back
        while caller and not self._own.get(caller.f_code):
            caller = caller.f_back
        # One generator expression may feed another of its own kind, with no recursion.
        if caller and frame.f_code.co_name != "<genexpr>":
            self._note("recursion", caller.f_code, caller.f_lineno)

    def _note_use(self, thing: Any, code: CodeType, line: int) -> None:
        if isinstance(thing, ModuleType):
            self._note_named("", thing.__name__, "", code, line)
            return
        owner = getattr(thing, "__self__", None) or getattr(thing, "__objclass__", None)
        module = getattr(thing, "__module__", None) or type(owner).__module__
        is_own = isinstance(thing, FunctionType) and thing.__code__ in self._ran
        if not is_own and not str(module).startswith(("__main__", "_grader_bank_")):
            name, full = (str(getattr(thing, each, "")) for each in ("__name__", "__qualname__"))
            self._note_named(name, str(module), full, code, line)

    def _note_named(self, name: str, module: str, full: str, code: CodeType, line: int) -> None:
        library = module.partition(".")[0].lstrip("_")
        for each in self._sought:
            home, _, last = each.rpartition(".")
            first = home.partition(".")[0]
            is_home = not home or _USUAL_NAMES.get(first, first) == library or each.endswith(full)
            is_named = last == name and is_home and bool(module or not home)
            if each not in CONSTRUCTS and (is_named or each in (library, module)):
                self._note(each, code, line)

    def _note(self, what: str, code: CodeType, line: int) -> None:
        if what not in self._found:
            file = code.co_filename
            cell = file[len(CELL_PREFIX) : -1] if file.startswith(CELL_PREFIX) else ""
            self._found[what] = [cell, line, linecache.getline(file, line).strip()[:300]]


@dataclass(frozen=True)
class WatchedCalls(Calls):
    """Calls whose observation's value says which of `sought` the code used."""

    sought: tuple[str, ...] = ()

    @classmethod
    def around(cls, calls: Calls, sought: tuple[str, ...]) -> Self:
        return cls(**_fields_of_calls(calls), sought=sought)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"sought": list(self.sought)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls.around(Calls.from_json(data), tuple(data["sought"]))

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        forget_cached(namespace)
        use = CodeUse(self.sought)
        with use.watching():
            seen = observe(Calls(**_fields_of_calls(self)), namespace)
        return replace(seen, value=use.found()) if seen.state == "ok" else seen


def forget_cached(namespace: Mapping[str, Any]) -> None:
    """The student's own trials may have left results in an `lru_cache`, so that no code runs."""
    for value in list(namespace.values()):
        if type(value).__name__ == "_lru_cache_wrapper":
            value.cache_clear()


def _fields_of_calls(calls: Calls) -> dict[str, Any]:
    return {each.name: getattr(calls, each.name) for each in fields(Calls)}
