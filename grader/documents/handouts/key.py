"""`key.json`: a paper's parameters and answers as ordinary JSON."""

import json
import math
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from grader.course.variants.paper import Paper

MAX_TABLE_CELLS = 2000
"""A larger table among the parameters is given by its shape alone."""
_INFINITY = "\x00infinity"


def key_text(paper: Paper) -> str:
    key = {
        question_id: {
            "params": {name: _ordinary(_brief(value)) for name, value in key.params.items()},
            "answers": _ordinary(key.answers),
        }
        for question_id, key in paper.keys.items()
    }
    # JSON has no infinity, but its readers take 1e999 for it.
    text = json.dumps(key, indent=1, allow_nan=False)
    text = text.replace(json.dumps(f"-{_INFINITY}"), "-1e999")
    return text.replace(json.dumps(_INFINITY), "1e999") + "\n"


def _brief(value: Any) -> Any:
    return {"shape": value.shape} if getattr(value, "size", 0) > MAX_TABLE_CELLS else value


def _ordinary(value: Any) -> Any:
    if hasattr(value, "columns"):
        return _ordinary(value.to_dict("list"))
    if hasattr(value, "tolist"):
        return _ordinary(value.to_dict() if hasattr(value, "to_dict") else value.tolist())
    if isinstance(value, Mapping):
        return {str(name): _ordinary(item) for name, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(_ordinary, value), key=json.dumps)
    if isinstance(value, list | tuple):
        return [_ordinary(item) for item in value]
    if isinstance(value, float | Fraction | Decimal):
        if math.isinf(value):
            return _INFINITY if value > 0 else f"-{_INFINITY}"
        return None if math.isnan(value) else float(value)
    return value if value is None or isinstance(value, int | str) else str(value)
