"""Everything that was handed in. No attempt is ever replaced."""

import hashlib
import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo

from grader.errors import GraderError
from grader.gradebook.blobs import MEND, LostFile, blob_path, intact_blob, loss, store_blob
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import members
from grader.gradebook.students import get_student
from grader.gradebook.times import now_text, to_text

# A repaired copy has the time of the attempt that it stands for.
_SELECT = """
SELECT a.id, a.assignment, a.student, coalesce(g.group_id, a.student) AS owner, a.digest,
       coalesce(o.corrected_at, o.stated_at) AS submitted_at, o.late, a.source, a.received_at,
       a.repairs
FROM attempts a JOIN attempts o ON o.id = coalesce(a.repairs, a.id)
LEFT JOIN group_members g ON g.assignment = a.assignment AND g.student = a.student
"""
_STANDS = "NOT o.withdrawn AND NOT a.withdrawn"


@dataclass(frozen=True, slots=True)
class Attempt:
    id: int
    assignment: str
    student: str
    """Who handed it in."""
    owner: str
    """Whom it counts for, and whose variant it is graded on."""
    digest: str
    """SHA-256 over the files' names and digests."""
    submitted_at: datetime | None
    """None where the download gave no time, and naive where it gave no zone: `Policy.place`."""
    late: bool
    """Whether the LMS called it late. The policy decides when the time is known."""
    source: str
    received_at: datetime
    repairs: int | None = None
    """For a tutor's repaired copy, the attempt that it stands for."""
    new: bool = field(default=False, compare=False)
    """Whether the call to `add_attempt` that returned it also stored it."""


@dataclass(frozen=True)
class StoredFile:
    name: str
    digest: str
    size: int


def add_attempt(
    book: Gradebook,
    assignment: str,
    student: str,
    files: Mapping[str, bytes],
    submitted_at: datetime | None = None,
    late: bool = False,
    source: str = "",
    *,
    repairs: int | None = None,
) -> Attempt:
    """Keep an attempt durably. The same files add nothing, unless their time says they are new."""
    get_student(book, student)
    stated = _stated_text(submitted_at) if submitted_at else None
    named = {storable(name): content for name, content in files.items()}
    digests = {name: store_blob(book, content) for name, content in sorted(named.items())}
    digest = hashlib.sha256(json.dumps(digests).encode()).hexdigest()
    with book.transaction():
        # A withdrawn one comes back with its marks, unless that would put it behind later work.
        twins = book.query(
            "SELECT * FROM attempts a WHERE assignment = ?1 AND student = ?2 AND digest = ?3 "
            "AND repairs IS ?4 AND NOT (withdrawn AND stated_at IS NULL AND EXISTS (SELECT 1 "
            "FROM attempts b WHERE b.assignment = ?1 AND b.student = ?2 AND b.id > a.id "
            "AND b.repairs IS NULL AND NOT b.withdrawn)) ORDER BY withdrawn, id DESC",
            (assignment, student, digest, repairs),
        )
        # Nor does it bring along a time that only the undone download gave.
        twins = [t for t in twins if stated or not (t["withdrawn"] and t["stated_at"])]
        if (twin := _same_attempt(twins, stated, late)) is not None:
            sql = "UPDATE attempts SET stated_at = ? WHERE id = ? AND stated_at IS NULL"
            if stated:
                book.execute(sql, (stated, twin))
            sql = "UPDATE attempts SET withdrawn = 0, late = ? WHERE id = ? AND withdrawn"
            is_back = book.execute(sql, (late, twin)).rowcount > 0
            return replace(get_attempt(book, twin), new=is_back)
        attempt_id = book.query(
            "INSERT INTO attempts (assignment, student, digest, stated_at, late, source, "
            "received_at, repairs) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            (assignment, student, digest, stated, late, storable(source), now_text(), repairs),
        )[0][0]
        for name, content in named.items():
            if not blob_path(book, digests[name]).exists():  # An erase swept it meanwhile.
                store_blob(book, content)
            row = (attempt_id, name, digests[name], len(content))
            book.execute("INSERT INTO attempt_files VALUES (?, ?, ?, ?)", row)
        return replace(get_attempt(book, attempt_id), new=True)


def _stated_text(moment: datetime) -> str:
    """A time without a zone is kept so, and is read in whichever zone the policy later has."""
    return to_text(moment) if moment.tzinfo else moment.isoformat(timespec="microseconds")


def _same_attempt(twins: list[sqlite3.Row], stated: str | None, late: bool) -> int | None:
    """Which of the stored attempts with the same files is this one over again."""
    if stated:
        same = [t for t in twins if t["stated_at"] == stated]
        same = same or [t for t in twins if t["stated_at"] is None]
    else:
        same = [t for t in twins if not late or t["late"] or t["stated_at"]]
    return same[0]["id"] if same else None


