"""Pairs and groups. An owner is a group's id, or the id of a student who works alone."""

from collections.abc import Iterable

from grader.gradebook.book import Gradebook
from grader.gradebook.students import GROUP_PREFIX


def is_group(owner: str) -> bool:
    return owner.startswith(GROUP_PREFIX)


def owner_of(book: Gradebook, assignment: str, student_id: str) -> str:
    sql = "SELECT group_id FROM group_members WHERE assignment = ? AND student = ?"
    rows = book.query(sql, (assignment, student_id))
    return rows[0][0] if rows else student_id


def owners_by_student(book: Gradebook, assignment: str) -> dict[str, str]:
    """The owner of each enrolled student, by student id."""
    rows = book.query(
        "SELECT id, coalesce(group_id, id) FROM students LEFT JOIN group_members "
        "ON student = id AND assignment = ? WHERE active ORDER BY id",
        (assignment,),
    )
    return {row[0]: row[1] for row in rows}


def owners(book: Gradebook, assignment: str) -> list[str]:
    """Every owner with an enrolled student."""
    return sorted(set(owners_by_student(book, assignment).values()))


def members(book: Gradebook, assignment: str, owner: str) -> list[str]:
    """The ids of the students behind an owner, with any who have left the roster."""
    if not is_group(owner):
        return [owner]
    sql = "SELECT student FROM group_members WHERE assignment = ? AND group_id = ? ORDER BY student"
    return [row[0] for row in book.query(sql, (assignment, owner))]


def groups_of(book: Gradebook, student: str) -> dict[str, str]:
    """By assignment, the group that the student is in."""
    sql = "SELECT assignment, group_id FROM group_members WHERE student = ?"
    return {row["assignment"]: row["group_id"] for row in book.query(sql, (student,))}


def list_groups(book: Gradebook, assignment: str) -> dict[str, list[str]]:
    """The members of each group."""
    groups: dict[str, list[str]] = {}
    sql = "SELECT group_id, student FROM group_members WHERE assignment = ? ORDER BY 1, 2"
    for group, student in book.query(sql, (assignment,)):
        groups.setdefault(group, []).append(student)
    return groups


def set_group(book: Gradebook, assignment: str, students: Iterable[str], group: str | None) -> None:
    """Put students in a group, whose id starts with `group-`; with None, they work alone."""
    if group is not None and not is_group(group):
        raise ValueError(f"A group's id starts with {GROUP_PREFIX!r}, unlike {group!r}.")
    with book.transaction():
        for student in students:
            key = (assignment, student)
            book.execute("DELETE FROM group_members WHERE assignment = ? AND student = ?", key)
            if group is not None:
                book.execute("INSERT INTO group_members VALUES (?, ?, ?)", (*key, group))
