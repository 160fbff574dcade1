"""An author's code in the sandbox: several runs in one process, each in a folder of its own.

This is the sandbox's side of the `Host` and `Workspace` that the judge describes.
"""

import copy
import decimal
import gc
import hashlib
import itertools
import linecache
import os
import shutil
import sys
import weakref
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from grader.checks.probes.observation import Failure, Observation, failure_from_json
from grader.checks.probes.observe import CELL_PREFIX
from grader.checks.probes.open_figures import own_figures
from grader.checks.probes.spec import Probe
from grader.checks.probes.watching.files import Listing, settle, signature
from grader.errors import OverLimit
from grader.sandbox.confinement import scratch
from grader.sandbox.inside.notebook import Notebook, Process, run_probe
from grader.sandbox.inside.shadowing import Shadows
from grader.sandbox.job import Cell, Limits
from grader.sandbox.protocol import Loss

T = TypeVar("T")
_folders = itertools.count(1)
_LEAST_SECONDS = Limits().part_seconds
"""A tight limit on students' code must not stop an author's check that loads a library."""


class SandboxHost:
    is_kept = False

    def __init__(self, process: Process, root: str) -> None:
        self.process, self.root, self.is_clean = process, root, True
        self.is_spoilt = False
        """Whether a run may have left behind what the solution's own runs do not."""
        self._found = process.shell.user_module, process.shell.user_ns
        self.blank = dict(process.shell.user_ns)
        self.active = SandboxWorkspace(self, "")

    def workspace(self, name: str) -> "SandboxWorkspace":
        return SandboxWorkspace(self, name)

    def clear(self) -> None:
        """Leave the shell as it was found, and free the runs with their folders."""
        shell, SandboxHost.is_kept = self.process.shell, True  # for the next task's host
        shell.user_module, shell.user_ns = self._found
        sys.modules["__main__"] = shell.user_module
        gc.collect()
        gc.freeze()  # what is left is libraries and caches, which need not be searched again


