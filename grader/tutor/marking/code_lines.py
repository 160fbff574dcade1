"""A student's code line by line, and commenting on a line."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from markupsafe import Markup

from grader.errors import GraderError
from grader.formats.digests import digest
from grader.formats.markup.render import highlighted_lines
from grader.gradebook.attempts import Attempt
from grader.gradebook.decisions import Conflict, checked_text
from grader.gradebook.line_comments import LineComment, comments_in, line_log
from grader.tutor.facade import OpenAssignment

MAX_LINES = 600
"""Of one question."""
MAX_WIDTH = 400
_CONTEXT = 2


@dataclass(frozen=True)
class CodeLine:
    key: str
    """Empty for a blank line."""
    number: int
    code: str
    before: str
    html: Markup


@dataclass(frozen=True)
class Listing:
    question: str
    title: str
    lines: tuple[CodeLine, ...]
    left_out: int


def listing(question: str, title: str, cells: Iterable[str]) -> Listing:
    source = "\n\n".join(filter(None, (cell.strip("\r\n") for cell in cells)))
    whole = re.split(r"\r\n|\r|\n", source) if source.strip() else []
    rows = [row if len(row) <= MAX_WIDTH else f"{row[:MAX_WIDTH]}…" for row in whole[:MAX_LINES]]
    met: Counter[str] = Counter()
    lines = []
    for at, (row, html) in enumerate(zip(rows, highlighted_lines(rows), strict=True)):
        met[text := row.strip()] += 1
        key = text and digest(question, text, str(met[text]))[:10]
        before = "\n".join(rows[max(at - _CONTEXT, 0) : at]).lstrip("\n")
        lines.append(CodeLine(key, at + 1, row, before, html))
    return Listing(question, title, tuple(lines), len(whole) - len(rows))


def lines_seen(self: OpenAssignment, attempt: Attempt) -> tuple[list[LineComment], int]:
    """The comments to show, and what to pass as `seen` when changing them."""
    log = line_log(self.book, attempt)
    return comments_in(log), log[-1].id if log else 0


def changed_lines(
    self: OpenAssignment, attempt: Attempt, texts: Mapping[str, str], seen: int
) -> dict[str, str]:
    """Those of `texts`, by the line's key, that differ from what their writer was shown."""
    shown = comments_in(d for d in line_log(self.book, attempt) if d.id <= seen)
    was = {comment.key: comment.text for comment in shown}
    return {key: text for key, text in texts.items() if text != was.get(key, "")}


def comment_on_lines(
    self: OpenAssignment,
    attempt: Attempt,
    listings: Iterable[Listing],
    texts: Mapping[str, str],
    *,
    seen: int | None = None,
) -> int:
    """Set the comment on each line, by its key; an empty one removes it. Counts the changes."""
    places = {
        line.key: {
            "question": each.question,
            "line": line.number,
            "code": line.code,
            "before": line.before,
        }
        for each in listings
        for line in each.lines
        if line.key
    }
    changes = 0
    with self.book.transaction():
        last = {decision.subject: decision for decision in line_log(self.book, attempt)}
        for key, typed in texts.items():
            text, old = checked_text(typed, "A comment"), last.get(key)
            stored = (old and old.value) or {}
            if text == stored.get("text", ""):
                continue
            if old and seen is not None and old.id > seen:
                raise Conflict(old)
            if not (place := places.get(key, stored)):
                raise GraderError(
                    f"Nothing was saved: the code no longer has the line of your comment “{text}”."
                )
            value = {**place, "text": text} if text else None
            self.decide("line", value, owner=attempt.owner, subject=key, attempt=attempt.id)
            changes += 1
    return changes
