"""The job's end of the socket to the coordinator."""

import json
import os
from os import _exit, getpid, write
from typing import Any

from grader.sandbox.protocol import BEGIN

_encode = json.JSONEncoder(separators=(",", ":")).encode


class Reporter:
    """Holds its own references, since student code may assign to `os.write` or `json.dumps`."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._pid = os.getpid()

    @staticmethod
    def encode(*message: Any) -> bytes:
        return _encode(message).encode() + b"\n"

    def send(self, *message: Any) -> None:
        self.write(self.encode(*message))

    def begin(self, unit: str, seconds: float) -> None:
        """As `send`, for the message that is sent thousands of times."""
        self.write(b"%b%b,%r]\n" % (BEGIN, _encode(unit).encode(), float(seconds)))

    def write(self, line: bytes) -> None:
        if getpid() != self._pid:
            _exit(0)  # a copy made by the student's own `os.fork()`
        rest = memoryview(line)
        while rest:
            rest = rest[write(self._descriptor, rest) :]
