"""Running one test with a stand-in for the code under test, and keeping its steps."""

import copy
import linecache
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import CellType, FunctionType, GeneratorType
from typing import Any, NoReturn

from grader.checks.probes.objects import is_library, items_of
from grader.checks.probes.recording.rewriting import RECORDER, rewritten
from grader.checks.probes.recording.steps import (
    FUNCTIONS,
    MAX_STEPS,
    OPERATORS,
    TYPES,
    UNDER_TEST,
    CannotFollow,
)
from grader.checks.probes.value_kinds import TooLarge
from grader.checks.probes.values import dumps, plain
from grader.checks.probes.watching.arguments import is_unchanged

_CONTAINERS = (list, tuple, set, frozenset, dict)


class Pending:
    """A result that is not known here. Python asks for its value only where no step can."""

    __slots__ = ("number",)

    def __init__(self, number: int) -> None:
        self.number = number

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise CannotFollow

    __bool__ = __iter__ = __len__ = __getitem__ = __setitem__ = __contains__ = _refuse
    __eq__ = __lt__ = __gt__ = __le__ = __ge__ = __index__ = __float__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __call__ = _refuse
    __repr__ = __format__ = __getattr__ = __hash__ = __enter__ = __exit__ = _refuse


class Recorder:
    """The rewritten test calls the public methods. With nothing pending, they just do the work."""

    def __init__(self, name: str, own_version: Any) -> None:
        self.steps: list[Any] = []
        self.places: dict[tuple[str, int, str], int] = {}
        self.is_used = False
        """Whether the code under test was reached."""
        self._name, self._own_version, self._count = name, own_version, UNDER_TEST
        self._rewritten: dict[FunctionType, Callable[..., Any]] = {}
        self._lent: dict[int, tuple[Any, Any, int]] = {}
        self._is_claiming = False
        self._blocks: list[list[Any]] = []
        self._doubts, self._stops = 0, False

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if callable(function) and function is self._own_version:
            function = Pending(UNDER_TEST)
        if type(function) is Pending:
            given = [self._operand(each, lend=True) for each in args]
            named = {key: self._operand(each, lend=True) for key, each in kwargs.items()}
            return self._add("call", self._operand(function), given, named)
        name, module = getattr(function, "__name__", ""), str(getattr(function, "__module__", ""))
        if module.startswith("_pytest"):
            if name == "raises" and len(args) == 1:
                return self._raising(args[0], kwargs.get("match"))
            if name == "approx":
                return self._record("approx", args, kwargs)
            if name == "fail" or type(function).__name__ == "_Fail":
                return self.claim(False)
        if isinstance(function, FunctionType) and not is_library(module):
            return self._run_own(function, args, kwargs)
        if FUNCTIONS.get(name) is function:
            if name not in ("iter", "next", "type", "isinstance"):
                args = tuple(list(x) if type(x) is GeneratorType else x for x in args)
            is_walk = name in ("zip", "enumerate", "reversed")
            if Pending in map(type, args) if is_walk else self._waits((args, kwargs)):
                return self._record(name, args, kwargs)
        elif name != "append" and self._waits((args, kwargs), False):
            raise CannotFollow
        elif self._doubts and _changes_its_owner(function):
            raise CannotFollow  # It would change here once, however often the block runs.
        return function(*args, **kwargs)

    def operate(self, name: str, *operands: Any) -> Any:
        # An item of the test's own list is there to be had, even if other items are pending.
        is_own = name == "Item" and type(operands[0]) is not Pending and not self._loan(operands[0])
        if self._waits(operands[1:] if is_own else operands):
            return self._record(name, operands, {})
        return OPERATORS[name](*operands)

    def compare(self, names: list[str], *operands: Any) -> Any:
        pairs = zip(names, operands, operands[1:], strict=False)
        with self.claiming():
            return self.join("And", *(partial(self.operate, *each) for each in pairs))

    def join(self, name: str, first: Callable[[], Any], *rest: Callable[[], Any]) -> Any:
        value = first()
        if not rest:
            return value
        if type(value) is not Pending:
            return self.join(name, *rest) if bool(value) == (name == "And") else value
        with self._unsure() as steps:
            other = self._operand(self.join(name, *rest))
        return self._add("join", name, self._operand(value), steps, other)

    def attribute(self, owner: Any, name: str) -> Any:
        if type(owner) is Pending or self._loan(owner):
            return self._add("attribute", self._operand(owner), name)
        return getattr(owner, name)

    def unpack(self, value: Any, count: int) -> Any:
        if type(value) is not Pending:
            return value
        items = self.operate("list", value)
        self.claim(self.operate("Eq", self.operate("len", items), count))
        return [self.operate("Item", items, at) for at in range(count)]

    def claim(self, value: Any) -> None:
        self._add("claim", self._operand(value if type(value) is Pending else bool(value)))

    def stop(self, value: Any) -> None:
        self._stops = True
        self._add("stop", self._operand(value))

    def error(self) -> Pending:
        return self._add("error")

    @contextmanager
    def claiming(self) -> Iterator[None]:
        """In a check, a list that was passed to the code may since have been changed by it."""
        was, self._is_claiming = self._is_claiming, True
        try:
            yield
        finally:
            self._is_claiming = was

    def is_known(self, value: Any) -> bool:
        return type(value) is not Pending

    def variable(self, read: Callable[[], Any]) -> Pending:
        """A place, kept by the judge, for a name that a block may or may not set."""
        try:
            value = read()
        except NameError:
            return self._reserve()
        return self._add("keep", self._operand(value))

    def assign(self, variable: Pending, value: Any) -> None:
        self._add("assign", variable.number, self._operand(value))

    @contextmanager
    def branching(self, test: Pending) -> Iterator[None]:
        self._blocks.append([])
        yield
        self._add("if", self._operand(test), *self._blocks.pop())

    @contextmanager
    def looping(self, items: Pending, width: int) -> Iterator[list[Pending]]:
        targets = [self._reserve() for _ in range(width or 1)]
        self._blocks.append([])
        yield targets
        numbers = [each.number for each in targets]
        self._add("for", self._operand(items), numbers, bool(width), *self._blocks.pop())

    def collect(
        self, kind: str, items: Pending, width: int, kept: Callable[..., Any], made: Any
    ) -> Pending:
        found = self._add("keep", ["value", []])
        with self.looping(items, width) as targets, self.block(), self.branching(kept(*targets)):
            with self.block():
                self.call(self.attribute(found, "append"), made(*targets))
            self._blocks[-1].append([])
        return self._record(kind, [found], {})

    @contextmanager
    def trying(self, kinds: Any) -> Iterator[None]:
        """Its three blocks are the attempt, the handler and the `else`."""
        self._blocks.append([])
        yield
        self._add("try", _names(kinds or Exception), *self._blocks.pop())

    @contextmanager
    def block(self) -> Iterator[None]:
        with self._unsure() as steps:
            yield
        self._blocks[-1].append(steps)

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        before = self._count
        yield
        if self._count != before:
            raise CannotFollow

    @contextmanager
    def _raising(self, kinds: Any, pattern: Any) -> Iterator[Pending]:
        if pattern is not None and not isinstance(pattern, str):
            raise CannotFollow
        caught = self._reserve()
        with self._unsure() as steps:
            yield caught
        self._add("raises", _names(kinds), steps, pattern, caught.number)

    @contextmanager
    def _unsure(self) -> Iterator[list[Any]]:
        """Steps that may be skipped or repeated. What fails here might never have been reached."""
        outer, self.steps, self._doubts = self.steps, [], self._doubts + 1
        try:
            yield self.steps
        except (TooLarge, MemoryError, NameError):
            raise
        except Exception as error:
            raise CannotFollow().with_traceback(error.__traceback__) from None
        finally:
            self.steps, self._doubts = outer, self._doubts - 1

    def _run_own(self, function: FunctionType, args: Any, kwargs: Any) -> Any:
        start, stops, self._stops = len(self.steps), self._stops, False
        result = self._own(function)(*args, **kwargs)
        if self._stops:  # It may return early, so the judge must say what it returned.
            last = self._operand(result)
            steps, self.steps[start:] = self.steps[start:], []
            result = self._add("function", steps, last)
        self._stops = stops
        return result

    def _reserve(self) -> Pending:
        self._count += 1
        return Pending(self._count)

    def _own(self, function: FunctionType) -> Callable[..., Any]:
        """The student's own test or helper, rewritten to record."""
        if function.__globals__.get(RECORDER) is self:
            return function
        if function not in self._rewritten:
            cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
            names = function.__globals__ | {n: c.cell_contents for n, c in cells if c != CellType()}
            names |= {self._name: Pending(UNDER_TEST), RECORDER: self}
            if code := rewritten(function.__code__):
                exec(code, names)
                made = names[function.__code__.co_name]
            elif function.__name__ == "<lambda>":
                made = FunctionType(function.__code__, names, None, None, function.__closure__)
            else:
                raise CannotFollow
            made.__defaults__, made.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
            self._rewritten[function] = made
        return self._rewritten[function]

    def _record(self, name: str, args: Any, kwargs: dict[str, Any]) -> Pending:
        named = {key: self._operand(each) for key, each in kwargs.items()}
        return self._add("operate", name, list(map(self._operand, args)), named)

    def _add(self, action: str, *details: Any) -> Pending:
        self._count += 1
        if self._count > MAX_STEPS:
            raise TooLarge(f"one test takes more than {MAX_STEPS:,} steps")
        self.steps.append([action, self._place(), self._count, *details])
        return Pending(self._count)

    def _place(self) -> int:
        frame: Any = sys._getframe()
        while frame and frame.f_globals.get(RECORDER) is not self:
            frame = frame.f_back
        file, line = (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)
        place = file, line, linecache.getline(file, line).strip()[:300]
        return self.places.setdefault(place, len(self.places))

    def _loan(self, value: Any, always: bool = False) -> int:
        """The number of a container that the code was given, unless the test has changed it."""
        loan = self._lent.get(id(value)) if always or self._is_claiming else None
        return loan[2] if loan and is_unchanged(value, loan[1]) else 0

    def _waits(self, value: Any, loans: bool = True) -> bool:
        if type(value) is Pending or (loans and self._loan(value)):
            return True
        return type(value) in _CONTAINERS and any(self._waits(x, loans) for x in items_of(value))

    def _operand(self, value: Any, lend: bool = False) -> list[Any]:
        if type(value) is Pending:
            self.is_used |= value.number == UNDER_TEST
            return ["result", value.number]
        if number := self._loan(value, always=lend):
            return ["result", number]
        if isinstance(value, type) and TYPES.get(value.__name__) is value:
            return ["type", value.__name__]
        if type(value) is slice:
            return self._operand(self._record("slice", (value.start, value.stop, value.step), {}))
        if type(value) in _CONTAINERS and (self._waits(value) or not _travels(value)):
            return [type(value).__name__, list(map(self._operand, items_of(value)))]
        if type(value) is range:
            return ["range", [self._operand(x) for x in (value.start, value.stop, value.step)]]
        if not _travels(value):
            raise CannotFollow
        if lend and type(value) in (list, dict, set):
            number = self._add("lend", plain(value)).number
            self._lent[id(value)] = value, copy.deepcopy(value), number
            return ["result", number]
        return ["value", plain(value)]


def _changes_its_owner(method: Any) -> bool:
    only_reads = ("copy", "count", "get", "index", "items", "keys", "values")
    is_mutable = type(getattr(method, "__self__", None)) in (list, dict, set)
    return is_mutable and method.__name__ not in only_reads


def _travels(value: Any) -> bool:
    """Whether the judge will get the same thing, of the same type."""
    if type(value) in _CONTAINERS:
        return all(map(_travels, items_of(value)))
    if type(value) in TYPES.values():
        return True
    if type(value) is Pending or isinstance(value, Iterator):
        return False
    is_same = type(plain(value)) is type(value) or type(value).__module__ == "numpy"
    return is_same and '{"opaque":' not in dumps(value)


def _names(kinds: Any) -> list[str]:
    return [each.__name__ for each in (kinds if isinstance(kinds, tuple) else (kinds,))]
