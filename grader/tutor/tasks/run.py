"""What a running task is given: its files, and somewhere to say how far it is."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.errors import GraderError
from grader.formats.files import write_atomically
from grader.formats.progress import Progress
from grader.gradebook.tasks import Task
from grader.tutor.facade import OpenAssignment, OpenCourse

_PROGRESS = "progress.json"
_REPORT_SECONDS = 0.3


@dataclass(frozen=True)
class Stage:
    label: str = "Starting"
    done: int = 0
    total: int = 0


@dataclass(frozen=True)
class Run:
    course: OpenCourse
    task: Task
    jobs: int | None
    unsafe: bool

    @property
    def assignment(self) -> OpenAssignment:
        return self.course.assignment(self.task.assignment)

    def given(self, role: str) -> Path | None:
        """The file that was uploaded for this purpose, if one was."""
        if role not in self.task.options:
            return None
        path: Path = self.task.folder / "in" / role / self.task.options[role]
        if not path.is_file():
            raise GraderError(f"{path.name} is no longer held. Upload it again.")
        return path

    def output(self, name: str) -> Path:
        """Where to write a file for the tutor to download."""
        if name not in (names := self.task.outcome.setdefault("files", [])):
            names.append(name)
        return self.task.folder / "out" / name

    def note(self, *texts: str) -> None:
        notes = self.task.outcome.get("notes", [])
        self.task.outcome["notes"] = list(dict.fromkeys([*notes, *texts]))

    @contextmanager
    def stage(self, label: str) -> Iterator[Progress]:
        """Progress goes to a file, so that it never waits for the gradebook, or holds it up."""
        next_at = 0.0

        def report(done: int, total: int) -> None:
            nonlocal next_at
            if done == total or time.monotonic() > next_at:
                next_at = time.monotonic() + _REPORT_SECONDS
                write_atomically(self.task.folder / _PROGRESS, json.dumps([label, done, total]))

        report(0, 0)
        yield report


def stage_of(task: Task) -> Stage:
    try:
        return Stage(*json.loads((task.folder / _PROGRESS).read_bytes()))
    except (OSError, ValueError):
        return Stage()
