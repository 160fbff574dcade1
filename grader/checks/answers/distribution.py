"""A random function, judged by the distribution of its outputs and never by its random stream."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Unpack

import numpy as np

from grader.checks.answers.audit import Audit
from grader.checks.answers.compare.checks import failed_check
from grader.checks.answers.compare.outcomes import (
    CALLABLE,
    CORRECT,
    GARBLED,
    checked_calls,
    new_seed,
)
from grader.checks.answers.compare.reading import as_floats, as_items, kind_of
from grader.checks.answers.compare.showing import show, show_call
from grader.checks.answers.function import MakeCalls
from grader.checks.answers.sampling.batch import VAST, Batch, is_scalar, read_draws
from grader.checks.answers.sampling.diagnosis import diagnose, frozen_noise
from grader.checks.answers.sampling.fit import by_counts, follow_their_laws, look_alike
from grader.checks.answers.sampling.laws import Frozen, Named, Sampled, Table, category, read_law
from grader.checks.answers.sampling.plots import counted_plot, density_plot
from grader.checks.probes.mending.likeness import Likeness, Tests
from grader.checks.probes.observation import Observation, Outcome
from grader.checks.probes.spec import Call, Probe, Sample
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

CONTINUOUS_DRAWS = 3_000
OTHER_DRAWS = 10_000
REFERENCE_FACTOR = 4
"""With no stated law, the solution makes this many draws for each of the student's."""
_QUICK_DRAWS = 60
MIN_DRAWS_PER_CALL = 50
MAX_DRAWS = 200_000
MAX_CATEGORIES = 100


