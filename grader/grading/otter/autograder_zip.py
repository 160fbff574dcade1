"""`autograder.zip`: one paper's hidden tests, for stock otter."""

import hashlib
import json
from collections.abc import Mapping, Sequence

from grader.checks.judge.in_kernel import FORMAT
from grader.course.assignment import Assignment
from grader.course.bank import portable_files
from grader.course.bundled import PACKAGE
from grader.course.folder import Course
from grader.course.variants.paper import Paper, draw_name, sources_of
from grader.errors import GraderError
from grader.formats.zips import zip_bytes
from grader.grading.otter.test_files import test_file_source

# Under tests/, because otter replaces that folder whole, whatever the submission brought.
SUPPORT = "tests/support"
Accepted = Mapping[str, Sequence[str]]


def autograder_zip(course: Course, paper: Paper, accepted: Accepted | None = None) -> bytes:
    return zip_bytes(dict(sorted(autograder_files(course, paper, accepted or {}).items())), level=3)


def autograder_files(course: Course, paper: Paper, accepted: Accepted) -> dict[str, bytes]:
    if any(question.project for question in paper.assignment.questions):
        raise GraderError("Stock otter takes one notebook, and no project. Leave out --engine.")
    files = _class_files(course, paper.assignment)
    data = paper.files
    # Each data file is in the zip once, under files/. The judge puts the bank's copy back.
    left_out = {
        (question.folder.relative_to(course.solutions) / "data" / name).as_posix(): name
        for question in paper.assignment.questions
        for name, content in question.class_files.items()
        if data.get(name) == content
    }
    for path in left_out:
        files.pop(f"{SUPPORT}/bank/{path}", None)
    files[f"{SUPPORT}/paper.json"] = _paper_json(course, paper, accepted, left_out).encode()
    return files | {f"files/{name}": content for name, content in data.items()}


def _class_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """The entries that are the same for every student."""
    texts = {
        "otter_config.json": json.dumps({"lang": "python", "show_hidden": False}),
        "requirements.txt": course.render("otter/requirements.txt.j2", assignment=assignment),
    }
    for part in assignment.parts.values():
        if not part.type.marked_by_hand:
            texts[f"tests/{part.name}.py"] = test_file_source(course, part)
    copies = {
        f"{SUPPORT}/grader/{file.relative_to(PACKAGE).as_posix()}": file
        for file in portable_files()
    }
    for file in (file for question in assignment.questions for file in question.sources):
        copies[f"{SUPPORT}/bank/{file.relative_to(course.solutions).as_posix()}"] = file
    files = {name: text.encode() for name, text in texts.items()}
    return files | {name: file.read_bytes() for name, file in copies.items()}


def _paper_json(
    course: Course, paper: Paper, accepted: Accepted, left_out: Mapping[str, str]
) -> str:
    """What `judge.in_kernel.Session` reads."""
    questions, limits = [], paper.assignment.config.limits
    for question in paper.assignment.questions:
        key, path = paper.key(question.id), question.folder.relative_to(course.solutions).as_posix()
        questions.append(
            {
                "id": question.id,
                "path": path,
                "uses": [used.id for used in question.uses],
                "draws": [draw_name(source) for source in sources_of(question)],
                "seed": key.seed,
                "code": [
                    [f"{path}/solution.py.j2", c.source, c.lines, c.hidden] for c in key.code()
                ],
                "files": list(key.files()),
                "key": key.save(with_data=False),
            }
        )
    return json.dumps(
        {
            "format": FORMAT,
            "owner": paper.owner,
            "limits": [limits.statement_seconds + limits.part_seconds, limits.memory_mb],
            "draws": {name: drawn.text for name, drawn in sorted(paper.draws.items())},
            "accepted": {name: list(expressions) for name, expressions in accepted.items()},
            "files": {name: hashlib.sha256(data).hexdigest() for name, data in paper.files.items()},
            "left_out": left_out,
            "questions": questions,
        }
    )
