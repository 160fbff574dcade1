"""`multiprocessing.Manager`, and whatever else listens for the job's own processes.

A job may not open a Unix socket, which could reach any service on the machine, but it may make a
connected pair. So its processes inherit one pair as a queue, and a client posts there the far end
of a new pair, labelled with the listener's address. That address is a file that names the
listener's process and its queue.
"""

import errno
import os
import socket
import time
from contextlib import suppress
from functools import cache
from multiprocessing import connection, context, util
from typing import Any

from .job import shared_folder

_LABEL = 512
_SocketListener: Any = vars(connection)["SocketListener"]
_SocketClient: Any = vars(connection)["SocketClient"]


@cache
def _queue() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair()


def _own_queue() -> int:
    return os.fstat(_queue()[0].fileno()).st_ino


def _queue_at(address: str | bytes) -> int | None:
    """None where no living process listens."""
    try:
        with open(address, "rb") as file:
            process, queue = map(int, file.read().split())
        os.kill(process, 0)
    except (OSError, ValueError):
        return None
    return queue


class _Listener:
    _last_accepted = None

    def __init__(self, address: str) -> None:
        with open(address, "xb") as file:
            file.write(b"%d %d" % (os.getpid(), _own_queue()))
        self._address = address
        self.close = util.Finalize(self, os.unlink, (address,), exitpriority=0)

    def accept(self) -> Any:
        queue = _queue()[0]
        while True:
            address = queue.recv(_LABEL, socket.MSG_PEEK).rstrip(b"\0")
            if address != os.fsencode(self._address) and _queue_at(address):
                time.sleep(0.001)  # another listener's turn
                continue
            label, (descriptor,), _, _ = socket.recv_fds(queue, _LABEL, 1)
            if label.rstrip(b"\0") == os.fsencode(self._address):
                return connection.Connection(descriptor)
            os.close(descriptor)


def _listen(address: Any, family: str, backlog: int = 1) -> Any:
    if family == "AF_UNIX" and shared_folder():
        return _Listener(address)
    return _SocketListener(address, family, backlog)


def _connect(address: Any) -> Any:
    if not (isinstance(address, str) and shared_folder()):
        return _SocketClient(address)
    if (queue := _queue_at(address)) != _own_queue():
        code = errno.EACCES if queue else errno.ECONNREFUSED  # a new interpreter inherits no queue
        raise OSError(code, os.strerror(code), address)
    ours, theirs = socket.socketpair()
    with ours, theirs:
        socket.send_fds(_queue()[1], [os.fsencode(address).ljust(_LABEL, b"\0")], [theirs.fileno()])
        return connection.Connection(ours.detach())


def _before_fork() -> None:
    if shared_folder():  # never in the warm process, whose children must share nothing
        with suppress(OSError):
            _queue()


def install() -> None:
    vars(connection).update(SocketListener=_listen, SocketClient=_connect)
    os.register_at_fork(before=_before_fork)
    # A fork server needs a socket, and a new interpreter would not find the functions in cells.
    for process in (context.SpawnProcess, context.ForkServerProcess):
        for name in ("_Popen", "_after_fork"):
            setattr(process, name, staticmethod(getattr(context.ForkProcess, name)))
    vars(context)["_default_context"]._default_context = context.ForkContext()
