"""Running a whole program, such as stock otter, under the same guards as a job."""

import json
import os
import pickle
import select
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import psutil

from grader.errors import GraderError
from grader.sandbox import launch, protocol
from grader.sandbox.confinement import scratch, seccomp
from grader.sandbox.confinement.stand_ins import cores
from grader.sandbox.confinement.stand_ins.job import CORES
from grader.sandbox.guards import Guard, cannot_run, require_walls, try_walls
from grader.sandbox.job import Limits
from grader.sandbox.platforms import ALL_LAYERS, require_sandbox
from grader.sandbox.protocol import Loss, ProgramOrders
from grader.sandbox.watchdog import TICK, Watchdog

# A Jupyter kernel and its client need this much before the student's code needs anything.
_OWN_MEMORY_MB = 512
_OWN_TASKS = 32
_PATIENCE = 120


@dataclass(frozen=True)
class ProgramResult:
    """Student code may have written `output` and `files`: never unpickle them."""

    exit_code: int | None = None
    """Negative for a signal. None when the program was stopped, or never ran."""
    output: str = ""
    """The last `output_kb` of standard output and error."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Those of the files to collect that exist, even if the program was stopped."""
    stopped: Loss | None = None
    """The limit that it went beyond."""
    fault: str | None = None
    """Why the run itself failed. Never counted against the student."""
    seconds: float = 0.0


class ProgramRunner:
    """`run` may be called from several threads. `libraries` and `hidden` are as for jobs.

    With `loopback`, each program gets a network of its own, holding only 127.0.0.1. That takes a
    network namespace. Where there is none, the program would share the machine's network (on
    macOS, only its loopback interface), so it is refused unless `allow_open`.
    """

    def __init__(
        self,
        libraries: Iterable[str] = (),
        hidden: Iterable[Path | str] = (),
        allow_open: bool = False,
        *,
        loopback: bool = True,
        layers: Iterable[str] = ALL_LAYERS,
    ) -> None:
        require_sandbox()
        secrets = [os.path.realpath(path) for path in hidden]
        self._setup = launch.Setup("", 0, secrets, list(layers), list(libraries))
        self._allow_open, self._loopback = allow_open, loopback
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._guards: list[Guard] | None = None

    def guards(self) -> list[Guard]:
        """Try the walls once, with a program of our own."""
        with self._lock:
            if self._guards is None:
                self._guards = try_walls(self._evaluate)
            return self._guards

    def ready(self) -> None:
        """Raise `GraderError` where the sandbox is open. `run` calls this."""
        guards = self.guards()  # a sandbox that cannot run anything is refused in any case
        if self._allow_open:
            return
        require_walls([guard for guard in guards if guard.name != "network"])
        if self._loopback and not all(g.holds for g in guards if g.name == "network"):
            raise GraderError(
                "A Jupyter kernel needs a network, and this machine does not let grader make a "
                "private one (a Linux network namespace), so nothing was run. The fast engine "
                "needs none. To let students' code reach this machine's network, add --unsafe."
            )
        require_walls(guards)

    def run(
        self,
        argv: Sequence[str],
        files: Mapping[str, bytes],
        limits: Limits,
        *,
        collect: Iterable[str] = (),
        environment: Mapping[str, str] | None = None,
    ) -> ProgramResult:
        """Run `argv` among `files` for up to `limits.total_seconds`."""
        self.ready()
        return self._run(argv, files, limits, tuple(collect), environment or {})

    def close(self) -> None:
        """End every program. One that is still running reports a fault."""
        self._closed.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _evaluate(self, source: str) -> Mapping[str, bool]:
        script = f"{source}\nimport json\nprint(json.dumps(found))"
        result = self._run([sys.executable, "-c", script], {}, Limits(), (), {})
        if result.exit_code != 0:
            raise cannot_run(result.fault or result.output.strip().rpartition("\n")[2])
        return json.loads(result.output.strip().rpartition("\n")[2])

    def _run(
        self,
        argv: Sequence[str],
        files: Mapping[str, bytes],
        limits: Limits,
        collect: tuple[str, ...],
        environment: Mapping[str, str],
    ) -> ProgramResult:
        started = time.monotonic()
        environment = {CORES: str(cores.allowed(limits.processes)), **environment}
        limits = replace(
            limits,
            memory_mb=limits.memory_mb + _OWN_MEMORY_MB,
            processes=limits.processes + _OWN_TASKS,
        )
        orders = ProgramOrders(tuple(argv), files, limits, collect, environment, self._loopback)
        root = os.path.realpath(tempfile.mkdtemp(prefix="grader-"))
        channel, theirs = socket.socketpair()
        setup = replace(self._setup, root=root, channel=theirs.fileno())
        with tempfile.TemporaryFile() as log:
            with theirs:
                keeper = launch.start("grader.sandbox.inside.keeper", setup, log)
            try:
                channel.settimeout(_PATIENCE)
                channel.sendall(pickle.dumps(orders))
                result = _Escort(keeper.pid, channel, orders, f"{root}/job", self._closed).follow()
            except (OSError, EOFError, pickle.UnpicklingError, psutil.Error) as error:
                result = ProgramResult(
                    fault=f"the sandbox failed: {launch.last_line(log) or error}"
                )
            finally:
                channel.close()
                with suppress(subprocess.TimeoutExpired):
                    keeper.wait(_PATIENCE)
                scratch.remove(root)
        return replace(result, seconds=time.monotonic() - started)


class _Escort:
    """Watches one program from outside until its keeper reports."""

    def __init__(
        self,
        keeper: int,
        channel: socket.socket,
        orders: ProgramOrders,
        folder: str,
        closed: threading.Event,
    ) -> None:
        self._keeper, self._channel = psutil.Process(keeper), channel
        self._limits, self._closed = orders.limits, closed
        mode, self._listeners, _, _ = socket.recv_fds(channel, 1, 1)
        room = scratch.room_for(orders.files, orders.limits.disk_mb)
        self._watchdog = Watchdog(
            self._members, orders.limits, 0, None if mode == b"N" else folder, room
        )
        if mode not in (b"N", b"-"):
            raise EOFError("the program was not started")

    def follow(self) -> ProgramResult:
        try:
            stopped = self._watch()
        finally:
            for listener in self._listeners:
                os.close(listener)
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_WR)
        with self._channel.makefile("rb") as stream:
            status, printed, files = pickle.load(stream)
        fault = "grading was stopped" if status is None and not stopped else None
        output = printed.decode(errors="replace")
        return ProgramResult(status, output, files, stopped if status is None else None, fault)

    def _watch(self) -> Loss | None:
        poller = select.poll()
        for descriptor in (self._channel.fileno(), *self._listeners):
            poller.register(descriptor, select.POLLIN)
        next_look = time.monotonic()
        while not self._closed.is_set():
            for descriptor, event in poller.poll(max(0, next_look - time.monotonic()) * 1000):
                if descriptor == self._channel.fileno():
                    return None
                if event & select.POLLIN:
                    seccomp.answer(descriptor, self._allows)
                else:
                    poller.unregister(descriptor)
            if time.monotonic() >= next_look:
                if loss := self._watchdog.look():
                    return loss
                if self._watchdog.charged > self._limits.total_seconds:
                    return protocol.out_of_time(self._limits.total_seconds)
                next_look = time.monotonic() + 3 * TICK
        return None

    def _members(self) -> list[int]:
        return [process.pid for process in self._keeper.children(recursive=True)]

    def _allows(self, request: seccomp.Request, target: int) -> bool:
        if request == "signal":
            return target == 0 or abs(target) in self._members()
        return self._watchdog.tasks() < self._limits.processes
