"""How many real wrong programs get a proven hint from `grader feedback --hints`, and at what cost.

The data is that of `benchmarks.refactory`. Seeded random calls are added to the course's tests.
"""

import argparse
import json
import resource
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random

from benchmarks.harness import Goals, grader
from benchmarks.refactory import Exercise, make_course, read_exercise

MORE_CALLS = 60


def _numbers(rng: Random) -> list[int]:
    spread = rng.choice((3, 10, 100))
    return [rng.randint(-spread, spread) for _ in range(rng.randint(0, 10))]


def _search(rng: Random) -> str:
    items = sorted(_numbers(rng))
    sought = rng.choice([*items, 0]) + rng.choice((-1, 0, 0, 1, 200, -200))
    return f"search({sought}, {rng.choice((list, tuple))(items)})"


def _top_k(rng: Random) -> str:
    items = _numbers(rng)
    return f"top_k({items}, {rng.randint(0, len(items))})"


CALLS: dict[int, Callable[[Random], str]] = {
    1: _search,
    3: lambda rng: f"remove_extras({_numbers(rng)})",
    5: _top_k,
}


def thorough(checkout: Path, number: int, sample: int | None) -> Exercise:
    """Only the programs labelled wrong, or a seeded sample of them."""
    exercise, rng = read_exercise(checkout, number, None), Random(number)
    more = [(CALLS[number](rng), "") for _ in range(MORE_CALLS * (number in CALLS))]
    wrong = [program for program in exercise.programs if program[0] == "wrong"]
    wrong = rng.sample(wrong, min(sample, len(wrong))) if sample else wrong
    return replace(exercise, tests=[*exercise.tests, *more], programs=wrong)


def processor_seconds() -> float:
    """Of every command so far, with its workers and sandboxes."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(exercise: Exercise, root: Path, jobs: int) -> tuple[int, int, float]:
    """How many programs are wrong, how many got a hint on each wrong part, and the seconds."""
    make_course(root, exercise)
    grader(root, "roster", "roster.csv")
    grader(root, "build", "real")
    grader(root, "grade", "real", "work", "--jobs", jobs)
    before = processor_seconds()
    grader(root, "feedback", "real", "--hints", "--jobs", jobs)
    seconds = processor_seconds() - before
    marks = json.loads(grader(root, "marks", "real", "--json").output)
    wrong = [[p for p in mark["parts"].values() if p["status"] != "correct"] for mark in marks]
    wrong = list(filter(None, wrong))
    hinted = [parts for parts in wrong if all("hint_lines" in part for part in parts)]
    lines = Counter(len({n for part in parts for n in part["hint_lines"]}) for parts in hinted)
    print(
        f"{exercise.name}: {len(hinted)} of {len(wrong)} ({len(hinted) / len(wrong):.0%}), at "
        f"{seconds / len(wrong):.2f} s each. By count of lines: {dict(sorted(lines.items()))}",
        flush=True,
    )
    return len(wrong), len(hinted), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--questions", type=int, nargs="+", default=list(CALLS))
    parser.add_argument("--sample", type=int, help="take only so many programs of each question")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="make the courses in this new folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        exercises = (thorough(options.checkout, n, options.sample) for n in options.questions)
        rows = [measure(each, folder / each.name, options.jobs) for each in exercises]
    wrong, hinted, seconds = map(sum, zip(*rows, strict=True))
    goals = Goals()
    goals.at_least("share of wrong programs with a proven hint", hinted / wrong, 0.55)
    goals.at_most("processor seconds for each wrong program", seconds / wrong, 2)
    goals.exit()


if __name__ == "__main__":
    main()
