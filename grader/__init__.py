"""Autograded exercises with a different worksheet for every student.

The names in `__all__` are the whole public API. Every module below this one is private.
"""

from importlib import import_module
from os import PathLike
from typing import Any

# Loaded on first use: the sandboxed runner imports this package and must get none of them.
_HOMES = {
    "AnswerType": "checks.questions.answer_type",
    "Audit": "checks.answers.audit",
    "AuthorError": "errors",
    "Case": "checks.questions.answer_type",
    "Form": "checks.questions.answer_type",
    "GraderError": "errors",
    "Lookup": "checks.probes.spec",
    "Mistake": "checks.questions.model",
    "Observation": "checks.probes.observation",
    "Outcome": "checks.probes.observation",
    "Part": "checks.questions.model",
    "Question": "checks.questions.model",
    "RNG": "checks.probes.spec",
    "Rubric": "checks.answers.written",
    "Shared": "checks.questions.model",
    "Variant": "checks.questions.variant",
    "Verdict": "checks.questions.answer_type",
    "array": "checks.answers.array",
    "asserts": "checks.answers.asserts",
    "calendar_date": "checks.answers.calendar_date",
    "call": "checks.probes.spec",
    "choice": "checks.answers.choice",
    "choices": "checks.answers.choices",
    "collection": "checks.answers.collection",
    "distribution": "checks.answers.distribution",
    "efficiency": "checks.answers.efficiency",
    "formula": "checks.answers.formula",
    "formula_value": "checks.answers.formula",
    "frame": "checks.answers.frame",
    "function": "checks.answers.function",
    "kept_test": "checks.answers.kept_test",
    "method": "checks.probes.spec",
    "model": "checks.answers.model",
    "number": "checks.answers.number",
    "plot": "checks.answers.plot",
    "query": "checks.answers.query",
    "scenario": "checks.answers.scenario",
    "program": "checks.answers.program",
    "pytests": "checks.suites.pytests",
    "series": "checks.answers.series",
    "short_text": "checks.answers.short_text",
    "otter_test": "checks.questions.otter_test",
    "stateful": "checks.answers.stateful",
    "student_tests": "checks.answers.student_tests",
    "witness": "checks.answers.witness",
    "written": "checks.answers.written",
}

__all__ = [*_HOMES, "open_course"]


def open_course(path: str | PathLike[str] = ".", who: str | None = None) -> Any:
    """The course that holds `path`, for a tutor's script. See docs/scripting.md."""
    # Imported late: a question's `from grader import *` also runs where that package is absent.
    return import_module("grader.tutor.facade").open_course(path, who)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(f"grader.{_HOMES[name]}"), name)
