"""What the types that call a student's code have in common."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from numpy.random import Generator

from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.showing import show_outcome
from grader.checks.answers.compare.values import difference
from grader.checks.probes.observation import Failure, Outcome
from grader.checks.probes.spec import Call
from grader.checks.questions.answer_type import Form, Verdict
from grader.errors import AuthorError

CALLABLE = Form("a function", "callable(x)")
CORRECT = Verdict("correct", 1.0)
GARBLED = Verdict("unreadable", feedback="The results of calling it could not be read.")

# A slip in the student's code raises these, so they are no deliberate refusal.
_ACCIDENTS = ("NameError", "UnboundLocalError", "AttributeError", "NotImplementedError")


def checked_calls(name: str, calls: Any) -> tuple[Call, ...]:
    listed = () if isinstance(calls, Call) or calls is None else tuple(calls)
    if not listed or not all(isinstance(each, Call) for each in listed):
        raise AuthorError(f"{name}: give a list of one or more calls, such as [call(1, 2)].")
    return listed


def new_seed(rng: Generator) -> int:
    return int(rng.integers(2**62))


def exception_names(name: str, raises: Any) -> tuple[str, ...]:
    """`raises` as an author may give it: None, a name, a class, or a list of these."""
    listed = [] if raises is None else raises if isinstance(raises, list | tuple) else [raises]
    names = tuple(each.__name__ if isinstance(each, type) else each for each in listed)
    if not all(isinstance(each, str) and each.isidentifier() for each in names):
        raise AuthorError(f'{name}: raises names an exception, such as "ValueError".')
    return names


def is_one_of(failure: Failure, names: Sequence[str]) -> bool:
    if failure.type in names:
        return True
    bases = ("Exception", *failure.bases)
    return failure.type not in _ACCIDENTS and any(base in names for base in bases)


def judge_raising(
    called: str, got: Outcome, want: Outcome, raises: Sequence[str], is_mistake: bool
) -> Verdict | None:
    """The verdict where either side raised, and None where both returned."""
    if want.raised and not is_one_of(want.raised, raises):
        if is_mistake:
            return CORRECT if got.raised and got.raised.type == want.raised.type else GARBLED
        raise AuthorError(
            f"The solution's {called} raised {want.raised}. If it is meant to, say "
            f'raises="{want.raised.type}".'
        )
    if got.raised is None:
        return Verdict("wrong", feedback="It should not accept this.") if want.raised else None
    refused = is_one_of(got.raised, raises)
    if refused and want.raised:
        return CORRECT
    return Verdict("wrong" if refused else "error", failure=got.raised)


def judge_returned(got: Any, want: Any, rules: Rules) -> Verdict:
    found = difference(got, want, rules)
    if found is None:
        return CORRECT
    if got is not None:
        return Verdict(found.status, feedback=found.sentence)
    told = found.sentence.replace(", not None", "")  # The call's result is shown beside it.
    return Verdict(found.status, feedback=f"{told} Is a return statement missing?")


def about_call(verdict: Verdict, called: str, got: Outcome, want: Outcome) -> Verdict:
    """`verdict` with the call that it is about. It may already say what each side did."""
    answer = f"{called} {verdict.answer or show_outcome(got)}"
    return replace(
        verdict,
        feedback=f"{answer.rstrip('.')}. {verdict.feedback}".strip(),
        answer=answer,
        expected=f"{called} {verdict.expected or show_outcome(want)}",
    )
