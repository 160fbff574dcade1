"""A status in words that suit both a page and a terminal. Each adds its own way to act on it."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from grader.formats.wording import count
from grader.tutor.status import Status, Step

ShowTime = Callable[[datetime], str]

_LINE_OF = {
    "reissue": "hand-out",
    "reply": "mark",
    "lms-match": "roster",
    **dict.fromkeys(("release", "lms-marks"), "export"),
    **dict.fromkeys(("wait", "match"), "take-in"),
    **dict.fromkeys(("grade", "regrade", "review"), "grading"),
}


class Line(NamedTuple):
    key: str
    label: str
    text: str
    done: bool


def next_step(status: Status, show: ShowTime) -> tuple[str, str]:
    """What to do, and why."""
    s = status

    def whose(number: int) -> str:
        return count(number, "student")

    due = f"It is due {show(s.open_until)}." if s.open_until else "Nobody has handed in yet."
    return {
        "working": ("Wait for the server", "A task is in its queue."),
        "roster": ("Import the class", "Nobody is enrolled yet."),
        "due": ("Set the due time", "Without one, nothing is late. You may hand out without it."),
        "hand-out": ("Hand out", f"No handout has been made for {whose(s.without_handout)}."),
        "reissue": (
            "Hand out again",
            f"The text has changed since it was made for {whose(s.outdated_handouts)}.",
        ),
        "wait": ("Wait for the work", due),
        "take-in": ("Take in the work", "Download the submissions from your LMS."),
        "match": ("Match the stray work", f"{count(s.strays, 'upload')} matched nobody."),
        "grading": ("Wait for grading", f"Work from {whose(s.stages['grading'])} is in the queue."),
        "regrade": (
            "Preview a regrade",
            f"The questions have changed since the work of {whose(s.outdated_results)} was graded.",
        ),
        "grade": ("Grade the work", f"Work from {whose(s.ungraded)} has no result yet."),
        "review": ("Review held marks", f"A tutor must look at {whose(s.stages['review'])}."),
        "mark": ("Mark the written answers", f"{count(s.answers_to_mark, 'answer')} to go."),
        "reply": ("Reply to students", f"{count(s.requests, 'regrade request')} to answer."),
        "export": (
            "Export the marks",
            f"{count(s.to_export, 'mark')} {'new or changed' if s.exported else 'ready'}.",
        ),
        "lms-match": (
            "Say who they are",
            f"{count(s.unclear_accounts, 'account')} of the LMS cannot come in until you do.",
        ),
        "release": ("Release the marks", "They then go to the LMS by themselves."),
        "lms-marks": (
            "See which marks the LMS lacks",
            f"{count(s.in_lms.owed if s.in_lms else 0, 'mark')} not there yet.",
        ),
        "feedback": (
            "Return the feedback",
            f"It is new or has changed for {whose(s.without_feedback)}.",
        ),
        "backup": (
            "Take a backup",
            "Marks have changed since the last one." if s.last_backup else "There is none yet.",
        ),
        "done": ("Nothing is left to do", "Marks and feedback are out, and backed up."),
    }[status.next]


def line_of(step: Step) -> str:
    """The key of the line that a step belongs to."""
    return _LINE_OF.get(step, step)


def lines(status: Status, show: ShowTime) -> list[Line]:
    """Where each step of the week stands, in order."""
    s, stages = status, status.stages
    made = s.students - s.without_handout
    waiting = stages["review"] + stages["grading"]
    graded = stages["done"] + stages["to-mark"]
    settled = bool(graded and not (waiting or s.answers_to_mark))
    handouts = _said(
        "Published on this server" * s.published,
        (made, f"made for {made:,} of {s.students:,}"),
        (s.outdated_handouts, "{} out of date"),
    )
    work = _said(
        (s.handed_in, "{} handed in"),
        (s.handed_in and stages["missing"], "{} missing"),
        (stages["excused"], "{} excused"),
        (s.strays, "{} matched nobody"),
        (s.untimed, "{} with no time of handing in"),
    )
    grading = _said(
        (graded, "{} graded"),
        (stages["grading"], "{} being graded"),
        (s.ungraded, "{} not graded"),
        (stages["review"] - s.ungraded, "{} for review"),
        (s.outdated_results, "{} graded before the questions changed"),
    )
    marking = _said(
        (stages["done"], "{} fully marked"),
        (s.answers_to_mark, f"{count(s.answers_to_mark, 'answer')} to mark"),
        (s.requests, f"{count(s.requests, 'regrade request')} to answer"),
    )
    marks = _said((s.exported, "{} exported"), (s.to_export, "{} to export"))
    marks_are_out = not s.to_export
    if s.in_lms:
        marks = _said((s.in_lms.arrived, "{} in the LMS"), (s.in_lms.owed, "{} not there yet"))
        marks_are_out = s.marks_released and not s.in_lms.owed
    feedback = _said(
        "Released on this server" * s.marks_released,
        (s.given_feedback * (not s.marks_released), "made for {}"),
        (s.without_feedback, "{} to make"),
    )
    backup = f"Last taken {show(s.last_backup)}" if s.last_backup else "None yet"
    handed_out = s.published or bool(made and not (s.without_handout or s.outdated_handouts))
    found = [
        Line("roster", "Class", count(s.students, "student"), bool(s.students)),
        Line("due", "Due time", show(s.due) if s.due else "None, so nothing is late", bool(s.due)),
        Line("hand-out", "Handouts", handouts, handed_out),
        Line("take-in", "Work", work, bool(s.handed_in and not s.strays)),
        Line("grading", "Grading", grading, bool(graded and not (waiting or s.outdated_results))),
        Line("mark", "Marking", marking, settled and not s.requests),
        Line("export", "Marks", marks, settled and marks_are_out),
        Line("feedback", "Feedback", feedback, settled and not s.without_feedback),
        Line("backup", "Backup", backup, s.backup_is_current),
    ]
    return [line for line in found if s.needs_handouts or line.key != "hand-out"]


def _said(*pieces: str | tuple[int, str]) -> str:
    """Leaves out what is empty, and what there is none of."""
    texts = (p if isinstance(p, str) else p[1].format(f"{p[0]:,}") * (p[0] > 0) for p in pieces)
    text = ", ".join(filter(None, texts)) or "None yet"
    return text[0].upper() + text[1:]