class SandboxWorkspace:
    """`name` must be the same each time that the task is started, as the names of units are."""

    def __init__(self, host: SandboxHost, name: str) -> None:
        self._host, self._process = host, host.process
        self._prefix = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
        self._folder = self._directory = f"{host.root}/{next(_folders)}"
        os.mkdir(self._folder)
        weakref.finalize(self, _remove, self._folder)
        self._main = ModuleType("__main__")
        self.namespace: dict[str, Any] = vars(self._main)
        self.namespace.update(host.blank)
        self._files: list[str] = []
        self._modules: dict[str, ModuleType] = {}
        self._shadows: Shadows | None = None
        self._lines: dict[str, Any] = {}
        self._copy: SandboxWorkspace | None = None
        self._copied: object = None

    def furnish(self, files: Mapping[str, bytes]) -> None:
        for name in files.keys() - self._files:
            scratch.supply(self._folder, name, files[name])
            self._files.append(name)

    def branch(self, name: str) -> "SandboxWorkspace":
        """The last copy serves again if neither folder has changed: data files can be large."""
        other = self._copy
        if other is None or self._copied != (name, _listing(self._folder, other._folder)):
            other = self._copy = SandboxWorkspace(self._host, name)
            if os.listdir(self._folder):
                shutil.copytree(self._folder, other._folder, symlinks=True, dirs_exist_ok=True)
            self._copied = name, (listing := _listing(self._folder, other._folder))
            settle(listing)
        other._directory = other._folder
        other._main, other.namespace, other._shadows = self._main, self.namespace, self._shadows
        other._files, other._modules = list(self._files), dict(self._modules)
        return other

    def run(
        self, cells: Sequence[tuple[str, str]], answers: Mapping[str, Any], seed: int
    ) -> Failure | None:
        host, before = self._host, answers and _settings()
        host.is_clean = False
        # A student's text could be run as code, and their number could become a setting.
        host.is_spoilt |= not all(type(each) in (int, float) for each in answers.values())
        failure = self._run(cells, answers, seed)
        host.is_spoilt |= bool(answers and (failure or _settings() != before))
        return failure

    def _run(
        self, cells: Sequence[tuple[str, str]], answers: Mapping[str, Any], seed: int
    ) -> Failure | None:
        failures: list[Failure | None] = []

        def tell(kind: str, *message: Any) -> None:
            failures.append(failure_from_json(message[2]))

        # By label, so that a statement that was stopped is known again under another question.
        steps = {zlib.crc32(label.encode()): Cell(label, source) for label, source in cells}
        with self.entered(), self._process.seeds.aside(""), own_figures():
            self._process.seeds.start(seed)
            notebook = Notebook(self._process, steps, self._folder, tell)
            self._shadows = notebook.shadows
            files = (f"{CELL_PREFIX}{label}>" for label, _ in cells)
            self._lines |= {
                file: linecache.cache[file] for file in files if file in linecache.cache
            }
            for step in steps:
                for _ in notebook.run_cell(step):
                    if failures:
                        return failures[0]
                    for name in answers.keys() & self.namespace.keys():
                        self.namespace[name] = copy.deepcopy(answers[name])
        return None

    def observe(
        self, label: str, probe: Probe, seconds: float | None, scale: float, other: Any
    ) -> Observation:
        seconds = scale * (seconds or self._process.limits.part_seconds)
        names = self.namespace if other is None else other
        # Its cells have all run, so no stream needs putting back for them.
        streams = self._process.seeds.entropy_from(self._prefix + probe.name)
        with self.entered():
            return run_probe(self._process, label, seconds, probe, names, streams, lambda x: x)

    def call(self, label: str, action: Callable[[], T], seconds: float | None) -> T:
        seconds = seconds or max(self._process.limits.part_seconds, _LEAST_SECONDS)
        with self.entered():
            result = self._process.units.run(label, seconds, lambda: [action()])
        if isinstance(result, Loss):
            raise OverLimit(result.message)
        if isinstance(result, BaseException):
            raise result
        return result[0]

    def entered(self) -> AbstractContextManager[None]:
        return nullcontext() if self._host.active is self else self._taking_over()

    @contextmanager
    def _taking_over(self) -> Iterator[None]:
        """A check may ask for the solution's values, so one workspace can interrupt another."""
        outer = self._host.active
        outer._hand_over(self)
        try:
            yield
        finally:
            self._hand_over(outer)

    def _hand_over(self, other: "SandboxWorkspace") -> None:
        process, host = self._process, self._host
        self._directory = process.hygiene.move(other._folder, other._files, other._directory)
        # A data file may be a module, and differ between variants under one name.
        if self._modules or self._folder in sys.path_importer_cache:
            self._modules = _take_modules(self._folder, self._modules)
        sys.modules.update(other._modules, __main__=other._main)
        linecache.cache.update(other._lines)  # Other runs have cells of the same names.
        process.shell.user_module, process.shell.user_ns = other._main, other.namespace
        if other._shadows:
            other._shadows.install()
        process.units.prefix, host.active = other._prefix, other


def _listing(*folders: str) -> Listing:
    walk = itertools.chain.from_iterable(map(os.walk, folders))
    paths = (f"{parent}/{name}" for parent, inner, files in walk for name in (*inner, *files))
    return {path: signature(os.lstat(path)) for path in paths}


def _remove(folder: str) -> None:
    try:
        os.rmdir(folder)  # most are empty
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)


def _settings() -> list[object]:
    """Those that say how many digits are worked out or shown."""
    pandas = sys.modules.get("pandas")
    digits = pandas and pandas.get_option("display.precision")
    return [decimal.getcontext().prec, np.get_printoptions(), digits]


def _take_modules(folder: str, known: Mapping[str, ModuleType]) -> dict[str, ModuleType]:
    """Remove from Python's list, and return, the modules that were imported from `folder`."""
    here = {name.removesuffix(".py") for name in os.listdir(folder)}
    tops = {n for n in here & sys.modules.keys() if n in known or _is_from(sys.modules[n], folder)}
    found = [name for name in sys.modules if name.partition(".")[0] in tops] if tops else []
    return {name: sys.modules.pop(name) for name in found}


def _is_from(module: ModuleType, folder: str) -> bool:
    if file := getattr(module, "__file__", None):
        return file.startswith(folder)
    # A package with no __init__.py. Its own path follows sys.path, which has already moved on.
    inner = (m for name, m in sys.modules.items() if name.startswith(f"{module.__name__}."))
    return any((getattr(each, "__file__", "") or "").startswith(folder) for each in inner)
