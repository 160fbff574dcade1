"""Setting a paper as a worksheet: headings, set-up, data, questions and self-checks."""

import ast
import base64
import functools
import json
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from grader.checks.questions.model import Part
from grader.course.bank import BankQuestion
from grader.course.cells import Role, Worksheet, WorksheetCell
from grader.course.folder import Course
from grader.course.project import joined
from grader.course.variants.paper import Paper

EMBEDDED_BYTES = 300_000
"""The most compressed data that a handout carries inside itself."""
_MARKDOWN_ROLES = ("title", "heading", "text", "written", "worked")


def points_text(points: float, bonus: float = 0) -> str:
    if bonus and not points:
        return f"{bonus:g} bonus point{'' if bonus == 1 else 's'}"
    return f"{points:g} point{'' if points == 1 else 's'}" + f" + {bonus:g} bonus" * bool(bonus)


def make_worksheet(course: Course, paper: Paper) -> Worksheet:
    assignment, files = paper.assignment, paper.files
    embedded = _embedded(files)
    worksheet = Worksheet(
        assignment=assignment.name,
        title=assignment.title,
        owner=paper.owner,
        revision=assignment.revision,
        cells=(),
        parts={q.id: tuple(part.name for part in q.spec.parts) for q in assignment.questions},
        files=files,
        beside=tuple(name for name in files if name not in embedded),
        subjects=_subjects(paper),
        dealt=paper.is_dealt,
        programs=tuple(filter(None, (q.spec.program for q in assignment.questions))),
        project=joined(
            (paper.project(q.id) for q in assignment.questions), files, assignment.folder
        ),
    )
    questions = [
        cell
        for number, question in enumerate(assignment.questions, 1)
        for cell in _question_cells(course, paper, question, number)
    ]
    title = course.render(
        "handout/title.md.j2",
        assignment=assignment,
        sheet=worksheet,
        total=points_text(
            round(sum(each.points for each in assignment.questions), 6),
            round(sum(each.bonus for each in assignment.questions), 6),
        ),
        has_answers=any(cell.role in ("answer", "written") for cell in questions),
        has_written=any(cell.role == "written" for cell in questions),
    )
    checks = {question.id: _self_checks(paper, question) for question in assignment.questions}
    setup = course.render(
        "handout/setup.py.j2",
        sheet=worksheet,
        subjects=worksheet.subjects,
        checks=checks,
        listed_checks=_listed(checks),
        has_labs=any(cell.role == "lab" for cell in questions),
    )
    opening = [_cell("title", "title", title), _cell("setup", "setup", setup)]
    if files:
        data = course.render("handout/data.py.j2", embedded=embedded, beside=worksheet.beside)
        opening.append(_cell("data", "data", data))
    return replace(worksheet, cells=(*opening, *questions))


def _cell(cell_id: str, role: Role, text: str, question: str = "") -> WorksheetCell:
    text = text.strip("\n")
    markdown = role in _MARKDOWN_ROLES
    return WorksheetCell(cell_id, "markdown" if markdown else "code", role, text, text, question)


def _question_cells(
    course: Course, paper: Paper, question: BankQuestion, number: int
) -> Iterator[WorksheetCell]:
    heading = course.render(
        "handout/heading.md.j2", question=question, number=number, points_text=points_text
    )
    yield _cell(f"{question.id}-heading", "heading", heading, question.id)
    cells = paper.cells(question.id)
    graded = [cell for cell in cells if cell.code]
    tests = tuple(paper.key(question.id).parts)
    # Numbered within each role, so that an added paragraph renames no answer cell.
    seen: Counter[str] = Counter()
    for cell in cells:
        seen[cell.role] += 1
        yield replace(
            _cell(
                f"{question.id}-{cell.role}-{seen[cell.role]}", cell.role, cell.stub, question.id
            ),
            solved=cell.solved,
            part=cell.part,
            tests=tests if graded and cell is graded[-1] else (),
        )
    yield _cell(f"{question.id}-check", "check", f'self_check("{question.id}")', question.id)
    for at, (path, module) in enumerate(paper.project(question.id).modules.items(), 1):
        solved = f"`{path}`\n\n``````python\n{module.solved.source}\n``````"
        yield replace(_cell(f"{question.id}-module-{at}", "worked", "", question.id), solved=solved)


def _self_checks(paper: Paper, question: BankQuestion) -> list[tuple[str, str, str, str]]:
    key = paper.key(question.id)

    def check(part: Part) -> tuple[str, str, str, str]:
        if part.type.marked_by_hand:
            return part.name, "", "", ""
        form = key.form(part.name)
        return part.name, form.description, form.test, part.example

    parts = (part for part in question.spec.parts if not part.type.otter_name)
    return [check(part) for part in parts if not part.type.needs_project]


def _listed(checks: Mapping[str, list[tuple[str, str, str, str]]]) -> str:
    """As JSON that can stand in triple quotes, with each form written once."""
    forms: dict[tuple[str, str], int] = {}
    questions = []
    for question, parts in checks.items():
        rows = (
            json.dumps([name, forms.setdefault((looks_like, test), len(forms)), _clauses(example)])
            for name, looks_like, test, example in parts
        )
        questions.append(f"{json.dumps(question)}: [" + ",".join(f"\n  {r}" for r in rows) + "]")
    text = " [[" + ",\n ".join(map(json.dumps, forms)) + "],\n {" + ",\n ".join(questions) + "}]"
    return text.replace("'''", r"''\u0027")


@functools.lru_cache(maxsize=256)
def _clauses(example: str) -> list[str]:
    """The sides of `a and b`, so that a student is shown only the one that fails."""
    with suppress(SyntaxError):
        if isinstance(tree := ast.parse(example, mode="eval").body, ast.BoolOp):
            sides = [ast.get_source_segment(example, each) or "" for each in tree.values]
            if isinstance(tree.op, ast.And) and " and ".join(sides) == example:
                return sides
    return [example] if example else []


def _subjects(paper: Paper) -> dict[str, list[str]]:
    """What each part tests, where it is not named after that."""
    keys = [paper.key(question.id) for question in paper.assignment.questions]
    named = {name: list(key.form(name).names) for key in keys for name in key.parts}
    return {name: names for name, names in named.items() if names not in ([], [name])}


def _embedded(files: Mapping[str, bytes]) -> dict[str, str]:
    """The smallest files that fit together, compressed, as text."""
    chosen, room = {}, EMBEDDED_BYTES
    for name, content in sorted(files.items(), key=lambda item: len(item[1])):
        if len(content) <= 20 * room and len(packed := _compressed(content)) <= room:
            chosen[name] = base64.b64encode(packed).decode()
            room -= len(packed)
    return chosen


@functools.lru_cache(maxsize=8)
def _compressed(content: bytes) -> bytes:
    return zlib.compress(content, 4)
