"""One namespace as a notebook has it: cells run a statement at a time, and probes look at it.

A student's work and an author's solution both run through this class, so they mean the same.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import tee
from typing import Any, TypeVar

import numpy as np

from grader.checks.probes.observation import Failure, Observation, State
from grader.checks.probes.observe import describe, observe
from grader.checks.probes.open_figures import end_cell, let_show_close
from grader.checks.probes.spec import Probe, Read
from grader.checks.probes.value_kinds import TooLarge
from grader.sandbox.inside.hygiene import Hygiene
from grader.sandbox.inside.seeding import Seeds
from grader.sandbox.inside.shadowing import Shadows
from grader.sandbox.inside.shell import Shell
from grader.sandbox.inside.statements import Statement, read_cell
from grader.sandbox.inside.top_level import Tell, TopLevel
from grader.sandbox.inside.units import Units
from grader.sandbox.job import Cell, Limits
from grader.sandbox.protocol import Loss

T = TypeVar("T")
_INERT = frozenset({int, float, bool, str, np.float64, np.int64, type(None), type(...)})
STOPPED_STATES: dict[str, State] = {"timeout": "timeout", "out-of-memory": "out-of-memory"}


@dataclass(frozen=True)
class Process:
    """What all the notebooks of one sandboxed process share."""

    shell: Shell
    seeds: Seeds
    hygiene: Hygiene
    units: Units
    limits: Limits


class Notebook:
    """Works on the shell's present namespace. `tell` hears of each statement that is skipped."""

    def __init__(self, process: Process, cells: Mapping[int, Cell], work: str, tell: Tell) -> None:
        self._process = process
        self.namespace: dict[str, Any] = process.shell.user_ns
        self.namespace["__file__"] = f"{work}/submission.py"
        self._cells = {step: self._read(step, cell) for step, cell in cells.items()}
        statements = (each for cell in self._cells.values() for each in cell)
        self.shadows = Shadows(statements, self.namespace)
        seconds = process.limits.statement_seconds
        self.top = TopLevel(self.namespace, process.units, self.shadows, tell, seconds)

    def run_cell(self, step: int) -> Iterator[Statement]:
        """Yields after each statement."""
        self._process.hygiene.before_cell()
        end_cell()
        for statement in self._cells[step]:
            let_show_close()
            self.top.run(statement, shows_value=statement is self._cells[step][-1])
            yield statement

    def _read(self, step: int, cell: Cell) -> list[Statement]:
        process = self._process
        unit, seconds = f"read {step}", max(10, process.limits.statement_seconds)
        read = process.units.run(
            unit, seconds, partial(read_cell, step, cell, process.shell.transform_cell)
        )
        if isinstance(read, list):
            return read
        # We could not read the cell at all, so we cannot say which answers it held.
        raise RuntimeError(f"cell {cell.label} could not be read: {read}")


def run_probe(
    process: Process,
    unit: str,
    seconds: float,
    probe: Probe,
    namespace: dict[str, Any],
    streams: AbstractContextManager[None],
    finish: Callable[[Observation], T],
) -> T:
    """`finish` of what the probe saw. It runs on the probe's clock, as encoding can be slow."""
    process.hygiene.before_check()
    # Saving the generators' state costs more than reading a number, which draws nothing.
    is_inert = type(probe) is Read and _is_flat(namespace.get(probe.name))
    with nullcontext() if is_inert else streams:
        result = process.units.run(
            unit, seconds, lambda: finish(observe(probe, _view(namespace, probe)))
        )
    if isinstance(result, Loss):
        failure = Failure(result.type, result.message)
        return finish(Observation(STOPPED_STATES.get(result.cause, "error"), failure=failure))
    if isinstance(result, BaseException):
        state: State = "too-large" if isinstance(result, TooLarge) else "error"
        return finish(Observation(state, failure=describe(result)))
    return result


def _is_flat(value: Any) -> bool:
    if type(value) in (list, tuple, set) and len(value) < 100:
        return _INERT.issuperset(map(type, value))
    return type(value) in _INERT


def _view(namespace: dict[str, Any], probe: Probe) -> dict[str, Any]:
    """Reading a generator, a `map` or a `zip` must not use it up for the later parts."""
    name = probe.subjects[0]
    value = namespace.get(name) if probe.needs_name else None
    if isinstance(value, Iterator) and type(value).__module__ in ("builtins", "itertools"):
        namespace[name], copy = tee(value)
        return {name: copy}
    return namespace
