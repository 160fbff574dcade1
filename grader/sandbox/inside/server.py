"""The warm process. It loads the libraries once, starts each job, and clears up after it.

It never reads a job: it is sent two sockets, and hands one to the child. On the other, the leash,
it reports the child's id, and kills the child when the far end lets go. So the death of the
coordinator, however sudden, ends every job.
"""

import base64
import functools
import gc
import json
import os
import pickle
import selectors
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from grader.sandbox import launch
from grader.sandbox.confinement import libc, macos, namespaces, scratch
from grader.sandbox.confinement.paths import readable_view

Start = Callable[[int, str, Sequence[str]], None]
"""Turns a forked process into a job, given its socket, its folder and what else it may read."""


@dataclass
class _Child:
    pid: int
    folder: str
    leash: socket.socket
    status: int = 0


def main(settings: dict[str, Any]) -> None:
    setup = launch.Setup(**settings)
    control = socket.socket(fileno=setup.channel)
    parent = os.getppid()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        if sys.platform == "linux":
            libc.prctl(libc.PR_SET_CHILD_SUBREAPER, 1)
        start = _spawner(setup) if setup.spawn else _forker(setup)
        _Server(control, setup, start).serve(parent)
    except Exception:
        traceback.print_exc()
    finally:
        scratch.remove(setup.root)
        os._exit(0)


def _forker(setup: launch.Setup) -> Start:
    wanted = sys.platform == "linux" and "namespaces" in setup.layers
    if not (wanted and namespaces.enter(namespaces.NETWORK | namespaces.IPC)):
        setup = replace(setup, layers=[each for each in setup.layers if each != "namespaces"])
    gc.disable()
    from grader.sandbox.inside.child import Template

    template = Template(setup)
    # Otherwise the first collection in each child would copy every page of the libraries.
    gc.freeze()
    # The C allocator sorts its freed blocks at the next large request, touching every one.
    for _ in range(10):
        bytearray(100_000)
    return lambda channel, folder, _: template.become_job(channel, folder)


def _spawner(setup: launch.Setup) -> Start:
    from grader.sandbox.inside.libraries import locate

    layers = [each for each in setup.layers if each != "namespaces"]
    common = readable_view(setup.hidden, locate(setup.preload))

    def start(channel: int, folder: str, readable: Sequence[str]) -> None:
        view = common.opened(readable) if setup.trusted else common
        own = replace(setup, root=folder, channel=channel, layers=layers)
        argv = launch.command("grader.sandbox.inside.child", own)
        os.set_inheritable(channel, True)
        os.chdir(folder)
        argv = macos.wrap(argv, view, folder)
        os.execve(argv[0], argv, launch.clean_environment(folder))

    return start


class _Server:
    def __init__(self, control: socket.socket, setup: launch.Setup, start: Start) -> None:
        self._control, self._setup, self._start = control, setup, start
        self._selector = selectors.PollSelector()
        self._running: list[_Child] = []
        self._dying: list[_Child] = []
        self._started = 0

    def serve(self, parent: int) -> None:
        self._selector.register(self._control, selectors.EVENT_READ)
        try:
            self._control.sendall(b"!")
            while os.getppid() == parent:
                for key, _ in self._selector.select(0.002 if self._dying else 1):
                    if key.data:
                        self._kill(key.data)
                    elif not self._accept():
                        return
                self._dying = [child for child in self._dying if not self._reap(child, os.WNOHANG)]
        finally:
            for child in list(self._running):
                self._kill(child)
            for child in self._dying:
                self._reap(child, 0)

    def _accept(self) -> bool:
        message, descriptors, _, _ = socket.recv_fds(self._control, 1, 2)
        if not message:
            return False
        channel, leash = descriptors[0], socket.socket(fileno=descriptors[1])
        readable = self._welcome(leash)
        self._started += 1
        folder = f"{self._setup.root}/{self._started}"
        os.mkdir(folder, 0o700)
        server = os.getpid()
        if (pid := os.fork()) == 0:
            try:
                os.setsid()
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                if sys.platform == "linux":
                    libc.prctl(libc.PR_SET_PDEATHSIG, signal.SIGKILL)
                others = [child.leash for child in (*self._running, *self._dying)]
                for inherited in (self._control, leash, *others):
                    inherited.close()
                if os.getppid() == server:
                    self._start(channel, folder, readable)
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        os.close(channel)
        child = _Child(pid, folder, leash)
        self._running.append(child)
        self._selector.register(leash, selectors.EVENT_READ, child)
        _tell(leash, [pid, folder])
        return True

    def _welcome(self, leash: socket.socket) -> Sequence[str]:
        """Load what a task asks for, and return the further paths that it may read."""
        with leash.makefile("rb") as stream:
            welcome = base64.b64decode(stream.readline())
        if not self._setup.trusted:
            return []
        readable, warm_up = pickle.loads(welcome)
        if not self._setup.spawn:
            _warm_up(warm_up)
        return readable

    def _kill(self, child: _Child) -> None:
        self._selector.unregister(child.leash)
        self._running.remove(child)
        self._dying.append(child)
        # The child first: it may be too young to have made its group.
        for kill in (os.kill, os.killpg):
            with suppress(OSError):
                kill(child.pid, signal.SIGKILL)

    def _reap(self, child: _Child, flags: int) -> bool:
        """Collect the child and all that it started. False while any of them is still dying."""
        for target in (child.pid, -child.pid):
            with suppress(ChildProcessError):
                while True:
                    pid, status = os.waitpid(target, flags)
                    if pid == 0:
                        return False
                    if pid == child.pid:
                        child.status = os.waitstatus_to_exitcode(status)
        _tell(child.leash, child.status)
        child.leash.close()
        return True


@functools.lru_cache(maxsize=64)
def _warm_up(call: bytes) -> None:
    with suppress(Exception):  # the task meets the same error, and reports it
        pickle.loads(call)()
    gc.collect()
    gc.freeze()


def _tell(leash: socket.socket, message: Any) -> None:
    with suppress(OSError):
        leash.sendall(json.dumps(message).encode() + b"\n")
