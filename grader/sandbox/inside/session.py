"""One job from its first cell to its last check, inside the sandbox."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from grader.checks.probes.kinds import probe_from_json
from grader.checks.probes.observation import Observation, observation_to_json
from grader.checks.probes.spec import Probe
from grader.checks.probes.value_kinds import TooLarge
from grader.sandbox.inside.fingerprint import fingerprint
from grader.sandbox.inside.hygiene import Hygiene
from grader.sandbox.inside.notebook import STOPPED_STATES, Notebook, Process, run_probe
from grader.sandbox.inside.reporter import Reporter
from grader.sandbox.inside.seeding import Seeds
from grader.sandbox.inside.shell import Shell
from grader.sandbox.inside.units import Units
from grader.sandbox.job import Cell, Check
from grader.sandbox.protocol import MAX_LINE, MAX_REPORT, Orders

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
        job = self._job = orders.job
        hygiene = Hygiene(work, job.files)
        units = Units(orders, reporter, hygiene, work)
        self._process, self._reporter = Process(shell, seeds, hygiene, units, job.limits), reporter
        self._probes: dict[str, Probe] = {}
        self._room = MAX_REPORT * 3 // 4
        cells = {n: step for n, step in enumerate(job.steps) if isinstance(step, Cell)}
        self._notebook = Notebook(self._process, cells, work, reporter.send)
        self._namespace, self._top = self._notebook.namespace, self._notebook.top

    def run(self) -> None:
        self._process.seeds.start(self._job.seed)
        watched = []
        for number, step in enumerate(self._job.steps):
            if isinstance(step, Check):
                watched.append(self._check_in_place(number, step))
            else:
                list(self._notebook.run_cell(number))
        self._process.hygiene.before_cell()
        self._top.retry_failed()
        for each in watched:
            if each.statements_run < self._top.count and self._probes[each.check.key].is_repeated:
                self._check_at_end(each)

    def _check_in_place(self, step: int, check: Check) -> _Watched:
        seen, line = self._observe(f"check {step}", "in_place", check)
        name = self._probes[check.key].subjects[0]
        self._send(line)
        watched = _Watched(step, check, self._top.count, self._namespace.get(name))
        raised = [each.raised for each in seen.outcomes if each.raised]
        # Draws that succeeded are dear, and are taken again only if something changes.
        has_draws = check.probe["kind"] == "Sample" and len(raised) < len(seen.outcomes)
        has_result = seen.state in ("ok", "too-large") or self._was_stopped(seen, name)
        watched.unfinished = not has_result or bool(raised and not has_draws)
        if any(failure.type == "NameError" for failure in raised):
            watched.bindings = dict(self._namespace)
        probe = self._probes[check.key]
        if not probe.runs_code:
            watched.digest = _content(line)
        elif probe.needs_name and not watched.unfinished:
            watched.digest = self._fingerprint(f"mark {step}", name)
        return watched

    def _was_stopped(self, seen: Observation, name: str) -> bool:
        """Whether the probe itself ran out of time or memory, or crashed: dear to repeat."""
        crashed = seen.failure is not None and seen.failure.type == "Crash"
        return name not in self._top.culprits and (seen.state in STOPPED_STATES or crashed)

    def _check_at_end(self, watched: _Watched) -> None:
        check, probe = watched.check, self._probes[watched.check.key]
        name = probe.subjects[0]
        is_same_object = self._namespace.get(name) is watched.target
        is_value = not probe.runs_code
        is_same_value = is_value and is_same_object and probe.needs_name
        if is_same_value and isinstance(watched.target, Iterator):
            return  # later code may have used it up
        if is_same_value and type(watched.target) in (int, float, bool, str):
            return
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
        digest = self._process.units.run(unit, seconds, partial(fingerprint, name, self._namespace))
        return digest if isinstance(digest, bytes) else None

    def _observe(self, unit: str, when: str, check: Check) -> tuple[Observation, bytes]:
        def with_line(seen: Observation) -> tuple[Observation, bytes]:
            seen = self._explain(seen, check)
            line = Reporter.encode("seen", when, check.key, observation_to_json(seen))
            if len(line) > max(_SMALL_LINE, min(MAX_LINE, self._room)):
                raise TooLarge("it is too large to be an answer")
            return seen, line

        # Decoded before the clock starts, and a probe that we got wrong is not the student's error.
        if check.key not in self._probes:
            self._probes[check.key] = probe_from_json(check.probe)
        probe = self._probes[check.key]
        seconds = check.seconds or self._job.limits.part_seconds
        streams = self._process.seeds.aside(f"{self._job.seed} {check.key}")
        return run_probe(self._process, unit, seconds, probe, self._namespace, streams, with_line)

    def _explain(self, seen: Observation, check: Check) -> Observation:
        """An answer that is missing because its statement failed carries that failure."""
        culprits = map(self._top.culprits.get, self._probes[check.key].subjects)
        culprit = next(filter(None, culprits), None)
        if culprit and seen.state in ("undefined", "blank"):
            state = STOPPED_STATES.get(culprit.cause, "error")
            return Observation(state, failure=culprit.failure)
        return seen

    def _send(self, line: bytes) -> None:
        self._room -= len(line)
        self._reporter.write(line)


def _content(line: bytes) -> bytes:
    """A "seen" line without the word that says when."""
    return line.split(b",", 2)[2]
