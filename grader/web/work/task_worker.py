"""The worker that carries out tutors' long tasks, one at a time."""

import logging
import os
import time
from pathlib import Path

from grader.course.folder import Course
from grader.gradebook import tasks
from grader.tutor.facade import OpenCourse

IDLE_SECONDS = 0.2

log = logging.getLogger("grader.web")


def work_forever(root: Path, cores: int, unsafe: bool) -> None:
    with OpenCourse.of(Course(root)) as course:
        tasks.forget_old(course.book)
        while True:
            if (task := tasks.claim(course.book)) is None:
                time.sleep(IDLE_SECONDS)
                continue
            os.environ["GRADER_USER"] = task.who  # for the extensions that a worksheet brings
            try:
                course.run_task(task, cores, unsafe)
            except Exception:
                log.exception("Task %s (%s) failed", task.id, task.kind)
                tasks.give_back(course.book, "Its outcome could not be saved.")
