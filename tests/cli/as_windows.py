"""Runs commands, given as JSON, in a Python that lacks what Windows' Python lacks."""

import contextlib
import importlib
import json
import os
import signal
import socket
import sys
import traceback

LACKS = {
    os: "fork forkpty pread pwrite O_DIRECTORY O_NOFOLLOW O_CLOEXEC O_NONBLOCK O_PATH O_TMPFILE "
    "getuid geteuid getgid getpgid killpg setsid nice uname fchmod chown wait4 WNOHANG mkfifo "
    "register_at_fork sched_getaffinity memfd_create sysconf fdatasync getloadavg pipe2",
    signal: "SIGKILL SIGUSR1 SIGUSR2 SIGALRM SIGCHLD SIGHUP SIGPIPE SIGSTOP SIGXCPU SIGXFSZ "
    "alarm setitimer pthread_kill pthread_sigmask",
    socket: "AF_UNIX send_fds recv_fds SCM_RIGHTS",
}
# Given the name alone, these would reach for Windows' own DLLs.
LOADED_FIRST = (
    "asyncio concurrent.futures.process ctypes.util multiprocessing.connection uuid zoneinfo "
    "click.testing psutil numpy.random pandas scipy.stats sympy matplotlib.pyplot pydantic "
    "openpyxl requests rich.progress flask typst"
)


def become_windows():
    for name in LOADED_FIRST.split():
        importlib.import_module(name)
    for name in ("fcntl", "resource", "termios", "pwd", "grp", "pty", "tty"):
        sys.modules[name] = None
    for module, names in LACKS.items():
        for name in names.split():
            vars(module).pop(name, None)
    real_open = os.open

    def open_no_folder(path, *args, **options):
        if os.path.isdir(path):
            raise PermissionError(13, "Permission denied", path)
        return real_open(path, *args, **options)

    os.open = open_no_folder
    importlib.import_module("shutil")._use_fd_functions = False
    importlib.import_module("shutil")._rmtree_impl = sys.modules["shutil"]._rmtree_unsafe
    sys.platform = "win32"


def run(folder, *arguments):
    from click.testing import CliRunner

    from grader.cli.main import cli

    with contextlib.chdir(folder):
        result = CliRunner().invoke(cli, arguments)
    if result.exception and not isinstance(result.exception, SystemExit):
        return "traceback", "".join(traceback.format_exception(result.exception))
    return result.exit_code, result.output


if __name__ == "__main__":
    become_windows()
    print(json.dumps([run(*command) for command in json.loads(sys.argv[1])]))
