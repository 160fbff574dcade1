"""Installing as users do, in environments of their own. Needs git and a package index.

    python -m benchmarks.installs

It runs the demo from a built wheel and from a local git URL; runs every bundled handout, untouched
and solved, in a kernel that has neither this package nor otter; and runs an autograder.zip under
stock otter without this package.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import CHECKOUT, Goals, grader
from grader.course.folder import Course

RUN_NOTEBOOK = """
import importlib.util, json, sys, nbformat
from nbclient import NotebookClient

assert not any(map(importlib.util.find_spec, ("grader", "otter")))
notebook = nbformat.read(sys.argv[1], as_version=4)
NotebookClient(notebook).execute()
print(json.dumps([cell.get("outputs") for cell in notebook.cells]))
"""


def run(*command: object, cwd: Path) -> str:
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return done.stdout


def environment(folder: Path, *requirements: object) -> Path:
    run(sys.executable, "-m", "venv", folder, cwd=folder.parent)
    run(folder / "bin/pip", "install", "--quiet", *requirements, cwd=folder.parent)
    return folder / "bin"


def demos(scratch: Path, goals: Goals) -> None:
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", scratch, CHECKOUT, cwd=scratch)
    sources = {"wheel": next(scratch.glob("*.whl")), "git": f"git+{CHECKOUT.as_uri()}"}
    for name, source in sources.items():
        command = environment(scratch / f"{name}-env", source) / "grader"
        run(command, "demo", f"{name}-demo", cwd=scratch)
        run(command, "doctor", cwd=scratch / f"{name}-demo")
        marks = json.loads(
            run(command, "marks", "dp-workshop", "--json", cwd=scratch / f"{name}-demo")
        )
        goals.at_least(
            f"demo from the {name}: the right student's marks",
            marks[0]["auto"],
            marks[0]["auto_possible"],
        )


def handouts(scratch: Path, goals: Goals) -> None:
    course = Course.create(scratch / "course")
    (course.root / "roster.csv").write_text("id,name,email\ns1,Simulated,s1@example.edu\n")
    grader(course.root, "roster", "roster.csv")
    assignments = [course.assignment(name) for name in course.assignment_names()]
    libraries = {name for each in assignments for name in each.distributions}
    student = environment(scratch / "student-env", "nbclient", "ipykernel", *libraries)
    stock = environment(
        scratch / "otter-env", "otter-grader[grading]~=7.0.0", "scipy", "sympy", *libraries
    )
    for assignment in assignments:
        name, built = assignment.name, course.root / "build" / assignment.name
        grader(course.root, "build", name, "--staff")
        solved = built / "staff/s1/solution.ipynb"
        for notebook in (built / f"students/s1/{name}.ipynb", solved):
            empty = Path(tempfile.mkdtemp(dir=scratch))
            (empty / "my work (2).ipynb").write_bytes(notebook.read_bytes())
            shown = run(student / "python", "-c", RUN_NOTEBOOK, "my work (2).ipynb", cwd=empty)
            unwanted = ("[todo]", "This lab") if notebook == solved else ("[ ok ]",)
            goals.at_most(f"{name}/{notebook.name}: {unwanted}", sum(map(shown.count, unwanted)), 0)
        run(stock / "otter", "run", solved, "-a", built / "staff/s1/autograder.zip", cwd=empty)
        tests = json.loads((empty / "results.json").read_text(encoding="utf-8"))["tests"]
        possible = sum(p.points for p in assignment.parts.values() if not p.type.marked_by_hand)
        score = round(sum(test.get("score", 0) for test in tests), 6)
        goals.at_least(f"{name} under stock otter alone", score, round(possible, 6))


def main() -> None:
    goals = Goals()
    with tempfile.TemporaryDirectory() as scratch:
        handouts(Path(scratch), goals)
        demos(Path(scratch), goals)
    goals.exit()


if __name__ == "__main__":
    main()
