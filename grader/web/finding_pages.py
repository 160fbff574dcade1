"""Findings and changes of marks, as staff pages word them, and what mends each finding."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from grader.formats.wording import count, some
from grader.gradebook.findings import Finding
from grader.gradebook.history import Change
from grader.gradebook.marks.model import StudentMark, points
from grader.web.page_words import for_page


class Shown(NamedTuple):
    label: str
    """For a list of many students."""
    text: str = ""
    """For one student's record, where the label does not say it all."""


FLAGS = {
    "absent-module": Shown("Missing library", "Their code imports {modules}, which is not here"),
    "borrowed": Shown("Another's file", "The file was made for {owners:.200}"),
    "chose-file": Shown("Several files", "{file} was graded: it holds all the work of the others"),
    "earlier-revision": Shown("Older handout", "They worked on an earlier version of the handout"),
    "edited-givens": Shown("Changed the numbers", "They changed the given numbers in {questions}"),
    "files-left-out": Shown("Files left out", "These files were left out of grading: {files}"),
    "grader-fault": Shown("Grader's fault", "The grader met a fault of its own"),
    "missing-modules": Shown("Missing files", "These files were not handed in: {files}"),
    "not-handed-out": Shown("No handout", "No handout had been built for this student"),
    "own-numbers": Shown("A member's handout", "The file was made for {member}, not for the group"),
    "practice-file": Shown("Practice file", "They handed in a practice file"),
    "put-back": Shown("Changed names", "Grading put back what their code had changed: {names}"),
    "restored-givens": Shown("Lost the numbers", "Grading put back the numbers of {questions}"),
    "untouched": Shown("Untouched", "The handout came back untouched"),
    "unusable-file": Shown("Unusable file", "{problem.statement}"),
    "disputed": Shown("Markers disagree", "Markers disagree on {part}: {reason}"),
    "earlier-attempt": Shown("Earlier attempt", "Attempt {attempt} counts, not the last, {last}"),
    "excused": Shown("Excused", "They are excused, and have no total"),
    "extension": Shown("Extension", "Their own due time is {due}"),
    "kept": Shown("Score kept", "{part} keeps its earlier score, and would now score {score}"),
    "late": Shown("Late", "The attempt that counts is {detail}"),
    "mark-again": Shown("Mark again", "The rubric or the points of {part} changed after marking"),
    "marked-before": Shown("New answer", "{part} was marked on {work.what}, and not on this one"),
    "outdated": Shown("Older questions", "The questions changed after this was graded"),
    "override": Shown("Overridden", "A tutor set the score of {part}"),
    "repaired": Shown("Repaired", "A tutor's repaired copy of attempt {attempt} counts"),
    "reviewed": Shown("Reviewed", "A tutor looked, and let the mark stand: {cause.statement}"),
    "other-flag": Shown("Note", "{text}"),
}

STATUSES = {
    "correct": ("Correct", "good"),
    "partial": ("Partly right", "warn"),
    "wrong": ("Wrong", "bad"),
    "blank": ("No answer", "plain"),
    "unreadable": ("Unreadable", "bad"),
    "error": ("Error", "bad"),
    "timeout": ("Out of time", "bad"),
    "out-of-memory": ("Out of memory", "bad"),
    "unmarked": ("To mark", "info"),
    "needs-review": ("Needs review", "warn"),
    "grader-fault": ("Grader's fault", "warn"),
}
_STANDINGS = {"graded": "graded", "needs-review": "held for review", "missing": "no work counts"}


class Mend(NamedTuple):
    label: str
    fold: str
    """A form on the student's record; or `mark`, `regrade` or `numbers`, which are elsewhere."""


