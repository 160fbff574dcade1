"""The text of a student's file, whichever editor saved it."""

import codecs
import re
from contextlib import suppress

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECLARATION = re.compile(rb"(?:.*\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)")
_STRAY_BYTES = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)
}
_LINE_END = re.compile(r"\r{1,2}\n|\r")


def decode(content: bytes) -> str:
    """Never fails: a byte that fits no encoding can only spoil the line that holds it."""
    return tidy(_decode(content).lstrip("\ufeff").rstrip("\0\x1a"))


def tidy(text: str) -> str:
    """`text` with Unix line ends and nothing that UTF-8 or Python's compiler refuses."""
    if "\r" in text:
        text = _LINE_END.sub("\n", text)
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return text.replace("\0", "")


def _decode(content: bytes) -> str:
    if wide := _wide_encoding(content[:200]):
        return content.decode(wide, "replace")
    with suppress(UnicodeError):
        return content.decode()
    if declared := _DECLARATION.match(content[:300]):
        with suppress(UnicodeError, LookupError):
            return content.decode(declared[1].decode())
    # Windows-1252, for the whole file or for the lines that were pasted into a UTF-8 one.
    return content.decode(errors="surrogateescape").translate(_STRAY_BYTES)


def _wide_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 > min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None
