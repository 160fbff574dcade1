"""The files in which Linux describes the machine, and a job's own process. None shows another."""

import os
from contextlib import suppress
from pathlib import Path

from grader.sandbox.confinement import landlock
from grader.sandbox.confinement.stand_ins.own_facts import FACTS

_TOTALS = """
    cpuinfo meminfo stat loadavg uptime version vmstat filesystems
    sys/vm/overcommit_memory sys/kernel/osrelease
"""
_HARDWARE = "/sys/devices/system/cpu /sys/devices/system/node /sys/kernel/mm/transparent_hugepage"
_QUOTAS = {
    "": """
        cgroup.controllers cpu.max cpu.weight cpuset.cpus cpuset.cpus.effective
        memory.max memory.high memory.low memory.swap.max pids.max
    """,
    "cpu": "cpu.cfs_quota_us cpu.cfs_period_us cpu.shares",
    "cpuset": "cpuset.cpus cpuset.effective_cpus",
    "memory": "memory.limit_in_bytes memory.soft_limit_in_bytes",
}


def hardware_and_quotas() -> list[landlock.Rule]:
    """The limits of our control group and of those above it, but not who is in them."""
    groups = {Path("/")}
    with suppress(OSError):
        for line in os.fsdecode(Path("/proc/self/cgroup").read_bytes()).splitlines():
            group = Path(line.split(":", 2)[2])
            groups |= {group, *group.parents}
    quotas = [
        f"/sys/fs/cgroup/{controller}{group}/{name}"
        for controller, names in _QUOTAS.items()
        for group in groups
        for name in names.split()
    ]
    return [(path, landlock.READ) for path in (*_HARDWARE.split(), *quotas)]


def totals() -> list[landlock.Rule]:
    return _held([(f"/proc/{name}", landlock.READ) for name in _TOTALS.split()])


def own_process() -> list[landlock.Rule]:
    """Not all of /proc/self, whose `net` lists the machine's connections."""
    files = [(f"/proc/self/{name}", landlock.READ) for name in FACTS]
    return _held([*files, ("/proc/self/fd", landlock.LIST), ("/proc/self/task", landlock.LIST)])


def _held(rules: list[tuple[str, int]]) -> list[landlock.Rule]:
    """Short of memory, the kernel forgets a file of /proc that nobody holds, and its rule too."""
    for path, _ in rules:
        with suppress(OSError):
            os.open(path, os.O_PATH)
    return list(rules)
