"""What runs on a cluster's worker: the local runner, kept warm between jobs."""

import hashlib
import platform
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata

from grader.formats.parallel import available_cores
from grader.sandbox.confinement.paths import PACKAGE
from grader.sandbox.job import Job, Report
from grader.sandbox.local import LocalRunner

_ALWAYS_COMPARED = ("ipython", "numpy", "pandas", "scipy", "sympy")
_IDLE_SECONDS = 30


@dataclass(frozen=True)
class Settings:
    preload: tuple[str, ...]
    hidden: tuple[str, ...]
    allow_open: bool


def versions(libraries: Iterable[str]) -> dict[str, str]:
    """Everything on this machine that could make a job give another result."""
    digest = hashlib.sha256()
    for file in sorted([*PACKAGE.glob("sandbox/**/*.py"), *PACKAGE.glob("checks/probes/**/*.py")]):
        digest.update(file.read_bytes())
    found = {
        "Python": ".".join(platform.python_version_tuple()[:2]),
        "grader's runner": digest.hexdigest()[:12],
    }
    for name in (*_ALWAYS_COMPARED, *libraries):
        found[name] = _version(name.partition(".")[0])
    return found


def _version(module: str) -> str:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(module)
    return (
        " ".join(map(metadata.version, metadata.packages_distributions().get(module, []))) or "none"
    )


def objections(settings: Settings, wanted: dict[str, str]) -> list[str]:
    """Why this worker must not be given jobs."""
    found = versions(settings.preload)
    causes = [
        f"{name} is {found.get(name)} there and {version} here"
        for name, version in wanted.items()
        if found.get(name) != version
    ]
    if causes:
        return causes
    with _pool.lend(settings) as runner:
        inspection = runner.inspect()
    causes = [f"{name} cannot be imported there" for name in inspection.missing_libraries]
    if not settings.allow_open:
        causes += [
            f"its sandbox is weaker: a job can {guard.trial}"
            for guard in inspection.guards
            if not guard.holds
        ]
    return causes


def run_on_worker(settings: Settings, job: Job) -> Report:
    with _pool.lend(settings) as runner:
        return runner.run(job)


class _Pool:
    """Runners close themselves when idle, since their client may be killed without a word."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runners: dict[Settings, LocalRunner] = {}
        self._users = 0
        self._timer: threading.Timer | None = None

    @contextmanager
    def lend(self, settings: Settings) -> Iterator[LocalRunner]:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            if settings not in self._runners:
                self._runners[settings] = LocalRunner(
                    available_cores(), settings.preload, settings.hidden, settings.allow_open
                )
            runner = self._runners[settings]
            self._users += 1
        try:
            yield runner
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._timer = threading.Timer(_IDLE_SECONDS, self._close_idle)
                    self._timer.daemon = True
                    self._timer.start()

    def _close_idle(self) -> None:
        with self._lock:
            while self._runners and not self._users:
                self._runners.popitem()[1].close()


_pool = _Pool()
