import json
import math
import random

import numpy as np
import pytest
from scipy import stats

from benchmarks import mechanisms
from benchmarks.mechanisms import RIGHT, SUM, SUM_UNSTATED, WRONG, noisy, private_sum
from grader import RNG, Audit, call, distribution
from grader.checks.answers.sampling import bounds, fit
from grader.checks.answers.sampling.batch import Batch
from grader.checks.answers.sampling.laws import Named, Sampled, Table
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError
from tests.checks.answers.judging import judge, status

FINDINGS = {
    "scale 20% too large": "wide",
    "scale 20% too small": "narrow",
    "Gaussian of equal variance": "shape",
    "a fixed seed": "same-draw",
    "no noise": "no-noise",
    "no clipping": "shifted",
    "truth chance 0.1 too low": "frequencies",
}


@pytest.mark.parametrize("mechanism", RIGHT, ids=lambda each: each.name)
def test_right_mechanisms_pass(mechanism):
    for seed in range(3 if mechanism.weight > 0.1 else 1):
        assert mechanisms.grade(mechanism, seed).status == "correct"


@pytest.mark.parametrize("mechanism", WRONG, ids=lambda each: each.name)
def test_wrong_mechanisms_are_caught_and_told_why(mechanism):
    for seed in range(3):
        verdict = mechanisms.grade(mechanism, seed)
        assert verdict.status == "wrong"
        assert verdict.detail["finding"] == FINDINGS.get(mechanism.name, verdict.detail["finding"])


def test_a_regrade_repeats_even_with_the_global_generators():
    wide = noisy(lambda b, rng: np.random.laplace(0, 2 * b) + random.random())
    assert judge(SUM, wide, private_sum) == judge(SUM, wide, private_sum)


def test_the_plot_sets_the_draws_beside_the_law():
    verdict = judge(SUM, noisy(lambda b, rng: rng.laplace(0, b / 3)), private_sum)
    plot = json.loads(json.dumps(verdict.detail, allow_nan=False))["plot"]
    widths = np.diff(plot["edges"])
    assert widths @ plot["observed"] == pytest.approx(1, abs=0.02)
    assert widths @ plot["expected"] == pytest.approx(1, abs=0.02)
    assert max(plot["observed"]) > 2 * max(plot["expected"])


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda *args: print(end=""), "unreadable"),
        (lambda *args: [private_sum(*args)] * 2, "unreadable"),
        (lambda *args: str(private_sum(*args)), "unreadable"),
        (noisy(lambda b, rng: rng.laplace(0, b) if rng.random() < 0.999 else math.nan), "wrong"),
        (noisy(lambda b, rng: rng.laplace(0, -b)), "error"),
    ],
)
def test_outputs_that_are_no_draws(answer, expected):
    assert status(SUM, answer, private_sum) == expected


MISTAKES = {
    "none": noisy(lambda b, rng: 0),
    "seed": noisy(lambda b, rng: mechanisms.by_inverse_cdf(b, random.Random(1))),
    "gaussian": noisy(lambda b, rng: rng.normal(0, b * 2**0.5)),
    "double": noisy(lambda b, rng: rng.laplace(0, 2 * b)),
}


@pytest.mark.parametrize(
    ("answer", "made"),
    [
        (lambda xs, h, epsilon, rng: np.float64(mechanisms.clipped(xs[::-1], h)), ["none"]),
        (noisy(lambda b, rng: mechanisms.by_inverse_cdf(b, random.Random(99))), ["seed"]),
        (noisy(lambda b, rng: random.gauss(0, b * 2**0.5)), ["gaussian"]),
        (noisy(lambda b, rng: -mechanisms.by_inverse_cdf(2 * b, rng)), ["double"]),
        (noisy(lambda b, rng: rng.laplace(0, 1.3 * b)), []),
        (lambda *args: 0.0, []),
    ],
)
def test_a_named_mistake_is_matched_by_its_distribution(answer, made):
    matched = [n for n, m in MISTAKES.items() if judge(SUM, answer, m, is_mistake=True).credit]
    assert matched == made


def test_the_solutions_own_draws_serve_as_the_law():
    assert status(SUM_UNSTATED, noisy(lambda b, rng: -rng.laplace(0, b)), private_sum) == "correct"
    wide = judge(SUM_UNSTATED, noisy(lambda b, rng: rng.laplace(0, 1.2 * b)), private_sum)
    assert wide.detail["finding"] == "wide"


