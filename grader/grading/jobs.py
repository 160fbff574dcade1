"""A plan and a student's files as a job for the runner."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.course.variants.paper import Paper
from grader.formats.archives import MB, is_safe_name
from grader.formats.digests import digest
from grader.grading.submissions.plan import Plan
from grader.grading.submissions.work import Work
from grader.sandbox.job import Cell, Check, Job

_MAX_NAME_BYTES = 240


@dataclass(frozen=True)
class Runs:
    """The work as it stands and, if it seems to disturb a name, again with that put back."""

    plans: Sequence[Plan]
    jobs: Sequence[Job]
    faults: Mapping[str, str]
    """Why a part cannot be checked at all, by its name."""
    left_out: Sequence[str]
    """The student's files that did not fit."""


def make_job(paper: Paper, work: Work, steps: Iterable[Cell | Check]) -> tuple[Job, list[str]]:
    """The job, and the student's own files that could not go with it."""
    limits = paper.assignment.config.limits
    files, left_out = {**work.handout.worksheet.files, **work.project.files}, []
    # Compared without case, as on a Mac's disk. Our files were there first, and win.
    taken, folders = {name.lower() for name in files}, set[str]()
    folders |= {str(parent) for name in taken for parent in PurePosixPath(name).parents}
    room = limits.disk_mb * MB // 2
    for name, content in sorted(work.support.items(), key=lambda item: len(item[1])):
        parents = {str(parent) for parent in PurePosixPath(name.lower()).parents}
        if name.lower() in taken | folders or parents & taken:
            continue
        if len(content) > room or len(name.encode(errors="replace")) > _MAX_NAME_BYTES:
            left_out.append(name)
        elif is_safe_name(name) and name.isprintable() and "\\" not in name:
            files[name] = content
            taken.add(name.lower())
            folders |= parents
            room -= len(content)
    # The seed must not change with the tests, and must tell nothing of a question's own seed.
    seed = int(digest(paper.assignment.name, paper.owner)[:8], 16)
    return Job(tuple(steps), files, limits, seed), left_out
