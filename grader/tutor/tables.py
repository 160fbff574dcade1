"""Marks as pandas tables. Scripts rely on the columns, so they are only ever added to."""

import pandas as pd

from grader.tutor.facade import OpenAssignment

_MARK = {
    **dict.fromkeys(("student", "name", "section", "status"), object),
    **dict.fromkeys(("auto", "auto_possible", "penalty", "total", "possible"), float),
    "excused": bool,
    **dict.fromkeys(("unmarked", "review", "flags"), object),
}
_PART = {"question": object, "score": float, "possible": float, "manual": bool} | dict.fromkeys(
    ("status", "source", "mistake", "feedback"), object
)


def marks_table(self: OpenAssignment) -> pd.DataFrame:
    """One row for each student. A mark that is not known is NaN, and never 0."""
    rows = [[getattr(mark, column) for column in _MARK] for mark in self.class_marks()]
    return pd.DataFrame(rows, columns=list(_MARK)).astype(_MARK).set_index("student")


def parts_table(self: OpenAssignment) -> pd.DataFrame:
    """One row for each student and part, before any late penalty."""
    rows = [
        [mark.student, part.name, mark.status, *(getattr(part, column) for column in _PART)]
        for mark in self.class_marks()
        for part in mark.parts.values()
    ]
    return pd.DataFrame(rows, columns=["student", "part", "mark_status", *_PART]).astype(_PART)
