"""What grading found, kept for each attempt under each version of the tests."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Any, NamedTuple

from grader.checks.mending.hint import Change, Hint
from grader.checks.probes.observation import Failure
from grader.checks.probes.trouble import Trouble, trouble_from_json
from grader.checks.questions.answer_type import Status
from grader.gradebook.attempts import Attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import last_acceptance
from grader.gradebook.findings import Finding
from grader.gradebook.result import SMALLEST, PartResult, Result
from grader.gradebook.times import now_text


class PartOutline(NamedTuple):
    """Stored as a JSON list, so fields may only be added at the end."""

    status: Status
    score: float | None
    possible: float
    feedback: str
    mistake: str
    answer_digest: str


@dataclass(frozen=True, slots=True)
class Outline:
    """The little of a result that a mark needs."""

    tests_digest: str
    graded_for: str
    version: str
    accepted: int
    engine: str
    graded_at: datetime
    parts: dict[str, PartOutline]
    flags: tuple[Finding, ...]
    review: tuple[Finding, ...]
    hints: dict[str, Hint]
    """By part, as they may be shown before solutions are released."""
    smallest: dict[str, str]
    """By part, the sentence on its smallest failing input."""


def save_result(
    book: Gradebook,
    attempt: Attempt,
    tests_digest: str,
    result: Result,
    *,
    version: str = "",
    engine: str = "",
    current: bool = True,
    acceptance: int | None = None,
) -> None:
    """Keep a result. `version` is the assignment's. Unless `current`, no mark moves yet.
    `acceptance` is what `last_acceptance` gave when its accepted answers were read."""
    outline = {
        "parts": {part.name: _part_outline(part) for part in result.parts},
        "flags": result.flags,
        "review": result.review,
    }
    body = _body(result)
    with book.transaction():
        acceptance = last_acceptance(book, attempt.assignment) if acceptance is None else acceptance
        book.execute(
            "INSERT INTO results VALUES (?1, ?2, 0, ?3, ?4, ?5, ?6, ?7, ?8, ?9) "
            "ON CONFLICT (attempt, tests_digest) DO UPDATE SET graded_for = ?3, version = ?4, "
            "accepted = ?5, engine = ?6, graded_at = ?7, outline = ?8, body = ?9",
            (
                *(attempt.id, tests_digest, attempt.owner, version),
                *(acceptance, engine, now_text()),
                *(json.dumps(outline, default=_plain), body),
            ),
        )
        if current:
            use_result(book, attempt, tests_digest, acceptance)


def save_hints(
    book: Gradebook, attempt: Attempt, tests_digest: str, hints: Mapping[str, Hint]
) -> None:
    """Add them to a stored result, by part. They go when it is replaced."""
    where, key = "WHERE attempt = ? AND tests_digest = ?", (attempt.id, tests_digest)
    with book.transaction():
        for stored, body in book.query(f"SELECT outline, body FROM results {where}", key):
            result = _result(body)
            parts = tuple(replace(part, hint=hints.get(part.name)) for part in result.parts)
            public = {name: hint.before_release() for name, hint in hints.items()}
            outline = json.dumps(json.loads(stored) | {"hints": public}, default=_plain)
            sql = f"UPDATE results SET outline = ?, body = ? {where}"
            book.execute(sql, (outline, _body(replace(result, parts=parts)), *key))


def save_smallest(
    book: Gradebook, attempt: Attempt, tests_digest: str, found: Mapping[str, Mapping[str, Any]]
) -> None:
    """Add smallest failing inputs to a stored result, by part.

    The parts' outlines stay as graded: they tell whether a decision holds for a repaired copy.
    """
    where, key = "WHERE attempt = ? AND tests_digest = ?", (attempt.id, tests_digest)
    with book.transaction():
        for stored, body in book.query(f"SELECT outline, body FROM results {where}", key):
            result = _result(body)
            parts = tuple(
                replace(p, detail={**p.detail, SMALLEST: found[p.name]}) if p.name in found else p
                for p in result.parts
            )
            told = {part.name: part.smallest_sentence for part in parts if part.smallest}
            row = (
                json.dumps(json.loads(stored) | {SMALLEST: told}),
                _body(replace(result, parts=parts)),
            )
            book.execute(f"UPDATE results SET outline = ?, body = ? {where}", (*row, *key))


def use_result(
    book: Gradebook, attempt: Attempt, tests_digest: str, acceptance: int | None = None
) -> bool:
    """Derive marks from this stored result from now on. False if there is no such result."""
    key = (attempt.id, tests_digest)
    accepted = last_acceptance(book, attempt.assignment) if acceptance is None else acceptance
    where = "WHERE attempt = ? AND tests_digest = ?"
    rows = book.query(f"SELECT current, accepted, graded_for FROM results {where}", key)
    if rows and tuple(rows[0]) != (1, accepted, attempt.owner):
        with book.transaction():
            retire_result(book, attempt)
            sql = f"UPDATE results SET current = 1, accepted = ?, graded_for = ? {where}"
            book.execute(sql, (accepted, attempt.owner, *key))
    return bool(rows)


def retire_result(book: Gradebook, attempt: Attempt) -> None:
    """Leave the attempt with no current result. The stored ones are kept."""
    book.execute("UPDATE results SET current = 0 WHERE attempt = ? AND current", (attempt.id,))


def result_keys(book: Gradebook, attempt: Attempt) -> list[str]:
    """The key of each stored result: the current one, then the others from the newest."""
    sql = "SELECT tests_digest FROM results WHERE attempt = ? ORDER BY current DESC, graded_at DESC"
    return [row[0] for row in book.query(sql, (attempt.id,))]


def cached_result(book: Gradebook, attempt: Attempt, tests_digest: str) -> Result | None:
    sql = "SELECT body FROM results WHERE attempt = ? AND tests_digest = ?"
    rows = book.query(sql, (attempt.id, tests_digest))
    return _result(rows[0][0]) if rows else None


def latest_result(book: Gradebook, attempt: Attempt) -> Result | None:
    """The whole result from which this attempt's mark is derived."""
    rows = book.query("SELECT body FROM results WHERE attempt = ? AND current", (attempt.id,))
    return _result(rows[0][0]) if rows else None


