"""The otter test file of a part."""

import functools

from grader.checks.questions.model import Part
from grader.course.folder import Course

PLACES = 9


def test_file_source(course: Course, part: Part, credit: float = 1) -> str:
    """The same text for every student: their numbers are in the judge's key."""
    steps = part.credit_steps
    if part.type.gives_any_credit and 0 < credit < 1:
        steps = (credit, 1.0)
    return _source(course, part.name, part.points, steps)


@functools.lru_cache(maxsize=1024)
def _source(course: Course, name: str, points: float, credits: tuple[float, ...]) -> str:
    # Differences of rounded totals, so that the steps add up to the part's points.
    totals = [0.0, *(round(float(points * credit), PLACES) for credit in credits)]
    steps = [
        (float(credit), round(totals[i + 1] - totals[i], PLACES))
        for i, credit in enumerate(credits)
    ]
    return course.render("otter/test.py.j2", name=name, steps=steps)
