"""Short ways to write jobs."""

import time
from textwrap import dedent

from grader.checks.probes.spec import Calls, Read, Sample, call, probe_to_json
from grader.sandbox.job import Cell, Check, Job, Limits

QUICK = {"statement_seconds": 0.25, "part_seconds": 0.25}


def read(name):
    return Check(name, probe_to_json(Read(name)))


def calls(name, *arguments, seconds=None):
    probe = Calls(name, tuple(map(call, arguments)))
    return Check(name, probe_to_json(probe), seconds)


def sample(name, draws=5):
    return Check(name, probe_to_json(Sample(name, (call(),), draws)))


def job(*steps, files=None, seed=0, **limits):
    """Text becomes a cell, labelled by its position."""
    made = [
        Cell(str(number), dedent(step).removeprefix("\n")) if isinstance(step, str) else step
        for number, step in enumerate(steps, 1)
    ]
    return Job(tuple(made), files or {}, Limits(**limits), seed)


def shown(seen):
    """A value, a list of what the calls gave, or the state where there is neither."""
    if seen.state != "ok":
        return seen.state
    if not seen.outcomes:
        return seen.value
    return [each.raised.type if each.raised else each.value for each in seen.outcomes]


def answers(report):
    assert report.fault is None
    return {key: shown(seen) for key, seen in report.in_place.items()}


def late_answers(report):
    assert report.fault is None
    return {key: shown(seen) for key, seen in report.at_end.items()}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result
