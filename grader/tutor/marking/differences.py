"""Showing where one answer's words differ from another's."""

import re
from difflib import SequenceMatcher

from markupsafe import Markup

MAX_SHOWN = 3000


def with_differences(text: str, other: str) -> Markup:
    """`text` as it was typed, with a `<mark>` around the words that `other` lacks."""
    ours, theirs = (re.findall(r"\s*(?:\w+|\S)", each[:MAX_SHOWN]) for each in (text, other))
    matcher = SequenceMatcher(None, _plain(ours), _plain(theirs))
    pieces = []
    for change, start, end, _, _ in matcher.get_opcodes():
        run = "".join(ours[start:end])
        words = run.lstrip()
        form = Markup("{}{}" if change == "equal" or not words else "{}<mark>{}</mark>")
        pieces.append(form.format(run.removesuffix(words), words))
    return Markup().join(pieces) + ("…" if len(text) > MAX_SHOWN else "")


def _plain(words: list[str]) -> list[str]:
    return [word.strip().casefold() for word in words]
