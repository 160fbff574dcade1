"""Telling from an exception whether this machine caused it: a refusal, or an absent module.

This file is also copied beside stock otter, so it imports nothing of grader's.
"""

import errno
import os
import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from types import FrameType
from typing import Any

_REFUSALS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSYS, errno.EAGAIN, errno.ENETUNREACH)
# Compiled libraries and worker processes pass on the system's words without its number.
_REFUSED_WORDS = re.compile(
    "|".join(map(os.strerror, _REFUSALS))
    + r"|(?:can't start|(?:could not|failed to|unable to) (?:create|spawn)) (?:a |new )*thread"
    + r"|No such file or directory: b?'/(?:proc|sys|dev)/",
    re.IGNORECASE,
)
# Whoever calls one of these asks the system for the thing itself.
_PLUMBING = frozenset(
    {"os", "posixpath", "genericpath", "pathlib", "glob", "shutil", "io", "codecs", "contextlib"}
    | {"socket", "threading", "subprocess", "importlib", "runpy", "pkgutil", "grader"}
    | {"_frozen_importlib", "_frozen_importlib_external", "IPython", "otter", "doctest"}
    | {"grader_stand_ins"}
)
_MAX_LINKS = 30


@dataclass(frozen=True)
class Trouble:
    kind: str
    """One of "refused", "absent", and "unloaded" for a library's own `ImportError`."""
    subject: str
    """The absent module's name, or else the error."""
    library: str = ""
    """The library that needed it. Empty when the submitted code asked for it itself."""
    file: str = ""
    """With `line`, the outermost place in the submitted code: the statement that failed."""
    line: int = 0

    def __str__(self) -> str:
        who = self.library or "the assignment"
        if self.kind == "absent":
            return f"{who} needs the module {self.subject}, which is not installed here. Install it"
        if self.kind == "unloaded":
            return f"{who} could not load something that it needs ({self.subject})"
        return f"the sandbox refused something that {who} needs ({self.subject})"


def trouble_from_json(data: Mapping[str, Any] | None) -> Trouble | None:
    if data is None:
        return None
    kind, subject, library, file = (
        str(data[key])[:300] for key in ("kind", "subject", "library", "file")
    )
    return Trouble(kind, subject, library, file, int(data["line"]))


def find_trouble(error: BaseException) -> Trouble | None:
    """What this machine refused or lacked, in `error` or in an exception that it wraps."""
    links = list(_links(error, "", set()))
    steps = [step for link, _ in links for step in traceback.walk_tb(link.__traceback__)]
    own = [(frame, line) for frame, line in steps if _package(frame) is None]
    place = (own[0][0].f_code.co_filename, own[0][1] or 0) if own else ("", 0)
    found = []
    for link, library in reversed(links):  # the deepest says most
        if isinstance(link, ModuleNotFoundError) and isinstance(link.name, str):
            # A misspelt part of an installed package is not something that a tutor can install.
            if link.name.partition(".")[0] not in sys.modules:
                found.append(Trouble("absent", link.name, library, *place))
            elif library:
                return None
        elif refusal := _refusal(link, library):
            if _names_its_path([frame for frame, _ in own], refusal):
                return Trouble("refused", refusal[:300], "", *place)
            found.append(Trouble("refused", refusal[:300], library, *place))
        elif isinstance(link, ImportError) and library:
            found.append(Trouble("unloaded", _words(link)[:300], library, *place))
    return found[0] if found else None


def _links(
    error: BaseException, library: str, seen: set[int]
) -> Iterator[tuple[BaseException, str]]:
    """`error` and all that it wraps, each with the library in which it was raised."""
    if id(error) in seen or len(seen) >= _MAX_LINKS:
        return
    seen.add(id(error))
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    library = "" if frames else library
    for frame in frames:
        if (package := _package(frame)) is None:
            library = ""
        elif package not in _PLUMBING:
            # The one that was called, unless it was itself only loading another.
            library = package if frame.f_code.co_name == "<module>" else library or package
    # A compiled library leaves no frame, and is known by its class of error.
    maker = str(type(error).__module__).partition(".")[0]
    if not library and maker not in sys.stdlib_module_names and _is_installed(maker):
        library = maker
    yield error, library
    grouped = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for inner in (error.__cause__, error.__context__, *error.args[:5], *grouped):
        if isinstance(inner, BaseException):
            yield from _links(inner, library, seen)


def _is_installed(module: str) -> bool:
    if module not in sys.modules:
        return module == "pyo3_runtime"  # where Rust libraries panic
    return _package_of(getattr(sys.modules[module], "__dict__", {})) not in (None, *_PLUMBING)


def _package(frame: FrameType) -> str | None:
    return _package_of(frame.f_globals)


def _package_of(namespace: Mapping[str, Any]) -> str | None:
    """The installed package that a module is of, or None for code that was handed in or out."""
    name, file = str(namespace.get("__name__")), namespace.get("__file__")
    package = name.partition(".")[0]
    if package in _PLUMBING:
        return package
    if name == "__main__" or not isinstance(file, str) or not os.path.isabs(file):
        return None
    installed = "-packages" in file or file.startswith(os.path.dirname(os.__file__))
    home = os.path.expanduser("~")  # In the sandbox, the working folder lies beside it.
    handed_in = file.startswith((home, os.path.join(os.path.dirname(home), "work", "")))
    return package if installed or not handed_in else None


def _refusal(error: BaseException, library: str) -> str:
    words = _words(error)
    if isinstance(error, OSError) and (
        error.errno in _REFUSALS or type(error).__name__ == "gaierror"
    ):
        return words
    if type(error).__name__.endswith("RemoteTraceback"):
        return ""  # the error that it comes with says the same, and briefly
    # These errors quote the values that they were given, which may be any words.
    quotes = isinstance(error, LookupError | AssertionError | NameError)
    return words if library and not quotes and _REFUSED_WORDS.search(words) else ""


def _words(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {' '.join(str(error)[:2000].split())}"
    except Exception:
        return type(error).__name__


def _names_its_path(frames: list[FrameType], refusal: str) -> bool:
    """Whether the path came from the submitted code, as in `pd.read_csv("/home/me/a.csv")`."""
    refused = re.findall(r"""(?:^|[\s'"(])((?:\.\.)?/[^\s'":,)]+)""", refusal)
    for frame in frames:
        code = frame.f_code
        names = (*code.co_names, *code.co_varnames)
        values = (frame.f_locals.get(name, frame.f_globals.get(name)) for name in names)
        for value in (*code.co_consts, *values):
            if isinstance(value, str | PurePath) and (text := str(value)[:500].rstrip("/")):
                given = f"{text.partition(' ')[0]}/"
                shared = (f"{p}/".startswith(given) or given.startswith(f"{p}/") for p in refused)
                if given != "/" and any(shared):
                    return True
    return False
