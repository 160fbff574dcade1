"""Small wrong edits to an SQL query that stands in a solution as text."""

import re
from collections.abc import Iterator

_QUERY = re.compile(r"\s*(?:select\s|with\s.*\bselect\s).*\bfrom\s", re.IGNORECASE | re.DOTALL)
_TOKEN = re.compile(
    r"'[^']*'|\"[^\"]*\"|--.*|<[=>]?|>=?|!?=|\b(?:LEFT\s+OUTER|\w+)\b",
    re.IGNORECASE,
)
"""Texts and comments are matched whole, so that nothing in them is edited."""
_PAIRS = {"<": "<=", ">": ">=", "=": "<>", "AND": "OR", "MIN": "MAX", "SUM": "AVG", "ASC": "DESC"}
_ONE_WAY = {"!=": "=", "DISTINCT": "", "NOT": "", "LEFT": "", "LEFT OUTER": ""}
_SLIPS = _PAIRS | {other: word for word, other in _PAIRS.items()} | _ONE_WAY


def query_edits(text: str) -> Iterator[str]:
    """Nothing, for text that is no query."""
    for token in _TOKEN.finditer(text) if _QUERY.match(text) else ():
        if (slip := _SLIPS.get(" ".join(token[0].upper().split()))) is not None:
            yield text[: token.start()] + slip + text[token.end() :]
