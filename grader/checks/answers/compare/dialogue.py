"""Comparing what two runs of a program printed, and showing a run as a terminal would."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from grader.checks.answers.compare.texts import text_difference
from grader.checks.answers.compare.tolerance import Tolerance

Dialogue = Sequence[Sequence[str]]
"""Pieces in order: each "printed", "prompt" or "typed", and its text."""

_NUMBER = re.compile(r"(-?(?:\d{1,300}(?:\.\d{1,300})?|\.\d{1,300})(?:[eE][-+]?\d{1,3})?)")
_ASKS = re.compile(r"[:?>]\s*$")
_AROUND, _WIDTH = 12, 200


def is_dialogue(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(each, list) and len(each) == 2 and all(isinstance(text, str) for text in each)
        for each in value
    )


@dataclass(frozen=True)
class Line:
    text: str
    row: int
    """Where it ends on the screen, from 0."""


@dataclass(frozen=True)
class Mismatch:
    sentence: str
    row: int | None = None
    """The student's row to point at; None where the output stops too soon."""
    expected_row: int | None = None


@dataclass(frozen=True)
class Leniency:
    prompts: bool = False
    ignore_case: bool = False
    ignore_spacing: bool = False
    numbers: Tolerance | None = None

    def mismatch(self, got: Dialogue, want: Dialogue) -> Mismatch | None:
        """`print("Age? ", end="")` before `input()` may be a prompt, so both readings are tried."""
        right = self._lines(want, _ASKS)
        readings = (self._lines(got, each) for each in (_ASKS, None, re.compile("")))
        found = [self._first_difference(lines, right) for lines in readings]
        return found[0] if all(found) else None

    def _lines(self, dialogue: Dialogue, asks: re.Pattern[str] | None) -> list[Line]:
        """The lines that count. An unfinished line that `asks` is a prompt if input follows."""
        lines, row, unfinished = [], 0, ""
        for kind, text in dialogue:
            if kind == "printed" or (kind == "prompt" and self.prompts):
                first, *rest = text.split("\n")
                unfinished += first
                for at, piece in enumerate(rest):
                    lines.append(Line(unfinished, row + at))
                    unfinished = piece
            elif self.prompts and unfinished:
                lines.append(Line(unfinished, row))
                unfinished = ""
            elif asks and asks.search(unfinished[-100:]):
                unfinished = ""
            row += text.count("\n")
        lines.append(Line(unfinished, row))
        while lines and not lines[-1].text.strip():
            lines.pop()
        return [each for each in lines if each.text.strip() or not self.ignore_spacing]

    def _first_difference(self, got: list[Line], want: list[Line]) -> Mismatch | None:
        for mine, right in zip_longest(got, want):
            if mine is None:
                text = "its output stops too soon" if got else "it prints nothing"
                return Mismatch(f"{text}.", None, right.row)
            quoted = repr(mine.text.rstrip()[:_WIDTH]) if mine.text.strip() else "an empty line"
            if right is None:
                return Mismatch(f"it prints {quoted} after its output should end.", mine.row)
            if not self._same(mine.text, right.text):
                text = f"the first line that differs is {quoted}.{_hint(mine.text, right.text)}"
                return Mismatch(text, mine.row, right.row)
        return None

    def _same(self, got: str, want: str) -> bool:
        if got == want:
            return True
        if self.ignore_case:
            got, want = got.casefold(), want.casefold()
        if not self.ignore_spacing and not self.numbers:
            return text_difference(got, want) is None
        # Numbers are set apart first, so that "1 2" never passes for "12".
        mine, right = (_NUMBER.split(each.rstrip()) for each in (got, want))
        return len(mine) == len(right) and all(
            self._same_number(a, b) if at % 2 else self._same_words(a, b)
            for at, (a, b) in enumerate(zip(mine, right, strict=True))
        )

    def _same_words(self, got: str, want: str) -> bool:
        return got == want or (self.ignore_spacing and _squeezed(got) == _squeezed(want))

    def _same_number(self, got: str, want: str) -> bool:
        if self.numbers is None:
            return text_difference(got, want) is None
        a, b = (int(each) if each.lstrip("-").isdigit() else float(each) for each in (got, want))
        return self.numbers.close(a, b)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _hint(got: str, want: str) -> str:
    if got.casefold().rstrip() == want.casefold().rstrip():
        return " Check its capital letters."
    if _squeezed(got) == _squeezed(want):
        return " Check its spaces."
    mine, right = (_NUMBER.split(each.rstrip()) for each in (got, want))
    if len(mine) > 1 and mine[::2] == right[::2]:
        if list(map(float, mine[1::2])) == list(map(float, right[1::2])):
            return " Check how many decimal places it shows."
        return " Its words are right, and a number is not."
    if re.findall(r"\w+", got.casefold()) == re.findall(r"\w+", want.casefold()):
        return " Check its punctuation, signs and capital letters."
    return ""


def screen(command: str, dialogue: Dialogue, row: int | None = None) -> str:
    """The run as it looks in a terminal, around `row`, which is marked."""
    rows = "".join(text for _, text in dialogue).removesuffix("\n").split("\n")
    rows = [each[:_WIDTH] for each in rows] if dialogue else []
    if row is not None and row < len(rows):
        rows[row] += "    <-- first difference"
    centre = len(rows) if row is None else row
    start, end = max(0, centre - 2 * _AROUND), centre + _AROUND
    shown = [*["..."] * (start > 0), *rows[start:end], *["..."] * (end < len(rows))]
    return "\n".join([f"$ {command}", *shown])
