"""Keeping what is written to `sys.stdout`."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

MAX_PRINTED = 200_000
"""In bytes. The rest is dropped, so that no amount of printing fills the memory."""


class Output(io.RawIOBase):
    """The bytes under a real text stream, so that `.buffer` and `.reconfigure` work as usual."""

    name = "<stdout>"

    def __init__(self, replaced: Any) -> None:
        self._replaced, self._room = replaced, MAX_PRINTED
        self._kept: list[bytes] = []
        self._is_cut = False
        self.stream = self._new_stream()

    def _new_stream(self) -> io.TextIOWrapper:
        # Typeshed asks more of a buffer than writing needs, and its versions differ in how much.
        buffer: Any = self
        return io.TextIOWrapper(buffer, "utf-8", errors="replace", newline="\n")

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._replaced.fileno())

    def close(self) -> None:
        """One call's `sys.stdout.close()` must not break the next."""

    def write(self, data: Any) -> int:
        self._is_cut |= len(data) > self._room
        if piece := bytes(data[: self._room]):
            self._kept.append(piece)
            self._room -= len(piece)
        return len(data)

    def take(self) -> tuple[str, bool]:
        """What was printed since the last time, and whether some of it was dropped."""
        try:
            self.stream.flush()
        except ValueError:  # detached, to be wrapped in a stream of the student's own
            self.stream = self._new_stream()
        sys.stdout = self.stream
        taken = b"".join(self._kept).decode(errors="replace"), self._is_cut
        self._kept, self._is_cut = [], False
        return taken


@contextmanager
def captured_output() -> Iterator[Output]:
    replaced = sys.stdout
    output = Output(replaced)
    # Code may hold the earlier stream, as after `from sys import stdout`.
    members = getattr(replaced, "__dict__", {})
    own_write = members.get("write")
    try:
        members["write"] = lambda text: output.stream.write(text)
        sys.stdout = output.stream
        yield output
    finally:
        sys.stdout = replaced
        members.pop("write", None)
        if own_write:
            members["write"] = own_write
