"""Rules on code, the leniency of programs, and counted steps."""

import pytest
from numpy.random import default_rng

from grader import AuthorError, Case, Variant, call, efficiency, function, program
from grader.checks.judge.hosts import PlainWorkspace
from grader.checks.judge.programs import deferred


def judged(part, solution, answer):
    probe, seen = part.type.probe(part.name, Variant({}), default_rng(1)), []
    for source in (solution, answer):
        workspace, cells = PlainWorkspace(), [("1", source)]
        cells = deferred(part.name, cells) if part.type.is_program else cells
        assert workspace.run(cells, {}, 0) is None
        seen.append(workspace.observe("", probe, None, 1, None))
    return part.type.verdict(seen[1], Case(probe, seen[0], Variant({})))


def body(*lines):
    return "\n    ".join(["def f(xs):", *lines])


@pytest.mark.parametrize(
    ("forbid", "is_allowed", "source"),
    [
        ("sorted", False, body("s = sorted", "s(xs)")),
        ("sorted", False, "def f(xs, s=sorted): s(xs)"),
        ("sorted", False, body("list(map(sorted, [xs]))")),
        ("sorted", False, body("if len(xs) > 99: sorted(xs)")),
        ("sorted", False, body("eval('sor' + 'ted(xs)')")),
        ("sorted", False, body("from builtins import sorted as s", "s(xs)")),
        ("sorted", False, "import functools\ns = functools.partial(sorted)\n" + body("s(xs)")),
        ("sorted", False, "class A:\n    def go(self, xs): sorted(xs)\n" + body("A().go(xs)")),
        ("sort", False, body("getattr(list(xs), 'sort')()")),
        (".sort()", False, body("list.sort(list(xs))")),
        ("sort", False, "import numpy as np\n" + body("np.sort(xs)")),
        ("np.sort", False, "from numpy import sort as s\n" + body("s(xs)")),
        ("heapq", False, "from heapq import nlargest\n" + body("nlargest(1, xs)")),
        ("set", False, "bag = set\n" + body("bag(xs)")),
        ("while", False, body("while True:", "    if xs: break", "    xs = [1]")),
        ("loop", False, body("for x in xs: pass")),
        ("comprehension", False, body("{x for x in xs}")),
        ("recursion", False, "def g(xs): return xs and f(xs[1:])\n" + body("g(xs)")),
        ("sorted", True, body("sorted = 'sorted(xs)'  # sorted(xs)", "len(sorted)")),
        ("sorted", True, "sorted = []\n" + body("len(sorted)")),
        ("sorted", True, "def unused(xs): return sorted(xs)\nsorted([1])\n" + body("len(xs)")),
        ("sorted", True, "import statistics\n" + body("statistics.median(xs)")),
        ("sort", True, "def sort(xs): return xs\n" + body("sort(xs)")),
        ("sort", True, "class A:\n    def sort(self): pass\n" + body("A().sort()")),
        ("max", True, "import types\n" + body("types.SimpleNamespace(max=1).max")),
        ("np.sort", True, body("list(xs).sort()")),
        ("list", True, body("isinstance(xs, list)")),
        ("loop", True, body("[x for x in xs]")),
        ("while", True, body("for x in xs:", "    try: 1 / 0", "    except Exception: continue")),
    ],
)
def test_what_counts_as_a_use(forbid, is_allowed, source):
    part = function("f", calls=lambda v, rng: [call([3, 1])], forbid=[forbid], returns_none=True)
    verdict = judged(part, body("len(xs)"), source)
    assert verdict.status == ("correct" if is_allowed else "wrong"), verdict
    assert is_allowed or "which is not allowed" in verdict.feedback


