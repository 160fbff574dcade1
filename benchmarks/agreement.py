"""Both engines on the same simulated submissions, every answer type's examples under otter, and
`grader otter` beside `otter run`.

python -m benchmarks.agreement [--students 200] [--assignment dp-workshop]
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.harness import Goals, SimulatedClass, grader
from tests.checks.answers.examples import misgraded
from tests.conftest import make_course
from tests.grading.otter.masters import SOLUTIONS, answered, assign, stock_score

HABITS = [
    "",
    "%matplotlib inline\n",
    "%%time\n",
    "!echo hello\n",
    "oops\n",
    "import sys; sys.exit()\n",
    "input()\n",
    "def broken(:\n",
    "import asyncio\nawait asyncio.sleep(0)\ndisplay(1)\n",
]


def engines(scratch: Path, name: str, size: int, goals: Goals) -> None:
    group = SimulatedClass.enrol(scratch / "course", name, size)
    grader(group.root, "build", name)
    group.submit(slips=0.5, gaps=0.05)
    otter, fast = (  # in this order, since otter replaces no result
        {
            (mark["student"], part): (result["status"], result["score"])
            for mark in json.loads(group.grade("--engine", engine).output)
            for part, result in mark["parts"].items()
        }
        for engine in ("otter", "fast")
    )
    print(f"{name}, {size} submissions: {dict(Counter(status for status, _ in fast.values()))}")
    differing = [key for key in fast if fast[key] != otter[key]]
    for key in differing:
        print(f"  {key}: fast {fast[key]}, otter {otter[key]}")
    goals.at_most(f"parts of {len(fast)} whose status or score differs", len(differing), 0)


def existing_assignments(scratch: Path, goals: Goals) -> None:
    for ok_format in (True, False):
        folder = scratch / f"ok-format-{ok_format}"
        autograder, handout = assign(
            folder, ok_format, "" if ok_format else "  points_possible: 10"
        )
        (folder / "in").mkdir()
        for number, habit in enumerate(HABITS):
            answers = [habit + SOLUTIONS[0], *SOLUTIONS[1:]]
            (folder / f"in/{number}.ipynb").write_text(answered(handout, answers))
        grades = json.loads(grader(folder, "otter", autograder, "in", "--json").output)
        ours = [grade["score"] for grade in grades]
        stock = [stock_score(folder / "in" / grade["file"], autograder, folder) for grade in grades]
        print(f"ok_format={ok_format}: grader otter {ours}, otter run {stock}")
        goals.at_most(
            "scores that differ", sum(a != b for a, b in zip(ours, stock, strict=True)), 0
        )


def answer_types(scratch: Path, goals: Goals) -> None:
    faults = misgraded(make_course(scratch / "examples"), "otter")
    print(*faults, sep="\n")
    goals.at_most("answer types' examples that get another status under otter", len(faults), 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--assignment", default="dp-workshop")
    options, goals = parser.parse_args(), Goals()
    with tempfile.TemporaryDirectory() as scratch:
        answer_types(Path(scratch), goals)
        existing_assignments(Path(scratch), goals)
        engines(Path(scratch), options.assignment, options.students, goals)
    goals.exit()


if __name__ == "__main__":
    main()