def graded_times(book: Gradebook, assignment: str) -> dict[int, str]:
    """By attempt, when its current result was made."""
    sql = (
        "SELECT a.id, r.graded_at FROM attempts a JOIN results r ON r.attempt = a.id "
        "WHERE a.assignment = ? AND r.current"
    )
    return {row[0]: row[1] for row in book.query(sql, (assignment,))}


def outline_of(
    book: Gradebook, attempt: Attempt, tests_digest: str | None = None
) -> Outline | None:
    """The outline of the current result, or of the one under `tests_digest`."""
    rows = book.query(
        "SELECT tests_digest, graded_for, version, accepted, engine, graded_at, outline "
        "FROM results "
        "WHERE attempt = ?1 AND (tests_digest = ?2 OR (?2 IS NULL AND current))",
        (attempt.id, tests_digest),
    )
    if not rows:
        return None
    row, stored = rows[0], json.loads(rows[0]["outline"])
    return Outline(
        tests_digest=row["tests_digest"],
        graded_for=row["graded_for"],
        version=row["version"],
        accepted=row["accepted"],
        engine=row["engine"],
        graded_at=datetime.fromisoformat(row["graded_at"]),
        parts={name: PartOutline(*part) for name, part in stored["parts"].items()},
        flags=tuple(map(Finding.from_data, stored["flags"])),
        review=tuple(map(Finding.from_data, stored["review"])),
        hints={name: Hint.from_data(each) for name, each in stored.get("hints", {}).items()},
        smallest=stored.get(SMALLEST, {}),
    )


def _part_outline(part: PartResult) -> PartOutline:
    answer = part.answer.encode("utf-8", "backslashreplace")
    digest = hashlib.sha256(answer).hexdigest()[:16] if part.manual else ""
    return PartOutline(part.status, part.score, part.possible, part.feedback, part.mistake, digest)


def _plain(thing: Any) -> Any:
    if isinstance(thing, Finding):
        return thing.as_data()
    if isinstance(thing, Result | PartResult | Failure | Trouble | Hint | Change):
        return {field.name: getattr(thing, field.name) for field in fields(thing)}
    # An author's own answer type may put numpy values or any mapping in `detail`.
    if hasattr(thing, "tolist"):
        return thing.tolist()
    return dict(thing) if hasattr(thing, "keys") else repr(thing)


def _body(result: Result) -> bytes:
    return zlib.compress(json.dumps(result, default=_plain).encode(), 1)


def _result(body: bytes) -> Result:
    stored = json.loads(zlib.decompress(body))
    return Result(
        parts=tuple(_parts(stored["parts"])),
        flags=tuple(map(Finding.from_data, stored["flags"])),
        review=tuple(map(Finding.from_data, stored["review"])),
        seconds=stored["seconds"],
    )


def _parts(stored: Iterable[dict[str, Any]]) -> Iterable[PartResult]:
    for part in stored:
        if part["failure"] is not None:
            failure = part["failure"]
            failure["bases"] = tuple(failure["bases"])
            failure["trouble"] = trouble_from_json(failure.get("trouble"))
            part["failure"] = Failure(**failure)
        if part.get("hint"):
            part["hint"] = Hint.from_data(part["hint"])
        yield PartResult(**part)
