"""Autograded exercises with a different worksheet for every student.

The names in `__all__` are the whole public API. Every module below this one is private.
"""

from importlib import import_module
from typing import Any

# Loaded on first use: the sandboxed runner imports this package and must get none of them.
_HOMES = {
    "AnswerType": "questions.answer_type",
    "Audit": "answers.audit",
    "AuthorError": "errors",
    "Case": "questions.answer_type",
    "Form": "questions.answer_type",
    "Lookup": "probes.spec",
    "Mistake": "questions.model",
    "Observation": "probes.observation",
    "Outcome": "probes.observation",
    "Part": "questions.model",
    "Question": "questions.model",
    "RNG": "probes.spec",
    "Rubric": "answers.written",
    "Shared": "questions.model",
    "Variant": "questions.variant",
    "Verdict": "questions.answer_type",
    "array": "answers.array",
    "call": "probes.spec",
    "choice": "answers.choice",
    "choices": "answers.choices",
    "collection": "answers.collection",
    "distribution": "answers.distribution",
    "formula": "answers.formula",
    "frame": "answers.frame",
    "function": "answers.function",
    "method": "probes.spec",
    "number": "answers.number",
    "stateful": "answers.stateful",
    "witness": "answers.witness",
    "written": "answers.written",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(f"grader.{_HOMES[name]}"), name)
