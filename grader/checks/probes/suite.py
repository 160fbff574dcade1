"""The probe that runs pytest files on a copy of the working folder, with a limit for each test."""

import importlib
import json
import os
import select
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.checks.probes import suite_worker
from grader.checks.probes.observation import Failure, Observation, Outcome, failure_from_json
from grader.checks.probes.probe import Probe

_PATIENCE = 20
"""The worker keeps its own time. One that does not is ended after this many times its limit."""
_MAX_EVENT_BYTES = 2**16


@dataclass(frozen=True)
class Suite(Probe):
    """Each outcome's value is a test's id and one of `suite_worker.STATUSES`.

    A file that could not be loaded stands under its own path, and a conftest.py under "".
    """

    tests: tuple[str, ...]
    """As pytest names them: a file, or `file::class::function`."""
    hidden: Mapping[str, bytes]
    """Files to add to the copy."""
    params: Mapping[str, Any]
    settings: str
    """The author's pytest.ini. No other is read."""
    seconds: float

    needs_name = False
    is_repeated = False

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        _load_pytest()
        scratch = Path(tempfile.mkdtemp()).resolve()
        try:
            folder = scratch / "project"
            ignored = shutil.ignore_patterns("__pycache__")
            shutil.copytree(os.getcwd(), folder, symlinks=True, ignore=ignored)
            for name, content in self.hidden.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            (folder / "pytest.ini").write_text(self.settings or "[pytest]\n", encoding="utf-8")
            results: dict[str, Outcome] = {}
            while self.tests and self._run_rest(folder, results):
                pass
            return Observation("ok", outcomes=tuple(results.values()))
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def idle_answer(self) -> None:
        return None

    def preview(self, expected: Observation) -> list[str]:
        return [": ".join(each.value) for each in expected.outcomes]

    def _run_rest(self, folder: Path, results: dict[str, Outcome]) -> bool:
        """Run the tests that have no result yet. True if one of them ended the worker early."""
        current: str | None = ""
        with closing(self._events(folder, frozenset(results))) as events:
            for kind, *fields in events:
                if kind == "begin":
                    current = fields[0]
                elif kind == "end":
                    test, status, failure = fields
                    results[test] = Outcome((test, status), failure_from_json(failure))
                elif kind == "done":
                    return False
                elif kind == "stopped" and current is not None and current not in results:
                    results[current] = self._stopped(current, fields[0])
                    return bool(current)
                elif kind == "stopped":  # between tests: the next worker says more, or goes on
                    return bool(current) and len(results) > fields[1]
        return False

    def _stopped(self, test: str, code: int) -> Outcome:
        if code in (-signal.SIGPROF, suite_worker.ASLEEP):
            seconds = suite_worker.limit_of(test, self.seconds)
            return Outcome((test, "timeout"), Failure("Timeout", f"stopped after {seconds:g} s"))
        if code in (-signal.SIGKILL, -signal.SIGTERM):  # not the code's own doing, perhaps
            return Outcome((test, "killed"))
        return Outcome((test, "failed"), Failure("Crash", "it ended Python"))

    def _events(self, folder: Path, settled: frozenset[str]) -> Any:
        reading, writing = os.pipe()
        if (pid := os.fork()) == 0:
            try:
                os.close(reading)
                suite_worker.work(folder, self.tests, settled, self.params, self.seconds, writing)
            finally:
                os._exit(1)
        os.close(writing)
        ended: list[int] = []
        try:
            patience = _PATIENCE * suite_worker.limit_of("", self.seconds)
            yield from map(json.loads, _lines(reading, pid, patience, ended))
            yield "stopped", ended[0], len(settled)
        finally:
            os.close(reading)
            if not ended:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)


def _lines(pipe: int, pid: int, patience: float, ended: list[int]) -> Iterator[bytes]:
    """What the worker writes, until its exit code is put in `ended`."""
    rest, waited, watched = b"", 0.0, [pipe]
    while True:
        pause = 0 if ended else 0.1 if watched else 0.005
        if select.select(watched, [], [], pause)[0]:
            piece = os.read(pipe, _MAX_EVENT_BYTES)
            *lines, rest = (rest[-_MAX_EVENT_BYTES:] + piece).split(b"\n")
            yield from lines
            waited, watched = 0, watched if piece else []
        elif ended:
            return
        # A process that a test started may hold the pipe open after the worker has gone.
        elif (found := os.waitpid(pid, os.WNOHANG))[0]:
            ended.append(os.waitstatus_to_exitcode(found[1]))
        elif (waited := waited + pause) > patience:
            os.kill(pid, signal.SIGKILL)


def _load_pytest() -> None:
    """Once for all the workers, and never from a file that was handed in."""
    path, here = list(sys.path), os.getcwd()
    sys.path[:] = [entry for entry in path if entry not in ("", here)]
    try:
        for name in ("pytest", "pdb", "unittest", "difflib"):
            importlib.import_module(name)
    finally:
        sys.path[:] = path
