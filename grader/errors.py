"""Errors that reach a user as a message, never as a traceback."""

from pathlib import Path


class GraderError(Exception):
    """Refused input or a failed check. The message names the cause and the mend."""


class AuthorError(GraderError):
    """A mistake in a question or an assignment, with the place where it was found."""

    def __init__(
        self,
        problem: str,
        file: Path | str | None = None,
        line: int | None = None,
        variant: str | None = None,
    ) -> None:
        super().__init__(problem, file, line, variant)
        self.problem, self.file, self.line, self.variant = problem, file, line, variant

    def __str__(self) -> str:
        place = ", ".join(
            str(piece)
            for piece in (
                self.file,
                self.line and f"line {self.line}",
                self.variant and f"variant {self.variant}",
            )
            if piece
        )
        return f"{place}: {self.problem}" if place else self.problem


class OverLimit(GraderError):
    """An author's code ran out of time, memory or disk. The message says which."""