_OVERRIDE, _MARK = Mend("Set the score", "override"), Mend("Mark it", "mark")
_WAIVE, _CHOOSE = Mend("Waive the penalty", "waive"), Mend("Choose an attempt", "count")
_REPAIR = Mend("Grade a repaired copy", "repair")
_MENDS = {
    "disputed": [_MARK],
    "mark-again": [_MARK],
    "marked-before": [_MARK],
    "earlier-attempt": [_CHOOSE],
    "late": [_WAIVE],
    "outdated": [Mend("Regrade the class", "regrade")],
    "override": [Mend("Change it", "override")],
    "repaired": [Mend("Take it back", "unrepair")],
    "reviewed": [Mend("Reopen the review", "reopen")],
    "late-without-time": [Mend("Give the time", "time"), _WAIVE],
    "may-be-best": [_CHOOSE],
    "members-numbers": [Mend("Use those numbers", "numbers")],
    "other-questions": [_OVERRIDE],
    "otter-problem": [_OVERRIDE],
    "partly-overridden": [_OVERRIDE],
    "no-score": [_OVERRIDE],
    "no-scores": [],
}


def mends_of(finding: Finding) -> list[Mend]:
    """Besides those that settle a whole review: to grade again, to let it stand or to give 0."""
    if finding.kind in _MENDS or finding.is_flag:
        return _MENDS.get(finding.kind, [])
    return [_OVERRIDE] if finding.part else [_REPAIR]


def caveat(mark: StudentMark) -> str:
    """Why what a tutor has just saved does not give this student a mark, or nothing."""
    if mark.excused:
        return "They are excused, so no score of theirs counts."
    if mark.lateness.cut_off:
        return "The attempt that counts came after the cut-off, so it earns nothing."
    if mark.causes:
        return f"The mark is held for review. {finding_text(mark.causes[0].finding)}"
    return ""


def merged(flags: Sequence[Finding]) -> list[Finding]:
    """With all the overrides in one."""
    parts = [flag.part for flag in flags if flag.kind == "override"]
    others = [flag for flag in flags if flag.kind != "override"]
    return [*others, Finding("override", part=some(parts))] if parts else others


def flag_labels(flags: Iterable[Finding]) -> str:
    return ", ".join(dict.fromkeys(map(_label, flags)))


def _label(flag: Finding) -> str:
    shown = FLAGS.get(flag.variant)
    return shown.label if shown else flag.label.replace("-", " ").capitalize()


def finding_text(finding: Finding) -> str:
    """What is wrong, with no advice: a page has buttons for that."""
    if shown := FLAGS.get(finding.variant):
        text = finding.filled(shown.text)
    elif finding.is_flag:
        text = ": ".join(filter(None, (_label(finding), finding.what)))
    else:
        text = finding.statement
        if finding.part and finding.part in finding.what.split():  # No need to name it twice.
            text = text.removeprefix(f"{finding.part}: ")
    return f"{for_page(text).rstrip('.')}. {finding.provisional}".rstrip()


def change_text(change: Change) -> str:
    before, after, said = change.before, change.after, []
    if before.status != after.status:
        said.append(_STANDINGS.get(after.status, after.status))
    if before.excused != after.excused:
        said.append("excused" if after.excused else "no longer excused")
    if before.attempt != after.attempt and after.attempt:
        said.append(f"attempt {after.attempt} counts")
    if before.parts and after.parts:
        moved = {
            name: _move(before.parts.get(name), after.parts.get(name))
            for name in {**before.parts, **after.parts}
            if before.parts.get(name) != after.parts.get(name)
        }
        said += [f"{name} {move}" for name, move in list(moved.items())[:8]]
        said += [f"{count(len(moved) - 8, 'more part')} moved"] if len(moved) > 8 else []
    elif after.parts and after.total is None:
        said.append(f"{points(sum(after.parts.values()))} so far")
    if before.possible not in (None, after.possible) and after.possible is not None:
        said.append(f"points possible {_move(before.possible, after.possible)}")
    if before.penalty != after.penalty:
        said.append(f"late penalty {_move(before.penalty, after.penalty)}")
    if before.total != after.total:
        said.append(f"total {_move(before.total, after.total)}")
    return ", ".join(said)


def _move(old: float | None, new: float | None) -> str:
    if old is None:
        return f"now {points(new)}"
    return f"no longer {points(old)}" if new is None else f"from {points(old)} to {points(new)}"
