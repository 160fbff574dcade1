"""Checking a question without running again what has already run for its paper.

The run that gives the expected values goes on from the last question's, as a student's notebook
does. The second run and the stub start from the names that the used questions' second runs left,
and share their opening given cells. Where any of this changes an answer, the two runs disagree.
"""

import hashlib
import pickle
from collections.abc import Mapping
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.hosts import new_workspace
from grader.course.variants.paper import Paper
from grader.course.variants.stub import Stub, run_stub


def can_borrow(paper: Paper, question_id: str) -> bool:
    return bool(paper.key(question_id).uses or _notebook_so_far(paper, question_id))


def borrow(paper: Paper, question_id: str) -> Stub:
    """Give both runs their start. The stub runs now, before the solution changes its names."""
    key = paper.key(question_id)
    # A change to shared data would reach both runs alike, and they could not show it.
    last = _notebook_so_far(paper, question_id)
    if last and all(_is_as_lent(used) for used in key.uses):
        key.runs.resume("observed", last.runs.give_away("observed"))
        key.runs.observed_after = last.runs.observed_after | {last.question_id}
    lent = {name: value for used in key.uses for name, value in _lend(paper, used).items()}
    stub, again = run_stub(paper, question_id, lent), key.runs.workspace("again")
    for name, value in (stub.opening or lent).items():
        again.namespace[name] = _moved(value, stub.workspace.namespace, again.namespace)
    key.runs.resume("again", again, stub.opening_cells)
    return stub


def _notebook_so_far(paper: Paper, question_id: str) -> AnswerKey | None:
    """The earlier key whose observed run holds all that this question uses."""
    questions = paper.assignment.questions
    linked = [q.id for q in questions if q.uses or any(q in later.uses for later in questions)]
    if question_id not in linked[1:]:
        return None
    last = paper.key(linked[linked.index(question_id) - 1])
    needed = {used.question_id for used in paper.key(question_id).uses} - {last.question_id}
    return last if last.runs.has_made("observed") and needed <= last.runs.observed_after else None


def _lend(paper: Paper, key: AnswerKey) -> dict[str, Any]:
    runs, question = key.runs, paper.question(key.question_id)
    if runs.lent is None:
        runs.lent = runs.give_away("again").namespace
        if sum(question in later.uses for later in paper.assignment.questions) > 1:
            runs.state_when_lent = _state_of(runs.lent)
    return runs.lent


def _is_as_lent(key: AnswerKey) -> bool:
    runs = key.runs
    return runs.lent is None or runs.state_when_lent == _state_of(runs.lent)


class _Walker(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return str, (value.__name__,)
        if getattr(value, "__module__", "") != "__main__":
            return NotImplemented
        if isinstance(value, FunctionType) and not value.__closure__:
            return tuple, ([value.__defaults__, value.__kwdefaults__, vars(value)],)
        raise pickle.PicklingError("it may keep state out of sight")


def _state_of(names: Mapping[str, Any]) -> object:
    """Equal results mean that no value has changed. Pickle only walks: nothing is loaded."""
    digest, blank = hashlib.sha256(), new_workspace("blank").namespace
    own = {k: v for k, v in names.items() if v is not blank.get(k) and not k.startswith("__")}
    try:
        walker = _Walker(SimpleNamespace(write=digest.update))
        walker.fast = True  # A value that holds itself then counts as changed.
        walker.dump(own)
    except Exception:
        return object()
    return digest.digest()


def _moved(value: Any, old: dict[str, Any], new: dict[str, Any]) -> Any:
    """A given function may call the student's, so it must look names up in its new home."""
    if not (isinstance(value, FunctionType) and value.__globals__ is old):
        return value
    moved = FunctionType(value.__code__, new, None, value.__defaults__, value.__closure__)
    moved.__kwdefaults__, moved.__dict__ = value.__kwdefaults__, value.__dict__
    return moved
