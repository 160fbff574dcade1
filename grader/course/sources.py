"""Reading the text files that an author writes."""

import codecs
import re
from pathlib import Path

from grader.errors import AuthorError

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
NAME_RULE = "up to 40 letters, digits, - and _, starting with a letter or a digit"


def read_source(path: Path) -> str:
    """The file's text with plain line ends, whichever editor saved it."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise AuthorError(f"Cannot read the file: {error.strerror}.", path) from error
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AuthorError("The file is not UTF-8. Save it as UTF-8.", path, line) from error
    return text.replace("\r\n", "\n").replace("\r", "\n")
