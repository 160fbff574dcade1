"""A student's draws beside the expected law, as JSON for the feedback page."""

from typing import Any

import numpy as np

from grader.checks.answers.sampling.batch import Batch

_BINS = 31
_BARS = 30


def counted_plot(batch: Batch) -> dict[str, Any]:
    counts = batch.counts
    shown = np.sort(np.argsort(-counts.chances, kind="stable")[:_BARS])
    return {
        "title": batch.called,
        "axis": "output",
        "labels": [counts.labels[at] for at in shown],
        "edges": list(range(len(shown) + 1)),
        "observed": _rounded(counts.observed[shown] / len(batch.draws)),
        "expected": _rounded(counts.expected[shown]),
    }


def density_plot(batch: Batch) -> dict[str, Any]:
    flat = batch.flat
    rising = np.sort(flat.draws)
    outliers = len(rising) // 100
    low = min(rising[outliers], flat.law.quantile(0.005))
    high = max(rising[-1 - outliers], flat.law.quantile(0.995))
    margin = max(0.02 * (high - low), 1e-9 * abs(high), 1e-12 if high > low else 0.5)
    edges = np.linspace(low - margin, high + margin, _BINS + 1)
    width = edges[1] - edges[0]
    observed = np.diff(np.searchsorted(rising, edges, side="right")) / len(rising)
    return {
        "title": batch.called,
        "axis": "output" if flat is batch else "noise, in units of its scale",
        "edges": edges.tolist(),
        "observed": _rounded(observed / width),
        "expected": _rounded(np.diff(flat.law.cdf(edges)) / width),
    }


def _rounded(values: Any) -> list[float]:
    return [float(f"{value:.4g}") for value in values.tolist()]
