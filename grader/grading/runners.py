"""The runner that a course's work is given to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course.bundled import bundled_dir
from grader.course.folder import Course
from grader.sandbox.job import Runner
from grader.sandbox.platforms import require_sandbox

if TYPE_CHECKING:
    from grader.sandbox.local import LocalRunner

_kept: dict[tuple[Path, tuple[str, ...], bool], "LocalRunner"] = {}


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

    if jobs is None and (kept := _kept.get((course.root, tuple(libraries), unsafe))):
        return kept.shared()
    return LocalRunner(jobs=jobs, preload=libraries, hidden=hidden, allow_open=unsafe)


@contextmanager
def runner_kept(course: Course, libraries: Sequence[str], unsafe: bool) -> Iterator[None]:
    """Start a runner now, and give it to each step that asks for one meanwhile."""
    from grader.sandbox.local import LocalRunner

    kind = course.root, tuple(libraries), unsafe
    with LocalRunner(None, libraries, hidden_paths(course), unsafe) as _kept[kind]:
        try:
            yield
        finally:
            del _kept[kind]


def runner_here(course: Course, libraries: Sequence[str], runner: Runner) -> Runner | None:
    """For jobs that hold solution code: a local runner to close, if `runner` sends jobs away."""
    if not getattr(runner, "is_remote", False):
        return None
    return course_runner(course, libraries, unsafe=getattr(runner, "allow_open", False))
