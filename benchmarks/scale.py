"""Build, grade, export and report for 10,000 simulated students, against 1,000.

python -m benchmarks.scale [--students 10000]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.harness import SMALL, Goals, SimulatedClass, Timed, grader


def stages(root: Path, size: int) -> dict[str, Timed]:
    group = SimulatedClass.enrol(root, SMALL, size)
    timed = {"build": grader(root, "build", SMALL)}
    group.submit()
    timed["grade"] = grader(root, "grade", SMALL, "work")
    timed["export"] = grader(root, "export", SMALL, "--lms", "csv", "-o", "m.csv", "--auto-only")
    timed["report"] = grader(root, "report", SMALL, "-o", "report.html")
    for name, stage in timed.items():
        print(
            f"{size:,} students, {name}: {stage.seconds:.1f} s, {stage.peak_mb:.0f} MB", flush=True
        )
    return timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=10_000)
    size, goals = parser.parse_args().students, Goals()
    with tempfile.TemporaryDirectory() as scratch:
        fewer, more = stages(Path(scratch, "a"), size // 10), stages(Path(scratch, "b"), size)
    for name, stage in more.items():
        ratio = stage.seconds / 10 / fewer[name].seconds
        goals.at_most(f"{name}, time for one student in the larger over the smaller", ratio, 1.2)
    goals.at_most("peak MB", max(stage.peak_mb for stage in more.values()), 1024)
    goals.exit()


if __name__ == "__main__":
    main()
