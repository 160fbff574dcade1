"""The sheet that a marker fills in: its columns, and the reference that ties a row to an answer."""

import hmac
import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from grader.errors import GraderError
from grader.formats.digests import digest
from grader.gradebook.marks.rubrics import RubricItem

HEADER = ("student", "part", "items", "score", "comment", "out of", "marker", "ref")
_REF = re.compile(r"v1-(\d{1,15})-(\d{1,15})-([0-9a-f]{6})-([0-9a-f]{8})")


@dataclass(frozen=True)
class Ref:
    """What the marker was shown."""

    attempt: int
    seen: int
    """The last marking or dispute at the time, or 0."""
    rubric: str

    def text(self, secret: bytes, assignment: str, part: str) -> str:
        body = f"v1-{self.attempt}-{self.seen}-{self.rubric}"
        check = hmac.digest(secret, f"marking {assignment} {part} {body}".encode(), "sha256")
        return f"{body}-{check.hex()[:8]}"

    @classmethod
    def read(cls, text: str, secret: bytes, assignment: str, part: str) -> "Ref":
        found = _REF.fullmatch(text.lower())
        ref = cls(int(found[1]), int(found[2]), found[3]) if found else None
        if ref is None or ref.text(secret, assignment, part) != text.lower():
            raise GraderError(
                f"its ref is not one for {part} of {assignment} this term. Leave the columns part "
                "and ref as they came."
            )
        return ref


def anonymous_label(attempt: int) -> str:
    return f"attempt {attempt}"


def rubric_stamp(rubric: Sequence[RubricItem]) -> str:
    return digest(*(item.key for item in rubric))[:6]


def lettered(rubric: Sequence[RubricItem]) -> dict[str, RubricItem]:
    """Letters, because a spreadsheet turns "1,2" into a number. Removed items keep theirs."""
    letters = [*ascii_lowercase, *(f"z{n}" for n in range(1, len(rubric)))]
    return dict(zip(letters, rubric, strict=False))


def ticked_keys(cell: str, rubric: Sequence[RubricItem], stamp: str) -> list[str]:
    """Read "a c", "a, c", "ac", "all" or "none" against the rubric that the marker was shown."""
    shown = [rubric[:n] for n in range(len(rubric) + 1) if rubric_stamp(rubric[:n]) == stamp]
    if not shown:
        raise GraderError(
            "the rubric was rewritten after this pack was made. Give a score instead."
        )
    items, text = lettered(shown[0]), cell.casefold()
    if text in ("none", "-", "0"):
        return []
    if text == "all":
        return [item.key for item in items.values() if item.points > 0 and not item.removed]
    letters = re.findall(r"z\d+|[^\s,;+&/.]", re.sub(r"\band\b", " ", text))
    if not letters or not set(letters) <= set(items):
        known = ", ".join(items) or "nothing, as there is no rubric"
        raise GraderError(f"items is {cell[:40]!r}. It takes {known}, `all` or `none`.")
    return [items[letter].key for letter in letters if not items[letter].removed]
