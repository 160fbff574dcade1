"""Where an assignment stands, and the one next step. Pages and `grader status` both show this."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from grader.gradebook import jobs, sent, tasks
from grader.gradebook.history import Change, Standing, history_of
from grader.gradebook.lti.courses import is_connected
from grader.gradebook.lti.people import count_unjoined
from grader.gradebook.marks.changes import standing_of
from grader.gradebook.marks.model import StudentMark
from grader.lms.intake import held
from grader.tutor import progress
from grader.tutor.appeals import appeals_in
from grader.tutor.facade import OpenAssignment
from grader.tutor.lti.arrivals import Arrivals, arrivals

Step = Literal[
    "working", "roster", "due", "hand-out", "reissue", "wait", "take-in", "match", "grading",
    "regrade", "grade", "review", "mark", "reply", "export", "feedback", "backup", "done",
    "lms-match", "release", "lms-marks",
]  # fmt: skip
_UNGRADED = {"not-graded", "not-dealt"}
_CHANGED = {"accepted-changed", "part-changed"}


@dataclass(frozen=True)
class Status:
    """Its numbers count students, unless they say otherwise."""

    students: int
    due: datetime | None
    """The class's, in UTC."""
    open_until: datetime | None
    """The last of the class's and the sections' due times, while that is still to come."""
    published: bool
    marks_released: bool
    needs_handouts: bool
    without_handout: int
    outdated_handouts: int
    handed_in: int
    untimed: int
    """Work with no time of handing in, where there is a due time."""
    strays: int
    """Pieces of work that matched nobody."""
    stages: Mapping[str, int]
    """By the keys of `progress.STAGES`."""
    ungraded: int
    outdated_results: int
    answers_to_mark: int
    requests: int
    exported: int
    to_export: int
    """Finished marks that were never exported, or have changed since."""
    given_feedback: int
    without_feedback: int
    last_backup: datetime | None
    backup_is_current: bool
    task: tasks.Task | None
    """The first that is in the server's queue."""
    lms: str | None
    connected: bool
    """Whether an LMS sends its students here, by LTI."""
    unclear_accounts: int
    in_lms: Arrivals | None
    """None unless that LMS has a column for the assignment, and so needs no export."""

    @property
    def next(self) -> Step:
        begun = bool(self.handed_in or self.strays)
        # Once work is in and its time is up, a handout comes too late to be the next step.
        in_time = self.needs_handouts and (not begun or bool(self.open_until))
        unsent = in_time and self.without_handout and not self.published
        steps: dict[Step, object] = {
            "working": self.task,
            "lms-match": self.unclear_accounts,
            "roster": not (self.students or self.connected),
            "due": unsent and self.without_handout == self.students and not self.due,
            "hand-out": unsent,
            "reissue": in_time and self.outdated_handouts and not self.published,
            "match": self.strays,
            "grading": self.stages["grading"] and not self.open_until,
            "regrade": self.outdated_results,
            "grade": self.ungraded,
            "review": self.stages["review"],
            "wait": self.open_until or (self.published and not begun),
            "take-in": not begun,
            "mark": self.answers_to_mark,
            "reply": self.requests,
            "release": self.in_lms and not self.marks_released,
            "lms-marks": self.in_lms and self.in_lms.owed,
            "export": self.to_export and not self.in_lms,
            "feedback": self.without_feedback,
            "backup": not self.backup_is_current,
        }
        return next((step for step, is_due in steps.items() if is_due), "done")


def status(self: OpenAssignment, marks: Sequence[StudentMark] | None = None) -> Status:
    """It changes nothing. `marks` are the class's, for a caller that has them already."""
    book, name, policy = self.book, self.name, self.policy
    with book.snapshot():
        marks = self.class_marks() if marks is None else marks
        queued, holdings = jobs.being_graded(book, name), self.holdings()
        history, state = history_of(book, name), self.release_state()
        exports, feedback = sent.marks_sent(book, name), _feedback_times(self)
        strays = {upload.label for upload in held.waiting(book, name)}
        requests = sum(each.reply is None for each in appeals_in(book, name))
        pending = [task for task in tasks.tasks_of(book, name) if task.pending]
    stages = {mark.student: progress.stage_of(mark, queued) for mark in marks}
    counts = Counter(stages.values())
    live = [mark for mark in marks if stages[mark.student] not in ("excused", "grading")]
    finished = [mark for mark in marks if stages[mark.student] == "done"]
    worked = [mark for mark in finished if mark.attempt]
    as_exported, as_returned = _standings_at(history, exports), _standings_at(history, feedback)
    to_export = sum(_total(as_exported.get(m.student)) != _total(standing_of(m)) for m in finished)
    unreturned = sum(as_returned.get(mark.student) != standing_of(mark) for mark in worked)
    unreturned = 0 if state["marks"] else unreturned
    last_due = max(filter(None, (policy.due_at, *policy.section_dues.values())), default=None)
    backup = sent.last_backup(book)
    return Status(
        students=len(marks),
        due=policy.due_at,
        open_until=last_due if last_due and last_due > datetime.now(UTC) else None,
        published=state["published"],
        marks_released=state["marks"],
        needs_handouts=not self.spec.is_otter_zip,
        without_handout=sum(not each.revisions for each in holdings),
        outdated_handouts=sum(each.outdated for each in holdings),
        handed_in=sum(mark.status != "missing" for mark in marks),
        untimed=sum(bool(m.due and m.attempt and not m.attempt.submitted_at) for m in marks),
        strays=len(strays),
        stages={key: counts[key] for key in progress.STAGES},
        ungraded=sum(bool(_kinds(mark) & _UNGRADED) for mark in live),
        outdated_results=sum(bool(m.flagged("outdated") or _kinds(m) & _CHANGED) for m in live),
        answers_to_mark=sum({m.owner: len(m.unmarked) for m in live}.values()),
        requests=requests,
        exported=len(finished) - to_export,
        to_export=to_export,
        given_feedback=len(worked) - unreturned,
        without_feedback=unreturned,
        last_backup=backup,
        backup_is_current=bool(backup and all(change.at <= backup for change in history[-1:])),
        task=pending[-1] if pending else None,
        lms=sent.lms_in_use(book, name),
        connected=is_connected(book),
        unclear_accounts=count_unjoined(book),
        in_lms=arrivals(self, finished),
    )


def _kinds(mark: StudentMark) -> set[str]:
    return {cause.finding.kind for cause in mark.causes}


def _total(standing: Standing | None) -> tuple[float | None, float | None] | None:
    return (standing.total, standing.possible) if standing else None


def _standings_at(history: Sequence[Change], times: Mapping[str, datetime]) -> dict[str, Standing]:
    """Each student's mark as it was at their time."""
    return {c.student: c.after for c in history if c.student in times and c.at <= times[c.student]}


def _feedback_times(self: OpenAssignment) -> dict[str, datetime]:
    """When each student's feedback was last packed for an LMS, or written as a page."""
    times = sent.feedback_sent(self.book, self.name)
    for page in (self.course.root / "build" / self.name / "feedback").glob("*.html"):
        written = datetime.fromtimestamp(page.stat().st_mtime, UTC)
        times[page.stem] = max(written, times.get(page.stem, written))
    return times
