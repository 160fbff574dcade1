"""Putting the guards together around one process."""

import os
import resource
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress

from grader.sandbox.confinement import (
    landlock,
    libc,
    machine,
    namespaces,
    samples,
    scratch,
    seccomp,
    startup,
)
from grader.sandbox.confinement.paths import DEVICES, View, fewer_folders, import_folders
from grader.sandbox.confinement.stand_ins import cores
from grader.sandbox.confinement.stand_ins.job import CORES
from grader.sandbox.job import Limits

LAYERS = ("landlock", "seccomp", "namespaces", "rlimits")
_OPEN_FILES = 256
_HEADROOM_MB = 64
"""Lets the watchdog stop slow growth first: Python takes long to unwind once memory is out."""


class Confinement:
    """Everything that can be prepared once, ahead of the jobs under the folder `root`.

    `layers` are the guards to use where the system has them; "namespaces" means that this
    process has entered them. A `program` may start sessions, and is then alone in its
    namespace of processes. With `network`, it may use the network that it finds itself in.
    """

    def __init__(
        self,
        view: View,
        root: str,
        layers: Collection[str],
        *,
        program: bool = False,
        network: bool = False,
    ) -> None:
        on_linux = sys.platform == "linux"
        self._view, self._network = view, network
        self._mounts = "namespaces" in layers
        self._rlimits = "rlimits" in layers
        self._abi = landlock.version() if on_linux and "landlock" in layers else 0
        self._shared: list[landlock.Rule] = [(device, landlock.DEVICE) for device in DEVICES]
        self._startup = startup.write(root)
        self._shared.append((self._startup, landlock.READ))
        self._filter = None
        if on_linux and "seccomp" in layers:
            self._filter = seccomp.compile_filter(
                signals=self._abi >= landlock.SCOPES_SIGNALS or (program and self._mounts),
                truncate=self._abi >= 3,
                sessions=program,
                network=network,
            )
        if self._mounts:
            kept = [*view.roots, os.path.realpath(root)]
            namespaces.cover(
                hole
                for hole in view.holes
                if not any(f"{path}/".startswith(f"{hole}/") for path in kept)
            )
        if program and self._mounts:
            with suppress(OSError):  # a container may mask parts of /proc, and then forbids this
                namespaces.mount_own_processes()
                self._shared.append(("/proc", landlock.READ))
        if self._abi:
            pieces = list(view.pieces())
            self._samples = samples.choose(view, pieces)
            rules: list[landlock.Rule] = [(piece, landlock.READ) for piece in pieces]
            rules += [(folder, landlock.LIST) for folder in import_folders()]
            rules += [*self._shared, *machine.hardware_and_quotas()]
            # /dev is for the job's own /dev/shm. The rules made in `enter` narrow these three.
            rules += [(root, landlock.OWN), ("/dev", landlock.OWN), ("/proc", landlock.READ)]
            self._libraries = landlock.make_ruleset(self._abi, rules, tcp=network)
            self._shared += [("/sys", landlock.READ), *machine.totals()]
            self._above_roots = fewer_folders(view.roots, apart_from=[root, "/dev", "/proc"])

    @property
    def layers(self) -> list[str]:
        """The guards that `enter` applies."""
        present = (self._abi, self._filter, self._mounts, self._rlimits)
        return [name for name, found in zip(LAYERS, present, strict=True) if found]

    def furnish(self, folder: str, files: Mapping[str, bytes], limits: Limits) -> str:
        """Make the scratch folder, and return the working directory."""
        if self._mounts:
            namespaces.mount_scratch(folder, scratch.room_for(files, limits.disk_mb), len(files))
        work = scratch.fill(folder, files)
        core_count = cores.allowed(limits.processes)
        os.environ.update({"PYTHONPATH": self._startup, CORES: str(core_count)})
        if self._mounts:
            with suppress(OSError):
                namespaces.show_cores(core_count, f"{folder}/cores")
        if self._mounts and not folder.startswith("/dev/shm/"):
            with suppress(OSError):
                namespaces.share_memory_in(f"{folder}/tmp")
                self._shared.append(("/dev/shm", landlock.OWN))
        return work

    def enter(self, folder: str, limits: Limits, readable: Collection[str] = ()) -> int | None:
        """Confine this process for good. Returns the descriptor for `seccomp.answer`, if any.

        Only authors' code is given more that is `readable`, and it is kept out of no hole.
        """
        if self._rlimits:
            _set_limits(limits)
        if sys.platform == "linux":
            libc.drop_privileges()
        if self._abi:
            # The prepared rules keep out of the holes; these, of other jobs and processes.
            roots = self._view.roots if readable else self._above_roots
            rules: list[landlock.Rule] = [(root, landlock.READ) for root in roots]
            rules += [*self._shared, *machine.own_process(), (folder, landlock.OWN)]
            rules += [(path, landlock.READ) for path in readable]
            own = landlock.make_ruleset(self._abi, rules, tcp=self._network)
            if not readable:
                landlock.restrict(self._libraries)
            landlock.restrict(own)
            samples.require_readable(self._samples)
        return self._filter.load() if self._filter else None


def _set_limits(limits: Limits) -> None:
    wanted = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: limits.disk_mb * 2**20,
        resource.RLIMIT_NOFILE: _OPEN_FILES,
    }
    if sys.platform == "linux":  # macOS ignores memory limits, and relies on the watchdog
        with open("/proc/self/statm", "rb") as file:
            loaded = int(file.read().split()[5]) * resource.getpagesize()
        wanted[resource.RLIMIT_DATA] = loaded + (limits.memory_mb + _HEADROOM_MB) * 2**20
    for kind, value in wanted.items():
        ceiling = resource.getrlimit(kind)[1]
        value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(kind, (value, value))
