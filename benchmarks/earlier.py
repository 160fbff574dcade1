"""This checkout beside an earlier one, on the same class, in alternating rounds.

    python -m benchmarks.earlier PATH_OF_THE_EARLIER_CHECKOUT [--students N] [--rounds N]

Both use the earlier checkout's questions and one secret. Each builds its own answer keys, and
then grades the same notebooks. Times include start-up. Run it on an otherwise idle machine.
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=lambda text: Path(text).resolve())
    parser.add_argument("--assignment", default="dp-workshop")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    options, goals = parser.parse_args(), Goals()
    with tempfile.TemporaryDirectory() as scratch:
        ids = student_ids(options.students)
        old = SimulatedClass(Path(scratch, "old"), options.assignment, ids, options.earlier)
        new = replace(old, root=Path(scratch, "new"), checkout=CHECKOUT)
        grader(Path(scratch), "init", old.root, checkout=old.checkout)
        (old.root / "roster.csv").write_text(roster_text(ids), encoding="utf-8")
        grader(old.root, "roster", "roster.csv", checkout=old.checkout)
        shutil.copytree(old.root, new.root)
        built = [grader(g.root, "build", g.name, checkout=g.checkout).seconds for g in (old, new)]
        print("Build: {:.1f} s earlier, {:.1f} s now".format(*built), flush=True)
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
    goals.exit()


if __name__ == "__main__":
    main()
