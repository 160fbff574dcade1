"""Counts and lists in the sentences of a report, and finding a name as people type it."""

import re
import unicodedata
from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: Sequence[str], most: int = 10) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


# Letters that Unicode does not take apart into a plain one and a mark.
_PLAIN = str.maketrans(dict(zip("øłđðıħ", "olddih", strict=True)) | {"æ": "ae", "œ": "oe"})


def folded(text: str) -> str:
    """Without case, accents or apostrophes."""
    letters = unicodedata.normalize("NFKD", re.sub("['’´]", "", text)).casefold()
    return re.sub("[\u0300-\u036f]", "", letters).translate(_PLAIN)


def finds(typed: str, text: str) -> bool:
    """Whether `text` has each word that was typed, in any order."""
    return all(word in folded(text) for word in folded(typed).replace(",", " ").split())
