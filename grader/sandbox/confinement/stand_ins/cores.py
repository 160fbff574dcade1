"""Pools are sized by the core count, so a job is told of no more cores than it may fill."""

import os
from typing import Any

from .job import CORES

_TASKS_PER_CORE = 8
_AHEAD = 4
"""For a library that counts when it is loaded, ahead of any job: right for the default limit."""


def allowed(processes: int) -> int:
    """Leaves room for a pool's own threads, and for several pools at once."""
    return max(1, processes // _TASKS_PER_CORE)


def install() -> None:
    def most() -> int:
        return int(os.environ.get(CORES, _AHEAD))

    real_count = os.cpu_count

    def cpu_count() -> int:
        return min(real_count() or 1, most())

    os.cpu_count = cpu_count
    real_affinity: Any = getattr(os, "sched_getaffinity", None)

    def sched_getaffinity(pid: int, /) -> set[int]:
        return set(sorted(real_affinity(pid))[: most()])

    if real_affinity:
        vars(os)["sched_getaffinity"] = sched_getaffinity
    elif hasattr(os, "process_cpu_count"):
        vars(os)["process_cpu_count"] = cpu_count
