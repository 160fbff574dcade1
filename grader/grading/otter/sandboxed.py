"""Stock otter on one submission, inside the sandbox."""

import json
import math
import os
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from grader.checks.probes.observation import Failure
from grader.checks.probes.trouble import trouble_from_json
from grader.grading.otter import driver, watching
from grader.sandbox.confinement.paths import library_folders
from grader.sandbox.job import Limits

if TYPE_CHECKING:
    from grader.sandbox.program import ProgramRunner

SUBMISSION = "autograder/submission"
_PACKAGE = Path(driver.__file__).parents[2]
_PROGRAM = {
    "run_otter.py": "grading/otter/driver.py",
    "grader_watching.py": "grading/otter/watching.py",
    "grader_trouble.py": "checks/probes/trouble.py",
    "grader_figures.py": "checks/probes/open_figures.py",
    "grader_debuggers.py": "sandbox/inside/debuggers.py",
}


@dataclass(frozen=True)
class Noted:
    """An error that this machine may have caused, or one that ended otter's tests."""

    failure: Failure
    cell: str
    """The source of the cell that it ended, if it ended one."""
    in_test: bool


@dataclass(frozen=True)
class OtterRun:
    problem: str = ""
    """Why there is no score. Otter itself would often report that as 0."""
    tests: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Score and possible, by test file."""
    scaled: float | None = None
    """The score after `points_possible` and `score_threshold`, where either is set."""
    noted: Sequence[Noted] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    seconds: float = 0.0
    messages: Mapping[str, str] = field(default_factory=dict)
    """By test file, what otter says of the public cases that failed."""
    is_fault: bool = False
    """Whether the problem is the sandbox's."""


def run_otter(
    runner: "ProgramRunner",
    autograder: Mapping[str, bytes],
    submission: Mapping[str, bytes],
    limits: Limits,
    *,
    kernel: bool,
    collect: Sequence[str] = (),
    helpers: Collection[str] = (),
) -> OtterRun:
    """`collect` names files to bring back from the submission's folder.

    `helpers` are those of its notebooks and scripts that otter must not take for the work.
    """
    aside = {name for name in helpers if "/" not in name}
    files = {
        **{name: (_PACKAGE / file).read_bytes() for name, file in _PROGRAM.items()},
        "autograder/submission_metadata.json": b"{}",
        **{f"autograder/source/{name}": content for name, content in autograder.items()},
        **{
            f"{watching.HELPERS if name in aside else SUBMISSION}/{name}": content
            for name, content in submission.items()
        },
    }
    wanted = {f"{SUBMISSION}/{name}": name for name in collect}
    command = [sys.executable, "run_otter.py", *["--kernel"] * kernel]
    # A new interpreter with a scratch home would not find what `pip install --user` installed.
    elsewhere = [folder for folder in library_folders() if not folder.startswith(sys.prefix)]
    ran = runner.run(
        command,
        files,
        limits,
        collect=[driver.SUMMARY, watching.ERRORS, *wanted],
        environment={"PYTHONPATH": os.pathsep.join(elsewhere)},
    )
    if ran.fault:
        return OtterRun(ran.fault, is_fault=True)
    if ran.stopped:
        return OtterRun(f"it was stopped: {ran.stopped.message}")
    try:
        summary = json.loads(ran.files[driver.SUMMARY])
        noted = [_noted(line) for line in ran.files.get(watching.ERRORS, b"").splitlines()]
        if "error" in summary:
            return OtterRun(" ".join(str(summary["error"]).split())[:500], noted=noted)
        return OtterRun(
            tests={str(n): (_finite(s), _finite(p)) for n, (s, p) in summary["tests"].items()},
            scaled=None if summary["scaled"] is None else _finite(summary["scaled"]),
            messages={str(n): str(text)[:2000] for n, text in summary["messages"].items()},
            noted=noted,
            files={name: ran.files[path] for path, name in wanted.items() if path in ran.files},
            seconds=ran.seconds,
        )
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        last = ran.output.strip().rpartition("\n")[2][:200]
        return OtterRun(f"Python ended with status {ran.exit_code} and no results. {last}".strip())


def _noted(line: bytes) -> Noted:
    entry = json.loads(line)
    kind, message = str(entry["type"])[:100], str(entry["message"])[:500]
    failure = Failure(kind, message, trouble=trouble_from_json(entry["trouble"]))
    return Noted(failure, str(entry["cell"]), bool(entry["in_test"]))


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return float(value)
