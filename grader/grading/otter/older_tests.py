"""Test files as otter took them before version 4."""

import re
from collections.abc import Mapping

_TEST_FILE = re.compile(r"tests/[^/]+\.py")
_SAYS_ITS_FORMAT = re.compile(rb"^OK_FORMAT\b", re.MULTILINE)
# A doctest file is one dictionary called `test`; any other holds functions.
_FORMAT_LINE = b'\n\nOK_FORMAT = isinstance(globals().get("test"), dict)\n'


def updated(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Otter now wants each test file to say its format, and takes `__init__.py` for a test."""
    return {
        name: data + _FORMAT_LINE if _lacks_format(name, data) else data
        for name, data in files.items()
        if name != "tests/__init__.py"
    }


def _lacks_format(name: str, content: bytes) -> bool:
    return bool(_TEST_FILE.fullmatch(name)) and not _SAYS_ITS_FORMAT.search(content)
