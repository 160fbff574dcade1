"""The versions of the software, which are kept apart from the version of any question."""

import functools
import os
import sys

from grader.course.bundled import PACKAGE
from grader.formats.digests import digest
from grader.sandbox.confinement.paths import library_folders


def libraries_version() -> str:
    """Changes with Python, and with any package: installing one changes its folder's time."""
    installed = [(each, os.stat(each).st_mtime_ns) for each in library_folders()]
    return digest(sys.version, repr(installed))


@functools.cache
def grader_version() -> str:
    """Changes with any of grader's code. It renews caches, and never outdates a mark."""
    files = (f for f in sorted(PACKAGE.rglob("*.py")) if PACKAGE / "_bundled" not in f.parents)
    return digest(*(file.read_bytes() for file in files))
