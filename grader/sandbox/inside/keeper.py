"""The process that starts one whole program in the sandbox, and clears up after it.

It sends the coordinator one byte, with the descriptor for seccomp requests, and at the end a
pickle. The program never holds that socket. When the coordinator lets go of it, the program dies.
"""

import os
import pickle
import select
import signal
import socket
import stat
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from grader.sandbox.confinement import libc, macos, namespaces, scratch
from grader.sandbox.confinement.confine import Confinement
from grader.sandbox.confinement.paths import readable_view
from grader.sandbox.inside.libraries import locate
from grader.sandbox.launch import Setup
from grader.sandbox.protocol import MAX_REPORT, ProgramOrders


def main(settings: dict[str, Any]) -> None:
    setup = Setup(**settings)
    channel = socket.socket(fileno=setup.channel)
    channel.set_inheritable(False)
    try:
        with channel.makefile("rb") as stream:
            orders: ProgramOrders = pickle.load(stream)
        kinds = namespaces.NETWORK | namespaces.IPC | namespaces.PIDS
        on_linux = sys.platform == "linux"
        if on_linux and "namespaces" in setup.layers and namespaces.enter(kinds):
            namespaces.raise_loopback()
            if first := os.fork():
                channel.close()
                os.waitpid(first, 0)
                return
            # Now the first process of its namespace: when it ends, the kernel ends all the rest.
            libc.prctl(libc.PR_SET_PDEATHSIG, signal.SIGKILL)
            try:
                _keep(setup, setup.layers, orders, channel)
            except Exception:
                traceback.print_exc()
            os._exit(0)
        if on_linux:
            libc.prctl(libc.PR_SET_CHILD_SUBREAPER, 1)
        _keep(setup, [each for each in setup.layers if each != "namespaces"], orders, channel)
    finally:
        scratch.remove(setup.root)


def _keep(setup: Setup, layers: list[str], orders: ProgramOrders, channel: socket.socket) -> None:
    folder = f"{setup.root}/job"
    os.mkdir(folder)
    view = readable_view(setup.hidden, locate(setup.preload))
    confinement = Confinement(view, setup.root, layers, program=True, network=orders.loopback)
    work = confinement.furnish(folder, orders.files, orders.limits)
    argv = macos.wrap(list(orders.argv), view, folder, program=True, network=orders.loopback)
    output, their_output = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            os.setsid()
            listener = confinement.enter(folder, orders.limits)
            is_isolated = b"N" if "namespaces" in layers else b"-"
            if listener is None:
                channel.sendall(is_isolated)
            else:  # only on Linux, which keeps a descriptor in passage alive after we close it
                socket.send_fds(channel, [is_isolated], [listener])
            os.dup2(their_output, 1)
            os.dup2(their_output, 2)
            os.execvpe(argv[0], argv, {**os.environ, **orders.environment})
        except BaseException as error:
            print(f"{argv[0]} could not be started: {error}", file=sys.stderr, flush=True)
        finally:
            os._exit(127)
    os.close(their_output)
    try:
        status, printed = _wait(pid, output, channel, orders.limits.output_kb * 1024)
    finally:
        _kill_all(pid, "namespaces" in layers and os.getpid() == 1)
    with suppress(OSError):
        channel.sendall(pickle.dumps((status, printed, _collect(Path(work), orders.collect))))


def _wait(pid: int, output: int, channel: socket.socket, room: int) -> tuple[int | None, bytes]:
    """The exit code, or None when told to stop; and the last `room` bytes of output."""
    printed, status = bytearray(), None
    watched: list[Any] = [output, channel]
    while status is None:
        ready = select.select(watched, [], [], 0.05 if output in watched else 0.005)[0]
        if channel in ready:
            break
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == pid:
                    status = os.waitstatus_to_exitcode(ended[1])
        if output in watched and select.select([output], [], [], 0)[0]:
            printed += (piece := os.read(output, 2**20))
            del printed[: max(0, len(printed) - room)]
            if not piece:
                watched.remove(output)
    return status, bytes(printed)


def _kill_all(leader: int, own_namespace: bool) -> None:
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
    while True:
        if own_namespace:
            with suppress(OSError):
                os.kill(-1, signal.SIGKILL)
        else:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return
        time.sleep(0.005)


def _collect(work: Path, names: tuple[str, ...]) -> dict[str, bytes]:
    """Only plain files inside the folder: a link could point at anything that we can read."""
    found, room = {}, MAX_REPORT
    for name in names:
        with suppress(OSError, RuntimeError):
            path = (work / name).resolve()
            about = path.stat()
            if path.is_relative_to(work) and stat.S_ISREG(about.st_mode) and about.st_size <= room:
                found[name] = path.read_bytes()
                room -= about.st_size
    return found
