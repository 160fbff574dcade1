"""The version of grader's own code, which is kept apart from the version of any question."""

import functools

from grader.course.bundled import PACKAGE
from grader.formats.digests import digest


@functools.cache
def grader_version() -> str:
    """Changes with any of grader's code. It renews caches, and never outdates a mark."""
    files = (f for f in sorted(PACKAGE.rglob("*.py")) if PACKAGE / "_bundled" not in f.parents)
    return digest(*(file.read_bytes() for file in files))
