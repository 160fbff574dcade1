"""The text of a student's file, whichever editor saved it."""

import re

from grader.formats import text as any_text

_DECLARATION = re.compile(rb"(?:.*\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)")
_LINE_END = re.compile(r"\r{1,2}\n|\r")


def decode(content: bytes) -> str:
    """Never fails: a byte that fits no encoding can only spoil the line that holds it."""
    declared = _DECLARATION.match(content[:300])  # As Python lets a script do.
    others = (declared[1].decode(), "latin_1") if declared else any_text.WESTERN
    text, _ = any_text.decode(content, (*any_text.UNICODE, *others))
    return tidy(text.rstrip("\0\x1a"))


def tidy(text: str) -> str:
    """`text` with Unix line ends and nothing that UTF-8 or Python's compiler refuses."""
    if "\r" in text:
        text = _LINE_END.sub("\n", text)
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return text.replace("\0", "")
