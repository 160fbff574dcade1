"""The coordinator's handle on the warm process, and on each child that it starts."""

import base64
import json
import os
import select
import socket
import subprocess
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from grader.sandbox import launch
from grader.sandbox.confinement import scratch

if TYPE_CHECKING:
    from grader.sandbox.transcript import Greeting

_START_SECONDS = 600
_REPLY_SECONDS = 120
_MOST_WAITING = 4


class RunnerFailure(Exception):
    """The machinery failed, through no fault of the job."""


class Child:
    """One process for one job. Closing it ends everything that the job started."""

    def __init__(self, channel: socket.socket, leash: socket.socket) -> None:
        self.channel, self._leash = channel, leash
        leash.settimeout(_REPLY_SECONDS)
        self._replies = leash.makefile("rb")
        self.pid, self.folder = 0, ""
        self.listener: int | None = None
        """Where its requests to start or signal a process arrive."""
        self.greeting: Greeting | None = None

    def await_start(self, may_come: Callable[[], bool]) -> None:
        """We still hold the far end, so the socket cannot tell that the warm process has died."""
        poller, deadline = select.poll(), time.monotonic() + _START_SECONDS
        poller.register(self._leash, select.POLLIN)
        while not poller.poll(50):
            if not may_come() or time.monotonic() > deadline:
                raise ConnectionError("it did not start the job")
        self.pid, self.folder = json.loads(self._replies.readline())

    def close(self) -> int | None:
        """The exit code, negative for a signal; None if the warm process is gone."""
        try:
            self._leash.shutdown(socket.SHUT_WR)
            return int(self._replies.readline())
        except (OSError, ValueError):
            if self.pid:
                with suppress(OSError):
                    os.killpg(self.pid, 9)
            return None
        finally:
            self.let_go()
            if self.listener is not None:
                os.close(self.listener)
            if self.folder:
                scratch.remove(self.folder)

    def let_go(self) -> None:
        for each in (self._replies, self._leash, self.channel):
            each.close()


class WarmProcess:
    """A forked copy of this object shares the process, and leaves it to its owner to end."""

    def __init__(
        self,
        preload: Sequence[str],
        hidden: Sequence[str],
        layers: Sequence[str],
        spawn: bool,
        trusted: bool = False,
    ) -> None:
        self.root = os.path.realpath(tempfile.mkdtemp(prefix="grader-"))
        self._control, theirs = socket.socketpair()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._owner, self._spawn = os.getpid(), spawn
        self.allows_groups = True
        """Until a job has had to run twice because its units were in groups."""
        self._waiting: dict[int, deque[tuple[object, Child]]] = defaultdict(deque)
        """By the process that kept them, as a forked worker must not use its parent's."""
        setup = launch.Setup(
            self.root, theirs.fileno(), list(hidden), list(layers), list(preload), spawn, trusted
        )
        plots = trusted or any(name.startswith(("matplotlib", "seaborn")) for name in preload)
        extra = {"MPLCONFIGDIR": _font_cache()} if plots else {}
        if trusted:  # Solutions run again and again, so what they free is kept for the next run.
            extra |= {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
        with theirs:
            self._process = launch.start("grader.sandbox.inside.server", setup, self._log, **extra)

    @property
    def pid(self) -> int:
        return self._process.pid

    def is_alive(self) -> bool:
        # A server may keep this process for weeks, and the system may tidy its folder away.
        return _is_open(self._control) and os.path.isdir(self.root)

    def start_child(self, welcome: bytes = b"") -> Child:
        try:
            with self._asking(welcome) as child:
                child.await_start(self.is_alive)
        except (OSError, ValueError) as error:
            if self._owner == os.getpid():
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(2)
            raise RunnerFailure(f"the warm process stopped: {self.last_words() or error}") from None
        return child

    def keep_waiting(self, kind: object, child: Child) -> None:
        """Keep a task's process for the next task of its `kind`."""
        waiting = self._waiting[os.getpid()]
        waiting.append((kind, child))
        with suppress(IndexError):
            if len(waiting) > _MOST_WAITING:
                waiting.popleft()[1].close()

    def waiting_child(self, kind: object) -> Child | None:
        waiting = self._waiting[os.getpid()]
        for entry in [each for each in list(waiting) if each[0] == kind]:
            with suppress(ValueError):  # another thread was quicker
                waiting.remove(entry)
                if _is_open(entry[1].channel):
                    return entry[1]
                entry[1].close()
        return None

    def foretell(self, welcome: bytes) -> None:
        """Have it load what a task will need. Nothing is waited for."""
        if self._spawn:
            return  # each task loads its own, and macOS needs us to wait
        with suppress(OSError), self._asking(welcome) as child:
            child.let_go()

    @contextmanager
    def _asking(self, welcome: bytes) -> Iterator[Child]:
        (channel, their_channel), (leash, their_leash) = socket.socketpair(), socket.socketpair()
        child = Child(channel, leash)
        try:
            with their_channel, their_leash:
                leash.sendall(base64.b64encode(welcome) + b"\n")
                socket.send_fds(
                    self._control, [b"+"], [their_channel.fileno(), their_leash.fileno()]
                )
                yield child  # macOS may destroy a socket in passage that its sender has closed
        except BaseException:
            child.let_go()
            raise

    def last_words(self) -> str:
        return launch.last_line(self._log)

    def close(self) -> None:
        for _, child in self._waiting.pop(os.getpid(), ()):
            child.close()
        if self._owner != os.getpid():
            return
        is_ready = False
        with suppress(OSError):
            is_ready = bool(self._control.recv(1, socket.MSG_DONTWAIT))
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        if not is_ready:
            self._process.kill()  # still loading, so it has no children
        try:
            self._process.wait(_REPLY_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._control.close()
        self._log.close()
        scratch.remove(self.root)


def _is_open(connection: socket.socket) -> bool:
    poller = select.poll()
    poller.register(connection, select.POLLHUP)
    return not poller.poll(0)


def _font_cache() -> str:
    """Matplotlib lists its fonts once, here, and not at every start."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return str(Path(base, "grader", "matplotlib"))
