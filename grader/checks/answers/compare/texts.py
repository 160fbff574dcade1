"""Comparing what a call printed, and the files that it wrote."""

import json
import re
from collections.abc import Mapping

from grader.checks.answers.compare.reading import folded
from grader.checks.answers.compare.rules import Difference, Rules
from grader.checks.answers.compare.values import difference
from grader.checks.probes.effects import Written

_LONG_DECIMAL = re.compile(r"(?<![\d.])\d{1,20}\.\d{12,20}(?![\d.]*\d)")
_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".eps", ".gif", ".webp", ".tif", ".tiff")


def text_difference(got: str, want: str, any_order: bool = False) -> str | None:
    """How the text differs, to follow "it". Spaces at line ends and final blank lines are free."""
    mine, right = _lines(got), _lines(want)
    if mine == right or (any_order and sorted(mine) == sorted(right)):
        return None
    if not mine or not right:
        return "is empty" if right else "should be empty here"
    if folded("".join("".join(mine).split())) == folded("".join("".join(right).split())):
        return "differs in spacing, line breaks or capital letters"
    if any_order:
        return "does not have the right lines"
    for number, (line, expected) in enumerate(zip(mine, right, strict=False), 1):
        if line != expected:
            return f"is not right at line {number}"
    return "stops too soon" if len(mine) < len(right) else "goes on for too long"


def _lines(text: str) -> list[str]:
    # The last digits of an unrounded float depend on the order of the arithmetic.
    text = _LONG_DECIMAL.sub(lambda found: repr(float(f"{float(found[0]):.10g}")), text)
    return [line.rstrip() for line in text.rstrip().splitlines()]


def files_difference(
    got: Mapping[str, Written], want: Mapping[str, Written], rules: Rules, has_plots: bool
) -> Difference | None:
    """Other files are free. A saved plot need only exist, since its data is compared as drawn."""
    for name, right in want.items():
        mine = got.get(name)
        if right.content is None:
            if mine is None or mine.content is not None:
                return Difference("does not delete the file asked for")
        elif mine is None or mine.content is None:
            return Difference("does not write the file asked for")
        elif not (has_plots and name.lower().endswith(_PICTURES)):
            added = mine.content[mine.size_before :]
            is_added_to = mine.size_before != right.size_before and added
            if is_added_to and not _content(name, added, right.content[right.size_before :], rules):
                continue
            if found := _content(name, mine.content, right.content, rules):
                return found
    return None


def _content(name: str, got: bytes, want: bytes, rules: Rules) -> Difference | None:
    if got == want:
        return None
    try:
        right = want.decode()
    except UnicodeDecodeError:
        right = "\0"
    if "\0" in right and got:
        # Archives and databases hold the time at which they were made.
        return Difference(f"writes {name}, which a tutor must compare by hand", "needs-review")
    mine = got.decode(errors="replace")
    if name.lower().endswith(".json"):
        try:
            is_same = not difference(json.loads(mine), json.loads(right), rules)
        except (ValueError, RecursionError):
            pass
        else:
            return None if is_same else Difference(f"writes {name}, which holds the wrong data")
    found = text_difference(mine, right, rules.any_order)
    return Difference(f"writes {name}, which {found}") if found else None
