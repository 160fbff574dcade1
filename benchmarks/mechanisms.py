"""How often `distribution` fails right mechanisms, and how often it catches wrong ones.

    python -m benchmarks.mechanisms [--right 10000] [--wrong 1000] [--jobs 2]

Every grading draws new inputs and a new seed, really calls the mechanism once for each draw, and
runs the part's verdict with its audit. `--right` gradings are shared between the right mechanisms;
each wrong one gets `--wrong`. Exits 1 on a missed goal.
"""

import argparse
import math
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grader.checks.answers.audit import Audit
from grader.checks.answers.distribution import distribution
from grader.checks.probes.observe import observe
from grader.checks.probes.spec import RNG, Call, call
from grader.checks.questions.answer_type import Case, Verdict
from grader.checks.questions.model import Part
from grader.checks.questions.variant import Variant
from grader.sandbox.job import Limits

MOST_LAPLACE_CALLS = 3_000
LEAST_CAUGHT = 0.999


def sum_calls(v: Variant, rng: np.random.Generator) -> list[Call]:
    """Two neighbours, then values beyond the bounds at an ε far from 1 on either side."""
    h = float(rng.integers(5, 200))
    values = (rng.uniform(0.1, 0.6, 3) * h).round(1).tolist()
    epsilon = round(rng.uniform(0.5, 1.5), 2)
    return [
        call(values, h, epsilon, RNG),
        call([*values, h], h, epsilon, RNG),
        call([values[0], 9 * h], h, round(rng.uniform(0.1, 0.3), 2), RNG),
        call([*values, 2 * h, -h / 2], h, round(rng.uniform(3, 8), 2), RNG),
    ]


def sum_law(each: Call, v: Variant) -> tuple[str, float, float]:
    values, h, epsilon, _ = each.args
    return "laplace", clipped(values, h), h / epsilon


def respond_calls(v: Variant, rng: np.random.Generator) -> list[Call]:
    chances = round(rng.uniform(0.2, 0.5), 2), round(rng.uniform(0.6, 0.85), 2)
    return [call(truth, p, RNG) for p in chances for truth in (True, False)]


def respond_law(each: Call, v: Variant) -> dict[bool, float]:
    truth, p, _ = each.args
    yes = p * truth + (1 - p) / 2
    return {True: yes, False: 1 - yes}


SUM = distribution(
    "private_sum",
    calls=sum_calls,
    law=sum_law,
    audit=Audit(neighbours=[(0, 1)], epsilon=lambda each, v: each.args[2]),
)
RESPOND = distribution(
    "respond",
    calls=respond_calls,
    law=respond_law,
    audit=Audit(
        neighbours=[(0, 1), (2, 3)],
        epsilon=lambda each, v: math.log((1 + each.args[1]) / (1 - each.args[1])),
    ),
)
SUM_UNSTATED = distribution("private_sum", calls=sum_calls)


def clipped(values: list[float], h: float) -> float:
    total = 0.0
    for x in values:
        total += h if x > h else x if x > 0 else 0.0
    return total


def noisy(noise: Callable[[float, Any], float]) -> Callable[..., float]:
    """The clipped sum plus `noise(the right scale, rng)`."""
    return lambda values, h, epsilon, rng: clipped(values, h) + noise(h / epsilon, rng)


def private_sum(values: Any, h: float, epsilon: float, rng: Any) -> Any:
    return rng.laplace(clipped(values, h), h / epsilon)


def with_numpy(values: Any, h: float, epsilon: float, rng: Any) -> Any:
    return np.clip(values, 0, h).sum() + rng.laplace(0, h / epsilon)


def with_pandas(values: Any, h: float, epsilon: float, rng: Any) -> Any:
    return pd.Series(values).clip(0, h).sum() + rng.laplace(scale=h / epsilon)


def by_inverse_cdf(scale: float, rng: Any) -> float:
    u = rng.random() - 0.5
    return -scale * math.copysign(1, u) * math.log(1 - 2 * abs(u))


def respond(truth: bool, p: float, rng: Any) -> bool:
    return truth if rng.random() < p else rng.random() < 0.5


@dataclass(frozen=True)
class Mechanism:
    name: str
    part: Part
    function: Callable[..., Any]
    weight: float = 1
    """Its share of the right gradings; the slow ones get fewer."""


RIGHT = [
    Mechanism("Generator.laplace", SUM, private_sum),
    Mechanism("numpy clip and sum", SUM, with_numpy, 0.3),
    Mechanism("pandas", SUM, with_pandas, 0.02),
    Mechanism("inverse CDF", SUM, noisy(by_inverse_cdf)),
    Mechanism("two exponentials", SUM, noisy(lambda b, r: r.exponential(b) - r.exponential(b))),
    Mechanism("global np.random", SUM, noisy(lambda b, r: np.random.laplace(0, b))),
    Mechanism(
        "stdlib random, with a sign",
        SUM,
        noisy(lambda b, r: random.choice((-b, b)) * random.expovariate(1)),
    ),
    Mechanism(
        "normal scale mixture",
        SUM,
        noisy(lambda b, r: r.normal(0, b * math.sqrt(2 * r.exponential()))),
    ),
    Mechanism("one-element array", SUM, noisy(lambda b, r: r.laplace(0, b, size=1)), 0.1),
    Mechanism("rounded to 4 decimals", SUM, lambda *args: round(private_sum(*args), 4)),
    Mechanism("two coins", RESPOND, respond, 0.5),
    Mechanism("one flip", RESPOND, lambda t, p, r: t ^ (r.random() < (1 - p) / 2), 0.5),
    Mechanism(
        "binomial, as 0 or 1", RESPOND, lambda t, p, r: r.binomial(1, p * t + (1 - p) / 2), 0.3
    ),
    Mechanism("no stated law", SUM_UNSTATED, noisy(by_inverse_cdf), 0.1),
]

