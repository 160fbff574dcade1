"""Turning the bytes of a user's file into text, whatever program saved it."""

import math
import re
from collections.abc import Sequence

from grader.formats.wording import some

UNICODE = ("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be")
WESTERN = ("cp1252", "latin_1")
"""Any bytes are valid Latin-1, so there is always a reading."""


def decode(data: bytes, encodings: Sequence[str] = (*UNICODE, *WESTERN)) -> tuple[str, str]:
    """The text and, unless it was Unicode, the middle of a sentence that asks for a check."""
    from charset_normalizer import from_bytes

    match = from_bytes(
        data,
        cp_isolation=list(encodings),  # A few names cannot tell one code page from another.
        steps=1,  # Judge by the start: further on, a notebook's outputs look like noise.
        chunk_size=256,
        threshold=math.inf,  # Code is never too odd to be text.
        language_threshold=math.inf,  # Names and code are in no language.
        preemptive_behaviour=False,  # `read_csv(encoding=...)` is about some other file.
    ).best()
    assert match is not None
    text = str(match).lstrip("\ufeff")
    if match.encoding in UNICODE:
        return text, ""
    cells = dict.fromkeys(re.split(r'[,;|\t\r\n"]', text))
    names = some([repr(cell.strip()[:40]) for cell in cells if not cell.isascii()], 3)
    return text, f"is not UTF-8, so it was read as {match.encoding}. If {names} is misspelled"
