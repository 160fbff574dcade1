"""What a feedback page says of each question, and of each part of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from grader.course.assignment import Assignment
from grader.course.cells import Worksheet
from grader.course.folder import Course
from grader.documents.pages.draws_plot import draws_plot
from grader.documents.pages.hints import shown_hint
from grader.documents.pages.worksheet import cells_html
from grader.formats.markup.render import code_html, to_html
from grader.gradebook.marks.model import PartMark
from grader.gradebook.marks.rubrics import RubricItem
from grader.gradebook.result import PartResult
from grader.grading.submissions.work import Work

MAX_SHOWN_CODE = 20_000
_NO_ANSWER = "No answer was given."
_ALONE = "table 1"
_WORDS = {
    "correct": ("Correct", "good"),
    "partial": ("Partly right", "warn"),
    "wrong": ("Not right", "bad"),
    "blank": ("No answer", "plain"),
    "unreadable": ("Could not be read", "bad"),
    "error": ("Raised an error", "bad"),
    "timeout": ("Ran out of time", "bad"),
    "out-of-memory": ("Ran out of memory", "bad"),
    "unmarked": ("Not marked yet", "plain"),
    "needs-review": ("A tutor will look", "warn"),
    "grader-fault": ("A tutor will look", "warn"),
}


@dataclass(frozen=True)
class Shown:
    """What one page may draw on."""

    worksheet: Worksheet
    marks: Mapping[str, PartMark | PartResult]
    results: Mapping[str, PartResult]
    solutions: bool
    work: Work | None = None
    rubrics: Mapping[str, Sequence[RubricItem]] | None = None


def question_cards(course: Course, assignment: Assignment, shown: Shown) -> list[dict[str, Any]]:
    questions = []
    for number, question in enumerate(assignment.questions, 1):
        marks = [shown.marks[n] for n in shown.worksheet.parts[question.id] if n in shown.marks]
        cells = [cell for cell in shown.worksheet.cells if cell.question == question.id]
        asked = [cell for cell in cells if cell.role in ("text", "given", "lab")]
        solved = [cell for cell in cells if cell.role in ("answer", "written", "worked")]
        own = shown.work.cells(question.id) if shown.work else []
        code = "\n\n".join(cell.source for cell in own if cell.kind == "code")
        parts = [_part(course, m, shown, assignment.parts[m.name].bonus) for m in marks]
        questions.append(
            {
                "number": number,
                "title": question.title,
                "score": sum(mark.score or 0 for mark in marks),
                "possible": sum(m.possible for m in marks if not assignment.parts[m.name].bonus),
                "pending": any(mark.score is None for mark in marks),
                "text": cells_html(course, asked),
                "code": code and code_html(code[:MAX_SHOWN_CODE]),
                "solution": shown.solutions and cells_html(course, solved, solved=True),
                "parts": parts,
                **_grouped(parts),
            }
        )
    return questions


def _grouped(parts: list[dict[str, Any]]) -> dict[str, Any]:
    """The cards to open, the parts that share the one card for no answer, and the rest."""
    lost = [part for part in parts if part["opened"]]
    blank = [part for part in lost if part["mark"].status == "blank"]
    answered = any(part["mark"].status != "blank" for part in parts)
    if answered and len(blank) < 2:
        blank = []
    return {
        "untouched": bool(blank) and not answered,
        "blank": blank,
        "blank_reasons": list(dict.fromkeys(part["reason"] for part in blank if part["reason"])),
        "opened": [part for part in lost if not any(part is each for each in blank)],
        "folded": [part for part in parts if not part["opened"]],
    }


def _part(course: Course, mark: PartMark | PartResult, shown: Shown, bonus: bool) -> dict[str, Any]:
    result = shown.results.get(mark.name)
    # Once a tutor has set the score, what the tests found no longer explains it.
    tested = result if getattr(mark, "source", "tests") == "tests" else None
    plot = tested.detail.get("plot") if tested else None
    line = tested.failure.code if tested and tested.failure else ""
    word, tone = _WORDS[mark.status]
    # An item that was not earned says what the answer should have been.
    marked = getattr(mark, "source", "") == "marker" and mark.status != "correct"
    rubric = (shown.rubrics or {}).get(mark.name, ()) if marked and shown.solutions else ()
    # A part that is worth 0 still tells the student whether the tests found it right.
    if not mark.possible and (mark.manual or getattr(mark, "source", "") == "dropped"):
        word, tone = "Not counted", "plain"
    # The feedback quotes the line and the answer too, for readers that have only text.
    told = mark.feedback.replace(result.smallest_sentence, "") if result else mark.feedback
    smallest = result.smallest if result and told != mark.feedback else None
    answer = result.answer if result and not mark.manual else ""
    reason = _after(answer, told.replace(f": {line}", ".") if line else told)
    lost = 0 if bonus or mark.score is None else max(mark.possible - mark.score, 0)
    return {
        "mark": mark,
        "opened": lost > 0 or tone in ("bad", "warn"),
        "lost": lost,
        "commented": bool(getattr(mark, "comment", "")),
        "bonus": bonus,
        "word": word,
        "tone": tone,
        "answer": answer,
        "writing": _writing(mark.name, result, shown.work) if mark.manual else "",
        "line": line,
        "reason": "" if reason == _NO_ANSWER else reason,
        "figure": result.figure if result else "",
        "plot": plot and draws_plot(course, plot, numbered=shown.solutions),
        "expected": result.expected if result and shown.solutions else "",
        "hint": shown_hint(result.hint if result and mark.hint else None, shown.solutions),
        "missed": [i for i in rubric if i.points > 0 and i.key not in getattr(mark, "items", ())],
        "smallest": _smallest(smallest, shown.solutions) if smallest else None,
        **_tables(result, shown.solutions),
    }


def _after(answer: str, reason: str) -> str:
    return reason.removeprefix(answer.rstrip(".") + ".").strip() if answer else reason


def _smallest(found: PartResult, solutions: bool) -> dict[str, Any]:
    return {
        "answer": found.answer,
        "reason": _after(found.answer, found.feedback),
        "expected": found.expected if solutions else "",
        **_tables(found, solutions),
    }


def _tables(result: PartResult | None, solutions: bool) -> dict[str, Any]:
    """Where an answer holds tables: its texts with the tables named, and each with its caption."""
    found = result.detail.get("tables") if result else None
    if not isinstance(found, Mapping) or "before" not in found:
        return {"tables": []}
    compared, answer = solutions and "right" in found, found["answer"]
    own = found.get("own", found["before"]) if compared else found["before"]
    shown: dict[str, Any] = {"answer": "" if answer == _ALONE else answer}
    shown["tables"] = [
        ("Your answer" if answer == _ALONE else f"Table {number}", table)
        for number, table in enumerate(own, 1)
    ]
    if compared:
        expected = found["expected"]
        shown["expected"] = "" if expected in (_ALONE, answer) else expected
        # The tables that a function was given are the same on both sides, and go last.
        right = [
            ("Expected" if expected == _ALONE else f"Table {number} as expected", table)
            for number, table in enumerate(found["right"], 1)
            if own[number - 1 : number] != [table]
        ]
        given = len(found["right"]) - len(right)
        shown["tables"] = [*shown["tables"][given:], *right, *shown["tables"][:given]]
    return shown


def _writing(name: str, result: PartResult | None, work: Work | None) -> Markup:
    if work is None or not work.written[name]:
        return to_html(result.answer) if result else Markup()
    writing = work.written[name]
    sources = [(image.name, f"data:{image.mime};base64,{image.data}") for image in writing.images]
    plots = "".join(f"\n\n![A saved plot]({source})" for label, source in sources if not label)
    return to_html(writing.text + plots, dict(sources))
