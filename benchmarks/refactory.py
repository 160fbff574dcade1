"""Real first-year programs, graded by the real commands and set against their course's labels.

The data is githubhuyang/refactory (Hu, Ahmed, Mechtaev, Leong and Roychoudhury, ASE 2019).
"""

import argparse
import ast
import json
import tempfile
import zipfile
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import Goals, grader
from grader.authoring.demo.classroom import roster_text, student_ids
from grader.checks.probes.spec import Read, probe_to_json
from grader.course.folder import Course
from grader.sandbox.job import Cell, Check, Job, Runner
from grader.sandbox.local import LocalRunner

LABELS = ("correct", "wrong")
UNEXPLAINED = "UNEXPLAINED"
Folder = Path | zipfile.Path


@dataclass(frozen=True)
class Exercise:
    name: str
    before: str
    after: str
    """The course's own code, which it runs before and after each program."""
    reference: str
    tests: list[tuple[str, str]]
    """Each an expression, and the source of its expected value."""
    programs: list[tuple[str, str, str]]
    """Each a label, a file name and the code."""

    def whole(self, code: str) -> str:
        return "\n".join(filter(None, (self.before, code, self.after))) + "\n"


def read_exercise(checkout: Path, number: int, most: int | None) -> Exercise:
    """Only this question's files are opened, from `data/` or else from `data.zip`."""
    name = f"question_{number}"
    folder: Folder = checkout / "data" / name
    if not folder.is_dir() and (checkout / "data.zip").is_file():
        folder = zipfile.Path(checkout / "data.zip", f"data/{name}/")
    if not (folder / "ans").exists():
        raise SystemExit(f"{checkout} has no {name}, in data/ or in data.zip.")

    def text(path: str) -> str:
        file = folder / path
        return file.read_text(encoding="utf-8") if file.exists() else ""

    def names(path: str, start: str = "", end: str = "") -> list[str]:
        found = sorted(each.name for each in (folder / path).iterdir())
        return [each for each in found if each.startswith(start) and each.endswith(end)]

    return Exercise(
        name,
        text("code/global.py"),
        text("code/global_append.py"),
        text(f"code/reference/{names('code/reference', end='.py')[0]}"),
        [
            (text(f"ans/{each}").strip(), text(f"ans/{each.replace('input', 'output')}").strip())
            for each in names("ans", "input")
        ],
        [
            (label, each, text(f"code/{place}/{each}"))
            for place in (*LABELS, "fail")  # the last holds programs of either label
            for label in LABELS
            if (folder / "code" / place).exists()
            for each in names(f"code/{place}", label, ".py")[:most]
        ],
    )


def split_tests(exercise: Exercise) -> tuple[dict[str, list[str]], list[str]]:
    """The calls of each function, and the tests that are more than one call on plain data."""
    tops = ast.parse(exercise.reference).body
    functions = {top.name for top in tops if isinstance(top, ast.FunctionDef)}
    calls, others = defaultdict(list), []
    for source, _ in exercise.tests:
        test = ast.parse(source, mode="eval").body
        used = [n.id for n in ast.walk(test) if isinstance(n, ast.Name) and n.id in functions]
        has_code = any(isinstance(node, ast.Lambda) for node in ast.walk(test))
        if isinstance(test, ast.Call) and used == [getattr(test.func, "id", "")] and not has_code:
            calls[used[0]].append(ast.unparse(ast.Call(ast.Name("call"), test.args, test.keywords)))
        else:
            others.append(source)
    return calls, others


def make_course(root: Path, exercise: Exercise) -> list[str]:
    """One question with the product's defaults, and one student for each program."""
    calls, others = split_tests(exercise)
    driver = ""
    if others:
        driver = "\ndef other_tests(source):\n    return eval(source, globals())\n"
        calls["other_tests"] = [f"call({source!r})" for source in others]
    parts = [f"function({n!r}, calls=lambda v, rng: [{', '.join(c)}])" for n, c in calls.items()]
    answer = f"# BEGIN SOLUTION\n{exercise.reference}\n# END SOLUTION"
    ids = student_ids(len(exercise.programs))
    files = {
        "solutions/real/task/question.py": f"{exercise.before}\n"
        "from grader import Question, call, function\n"
        f"question = Question(parts=[{', '.join(parts)}])\n",
        "solutions/real/task/solution.py.j2": "# %%\n{% raw %}\n"
        f"{exercise.whole(answer)}{driver}{{% endraw %}}\n",
        "assignments/real/assignment.toml": 'questions = ["real/task"]\n'
        "[limits]\npart_seconds = 2\nstatement_seconds = 2\n",  # the course's own limit
        "roster.csv": roster_text(ids),
    }
    for student, (_, _, code) in zip(ids, exercise.programs, strict=True):
        files[f"work/{student}.py"] = exercise.whole(code) + driver
    Course.create(root, None)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, encoding="utf-8")
    return list(ids)