WRONG = [
    Mechanism("scale 20% too large", SUM, noisy(lambda b, r: r.laplace(0, 1.2 * b))),
    Mechanism("scale 20% too small", SUM, noisy(lambda b, r: r.laplace(0, 0.8 * b))),
    Mechanism("Gaussian of equal variance", SUM, noisy(lambda b, r: r.normal(0, b * 2**0.5))),
    Mechanism("Gaussian with sd = scale", SUM, noisy(lambda b, r: r.normal(0, b))),
    Mechanism(
        "uniform of equal variance", SUM, noisy(lambda b, r: b * 24**0.5 * (r.random() - 0.5))
    ),
    Mechanism("one-sided noise", SUM, noisy(lambda b, r: r.exponential(b))),
    Mechanism("noise cut at 3 scales", SUM, noisy(lambda b, r: b * max(-3, min(3, r.laplace())))),
    Mechanism("centre off by half a scale", SUM, noisy(lambda b, r: r.laplace(b / 2, b))),
    Mechanism("no noise", SUM, noisy(lambda b, r: 0.0)),
    Mechanism("a fixed seed", SUM, noisy(lambda b, r: by_inverse_cdf(b, random.Random(42)))),
    Mechanism("no clipping", SUM, lambda xs, h, e, r: r.laplace(sum(xs), h / e)),
    Mechanism(
        "no lower clip", SUM, lambda xs, h, e, r: r.laplace(sum(min(x, h) for x in xs), h / e)
    ),
    Mechanism("scale ε/Δ", SUM, lambda xs, h, e, r: r.laplace(clipped(xs, h), e / h)),
    Mechanism("ε ignored", SUM, lambda xs, h, e, r: r.laplace(clipped(xs, h), h)),
    Mechanism(
        "bound from the data", SUM, lambda xs, h, e, r: r.laplace(clipped(xs, h), max(xs) / e)
    ),
    Mechanism(
        "noise on every record",
        SUM,
        lambda xs, h, e, r: clipped(xs, h) + sum(r.laplace(0, h / e) for _ in xs),
    ),
    Mechanism("truth chance 0.1 too high", RESPOND, lambda t, p, r: respond(t, p + 0.1, r)),
    Mechanism("truth chance 0.1 too low", RESPOND, lambda t, p, r: respond(t, p - 0.1, r)),
    Mechanism("lies in place of a coin", RESPOND, lambda t, p, r: t if r.random() < p else not t),
]


def grade(mechanism: Mechanism, seed: int) -> Verdict:
    kind, name, variant = mechanism.part.type, mechanism.part.name, Variant({})
    probe = kind.probe(name, variant, np.random.default_rng([seed, *mechanism.name.encode()]))
    solution = {"private_sum": private_sum, "respond": respond}
    expected = observe(kind.reference_probe(probe, False), solution)
    return kind.verdict(observe(probe, {name: mechanism.function}), Case(probe, expected, variant))


def tally(task: tuple[int, int]) -> tuple[Counter[str], float, float]:
    """The findings over so many gradings of one mechanism, and its mean calls and seconds."""
    position, gradings = task
    started, calls, findings = time.process_time(), 0, Counter[str]()
    for seed in range(gradings):
        verdict = grade([*RIGHT, *WRONG][position], seed)
        calls += verdict.detail["draws"]
        findings[verdict.detail.get("finding", "audit") if not verdict.credit else "passed"] += 1
    return findings, calls / gradings, (time.process_time() - started) / gradings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--right", type=int, default=10_000)
    parser.add_argument("--wrong", type=int, default=1_000)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    weights = sum(each.weight for each in RIGHT)
    sizes = [math.ceil(options.right * each.weight / weights) for each in RIGHT]
    sizes += [options.wrong] * len(WRONG)
    missed, false_failures = [], 0
    print(f"{'mechanism':36}{'gradings':>9}{'failed':>8}{'calls':>8}{'ms each':>9}  findings")
    with ProcessPoolExecutor(options.jobs) as pool:
        results = pool.map(tally, enumerate(sizes))
        for each, size, (found, calls, seconds) in zip(
            [*RIGHT, *WRONG], sizes, results, strict=True
        ):
            failed = size - found.pop("passed", 0)
            findings = ", ".join(f"{kind} {count}" for kind, count in found.most_common())
            label = f"{'right' if each in RIGHT else 'wrong'}: {each.name}"
            print(
                f"{label:36}{size:9}{failed:8}{calls:8.0f}{seconds * 1e3:9.1f}  {findings}",
                flush=True,
            )
            if each in WRONG and failed < LEAST_CAUGHT * size:
                missed.append(f"{each.name} was caught only {failed} times in {size}")
            if each in RIGHT:
                false_failures += failed
                if each.part is SUM and calls > MOST_LAPLACE_CALLS:
                    missed.append(f"{each.name} took {calls:.0f} calls")
                if seconds > Limits().part_seconds:
                    missed.append(f"{each.name} took {seconds:.1f} s, over the default limit")
    print(f"\nFalse failures: {false_failures} in {sum(sizes[: len(RIGHT)]):,} gradings")
    for problem in missed:
        print(f"MISSED: {problem}")
    return int(bool(missed or false_failures))


if __name__ == "__main__":
    sys.exit(main())
