"""The course's assignments, as they now are on disk."""

import threading

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError


class AssignmentCache:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._last_good: dict[str, Assignment] = {}
        # Loading imports the author's files, and a crowd must not do that all at once.
        self._lock = threading.Lock()

    def current(self, name: str) -> Assignment:
        with self._lock:
            self._last_good[name] = self._course.assignment(name)
            return self._last_good[name]

    def for_students(self, name: str) -> Assignment:
        """An author's half-made edit must not stop anyone from handing in."""
        try:
            return self.current(name)
        except GraderError:
            if name not in self._last_good:
                raise
            return self._last_good[name]
