"""Other Pythons and macOS, as far as this machine can act them."""

import fcntl
import os
import socket
import subprocess
import sys
import termios
import time

import psutil
import pytest

from grader.sandbox import watchdog
from grader.sandbox.confinement import landlock, paths, seccomp
from grader.sandbox.job import Limits
from grader.sandbox.warm import RunnerFailure, WarmProcess

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's guards")


@on_linux
def test_the_filter_compiles_without_memfd_create(monkeypatch):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    compiled = seccomp.compile_filter(signals=True, truncate=True, sessions=False, network=False)
    assert compiled.supervised and compiled.supervised != compiled.unsupervised


@on_linux
def test_with_no_venv_the_standard_library_is_listed_around_the_hidden_package(tmp_path):
    library = tmp_path / "lib/python3"
    (library / "site-packages/grader").mkdir(parents=True)
    (secret := library / "site-packages/grader/solution.py").touch()
    (library / "late.py").touch()
    script = f"""
import importlib.metadata  # from the real standard library, before another takes its place
import sys, sysconfig
from grader.sandbox.job import Limits
from grader.sandbox.confinement.confine import Confinement
from grader.sandbox.confinement.paths import readable_view
sys.path += [{str(library)!r}, {str(library / "site-packages")!r}]
sysconfig.get_path = lambda name: {str(library)!r}
root = {str(tmp_path / "jobs")!r}
Confinement(readable_view([]), root, ["landlock"]).enter(root, Limits())
importlib.invalidate_caches()
import late
try:
    open({str(secret)!r})
except PermissionError:
    print("hidden")
"""
    assert landlock.version()
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=paths.PACKAGE.parent, capture_output=True, text=True
    )
    assert ran.stdout == "hidden\n", ran.stderr


@on_linux
@pytest.mark.parametrize("spawn", [False, True])
def test_sockets_stay_open_until_the_warm_process_has_them(monkeypatch, spawn):
    send, close = socket.send_fds, socket.socket.close
    passing, still_unread = {}, []

    def send_fds(control, data, descriptors):
        passing.update(dict.fromkeys(descriptors, control))
        return send(control, data, descriptors)

    def note_and_close(closed):
        if control := passing.pop(closed.fileno(), None):
            still_unread.append(any(fcntl.ioctl(control, termios.TIOCOUTQ, bytes(4))))
        close(closed)

    monkeypatch.setattr(socket, "send_fds", send_fds)
    monkeypatch.setattr(socket.socket, "close", note_and_close)
    warm = WarmProcess([], [], [], spawn)
    try:
        warm.start_child().close()  # asked while it is still starting
    finally:
        warm.close()
    assert still_unread == [False, False]


def test_a_warm_process_that_dies_before_it_has_them_is_noticed(monkeypatch):
    warm, send = WarmProcess([], [], [], False), socket.send_fds
    monkeypatch.setattr(socket, "send_fds", lambda *what: (send(*what), os.kill(warm.pid, 9)))
    with pytest.raises(RunnerFailure, match="warm process stopped"):
        warm.start_child()
    warm.close()


@pytest.mark.parametrize("too_low", [1, 41.67])
def test_processor_time_is_counted_in_full_under_rosetta(monkeypatch, too_low):
    usual, computed = psutil.Process.cpu_times, 0.0

    def cpu_times(process):
        own = process.pid == os.getpid()
        return [(sum(usual(process)[:2]) if own else computed) / too_low, 0]

    cpu_times.cache_activate = cpu_times.cache_deactivate = lambda _: None
    monkeypatch.setattr(psutil.Process, "cpu_times", cpu_times)
    watchdog._cpu_scale.cache_clear()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        dog = watchdog.Watchdog(lambda: [other.pid], Limits(), 0, None, 0)
        while psutil.Process(other.pid).status() != psutil.STATUS_SLEEPING:
            time.sleep(0.01)
        dog.look()
        computed = 50.0
        dog.look()
    watchdog._cpu_scale.cache_clear()
    assert dog.charged == pytest.approx(50, rel=0.1)
