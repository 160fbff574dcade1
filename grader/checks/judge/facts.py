"""What is known of each part of an answer key, as JSON."""

import hashlib
import json
from typing import Any

Facts = dict[str, dict[str, Any]]
"""For each part, its "probe", "expected" and "form", and whether it is "sound". In place of any
of them there may be {"error": ...}, the author's mistake that was met. "own" has what was seen of
the solution, as a fingerprint, and the verdict that it earned."""

_BULKY = ("probe", "expected")


def packed(facts: dict[str, Any]) -> dict[str, Any]:
    """One part's facts, with the bulky ones as text, since most readers need neither."""
    bulky = {name: fact for name in _BULKY if isinstance(fact := facts.get(name), dict)}
    return facts | {name: json.dumps(fact, separators=(",", ":")) for name, fact in bulky.items()}


def unpacked(fact: Any) -> Any:
    return json.loads(fact) if isinstance(fact, str) else fact


def is_error(fact: Any) -> bool:
    return isinstance(fact, dict) and "error" in fact


def fingerprint(data: Any) -> str:
    """Of the text, since 1, 1.0 and True are equal in Python."""
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:32]
