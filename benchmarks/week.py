"""A tutor's whole week beside stock otter, and plain functions beside pytest, in one run.

    python -m benchmarks.week [--only week|pytest] [--students N]

Every time is of whole commands, start-up included. Run it on an otherwise idle machine.
"""

import json
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from random import Random

from benchmarks.harness import Goals, SimulatedClass, grader, run_cases
from benchmarks.speed import WORKSHOP, StockOtter
from tests.authors import write_question

FUNCTIONS = {
    "spread": ("max(values) - min(values)", "max(values)"),
    "total_size": ("sum(abs(each) for each in values)", "sum(values)"),
    "evens": ("[each for each in values if each % 2 == 0]", "values[::2]"),
}
"""What each returns, and a slip."""
INPUTS = [[3], [3, 8], [-7, 2, 2], [5, -4, 0, 11, 6], [-1, -9, -20, 14, 7, 7, 30]]
QUESTION = f"""
from grader import Question, call, function

calls = lambda v, rng: [call(each) for each in {INPUTS}]
question = Question(parts=[function(name, calls=calls) for name in {list(FUNCTIONS)}])
"""


def week(scratch: Path, goals: Goals, students: int | None) -> None:
    group = SimulatedClass.enrol(scratch / "week", WORKSHOP, students or 400)
    root, size = group.root, len(group.ids)
    timed = {"build": grader(root, "build", WORKSHOP, cores=2)}
    group.submit()
    # The machine's speed drifts, so otter is timed between the stages too.
    otter = StockOtter(group)
    samples = [otter.warm()]
    for name, *options in (("grade", "work"), ("feedback",), ("report", "-o", "report.html")):
        timed[name] = grader(root, name, WORKSHOP, *options, cores=2)
        samples.append(otter.warm())
    warm = statistics.mean(samples)
    otter.must_agree_with(grader(root, "marks", WORKSHOP, "--json").output)
    again = {name: grader(root, name, WORKSHOP, cores=2) for name in ("build", "feedback")}
    for name, stage in timed.items():
        repeat = f"; {again[name].seconds:.1f} s with nothing changed" if name in again else ""
        print(f"{name}: {stage.seconds:.1f} s, {stage.all_cpu:.1f} s of processor time{repeat}")
    total = sum(stage.seconds for stage in timed.values())
    print(f"{size} students of {WORKSHOP}: {total:.0f} s. Warm otter: {warm:.2f} s for each")
    goals.at_least("times warm otter's grading alone", warm * size / total, 12)
    share = timed["grade"].own_cpu / timed["grade"].all_cpu
    goals.at_most("the coordinator's share of grading's processor time", share, 0.08)


def written(slips: set[str], mark: str = "") -> str:
    return "\n".join(
        f"def {name}(values):\n    return {bodies[name in slips]}{mark}\n"
        for name, bodies in FUNCTIONS.items()
    )


def lecturers_tests() -> str:
    """One test for each function, on the same inputs."""
    right: dict[str, object] = {}
    exec(written(set()), right)
    lines = ["import work"]
    for name in FUNCTIONS:
        calls = [f"{name}({each})" for each in INPUTS]
        lines += [
            f"def test_{name}():",
            *(f"    assert work.{c} == {eval(c, right)}" for c in calls),
        ]
    return "\n".join(lines)


def by_pytest(work: Path, scratch: Path) -> int:
    """How many tests pass, in one process with no plug-ins and no sandbox."""
    (scratch / "work.py").write_bytes(work.read_bytes())
    options = ["-q", "--tb=no", "-rp", "-p", "no:cacheprovider", "test_work.py"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options],
        cwd=scratch,
        capture_output=True,
        env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"},
    )
    return done.stdout.count(b"PASSED")


def pytest(scratch: Path, goals: Goals, students: int | None) -> None:
    group = replace(SimulatedClass.enrol(scratch / "plain", "", students or 300), name="plain")
    write_question(group.root, "plain", "# %%\n" + written(set(), "  # SOLUTION"), QUESTION)
    grader(group.root, "build", "plain")
    (group.root / "work").mkdir()
    rng, files = Random(1), [group.root / "work" / f"{student}.py" for student in group.ids]
    for file in files:
        slips = {name for name in FUNCTIONS if rng.random() < 0.25}
        file.write_text(f"# {file.stem}\n{written(slips)}", encoding="utf-8")
    ours = group.grade("--jobs", 1)
    (by_hand := scratch / "by-hand").mkdir()
    (by_hand / "test_work.py").write_text(lecturers_tests(), encoding="utf-8")
    started = time.perf_counter()
    passed = {file.stem: by_pytest(file, by_hand) for file in files}
    theirs = time.perf_counter() - started
    print(
        f"Plain functions, {len(files)} students, one at a time: grader {ours.seconds:.1f} s, "
        f"pytest {theirs:.1f} s ({theirs / ours.seconds:.1f} times)"
    )
    differing = sum(mark["auto"] != passed[mark["student"]] for mark in json.loads(ours.output))
    goals.at_most("students whose marks differ", differing, 0)


if __name__ == "__main__":
    run_cases(__doc__, week, pytest)
