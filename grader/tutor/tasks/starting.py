"""Putting tasks in the queue: new ones, a preview for real, and a failed one again."""

import os
import shutil
from collections.abc import Mapping
from typing import IO, Any

from grader.errors import GraderError
from grader.formats.files import sync_folder, writing
from grader.gradebook import tasks
from grader.gradebook.tasks import Task
from grader.tutor.facade import OpenCourse

MAX_WAITING = 20

Upload = tuple[str, IO[bytes]]
"""A file's name, with no folder in it, and its content."""


def start_task(
    self: OpenCourse,
    kind: tasks.Kind,
    assignment: str = "",
    uploads: Mapping[str, Upload] | None = None,
    **options: Any,
) -> Task:
    """The uploads, by what each is for, are safely on disk before the task is in the queue."""
    book, folder = self.book, tasks.new_folder(self.book)
    options |= {role: name for role, (name, _) in (uploads or {}).items()}
    try:
        for role, (name, content) in (uploads or {}).items():
            path = folder / "in" / role / name
            with writing(path):
                path.parent.mkdir(parents=True)
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)
                    file.flush()
                    os.fsync(file.fileno())
                for parent in path.parents[:5]:
                    sync_folder(parent)
        with book.transaction():
            waiting = [task for task in tasks.tasks_of(book, assignment) if task.pending]
            for task in () if uploads else waiting:
                if (task.kind, task.options) == (kind, options):
                    return task
            if len(waiting) >= MAX_WAITING:
                raise GraderError(f"{MAX_WAITING} tasks are waiting. Try again when one has ended.")
            return tasks.add_task(book, kind, assignment, self.who, options, folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def apply_preview(self: OpenCourse, preview: Task, **choices: Any) -> Task:
    """Do what a preview showed. However often it is asked for, it is done once."""
    if not (preview.is_preview and preview.state == "done"):
        raise GraderError("Only a finished preview can be applied.")
    options = preview.options | choices | {"preview": False}
    with self.book.transaction():
        return tasks.application_of(self.book, preview) or tasks.add_task(
            *(self.book, preview.kind, preview.assignment, self.who),
            *(options, preview.folder, preview.id),
        )


def retry_task(self: OpenCourse, task: Task, **choices: Any) -> None:
    """With the files that it was given, so that nothing is uploaded twice."""
    with self.book.transaction():
        if (now := tasks.find_task(self.book, task.id)) and now.state == "failed":
            now.options.update(choices)
            now.outcome.pop("wrong_assignment", None)
            tasks.save(self.book, now, "waiting")