def one_call(**options):
    return distribution("f", calls=lambda v, rng: [call(RNG)], **{"draws": 2000} | options)


def coin(rng, heads=0.5):
    return "heads" if rng.random() < heads else "tails"


@pytest.mark.parametrize("law", [None, lambda each, v: {"heads": 0.5, "tails": 0.5}])
def test_outputs_that_are_words(law):
    part = one_call(law=law)
    assert status(part, lambda rng: random.choice(["Heads", "Tails"]), coin) == "correct"
    biased = judge(part, lambda rng: coin(rng, 0.65), coin)
    assert "'heads' in 6" in biased.feedback
    assert biased.detail["plot"]["labels"] == ["'heads'", "'tails'"]
    assert status(part, lambda rng: str(rng.random()), coin) == "wrong"


def test_one_impossible_output_fails():
    part = one_call(law=lambda each, v: dict.fromkeys(range(1, 7), 1 / 6))
    rolls = iter([7, *[1, 2, 3, 4, 5, 6] * 400])
    verdict = judge(part, lambda rng: next(rolls), lambda rng: 1)
    assert verdict.detail["finding"] == "impossible"


@pytest.mark.parametrize(
    ("law", "right", "wrong"),
    [
        (("normal", 3, 2), lambda rng: rng.normal(3, 2), lambda rng: rng.normal(3, 4)),
        (("uniform", 2, 5), lambda rng: rng.uniform(2, 5), lambda rng: rng.uniform(2, 5.2)),
        (("exponential", 1, 3), lambda r: 1 + r.exponential(3), lambda r: r.exponential(4)),
        (stats.gamma(3), lambda rng: rng.gamma(3), lambda rng: rng.normal(3, 3**0.5)),
        (stats.poisson(4), lambda rng: rng.poisson(4), lambda rng: rng.binomial(8, 0.5)),
        (stats.poisson(40), lambda r: r.poisson(40), lambda r: r.normal(40, 40**0.5)),
        (
            dict.fromkeys(np.arange(20) / 10, 0.05),
            lambda rng: rng.integers(20) * 0.1,
            lambda rng: rng.integers(19) * 0.1,
        ),
        (None, lambda rng: rng.geometric(0.2), lambda rng: rng.geometric(0.2) - 1),
        (None, lambda rng: max(0.3, rng.normal()), lambda rng: max(0.31, rng.normal())),
    ],
)
def test_other_laws(law, right, wrong):
    part = one_call(law=law and (lambda each, v: law))
    assert status(part, right, right) == "correct"
    assert status(part, wrong, right) == "wrong"


def test_rounding_error_does_not_move_an_atom():
    def floor_at(low):
        return lambda rng: max(low, rng.normal())

    assert status(one_call(), floor_at(0.1 + 0.2), floor_at(0.3)) == "correct"


def test_vectors_need_noise_on_each_coordinate():
    centre = np.array([1.0, -2.0, 5.0])
    part = one_call(law=lambda each, v: ("normal", centre, 2), draws=500)

    def right(rng):
        return centre + 2 * rng.standard_normal(3)

    def shared(rng):
        return centre + rng.normal(0, 2)

    assert status(part, lambda rng: [random.gauss(x, 2) for x in centre], right) == "correct"
    assert judge(part, shared, right).detail["finding"] == "dependent"
    assert status(part, lambda rng: right(rng)[:2], right) == "unreadable"
    assert status(part, shared, shared, is_mistake=True) == "correct"
    assert status(part, right, shared, is_mistake=True) != "correct"
    with pytest.raises(AuthorError, match="State its law"):
        status(one_call(draws=200), right, right)


def test_a_statistic_reduces_each_output():
    part = one_call(law=lambda each, v: ("normal", 0, 1), statistic=lambda out, each, v: out["z"])

    def right(rng):
        return {"z": rng.normal()}

    assert status(part, right, right) == "correct"
    assert status(part, lambda rng: {"z": rng.normal(1)}, right) == "wrong"
    assert status(part, lambda rng: rng.normal(), right) == "unreadable"


def test_the_audit_shows_the_pair_and_the_output_set():
    verdict = judge(SUM, noisy(lambda b, rng: rng.laplace(0, b / 10)), private_sum)
    audit = verdict.detail["audit"]
    assert audit["at_least"] > math.exp(audit["epsilon"]) * audit["at_most"]
    assert all(audit[key] in verdict.feedback for key in ("called", "neighbour", "outputs"))