@pytest.mark.parametrize(
    ("status", "source"),
    [
        ("correct", "def f(n):\n    def go(k): return k and k + go(k - 1)\n    return go(n)"),
        (
            "correct",
            "import functools\n@functools.cache\ndef f(n): return n and n + f(n - 1)\nf(9)",
        ),
        ("wrong", "def f(n): return sum(range(n + 1))"),
        (
            "needs-review",
            "known = {0: 0}\ndef f(n):\n    if n not in known: known[n] = n + f(n - 1)\n"
            "    return known[n]\nf(9)",
        ),
    ],
)
def test_recursion_must_happen(status, source):
    part = function("f", calls=lambda v, rng: [call(4)], require=["recursion"])
    assert judged(part, "def f(n): return n and n + f(n - 1)", source).status == status


@pytest.mark.parametrize(
    ("options", "printed", "is_right"),
    [
        ({}, "Mean: 2.50 of 12  \n\n", True),
        ({}, "Mean: 2.5 of 12", False),
        ({}, "\nMean: 2.50 of 12", False),
        ({"ignore_case": True}, "MEAN: 2.50 OF 12", True),
        ({"ignore_spacing": True}, "\n Mean :2.50  of 12", True),
        ({"ignore_spacing": True}, "Mean: 2.50 of 1 2", False),
        ({"tolerance": 0}, "Mean: 2.5 of 12.0", True),
        ({"absolute": 0.01}, "Mean: 2.504 of 12", True),
        ({"absolute": 0.01}, "Mean: 2.52 of 12", False),
        ({"absolute": 0.01}, "Mean: -2.50 of 12", False),
        ({"prompts": True}, "Mean: 2.50 of 12", False),
    ],
)
def test_what_counts_in_a_programs_output(options, printed, is_right):
    part = program("p", stdin=lambda v, rng: ["1"], **options)
    verdict = judged(
        part, "input('n? ')\nprint('Mean: 2.50 of 12')", f"input()\nprint({printed!r})"
    )
    assert verdict.credit == is_right, verdict


@pytest.mark.parametrize(
    ("status", "source"),
    [
        ("correct", "sorted(xs)"),
        ("correct", "[x for x in xs if type(x) is int or 1 / 0]"),
        ("correct", "while xs: xs.pop()"),
        ("correct", "import numpy; numpy.sort(numpy.array(xs))"),
        ("wrong", "[x + 1 in xs for x in xs]"),
        ("wrong", "[xs.count(x) for x in xs]"),
        ("wrong", "[max(xs) for x in xs]"),
        ("wrong", "[sum(xs) for x in xs]"),
        ("wrong", "[set(xs) for x in xs]"),
        ("wrong", "while xs: xs = xs[1:]"),
        ("wrong", "while xs: xs.pop(0)"),
        ("wrong", "[0 for i in range(len(xs)) for j in range(i)]"),
        ("wrong", "while len(xs) > 99: pass"),
    ],
)
def test_linear_work(status, source):
    part = efficiency("f", grows="n", sized=lambda v, rng, n: call(rng.permutation(n).tolist()))
    verdict = judged(part, body("return 1"), body(source, "return 1"))
    assert verdict.status == status, verdict
    assert status == "correct" or "too slow" in verdict.feedback


def test_a_search_must_halve():
    part = efficiency("f", grows="log n", sized=lambda v, rng, n: call(list(range(n)), n))
    solution = "from bisect import bisect_left\ndef f(xs, x): return bisect_left(xs, x) < len(xs)"
    assert judged(part, solution, solution).status == "correct"
    assert judged(part, solution, "def f(xs, x): return x in xs").status == "wrong"
    with pytest.raises(AuthorError, match="The solution is too slow"):
        judged(part, "def f(xs, x): return x in xs", solution)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: function("f", calls=print, forbid="sorted"), "as a list"),
        (lambda: function("f", calls=print, forbid=["in"]), "none of these"),
        (lambda: program("p", stdin=["1"]), "stdin=lambda"),
        (lambda: efficiency("f", sized=print, grows="fast"), "grows is one of"),
        (lambda: efficiency("f", sized=print, grows="n", sizes=(10, 20)), "at least 16 times"),
    ],
)
def test_an_authors_slip_is_named(make, message):
    with pytest.raises(AuthorError, match=message):
        make()
