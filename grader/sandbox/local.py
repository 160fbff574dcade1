"""The runner for this machine."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from grader.errors import GraderError
from grader.formats.parallel import available_cores, forks_safely
from grader.sandbox.guards import Guard, evaluate_as_job, require_walls, try_walls
from grader.sandbox.job import Job, Report
from grader.sandbox.platforms import ALL_LAYERS, require_sandbox

if TYPE_CHECKING:
    from grader.sandbox.warm import WarmProcess


@dataclass(frozen=True)
class Inspection:
    """What a trial job found."""

    guards: list[Guard]
    layers: list[str]
    missing_libraries: dict[str, str]


class LocalRunner:
    """Runs each job in a sandboxed process of its own, up to `jobs` at once.

    `preload` names the libraries to load ahead. Jobs can read only Python and its libraries;
    `hidden` folders stay unreadable even if they lie among those. `spawn` (the default on macOS)
    starts a new interpreter for each job. `layers` leaves guards out, to try what remains.
    """

    def __init__(
        self,
        jobs: int | None = None,
        preload: Iterable[str] = (),
        hidden: Iterable[Path | str] = (),
        allow_open: bool = False,
        *,
        spawn: bool | None = None,
        layers: Iterable[str] = ALL_LAYERS,
    ) -> None:
        require_sandbox()
        self._capacity = jobs or available_cores()
        self._preload, self._layers = list(preload), list(layers)
        self._hidden = [os.path.realpath(path) for path in hidden]
        self._allow_open = allow_open
        self._spawn = not forks_safely() if spawn is None else spawn
        self._owner, self._holders = os.getpid(), 1
        self._slots = threading.BoundedSemaphore(self._capacity)
        self._starting, self._inspecting = threading.Lock(), threading.Lock()
        self._inspection: Inspection | None = None
        self._warm: WarmProcess | None = self._start()

    def __reduce__(self) -> tuple[Any, ...]:
        """A forked worker shares this runner. One that is started afresh gets its own."""
        return LocalRunner, (1, self._preload, self._hidden, self._allow_open)

    @property
    def capacity(self) -> int:
        return self._capacity

    def inspect(self) -> Inspection:
        """Wait for the warm process, and try the walls of its sandbox once."""
        from grader.sandbox.replay import run_job

        greetings = []

        def run(job: Job) -> Report:
            report, greeting = run_job(job, self._living)
            greetings.append(greeting)
            return report

        with self._inspecting:
            if self._inspection is None:
                guards = try_walls(lambda source: evaluate_as_job(run, source))
                greeting = greetings[0]
                assert greeting
                self._inspection = Inspection(guards, greeting.layers, greeting.missing_libraries)
            return self._inspection

    def ready(self) -> None:
        """Raise `GraderError` unless work can be graded safely and fairly. `run` calls this."""
        found = self.inspect()
        if not self._allow_open:
            require_walls(found.guards)
        if found.missing_libraries:
            names = ", ".join(found.missing_libraries)
            raise GraderError(
                f"The assignment needs {names}, which cannot be imported here, so right answers "
                f"would fail. Install it for {sys.executable}, or mend `libraries` in "
                "assignment.toml, which takes the names used with `import`."
            )

    def run(self, job: Job) -> Report:
        from grader.sandbox.replay import run_job

        self.ready()
        return run_job(job, self._living, self._turn)[0]

    def shared(self) -> Self:
        """This runner for one more holder. It stops when each of them has closed it."""
        with self._starting:
            self._holders += 1
        return self

    def close(self) -> None:
        """End every job. One that is still running reports a fault."""
        with self._starting:
            self._holders -= 1
            if self._holders > 0:
                return
            warm, self._warm = self._warm, None
        if warm:
            warm.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._slots, self._slot_among_workers():
            yield

    @contextmanager
    def _slot_among_workers(self) -> Iterator[None]:
        """Holds forked workers to the capacity too. A file's lock is let go even by a kill."""
        if self._owner == os.getpid():
            yield
            return
        import fcntl

        with ExitStack() as stack:
            names = (f"{self._living().root}/slot-{n}" for n in range(self._capacity))
            slots = [stack.enter_context(open(name, "ab")) for name in names]
            for slot in slots:
                with suppress(BlockingIOError):
                    fcntl.flock(slot, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
            else:
                fcntl.flock(slots[os.getpid() % len(slots)], fcntl.LOCK_EX)
            yield

    def _start(self) -> "WarmProcess":
        from grader.sandbox.warm import WarmProcess  # these modules need a POSIX system

        return WarmProcess(self._preload, self._hidden, self._layers, self._spawn)

    def _living(self) -> "WarmProcess":
        from grader.sandbox.warm import RunnerFailure

        with self._starting:
            if self._warm is None:
                raise RunnerFailure("grading was stopped")
            if not self._warm.is_alive():
                self._warm.close()
                self._warm = self._start()
            return self._warm
