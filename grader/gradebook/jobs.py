"""The server's queue. It lives in the gradebook, so a job commits with the upload that needs it."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from grader.gradebook.book import Gradebook

Kind = Literal["check", "practice-draw", "practice-mark", "grade", "draw", "shrink"]
State = Literal["waiting", "running", "done", "failed"]

RANKS: dict[Kind, int] = {
    "check": 0,
    "practice-draw": 1,
    "practice-mark": 1,
    "grade": 2,
    "draw": 3,
    "shrink": 4,
}
"""Whoever is racing a deadline goes first, and what nobody is waiting for goes last."""
MAX_TRIES = 3


@dataclass(frozen=True)
class QueuedJob:
    id: int
    kind: Kind
    assignment: str
    student: str
    attempt: int | None
    practice: int | None
    state: State
    outcome: Any

    @property
    def pending(self) -> bool:
        return self.state in ("waiting", "running")


def enqueue(
    book: Gradebook,
    kind: Kind,
    assignment: str,
    student: str,
    *,
    attempt: int | None = None,
    practice: int | None = None,
    files: Mapping[str, bytes] | None = None,
) -> None:
    with book.transaction():
        job = book.query(
            "INSERT INTO web_jobs (kind, rank, assignment, student, attempt, practice) "
            "VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
            (kind, RANKS[kind], assignment, student, attempt, practice),
        )[0][0]
        for name, content in (files or {}).items():
            book.execute("INSERT INTO web_job_files VALUES (?, ?, ?)", (job, name, content))


def claim(book: Gradebook, worker: int, max_rank: int = max(RANKS.values())) -> QueuedJob | None:
    """Take the next waiting job, if there is one. No student holds two workers at once."""
    first = (
        "SELECT id FROM web_jobs WHERE state = 'waiting' AND rank <= ?1 AND student NOT IN "
        "(SELECT student FROM web_jobs WHERE state = 'running') ORDER BY rank, id LIMIT 1"
    )
    if not book.query(first, (max_rank,)):  # An idle worker takes no write lock.
        return None
    with book.transaction():
        sql = f"UPDATE web_jobs SET state = 'running', worker = ?2 WHERE id = ({first}) RETURNING *"
        rows = book.query(sql, (max_rank, worker))
    return _job(rows[0]) if rows else None


def finish(book: Gradebook, job: QueuedJob, outcome: Any) -> None:
    with book.transaction():
        sql = "UPDATE web_jobs SET state = 'done', outcome = ? WHERE id = ?"
        book.execute(sql, (json.dumps(outcome), job.id))
        book.execute("DELETE FROM web_job_files WHERE job = ?", (job.id,))


def give_back(book: Gradebook, worker: int, cause: str) -> None:
    """The job that `worker` holds went wrong. It waits again, until it has had its tries."""
    with book.transaction():
        book.execute(
            "UPDATE web_jobs SET tries = tries + 1, outcome = ?, "
            "state = CASE WHEN tries + 1 < ? THEN 'waiting' ELSE 'failed' END "
            "WHERE state = 'running' AND worker = ?",
            (json.dumps(cause), MAX_TRIES, worker),
        )


def requeue(book: Gradebook, state: State, assignment: str | None = None) -> int:
    """Put jobs back in line with their tries renewed, and count them."""
    with book.transaction():
        return book.execute(
            "UPDATE web_jobs SET state = 'waiting', tries = 0 "
            "WHERE state = ?1 AND (?2 IS NULL OR assignment = ?2)",
            (state, assignment),
        ).rowcount


def job_files(book: Gradebook, job: QueuedJob) -> dict[str, bytes]:
    rows = book.query("SELECT name, content FROM web_job_files WHERE job = ?", (job.id,))
    return {row["name"]: row["content"] for row in rows}


def check_of(book: Gradebook, attempt: int) -> QueuedJob | None:
    """The run of the public checks on an attempt. Work that came from an LMS has none."""
    sql = (
        "SELECT * FROM web_jobs INDEXED BY web_jobs_by_attempt WHERE attempt = ? AND kind = 'check'"
    )
    return next(map(_job, book.query(sql, (attempt,))), None)


def last_practice_job(book: Gradebook, practice: int) -> QueuedJob | None:
    sql = "SELECT * FROM web_jobs WHERE practice = ? ORDER BY id DESC LIMIT 1"
    return next(map(_job, book.query(sql, (practice,))), None)


def jobs_ahead(book: Gradebook, job: QueuedJob) -> int:
    sql = "SELECT count(*) FROM web_jobs WHERE state = 'waiting' AND (rank, id) < (?, ?)"
    return book.query(sql, (RANKS[job.kind], job.id))[0][0]


def being_graded(book: Gradebook, assignment: str) -> set[str]:
    """The students who have work in the queue to be graded."""
    sql = (
        "SELECT student FROM web_jobs WHERE state IN ('waiting', 'running') AND kind = 'grade' "
        "AND assignment = ?1 UNION SELECT student FROM attempts WHERE EXISTS (SELECT 1 FROM "
        "web_tasks WHERE assignment = ?1 AND kind IN ('take-in', 'grade') AND state IN "
        "('waiting', 'running')) AND assignment = ?1 AND NOT EXISTS (SELECT 1 FROM results "
        "WHERE attempt = attempts.id AND current)"
    )
    return {row[0] for row in book.query(sql, (assignment,))}


def failed_jobs(book: Gradebook, assignment: str) -> list[QueuedJob]:
    sql = "SELECT * FROM web_jobs WHERE state = 'failed' AND assignment = ? ORDER BY id"
    return [_job(row) for row in book.query(sql, (assignment,))]


def _job(row: sqlite3.Row) -> QueuedJob:
    names = ("id", "kind", "assignment", "student", "attempt", "practice", "state")
    outcome = json.loads(row["outcome"]) if row["outcome"] else None
    return QueuedJob(**{name: row[name] for name in names}, outcome=outcome)
