"""Loading and calling an author's Python, with its mistakes reported by file and line."""

import importlib
import itertools
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from grader.checks.questions.model import Question
from grader.errors import AuthorError, OverLimit

_PACKAGE = "_grader_bank_"
_loads = itertools.count()
_loading = threading.Lock()


@contextmanager
def blame_author(file: Path, variant: str | None = None, doing: str = "") -> Iterator[None]:
    """Report any exception as an `AuthorError` at the author's innermost line, or at `file`."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, AuthorError) and error.file:
            raise AuthorError(
                error.problem, error.file, error.line, error.variant or variant
            ) from error.__cause__
        place: tuple[Path | str, int | None] = (file, None)
        for frame, line in traceback.walk_tb(error.__traceback__):
            if frame.f_globals.get("__name__", "").startswith(_PACKAGE):
                place = (frame.f_code.co_filename, line)
        problem = f"{doing} raised {type(error).__name__}: {error}".strip()
        if isinstance(error, SyntaxError) and error.filename:
            place, problem = (error.filename, error.lineno), f"SyntaxError: {error.msg}"
        elif isinstance(error, OverLimit):
            problem = f"{doing} was stopped: {error}."
        elif isinstance(error, AuthorError):
            problem = error.problem
        raise AuthorError(problem, *place, variant) from error


def load_question(bank: Path, relative: Path) -> tuple[Question, list[Path]]:
    """The `question` of `bank/relative/question.py`, and every file that it imported from the bank.

    Each load gets a package of its own, so that relative imports work and edits are never missed.
    """
    file = bank / relative / "question.py"
    package = ModuleType(f"{_PACKAGE}{next(_loads)}")
    package.__path__ = [str(bank)]
    with _loading, blame_author(file, doing="Loading the question"):
        sys.modules[package.__name__] = package
        importlib.invalidate_caches()
        # Cached bytecode is keyed by the second, and would hide a quick edit of equal length.
        caching, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            module = importlib.import_module(
                ".".join((package.__name__, *relative.parts, "question"))
            )
        finally:
            sys.dont_write_bytecode = caching
    question = getattr(module, "question", None)
    if not isinstance(question, Question):
        raise AuthorError("The file must set `question = Question(...)`.", file)
    loaded = [m for name, m in list(sys.modules.items()) if name.startswith(f"{package.__name__}.")]
    return question, [Path(path) for m in loaded if (path := getattr(m, "__file__", None))]
