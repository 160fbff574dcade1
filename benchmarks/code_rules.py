"""`forbid` on real first-year programs, and the efficiency check's verdict under load.

The programs are question 5 of githubhuyang/refactory, which forbids Python's own sorting.
"""

import argparse
import ast
import json
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks.harness import Goals, grader
from benchmarks.refactory import make_course, read_exercise
from grader.course.folder import Course
from grader.course.variants.drawing import original_paper
from grader.grading.stages import grade_files
from grader.sandbox.local import LocalRunner

QUESTION = """from grader import *
sized = lambda v, rng, n: call(rng.permutation(n).tolist())
question = Question(parts=[efficiency("pairs", grows="n", sized=sized, slow_credit=0.5)])
"""
ANSWERS = {
    "a set": ("def pairs(xs):\n    s = set(xs)\n    return sum(x + 3 in s for x in xs)", "correct"),
    "`in` on a list": ("def pairs(xs):\n    return sum(x + 3 in xs for x in xs)", "partial"),
}


def calls_built_in_sort(code: str) -> bool:
    """A second opinion from the text alone, which does not know what runs."""
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except SyntaxError:
        return False
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    return any(
        getattr(each, "attr", "") == "sort" or getattr(each, "id", "") in {"sorted"} - own
        for each in called
    )


def false_alarms(checkout: Path, jobs: int) -> int:
    exercise = read_exercise(checkout, 5, None)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "course")
        ids = make_course(root, exercise)
        file = root / "solutions/real/task/question.py"
        file.write_text(file.read_text().replace("calls=", "forbid=['sorted', 'sort'], calls="))
        grader(root, "roster", "roster.csv")
        grader(root, "build", "real")
        grader(root, "grade", "real", "work", "--jobs", jobs)
        marks = {
            m["student"]: m for m in json.loads(grader(root, "marks", "real", "--json").output)
        }
    counts = Counter[tuple[str, bool, bool]]()
    for student, (label, name, code) in zip(ids, exercise.programs, strict=True):
        part = marks[student]["parts"]["top_k"]
        is_caught, is_there = "not allowed" in part["feedback"], calls_built_in_sort(code)
        counts[label, is_caught, is_there] += 1
        if is_caught != is_there or (label == "correct" and part["status"] != "correct"):
            print(f"  {name}: {part['status']}. {part['feedback'][:100]!r}")
    for (label, is_caught, is_there), count in sorted(counts.items()):
        print(f"{count} labelled {label}: caught {is_caught}, sort in the text {is_there}")
    return sum(count for (_, is_caught, is_there), count in counts.items() if is_caught > is_there)


def changed_verdicts(runs: int, load: int) -> int:
    """Each answer is graded `runs` times beside `load` processes that only spin."""
    spinning = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(load)]
    try:
        with tempfile.TemporaryDirectory() as scratch, closing(LocalRunner(1)) as runner:
            course = Course.create(Path(scratch, "course"), None)
            solution = f"# %%\n# BEGIN SOLUTION\n{ANSWERS['a set'][0]}\n# END SOLUTION\n"
            for name, text in {
                "solutions/t/pairs/question.py": QUESTION,
                "solutions/t/pairs/solution.py.j2": solution,
                "assignments/pairs/assignment.toml": 'questions = ["t/pairs"]\n',
            }.items():
                (course.root / name).parent.mkdir(parents=True, exist_ok=True)
                (course.root / name).write_text(text, encoding="utf-8")
            paper, changed = original_paper(course.assignment("pairs")), 0
            for label, (code, status) in ANSWERS.items():
                files = {"work.py": code.encode()}
                parts = [grade_files(course, paper, files, runner).parts[0] for _ in range(runs)]
                print(label, Counter((p.status, str(p.detail.get("steps", ""))) for p in parts))
                changed += sum(part.status != status for part in parts)
            return changed
    finally:
        for each in spinning:
            each.kill()
            each.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refactory", type=Path, help="a checkout of the data")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--load", type=int, default=4, help="processes that keep the machine busy")
    parser.add_argument("--jobs", type=int, default=2)
    options, goals = parser.parse_args(), Goals()
    if options.refactory:
        goals.at_most("false alarms", false_alarms(options.refactory, options.jobs), 0)
    if options.runs:
        goals.at_most("changed verdicts", changed_verdicts(options.runs, options.load), 0)
    goals.exit()


if __name__ == "__main__":
    main()
