"""A handout as its differences from a common one. `class_page.js` undoes this."""

import json
import re
import zlib
from collections.abc import Mapping

_WINDOW = 32_768
_SHORTEST_COPY = 24
# Embedded data is a piece of its own, so that the notebook and the script share one copy.
_SHORTEST_RUN = 60
_LONG_RUN = re.compile(rb"([A-Za-z0-9+/=]{%d,})" % _SHORTEST_RUN)


def deflate(data: bytes, hint: bytes = b"") -> bytes:
    packer = zlib.compressobj(9, zlib.DEFLATED, -15, 9, zdict=hint)
    return packer.compress(data) + packer.flush()


def _pieces(content: bytes) -> list[bytes]:
    return [line for part in _LONG_RUN.split(content) for line in part.splitlines(keepends=True)]


class _Runs:
    """Finds data that is already among the new bytes, though a script wraps it shorter."""

    def __init__(self, new: bytearray) -> None:
        self._new, self._starts, self._next = new, dict[bytes, int](), 0

    def note(self, piece: bytes) -> None:
        """Before it is added to the new bytes."""
        if len(piece) >= _SHORTEST_RUN:
            self._starts[piece[:_SHORTEST_RUN]] = len(self._new)

    def find(self, piece: bytes) -> int | None:
        if len(piece) < _SHORTEST_RUN:
            return None
        for at in (self._next, self._starts.get(piece[:_SHORTEST_RUN])):
            if at is not None and self._new.startswith(piece, at):
                self._next = at + len(piece)
                return at
        return None


class Common:
    """The text that handouts share. `example` shows which of its lines vary between students."""

    def __init__(self, files: Mapping[str, bytes], example: Mapping[str, bytes]) -> None:
        self.text = b"".join(files.values())
        self._offsets: dict[bytes, int] = {}
        shared = {piece for content in example.values() for piece in _pieces(content)}
        varying, position = [], 0
        for content in files.values():
            self._offsets[content] = position
            for piece in _pieces(content):
                self._offsets.setdefault(piece, position)
                position += len(piece)
                if piece not in shared and not _LONG_RUN.fullmatch(piece):
                    varying.append(piece)
        self.hint = b"".join(varying)[: _WINDOW // 4 * 3]
        """Primes the compressor: a student's own lines differ from these only in their numbers."""

    def pack(self, files: Mapping[str, bytes]) -> bytes:
        """Deflated: a line of JSON with each file's spans, then the bytes that are new.

        A span is [start, length] in the common text followed by the new bytes.
        """
        new, own = bytearray(), dict[bytes, int]()
        recipe, runs = {}, _Runs(new)
        for name, content in files.items():
            spans: list[list[int]] = []
            for piece in [content] if content in self._offsets else _pieces(content):
                end = sum(spans[-1]) if spans else 0
                start = end if self.text.startswith(piece, end) else None
                if start is None and (len(piece) >= _SHORTEST_COPY or piece is content):
                    start = self._offsets.get(piece, own.get(piece))
                if start is None and (at := runs.find(piece)) is not None:
                    start = len(self.text) + at
                if start is None:
                    start = own[piece] = len(self.text) + len(new)
                    runs.note(piece)
                    new += piece
                if spans and start == end:
                    spans[-1][1] += len(piece)
                else:
                    spans.append([start, len(piece)])
            recipe[name] = spans
        head = json.dumps(recipe, separators=(",", ":")).encode()
        return deflate(head + b"\n" + new, self.hint)
