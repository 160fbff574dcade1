"""Telling the mistakes of a random function apart on small samples, where those suffice."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import filterfalse

from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.verdicts import applies, mistaken_answer
from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import Sample
from grader.checks.questions.answer_type import Case
from grader.checks.questions.model import Mistake, Part

_SHARES = 32, 4
"""A 32nd of the draws is tried, and then a quarter."""
_FEWEST_DRAWS = 12


def in_doubt(key: AnswerKey, part: Part) -> list[Mistake]:
    """The mistakes that no small sample tells from right work and from better-paid ones."""
    probe = key.probe(part.name)
    assert isinstance(probe, Sample)
    doubtful = applying = [mistake for mistake in part.mistakes if applies(key, part, mistake)]
    for share in _SHARES:
        small = replace(probe, draws=max(probe.draws // share, _FEWEST_DRAWS))
        doubtful = list(filterfalse(_screen(key, part, small, applying), doubtful))
    return doubtful


def _screen(
    key: AnswerKey, part: Part, probe: Sample, mistakes: list[Mistake]
) -> Callable[[Mistake], bool]:
    case = Case(probe, key.expected(part.name), key.variant, credit_only=True)

    @cache
    def sample(mistake: Mistake) -> Observation:
        return key.observe_answer(probe, mistaken_answer(key, part, mistake))

    def is_clear(mistake: Mistake) -> bool:
        seen = sample(mistake)
        if seen.state != "ok" or key.judge(part.name, seen, case).status != "wrong":
            return False
        better = (sample(each) for each in mistakes if each.credit > mistake.credit)
        as_others = (replace(case, expected=s, is_mistake=True) for s in better if s.state == "ok")
        return not any(key.judge(part.name, seen, other).credit for other in as_others)

    return is_clear
