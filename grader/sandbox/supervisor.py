"""Seeing one process through a job: feed it, hear it, time it, and stop it."""

import os
import pickle
import select
import signal
import socket
import time
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass

from grader.sandbox import protocol
from grader.sandbox.confinement import scratch, seccomp
from grader.sandbox.protocol import Loss, Orders
from grader.sandbox.transcript import Transcript
from grader.sandbox.warm import Child, RunnerFailure, WarmProcess
from grader.sandbox.watchdog import TICK, Watchdog, process_group

_START_SECONDS = 300
_GRACE_SECONDS = 0.3
_BATCH_MILLISECONDS = 20
_GATHER_SECONDS = 0.002
_LONG_READ = 4096
_BUSY = 1.5
"""A unit that took this many times longer by the wall clock ran on a busy machine."""
_SECOND_CHANCE = 1.5
"""Sharing a core slows even processor time, so the retry has this much longer."""
_STALLED = 50
_FROM_OUTSIDE = (-signal.SIGKILL, -signal.SIGTERM)

Turn = Callable[[], AbstractContextManager[object]]
"""Waits until the job may run, and lets the next one run when it is left."""


@dataclass(frozen=True)
class Ending:
    """Why the process stopped early. A `doubtful` loss may have been the machine's fault."""

    loss: Loss | None = None
    doubtful: bool = False
    fault: str | None = None


class Supervisor:
    """`retried` names the units that have had their second chance; `budget` is in seconds."""

    def __init__(self, orders: Orders, retried: Collection[str], budget: float) -> None:
        self._orders, self._retried, self._budget = orders, retried, budget
        self._limits = orders.job.limits
        self.transcript = Transcript(orders.job)
        self.seconds = 0.0
        self._has_company = False
        self._watchdog: Watchdog | None = None
        self._timed = ("", 0.0, 0.0)

    @property
    def charged(self) -> float:
        return self._watchdog.charged if self._watchdog else 0.0

    def run(self, warm: WarmProcess, turn: Turn) -> Ending | None:
        """None when the job ran to its end. Only its cells and checks wait for their turn."""
        job, transcript = self._orders.job, self.transcript
        kind = (job.task.welcome, job.task.shares, job.limits) if job.task else None
        child = warm.waiting_child(kind)
        if child is None:
            child = warm.start_child(job.task.welcome) if job.task else warm.start_child()
        status: int | None = None
        try:
            child.channel.settimeout(_START_SECONDS)
            transcript.greeting = child.greeting
            with suppress(OSError):
                child.channel.sendall(pickle.dumps(self._orders))
                self._await_greeting(child)
            with turn():
                started = time.monotonic()
                if not job.task:
                    with suppress(OSError):
                        child.channel.sendall(protocol.GO)
                ending = self._follow(child) if transcript.greeting else None
                self.seconds = time.monotonic() - started
        finally:
            if transcript.stays and not self._has_company:
                child.greeting = transcript.greeting
                warm.keep_waiting(kind, child)
            else:
                status = child.close()
        if self.transcript.done:
            return None
        if self.transcript.greeting is None or status is None:
            why = self.transcript.broke or warm.last_words() or "its process was killed"
            raise RunnerFailure(f"the sandbox failed: {why}")
        return ending or self._explain(status)

    def _explain(self, status: int) -> Ending:
        if self.transcript.broke:
            return Ending(fault=f"the runner failed: {self.transcript.broke}")
        if self.transcript.fatal:
            return Ending(self.transcript.fatal)
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return Ending(Loss("crash", "Crash", f"it ended Python ({how})"), status in _FROM_OUTSIDE)

    def _await_greeting(self, child: Child) -> None:
        while self.transcript.greeting is None and not self.transcript.is_over:
            data, descriptors, _, _ = socket.recv_fds(child.channel, 2**16, 1)
            if descriptors:
                child.listener = descriptors[0]
                os.set_inheritable(child.listener, False)
            if not data:
                return
            self.transcript.feed(data)

    def _follow(self, child: Child) -> Ending | None:
        transcript, greeting = self.transcript, self.transcript.greeting
        assert greeting
        self._has_company = child.listener is None
        watchdog = self._watchdog = Watchdog(
            lambda: process_group(child.pid) if self._has_company else [child.pid],
            self._limits,
            greeting.memory,
            None if "namespaces" in greeting.layers else child.folder,
            scratch.room_for(self._orders.job.files, self._limits.disk_mb),
        )
        # Waking for every line would cost more than most statements do. So only the end of the
        # socket wakes us, and lines are read in batches.
        poller = select.poll()
        poller.register(child.channel, select.POLLHUP)
        if child.listener is not None:
            poller.register(child.listener, select.POLLIN)
        child.channel.setblocking(False)
        next_look = time.monotonic() + TICK
        is_dead, heard = False, 0
        while True:
            eager = heard > _LONG_READ or self._orders.job.task  # A task's socket may stay open.
            poller.modify(child.channel, select.POLLIN if eager else select.POLLHUP)
            for descriptor, event in poller.poll(_BATCH_MILLISECONDS):
                if descriptor == child.listener and event & select.POLLIN:
                    seccomp.answer(descriptor, lambda *ask: self._allows(child, watchdog, *ask))
                elif descriptor == child.listener:
                    poller.unregister(descriptor)
            heard = self._hear(child)
            # A process that the job started may hold the socket open after the job has died.
            if transcript.is_over or heard < 0 or (is_dead and not heard):
                return None
            if self._orders.job.task and 0 < heard <= _LONG_READ:
                time.sleep(_GATHER_SECONDS)
            if time.monotonic() >= next_look:
                loss = watchdog.look()
                is_dead = child.pid not in watchdog.living
                next_look = time.monotonic() + TICK
                self._hear(child)  # so that the blame falls on the unit that is running now
                if transcript.is_over:
                    return None
                if ending := (Ending(loss) if loss else self._keep_time(child)):
                    return ending

    def _hear(self, child: Child) -> int:
        """How many bytes were waiting, or -1 at the end."""
        try:
            data = child.channel.recv(2**20)
        except BlockingIOError:
            return 0
        except OSError:
            return -1
        self.transcript.feed(data)
        return len(data) or -1

    def _allows(
        self, child: Child, watchdog: Watchdog, request: seccomp.Request, target: int
    ) -> bool:
        if request == "signal":
            return target in (0, -child.pid) or target in process_group(child.pid)
        self._has_company = True
        return watchdog.tasks() < self._limits.processes

    def _keep_time(self, child: Child) -> Ending | None:
        unit, seconds = self.transcript.unit, self.transcript.seconds
        if self.charged > self._budget:
            total = self._limits.total_seconds
            return Ending(fault=f"the work as a whole ran for over {total:g} s (total_seconds)")
        if self._timed[0] != unit:
            self._timed = (unit, self.charged, time.monotonic())
        used, waited = self.charged - self._timed[1], time.monotonic() - self._timed[2]
        is_retry = unit in self._retried
        allowed = seconds * _SECOND_CHANCE if is_retry else seconds
        if used <= allowed:
            if waited > _STALLED * min(seconds, self._limits.total_seconds) + 60:
                return Ending(fault="the machine was too busy to run this work; grade it again")
            return None
        if not is_retry and waited > _BUSY * used:
            return Ending(protocol.out_of_time(seconds), doubtful=True)
        if used > allowed + _GRACE_SECONDS:
            return Ending(protocol.out_of_time(seconds))
        with suppress(OSError):
            os.kill(child.pid, protocol.INTERRUPT)
        return None
