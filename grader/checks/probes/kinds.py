"""Every kind of probe. The sandbox imports this module, and so them all, before it is confined."""

from collections.abc import Mapping
from typing import Any

from grader.checks.probes import spec
from grader.checks.probes.code_use import WatchedCalls
from grader.checks.probes.counting import Counted
from grader.checks.probes.drawn import Drawn
from grader.checks.probes.inputs.trials import Search, Trials
from grader.checks.probes.mending.probe import Mending
from grader.checks.probes.predictions import Predict
from grader.checks.probes.probe import Probe
from grader.checks.probes.recording.written_tests import WrittenTests
from grader.checks.probes.runs import Runs
from grader.checks.probes.script import Script
from grader.checks.probes.statements import Evaluate, RunTest
from grader.checks.probes.suite import Suite

KINDS: tuple[type[Probe], ...] = (
    Evaluate,
    RunTest,
    Drawn,
    Predict,
    spec.Read,
    spec.Calls,
    WatchedCalls,
    Counted,
    Trials,
    Search,
    Runs,
    spec.Sample,
    spec.Sequences,
    Script,
    Suite,
    WrittenTests,
    Mending,
)


def probe_kind(data: Mapping[str, Any]) -> type[Probe]:
    """Without decoding its inputs, which may need pandas."""
    for kind in KINDS:
        if kind.__name__ == data["kind"]:
            return kind
    raise ValueError(f"unknown probe {data['kind']!r}")


def probe_from_json(data: Mapping[str, Any]) -> Probe:
    return probe_kind(data).from_json(data)
