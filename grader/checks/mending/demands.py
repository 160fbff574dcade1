"""A part's tests, in the form that the search can run quickly."""

from grader.checks.answers.compare.effects import gives_values, implied_channels
from grader.checks.answers.function import Function
from grader.checks.answers.stateful import Stateful
from grader.checks.judge.answer_key import AnswerKey
from grader.checks.probes.mending.likeness import Likeness
from grader.checks.probes.mending.trials import Tests
from grader.checks.probes.spec import Calls, Sample, Sequences

_DRAWS = 60


def tests_of(key: AnswerKey, name: str) -> Tests:
    kind, probe = key.parts[name].type, key.probe(name)
    if isinstance(probe, Sample):
        # Code that makes the solution's draws from the same seeds has its distribution.
        calls = probe.calls * max(2, _DRAWS // len(probe.calls))
        return Tests(tuple((each,) for each in calls), Likeness(1e-9, 1e-12))
    assert isinstance(kind, Function | Stateful)
    rules, expected = kind.rules, key.expected(name)
    close = rules.tolerance.relative, rules.tolerance.absolute
    prints = kind.compares_output(probe, expected)
    if isinstance(probe, Sequences):
        return Tests(probe.scripts, Likeness(*close, prints=prints))
    assert isinstance(probe, Calls) and isinstance(kind, Function)
    implied = () if kind.check else implied_channels(expected.outcomes)
    counts = "arguments" in kind.effects.channels(implied)
    likeness = Likeness(
        *close,
        any_order=rules.any_order,
        strict=rules.strict,
        prints=prints,
        arguments=(kind.effects.arguments or "compared") if counts else "",
        any_result=bool(implied) and not (kind.returns_none or gives_values(expected.outcomes)),
    )
    return Tests(tuple((each,) for each in probe.calls), likeness)


def forbidden(key: AnswerKey, name: str) -> set[str]:
    kind = key.parts[name].type
    names = kind.code.forbid if isinstance(kind, Function) else ()
    return {each.rpartition(".")[2] for each in names}
