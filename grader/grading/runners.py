"""The runner that a course's work is given to."""

from collections.abc import Sequence
from pathlib import Path

from grader.course.bundled import bundled_dir
from grader.course.folder import Course
from grader.sandbox.job import Runner
from grader.sandbox.platforms import require_sandbox


def hidden_paths(course: Course) -> list[Path]:
    """What student code must not see, even where it lies inside a library's folder."""
    paths = (course.root, course.state, course.solutions, bundled_dir("solutions"))
    return list(dict.fromkeys(path.resolve() for path in paths))


def course_runner(
    course: Course,
    libraries: Sequence[str] = (),
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    unsafe: bool = False,
) -> Runner:
    """A runner for the caller to close. `unsafe` goes on even where the sandbox is open."""
    require_sandbox()
    hidden = hidden_paths(course)
    if scheduler:
        from grader.sandbox.cluster import ClusterRunner

        return ClusterRunner(scheduler, preload=libraries, hidden=hidden, allow_open=unsafe)
    from grader.sandbox.local import LocalRunner

    return LocalRunner(jobs=jobs, preload=libraries, hidden=hidden, allow_open=unsafe)


def runner_here(course: Course, libraries: Sequence[str], runner: Runner) -> Runner | None:
    """For jobs that hold solution code: a local runner to close, if `runner` sends jobs away."""
    if not getattr(runner, "is_remote", False):
        return None
    return course_runner(course, libraries, unsafe=getattr(runner, "allow_open", False))
