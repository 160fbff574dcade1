"""A pool of 3 from 6 over a simulated class: `python -m benchmarks.pools [STUDENTS]`."""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.harness import SMALL, Goals, SimulatedClass, grader
from grader.authoring.demo.classroom import roster_text, student_ids

QUESTION = """from grader import Question, number

question = Question(
    draw=lambda rng: {{"n": int(rng.integers(100, 10**6))}}, parts=[number("{name}", points=2)]
)
"""
SOLUTION = """# %% [markdown]
# Multiply {{{{ n }}}} by {factor}.

# %%
{name} = {{{{ n }}}} * {factor}  # SOLUTION
"""


def set_pool(root: Path, size: int) -> None:
    names = [f"times_{factor}" for factor in range(2, size + 2)]
    for factor, name in enumerate(names, 2):
        folder = root / "solutions" / "drill" / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "question.py").write_text(QUESTION.format(name=name), "utf-8")
        (folder / "solution.py.j2").write_text(SOLUTION.format(name=name, factor=factor), "utf-8")
    settings = f"[pools.drill]\ndraw = 3\nquestions = {json.dumps(names)}\n"
    (root / "assignments" / SMALL / "assignment.toml").write_text(settings, "utf-8")


def marks_in(root: Path) -> dict[str, Any]:
    return {m["student"]: m for m in json.loads(grader(root, "marks", SMALL, "--json").output)}


def main(size: int) -> None:
    goals = Goals()
    with tempfile.TemporaryDirectory() as scratch:
        group = SimulatedClass.enrol(root := Path(scratch, "course"), SMALL, size)
        set_pool(root, 6)
        grader(root, "build", SMALL)
        group.submit(slips=0, gaps=0)
        grader(root, "grade", SMALL, "work")
        before = marks_in(root)
        counts = Counter(part for mark in before.values() for part in mark["parts"])
        hands = Counter(tuple(mark["parts"]) for mark in before.values())
        print(f"Students with each question: {sorted(counts.values())}")
        print(f"Students with each of {len(hands)} sets: {sorted(hands.values())}")
        goals.at_most(
            "widest gap between questions", max(counts.values()) - min(counts.values()), 1
        )
        full = sum((m["total"], m["possible"]) == (6, 6) for m in before.values())
        goals.at_least("right work with 6 out of 6", full, size)

        set_pool(root, 7)
        (root / "roster.csv").write_text(roster_text([*student_ids(size), "joiner"]), "utf-8")
        grader(root, "roster", "roster.csv")
        grader(root, "build", SMALL)
        with (root / "assignments" / SMALL / "assignment.toml").open("a") as settings:
            settings.write("[limits]\npart_seconds = 21\n")  # So that no stored result serves.
        print(grader(root, "regrade", SMALL).output.strip())
        grader(root, "backup", "../term.zip")
        grader(root.parent, "restore", "term.zip", "again")
        after = marks_in(root.parent / "again")
        goals.at_least("questions of the late joiner", len(after.pop("joiner")["parts"]), 3)
        changed = sum(after[student] != before[student] for student in before)
        goals.at_most("changed by a larger pool, a joiner, a regrade and a backup", changed, 0)
    goals.exit()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
