"""Reading the text files that an author writes."""

import logging
import re
from pathlib import Path

from grader.errors import AuthorError
from grader.formats.text import decode

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
NAME_RULE = "up to 40 letters, digits, - and _, starting with a letter or a digit"


def read_source(path: Path) -> str:
    """The file's text with plain line ends, whichever editor saved it."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise AuthorError(f"Cannot read the file: {error.strerror}.", path) from error
    text, doubt = decode(data)
    if doubt:
        logging.getLogger("grader").warning("%s %s, save it as UTF-8.", path, doubt)
    return text.replace("\r\n", "\n").replace("\r", "\n")
