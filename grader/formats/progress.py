"""How long work reports its progress without knowing who is watching."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the number of items done and the total."""


def silent(done: int, total: int) -> None:
    """Report nothing."""
