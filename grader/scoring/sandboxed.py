"""Stock otter on one submission, inside the sandbox."""

import json
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.runner.job import Limits
from grader.runner.program import ProgramRunner
from grader.scoring import driver

SUBMISSION = "autograder/submission"


@dataclass(frozen=True)
class OtterRun:
    problem: str = ""
    """Why there is no score. Otter itself would often report that as 0."""
    tests: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Score and possible, by test file."""
    scaled: float | None = None
    """The score after `points_possible` and `score_threshold`, where either is set."""
    absent: Sequence[str] = ()
    """Modules that the submission could not import."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    seconds: float = 0.0


def run_otter(
    runner: ProgramRunner,
    autograder: Mapping[str, bytes],
    submission: Mapping[str, bytes],
    limits: Limits,
    *,
    kernel: bool,
    collect: Sequence[str] = (),
) -> OtterRun:
    """`collect` names files to bring back from the submission's folder."""
    files = {
        "run_otter.py": Path(driver.__file__).read_bytes(),
        "autograder/submission_metadata.json": b"{}",
        **{f"autograder/source/{name}": content for name, content in autograder.items()},
        **{f"{SUBMISSION}/{name}": content for name, content in submission.items()},
    }
    wanted = {f"{SUBMISSION}/{name}": name for name in collect}
    command = [sys.executable, "run_otter.py", *["--kernel"] * kernel]
    ran = runner.run(command, files, limits, collect=[driver.SUMMARY, *wanted])
    if ran.fault:
        return OtterRun(ran.fault)
    if ran.stopped:
        return OtterRun(f"it was stopped: {ran.stopped.message}")
    try:
        summary = json.loads(ran.files[driver.SUMMARY])
        if "error" in summary:
            return OtterRun(" ".join(str(summary["error"]).split())[:500])
        return OtterRun(
            tests={str(n): (_finite(s), _finite(p)) for n, (s, p) in summary["tests"].items()},
            scaled=None if summary["scaled"] is None else _finite(summary["scaled"]),
            absent=[str(name)[:80] for name in summary["absent"]],
            files={name: ran.files[path] for path, name in wanted.items() if path in ran.files},
            seconds=ran.seconds,
        )
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        last = ran.output.strip().rpartition("\n")[2][:200]
        return OtterRun(f"Python ended with status {ran.exit_code} and no results. {last}".strip())


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return float(value)
