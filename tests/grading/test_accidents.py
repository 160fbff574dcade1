"""Every accident, in one batch through the real sandbox."""

import pytest

from grader.grading.batch import grade_class
from tests.grading.accidents import EDITS, FILES, PARTS
from tests.grading.classes import Class
from tests.grading.submissions.drafts import FORMS

SETTINGS = """
libraries = ["numpy", "matplotlib.pyplot"]
[limits]
statement_seconds = 1
part_seconds = 0.5
memory_mb = 300
"""
ACCIDENTS = EDITS | FILES


def forms_of(number, name):
    """A notebook and a script, and for a quick edit one of the other forms, in rotation."""
    accident = ACCIDENTS[name]
    if name in FILES or accident.slow or accident.needs_cells:
        return FORMS[:2]
    return (*FORMS[:2], FORMS[2 + number % 4])


CASES = [(name, form) for number, name in enumerate(ACCIDENTS) for form in forms_of(number, name)]


def graded(folder, cases):
    group = Class(folder, SETTINGS)
    for number, (name, form) in enumerate(cases):
        draft, edit = group.draft(f"s{number}"), ACCIDENTS[name].edit
        group.hand_in(f"s{number}", edit(draft).files(form) if name in EDITS else edit(draft, form))
    with group.book:
        grade_class(group.course, group.book, group.assignment, jobs=2)
        marks = group.marks()
    return {case: marks[f"s{number}"] for number, case in enumerate(cases)}


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    return graded(tmp_path_factory.mktemp("accidents"), CASES)


def unfairness(accident, mark):
    """How a mark differs from the fair one."""
    for name in PARTS:
        part, fair = mark.parts[name], accident.lost.get(name, "correct")
        if part.status != fair:
            yield f"{name} is {part.status}, not {fair}: {part.feedback}"
        elif fair != "needs-review" and part.score != (fair == "correct") * part.possible:
            yield f"{name} scored {part.score}"
        elif fair != "correct" and accident.feedback not in part.feedback:
            yield f"{name} was told {part.feedback!r}"
    if mark.status != ("needs-review" if accident.review else "graded"):
        yield f"the student is {mark.status}: {mark.review}"
    elif accident.review not in " ".join(mark.review):
        yield f"the causes are {mark.review}"
    if accident.flag not in " ".join(mark.flags):
        yield f"the flags are {mark.flags}"


def test_each_accident_gets_its_fair_mark(marks):
    # One test, so that parallel workers do not each grade the batch.
    unfair = {case: list(unfairness(ACCIDENTS[case[0]], mark)) for case, mark in marks.items()}
    assert {case: faults for case, faults in unfair.items() if faults} == {}
