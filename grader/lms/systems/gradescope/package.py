"""The autograder zip. It holds the stored variants and never the course secret."""

import json
from importlib.metadata import requires
from pathlib import Path

from grader.course.assignment import Assignment
from grader.course.bundled import PACKAGE, bundled_dir
from grader.course.folder import Course
from grader.course.variants.drawing import original_paper
from grader.course.variants.paper import Paper
from grader.errors import GraderError
from grader.formats.zips import zip_bytes
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import accepted_answers
from grader.gradebook.groups import is_group, members, owners_by_student
from grader.gradebook.papers import drawn_paper
from grader.gradebook.students import all_aliases, list_students
from grader.lms.systems.gradescope.autograde import CLASS, FORMAT

_SCRIPTS = ("setup.sh", "run_autograder")
_TEMPLATES = ("handout", "otter")


def class_autograder(course: Course, book: Gradebook, assignment: Assignment) -> bytes:
    dependencies = [each for each in requires("grader") or () if "extra ==" not in each]
    files = {name: course.render(f"gradescope/{name}.j2").encode() for name in _SCRIPTS}
    files["requirements.txt"] = "\n".join([*dependencies, *assignment.distributions, ""]).encode()
    files |= _class(book, assignment)
    files |= {name: file.read_bytes() for name, file in _copies(course, assignment).items()}
    return zip_bytes(dict(sorted(files.items())), executable=_SCRIPTS)


def _copies(course: Course, assignment: Assignment) -> dict[str, Path]:
    code = [f for f in PACKAGE.rglob("*.py") if "_bundled" not in f.relative_to(PACKAGE).parts]
    copies = {f"package/grader/{f.relative_to(PACKAGE).as_posix()}": f for f in code}
    for source in (bundled_dir("templates"), course.root / "templates"):
        for file in (f for name in _TEMPLATES for f in source.glob(f"{name}/*") if f.is_file()):
            copies[f"package/templates/{file.relative_to(source).as_posix()}"] = file
    for file in (file for question in assignment.questions for file in question.sources):
        copies[f"course/solutions/{file.relative_to(course.solutions).as_posix()}"] = file
    settings = assignment.folder / "assignment.toml"
    return copies | {f"course/assignments/{assignment.name}/assignment.toml": settings}


def _variant(paper: Paper, partners: list[str]) -> dict[str, object]:
    draws = {name: (drawn.text, drawn.seed) for name, drawn in paper.draws.items()}
    return {"owner": paper.owner, "partners": partners, "draws": draws}


def _class(book: Gradebook, assignment: Assignment) -> dict[str, bytes]:
    owners, aliases = owners_by_student(book, assignment.name), all_aliases(book)
    numbers = {owner: number for number, owner in enumerate(sorted(set(owners.values())))}
    files, unbuilt, totals = {}, [], set()
    for owner, number in numbers.items():
        if (paper := drawn_paper(book, assignment, owner)) is None:
            unbuilt.append(owner)
            continue
        totals.add(paper.assignment.auto_points)
        variant = _variant(paper, members(book, assignment.name, owner) if is_group(owner) else [])
        files[f"{CLASS}/{number}.json"] = json.dumps(variant).encode()
    if unbuilt or not numbers:
        who = f"{len(unbuilt)} students have" if numbers else "Nobody has"
        raise GraderError(f"{who} no variant yet. Run `grader build {assignment.name}` first.")
    if len(totals) > 1:
        raise GraderError(
            "Gradescope has one total for the autograder, and the students' questions have from "
            f"{min(totals):g} to {max(totals):g} autograded points. Make them equal."
        )
    index = {
        "format": FORMAT,
        "assignment": assignment.name,
        "accepted": accepted_answers(book, assignment.name),
        "owners": numbers,
        "original": _variant(original_paper(assignment), []),
        "students": [
            {
                "ids": [student.id, aliases.get(student.id, {}).get("id", student.id)],
                "email": student.email,
                "variant": numbers[owners[student.id]],
            }
            for student in list_students(book)
        ],
    }
    return files | {f"{CLASS}/index.json": json.dumps(index).encode()}
