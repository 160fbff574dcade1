"""Real pytest exercises as projects: each one's example solution, graded by the real commands.

PATH is a checkout of exercism/python. Its tests are used unchanged. Each example becomes one gap
in its module, and is handed in as the repository has it, inside a zip. Where `build` says that
the untouched handout passes a test, that test gets the weight 0, as `build` advises.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

from benchmarks.harness import grader
from grader.authoring.demo.classroom import roster_text
from grader.course.folder import Course
from grader.formats.files import write_atomically
from grader.formats.zips import zip_bytes

QUESTION = """from grader import Question, pytests

question = Question(project=True, parts=[pytests("tests", {tests}, points=10, seconds=20)])
"""


def write_assignment(root: Path, exercise: Path) -> dict[str, bytes]:
    """Returns the example's modules."""
    files = json.loads((exercise / ".meta/config.json").read_text("utf-8"))["files"]
    examples = files.get("example") or files["exemplar"]
    modules = {
        name: (exercise / example).read_bytes()
        for name, example in zip(files["solution"], examples, strict=True)
    }
    folder = root / "solutions/exercises" / exercise.name
    for file in exercise.iterdir():
        if file.is_file():
            write_atomically(folder / "project" / file.name, file.read_bytes())
    for name, code in modules.items():
        gap = b"# BEGIN SOLUTION\n" + code.rstrip() + b"\n# END SOLUTION\n"
        write_atomically(folder / "project" / name, gap)
    tests = ", ".join(repr(name) for name in files["test"] if name.endswith("_test.py"))
    write_atomically(folder / "question.py", QUESTION.format(tests=tests))
    write_atomically(folder / "solution.py.j2", "# %% [markdown]\n# Make the tests pass.\n")
    settings = f'questions = ["exercises/{exercise.name}"]\nlibraries = ["pytest"]\n'
    write_atomically(root / "assignments" / exercise.name / "assignment.toml", settings)
    return modules


def scores_of(root: Path, exercise: Path) -> list[float | None]:
    """Those of the example and of the untouched handout."""
    name, work = exercise.name, root / "work" / exercise.name
    modules = write_assignment(root, exercise)
    try:
        grader(root, "build", name)
    except SystemExit as error:
        if not (advice := re.search(r"weights=\{.*?\}", str(error))):
            raise
        print(f"{name}: with {advice[0]}")
        file = root / "solutions/exercises" / name / "question.py"
        write_atomically(file, file.read_text("utf-8").replace("points=", f"{advice[0]}, points="))
        grader(root, "build", name)
    write_atomically(work / "s01.zip", zip_bytes({f"{name}/{n}": c for n, c in modules.items()}))
    (root / "build" / name / "students/s02").rename(work / "s02")
    grader(root, "grade", name, work)
    marks = json.loads(grader(root, "marks", name, "--json").output)
    return [None if mark["review"] else mark["total"] for mark in marks]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("names", nargs="*", help="Only these exercises.")
    parser.add_argument("--every", type=int, default=1, help="Only every nth, in order of path.")
    options = parser.parse_args()
    found = sorted(file.parents[1] for file in options.path.glob("exercises/*/*/.meta/config.json"))
    chosen = [each for each in found if each.name in options.names] or found[:: options.every]
    right = 0
    with tempfile.TemporaryDirectory() as folder:
        root = Course.create(Path(folder, "course")).root
        write_atomically(root / "roster.csv", roster_text(["s01", "s02"]))
        grader(root, "roster", "roster.csv")
        for exercise in chosen:
            try:
                example, untouched = scores_of(root, exercise)
            except (Exception, SystemExit) as error:
                print(f"{exercise.name}: FAILED: {error}", flush=True)
                continue
            right += (example, untouched) == (10, 0)
            print(f"{exercise.name}: example {example} of 10, untouched {untouched}", flush=True)
    print(f"{right} of {len(chosen)} exercises give the example full marks and the handout none.")
    return int(right < max(len(chosen), 5))


if __name__ == "__main__":
    raise SystemExit(main())
