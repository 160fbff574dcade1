"""Where an author's code runs: solutions, named mistakes, follow-through and checks.

In grader's own commands the host is the sandbox. The plain host here serves where there is
none: in stock otter's kernel, and on Windows, where no student's work is graded.
"""

import contextlib
import copy
import io
import linecache
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from grader.checks.judge.solution import compile_cell
from grader.checks.probes.observation import Failure, Observation
from grader.checks.probes.observe import CELL_PREFIX, describe, observe
from grader.checks.probes.open_figures import end_cell, let_show_close, own_figures
from grader.checks.probes.spec import Probe

T = TypeVar("T")


class Workspace(Protocol):
    """A namespace, and a scratch folder that is the working directory of all that runs in it.

    Each `label` names one piece of work. Without `seconds`, a part's usual limit applies.
    """

    @property
    def namespace(self) -> dict[str, Any]: ...

    def furnish(self, files: Mapping[str, bytes]) -> None:
        """Write those of the data files that it has not had yet."""

    def branch(self, name: str) -> "Workspace":
        """The same namespace with a copy of the folder."""

    def run(
        self, cells: Sequence[tuple[str, str]], answers: Mapping[str, Any], seed: int
    ) -> Failure | None:
        """Run labelled cells up to their first failure, putting in `answers` as they are set."""

    def observe(
        self, label: str, probe: Probe, seconds: float | None, scale: float, other: Any
    ) -> Observation:
        """Probe the namespace, or the names in `other`, for up to `scale` times `seconds`."""

    def call(self, label: str, action: Callable[[], T], seconds: float | None) -> T:
        """Raises `OverLimit`, or whatever `action` does."""

    def entered(self) -> contextlib.AbstractContextManager[None]:
        """Meanwhile its folder and modules are in use, as during each of the above."""


class Host(Protocol):
    is_kept: bool
    """Whether the process may take like tasks after this one, though it has run solutions."""

    def workspace(self, name: str) -> Workspace: ...


_sandbox: list[Host] = []


def enter_sandbox(host: Host) -> None:
    """Say that this process is the sandbox, for the rest of its life."""
    _sandbox[:] = [host]


def is_sandboxed() -> bool:
    return bool(_sandbox)


def is_kept() -> bool:
    return _sandbox[0].is_kept


def keep_process() -> None:
    _sandbox[0].is_kept = True


def new_workspace(name: str) -> Workspace:
    return _sandbox[0].workspace(name) if _sandbox else PlainWorkspace()


class PlainWorkspace:
    """Runs code in this process, with no limits."""

    def __init__(self) -> None:
        self.namespace: dict[str, Any] = {"__name__": "__main__", "display": print}
        self._folder = Path(tempfile.mkdtemp(prefix="grader-"))
        self._files: set[str] = set()
        self._lines: dict[str, Any] = {}
        weakref.finalize(self, shutil.rmtree, self._folder, True)

    def furnish(self, files: Mapping[str, bytes]) -> None:
        for name in files.keys() - self._files:
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_bytes(files[name])
            self._files.add(name)

    def branch(self, name: str) -> "PlainWorkspace":
        other = PlainWorkspace()
        shutil.copytree(self._folder, other._folder, symlinks=True, dirs_exist_ok=True)
        other.namespace, other._files = self.namespace, set(self._files)
        return other

    def run(
        self, cells: Sequence[tuple[str, str]], answers: Mapping[str, Any], seed: int
    ) -> Failure | None:
        with self.entered(), own_figures():
            for label, source in cells:
                end_cell()
                file = f"{CELL_PREFIX}{label}>"
                self._lines[file] = (len(source), None, source.splitlines(True), file)
                linecache.cache.update(self._lines)
                try:
                    for statement in compile_cell(source, file):
                        let_show_close()
                        exec(statement, self.namespace)
                        for name in answers.keys() & self.namespace.keys():
                            self.namespace[name] = copy.deepcopy(answers[name])
                except (Exception, SystemExit) as error:
                    return describe(error)
        return None

    def observe(
        self, label: str, probe: Probe, seconds: float | None, scale: float, other: Any
    ) -> Observation:
        with self.entered():
            return observe(probe, self.namespace if other is None else other)

    def call(self, label: str, action: Callable[[], T], seconds: float | None) -> T:
        with self.entered():
            return action()

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        linecache.cache.update(self._lines)  # Other runs have cells of the same names.
        with contextlib.chdir(self._folder), contextlib.redirect_stdout(io.StringIO()):
            yield