def grade(exercise: Exercise, jobs: int) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "course")
        ids = make_course(root, exercise)
        grader(root, "roster", "roster.csv")
        grader(root, "build", "real")
        grader(root, "grade", "real", "work", "--jobs", jobs)
        marks = json.loads(grader(root, "marks", "real", "--json").output)
    by_student = {mark["student"]: mark for mark in marks}
    return [by_student[student] for student in ids]


def replay(exercise: Exercise, code: str, runner: Runner) -> list[str]:
    """How each test ends by the course's rule: a fresh run, and the result compared as text."""
    endings = []
    for source, expected in exercise.tests:
        test = (
            f"_got, _want = ({source}), ({expected})\n"
            "_ending = 'same' if str(_got) == str(_want) else (\n"
            "    f'{type(_got).__name__} for {type(_want).__name__}'\n"
            "    if type(_got) is not type(_want) else\n"
            "    'an equal value, spelt otherwise' if _got == _want else 'another value')\n"
        )
        steps = Cell("1", exercise.whole(code)), Cell("2", test)
        report = runner.run(Job((*steps, Check("ending", probe_to_json(Read("_ending"))))))
        failures = [f"stops with {each.failure.type}" for each in report.skipped]
        endings.append(failures[0] if failures else report.in_place["ending"].value)
    return endings


def cause(label: str, mark: dict[str, Any], endings: list[str]) -> str:
    """Why the mark is not what the label says, from the course's tests run in the course's way."""
    ending = next((each for each in endings if each != "same"), None)
    is_blank = not any(part["score"] for part in mark["parts"].values())
    if mark["status"] == "needs-review" and is_blank and ending == "stops with NameError":
        return "it defines no function of the name asked for, and is held for a tutor"
    if mark["status"] != "graded":
        return f"{UNEXPLAINED}: held back as {mark['status']}"
    if label == "correct":
        if ending:
            return f"it fails the course's own tests too ({ending})"
        lost = sorted({part["status"] for part in mark["parts"].values()} - {"correct"})
        return f"{UNEXPLAINED}: it passes the course's tests, and we say {', '.join(lost)}"
    if ending is None:
        return "it passes the course's own tests too, so the label rests on something else"
    if "another value" in endings:
        return f"{UNEXPLAINED}: it gives another value in the course's tests"
    if ending.startswith("stops"):
        return f"the function is right, and a statement outside it {ending}"
    return f"the right result in another form ({ending})"


def report(exercise: Exercise, jobs: int, runner: Runner) -> int:
    """Prints the table, and returns how many disagreements have no known cause."""
    if failed := set(replay(exercise, exercise.reference, runner)) - {"same"}:
        print(f"{exercise.name}: its reference fails its own tests: {', '.join(sorted(failed))}")
    agreed, causes = Counter[str](), defaultdict(list)
    for (label, name, code), mark in zip(exercise.programs, grade(exercise, jobs), strict=True):
        is_right = all(part["status"] == "correct" for part in mark["parts"].values())
        if mark["status"] == "graded" and is_right == (label == "correct"):
            agreed[label] += 1
        else:
            causes[label, cause(label, mark, replay(exercise, code, runner))].append(name)
    totals = Counter(label for label, _, _ in exercise.programs)
    shares = (f"{agreed[label]} of {totals[label]} labelled {label}" for label in LABELS)
    print(f"{exercise.name}: the marks agree on {' and '.join(shares)}", flush=True)
    for (label, why), names in sorted(causes.items()):
        print(f"  {len(names)} labelled {label}: {why}\n    {' '.join(names)}", flush=True)
    return sum(len(names) for (_, why), names in causes.items() if why.startswith(UNEXPLAINED))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--questions", type=int, nargs="+", default=[1, 3, 5])
    parser.add_argument("--most", type=int, help="grade only so many programs of each label")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    exercises = [read_exercise(options.checkout, n, options.most) for n in options.questions]
    with closing(LocalRunner(1)) as runner:
        unexplained = sum(report(each, options.jobs, runner) for each in exercises)
    goals = Goals()
    goals.at_most("disagreements without a known cause", unexplained, 0)
    goals.exit()


if __name__ == "__main__":
    main()
