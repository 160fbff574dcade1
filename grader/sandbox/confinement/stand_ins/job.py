"""What the sandbox tells its processes, through their environment. The warm process has neither."""

import os

CORES = "GRADER_CORES"
SHARED = "GRADER_SHARED"


def shared_folder() -> str | None:
    """The folder that all of this job's processes share."""
    return os.environ.get(SHARED)


def lacks_shared_memory() -> bool:
    """Only namespaces can give a job a /dev/shm of its own."""
    try:
        os.close(os.open("/dev/shm", os.O_RDONLY))
    except OSError:
        return SHARED in os.environ
    return False
