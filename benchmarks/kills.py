"""Kill intake, grading and export at random moments, and check what is left.

After each SIGKILL the gradebook must open whole, show no wrong mark, and hold no attempt whose
files are lost; the export must be the old file or the new one; and running the same step again
must give what an undisturbed run gives.

    python -m benchmarks.kills [--kills 50] [--students 20] [--seed 0]
"""

import argparse
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path

# Loaded before any fork, so that kills land in the work and not in imports.
from grader.cli.main import cli
from grader.course.folder import Course
from grader.formats.files import DRAFT
from grader.gradebook.attempts import attempt_files, attempts_by_owner
from grader.gradebook.book import Gradebook
from grader.gradebook.history import last_standing
from grader.gradebook.marks.changes import standing_of
from grader.gradebook.marks.derive import class_marks
from grader.lms.intake.take_in import take_in

CONTENT = Path(__file__).parents[1] / "tests/fixtures/course"
OLD_EXPORT = b"an earlier export\n"
Step = Callable[[], object]


def command(*args: str) -> Step:
    return lambda: cli(list(args), standalone_mode=False)


def intake() -> None:
    course = Course.open(Path.cwd())
    with Gradebook.open(course.state) as book:
        take_in(course, book, course.assignment("tiny"), Path("download"))


STEPS: dict[str, Step] = {
    "intake": intake,
    "grading": command("grade", "tiny", "--jobs", "1"),
    "export": command("export", "tiny", "--lms", "csv", "--auto-only", "-o", "out/marks.csv"),
}


def run(step: Step, root: Path, kill_after: float | None = None) -> bool:
    """Run a step in a process of its own. Returns whether it was killed before it ended."""
    sys.stdout.flush()
    pid = os.fork()
    if pid == 0:
        try:
            os.chdir(root)
            with open("log", "w", encoding="utf-8") as log:
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)
            step()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    if kill_after is not None:
        time.sleep(kill_after)
        os.kill(pid, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if code not in (0, -signal.SIGKILL):
        sys.exit(f"A step failed in {root}:\n{(root / 'log').read_text(encoding='utf-8')}")
    return code != 0


def prepare(root: Path, students: int) -> None:
    Course.create(root, CONTENT)
    ids = [f"s{number:03}" for number in range(students)]
    roster = "id,name,email\n" + "".join(f"{s},Student {s},{s}@example.edu\n" for s in ids)
    (root / "roster.csv").write_text(roster, encoding="utf-8")
    run(command("roster", "roster.csv"), root)
    run(command("build", "tiny", "--staff", "--jobs", "1"), root)
    for folder in ("download", "out"):
        (root / folder).mkdir()
    for number, student in enumerate(ids):
        text = (root / f"build/tiny/staff/{student}/solution.py").read_text(encoding="utf-8")
        work = text.replace("width * height", "width") if number % 2 else text
        (root / f"download/{student}.py").write_text(work, encoding="utf-8")
    (root / "out/marks.csv").write_bytes(OLD_EXPORT)
    shutil.rmtree(root / "build")


def state(root: Path) -> dict:
    """What a course holds. Raises if any of it cannot be read."""
    course = Course.open(root)
    with Gradebook.open(course.state) as book:
        marks = class_marks(course, book, course.assignment("tiny"))
        return {
            "whole": book.query("PRAGMA integrity_check")[0][0] == "ok"
            and not book.query("PRAGMA foreign_key_check"),
            "files": {
                owner: [attempt_files(book, attempt) for attempt in attempts]
                for owner, attempts in attempts_by_owner(book, "tiny").items()
            },
            "marks": {m.student: m.as_json() for m in marks if m.status == "graded"},
            "history": {
                m.student: last_standing(book, "tiny", m.student) == standing_of(m) for m in marks
            },
            "export": {
                file.name: file.read_bytes()
                for file in (root / "out").iterdir()
                if not (file.is_dir() and DRAFT.fullmatch(file.name))  # a kill may leave one
            },
        }


def faults_after_kill(found: dict, wanted: dict) -> list[str]:
    faults = [] if found["whole"] else ["the gradebook is damaged"]
    for kind in ("files", "marks"):
        faults += [f"wrong {kind}: {k}" for k, v in found[kind].items() if v != wanted[kind].get(k)]
    whole = (OLD_EXPORT, wanted["export"]["marks.csv"])
    faults += [f"half an export: {k}" for k, v in found["export"].items() if v not in whole]
    return faults + ([] if "marks.csv" in found["export"] else ["the export is gone"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--students", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, faults = random.Random(options.seed), []
    kills: Counter[str] = Counter()
    midway: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        calm, trial = Path(scratch, "calm"), Path(scratch, "trial")
        prepare(calm, options.students)
        for index, (name, step) in enumerate(STEPS.items()):
            start = shutil.copytree(calm, Path(scratch, name))
            before, began = state(calm), time.monotonic()
            run(step, calm)
            seconds, wanted = time.monotonic() - began, state(calm)
            if name != "intake" and len(wanted["marks"]) < options.students:
                sys.exit("The undisturbed run did not grade everyone.")
            while kills[name] < len(range(index, options.kills, len(STEPS))):
                shutil.rmtree(trial, ignore_errors=True)
                shutil.copytree(start, trial)
                if not run(step, trial, kill_after=rng.uniform(0, seconds)):
                    seconds *= 0.9
                    continue
                kills[name] += 1
                found = state(trial)
                midway[name] += found != before
                faults += [f"{name}: {fault}" for fault in faults_after_kill(found, wanted)]
                run(step, trial)
                again = state(trial)
                again["export"] = {"marks.csv": again["export"]["marks.csv"]}
                faults += [
                    f"{name}: a rerun gave {again[kind]}, not {wanted[kind]}"
                    for kind in wanted
                    if again[kind] != wanted[kind]
                ]
    print(json.dumps({"kills": kills, "after something was written": midway, "faults": faults}))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
