"""Nothing is probed twice without cause, and a regrade gives the same result."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.sandbox.jobs import answers, calls, job, late_answers, read, sample

SOURCE = """
import functools
import numpy as np
rng = np.random.default_rng()
scale, table, weights = 2, {"a": [1]}, np.ones(3)
class Box:
    def get(self): return table["a"][0]
box = Box()
@functools.lru_cache
def cached(x): return x
def helper(x): return scale * x
def f(x):
    rng.random()
    return helper(cached(x)) + box.get() + weights.sum()
"""


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("unrelated = 1", None),
        ("scale = 2; rng.random(); f(5)", None),
        ("\n\ndef helper(x): return scale * x", None),
        ("scale = 3", 7),
        ("table['a'][0] = 11", 16),
        ("weights[0] = 2", 7),
        ("def helper(x): return 0", 4),
        ("Box.get = lambda self: 0", 5),
        ("box.get = lambda: 0", 5),
        ("f = lambda x: -1", -1),
    ],
)
def test_a_function_is_probed_again_only_when_what_it_reaches_has_changed(run, later, expected):
    report = run(SOURCE, calls("f", 1), later)
    assert answers(report) == {"f": [6]}
    assert late_answers(report) == ({} if expected is None else {"f": [expected]})


def test_every_source_of_chance_follows_the_seed(runner):
    source = """
    import random, secrets, uuid
    import numpy as np
    drawn = [random.random(), np.random.rand(), np.random.default_rng().random(),
             np.random.default_rng().random(), random.Random().random(), secrets.randbits(60),
             np.random.RandomState().rand(), uuid.uuid4().int]
    order = list({"a", "b", "c", "d", "e"})
    def f(): return np.random.default_rng().random()
    """
    steps = source, read("drawn"), read("order"), sample("f")
    with ThreadPoolExecutor() as pool:
        one, again, other = map(
            answers, pool.map(runner.run, [job(*steps, seed=s) for s in (1, 1, 2)])
        )
    assert (one["drawn"], one["order"]) == (again["drawn"], again["order"])
    assert list(one["f"][0]) == list(again["f"][0])
    assert len({*one["drawn"], *other["drawn"], *one["f"][0]}) == 21


def test_a_probe_leaves_the_students_own_stream_alone(run):
    first = "import random, numpy as np\nrandom.seed(1); np.random.seed(1)\n"
    first += "def f(): return random.random()"
    later = "x = [random.random(), np.random.rand()]", read("x")
    assert answers(run(first, sample("f"), *later))["x"] == answers(run(first, *later))["x"]


def test_one_job_leaves_nothing_for_the_next(run):
    run("import math; math.left = left = 1; open('left', 'w').close()")
    look = "import math, os; found = [hasattr(math, 'left'), 'left' in dir(), os.listdir()]"
    assert answers(run(look, read("found"))) == {"found": [False, False, []]}
