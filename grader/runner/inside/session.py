"""One job from its first cell to its last check, inside the sandbox."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import tee
from typing import Any

from grader.probes.observation import Failure, Observation, State, observation_to_json
from grader.probes.observe import describe, observe
from grader.probes.spec import probe_from_json
from grader.probes.values import TooLarge
from grader.runner.inside.fingerprint import fingerprint
from grader.runner.inside.hygiene import Hygiene
from grader.runner.inside.reporter import Reporter
from grader.runner.inside.seeding import Seeds
from grader.runner.inside.shadowing import Shadows
from grader.runner.inside.shell import Shell
from grader.runner.inside.statements import Statement, read_cell
from grader.runner.inside.top_level import TopLevel
from grader.runner.inside.units import Units
from grader.runner.job import Cell, Check
from grader.runner.protocol import MAX_LINE, MAX_REPORT, Loss, Orders

_STATES: dict[str, State] = {"timeout": "timeout", "out-of-memory": "out-of-memory"}
_SMALL_LINE = 2**16


@dataclass
class _Watched:
    """A check, and what is needed to tell at the end whether to run it again."""

    step: int
    check: Check
    statements_run: int
    target: Any
    unfinished: bool = False
    digest: bytes | None = None
    bindings: dict[str, Any] = field(default_factory=dict)


class Session:
    def __init__(
        self, orders: Orders, shell: Shell, seeds: Seeds, reporter: Reporter, work: str
    ) -> None:
        self._job, self._shell, self._seeds, self._reporter = orders.job, shell, seeds, reporter
        self._namespace: dict[str, Any] = shell.user_ns
        self._namespace["__file__"] = f"{work}/submission.py"
        self._hygiene = Hygiene(work, self._job.files)
        self._units = Units(orders, reporter, self._hygiene, work)
        self._room = MAX_REPORT * 3 // 4
        steps = enumerate(self._job.steps)
        self._cells = {n: self._read(n, step) for n, step in steps if isinstance(step, Cell)}
        shadows = Shadows((s for cell in self._cells.values() for s in cell), self._namespace)
        seconds = self._job.limits.statement_seconds
        self._top = TopLevel(self._namespace, self._units, shadows, reporter, seconds)

    def run(self) -> None:
        self._seeds.start(self._job.seed)
        watched = []
        for number, step in enumerate(self._job.steps):
            if isinstance(step, Check):
                watched.append(self._check_in_place(number, step))
                continue
            self._hygiene.before_cell()
            for statement in self._cells[number]:
                self._top.run(statement, shows_value=statement is self._cells[number][-1])
        self._hygiene.before_cell()
        self._top.retry_failed()
        for each in watched:
            if each.statements_run < self._top.count:
                self._check_at_end(each)

    def _read(self, step: int, cell: Cell) -> list[Statement]:
        unit, seconds = f"read {step}", max(10, self._job.limits.statement_seconds)
        read = self._units.run(
            unit, seconds, partial(read_cell, step, cell, self._shell.transform_cell)
        )
        if isinstance(read, list):
            return read
        # We could not read the cell at all, so we cannot say which answers it held.
        raise RuntimeError(f"cell {cell.label} could not be read: {read}")

    def _check_in_place(self, step: int, check: Check) -> _Watched:
        name = check.probe["name"]
        seen, line = self._observe(f"check {step}", "in_place", check)
        self._send(line)
        watched = _Watched(step, check, self._top.count, self._namespace.get(name))
        raised = [each.raised for each in seen.outcomes if each.raised]
        # Draws that succeeded are dear, and are taken again only if something changes.
        has_draws = check.probe["kind"] == "Sample" and len(raised) < len(seen.outcomes)
        has_result = seen.state in ("ok", "too-large") or self._was_stopped(seen, name)
        watched.unfinished = not has_result or bool(raised and not has_draws)
        if any(failure.type == "NameError" for failure in raised):
            watched.bindings = dict(self._namespace)
        if check.probe["kind"] == "Read":
            watched.digest = _content(line)
        elif not watched.unfinished:
            watched.digest = self._fingerprint(f"mark {step}", name)
        return watched

    def _was_stopped(self, seen: Observation, name: str) -> bool:
        """Whether the probe itself ran out of time or memory, or crashed: dear to repeat."""
        crashed = seen.failure is not None and seen.failure.type == "Crash"
        return name not in self._top.culprits and (seen.state in _STATES or crashed)

    def _check_at_end(self, watched: _Watched) -> None:
        check, name = watched.check, watched.check.probe["name"]
        is_same_object = self._namespace.get(name) is watched.target
        is_value = check.probe["kind"] == "Read"
        if is_value and is_same_object and isinstance(watched.target, Iterator):
            return  # later code may have used it up
        if not is_value and watched.digest:
            digest = self._fingerprint(f"compare {watched.step}", name)
            if digest == watched.digest:
                return
        waited = watched.bindings and is_same_object
        with self._top.as_it_was(watched.bindings, set()) if waited else nullcontext():
            _, line = self._observe(f"recheck {watched.step}", "at_end", check)
        changed = not is_value or _content(line) != watched.digest
        if changed or watched.unfinished:
            self._send(line)

    def _fingerprint(self, unit: str, name: str) -> bytes | None:
        seconds = self._job.limits.statement_seconds
        digest = self._units.run(unit, seconds, partial(fingerprint, name, self._namespace))
        return digest if isinstance(digest, bytes) else None

    def _observe(self, unit: str, when: str, check: Check) -> tuple[Observation, bytes]:
        def with_line(seen: Observation) -> tuple[Observation, bytes]:
            line = Reporter.encode("seen", when, check.key, observation_to_json(seen))
            if len(line) > max(_SMALL_LINE, min(MAX_LINE, self._room)):
                raise TooLarge("it is too large to be an answer")
            return seen, line

        # Decoded before the clock starts, and a probe that we got wrong is not the student's error.
        probe = probe_from_json(check.probe)
        self._hygiene.before_check()
        seconds = check.seconds or self._job.limits.part_seconds
        with self._seeds.aside(f"{self._job.seed} {check.key}"):
            result = self._units.run(
                unit,
                seconds,
                lambda: with_line(self._explain(observe(probe, self._view(probe.name)), check)),
            )
        if isinstance(result, Loss):
            failure = Failure(result.type, result.message)
            return with_line(Observation(_STATES.get(result.cause, "error"), failure=failure))
        if isinstance(result, BaseException):
            state: State = "too-large" if isinstance(result, TooLarge) else "error"
            return with_line(Observation(state, failure=describe(result)))
        return result

    def _view(self, name: str) -> dict[str, Any]:
        """Reading a generator, a `map` or a `zip` must not use it up for the later parts."""
        value = self._namespace.get(name)
        if isinstance(value, Iterator) and type(value).__module__ in ("builtins", "itertools"):
            self._namespace[name], copy = tee(value)
            return {name: copy}
        return self._namespace

    def _explain(self, seen: Observation, check: Check) -> Observation:
        """An answer that is missing because its statement failed carries that failure."""
        culprit = self._top.culprits.get(check.probe["name"])
        if culprit and seen.state in ("undefined", "blank"):
            return Observation(_STATES.get(culprit.cause, "error"), failure=culprit.failure)
        return seen

    def _send(self, line: bytes) -> None:
        self._room -= len(line)
        self._reporter.write(line)


def _content(line: bytes) -> bytes:
    """A "seen" line without the word that says when."""
    return line.split(b",", 2)[2]
