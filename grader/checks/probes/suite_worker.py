"""The process that runs pytest for a `Suite`. It reports each test as a line of JSON."""

import gc
import json
import linecache
import os
import random
import signal
import sys
import threading
import traceback
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import asdict, replace
from pathlib import Path
from time import process_time, sleep
from typing import Any

import numpy as np

from grader.checks.probes.observation import Failure
from grader.checks.probes.observe import describe

STATUSES = ("passed", "failed", "skipped", "timeout", "killed")
ASLEEP = 124
"""The exit code of a worker whose test waited for longer than its limit."""
_LOADING_SECONDS = 10.0
_TICK = 0.25
_SPARE_BYTES = 192 * 2**20
_OPTIONS = """
    --capture=no --tb=no --no-header --no-summary --quiet --maxfail=0 -o addopts=
    --continue-on-collection-errors -p no:cacheprovider -p no:faulthandler
"""


class Parameters(dict[str, Any]):
    """The `params` fixture: `params.rate` or `params["rate"]`."""

    def __getattribute__(self, name: str) -> Any:
        return self[name] if name in self else super().__getattribute__(name)


def is_test_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.endswith("_test.py") or (name.startswith("test_") and name.endswith(".py"))


def is_within(test: str, selected: str) -> bool:
    return test == selected or test.startswith((f"{selected}::", f"{selected}["))


def limit_of(test: str, seconds: float) -> float:
    """Loading a file may mean loading a large library."""
    return seconds if "::" in test else max(seconds, _LOADING_SECONDS)


def work(
    folder: Path,
    tests: Sequence[str],
    settled: Collection[str],
    params: Mapping[str, Any],
    seconds: float,
    pipe: int,
) -> None:
    import pytest

    reporter = _Reporter(folder, tests, settled, seconds, pipe)
    files = [
        f for f in dict.fromkeys(test.partition("::")[0] for test in tests) if f not in settled
    ]

    class Extras:
        @pytest.fixture(name="params", scope="session")
        def parameters(self) -> Parameters:
            return Parameters(deepcopy(dict(params)))

        @pytest.hookimpl(wrapper=True)
        def pytest_load_initial_conftests(self) -> Iterator[None]:
            try:
                yield
            except Exception as error:
                reporter.end("", "failed", error.__cause__ or error)
                raise

    _enter(folder)
    reporter.begin("")
    threading.Thread(target=reporter.watch_sleep, daemon=True).start()
    places = [f"--rootdir={folder}", f"--confcutdir={folder}", f"--basetemp={folder.parent}/tmp"]
    arguments = [*_OPTIONS.split(), *places, "-c", "pytest.ini", *files]
    if files:
        pytest.main(arguments, plugins=[reporter, Extras()])
    if reporter.is_finished or not files:
        reporter.send("done")


def _enter(folder: Path) -> None:
    """As `python -m pytest` would start in `folder`, with none of its modules loaded yet."""
    import resource

    gc.freeze()  # pytest collects garbage several times, and need not go through all of ours
    left = os.getcwd()
    own = {file.stem for file in folder.glob("*.py")}
    own |= {file.relative_to(folder).parts[0] for file in folder.glob("*/**/*.py")}
    for name in [name for name in sys.modules if name.partition(".")[0] in own]:
        del sys.modules[name]
    os.chdir(folder)
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry not in ("", left))]
    sys.dont_write_bytecode = True
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    # A test that fills the memory must meet its own limit before the whole job is stopped for it.
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft != resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (max(soft - _SPARE_BYTES, soft // 2), hard))


class _Reporter:
    """A pytest plug-in."""

    def __init__(
        self, folder: Path, tests: Sequence[str], settled: Collection[str], limit: float, pipe: int
    ) -> None:
        self._folder, self._tests, self._settled = f"{folder}/", tests, settled
        self._seconds, self._pipe = limit, pipe
        self._sleep_left = limit
        self._status = "passed"
        self._error: BaseException | None = None
        self._left: set[str] | None = None

    @property
    def is_finished(self) -> bool:
        return self._left is not None and not self._left

    def send(self, *event: Any) -> None:
        os.write(self._pipe, json.dumps(event).encode() + b"\n")

    def begin(self, test: str) -> None:
        self.send("begin", test)
        self._status, self._error = "passed", None
        self._sleep_left = limit_of(test, self._seconds)
        random.seed(test)
        np.random.seed(random.getrandbits(32))
        # Processor time, so a busy machine costs nothing. The signal cannot be caught by `except`.
        signal.setitimer(signal.ITIMER_PROF, self._sleep_left)

    def watch_sleep(self) -> None:
        """Waiting counts, unless it is for the processor: then the system takes that away."""
        from resource import RUSAGE_SELF, getrusage

        while self._sleep_left >= 0:
            used, taken = process_time(), getrusage(RUSAGE_SELF).ru_nivcsw
            sleep(_TICK)
            if process_time() - used < _TICK / 100 and getrusage(RUSAGE_SELF).ru_nivcsw == taken:
                self._sleep_left -= _TICK
        os._exit(ASLEEP)

    def end(self, test: str, status: str, error: BaseException | None) -> None:
        self.send("end", test, status, error and asdict(self._located(error)))

    def pytest_collectstart(self, collector: Any) -> None:
        if collector.nodeid.endswith(".py"):
            self.begin(collector.nodeid)

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            file = report.nodeid.partition("::")[0]
            self.end(file if file.endswith(".py") else "", report.outcome, self._error)

    def pytest_exception_interact(self, call: Any) -> None:
        error = call.excinfo.value
        is_wrapper = type(error).__name__ in ("CollectError", "ConftestImportFailure")
        self._error = self._error or (is_wrapper and error.__cause__) or error

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [
            item
            for item in items
            if item.nodeid not in self._settled
            and any(is_within(item.nodeid, each) for each in self._tests)
        ]

    def pytest_runtestloop(self, session: Any) -> None:
        self._left = {item.nodeid for item in session.items}

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.begin(nodeid)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not report.passed and self._status != "failed":
            self._status = report.outcome

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.end(nodeid, self._status, self._error)
        if isinstance(self._error, MemoryError):
            os._exit(1)  # a new worker has the memory back
        if self._left:
            self._left.discard(nodeid)

    def _located(self, error: BaseException) -> Failure:
        """With the innermost line of the project that it passed through, outside the tests."""
        if isinstance(error, MemoryError):
            with suppress(RuntimeError):
                traceback.clear_frames(error.__traceback__)
        failure = describe(error)
        steps = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            steps.append((error.filename or "", error.lineno or 0))
            failure = replace(failure, message=error.msg)
        for file, line in steps:
            name = file.removeprefix(self._folder)
            if name != file and not is_test_file(name) and not name.endswith("conftest.py"):
                code = linecache.getline(file, line or 0).strip()[:300]
                failure = replace(failure, cell=name, line=line or 0, code=code)
        return replace(failure, message=failure.message.replace(self._folder, ""))
