"""Tests as students write them get what really running them on each version would give."""

import json
import linecache
from itertools import count

import pytest

from grader import student_tests
from grader.checks.probes.observation import observation_from_json, observation_to_json
from grader.checks.probes.observe import observe
from grader.checks.probes.spec import probe_to_json
from grader.checks.questions.answer_type import Case
from grader.checks.questions.variant import Variant

CELLS = count()


def ranked(xs):
    if not xs:
        raise ValueError("nothing to rank")
    return sorted(xs)


def in_place(xs):
    xs[:] = ranked(xs)
    return xs


FUNCTIONS = [
    ranked,
    lambda xs: ranked(list(set(xs))),
    lambda xs: sorted(xs),
    lambda xs: ranked(xs)[::-1],
    in_place,
]


class Stack(list):
    push = list.append


class Queue(Stack):
    def pop(self):
        return super().pop(0)


def run(source, **names):
    file = f"<cell {next(CELLS)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(True), file)
    names |= {"__name__": "__main__", "pytest": pytest}
    exec(compile(source, file, "exec"), names)
    return names


def judge(source, versions=FUNCTIONS):
    right, *faulty = versions
    hints = {f"#{at}": lambda v, each=each: each for at, each in enumerate(faulty)}
    kind = student_tests("test_f", of="f", faulty=hints).type
    variant = Variant({}, {"f": right}.__getitem__)
    probe = kind.probe("test_f", variant, None)
    seen = observe(probe, run(source, f=lambda xs: "the student's own, and wrong"))
    seen = observation_from_json(json.loads(json.dumps(observation_to_json(seen))))
    return kind.verdict(seen, Case(probe, seen, variant))


def really_fails(source, version):
    try:
        run(source, f=version)["test_f"]()
    except (Exception, pytest.fail.Exception):
        return True
    return False


def as_test(body):
    return "def test_f():\n" + "".join(f"    {line}\n" for line in body.split("\n"))


BODIES = [
    "assert f([2, 1, 1]) == [1, 1, 2], f'got {f([2, 1, 1])}'",
    "assert f([2, 1]) == [2, 1]",
    "r = f([3, 3, 1])\nprint(f'{r} it is', r)\nassert len(r) == 3 and r[0] < r[-1]",
    "r = f([3, 1])\nassert r is not None\nassert isinstance(r, list) and type(r) == list",
    "xs = [2, 1]\nf(xs)\nassert xs == [2, 1]",
    "xs = [2, 1]\nr = f(xs)\nassert r is not xs\nassert xs[0] == 2",
    "xs = [2, 1]\nf(xs)\nxs.append(1)\nassert f(xs) == [1, 1, 2]",
    "xs = [2, 1, 2]\nassert f(xs) == sorted(xs)",
    "xs = [2, 1, 2]\nassert f(xs) == [xs[i] for i in (1, 0, 2)]",
    "xs = [2, 1, 3]\nr = f(xs)\nassert all(r[i] <= r[i + 1] for i in range(len(xs) - 1))",
    "xs = [2, 1]\nassert f(xs) == [1, 2]\nassert f(xs)[1:] == [max(xs)]",
    "low, mid, high = f([5, 5, 1])\nassert low < mid <= high",
    "r = f([1])\nassert len(r) == 1 or r[5] == 0",
    "for xs, n in [([1, 1], 2), ([4], 1)]:\n    assert f(xs).count(xs[0]) == n",
    "with pytest.raises(ValueError):\n    f([])",
    "with pytest.raises(ValueError, match='noth') as e:\n    f([])\nassert 'rank' in str(e.value)",
    "with pytest.raises(TypeError):\n    f([])",
    "try:\n    f([])\n    assert False\nexcept ValueError:\n    pass",
    "try:\n    f([])\nexcept ValueError as e:\n    assert str(e)\nelse:\n    pytest.fail('no')",
    "try:\n    f([])\nexcept ValueError:\n    return\nraise AssertionError",
    "try:\n    f([])\n    assert False\nexcept Exception:\n    pass",
    "try:\n    f([])\n    ok = False\nexcept ValueError:\n    ok = True\nassert ok",
    "ok = False\ntry:\n    f([])\nexcept ValueError:\n    ok = True\nassert ok",
    "if f([2, 1]) != [1, 2]:\n    raise AssertionError('no')",
    "r = f([2, 2])\nif len(r) == 2:\n    print('ok')\nelif r:\n    assert False",
    "assert f([0.3, 0.1 + 0.1]) == pytest.approx([0.2, 0.3])",
    "import math\nassert math.isclose(f([0.2, 0.1])[0], 0.1)\nassert abs(f([1])[0] - 1) < 1e-9",
    "def check(xs):\n    assert f(xs[:]) == sorted(xs)\ncheck([1, 1])\ncheck([2, 1])",
    "assert f(f([2, 1])) == [1, 2]\nassert 3 not in f([1])\nassert not f([0])[0]",
    "r = f([3, 1])\nassert all(x > 0 for x in r)",
    "r = f([3, 1])\nassert [x * 2 for x in r] == [2, 6]",
    "r = f([3, 1, 3])\nfor a, b in zip(r, r[1:]):\n    assert a <= b",
    "r = f([3, 1, 3])\nfor i in range(len(r) - 1):\n    assert r[i] <= r[i + 1]",
    "def refuses(xs):\n    try:\n        f(xs)\n    except ValueError:\n        return True\n"
    "    return False\nassert refuses([])\nassert not refuses([1])\nassert f([1, 1]) == [1, 1]",
    "ok = False\ntry:\n    f([])\n    ok = True\nexcept ValueError:\n    pass\nassert not ok",
    "n = 0\nfor x in f([2, 2, 1]):\n    if x == 2:\n        n += 1\nassert n == 2",
    "assert {x for x in f([2, 1]) if x > 1} == {2}\nassert [0 for _ in f([1, 1])] == [0, 0]",
    "for n in range(3):\n    if n:\n        xs = [n] * n\n        assert f(xs) == [n] * n",
    "xs = [2, 1]\nf(xs)\nif xs != [2, 1]:\n    raise AssertionError",
    "import random\nxs = random.sample(range(99), 20)\nassert f(xs + xs) == sorted(xs * 2)",
]