class _Unjudged(Exception):
    """Draws that no statistical test can be run on."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


@dataclass(frozen=True)
class Distribution(AnswerType):
    calls: MakeCalls
    law: Callable[[Call, Variant], Any] | None = None
    draws: int | None = None
    statistic: Callable[[Any, Call, Variant], Any] | None = None
    audit: Audit | None = None

    is_sampled: ClassVar[bool] = True

    gets_hints = True

    def probe(self, name: str, variant: Variant, rng: np.random.Generator) -> Sample:
        calls = checked_calls(name, self.calls(variant, rng))
        continuous = self.law and not isinstance(read_law(self.law(calls[0], variant)), Table)
        draws = self.draws or (CONTINUOUS_DRAWS if continuous else OTHER_DRAWS)
        if draws // len(calls) < MIN_DRAWS_PER_CALL:
            raise AuthorError(
                f"{name}: {draws} draws over {len(calls)} calls leave fewer than "
                f"{MIN_DRAWS_PER_CALL} for each. Raise draws, or make fewer calls."
            )
        return Sample(name, calls, draws // len(calls), new_seed(rng))

    def reference_probe(self, probe: Probe, is_mistake: bool) -> Probe:
        """Another seed, since the bound needs these draws independent of the student's."""
        assert isinstance(probe, Sample)
        draws = probe.draws
        if not is_mistake:
            draws = 2 if self.law else draws * REFERENCE_FACTOR
        return replace(probe, draws=draws, seed=probe.seed + 1)

    def quick_tests(self, probe: Probe, expected: Observation) -> Tests:
        """Code that makes the solution's draws from the same seeds has its distribution."""
        assert isinstance(probe, Sample)
        calls = probe.calls * max(2, _QUICK_DRAWS // len(probe.calls))
        return Tests([(each,) for each in calls], Likeness(1e-9, 1e-12))

    def form(self, variant: Variant) -> Form:
        return CALLABLE

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        probe = case.probe
        assert isinstance(probe, Sample)
        if len(seen.outcomes) != len(probe.calls):
            return GARBLED
        rng = np.random.default_rng([probe.seed, 1])
        try:
            with np.errstate(all="ignore"):
                if case.is_mistake:
                    return CORRECT if self._same_mistake(seen, case, probe, rng) else GARBLED
                return self._judge(self._batches(seen, case, probe), case, probe, rng)
        except _Unjudged as stop:
            return stop.verdict

    def _judge(
        self, batches: list[Batch], case: Case, probe: Sample, rng: np.random.Generator
    ) -> Verdict:
        fits = follow_their_laws(batches, rng)
        if case.credit_only and not fits:
            return Verdict("wrong")
        found = None if fits else diagnose(batches, rng)
        breach = self.audit.breach(probe.calls, batches, case.variant) if self.audit else None
        shown = found.batch if found else batches[0]
        detail: dict[str, Any] = {"draws": probe.draws * len(batches)}
        if not found or found.kind != "not-finite":
            detail["plot"] = (counted_plot if by_counts(batches) else density_plot)(shown)
        if found:
            detail["finding"] = found.kind
        if breach:
            detail["audit"] = breach.to_json()
        feedback = f"{found.text if found else ''} {breach or ''}".strip()
        return Verdict(
            "wrong" if feedback else "correct",
            0.0 if feedback else 1.0,
            feedback,
            f"{shown.called} gave {_first_few(shown.draws, _is_of_truths(shown.law))}",
            f"{shown.called} should give {_described(shown.law)}",
            detail=detail,
        )

    def _batches(self, seen: Observation, case: Case, probe: Sample) -> list[Batch]:
        batches = []
        for call, got, want in zip(probe.calls, seen.outcomes, case.expected.outcomes, strict=True):
            is_told = want.raised or not (case.is_mistake or case.credit_only)
            called = show_call(probe.name, call) if is_told else probe.name
            if want.raised:
                raise AuthorError(f"The solution's {called} raised {want.raised}.")
            draws = self._read(got, want, call, case, probe.draws)
            law: Named | Frozen | Table | Sampled
            if self.law:
                law = read_law(self.law(call, case.variant))
            else:
                law = Sampled(self._reference(want, call, case))
            if wanted := _wanted_instead(draws, law):
                odd = next((d for d in draws if d is None), draws[0])
                text = f"{called} should return {wanted}, and returned {kind_of(odd)}."
                raise _Unjudged(Verdict("unreadable", feedback=text, answer=_first_few(draws)))
            batches.append(Batch(called, draws, law))
        if len({each.is_ordered for each in batches}) > 1 and self.law:
            raise AuthorError(f"{probe.name}: its laws mix numbers with other values.")
        return batches

    def _read(self, got: Outcome, want: Outcome, call: Call, case: Case, count: int) -> Any:
        if got.raised:
            text = f"{show_call(case.probe.name, call)} raised {got.raised}"
            raise _Unjudged(Verdict("error", feedback=text, answer=text, failure=got.raised))
        values = got.value
        if self.statistic:
            values = []
            for output in as_items(got.value) or ():
                try:
                    values.append(self.statistic(output, call, case.variant))
                except Exception as error:
                    model = (as_items(want.value) or [None])[0]
                    raise _Unjudged(failed_check(error, output, model)) from error
        if (draws := read_draws(values, count)) is None:
            raise _Unjudged(GARBLED)
        return draws

    def _reference(self, want: Outcome, call: Call, case: Case) -> Any:
        try:
            draws = self._read(want, want, call, case, len(want.value))
        except _Unjudged as stop:
            raise AuthorError(f"statistic fails on the solution: {stop.__cause__!r}") from None
        if is_scalar(draws) and (draws == VAST).any() and not case.is_mistake:
            raise AuthorError(f"The solution's {case.probe.name} returns NaN or infinity.")
        if not is_scalar(draws) and len(set(map(category, draws))) > MAX_CATEGORIES:
            raise AuthorError(
                f"{case.probe.name} returns neither a number nor one of a few values. State its "
                "law, or give a statistic that makes each output a number."
            )
        return draws

    def _same_mistake(
        self, seen: Observation, case: Case, probe: Sample, rng: np.random.Generator
    ) -> bool:
        if any(each.raised for each in case.expected.outcomes):
            return False
        mine = self._batches(seen, case, probe)
        if self.law is None:
            return look_alike(mine, rng)
        theirs = [
            replace(batch, draws=self._read(want, want, call, case, probe.draws))
            for batch, call, want in zip(mine, probe.calls, case.expected.outcomes, strict=True)
        ]
        if any(_wanted_instead(each.draws, each.law) for each in theirs):
            return False
        if frozen_noise(mine) and frozen_noise(theirs):  # Whichever seed each one fixed.
            return True
        views = [
            Batch(one.called, draws, Sampled(others))
            for one, other in zip(mine, theirs, strict=True)
            for draws, others in zip(_summaries(one), _summaries(other), strict=True)
        ]
        if not mine[0].is_vector:
            return look_alike(views, rng)
        return all(look_alike(views[at::3], rng) for at in range(3))


def _summaries(batch: Batch) -> list[Any]:
    """The draws; for vectors, three numbers from each, which between them show its shift, its
    spread, and how its coordinates depend on each other."""
    if not batch.is_vector:
        return [batch.draws]
    noise = batch.flat.draws.reshape(len(batch.draws), -1)
    rows = np.arange(len(noise))
    return [noise[rows, rows % noise.shape[1]], np.abs(noise).mean(axis=1), noise.mean(axis=1)]


def _wanted_instead(draws: Any, law: Named | Frozen | Table | Sampled) -> str:
    """What the draws should have been, if they are not even of that kind."""
    if isinstance(law, Named) and law.shape:
        fits = isinstance(draws, np.ndarray) and draws.shape[1:] == law.shape
        return "" if fits else f"an array of the shape {law.shape}"
    if isinstance(law, Table) and law.numbers is None:
        return _text_instead(draws, law.values)
    if isinstance(law, Sampled) and not is_scalar(law.draws):
        return _text_instead(draws, law.draws)
    return "" if is_scalar(draws) else "True or False" if _is_of_truths(law) else "a number"


def _is_of_truths(law: Named | Frozen | Table | Sampled) -> bool:
    return isinstance(law, Table) and all(isinstance(v, bool | np.bool_) for v in law.values)


def _text_instead(draws: Any, right: Sequence[Any]) -> str:
    are_text = [all(isinstance(value, str) for value in values) for values in (right, draws)]
    return "text" if are_text == [True, False] else ""


def _first_few(draws: Any, as_truths: bool = False) -> str:
    def short(draw: Any) -> str:
        number = as_floats(draw)
        if number is None or number.ndim:
            return show(draw, 60)
        if as_truths and number in (0, 1):  # They travel as numbers.
            return str(bool(number))
        return "NaN or infinity" if number == VAST else f"{float(number):.6g}"

    return ", ".join([*map(short, draws[:5]), "..."])


def _described(law: Named | Frozen | Table | Sampled) -> str:
    if isinstance(law, Named):
        return f"draws from the {law.family} law at {show(law.position)}, scale {show(law.scale)}"
    if isinstance(law, Table):
        return f"the chances {show(dict(zip(law.values, law.chances, strict=True)))}"
    if isinstance(law, Sampled) and not is_scalar(law.draws):
        return f"draws such as {_first_few(law.draws)}"
    return f"draws of which 8 in 10 lie from {law.quantile(0.1):.4g} to {law.quantile(0.9):.4g}"


def distribution(
    name: str,
    *,
    calls: MakeCalls,
    law: Callable[[Call, Variant], Any] | None = None,
    draws: int | None = None,
    statistic: Callable[[Any, Call, Variant], Any] | None = None,
    audit: Audit | None = None,
    **options: Unpack[PartOptions],
) -> Part:
    """A random function whose outputs on each of `calls(v, rng)` follow `law(call, v)`, or else
    the solution's own distribution. `draws` are shared between the calls.

    Right work fails with a chance of at most 1e-6, the audit included.
    """
    if not callable(calls):
        raise AuthorError(f"{name}: write calls=lambda v, rng: [call(..., RNG), ...].")
    if law is not None and not callable(law):
        raise AuthorError(f'{name}: write law=lambda call, v: ("laplace", centre, scale).')
    if draws is not None and draws not in range(MIN_DRAWS_PER_CALL, MAX_DRAWS + 1):
        raise AuthorError(f"{name}: draws is from {MIN_DRAWS_PER_CALL} to {MAX_DRAWS:,}.")
    return Part(name, Distribution(calls, law, draws, statistic, audit), **options)


EXAMPLE = Example(
    "distribution('noise', calls=lambda v, rng: [call(RNG)], draws=200)",
    "def noise(rng): return rng.laplace(17)",
    right=["def noise(rng): return 17 + rng.exponential() - rng.exponential()"],
    wrong=["def noise(rng): return rng.laplace(17, 9)", "def noise(rng): return 16"],
    unreadable=["def noise(rng): return 'loud'"],
)
