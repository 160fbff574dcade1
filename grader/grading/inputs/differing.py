"""For one accepted function: searching for calls on which it differs, and trying the class's."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.checks.probes.decoding import decode
from grader.checks.probes.inputs.domain import Domain
from grader.checks.probes.inputs.traits import Edge
from grader.checks.probes.inputs.trees import Tree, size
from grader.checks.probes.inputs.trials import MOST_STEPS, Search, ample
from grader.checks.probes.spec import Call, calls_from_json, calls_to_json
from grader.checks.questions.answer_type import Verdict
from grader.course.sandboxed import in_sandbox
from grader.formats.digests import digest
from grader.grading.inputs.bench import Bench
from grader.grading.inputs.class_work import Benches
from grader.grading.inputs.comparing import failure_in, starting_calls
from grader.grading.inputs.shrinking import shrink
from grader.grading.inputs.writing import call_source

STEPS = 200_000
_MOST_KEPT = 64
_MOST_KINDS = 3
_kept: dict[str, Any] = {}
"""What one worker has worked out for other students with the same variant."""


@dataclass(frozen=True)
class Effort:
    tries: int
    seconds: float


@dataclass(frozen=True)
class Suspect:
    """A shrunk call on which somebody's work differs."""

    source: str
    call: Call
    edges: frozenset[Edge]
    size: tuple[Any, ...]
    variant: str


@dataclass
class Searched:
    bench: int
    """Which of the part's benches passes the tests."""
    inputs: int
    suspects: list[Suspect] = field(default_factory=list)


@dataclass
class Tried:
    """By each call's source. A call is in none if this variant's task has no answer to it."""

    agrees: list[str] = field(default_factory=list)
    differs: list[str] = field(default_factory=list)
    proven: dict[str, Verdict] = field(default_factory=dict)
    """The first to differ for each set of edges, if it also differs when it is the only call."""


def search_parts(benches: Benches, efforts: Mapping[str, Effort]) -> dict[str, Searched | None]:
    """None for work that does not pass the tests on its own, or could not be followed."""
    found: dict[str, Searched | None] = dict.fromkeys(efforts)
    for name, effort in efforts.items():
        for at, bench in enumerate(benches(name)):
            found[name] = _search(at, bench, effort)
            if found[name] or bench.was_stopped:
                break
    return found


def try_parts(
    benches: Benches, suspects: Mapping[str, tuple[int, Sequence[Suspect]]]
) -> dict[str, Tried]:
    return {name: _try(benches(name)[at], calls) for name, (at, calls) in suspects.items()}


def _search(number: int, bench: Bench, effort: Effort) -> Searched | None:
    words, probe = bench.words(), bench.probe
    start = _starting_calls(bench, words)
    domain, course = Domain(start, words), int(bench.code[:8], 16)
    about = bench.function, start, probe.seed, probe.typed, MOST_STEPS, words
    sent = bench.observe(Search(*about, effort.tries, effort.seconds, course))
    made = list(_valid_trees(domain, sent))
    sent = sent and {**sent, "value": None, "outcomes": [outcome for *_, outcome in made]}
    verdicts = bench.compare([call for _, call, _, _ in made], sent, ample(0))
    failing = [
        (tree, edges, kind)
        for (tree, _, edges, _), verdict in zip(made, verdicts, strict=False)
        if (kind := failure_in(verdict))
    ]
    tests = domain.trees[: len(probe.calls)]
    if not verdicts or any(tree in tests for tree, _, _ in failing):
        return None
    found = Searched(number, len(verdicts))
    shrunk: list[frozenset[Edge]] = []
    for tree, edges, kind in sorted(failing, key=lambda each: (len(each[1]), size(each[0]))):
        if len(shrunk) >= _MOST_KINDS or any(each.edges <= edges for each in found.suspects):
            continue
        shrunk.append(edges)
        if smallest := shrink(bench, domain, tree, kind, STEPS):
            call = smallest.call
            facts = domain.edges(smallest.tree) or frozenset(), size(smallest.tree)
            found.suspects.append(Suspect(call_source(call), call, *facts, bench.variant))
    return found


def _starting_calls(bench: Bench, words: tuple[str, ...]) -> tuple[Call, ...]:
    key = digest(bench.variant, json.dumps(calls_to_json(bench.probe.calls)))
    if key not in _kept:
        about = bench.paper, bench.name, words
        _keep(key, in_sandbox(bench.paper.assignment, starting_calls, *about))
    return calls_from_json(_kept[key])


def _keep(key: str, value: Any) -> None:
    if len(_kept) >= _MOST_KEPT:
        _kept.clear()
    _kept[key] = value


def _valid_trees(domain: Domain, sent: Any) -> Iterator[tuple[Tree, Call, frozenset[Edge], Any]]:
    """The student's process named the inputs, so each is checked again before it is used."""
    try:
        made = list(zip(decode(sent["value"])[0], sent["outcomes"], strict=True))
    except (ValueError, TypeError, LookupError):
        return
    for tree, outcome in made:
        edges = domain.edges(tree)
        if edges is not None and (call := domain.call(tree)):
            yield tree, call, edges, outcome


def _try(bench: Bench, suspects: Sequence[Suspect]) -> Tried:
    domain, tried = Domain(bench.probe.calls, bench.words()), Tried()
    waiting = [
        each
        for each in suspects
        if each.variant == bench.variant or domain.edges(domain.moulds.tree(each.call)) is not None
    ]
    firsts: dict[frozenset[Edge], Suspect] = {}
    while waiting and (verdicts := _verdicts(bench, waiting)):
        for suspect, verdict in zip(waiting, verdicts, strict=False):
            if failure_in(verdict):
                tried.differs.append(suspect.source)
                if not any(edges <= suspect.edges for edges in firsts):
                    firsts[suspect.edges] = suspect
            elif verdict:
                tried.agrees.append(suspect.source)
        del waiting[: len(verdicts)]
    for suspect in firsts.values():
        for alone in bench.attempt([suspect.call], MOST_STEPS):
            if alone and failure_in(alone) and bench.is_borne_out(suspect.call, alone, MOST_STEPS):
                tried.proven[suspect.source] = alone
    return tried


def _verdicts(bench: Bench, suspects: Sequence[Suspect]) -> list[Verdict | None]:
    """Most of a class does just the same, and is judged once."""
    calls = [each.call for each in suspects]
    if (sent := bench.observe(bench.trials(calls, STEPS))) is None:
        return []
    key = digest(bench.variant, json.dumps(sent["outcomes"]), *(each.source for each in suspects))
    if key not in _kept:
        _keep(key, bench.compare(calls, sent, STEPS))
    return _kept[key]
