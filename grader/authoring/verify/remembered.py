"""What passed an earlier `verify`, kept so that only edited questions are checked again."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TypeVar

from pydantic import TypeAdapter

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.versions import libraries_version
from grader.documents.unchanged import makers_version
from grader.formats.digests import digest
from grader.formats.files import write_atomically

T = TypeVar("T")


class Remembered:
    """One file for each name. It counts only under the same questions, limits and software."""

    def __init__(self, course: Course, assignment: Assignment, variants: int) -> None:
        self._folder = course.root / "build" / "_verified" / assignment.name
        self._is_draft = assignment.bank != course.solutions  # as while it is being imported
        config = assignment.config
        setting = [course.root, libraries_version(), config.limits, config.libraries, variants]
        self._common = digest(makers_version(course), repr(setting))

    def recall(self, name: str, inputs: Iterable[str], kind: type[T]) -> T | None:
        with suppress(OSError, ValueError):
            key, _, text = (self._folder / name).read_bytes().partition(b"\n")
            if key.decode() == digest(self._common, *inputs):
                return TypeAdapter(kind).validate_json(text)
        return None

    def keep(self, name: str, inputs: Iterable[str], kind: type[T], value: T) -> None:
        if not self._is_draft:
            key, text = digest(self._common, *inputs), TypeAdapter(kind).dump_json(value)
            write_atomically(self._folder / name, f"{key}\n".encode() + text)
