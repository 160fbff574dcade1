"""Whether this system can run students' code at all. It can be imported anywhere."""

import sys

from grader.errors import GraderError

ALL_LAYERS = ("landlock", "seccomp", "namespaces", "rlimits")
NO_SANDBOX = (
    "Students' code cannot be run on Windows itself, which has no sandbox for it. Run "
    "`wsl --install`, install grader inside WSL, and run this command there, with the course in "
    "its Linux home folder. `grader backup` and `grader restore` move a course between the two."
)


def has_sandbox() -> bool:
    try:
        import fcntl  # noqa: F401
        import resource  # noqa: F401
    except ImportError:
        return False
    return sys.platform != "win32"


def require_sandbox() -> None:
    """Call before importing the rest of the runner, which cannot even load on Windows."""
    if not has_sandbox():
        raise GraderError(NO_SANDBOX)
