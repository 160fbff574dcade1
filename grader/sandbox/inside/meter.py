"""Measuring memory and disk after each unit, so that the blame falls on the one that used them.

This is for fairness, not safety: the kernel and the watchdog enforce the limits.
"""

import errno
import os
import sys
from os import statvfs
from resource import RUSAGE_SELF, getrusage

from grader.checks.probes.observe import is_out_of_memory
from grader.sandbox import protocol
from grader.sandbox.confinement import scratch
from grader.sandbox.job import Job
from grader.sandbox.protocol import Loss


def peak_memory() -> int:
    return getrusage(RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


class Meter:
    def __init__(self, job: Job, work: str) -> None:
        self._limits, self._folder = job.limits, os.path.dirname(work)
        self._memory = peak_memory() + protocol.memory_allowed(job.limits)
        self._room = scratch.room_for(job.files, job.limits.disk_mb)
        self._shares_disk = not os.path.ismount(self._folder)
        self._free = statvfs(self._folder).f_bavail

    def excess(self, result: object) -> Loss | None:
        """The limit that a unit went beyond, given what it returned or raised."""
        if is_out_of_memory(result) or peak_memory() > self._memory:
            return protocol.out_of_memory(self._limits)
        if isinstance(result, OSError) and result.errno == errno.EMFILE:
            return Loss("crash", "OSError", "it kept too many files open")
        disk = statvfs(self._folder)
        is_full = not disk.f_bavail or bool(disk.f_files and not disk.f_favail)
        if is_full and self._shares_disk:
            raise RuntimeError("the grading machine's temporary folder is full")
        # Others write to a shared disk too, so a fall in free space is only a reason to look.
        if self._shares_disk and abs(self._free - disk.f_bavail) * disk.f_frsize > 2**19:
            self._free = disk.f_bavail
            is_full = scratch.holds_over(self._folder, self._room)
        was_refused = isinstance(result, OSError) and result.errno in (errno.ENOSPC, errno.EFBIG)
        return protocol.out_of_disk(self._limits) if is_full or was_refused else None
