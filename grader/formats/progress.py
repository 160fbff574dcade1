"""How long work reports its progress without knowing who is watching."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Progress = Callable[[int, int], None]
"""Called with the number of items done and the total."""


def silent(done: int, total: int) -> None:
    """Report nothing."""


Stage = Callable[[str], AbstractContextManager[Progress]]
"""Begins a step of the work, under a label."""


def unwatched(label: str) -> AbstractContextManager[Progress]:
    return nullcontext(silent)
