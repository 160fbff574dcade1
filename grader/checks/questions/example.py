"""What each built-in answer type keeps in its module, for the conformance test to run."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    """A question of one part and students' answers to it, all as source text."""

    part: str
    """Code for `question.py` that ends with the part, or with a `Question` that holds it."""
    solution: str
    """One cell with no solution comments. Like each answer, it is code unless marked by hand."""
    right: Sequence[str] = ()
    wrong: Sequence[str] = ()
    unreadable: Sequence[str] = ()
    partial: Sequence[str] = ()
    given: str = ""
    """Code that the handout gives, which runs before the solution and before each answer."""
    settings: str = ""
    """Lines that the question needs in `assignment.toml`."""
