"""The coordinator's handle on the warm process, and on each child that it starts."""

import json
import os
import socket
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from grader.runner import launch
from grader.runner.sandbox import scratch

_START_SECONDS = 600
_REPLY_SECONDS = 120


class RunnerFailure(Exception):
    """The machinery failed, through no fault of the job."""


class Child:
    """One process for one job. Closing it ends everything that the job started."""

    def __init__(self, channel: socket.socket, leash: socket.socket) -> None:
        self.channel, self._leash = channel, leash
        leash.settimeout(_REPLY_SECONDS)
        self._replies = leash.makefile("rb")
        self.pid, self.folder = 0, ""

    def await_start(self) -> None:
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
            for each in (self._replies, self._leash, self.channel):
                each.close()
            if self.folder:
                scratch.remove(self.folder)


class WarmProcess:
    def __init__(
        self, preload: Sequence[str], hidden: Sequence[str], layers: Sequence[str], spawn: bool
    ) -> None:
        self.root = os.path.realpath(tempfile.mkdtemp(prefix="grader-"))
        self._control, theirs = socket.socketpair()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()
        self._is_ready = False
        setup = launch.Setup(
            self.root, theirs.fileno(), list(hidden), list(layers), list(preload), spawn
        )
        plots = any(name.startswith(("matplotlib", "seaborn")) for name in preload)
        extra = {"MPLCONFIGDIR": _font_cache()} if plots else {}
        with theirs:
            self._process = launch.start("grader.runner.inside.server", setup, self._log, **extra)

    @property
    def pid(self) -> int:
        return self._process.pid

    def is_alive(self) -> bool:
        # A server may keep this process for weeks, and the system may tidy its folder away.
        return self._process.poll() is None and os.path.isdir(self.root)

    def start_child(self) -> Child:
        (channel, their_channel), (leash, their_leash) = socket.socketpair(), socket.socketpair()
        child = Child(channel, leash)
        try:
            with their_channel, their_leash, self._lock:
                if not self._is_ready:
                    self._control.settimeout(_START_SECONDS)
                    self._is_ready = self._control.recv(1) == b"!"
                descriptors = [their_channel.fileno(), their_leash.fileno()]
                socket.send_fds(self._control, [b"+"], descriptors)
            child.await_start()
        except (OSError, ValueError) as error:
            child.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(2)
            raise RunnerFailure(f"the warm process stopped: {self.last_words() or error}") from None
        return child

    def last_words(self) -> str:
        return launch.last_line(self._log)

    def close(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        if not self._is_ready:
            self._process.kill()  # still loading, so it has no children
        try:
            self._process.wait(_REPLY_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._control.close()
        self._log.close()
        scratch.remove(self.root)


def _font_cache() -> str:
    """Matplotlib lists its fonts once, here, and not at every start."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return str(Path(base, "grader", "matplotlib"))