def test_the_audit_takes_credit_and_never_gives_it():
    def pick(records, rng):
        return records[rng.integers(len(records))]

    def part(audit):
        calls = [call(["a", "m", "z"], RNG), call(["a", "z"], RNG)]
        return distribution("f", calls=lambda v, rng: calls, draws=2000, audit=audit)

    assert status(part(None), pick, pick) == "correct"
    refuted = judge(part(Audit(neighbours=[(0, 1)], epsilon=1)), pick, pick)
    assert (refuted.credit, refuted.detail["audit"]["outputs"]) == (0, "in ['m']")
    assert status(part(Audit(neighbours=[(0, 1)], epsilon=1, delta=0.4)), pick, pick) == "correct"
    private_but_wrong = judge(SUM, noisy(lambda b, rng: rng.laplace(0, 3 * b)), private_sum)
    assert private_but_wrong.credit == 0
    assert "audit" not in private_but_wrong.detail


def test_the_bounds_are_above_the_exact_tails():
    for draws, chance in [(750, 0.5), (3000, 0.001), (50, 0.2)]:
        counts = np.arange(draws + 1)
        law = stats.binom(draws, chance)
        exact = np.where(counts > draws * chance, law.logsf(counts - 1), law.logcdf(counts))
        assert (exact <= 1e-9 - bounds.count_surprise(counts, draws, chance)).all()
    for mean in (0.8, 0.95, 1.05, 1.2):
        exact = (stats.gamma(3000).logsf if mean > 1 else stats.gamma(3000).logcdf)(3000 * mean)
        assert exact <= -bounds.mean_surprise(3000 * mean, 3000)
    chance = bounds.summed_surprise_chance(25 + 4 * math.log(2), 4)
    assert chance == pytest.approx(stats.gamma(4).sf(25))
    upper = bounds.chance_bound(30, 600, 17, upper=True)
    assert stats.binom(600, upper).cdf(30) <= math.exp(-17) < stats.binom(600, upper - 0.02).cdf(30)
    assert pytest.approx(1e-6) == bounds.FIT_BUDGET + bounds.AUDIT_BUDGET


@pytest.mark.parametrize("kind", ["stated", "sampled", "table", "sampled table", "audit"])
def test_a_budget_large_enough_to_measure_is_kept(kind, monkeypatch):
    """No simulation can see 1e-6, but the same argument must hold at 1e-6 * 200,000 = 0.2."""
    for name in ("FIT_BUDGET", "_POOLED_SPREAD", "_POOLED_SETS", "_EACH_SPREAD", "_EACH_SETS"):
        monkeypatch.setattr(fit, name, getattr(fit, name) * 200_000)
    monkeypatch.setattr("grader.checks.answers.audit.AUDIT_BUDGET", 0.2)
    rng = np.random.default_rng(5)
    audit = Audit(neighbours=[(0, 1)], epsilon=1)

    def fails():
        if kind == "audit":
            pair = [Batch("", rng.laplace(centre, 1, 200), Named("laplace")) for centre in (0, 1)]
            return bool(audit.breach([call(), call()], pair, Variant({})))
        draw = (lambda n: rng.binomial(2, 0.5, n) * 1.0) if "table" in kind else rng.standard_normal
        law = Table((0, 1, 2), np.array([0.25, 0.5, 0.25])) if "table" in kind else Named("normal")
        laws = [Sampled(draw(400)) if "sampled" in kind else law for _ in range(2)]
        return not fit.follow_their_laws([Batch("", draw(100), each) for each in laws], rng)

    assert sum(fails() for _ in range(300)) <= 0.2 * 300


@pytest.mark.parametrize(
    "law", [("laplace", 0, 0), ("cauchy", 0, 1), ("normal", math.nan, 1), {1: 0.5, 2: 0.6}, 3]
)
def test_a_law_that_is_none_is_the_authors_fault(law):
    with pytest.raises(AuthorError):
        status(one_call(law=lambda each, v: law), coin, coin)


def test_draws_of_true_and_false_are_shown_so():
    law = {True: 0.5, False: 0.5}
    part = distribution("flip", calls=lambda v, rng: [call(RNG)], law=lambda made, v: law)
    verdict = judge(part, lambda rng: True, lambda rng: rng.random() < 0.5)
    assert verdict.answer == "flip(rng) gave True, True, True, True, True, ..."