def storable(text: str) -> str:
    """File names may hold bytes that are not UTF-8, which SQLite refuses."""
    return text.encode("utf-8", "backslashreplace").decode()


def get_attempt(book: Gradebook, attempt_id: int) -> Attempt:
    rows = book.query(f"{_SELECT} WHERE a.id = ?", (attempt_id,)) if attempt_id < 2**63 else []
    if not rows:
        raise GraderError(f"There is no attempt {attempt_id}. `grader explain` lists them.")
    return _attempt(rows[0])


def attempts_of(
    book: Gradebook, assignment: str, owner: str, zone: tzinfo = UTC, *, withdrawn: bool = False
) -> list[Attempt]:
    """An owner's attempts, oldest first, with times that have no zone read in `zone`. With
    `withdrawn`, also those of an intake that was undone."""
    sql = f"{_SELECT} WHERE a.assignment = ? AND a.student = ?"
    sql += "" if withdrawn else f" AND {_STANDS}"
    team = members(book, assignment, owner)
    rows = (row for one in team for row in book.query(sql, (assignment, one)))
    return in_order([_attempt(row) for row in rows], zone)


def attempts_by_owner(book: Gradebook, assignment: str) -> dict[str, list[Attempt]]:
    found: dict[str, list[Attempt]] = {}
    for row in book.query(f"{_SELECT} WHERE a.assignment = ? AND {_STANDS}", (assignment,)):
        found.setdefault(row["owner"], []).append(_attempt(row))
    return {owner: in_order(attempts) for owner, attempts in found.items()}


def assignments_with_work(book: Gradebook) -> list[str]:
    return [row[0] for row in book.query("SELECT DISTINCT assignment FROM attempts")]


def in_order(attempts: list[Attempt], zone: tzinfo = UTC) -> list[Attempt]:
    """By time; an attempt with no time keeps its place in the order of arrival."""
    attempts.sort(key=lambda a: (a.repairs or a.id, a.id))
    timed = sorted(
        (when.replace(tzinfo=when.tzinfo or zone).timestamp(), at)
        for at, attempt in enumerate(attempts)
        if (when := attempt.submitted_at)
    )
    places = (at for _, at in timed)
    return [attempts[next(places)] if a.submitted_at else a for a in attempts]


def list_files(book: Gradebook, attempt: Attempt) -> list[StoredFile]:
    sql = "SELECT name, digest, size FROM attempt_files WHERE attempt = ? ORDER BY name"
    return [StoredFile(*row) for row in book.query(sql, (attempt.id,))]


def attempt_files(book: Gradebook, attempt: Attempt) -> dict[str, bytes]:
    """The files by name, exactly as they came. Raises `LostFile`."""
    files, lost = intact_files(book, attempt)
    if lost:
        raise LostFile(" ".join([*lost, MEND]))
    return files


def intact_files(book: Gradebook, attempt: Attempt) -> tuple[dict[str, bytes], list[str]]:
    """The files that are as they came, and a sentence about each of the others."""
    files, lost = {}, []
    for file in list_files(book, attempt):
        if (content := intact_blob(book.state, file.digest)) is None:
            lost.append(loss(file.name, attempt.student, attempt.assignment, attempt.id))
        else:
            files[file.name] = content
    return files, lost


def correct_time(book: Gradebook, attempt: Attempt, submitted_at: datetime) -> None:
    """Give an attempt the time that a tutor knows. The time that came with it is kept too."""
    sql = "UPDATE attempts SET corrected_at = ? WHERE id = ?"
    book.execute(sql, (to_text(submitted_at), attempt.repairs or attempt.id))


def withdraw_copy(book: Gradebook, copy: Attempt) -> None:
    """A repaired copy then counts for nothing. Its files are kept."""
    book.execute("UPDATE attempts SET withdrawn = 1 WHERE id = ?", (copy.id,))


def pass_attempts_on(book: Gradebook, assignment: str, student: str, partner: str) -> None:
    """Keep a group's work under a partner's name, with no trace of who handed it in."""
    sql = "UPDATE attempts SET student = ?, source = '' WHERE assignment = ? AND student = ?"
    book.execute(sql, (partner, assignment, student))


def _attempt(row: sqlite3.Row) -> Attempt:
    known = row["submitted_at"]
    return Attempt(
        id=row["id"],
        assignment=row["assignment"],
        student=row["student"],
        owner=row["owner"],
        digest=row["digest"],
        submitted_at=datetime.fromisoformat(known) if known else None,
        late=bool(row["late"]),
        source=row["source"],
        received_at=datetime.fromisoformat(row["received_at"]),
        repairs=row["repairs"],
    )
