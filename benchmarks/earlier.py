"""This checkout beside an earlier one, in one run.

    python -m benchmarks.earlier PATH_OF_THE_EARLIER_CHECKOUT [--only grade|heavy|demo]

`grade` gives both the earlier checkout's questions, one secret and the same notebooks. `heavy`
builds credit-audit, and `demo` runs the demo, each as its checkout has it. The two take turns, for
several rounds. Times include start-up. Run it on an otherwise idle machine.
"""

import argparse
import json
import shutil
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import CHECKOUT, Goals, SimulatedClass, grader
from grader.authoring.demo.classroom import roster_text, student_ids


def enrolled(root: Path, name: str, size: int, checkout: Path) -> SimulatedClass:
    group = SimulatedClass(root, name, student_ids(size), checkout)
    grader(root.parent, "init", root, checkout=checkout)
    (root / "roster.csv").write_text(roster_text(student_ids(size)), encoding="utf-8")
    grader(root, "roster", "roster.csv", checkout=checkout)
    return group


def build_seconds(*groups: SimulatedClass) -> list[float]:
    built = [grader(g.root, "build", g.name, checkout=g.checkout).seconds for g in groups]
    print(f"Build {groups[0].name}: {built[0]:.1f} s earlier, {built[1]:.1f} s now", flush=True)
    return built


def grade(scratch: Path, goals: Goals, options: argparse.Namespace) -> None:
    old = enrolled(scratch / "old", options.assignment, options.students or 100, options.earlier)
    new = replace(old, root=scratch / "new", checkout=CHECKOUT)
    shutil.copytree(old.root, new.root)
    build_seconds(old, new)
    new.submit()
    shutil.copytree(new.root / "work", old.root / "work")
    for title, jobs in (("all cores", []), ("--jobs 1", ["--jobs", 1])):
        ratios = []
        for _ in range(options.rounds):
            before, now = old.grade(*jobs), new.grade(*jobs)
            ratios.append(now.seconds / before.seconds)
            print(f"Grade, {title}: {before.seconds:.1f} s earlier, {now.seconds:.1f} s now")
        goals.at_most(f"median time over the earlier's, {title}", statistics.median(ratios), 1)
    marks = ([mark["auto"] for mark in json.loads(each.output)] for each in (before, now))
    differing = sum(one != other for one, other in zip(*marks, strict=True))
    goals.at_most("students whose marks differ", differing, 0)


def heavy(scratch: Path, goals: Goals, options: argparse.Namespace) -> None:
    size = options.students or 20
    ratios = []
    for turn in range(options.rounds):
        before, now = build_seconds(
            enrolled(scratch / f"old-heavy-{turn}", "credit-audit", size, options.earlier),
            enrolled(scratch / f"new-heavy-{turn}", "credit-audit", size, CHECKOUT),
        )
        ratios.append(before / now)
    goals.at_least("median times as fast", statistics.median(ratios), 3)


def demo(scratch: Path, goals: Goals, options: argparse.Namespace) -> None:
    ratios = []
    for turn in range(options.rounds):
        before = grader(scratch, "demo", f"old-demo-{turn}", checkout=options.earlier).seconds
        now = grader(scratch, "demo", f"new-demo-{turn}").seconds
        print(f"The demo: {before:.1f} s earlier, {now:.1f} s now", flush=True)
        ratios.append(before / now)
    goals.at_least("median times as fast", statistics.median(ratios), 3)


def main() -> None:
    cases = {case.__name__: case for case in (grade, heavy, demo)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=lambda text: Path(text).resolve())
    parser.add_argument("--only", choices=list(cases), action="append")
    parser.add_argument("--assignment", default="dp-workshop")
    parser.add_argument("--students", type=int, help="In place of each case's own class size.")
    parser.add_argument("--rounds", type=int, default=3)
    options, goals = parser.parse_args(), Goals()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only or cases:
            cases[name](Path(scratch), goals, options)
    goals.exit()


if __name__ == "__main__":
    main()
