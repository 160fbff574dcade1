"""What one compiled function names and which loops it has. Comments and strings play no part."""

import dis
import linecache
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import pairwise
from types import CodeType, ModuleType
from typing import Any

_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
_COLLECTS = ("LIST_APPEND", "SET_ADD", "MAP_ADD")
_NEVER_FALL_THROUGH = (
    "JUMP_FORWARD",
    "JUMP_BACKWARD",
    "RETURN_VALUE",
    "RETURN_CONST",
    "RAISE",
    "RERAISE",
)
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
_ONLY_A_TYPE = re.compile(r"\b(?:isinstance|issubclass|type)\(|^\s*def |^\s*\w+\s*:.*=")


def loops_in(code: CodeType) -> Iterator[tuple[str, int]]:
    """Each "for", "while" and "comprehension", with its line."""
    if code.co_name in _COMPREHENSIONS:
        yield "comprehension", code.co_firstlineno
        return
    steps = list(dis.get_instructions(code))
    fors = [step for step in steps if step.opname == "FOR_ITER"]
    inlined = set()  # From Python 3.12, a comprehension is part of the function around it.
    for step in steps:
        if step.opname in _COLLECTS and (depth := (step.arg or 0) - 1) > 0:
            around = [each for each in fors if each.offset < step.offset < each.argval]
            inlined.update(around[-depth:])
    for step in fors:
        yield "comprehension" if step in inlined else "for", line_of(step, code)
    onward = _paths_without_for(code, steps)
    for step in steps:
        if "BACKWARD" in step.opname and _comes_round(step.offset, onward):
            start = next(each for each in steps if each.offset == step.argval)
            yield "while", min(line_of(step, code), line_of(start, code))


def _paths_without_for(code: CodeType, steps: list[dis.Instruction]) -> dict[int, list[int]]:
    """Where each step can lead, leaving out the jumps that repeat a `for` or a `yield from`."""
    onward: dict[int, list[int]] = {step.offset: [] for step in steps}
    for step, following in pairwise(steps):
        if not step.opname.startswith(_NEVER_FALL_THROUGH):
            onward[step.offset].append(following.offset)
    real = [step for step in steps if step.opname != "EXTENDED_ARG"]
    for step in steps:
        if step.opcode in dis.hasjrel:
            target = next(each for each in real if each.offset >= step.argval)
            if target.offset > step.offset or target.opname not in ("FOR_ITER", "SEND"):
                onward[step.offset].append(step.argval)
    for entry in getattr(dis.Bytecode(code), "exception_entries", ()):
        for offset in onward.keys() & range(entry.start, entry.end):
            onward[offset].append(entry.target)
    return onward


def _comes_round(start: int, onward: Mapping[int, list[int]]) -> bool:
    seen, waiting = set[int](), list(onward[start])
    while waiting and start not in seen:
        if (offset := waiting.pop()) not in seen:
            seen.add(offset)
            waiting += onward.get(offset, ())
    return start in seen


def line_of(step: dis.Instruction, code: CodeType) -> int:
    return (step.positions and step.positions.lineno) or code.co_firstlineno


def mentions_in(
    code: CodeType, names: Mapping[str, Any], built_in: Mapping[str, Any]
) -> Iterator[tuple[Any, int]]:
    """What its global names stand for, its imports, and the methods that it calls, with lines.

    An import is the text "import x", and a method of an unknown object is the text ".name".
    """
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    assigned = {step.argval for step in steps if step.opname == "STORE_NAME"}
    value: Any = None
    for step in steps:
        owner, value, line = value, None, line_of(step, code)
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            value = names.get(step.argval)
            if step.argval not in names and step.argval not in assigned:
                value = built_in.get(step.argval)
        elif step.opname in _ATTRIBUTES and isinstance(owner, ModuleType | type):
            value = vars(owner).get(step.argval)
        elif step.opname == "IMPORT_NAME":
            yield f"import {step.argval}", line
        if step.opname in _ATTRIBUTES and value is None and _is_method_call(step):
            yield f".{step.argval}", line
        while isinstance(value, partial):
            value = value.func
        if callable(value) or isinstance(value, ModuleType):
            text = linecache.getline(code.co_filename, line)
            is_compared = isinstance(value, type) and _ONLY_A_TYPE.search(text)
            if not is_compared or f"{step.argval}(" in text:
                yield value, line


def _is_method_call(step: dis.Instruction) -> bool:
    return step.opname == "LOAD_METHOD" or "NULL|self" in step.argrepr
