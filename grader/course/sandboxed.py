"""Doing in the sandbox whatever runs an assignment's solutions, named mistakes or checks."""

import dataclasses
import importlib
import os
import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from grader.checks.judge import hosts
from grader.course.assignment import Assignment
from grader.course.bundled import PACKAGE
from grader.sandbox.platforms import has_sandbox

T = TypeVar("T")
_IMPORT = re.compile(r"^[ \t]*(?:import|from)[ \t]+([A-Za-z_][\w.]*)", re.MULTILINE)
_LAB = re.compile(r'^# ?%%.*"lab".*\n(?:(?!# ?%%).*\n?)*', re.MULTILINE)
_OWN_MB = 512


def runs_here() -> bool:
    """Whether this process is the one to run an author's code. Windows has no sandbox."""
    return hosts.is_sandboxed() or not has_sandbox()


def in_sandbox(
    assignment: Assignment,
    function: Callable[..., T],
    *args: Any,
    papers: int = 1,
    shares: bool = False,
    leaves_nothing: bool = False,
) -> T:
    """`function(*args)`, for a function of ours. It may hold so many `papers` at once.

    The arguments are copied in, and the result is copied out: see `tasks.run_task`. A process that
    has run a solution takes another task only if it is known that this `leaves_nothing` behind, or
    if the task `shares` it and finds that out itself.
    """
    if runs_here():
        return function(*args)
    from grader.sandbox import tasks

    # A student's limits hold for one run. A task keeps a solution alive beside other runs.
    limits, runs = assignment.config.limits, 2 * papers
    limits = dataclasses.replace(
        limits,
        memory_mb=runs * limits.memory_mb + _OWN_MB,
        disk_mb=runs * limits.disk_mb + _OWN_MB,
    )
    warm_up = partial(_load, assignment.whole, function.__module__)
    call = partial(_hosted, function, args, leaves_nothing)
    return tasks.run_task(call, warm_up, _readable(assignment), limits, shares or leaves_nothing)


def get_ready(assignment: Assignment, function: Callable[..., Any]) -> None:
    """Have the sandbox load the assignment while this process does something else."""
    if not runs_here():
        from grader.sandbox import tasks

        tasks.get_ready(partial(_load, assignment, function.__module__))


def _hosted(function: Callable[..., T], args: tuple[Any, ...], keep: bool, host: hosts.Host) -> T:
    hosts.enter_sandbox(host)
    host.is_kept |= keep
    return function(*args)


def _load(assignment: Assignment, module: str) -> None:
    """In the warm process, so that no task waits for a library that a solution imports."""
    from grader.sandbox.inside import libraries

    importlib.import_module(module)
    sources = (_LAB.sub("", question.template.source) for question in assignment.questions)
    names = {name for source in sources for name in _IMPORT.findall(source)}
    libraries.load(n for n in sorted(names) if n.partition(".")[0] not in sys.stdlib_module_names)
    if "pandas" in sys.modules:
        importlib.import_module("grader.checks.answers.compare.tables")
    if strategies := sys.modules.get("hypothesis.strategies"):
        sys.modules["hypothesis.configuration"].set_hypothesis_home_dir(os.devnull)  # no cache
        strategies.text().validate()  # It lists every character first, which takes a second.


def _readable(assignment: Assignment) -> list[str]:
    """This package, the declared libraries, and the course without its secret and gradebook."""
    from grader.sandbox.inside.libraries import locate

    course = [each.path for each in os.scandir(assignment.bank.parent) if each.name[0] != "."]
    return [str(PACKAGE), *locate(assignment.config.libraries), *course]
