"""What an answer plainly means, where it is not written as the solution writes it."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from grader.checks.answers.compare.reading import as_float, as_number, folded, number_in

_MAX_TEXT = 500
_SPELLINGS = [
    (re.compile(r"(?<=[a-z]{3}[iy])z(?=e|ing|ation)"), "s"),
    (re.compile(r"(?<=[a-z]{3})our(?=s?\b|ed\b|ing\b|hood)"), "or"),
    (re.compile(r"(?<=[a-z]{2}t)re(?=s?\b)"), "er"),
]
_JOINED = re.compile(r"(?<=[^\W\d])[-‐‑–_](?=[^\W\d])")
_EITHER = re.compile(r"(?<=[^\W\d]{2}) ?/ ?(?=[^\W\d]{2})")
_LABELLED = re.compile(
    r"(?:(?i:option|answer):? +)?[*(\[]*([A-Za-z])(?:[*.):\]]+|(?= +[-–—] | +[A-Z][a-z])|$)(.*)",
    re.DOTALL,
)
_ANOTHER_LABEL = re.compile(r"(?:^\W*|\b(?:or|and) +\(?)([A-Za-z])\W*$|(?<![\w'’])([A-Z])[.)] +\w")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([, _\u00a0\u202f])\d{3}(\1\d{3})*(\.\d*)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")


def one_spelling(text: str) -> str:
    """`text` with the British and American endings made alike."""
    for pattern, ending in _SPELLINGS:
        text = pattern.sub(ending, text)
    return text


def words_of(text: str) -> str:
    """`text` without differences of case, spelling, spacing or the signs between words."""
    text = _EITHER.sub(" or ", _JOINED.sub(" ", folded(text))).replace(" & ", " and ")
    return one_spelling(text).rstrip(".")


def letter_in(text: str, letters: Sequence[str]) -> str | None:
    """The one letter of text such as "B. Only the mean", in lower case as `letters` are."""
    found = _LABELLED.fullmatch(text.strip()[:_MAX_TEXT])
    if not found or found[1].lower() not in letters:
        return None
    others = {"".join(each).lower() for each in _ANOTHER_LABEL.findall(found[2])}
    return None if others & set(letters) - {found[1].lower()} else found[1].lower()


def number_meant(text: str, right: float) -> float | None:
    """The value of text such as "3/4", "39.5%" or "1,200". `right` settles what is ambiguous."""
    if len(text) > _MAX_TEXT:
        return None
    text = text.strip().lstrip("≈~$£€ ")
    body = re.sub(r"\s*(%|per ?cent)$", "", text, flags=re.IGNORECASE)
    forms = [body]
    if grouped := _GROUPED.fullmatch(body):
        forms = [body.replace(grouped[1], "")]
    if _DECIMAL_COMMA.fullmatch(body):
        forms.append(body.replace(",", "."))
    readings = [number for number in map(number_in, forms) if number is not None]
    if body != text:
        # An answer above 1 may have been asked for in per cent.
        readings = [each / 100 for each in readings] + (readings if abs(right) > 1 else [])
    return min(readings, key=lambda each: _how_far(each, right), default=None)


def _how_far(number: float, right: float) -> float:
    sizes = abs(as_float(number)), abs(as_float(right))
    return abs(math.log(sizes[0]) - math.log(sizes[1])) if all(sizes) else 0


def reworded(got: Any, want: Any, any_case: bool) -> Any:
    """`got` with its keys and its text written as `want` has them, wherever they mean the same."""
    if isinstance(want, Mapping) and isinstance(got, Mapping):
        keys = [_key_meant(key, want, any_case) for key in got] if len(got) == len(want) else []
        if len(set(keys)) != len(got):
            return got
        pairs = zip(keys, got.values(), strict=True)
        return {key: _value_meant(item, want.get(key), any_case) for key, item in pairs}
    if isinstance(want, str):
        return _text_meant(got, _by_meaning([want], any_case), any_case)
    containers = (list, tuple, set, frozenset)
    if isinstance(want, containers) and isinstance(got, containers) and len(got) == len(want):
        texts = _by_meaning([each for each in want if isinstance(each, str)], any_case)
        return type(got)(_text_meant(each, texts, any_case) for each in got) if texts else got
    return got


def _value_meant(got: Any, want: Any, any_case: bool) -> Any:
    right = as_number(want)
    if right is not None and isinstance(got, str) and got.rstrip().endswith("%"):
        return got if (number := number_meant(got, right)) is None else number
    return reworded(got, want, any_case)


def _key_meant(key: Any, want: Mapping[Any, Any], any_case: bool) -> Any:
    if key in want or len(want) > _MAX_TEXT:
        return key
    if not isinstance(key, str):
        return str(key) if type(key) in (int, float) and str(key) in want else key
    if re.fullmatch(r"\s*-?[\d.]+(e-?\d+)?\s*", key) and (number := number_in(key)) is not None:
        return next((each for each in want if as_number(each) == number), key)
    texts = [each for each in want if isinstance(each, str)]
    return _text_meant(key, _by_meaning(texts, any_case), any_case)


def _by_meaning(texts: Sequence[str], any_case: bool) -> dict[str, str | None]:
    """Where two of the solution's texts mean the same, their spelling is what tells them apart."""
    found: dict[str, str | None] = {}
    for text in set(texts):
        meaning = words_of(text) if any_case else one_spelling(text)
        found[meaning] = None if meaning in found else text
    return found


def _text_meant(got: Any, texts: Mapping[str, str | None], any_case: bool) -> Any:
    if not isinstance(got, str) or len(got) > _MAX_TEXT:
        return got
    return texts.get(words_of(got) if any_case else one_spelling(got)) or got
