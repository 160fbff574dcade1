"""Running one piece of student code under its time limit."""

from _signal import SIG_UNBLOCK, pthread_sigmask, signal  # the wrappers cost more than the calls
from collections.abc import Callable
from dataclasses import astuple
from os import _exit
from sys import getrecursionlimit, setrecursionlimit
from time import monotonic
from typing import Any

from grader.checks.probes.observe import Interrupted
from grader.sandbox import protocol
from grader.sandbox.inside.hygiene import Hygiene
from grader.sandbox.inside.meter import Meter
from grader.sandbox.inside.reporter import Reporter
from grader.sandbox.protocol import MAX_NAME, Orders

_GROUP_SECONDS = 0.02


class Units:
    """The coordinator keeps the time, and sends a signal when it is up."""

    def __init__(self, orders: Orders, reporter: Reporter, hygiene: Hygiene, work: str) -> None:
        self.lost, self._meter = dict(orders.lost), Meter(orders.job, work)
        self._reporter, self._hygiene = reporter, hygiene
        self._deadline: float | None = None
        self._expired = False
        self._running: list[tuple[str, float]] = []
        self._in_groups = orders.in_groups
        self._group_limit = self._group_ends = 0.0
        self.prefix = ""
        """Tells apart the units of several notebooks in one process."""

    def run(self, unit: str, seconds: float, action: Callable[[], Any]) -> Any:
        """What `action` returned, the exception that it raised, or the `Loss` that stopped it."""
        unit = f"{self.prefix}{unit}"[:MAX_NAME]
        if unit in self.lost:
            return self.lost[unit]
        self._running.append((unit, seconds))
        try:
            return self._timed(unit, seconds, action)
        finally:
            self._running.pop()
            if self._running:  # one unit ran inside another, whose clock now starts again
                if not self._in_groups:
                    self._reporter.begin(*self._running[-1])
                self._deadline, self._expired = monotonic() + self._running[-1][1] / 2, False

    def _timed(self, unit: str, seconds: float, action: Callable[[], Any]) -> Any:
        self._deadline = None
        if seconds < self._group_limit or monotonic() >= self._group_ends:
            self._announce(unit, seconds)
        self._expired = False
        result: Any
        try:
            try:
                self._deadline = monotonic() + seconds / 2
                result = action()
            finally:
                self._deadline = None
        except BaseException as error:
            self._deadline = None
            result = error
        if getrecursionlimit() < 100:
            setrecursionlimit(100)  # room to call the rest
        self._hygiene.after_unit()
        if monotonic() < self._group_ends and not isinstance(result, BaseException):
            return result
        # What filled the memory or the disk is still there, so the job starts again without it.
        loss = self._meter.excess(result)
        if self._expired and self._in_groups:
            loss = protocol.out_of_time(seconds)
        if loss:
            self._reporter.send("fatal", *astuple(loss))
            _exit(0)
        if self._expired:
            result = self.lost[unit] = protocol.out_of_time(seconds)
            self._reporter.send("lost", *astuple(result))
        return result

    def _announce(self, unit: str, seconds: float) -> None:
        signal(protocol.INTERRUPT, self._interrupt)
        pthread_sigmask(SIG_UNBLOCK, [protocol.INTERRUPT])
        self._reporter.begin(unit, seconds)
        if self._in_groups:
            self._group_limit, self._group_ends = seconds, monotonic() + _GROUP_SECONDS

    def _interrupt(self, *_: Any) -> None:
        # A signal that comes early was meant for the unit before this one.
        if self._deadline is not None and monotonic() >= self._deadline:
            self._expired = True
            raise Interrupted
