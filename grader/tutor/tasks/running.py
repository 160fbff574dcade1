"""Carrying out the next task. Each kind can be run again after a stop, and loses nothing by it."""

import re
import shutil
from collections.abc import Callable
from dataclasses import replace

from grader.errors import GraderError
from grader.gradebook import tasks
from grader.gradebook.tasks import Task
from grader.tutor.facade import OpenCourse
from grader.tutor.tasks import coming_in, going_out, mending
from grader.tutor.tasks.run import Run

_KINDS: dict[tasks.Kind, Callable[[Run], None]] = {
    "roster": coming_in.roster,
    "groups": coming_in.groups,
    "take-in": coming_in.take_in,
    "grade": coming_in.grade,
    "regrade": mending.regrade,
    "amend": mending.amend,
    "hand-out": going_out.hand_out,
    "hints": going_out.hints,
    "feedback": going_out.feedback,
    "backup": going_out.backup,
}


def run_task(self: OpenCourse, task: Task, jobs: int | None = None, unsafe: bool = False) -> None:
    """For a task that has been claimed. A fault of ours is stored like a refusal, and raised."""
    try:
        _KINDS[task.kind](Run(replace(self, user=task.who), task, jobs, unsafe))
    except GraderError as error:
        tasks.save(self.book, task, "failed", _without_folders(task, str(error)))
    except Exception as error:
        cause = f"The fault is ours, and it is in the server's log ({type(error).__name__})."
        tasks.save(self.book, task, "failed", cause)
        raise
    else:
        tasks.save(self.book, task, "done")
        if not task.is_preview:
            shutil.rmtree(task.folder / "in", ignore_errors=True)
    tasks.forget_old(self.book)


def _without_folders(task: Task, text: str) -> str:
    """A tutor knows an upload by its name, and not by where it is kept."""
    return re.sub(rf"{re.escape(str(task.folder))}/in/\w+/", "", text)
