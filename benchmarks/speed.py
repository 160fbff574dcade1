"""The fast engine beside stock otter and the floor, in one run, with one worker each.

    python -m benchmarks.speed [--only small|workshop|cores|batch] [--students N]

The fast engine's time is the whole `grader grade` command over the class, start-up and intake
included, with the sandbox on and no result cached. Otter gets the same notebooks, each with its
own autograder.zip. Run it on an otherwise idle machine.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import SMALL, Goals, SimulatedClass, grader, run_cases
from grader.course.cells import Worksheet
from tests.authoring.content.dp_work import PANDAS_MECHANISMS

WORKSHOP = "dp-workshop"
OTTER_SAMPLE = 6
ROUNDS = 5
"""A virtual machine's speed drifts by more than the margin, so one round settles nothing."""
WARM_OTTER = """
import json, sys, time
from otter.api import grade_submission

runs = []
for notebook, tests in json.loads(sys.argv[1]):
    started = time.perf_counter()
    total = grade_submission(notebook, tests, quiet=True).total
    runs.append((time.perf_counter() - started, total))
print(json.dumps(runs))
"""


class StockOtter:
    """Otter on the first few notebooks of a class, each with its own autograder.zip."""

    def __init__(self, group: SimulatedClass, folder: str = "work") -> None:
        self._ids = group.ids[: OTTER_SAMPLE + 1]
        grader(group.root, "build", group.name, "--staff", *(f"--student={s}" for s in self._ids))
        work, staff = group.root / folder, group.root / "build" / group.name / "staff"
        self._pairs = [(f"{work / s}.ipynb", f"{staff / s}/autograder.zip") for s in self._ids]
        self._totals: list[tuple[str, float]] = []

    def warm(self) -> float:
        """Seconds for a submission in `grade_submission`, once its libraries are loaded."""
        runs = json.loads(self._python("-c", WARM_OTTER, json.dumps(self._pairs)).splitlines()[-1])
        self._totals += zip(self._ids, (total for _, total in runs), strict=True)
        return statistics.mean(seconds for seconds, _ in runs[1:])

    def cold(self) -> float:
        """Seconds for a submission in `otter run`."""
        started = time.perf_counter()
        for notebook, tests in self._pairs[1:4]:
            self._python("-m", "otter", "run", notebook, "-a", tests)
        return (time.perf_counter() - started) / 3

    def must_agree_with(self, marks: str) -> None:
        ours = {mark["student"]: mark["auto"] for mark in json.loads(marks)}
        for student, total in self._totals:
            if abs(total - ours[student]) > 1e-6:
                raise SystemExit(f"{student}: otter gives {total}, and grader {ours[student]}.")

    @staticmethod
    def _python(*arguments: str) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            command = [sys.executable, *arguments]
            return subprocess.run(command, cwd=scratch, check=True, capture_output=True).stdout


def side_by_side(
    title: str, group: SimulatedClass, floors: list[float], rounds: int = ROUNDS
) -> tuple[float, float, float]:
    """Seconds for a submission in the median round: fast engine, warm otter, floor."""
    otter, floor, measured = StockOtter(group), statistics.mean(floors), []
    for _ in range(rounds):
        timed, warm = group.grade("--jobs", 1), otter.warm()
        otter.must_agree_with(timed.output)
        fast, busy = timed.seconds / len(group.ids), timed.all_cpu / len(group.ids)
        measured.append((warm / fast, fast, warm))
        print(
            f"{title}, {len(group.ids)} students. Seconds each: fast engine {fast:.4f} (processor "
            f"time {busy:.4f}), warm otter {warm:.2f} ({warm / fast:.1f} times)",
            flush=True,
        )
    print(f"Seconds each: otter run {otter.cold():.2f}, floor {floor:.4f}", flush=True)
    _, fast, warm = statistics.median_low(measured)
    return fast, warm, floor


def built(scratch: Path, name: str, size: int) -> SimulatedClass:
    group = SimulatedClass.enrol(Path(tempfile.mkdtemp(dir=scratch)), name, size)
    grader(group.root, "build", name)
    return group


def in_pandas(worksheet: Worksheet) -> Worksheet:
    """The solved worksheet, with each mechanism written again in pandas."""
    again = {name: f"\nimport pandas as pd\n{code}" for name, code in PANDAS_MECHANISMS.items()}
    cells = (
        replace(cell, solved=cell.solved + again.get(cell.question, "")) if cell.tests else cell
        for cell in worksheet.cells
    )
    return replace(worksheet, cells=tuple(cells))


def small(scratch: Path, goals: Goals, students: int | None) -> None:
    group = built(scratch, SMALL, students or 300)
    fast, warm, _ = side_by_side("Three small questions", group, group.submit())
    goals.at_least("times warm otter", warm / fast, 120)


def workshop(scratch: Path, goals: Goals, students: int | None) -> None:
    group = built(scratch, WORKSHOP, students or 100)
    fast, warm, floor = side_by_side(WORKSHOP, group, group.submit())
    goals.at_least("times warm otter", warm / fast, 22)
    goals.at_most("seconds each, against twice the floor plus 0.1", fast, 2 * floor + 0.1)
    group = built(scratch, WORKSHOP, 20)
    floors = group.submit(rewrite=in_pandas)
    side_by_side(f"{WORKSHOP} with mechanisms in pandas", group, floors, rounds=1)


def cores(scratch: Path, goals: Goals, students: int | None) -> None:
    group = built(scratch, WORKSHOP, students or 200)
    group.submit()
    ratios = []
    for _ in range(ROUNDS):
        one, two = group.grade(cores=1).seconds, group.grade(cores=2).seconds
        ratios.append(one / two)
        print(
            f"{WORKSHOP}, {len(group.ids)} students: {one:.1f} s on one core, {two:.1f} s on two "
            f"({one / two:.2f} times)",
            flush=True,
        )
    goals.at_least("median throughput on two cores over one", statistics.median(ratios), 1.7)


def batch(scratch: Path, goals: Goals, students: int | None) -> None:
    each = {}
    for size in (students or 200, 10 * (students or 200)):
        group = built(scratch, SMALL, size)
        group.submit()
        timed = group.grade()
        each[size] = timed.seconds / size
        print(f"Three small questions, {size} students, all cores: {each[size]:.4f} s each")
    fewer, more = each.values()
    goals.at_most("cost of each in the larger class over the smaller", more / fewer, 1.15)
    goals.at_most("peak MB of the coordinating process", timed.peak_mb, 500)


if __name__ == "__main__":
    run_cases(__doc__, small, workshop, cores, batch)
