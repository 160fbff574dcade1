"""The queue of long work that tutors begin on a page. Tasks run one at a time, in order."""

import json
import secrets
import shutil
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from grader.gradebook.book import Gradebook
from grader.gradebook.jobs import MAX_TRIES, State
from grader.gradebook.times import now_text, to_text

Kind = Literal[
    "roster",
    "groups",
    "hand-out",
    "take-in",
    "grade",
    "regrade",
    "amend",
    "hints",
    "feedback",
    "backup",
]

FOLDER = "tasks"
KEPT_DAYS = 7
_PENDING = "state IN ('waiting', 'running')"


@dataclass(frozen=True)
class Task:
    id: int
    kind: Kind
    assignment: str
    who: str
    options: dict[str, Any]
    folder: Path
    applies: int | None
    made_at: datetime
    state: State
    outcome: dict[str, Any]
    cause: str

    @property
    def pending(self) -> bool:
        return self.state in ("waiting", "running")

    @property
    def is_preview(self) -> bool:
        return bool(self.options.get("preview"))


def new_folder(book: Gradebook) -> Path:
    """Not named by the task's id, which a restored gradebook would give out again."""
    return book.state / FOLDER / secrets.token_hex(8)


def add_task(
    book: Gradebook,
    kind: Kind,
    assignment: str,
    who: str,
    options: Mapping[str, Any],
    folder: Path,
    applies: int | None = None,
) -> Task:
    sql = (
        "INSERT INTO web_tasks (kind, assignment, who, options, folder, applies, made_at) "
        "VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *"
    )
    row = (kind, assignment, who, json.dumps(options), folder.name, applies, now_text())
    with book.transaction():
        return _task(book, book.query(sql, row)[0])


def find_task(book: Gradebook, number: int) -> Task | None:
    return next(iter(_where(book, "id = ?", number)), None)


def application_of(book: Gradebook, preview: Task) -> Task | None:
    return next(iter(_where(book, "applies = ?", preview.id)), None)


def tasks_of(book: Gradebook, assignment: str) -> list[Task]:
    """Newest first."""
    return _where(book, "assignment = ? ORDER BY id DESC", assignment)


def tasks_ahead(book: Gradebook, task: Task) -> int:
    sql = "SELECT count(*) FROM web_tasks WHERE state = 'running' OR (state = 'waiting' AND id < ?)"
    return book.query(sql, (task.id,))[0][0]


def claim(book: Gradebook) -> Task | None:
    first = "SELECT min(id) FROM web_tasks WHERE state = 'waiting'"
    if book.query(first)[0][0] is None:  # An idle worker takes no write lock.
        return None
    with book.transaction():
        rows = book.query(
            f"UPDATE web_tasks SET state = 'running' WHERE id = ({first}) RETURNING *"
        )
    return _task(book, rows[0]) if rows else None


def save(book: Gradebook, task: Task, state: State, cause: str = "") -> None:
    """With the task's options and outcome as they now are."""
    sql = "UPDATE web_tasks SET state = ?, cause = ?, options = ?, outcome = ? WHERE id = ?"
    cause = cause.encode("utf-8", "backslashreplace").decode()
    with book.transaction():
        book.execute(sql, (state, cause, *map(json.dumps, (task.options, task.outcome)), task.id))


def resume(book: Gradebook) -> None:
    """After a restart, the task that was cut short goes on."""
    with book.transaction():
        book.execute("UPDATE web_tasks SET state = 'waiting' WHERE state = 'running'")


def give_back(book: Gradebook, cause: str) -> None:
    """The worker died. Its task waits again, until it has had its tries."""
    with book.transaction():
        book.execute(
            "UPDATE web_tasks SET tries = tries + 1, cause = ?, "
            "state = iif(tries + 1 < ?, 'waiting', 'failed') WHERE state = 'running'",
            (cause, MAX_TRIES),
        )


def forget_old(book: Gradebook) -> None:
    """Those past their time, and every backup but the newest, which may be large."""
    oldest = datetime.now(UTC) - timedelta(days=KEPT_DAYS)
    with book.transaction():
        book.execute(
            f"DELETE FROM web_tasks WHERE NOT {_PENDING} AND (made_at < ? OR (kind = 'backup' AND "
            "id < (SELECT max(id) FROM web_tasks WHERE kind = 'backup' AND state = 'done')))",
            (to_text(oldest),),
        )
        named = {row[0] for row in book.query("SELECT folder FROM web_tasks")}
    # A folder has no row while its upload is being saved.
    settled = (datetime.now(UTC) - timedelta(hours=1)).timestamp()
    for folder in (book.state / FOLDER).glob("*"):
        is_settled = (folder / "out").exists() or folder.stat().st_mtime < settled
        if folder.name not in named and is_settled:
            shutil.rmtree(folder, ignore_errors=True)


def forget_tasks(book: Gradebook) -> None:
    """Any task's files and report may be about any student."""
    with book.transaction():
        book.execute("DELETE FROM web_tasks")
    shutil.rmtree(book.state / FOLDER, ignore_errors=True)


def _where(book: Gradebook, condition: str, value: object) -> list[Task]:
    rows = book.query(f"SELECT * FROM web_tasks WHERE {condition}", (value,))
    return [_task(book, row) for row in rows]


def _task(book: Gradebook, row: sqlite3.Row) -> Task:
    return Task(
        **{name: row[name] for name in ("id", "kind", "assignment", "who", "applies", "state")},
        options=json.loads(row["options"]),
        folder=book.state / FOLDER / row["folder"],
        made_at=datetime.fromisoformat(row["made_at"]),
        outcome=json.loads(row["outcome"]),
        cause=row["cause"],
    )