@pytest.mark.parametrize("body", BODIES)
def test_the_verdict_is_that_of_really_running_the_test(body):
    source, verdict = as_test(body), judge(as_test(body))
    on_right, *on_faulty = (really_fails(source, each) for each in FUNCTIONS)
    if on_right:
        assert (verdict.status, verdict.credit) == ("wrong", 0)
        assert "on a right f" in verdict.feedback
    else:
        assert verdict.status != "needs-review", verdict
        assert verdict.credit == sum(on_faulty) / 4
        assert [f"#{at}" not in verdict.feedback for at in range(4)] == on_faulty


def test_a_right_test_of_work_in_place_is_never_marked_wrong():
    def status(check):
        return judge(as_test(f"xs = [2, 1]\nf(xs)\n{check}"), [in_place, ranked]).status

    assert status("assert xs[0] == 1") == "correct"
    assert status("first = xs[0]\nassert first == 1") == "needs-review"


def test_a_class_can_be_tested():
    body = "s = f()\ns.push(1)\ns.push(2)\nassert s.pop() == 2\nassert len(s) == 1"
    assert judge(as_test(body), [Stack, Queue]).status == "correct"
    assert judge(as_test("s = f()\ns.push(1)\nassert s.pop() == 1"), [Stack, Queue]).credit == 0


def test_parametrised_tests_count_and_those_of_other_functions_do_not():
    source = (
        "@pytest.mark.parametrize('xs, want', [([1, 1], [1, 1]), pytest.param([2, 1], [1, 2])])\n"
        "def test_cases(xs, want):\n    assert f(xs) == want\n"
        "def test_other():\n    assert g(1) == 2\n"
    )
    assert judge(source).credit == 0.5


def test_a_failure_names_the_students_line_and_no_result():
    verdict = judge(as_test("r = f([9, 7])\nassert r[0] == 9"))
    assert (verdict.failure.line, verdict.failure.code) == (3, "assert r[0] == 9")
    assert "7" not in verdict.feedback


def test_a_slip_in_the_test_itself_is_the_students_error():
    verdict = judge(as_test("assert f([1]) == expcted"))
    assert (verdict.status, verdict.failure.type, verdict.failure.line) == ("error", "NameError", 2)


@pytest.mark.parametrize(
    "body",
    [
        "r = f([1])\nwhile r:\n    r.pop()",
        "seen = []\nfor x in f([1, 2]):\n    seen.append(x)\nassert len(seen) == 2",
        "assert f.__name__ == 'ranked'",
        "assert 'ranked' in str(f)",
        "assert '{0.__name__}'.format(f) == 'ranked'",
        "import json\nassert json.dumps(f([1])) == '[1]'",
    ],
)
def test_what_cannot_be_followed_waits_for_a_tutor(body):
    verdict = judge(as_test(body))
    assert (verdict.status, verdict.credit) == ("needs-review", 0)


def test_the_probe_holds_only_names():
    kind = student_tests("test_f", of="f", faulty=[lambda v: in_place]).type
    sent = probe_to_json(kind.probe("test_f", Variant({"n": 3}), None))
    assert sent == {"kind": "WrittenTests", "name": "test_f", "of": "f"}
