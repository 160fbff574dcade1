"""Which marker each written answer was dealt to."""

from collections.abc import Mapping

from grader.gradebook.book import Gradebook

Share = tuple[str, str]
"""An owner and a written part."""


def shares(book: Gradebook, assignment: str) -> dict[Share, str]:
    """The marker of each answer that was dealt."""
    sql = "SELECT owner, part, marker FROM marking_shares WHERE assignment = ? ORDER BY 1, 2"
    return {(owner, part): marker for owner, part, marker in book.query(sql, (assignment,))}


def save_shares(book: Gradebook, assignment: str, markers: Mapping[Share, str]) -> None:
    sql = "INSERT OR REPLACE INTO marking_shares VALUES (?, ?, ?, ?)"
    for share, marker in markers.items():
        book.execute(sql, (assignment, *share, marker))
