"""Telling the mistakes of a random function apart on small samples, where those suffice."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.verdicts import applies, mistaken_answer
from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import Sample
from grader.checks.questions.answer_type import Case
from grader.checks.questions.model import Mistake, Part

_SHARES = 32, 4, 2
"""A 32nd of the draws is tried, then a quarter, and then half."""
_FEWEST_DRAWS = 12


def in_doubt(key: AnswerKey, part: Part) -> list[Mistake]:
    """The mistakes that no small sample tells from right work and from better-paid ones."""
    probe = key.probe(part.name)
    assert isinstance(probe, Sample)
    applying = [mistake for mistake in part.mistakes if applies(key, part, mistake)]
    pairs: list[tuple[Mistake, Mistake | None]] = [(mistake, None) for mistake in applying]
    pairs += [(one, other) for one in applying for other in applying if other.credit > one.credit]
    for share in _SHARES:
        small = replace(probe, draws=max(probe.draws // share, _FEWEST_DRAWS))
        differs = _comparer(key, part, small)
        pairs = [pair for pair in pairs if not differs(*pair)]
    return [mistake for mistake in applying if any(mistake is one for one, _ in pairs)]


def _comparer(
    key: AnswerKey, part: Part, probe: Sample
) -> Callable[[Mistake, Mistake | None], bool]:
    """Whether this probe tells a mistake from another, or with None, from right work."""
    case = Case(probe, key.expected(part.name), key.variant, credit_only=True)

    @cache
    def sample(mistake: Mistake) -> Observation:
        return key.observe_answer(probe, mistaken_answer(key, part, mistake))

    def differs(mistake: Mistake, other: Mistake | None) -> bool:
        if (seen := sample(mistake)).state != "ok":
            return False
        if other is None:
            return key.judge(part.name, seen, case).status == "wrong"
        if sample(other).state != "ok":
            return True
        as_other = replace(case, expected=sample(other), is_mistake=True)
        return not key.judge(part.name, seen, as_other).credit

    return differs
