"""What the sandbox tells its processes, through their environment. The warm process has neither."""

import os

CORES = "GRADER_CORES"
SHARED = "GRADER_SHARED"


def shared_folder() -> str | None:
    """The folder that all of this job's processes share."""
    return os.environ.get(SHARED)
