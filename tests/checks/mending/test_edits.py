"""The search tries edits behind switches. Each must behave as it does when it is written out."""

import ast
import copy
import itertools
import random
import sys
from typing import get_args

import pytest

from grader.checks.mending.edits import Scope
from grader.checks.mending.expression_edits import expression_edits
from grader.checks.mending.hint import Kind
from grader.checks.mending.rewriting import Switched, edited
from grader.checks.mending.statement_edits import statement_edits
from grader.checks.probes.mending.trials import Stop, stop
from grader.gradebook.hint_words import KINDS

FUNCTIONS = {
    "jumps": """
def f(xs, k):
    kept = []
    for x in xs:
        for y in xs:
            if y > x + 1:
                break
        if len(kept) == k:
            continue
        kept.append(y)
    return kept
""",
    "inner": """
def f(xs, k):
    seen = {}
    def twice(x):
        half = x * 2
        seen[x] = half
        return half + k
    total = sum(twice(x) for x in xs if x != limit)
    return total, [limit for limit in xs], seen
""",
    "global": """
def f(xs, k):
    if not xs:
        return None
    global limit
    limit = max(*xs)
    try:
        return xs[k] - limit
    except IndexError:
        return f"no {k}"
""",
    "lambda": "f = lambda xs, k: sorted(xs, key=lambda x: -x)[: k - 1]",
}
CALLS = [([3, 1, 4, 1], 2), ([], 0), ([5, 9], 7)]


def outcomes(code, **names):
    found = []
    for call in CALLS:
        tools = {"next": next, "size": sys.getsizeof, "stop": stop, "room": 10**5}
        tools |= {"reached": bytearray(99), "steps": itertools.repeat(1, 200)}
        namespace = {f"_mend_{key}": tool for key, tool in tools.items()} | names | {"limit": 4}
        exec(code, namespace)
        try:
            result = namespace["f"](*copy.deepcopy(call))
            found.append(repr(result) if " at 0x" not in repr(result) else "an object")
        except Exception as error:
            found.append("no such name" if isinstance(error, NameError) else type(error))
    return found


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_switch_does_what_its_edit_does(name):
    top = ast.parse(FUNCTIONS[name]).body[0]
    scope = Scope(top, ["f", "limit"])
    edits = [e for e in (*expression_edits(scope), *statement_edits(scope)) if not scope.shadows(e)]
    switched = Switched([top], [scope], edits)
    code = compile(switched.source, "switched", "exec")
    off = {f"_mend_{number}": 0 for number in range(switched.switches)}
    assert outcomes(code, **off) == outcomes(FUNCTIONS[name])
    compared = 0
    for at in random.Random(0).sample(range(len(edits)), 100):
        on = {f"_mend_{number}": choice for number, choice in switched.choices[at].switches}
        try:
            seen = outcomes(code, **off | on)
        except Stop:
            continue
        source = edited(top, [edits[at]])
        if "global" not in source or source.index("global") < source.index("limit"):
            assert seen == outcomes(source), source
            compared += 1
    assert compared > 80


def test_every_kind_has_words():
    assert set(KINDS) == set(get_args(Kind))
