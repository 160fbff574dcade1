"""Undoing what one statement does to the whole process, so that it cannot cost other parts."""

import ast
import builtins
import os
import sys
import warnings
from collections.abc import Iterable
from contextlib import suppress
from os import chdir, getcwd
from signal import ITIMER_REAL, setitimer
from sys import getrecursionlimit, setprofile, setrecursionlimit, settrace
from types import ModuleType
from typing import Any, TextIO

from numpy import geterr, seterr

_RECURSION_LIMIT = 3000  # as in a notebook, where the completer raises it

Member = tuple[ModuleType, str, Any]


class Hygiene:
    def __init__(self, work: str, files: Iterable[str]) -> None:
        self._work = self._directory = work
        self._supplied: Iterable[str] = {name.partition("/")[0] for name in files}
        self._builtins = dict(vars(builtins))
        self._live_builtins = vars(builtins)
        self._float_errors = geterr()
        warnings.simplefilter("ignore")
        self._filters = list(warnings.filters)
        self._sinks = _open_sink(), _open_sink()  # two, as probes listen to stdout alone
        sys.argv = ["submission.py"]
        sys.path.insert(0, work)
        self.after_unit()

    def move(self, work: str, files: Iterable[str], directory: str) -> str:
        """Work in another scratch folder from now on. Returns the directory that was left."""
        left = self._directory
        sys.path[:] = [work if entry == self._work else entry for entry in sys.path]
        self._work, self._supplied = work, files  # not a copy, as more may be furnished
        try:
            chdir(directory)
        except OSError:
            chdir(directory := work)
        self._directory = directory
        return left

    def after_unit(self) -> None:
        """Put back what the runner itself relies on."""
        self._live_builtins.update(self._builtins)
        if getrecursionlimit() < _RECURSION_LIMIT:
            setrecursionlimit(_RECURSION_LIMIT)
        settrace(None)
        setprofile(None)
        try:
            directory = getcwd()
        except OSError:
            directory = ""
        if directory != self._directory:
            self._follow(directory)

    def before_check(self) -> None:
        try:
            for sink in self._sinks:
                sink.flush()
        except (OSError, ValueError):
            self._sinks = _open_sink(), _open_sink()
        sys.stdout, sys.stderr = self._sinks
        setitimer(ITIMER_REAL, 0)

    def close(self) -> None:
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        for sink in self._sinks:
            with suppress(OSError):
                sink.close()

    def before_cell(self) -> None:
        """Strict arithmetic and warnings last for their own cell and the checks right after it."""
        self.before_check()
        seterr(**self._float_errors)
        if warnings.filters != self._filters:
            warnings.resetwarnings()
            warnings.filters[:] = self._filters  # type: ignore[index]

    def _follow(self, directory: str) -> None:
        """Data files are read by bare name, so they follow a move within the scratch folder."""
        with suppress(OSError):
            if not f"{directory}/".startswith(f"{self._work}/"):
                os.makedirs(self._work, exist_ok=True)
                chdir(directory := self._work)
            self._directory = directory
            for name in self._supplied:
                if directory != self._work and not os.path.lexists(name):
                    os.symlink(f"{self._work}/{name}", name)


def _open_sink() -> TextIO:
    # A cell's output earns nothing, so none is kept and no amount of it can cost a mark.
    return open(os.devnull, "w", encoding="utf-8", errors="replace")


def functions_at_risk(node: ast.stmt, namespace: dict[str, Any]) -> list[Member]:
    """The library functions that a statement such as `np.random.seed = 0` would overwrite."""
    members = []
    for target in node.targets if isinstance(node, ast.Assign) else ():
        if isinstance(target, ast.Attribute) and (module := _module(target.value, namespace)):
            members.append((module, target.attr, vars(module).get(target.attr)))
    return [member for member in members if callable(member[2])]


def restore_functions(members: list[Member]) -> None:
    for module, name, function in members:
        if not callable(vars(module).get(name)):
            setattr(module, name, function)


def _module(node: ast.expr, namespace: dict[str, Any]) -> ModuleType | None:
    found = None
    if isinstance(node, ast.Name):
        found = namespace.get(node.id)
    elif isinstance(node, ast.Attribute) and (parent := _module(node.value, namespace)):
        found = vars(parent).get(node.attr)
    return found if isinstance(found, ModuleType) else None
