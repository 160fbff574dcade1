"""Putting work in the server's queue."""

from collections.abc import Mapping
from datetime import datetime

from grader.gradebook import jobs
from grader.gradebook.attempts import Attempt, add_attempt
from grader.gradebook.blobs import store_blob
from grader.gradebook.practice import add_practice
from grader.tutor.facade import OpenAssignment


def hand_in(
    self: OpenAssignment, student: str, files: Mapping[str, bytes], arrived: datetime
) -> Attempt:
    """The work is on disk and in the queue before its receipt is shown."""
    # The slow writes come first, outside the lock that every other upload waits for.
    for content in files.values():
        store_blob(self.book, content)
    with self.book.transaction():
        attempt = add_attempt(self.book, self.name, student, files, arrived, source="web upload")
        if not jobs.check_of(self.book, attempt.id):
            jobs.enqueue(self.book, "check", self.name, student, attempt=attempt.id)
            jobs.enqueue(self.book, "grade", self.name, student, attempt=attempt.id)
    return attempt


def start_practice(self: OpenAssignment, student: str) -> int:
    with self.book.transaction():
        practice = add_practice(self.book, self.name, student)
        jobs.enqueue(self.book, "practice-draw", self.name, student, practice=practice)
    return practice


def hand_in_practice(
    self: OpenAssignment, student: str, practice: int, files: Mapping[str, bytes]
) -> None:
    jobs.enqueue(self.book, "practice-mark", self.name, student, practice=practice, files=files)


def queue_if_ungraded(self: OpenAssignment, student: str) -> bool:
    """A change of time or of choice can make an attempt count that was never graded."""
    mark = self.student_mark(student)
    if not (mark.attempt and any(cause.ours for cause in mark.causes)):
        return False
    jobs.enqueue(self.book, "grade", self.name, mark.attempt.student)
    return True
