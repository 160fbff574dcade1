"""Measuring a running job from outside: its time, memory, tasks and disk."""

import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import psutil

from grader.sandbox import protocol
from grader.sandbox.confinement import scratch
from grader.sandbox.job import Limits
from grader.sandbox.protocol import Loss

TICK = 0.05
_WANTS_TO_RUN = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


def process_group(leader: int) -> list[int]:
    members = []
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getpgid(pid) == leader:
                members.append(pid)
    return members


class Watchdog:
    """`members` lists the job's processes. `folder` is None where the kernel caps the disk."""

    def __init__(
        self,
        members: Callable[[], list[int]],
        limits: Limits,
        base_memory: int,
        folder: str | None,
        disk_room: int,
    ) -> None:
        self._members, self._limits, self._base_memory = members, limits, base_memory
        self._folder, self._disk_room = folder, disk_room
        self._cpu: dict[int, float] = {}
        self._last = time.monotonic()
        self.charged = 0.0
        """Seconds spent computing or sleeping. Waiting for a busy processor is free."""
        self.living: set[int] = set()

    def tasks(self) -> int:
        count = 0
        for pid in self._members():
            with suppress(psutil.Error):
                count += psutil.Process(pid).num_threads()
        return count

    def look(self) -> Loss | None:
        """Advance the clock, and say which limit the job is beyond, if any."""
        now = time.monotonic()
        elapsed, self._last = now - self._last, now
        cpu, memory, tasks, is_active = 0.0, 0, 0, False
        self.living = set()
        for pid in self._members():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                with process.oneshot():
                    used, status = _cpu_seconds(process), process.status()
                    memory += max(0, process.memory_info().rss - self._base_memory)
                    tasks += (threads := process.num_threads())
                cpu += max(0, used - self._cpu.get(pid, used))
                self._cpu[pid] = used
                is_active |= status in _WANTS_TO_RUN or (threads > 1 and _a_thread_runs(pid))
                if status != psutil.STATUS_ZOMBIE:
                    self.living.add(pid)
        if sys.platform != "linux":  # macOS calls a sleeping process running
            is_active = cpu > 0.02 * elapsed
        # A long gap between looks is a suspended laptop, not a sleeping job.
        self.charged += min(cpu, elapsed) if is_active else max(cpu, min(elapsed, 4 * TICK))
        allowed = protocol.memory_allowed(self._limits)
        if memory > allowed and self._unshared_memory(memory) > allowed:
            return protocol.out_of_memory(self._limits)
        if tasks > 2 * self._limits.processes:
            too_many = f"it started over {self._limits.processes} processes and threads"
            return Loss("crash", "TooManyProcesses", too_many)
        if self._folder and self._is_disk_full(self._folder):
            return protocol.out_of_disk(self._limits)
        return None

    def _unshared_memory(self, estimate: int) -> int:
        """Forked processes share pages, which the quick estimate counts once for each."""
        if len(self.living) > 1:
            with suppress(psutil.Error, AttributeError):
                shares = [psutil.Process(pid).memory_full_info().pss for pid in self.living]
                return sum(shares) - self._base_memory
        return estimate

    def _is_disk_full(self, folder: str) -> bool:
        deleted = {k: size for pid in self.living for k, size in _deleted_but_open(pid).items()}
        return scratch.holds_over(folder, self._disk_room - sum(deleted.values()))


def _cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2]) * _cpu_scale()


@cache
def _cpu_scale() -> float:
    """Under Rosetta, psutil counts 41.67 times too few seconds. Our own time shows by how much."""
    counted = sum(psutil.Process().cpu_times()[:2])
    scale = time.process_time() / counted if counted else 1
    return scale if scale > 10 else 1  # less than that is the coarseness of the system's clock


def _a_thread_runs(pid: int) -> bool:
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{thread}/stat", "rb") as file:
                if file.read().rpartition(b")")[2].startswith(b" R"):
                    return True
    return False


def _deleted_but_open(pid: int) -> dict[int, int]:
    sizes = {}
    with suppress(OSError):
        for name in os.listdir(f"/proc/{pid}/fd"):
            found = os.stat(f"/proc/{pid}/fd/{name}")
            if stat.S_ISREG(found.st_mode) and found.st_nlink == 0:
                sizes[found.st_ino] = found.st_size
    return sizes
