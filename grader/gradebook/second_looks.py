"""Which differences between the marks of near-identical answers are meant."""

from grader.gradebook.book import Gradebook


def settled_looks(book: Gradebook, assignment: str, part: str) -> set[str]:
    sql = "SELECT stamp FROM second_looks WHERE assignment = ? AND part = ?"
    return {row[0] for row in book.query(sql, (assignment, part))}


def settle_look(book: Gradebook, assignment: str, part: str, stamp: str) -> None:
    with book.transaction():
        sql = "INSERT OR IGNORE INTO second_looks VALUES (?, ?, ?)"
        book.execute(sql, (assignment, part, stamp))
