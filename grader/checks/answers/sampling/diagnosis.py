"""Saying what is off about draws that have already failed. Nothing here moves a mark."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checks.answers.compare.showing import show
from grader.checks.answers.sampling.batch import VAST, Batch, is_constant
from grader.checks.answers.sampling.bounds import count_surprise
from grader.checks.answers.sampling.fit import (
    by_counts,
    coordinates_move_together,
    count_misfit,
    surprises,
)
from grader.checks.answers.sampling.laws import Named, Sampled, category

# Surprises from which a fault is worth naming. A shape is judged after fitting centre and width
# to the same draws, which adds error of its own.
_CLEAR = 11.0
_CLEAR_SHAPE = 20.0
_SEED_HINT = "Draw from the generator that is passed in, and do not seed one inside the function."


@dataclass(frozen=True)
class Diagnosis:
    kind: str
    text: str
    batch: Batch
    """The input that shows it best."""


def diagnose(batches: Sequence[Batch], rng: np.random.Generator) -> Diagnosis:
    for each in batches:
        if isinstance(each.draws, np.ndarray) and (each.draws == VAST).any():
            return Diagnosis("not-finite", f"{each.called} returned NaN or infinity.", each)
        if (at := each.impossible()) is not None:
            text = f"{each.called} returned {show(each.draws[at], 60)}, which it never should."
            return Diagnosis("impossible", text, each)
    if by_counts(batches):
        return _counted(batches)
    if all(is_constant(each.draws) for each in batches):
        return _constant(batches)
    if coordinates_move_together(batches):
        text = "The coordinates move together. Each needs noise of its own, drawn separately."
        return Diagnosis("dependent", text, batches[0])
    return _varying([each.flat for each in batches], rng)


def frozen_noise(batches: Sequence[Batch]) -> bool:
    """Whether every input gets one and the same noise in units of its scale: a fixed seed."""
    if not all(isinstance(each.law, Named) and is_constant(each.draws) for each in batches):
        return False
    noise = [each.law.standardised(each.draws[0]).flat[0] for each in batches]  # type: ignore[union-attr]
    return bool(abs(noise[0]) > 1e-6 and np.allclose(noise, noise[0], rtol=1e-4))


def _counted(batches: Sequence[Batch]) -> Diagnosis:
    worst = max(batches, key=count_misfit)
    if all(len(set(map(category, each.draws))) == 1 for each in batches):
        text = f"{worst.called} gave the same value every time, so it has no randomness."
        return Diagnosis("same-draw", f"{text} {_SEED_HINT}", worst)
    counts = worst.counts
    shares = counts.observed / len(worst.draws)
    at = int((shares - counts.expected).argmax())
    text = f"{worst.called} gave {counts.labels[at]} in {shares[at]:.0%} of calls: too often."
    return Diagnosis("frequencies", text, worst)


def _constant(batches: Sequence[Batch]) -> Diagnosis:
    for each in batches:
        room = (0.04 if isinstance(each.law, Sampled) else 1e-7) * _width(each.law.quantile)
        if np.all(np.abs(each.draws[0] - each.law.quantile(0.5)) <= room):
            text = f"There is no noise: {each.called} gave the exact result every time."
            return Diagnosis("no-noise", text, each)
    text = f"{batches[0].called} gave the same draw every time. {_SEED_HINT}"
    return Diagnosis("same-draw", text, batches[0])


def _width(quantile: Any) -> Any:
    return quantile(0.9) - quantile(0.1)


def _varying(batches: Sequence[Batch], rng: np.random.Generator) -> Diagnosis:
    uniforms = [each.law.uniforms(each.draws, rng) for each in batches]
    above = np.array([(each > 0.5).sum() for each in uniforms])
    sizes = np.array([len(each) for each in uniforms])
    lean = count_surprise(above, sizes, 0.5)
    spread, sets = surprises(uniforms)
    if max(lean.max(), count_surprise(above.sum(), sizes.sum(), 0.5)) > _CLEAR:
        at = int(lean.argmax())
        side = "high" if above[at] > sizes[at] / 2 else "low"
        text = (
            f"The centre is shifted: the outputs of {batches[at].called} lie too {side}. Check "
            "the value that the noise is added to."
        )
        return Diagnosis("shifted", text, batches[at])
    at = int(np.maximum(spread, sets.max(axis=1))[:-1].argmax())
    worst = batches[at]
    ratios, refitted = zip(*(_refit(each, rng) for each in batches), strict=True)
    if abs(np.log(ratios[at])) < np.log(1.6) and (
        surprises(refitted)[1][-1].max() > _CLEAR_SHAPE or max(spread[at], spread[-1]) < _CLEAR / 2
    ):
        text = (
            f"The noise has the wrong shape: the outputs of {worst.called} are centred well, but "
            "come from another distribution than the one asked for."
        )
        return Diagnosis("shape", text, worst)
    narrow = np.abs(uniforms[at] - 0.5).mean() < 0.25
    kind, advice = ("narrow", "too little") if narrow else ("wide", "too much")
    text = (
        f"The outputs of {worst.called} are too {kind}: there is {advice} noise. Check its scale."
    )
    return Diagnosis(kind, text, worst)


def _refit(batch: Batch, rng: np.random.Generator) -> tuple[float, Any]:
    """How many times too wide the draws are, and where they fall once that is put right."""
    mine, right = _width(lambda share: np.quantile(batch.draws, share)), _width(batch.law.quantile)
    ratio = float(np.clip(mine / right if right > 0 else 1 + mine, 1e-9, 1e9))
    centre = batch.law.quantile(0.5)
    if len(np.unique(batch.draws)) < len(batch.draws) / 2:  # Rescaling would leave the lattice.
        return ratio, rng.random(len(batch.draws))
    return ratio, batch.law.uniforms(centre + (batch.draws - centre) / ratio, rng)
