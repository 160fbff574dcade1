"""From a call on which work fails to the smallest valid one on which it fails in the same way."""

import time
from dataclasses import dataclass

from grader.checks.probes.inputs.domain import Domain
from grader.checks.probes.inputs.smaller import smaller
from grader.checks.probes.inputs.trees import Tree
from grader.checks.probes.spec import Call
from grader.checks.questions.answer_type import Verdict
from grader.grading.inputs.bench import Bench
from grader.grading.inputs.comparing import failure_in

MOST_ROUNDS = 24
MOST_SECONDS = 30
_MOST_BARREN = 3
"""Rounds in a row that find nothing. One round cannot hold all the edits of a large call."""


@dataclass(frozen=True)
class Failing:
    tree: Tree
    call: Call
    verdict: Verdict


def shrink(bench: Bench, domain: Domain, tree: Tree, kind: str, steps: int) -> Failing | None:
    """None if the work does not fail so on `tree` when that is the only call made.

    Each round starts with the best call so far, which proves that it fails alone.
    """
    proven: Failing | None = None
    tried, end, barren = {tree}, time.monotonic() + MOST_SECONDS, 0
    for left in reversed(range(MOST_ROUNDS)):
        goes_on = left and barren < _MOST_BARREN and time.monotonic() < end
        others = smaller(domain, tree, tried) if goes_on else []
        if barren and not others:
            break
        calls = {each: call for each in (tree, *others) if (call := domain.call(each))}
        verdicts = bench.attempt(list(calls.values()), steps, kind)
        if not verdicts or verdicts[0] is None or failure_in(verdicts[0]) != kind:
            break
        proven, made = Failing(tree, calls[tree], verdicts[0]), list(calls)[: len(verdicts)]
        tried.update(made)
        if len(made) > 1 and failure_in(verdicts[-1]) == kind:
            tree, barren = made[-1], 0
        else:
            barren += 1
    return proven
