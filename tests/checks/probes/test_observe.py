import json

import numpy as np
import pytest

from grader.checks.probes.kinds import probe_from_json
from grader.checks.probes.observation import observation_from_json, observation_to_json
from grader.checks.probes.observe import observe
from grader.checks.probes.spec import (
    RNG,
    Calls,
    Lookup,
    Read,
    Sample,
    Sequences,
    call,
    method,
    probe_to_json,
)


def see(source, probe):
    """Observe as the runner does, with both the probe and the result passing through JSON."""
    namespace = {}
    exec(compile(source, "<cell 7>", "exec"), namespace)
    seen = observe(probe_from_json(json.loads(json.dumps(probe_to_json(probe)))), namespace)
    return observation_from_json(json.loads(json.dumps(observation_to_json(seen))))


def values(seen):
    return [each.raised.type if each.raised else each.value for each in seen.outcomes]


@pytest.mark.parametrize(
    ("source", "state"),
    [
        ("", "undefined"),
        ("f = ...", "blank"),
        ("def f(x):\n    'Doc.'\n    ...", "blank"),
        ("def f(x):\n    y = ...\n    return y", "blank"),
        ("def f(x):\n    return ...", "blank"),
        ("def f(x):\n    raise NotImplementedError", "blank"),
        ("class f:\n    def __init__(self, x): ...\n    def g(self): pass", "blank"),
        ("def f(x):\n    return x", "ok"),
        ("def f(x):\n    y = x\n    return y", "ok"),
        ("def f(x):\n    return 0", "ok"),
        ("f = 3", "error"),
        ("def f(x):\n    return 10**5000", "too-large"),
    ],
)
def test_states(source, state):
    assert see(source, Calls("f", (call(1),))).state == state


def test_a_value_is_read():
    assert see("x = {1: (2.5, 'a')}", Read("x")).value == {1: (2.5, "a")}


def test_each_call_gets_its_own_arguments_and_each_result_is_detached():
    source = "kept = []\ndef f(a, *, b):\n    a[0].append(1); kept.append(b); return [a, kept]"
    shared = [[0]]
    seen = see(source, Calls("f", (call(shared, b=1), call(shared, b=2))))
    assert values(seen) == [[[[0, 1]], [1]], [[[0, 1]], [1, 2]]]


def test_a_raising_call_is_an_outcome_with_its_line_and_bases():
    source = (
        "class Own(ValueError): pass\ndef f(x):\n    if x: raise Own('no')\n    raise SystemExit"
    )
    first, second = (each.raised for each in see(source, Calls("f", (call(1), call(0)))).outcomes)
    assert (str(first), first.cell, first.line, first.bases[0]) == ("Own: no", "7", 3, "ValueError")
    assert second.type == "SystemExit"


def test_a_lookup_records_what_it_is_asked():
    table = Lookup({((1, 2),): 5})
    seen = see(
        "def f(ask, key): return ask(key)", Calls("f", (call(table, [1, 2]), call(table, 3)))
    )
    assert values(seen) == [5, "ValueError"]
    assert [each.lookups for each in seen.outcomes] == [(((1, 2),),), ((3,),)]


def test_samples_repeat_and_no_draw_sees_an_earlier_ones_changes():
    source = "def f(data, rng):\n    data[0] += 1\n    return data[0] + rng.random()"
    one, again, other = (
        values(see(source, Sample("f", (call([0], RNG),), 50, s)))[0] for s in (1, 1, 2)
    )
    assert np.array_equal(one, again) and not np.array_equal(one, other)
    assert one.dtype == float and len(set(one)) == 50 and one.max() < 2


def test_a_draw_is_kept_as_it_was_when_returned():
    source = "out = [0]\ndef f():\n    out[0] += 1\n    return out"
    assert values(see(source, Sample("f", (call(),), 3))) == [[[1], [2], [3]]]


def test_a_sequence_calls_methods_and_reads_attributes():
    source = """class C:
    def __init__(self, n): self.n = 1 // n
    def add(self, k): self.n += k; return self.n"""
    scripts = (call(1), method("add", 2), method("n"), method("absent")), (call(0), method("n"))
    expected = [None, 3, 3, "AttributeError", "ZeroDivisionError", "ZeroDivisionError"]
    assert values(see(source, Sequences("C", scripts))) == expected
