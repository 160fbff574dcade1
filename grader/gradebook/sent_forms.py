"""The forms that the server has acted on, and what it answered."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from grader.gradebook.book import Gradebook
from grader.gradebook.times import to_text

KEPT_FOR = timedelta(days=7)


@dataclass(frozen=True)
class SentForm:
    at: datetime
    answer: bytes | None
    """None if the server stopped before it answered. Empty if the answer is not kept."""


def claim(book: Gradebook, digest: str, student: str | None, at: datetime) -> SentForm | None:
    """Note that a form is being acted on. If it was sent before, gives that sending instead."""
    with book.light_transaction():
        old = to_text(datetime.now(UTC) - KEPT_FOR)
        book.execute("DELETE FROM web_sent_forms WHERE sent_at < ?", (old,))
        sql = "SELECT sent_at, answer FROM web_sent_forms WHERE digest = ?"
        for first, answer in book.query(sql, (digest,)):
            return SentForm(datetime.fromisoformat(first), answer)
        sql = "INSERT INTO web_sent_forms VALUES (?, ?, ?, NULL)"
        book.execute(sql, (digest, student, to_text(at)))
    return None


def keep_answer(book: Gradebook, digest: str, answer: bytes) -> None:
    with book.light_transaction():
        book.execute("UPDATE web_sent_forms SET answer = ? WHERE digest = ?", (answer, digest))


def give_up(book: Gradebook, digest: str) -> None:
    """The form did nothing, so it may be sent again."""
    with book.light_transaction():
        book.execute("DELETE FROM web_sent_forms WHERE digest = ?", (digest,))


def forget_answers(book: Gradebook) -> None:
    """Any of them may name a student."""
    book.execute("UPDATE web_sent_forms SET answer = x'' WHERE answer IS NOT NULL")
