"""The server's rounds with the LMS: read the class and the columns, send marks, read them back.

All that is owed is in the gradebook, so a round can be cut short anywhere.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.gradebook.decisions import is_released
from grader.gradebook.fingerprints import fact_stamps
from grader.gradebook.lti import courses, people, scores
from grader.gradebook.lti.courses import LmsCourse
from grader.gradebook.lti.platforms import Platform, list_platforms
from grader.gradebook.times import to_text
from grader.lms.lti.registration import our_keys
from grader.lms.lti.services import Result, Services
from grader.lms.lti.transport import Trouble
from grader.tutor.facade import OpenAssignment, OpenCourse
from grader.tutor.lti.marks import outgoing, queue_marks, sends_zeros
from grader.tutor.lti.roster import take_class

BATCH = 100
READ_EVERY = timedelta(minutes=30)
LIST_COLUMNS_EVERY = timedelta(minutes=2)
READ_AFTER_FAILURE = timedelta(minutes=2)
FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=10), timedelta(minutes=15)


def _pause(failures: int, trouble: Trouble) -> timedelta:
    own = min(FIRST_PAUSE * 2 ** min(failures, 10), LONGEST_PAUSE)
    return max(own, timedelta(seconds=trouble.wait))


class Exchange:
    """One at a time for a course, or an older mark could overtake a newer."""

    def __init__(
        self,
        course: OpenCourse,
        load: Callable[[str], Assignment],
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        stopping: Callable[[], bool] = lambda: False,
    ) -> None:
        self._stopping = stopping
        self._course, self._book, self._load, self._clock = course, course.book, load, clock
        self._services: dict[Platform, Services] = {}
        self._written: dict[int, set[str]] = {}
        self._listed_at: dict[int, datetime] = {}
        self._released: set[str] = set()
        self._queued: dict[str, tuple[Any, datetime]] = {}

    def step(self) -> bool:
        """One round. True if there is more to send at once."""
        if not self._open_courses():
            return False
        book = self._book
        released = {n for n in self._course.assignment_names() if is_released(book, n, "marks")}
        if released - self._released:
            courses.read_soon(book)  # Its column may be one that nobody has launched from.
        self._released = released
        for course, services in self._open_courses():
            if course.read_after <= to_text(self._clock()):
                self._read(course, services)
            else:
                self._follow_columns(course, services)
        for name in {column.assignment for column in scores.list_columns(book)}:
            try:
                self._queue(name)
            except GraderError:  # The status says why.
                scores.hold_assignment(book, name)
        more = [self._send(course, services) for course, services in self._open_courses()]
        return any(more)

    def _open_courses(self) -> list[tuple[LmsCourse, Services]]:
        """Those that are allowed, and not being left alone for a while."""
        with self._book.snapshot():
            known, platforms = courses.list_courses(self._book), list_platforms(self._book)
        found = []
        for course in known:
            paused = course.elsewhere or course.send_after > to_text(self._clock())
            if course.allowed and not paused:
                if (platform := platforms[course.platform]) not in self._services:
                    self._services[platform] = Services(platform, our_keys(self._book))
                found.append((course, self._services[platform]))
        return found

    def _read(self, course: LmsCourse, services: Services) -> None:
        problems = []
        # Apart, since an LMS may withhold one service and give the others.
        for read in (self._read_class, self._read_columns, self._read_marks):
            try:
                read(course, services)
            except Trouble as trouble:
                problems.append(str(trouble))
                if trouble.wait:
                    self._leave_alone(course, trouble)
                    break
        now = self._clock()
        again = now + (READ_AFTER_FAILURE if problems else READ_EVERY)
        courses.note_reading(self._book, course.id, now, again, " ".join(dict.fromkeys(problems)))

    def _read_class(self, course: LmsCourse, services: Services) -> None:
        if course.members_url:
            asked_at = datetime.now(UTC)
            take_class(self._book, course, services.learners(course), asked_at)

    def _follow_columns(self, course: LmsCourse, services: Services) -> None:
        """Oftener than the rest, as a teacher may add a link, or point one at other work."""
        last = self._listed_at.get(course.id)
        if last is None or self._clock() >= last + LIST_COLUMNS_EVERY:
            try:
                self._read_columns(course, services)
            except Trouble as trouble:  # The next whole reading reports it.
                if trouble.wait:
                    self._leave_alone(course, trouble)

    def _read_columns(self, course: LmsCourse, services: Services) -> None:
        self._listed_at[course.id] = self._clock()
        if (listed := services.columns(course)) is not None:
            scores.note_listed_columns(self._book, course.id, listed)

    def _read_marks(self, course: LmsCourse, services: Services, only: str = "") -> None:
        """A platform may accept a mark and show another, as where a teacher has overridden it."""
        for column in scores.list_columns(self._book):
            if column.course != course.id or only not in ("", column.url):
                continue
            queued = scores.scores_in(self._book, column.id)
            sent = [score for score in queued if score.state not in ("waiting", "held")]
            if sent and (results := services.results(course, column.url)) is not None:
                with self._book.transaction():
                    for score in sent:
                        found = _compare(score, results.get(score.subject))
                        scores.set_state(self._book, score, *found)

    def _queue(self, name: str) -> None:
        """Deriving a class's marks is slow, so it waits until something that they rest on moves."""
        book, now = self._book, self._clock()
        before, until = self._queued.pop(name, (None, now))
        assignment = OpenAssignment(self._course.folder, book, self._load(name), self._course.who)
        with book.snapshot():
            facts = (
                assignment.spec,
                name in self._released and (fact_stamps(book, name), sends_zeros(assignment)),
                people.enrolments(book),
                scores.list_columns(book),
            )
        if facts != before or now >= until:
            going = outgoing(assignment)
            queue_marks(assignment, going)
            until = now + (timedelta(minutes=1) if going.working else READ_EVERY)
        self._queued[name] = (facts, until)

    def _send(self, course: LmsCourse, services: Services) -> bool:
        book = self._book
        due = scores.due_scores(book, course.id, self._clock(), BATCH)
        failures, written = course.failures, self._written.setdefault(course.id, set())
        for score in due:
            if self._stopping():
                return False
            at = self._clock()
            if score.tried_at:  # Moodle refuses a second score that is dated in the same second.
                at = max(at, datetime.fromisoformat(score.tried_at) + timedelta(seconds=1))
            scores.note_try(book, score, at)
            try:
                services.send(score, at)
            except Trouble as trouble:
                again = self._clock() + _pause(score.tries, trouble)
                scores.note_failure(book, score, str(trouble), again)
                if trouble.general:
                    until = self._clock() + _pause(failures, trouble)
                    courses.pause_sending(book, course.id, until, str(trouble))
                    return False
            else:
                failures = 0
                with book.transaction():
                    scores.set_state(book, score, "sent")
                    courses.note_success(book, course.id)
                written.add(score.url)
        if len(due) == BATCH:
            return True
        with suppress(Trouble):  # The next reading tries again, and reports it.
            while written:
                self._read_marks(course, services, written.pop())
        return False

    def _leave_alone(self, course: LmsCourse, trouble: Trouble) -> None:
        until = self._clock() + timedelta(seconds=trouble.wait)
        courses.pause_sending(self._book, course.id, until, "")


def _compare(score: scores.Score, result: Result | None) -> tuple[scores.State, float | None]:
    if result is None or result.resultScore is None or result.resultMaximum <= 0:
        return ("confirmed" if score.earned is None else "differs"), None
    scale = score.possible / result.resultMaximum
    shown = result.resultScore * scale
    # An LMS may keep only two decimals, on its own scale.
    if score.earned is not None and abs(shown - score.earned) <= 0.00501 * scale:
        return "confirmed", None
    return "differs", shown
