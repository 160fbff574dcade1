"""Telling quickly whose marks may have moved, without deriving any."""

from collections import defaultdict
from typing import Any

from grader.gradebook.book import Gradebook

_FACTS = (
    "SELECT id, name, section, active FROM students WHERE ?1 IS NOT NULL ORDER BY id",
    "SELECT owner, max(id) FROM decisions WHERE assignment IN (?1, '') GROUP BY owner",
    "SELECT owner, name FROM draws WHERE assignment = ?1 "
    "AND (name LIKE 'given:%' OR name LIKE 'section:%') ORDER BY owner, name",
    "SELECT a.student, a.id, a.stated_at, a.corrected_at, a.late, r.tests_digest, r.graded_for, "
    "r.accepted, r.graded_at FROM attempts a LEFT JOIN results r ON r.attempt = a.id AND r.current "
    "WHERE a.assignment = ?1 AND NOT a.withdrawn ORDER BY a.id",
)


def fact_stamps(book: Gradebook, assignment: str) -> dict[str, list[tuple[Any, ...]]]:
    """For each owner, a value that changes with any stored fact that their mark is derived from.
    Under "" is the same for the decisions about everyone. Call inside a snapshot."""
    sql = "SELECT student, group_id FROM group_members WHERE assignment = ?"
    groups = {row["student"]: row["group_id"] for row in book.query(sql, (assignment,))}
    stamps: dict[str, list[tuple[Any, ...]]] = defaultdict(list, {"": []})
    for sql in _FACTS:
        for row in book.query(sql, (assignment,)):
            stamps[groups.get(row[0], row[0])].append(tuple(row))
    return dict(stamps)
