"""Stored draws, cached answer keys, and the revisions that were handed out."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

from grader.gradebook.book import Gradebook
from grader.gradebook.times import now_text

_OWNED = "WHERE assignment = ? AND owner = ?"


@dataclass(frozen=True)
class SavedKey:
    digest: str
    text: str
    checked: bool
    """Whether the variant passed the checks that `build` makes."""


def load_draws(book: Gradebook, assignment: str, owner: str) -> dict[str, tuple[str, int]]:
    """Each draw's parameters, as text, and its seed."""
    rows = book.query(f"SELECT name, params, seed FROM draws {_OWNED}", (assignment, owner))
    return {name: (zlib.decompress(params).decode(), seed) for name, params, seed in rows}


def draw_names(book: Gradebook, assignment: str, owner: str) -> set[str]:
    return {row[0] for row in book.query(f"SELECT name FROM draws {_OWNED}", (assignment, owner))}


def load_draw(book: Gradebook, assignment: str, owner: str, name: str) -> str | None:
    rows = book.query(f"SELECT params FROM draws {_OWNED} AND name = ?", (assignment, owner, name))
    return zlib.decompress(rows[0][0]).decode() if rows else None


def holders_of(book: Gradebook, assignment: str, name: str) -> set[str]:
    """The owners who have a draw of this name."""
    sql = "SELECT owner FROM draws WHERE assignment = ? AND name = ?"
    return {row[0] for row in book.query(sql, (assignment, name))}


def add_draws(
    book: Gradebook, assignment: str, owner: str, draws: Mapping[str, tuple[str, int]]
) -> None:
    """Store the draws that are new. A stored one never changes."""
    with book.transaction():
        for name, (text, seed) in draws.items():
            row = (assignment, owner, name, _packed(text), seed)
            book.execute("INSERT OR IGNORE INTO draws VALUES (?, ?, ?, ?, ?)", row)


def forget_draws(book: Gradebook, assignment: str, owner: str) -> None:
    with book.transaction():
        for table in ("draws", "answer_keys", "handouts"):
            book.execute(f"DELETE FROM {table} {_OWNED}", (assignment, owner))


def load_keys(book: Gradebook, assignment: str, owner: str) -> dict[str, SavedKey]:
    sql = f"SELECT question, digest, body, checked FROM answer_keys {_OWNED}"
    return {
        question: SavedKey(digest, zlib.decompress(body).decode(), bool(checked))
        for question, digest, body, checked in book.query(sql, (assignment, owner))
    }


def checked_digests(book: Gradebook, assignment: str, owner: str) -> dict[str, str]:
    sql = f"SELECT question, digest FROM answer_keys {_OWNED} AND checked"
    return {row[0]: row[1] for row in book.query(sql, (assignment, owner))}


def save_keys(book: Gradebook, assignment: str, owner: str, keys: Mapping[str, SavedKey]) -> None:
    with book.transaction():
        for question, key in keys.items():
            row = (assignment, owner, question, key.digest, key.checked, _packed(key.text))
            book.execute("INSERT OR REPLACE INTO answer_keys VALUES (?, ?, ?, ?, ?, ?)", row)


def record_handout(book: Gradebook, assignment: str, owner: str, revision: str) -> None:
    with book.transaction():
        made = revisions_of(book, assignment, owner)
        if not made or made[-1][0] != revision:
            row = (assignment, owner, revision, now_text())
            book.execute("INSERT INTO handouts VALUES (?, ?, ?, ?)", row)


def revisions_of(book: Gradebook, assignment: str, owner: str) -> list[tuple[str, str]]:
    """Each revision made for `owner` and when, oldest first."""
    sql = f"SELECT revision, made_at FROM handouts {_OWNED} ORDER BY rowid"
    return [(revision, at) for revision, at in book.query(sql, (assignment, owner))]


def _packed(text: str) -> bytes:
    return zlib.compress(text.encode(), 3)
