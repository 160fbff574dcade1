"""What `run_autograder` runs on Gradescope, with the root folder as its argument."""

import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.variants.paper import Drawn, Paper
from grader.errors import GraderError
from grader.formats.archives import open_download, read_entries
from grader.formats.files import write_atomically
from grader.gradebook.result import Result
from grader.grading.stages import grade_files
from grader.lms.stamps import stamped_owners
from grader.sandbox.local import LocalRunner

FORMAT = 1
CLASS = "class"
_TRIAL = (
    "This is a trial run: the submitter is not on the class list, so the work was graded on the "
    "numbers of the handout that it came from. If you are a student, tell your tutor."
)


def autograde(root: Path) -> None:
    """Write `results/results.json`, or raise. No score is written that a tutor would not give."""
    source, output = root / "source", root / "results" / "results.json"
    output.unlink(missing_ok=True)
    index = _read(source / CLASS / "index.json")
    users = _read(root / "submission_metadata.json").get("users") or []
    with open_download(root / "submission") as entries:
        files, problems = read_entries(entries)
    is_trial = not any(_sid(user) or _variants_of(user, index) for user in users)
    number = _stamped_variant(files, index) if is_trial else _variant_of(users, index)
    variant = index["original"] if number is None else _read(source / CLASS / f"{number}.json")
    shutil.rmtree(source / CLASS)
    course = Course(source / "course")
    assignment = course.assignment(index["assignment"])
    draws = {name: Drawn(*drawn) for name, drawn in variant["draws"].items()}
    paper, accepted = Paper(assignment.given(draws), variant["owner"], draws), index["accepted"]
    # Gradescope's container is the outer wall, and may allow no sandbox inside it.
    with LocalRunner(1, assignment.config.libraries, hidden=[root], allow_open=True) as runner:
        if open_guards := [guard.name for guard in runner.inspect().guards if not guard.holds]:
            print(f"Not guarded in this container: {', '.join(open_guards)}.")
        result = grade_files(
            course, paper, files, runner, partners=variant["partners"], accepted=accepted
        )
    undecided = [p.name for p in result.parts if not p.manual and p.score is None]
    if causes := [*problems, *map(str, result.review), *undecided]:
        raise GraderError("A tutor must look at this submission. " + " ".join(causes))
    results = _results(result, assignment)
    if is_trial:
        results["output"] = _TRIAL
        results["extra_data"]["flags"].append(f"a trial, on the numbers of {paper.owner}")
    write_atomically(output, json.dumps(results, indent=1))


def _read(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise GraderError(f"Cannot read {path}: {error}") from error


def _sid(user: Mapping[str, Any]) -> str:
    return str(user.get("sid") or "").strip()


def _variants_of(user: Mapping[str, Any], index: Mapping[str, Any]) -> set[int]:
    email = str(user.get("email") or "").casefold()
    return {
        student["variant"]
        for student in index["students"]
        if _sid(user) in student["ids"] or (email and email == student["email"].casefold())
    }


def _stamped_variant(files: Mapping[str, bytes], index: Mapping[str, Any]) -> int | None:
    """Test Autograder submits as the tutor, who has no student id and no variant."""
    owners = stamped_owners(files.values())
    return index["owners"].get(owners[0]) if owners else None


def _variant_of(users: Sequence[Mapping[str, Any]], index: Mapping[str, Any]) -> int:
    variants = set()
    for user in users:
        if not (found := _variants_of(user, index)):
            raise GraderError(
                f"{user.get('name')!r} (id {_sid(user)!r}, {user.get('email')!r}) is not in the "
                "class. Import the roster, build, and upload a new autograder."
            )
        variants |= found
    if len(variants) != 1:
        raise GraderError(
            "The submitters' ids and emails do not name exactly one variant. Make Gradescope's "
            "roster and groups agree with grader's, and upload a new autograder."
        )
    return variants.pop()


def _results(result: Result, assignment: Assignment) -> dict[str, Any]:
    parts = [part for part in result.parts if not part.manual]
    return {
        "score": round(sum(part.score or 0 for part in parts), 6),
        "output": "Your work was read and run. Marks appear when your tutor publishes them.",
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"flags": [flag.text for flag in result.flags]},
        "tests": [
            {
                "name": part.name,
                "score": part.score,
                "max_score": assignment.parts[part.name].out_of,
                "status": "passed" if part.status == "correct" else "failed",
                "output": part.feedback,
                "output_format": "text",
                "visibility": "after_published",
            }
            for part in parts
        ],
    }


if __name__ == "__main__":
    try:
        autograde(Path(sys.argv[1]).resolve())
    except GraderError as refusal:
        sys.exit(f"Autograder error: {refusal}")
