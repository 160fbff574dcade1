"""What passes between the coordinator and a job's process.

`Orders` go in as a pickle. A job that is no task waits, once it is ready, for `GO`. Only lines of
JSON come back, each a list that starts with its kind:

    ready    memory in use, guards applied, libraries that failed to load
    begin    a unit, its time limit
    skipped  a unit, cause, failure, names
    mended   a unit that was skipped and has now run
    seen     "in_place" or "at_end", a check's key, an observation
    lost     cause, type and message: the running unit timed out
    fatal    the same, when the process is no longer fit to go on
    piece    some of a task's result, in base 64
    broke    why the runner's own code failed
    staying  a task is done, and its process can take another
    done

A unit is a piece of work with its own time limit, such as a statement or a check. Its name is the
same in every replay of a job.
"""

import signal
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from grader.sandbox.job import Job, Limits

INTERRUPT = signal.SIGUSR2
GO = b"!"
MAX_NAME = 100
BEGIN = b'["begin",'
"""How the commonest message starts. Only the last of several in a row matters."""
MAX_LINE = 24 * 2**20
MAX_REPORT = 64 * 2**20
MAX_TASK_REPORT = 2**30

Cause = Literal["error", "syntax", "timeout", "out-of-memory", "crash"]


@dataclass(frozen=True)
class Loss:
    """Why a unit is left out of a replay."""

    cause: Cause
    type: str
    message: str


@dataclass(frozen=True)
class Orders:
    job: Job
    lost: Mapping[str, Loss]
    in_groups: bool = False
    """Whether quick units may go unannounced and unmeasured. A loss then names no unit for sure,
    so the job is run again without this."""


@dataclass(frozen=True)
class ProgramOrders:
    argv: tuple[str, ...]
    files: Mapping[str, bytes]
    limits: Limits
    collect: tuple[str, ...]
    environment: Mapping[str, str]
    loopback: bool


def memory_allowed(limits: Limits) -> int:
    """In bytes, with some slack for the code of libraries, which counts once it has run."""
    return (limits.memory_mb + 32) * 2**20


def out_of_time(seconds: float) -> Loss:
    return Loss("timeout", "Timeout", f"it was still running after {seconds:g} s, and was stopped")


def out_of_memory(limits: Limits) -> Loss:
    return Loss("out-of-memory", "MemoryError", f"it needed over {limits.memory_mb} MB of memory")


def out_of_disk(limits: Limits) -> Loss:
    return Loss("crash", "DiskFull", f"it wrote too many files, or over {limits.disk_mb} MB")
