"""The runner for a dask.distributed cluster. Workers get jobs, and nothing else of the course."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

from grader.errors import GraderError
from grader.sandbox.cluster_worker import Settings, objections, run_on_worker, versions
from grader.sandbox.job import Job, Report

_TRIES = 4
_POLL_SECONDS = 1.0


class _WorkersLost(Exception):
    """Every worker that was allowed to run a task has gone."""


def _warn(text: str) -> None:
    print(text, file=sys.stderr)


class ClusterRunner:
    """Each worker is examined before its first job, and `warn` is told of any that is refused.

    `patience` is how many seconds to wait while the cluster has no usable worker.
    """

    def __init__(
        self,
        address: str,
        preload: Iterable[str] = (),
        hidden: Iterable[Path | str] = (),
        allow_open: bool = False,
        *,
        warn: Callable[[str], None] = _warn,
        patience: float = 120,
    ) -> None:
        self.is_remote, self.allow_open = True, allow_open
        self._settings = Settings(tuple(preload), tuple(map(os.path.realpath, hidden)), allow_open)
        self._address, self._warn, self._patience = address, warn, patience
        self._versions = versions(self._settings.preload)
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._accepted: set[str] = set()
        self.refused: dict[str, str] = {}
        """The cause, by the worker's address."""
        self._threads: dict[str, int] = {}
        self._looked = self._empty_since = 0.0
        self._client = _connect(address)

    @property
    def capacity(self) -> int:
        # Twice the threads, so that a worker's next job travels while it runs this one.
        return 2 * sum(self._usable().values())

    def ready(self) -> None:
        """Raise `GraderError` unless some worker can be used."""
        self._usable()

    def run(self, job: Job) -> Report:
        cause, faulted = "", False
        for _ in range(_TRIES):
            workers = set(self._usable())
            if self._closed.is_set():
                return Report(fault="grading was stopped")
            try:
                task = self._submit(workers, run_on_worker, self._settings, job)
                report: Report = self._await(task, workers)
            except (Exception, CancelledError) as error:
                cause = f"{type(error).__name__}: {error}"
                self._looked = 0
                continue
            # A worker that is being shut down may live just long enough to report a fault.
            if not report.fault or faulted:
                return report
            cause, faulted = report.fault, True
        return Report(fault=f"the cluster failed to run it {_TRIES} times ({cause[:300]})")

    def close(self) -> None:
        self._closed.set()
        with suppress(Exception):
            self._client.close(timeout=10)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _submit(self, workers: set[str], function: Callable[..., Any], *arguments: Any) -> Any:
        # As a partial, so that dask does not search the job for tasks of its own.
        task = partial(function, *arguments)
        key = f"grader-{os.urandom(12).hex()}"
        return self._client.submit(task, key=key, workers=sorted(workers))

    def _await(self, task: Any, workers: set[str]) -> Any:
        """Dask moves a lost worker's task to another of `workers`, but waits for ever for none."""
        while not self._closed.is_set():
            try:
                return task.result(_POLL_SECONDS)
            except TimeoutError:
                if task.status == "error":
                    raise
                if not workers & self._present().keys():
                    task.cancel()
                    break
        raise _WorkersLost("its workers left the cluster")

    def _present(self) -> dict[str, int]:
        if time.monotonic() - self._looked > _POLL_SECONDS:
            try:
                self._threads = self._client.nthreads()
            except Exception as error:
                if not self._closed.is_set():
                    raise GraderError(
                        f"The scheduler at {self._address} stopped answering ({error}). Results "
                        "so far are saved: start it again, and repeat the command."
                    ) from None
            self._looked = time.monotonic()
        return self._threads

    def _usable(self) -> dict[str, int]:
        """The accepted workers and their threads. Examines newcomers, and waits while none."""
        with self._lock:
            while not self._closed.is_set():
                present = self._present()
                self._examine(present.keys() - self._accepted - self.refused.keys())
                if usable := {name: n for name, n in present.items() if name in self._accepted}:
                    self._empty_since = 0
                    return usable
                if present and present.keys() <= self.refused.keys():
                    causes = "".join(f"\n  {name}: {self.refused[name]}" for name in present)
                    raise GraderError(
                        f"Every worker at {self._address} was refused.{causes}\nInstall the same "
                        "versions on the workers as here, and run `grader doctor` on them."
                    )
                self._empty_since = self._empty_since or time.monotonic()
                if time.monotonic() - self._empty_since > self._patience:
                    raise GraderError(
                        f"The scheduler at {self._address} has had no workers for "
                        f"{self._patience:g} s. Start some with `dask worker {self._address}`, "
                        "and repeat the command."
                    )
                self._closed.wait(_POLL_SECONDS / 4)
        return {}

    def _examine(self, workers: set[str]) -> None:
        tasks = {
            name: self._submit({name}, objections, self._settings, self._versions)
            for name in sorted(workers)
        }
        for name, task in tasks.items():
            try:
                causes = self._await(task, {name})
            except (_WorkersLost, CancelledError):
                continue
            except Exception as error:
                causes = [f"it could not start grader's runner ({type(error).__name__}: {error})"]
            if causes:
                self.refused[name] = "; ".join(causes)
                self._warn(f"The worker {name} is refused: {self.refused[name]}.")
            else:
                self._accepted.add(name)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise GraderError(
            "--scheduler needs dask.distributed. Install grader with its `cluster` extra, or run "
            "`pip install distributed`."
        ) from None
    try:
        return Client(address, timeout=10, set_as_default=False, name="grader")
    except Exception as error:
        raise GraderError(
            f"No scheduler answers at {address} ({error}). Give the address that `dask scheduler` "
            "printed, such as tcp://127.0.0.1:8786."
        ) from None
