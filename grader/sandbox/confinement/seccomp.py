"""The system calls that a job may make. Anything not listed fails as if the kernel lacked it."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import tempfile
import termios
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from grader.sandbox.confinement.libc import call
from grader.sandbox.confinement.stand_ins import own_facts

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile
    open openat creat close close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync ftruncate
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 fadvise64
    getdents getdents64 getcwd chdir fchdir readlink readlinkat umask mkdir mkdirat rmdir
    rename renameat renameat2 link linkat symlink symlinkat unlink unlinkat
    brk mmap munmap mremap mprotect madvise msync mincore mbind get_mempolicy membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigtimedwait rt_sigsuspend
    sigaltstack pause alarm getitimer setitimer restart_syscall
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 futex set_robust_list set_tid_address rseq arch_prctl
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid getppid gettid getuid geteuid getgid getegid getgroups getresuid getresgid getpgrp
    getpgid getsid getrlimit setrlimit getrusage getpriority getcpu getrandom uname sysinfo
    sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max
    sched_get_priority_min execve wait4 waitid exit exit_group
    sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt setsockopt
"""
# Landlock does not guard a file's mode, owner or times, nor another process's priority. These
# succeed and do nothing, so that `shutil.copy` and ZeroMQ still work.
_IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat
    listxattr llistxattr flistxattr sched_setscheduler sched_setparam sched_setaffinity setpriority
"""
_SIGNALS = "kill tgkill"
_STARTS = "fork vfork"
_NETWORK = "bind listen accept accept4 connect sendmmsg recvmmsg"
_FCNTL = (0, 1, 2, 3, 4, 5, 6, 7, 1030)  # duplicates, flags and locks; not F_SETOWN, which signals
_IOCTL = ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX")
_NEW_NAMESPACES_OR_SIBLING = 0x7E028000
_PR_SET_NAME, _PR_GET_NAME = 15, 16

_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103

Request = Literal["start", "signal"]


@dataclass(frozen=True)
class Filter:
    """Compiled once, and loaded by each job."""

    syscall: int
    supervised: bytes
    unsupervised: bytes

    def load(self) -> int | None:
        """Returns the descriptor on which `answer` hears requests, if the kernel gives one."""
        try:
            return self._load(self.supervised, 8)
        except OSError:
            # Some containers, and WSL's mirrored network, already hold the only listener.
            self._load(self.unsupervised, 0)
            return None

    def _load(self, program: bytes, flags: int) -> int:
        buffer = ctypes.create_string_buffer(program)
        address = ctypes.addressof(buffer)
        return call(
            "syscall", self.syscall, 1, flags, struct.pack("HP", len(program) // 8, address)
        )


def compile_filter(
    *, signals: bool, truncate: bool, sessions: bool, network: bool
) -> Filter | None:
    """None where libseccomp is missing.

    Each option allows a family of calls, for use where something else confines them.
    """
    try:
        import pyseccomp
    except (ImportError, OSError, RuntimeError):
        return None

    def build(supervised: bool) -> bytes:
        rules = _base_rules(pyseccomp, sessions, network)
        start = _NOTIFY if supervised else _ALLOW
        _add(rules, start, _STARTS)
        plain_clone = pyseccomp.Arg(0, pyseccomp.MASKED_EQ, _NEW_NAMESPACES_OR_SIBLING, 0)
        _add(rules, start, "clone", plain_clone)
        if signals or supervised:
            _add(rules, _ALLOW if signals else _NOTIFY, _SIGNALS)
        if supervised:
            _add(rules, _NOTIFY, "prctl", pyseccomp.Arg(0, pyseccomp.EQ, own_facts.ASK))
        if truncate:
            _add(rules, _ALLOW, "truncate")
        with tempfile.TemporaryFile() as file:
            rules.export_bpf(file)
            file.seek(0)
            return file.read()

    number = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "seccomp")
    return Filter(number, build(True), build(False))


def _base_rules(library: Any, sessions: bool, network: bool) -> Any:
    def equal(position: int, value: int) -> Any:
        return library.Arg(position, library.EQ, value)

    rules = library.SyscallFilter(library.ERRNO(errno.ENOSYS))
    with suppress(OSError, AttributeError):  # As a tree, the kernel loads it sooner.
        rules.set_attr(library.Attr.CTL_OPTIMIZE, 2)
    _add(rules, _ALLOW, _ALLOWED)
    _add(rules, library.ERRNO(0), _IGNORED)
    # It could reserve disk that no file's size shows. Told this, the C library writes instead.
    _add(rules, library.ERRNO(errno.EOPNOTSUPP), "fallocate")
    _add(rules, _ALLOW, "prlimit64", equal(0, 0))
    for command in _FCNTL:
        _add(rules, _ALLOW, "fcntl", equal(1, command))
    for name in _IOCTL:
        _add(rules, _ALLOW, "ioctl", equal(1, getattr(termios, name)))
    for option in (_PR_SET_NAME, _PR_GET_NAME):
        _add(rules, _ALLOW, "prctl", equal(0, option))
    # asyncio needs a pair. A datagram pair could still send to any socket by its path.
    stream = library.Arg(1, library.MASKED_EQ, 0xF, socket.SOCK_STREAM)
    _add(rules, _ALLOW, "socketpair", equal(0, socket.AF_UNIX), stream)
    # Without sessions one process group holds the whole job, so that one signal ends it.
    _add(rules, _ALLOW if sessions else library.ERRNO(0), "setsid setpgid")
    if network:
        _add(rules, _ALLOW, _NETWORK)
        for family in (socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK):
            _add(rules, _ALLOW, "socket", equal(0, family))
    else:
        _add(rules, library.ERRNO(errno.EACCES), "socket")
    return rules


def _add(rules: Any, action: int, names: str, *conditions: Any) -> None:
    for name in names.split():
        with suppress(OSError):  # a call that this architecture or libseccomp does not have
            rules.add_rule(action, name, *conditions)


def answer(listener: int, allows: Callable[[Request, int], bool]) -> None:
    """Decide one waiting request to start a task, to signal a process, or for its own facts."""
    import pyseccomp

    notice = bytearray(80)
    with suppress(OSError):  # the caller may have died meanwhile
        fcntl.ioctl(listener, _RECEIVE, notice)
        identity, asker, _, number, _, _, first, second = struct.unpack_from("=QIIiIQqQ", notice)
        native = pyseccomp.Arch.NATIVE
        is_signal = number in [pyseccomp.resolve_syscall(native, n) for n in _SIGNALS.split()]
        value = error = proceed = 0
        if number == pyseccomp.resolve_syscall(native, "prctl"):
            try:
                value = _hand_over(listener, identity, f"/proc/{asker}/{own_facts.FACTS[second]}")
            except (OSError, IndexError):
                error = -errno.EACCES
        elif allows("signal" if is_signal else "start", ctypes.c_int32(first).value):
            proceed = 1
        else:
            error = -(errno.EPERM if is_signal else errno.EAGAIN)
        reply = struct.pack("=QqiI", identity, value, error, proceed)
        fcntl.ioctl(listener, _SEND, bytearray(reply))


def _hand_over(listener: int, identity: int, path: str) -> int:
    """Fails if the asker has died, so its id cannot have passed to another process."""
    with open(path, "rb", buffering=0) as file:
        request = struct.pack("=QIIII", identity, 0, file.fileno(), 0, os.O_CLOEXEC)
        return fcntl.ioctl(listener, _ADD_DESCRIPTOR, bytearray(request))
