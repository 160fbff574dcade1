"""How a class stands after grading, in the few lines that end `grader grade`."""

import statistics
from collections import Counter
from collections.abc import Sequence

from grader.formats.wording import some
from grader.gradebook.marks.model import StudentMark

_BANDS = 5
_BAR = 30
_NAMED = 20


def status_rows(marks: Sequence[StudentMark], unmatched: int) -> list[tuple[str, int, str]]:
    def having(status: str) -> list[str]:
        return [mark.student for mark in marks if mark.status == status]

    graded = [mark for mark in marks if mark.status == "graded"]
    waiting = sum(any(part.status == "unmarked" for part in m.parts.values()) for m in graded)
    return [
        ("graded", len(graded), f"{waiting} with written parts to mark" if waiting else ""),
        ("needs review", len(having("needs-review")), some(having("needs-review"), _NAMED)),
        ("missing", len(having("missing")), some(having("missing"), _NAMED)),
        ("unmatched files", unmatched, ""),
    ]


def review_rows(marks: Sequence[StudentMark]) -> list[tuple[str, str]]:
    """Each cause once, with the students whom it holds back."""
    held: dict[str, dict[str, None]] = {}
    for mark in marks:
        for cause in mark.causes:
            held.setdefault(cause.finding.unheaded, {})[mark.student] = None
    return [(some(list(students), _NAMED), cause) for cause, students in held.items()]


def flag_counts(marks: Sequence[StudentMark]) -> str:
    kinds = Counter(kind for m in marks for kind in {flag.label for flag in m.notices})
    return ", ".join(f"{kind} ({count})" for kind, count in sorted(kinds.items()))


def spread_lines(marks: Sequence[StudentMark]) -> list[str]:
    graded = [mark for mark in marks if mark.status == "graded" and mark.auto is not None]
    scores = [mark.auto or 0 for mark in graded]
    if not graded or not (possible := max(mark.auto_possible for mark in graded)):
        return []
    up_to = "up to " * any(mark.auto_possible < possible for mark in graded)
    lines = [
        f"Autograded marks out of {up_to}{possible:g}: lowest {min(scores):g}, median "
        f"{statistics.median(scores):g}, mean {statistics.fmean(scores):.1f}, "
        f"highest {max(scores):g}"
    ]
    shares = ((mark.auto or 0) / mark.auto_possible for mark in graded if mark.auto_possible)
    counts = Counter(min(int(_BANDS * share + 1e-9), _BANDS - 1) for share in shares)
    for band in range(_BANDS):
        low, high = 100 * band // _BANDS, 100 * (band + 1) // _BANDS
        bar = "#" * -(-_BAR * counts[band] // max(counts.values()))
        lines.append(f"  {low:>3} to {high:>3}%  {counts[band]:>5}  {bar}".rstrip())
    return lines
