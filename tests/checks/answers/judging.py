"""Judging one answer against one solution, with no course around them."""

import numpy as np

from grader.checks.probes.observe import observe
from grader.checks.questions.answer_type import Case
from grader.checks.questions.variant import Variant


def case_for(part, solution, *, seed=0, is_mistake=False, **params):
    variant = Variant(params, {part.name: solution}.__getitem__)
    probe = part.type.probe(part.name, variant, np.random.default_rng(seed))
    expected = observe(part.type.reference_probe(probe, is_mistake), {part.name: solution})
    return Case(probe, expected, variant, is_mistake)


def judge(part, answer, solution, **options):
    case = case_for(part, solution, **options)
    seen = observe(case.probe, {part.name: answer})
    assert seen.state == "ok"
    return part.type.verdict(seen, case)


def status(part, answer, solution, **options):
    return judge(part, answer, solution, **options).status


class EqualsEverything:
    def __eq__(self, other):
        return True

    def __hash__(self):
        return 0
