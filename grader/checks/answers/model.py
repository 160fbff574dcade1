"""A fitted model, scored on held-out rows. Only their features go to the student's code."""

import hashlib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from grader.checks.answers.compare.metrics import METRICS, Metric
from grader.checks.answers.compare.reading import (
    as_floats,
    as_items,
    hashable,
    is_frame,
    is_series,
    kind_of,
    scalar,
)
from grader.checks.answers.compare.showing import show
from grader.checks.answers.compare.tolerance import Tolerance
from grader.checks.probes.observation import Observation
from grader.checks.probes.predictions import Predict
from grader.checks.probes.probe import Probe
from grader.checks.probes.values import dumps
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

if TYPE_CHECKING:
    from numpy.random import Generator

Steps = Mapping[float, float | Callable[[Variant], float]]
"""For each share of the points, the score that earns it."""

_LOOKS_LIKE = "a fitted model with a predict method, or a function of the rows"
_ROUNDING = 1e-12


class _Unreadable(Exception):
    """Its text is the feedback."""


@dataclass(frozen=True)
class Model(AnswerType):
    name: str
    held_out: Callable[[Variant], tuple[Any, Any]]
    metric: Metric
    steps: Steps
    partial_credits: tuple[float, ...] = ()

    def probe(self, name: str, variant: Variant, rng: "Generator") -> Probe:
        return Predict(name, self._rows(variant)[0], self.metric.takes == "chances")

    def form(self, variant: Variant) -> Form:
        test = "(hasattr(x, 'predict') or callable(x)) and not isinstance(x, type)"
        return Form(_LOOKS_LIKE, test)

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        truth, needed = self._rows(case.variant)[1], self._needed(case.variant)
        bound = "at most" if self.metric.lower_is_better else "at least"
        expected = f"{self.metric.word} of {bound} {needed[1]:g}"
        if seen.outcomes and (failure := seen.outcomes[0].raised):
            told = (
                f"Given {len(truth):,} new rows, in the form of the training data, it raised "
                f"{str(failure).rstrip('.')}. Fit the model, and put any preparation of the rows "
                "inside it."
            )
            return Verdict("error", 0.0, told, f"raised {failure}", expected, failure)
        try:
            got = self._predictions(seen, truth)
        except _Unreadable as error:
            answer = show(seen.outcomes[0].value if seen.outcomes else seen.value)
            return Verdict("unreadable", 0.0, str(error), answer, expected)
        if case.is_mistake:
            is_same = self._agrees(got, case.expected, truth)
            return Verdict("correct", 1.0) if is_same else Verdict("wrong")
        with np.errstate(all="ignore"):
            score = self.metric.score(truth, got)
        sign = -1 if self.metric.lower_is_better else 1
        reached = (step for step, bar in needed.items() if sign * (score - bar) >= -_ROUNDING)
        credit = float(max(reached, default=0))
        answer = f"{self.metric.word} of {score:.4g} on {len(truth):,} held-out rows"
        if credit == 1:
            return Verdict("correct", 1.0, "", answer, expected)
        told = f"Its {self.metric.word} on rows that it has not seen is {score:.4g}, which earns "
        told += "only part of the marks." if credit else "no marks."
        if len(got) > 1 and all(each == got[0] for each in got):
            told += " It predicts the same for every row."
        return Verdict("partial" if credit else "wrong", credit, told, answer, expected)

    def _needed(self, variant: Variant) -> dict[float, float]:
        needed = {c: float(bar(variant) if callable(bar) else bar) for c, bar in self.steps.items()}
        bars = [needed[credit] for credit in sorted(needed)]
        if bars != sorted(bars, reverse=self.metric.lower_is_better):
            raise AuthorError(f"{self.name}: in steps, more credit must need a better score.")
        return needed

    def _rows(self, variant: Variant) -> tuple[Any, Any]:
        """The features and labels, shuffled, and with no index: either may follow the labels."""
        pair = self.held_out(variant)
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise AuthorError(f"{self.name}: held_out must return (features, labels).")
        features, labels = pair[0], list(map(scalar, as_items(pair[1]) or ()))
        if not labels or len(labels) != len(features) or not all(map(np.isscalar, labels)):
            raise AuthorError(f"{self.name}: held_out must give one label for each row.")
        if any(label != label for label in labels):
            raise AuthorError(f"{self.name}: a held-out label is NaN. Drop that row.")
        for title, column in features.items() if is_frame(features) else ():
            if column.tolist() == labels:
                raise AuthorError(
                    f"{self.name}: the held-out column {title!r} holds the labels, which would "
                    "reach the student's code. Drop it from the features."
                )
        # Seeded by the labels, which the student's code cannot know.
        seed = int.from_bytes(hashlib.sha256(dumps(labels).encode()).digest())
        order = np.random.default_rng(seed).permutation(len(labels))
        if is_frame(features) or is_series(features):
            features = features.iloc[order].reset_index(drop=True)
        elif isinstance(features, np.ndarray):
            features = features[order]
        else:
            features = [features[at] for at in order]
        is_text = any(isinstance(label, str) for label in labels)
        return features, np.array(labels, dtype=object if is_text else float)[order]

    def _predictions(self, seen: Observation, truth: Any) -> Any:
        if not seen.outcomes:
            raise _Unreadable(f"It should be {_LOOKS_LIKE}, not {kind_of(seen.value)}.")
        value, takes = seen.outcomes[0].value, self.metric.takes
        items = None if isinstance(value, set | frozenset) else as_items(value)
        if items is None or len(items) != len(truth):
            gave = kind_of(value) if items is None else f"{len(items):,}"
            raise _Unreadable(f"It should give one prediction for each row, and gives {gave}.")
        if truth.dtype == object and takes != "chances":
            cells = [hashable(x[0] if isinstance(x, list | tuple) and x else x) for x in items]
            if takes == "labels" and not any(isinstance(cell, str) for cell in cells):
                raise _Unreadable("It should predict labels spelt as in the training data.")
            return np.fromiter((x if isinstance(x, str) else None for x in cells), dtype=object)
        numbers = as_floats(value)
        if numbers is not None and numbers.ndim == 2 and numbers.shape[1] > 1:
            numbers = self._from_class_scores(numbers, truth)
        if numbers is None or numbers.size != len(truth):
            raise _Unreadable("It should predict one number for each row.")
        numbers = numbers.ravel()
        if not np.isfinite(numbers).all():
            raise _Unreadable("Some of its predictions are NaN or infinite.")
        if takes == "labels" and not (truth % 1).any() and (numbers % 1).any():
            raise _Unreadable("It should predict a class for each row, and gives fractions.")
        return numbers

    def _from_class_scores(self, scores: Any, truth: Any) -> Any:
        """A network, or `predict_proba`, gives a column for each class."""
        takes, classes = self.metric.takes, scores.shape[1]
        if not np.isfinite(scores).all():
            return scores
        if takes == "chances" and classes == 2:
            are_chances = np.allclose(scores.sum(axis=1), 1)
            return scores[:, 1] if are_chances else scores[:, 1] - scores[:, 0]
        is_numbered = takes == "labels" and set(truth) <= set(range(classes))
        return scores.argmax(axis=1).astype(float) if is_numbered else scores

    def _agrees(self, got: Any, other: Observation, truth: Any) -> bool:
        try:
            theirs = self._predictions(other, truth)
        except _Unreadable:
            return False
        same = got == theirs if got.dtype == object else Tolerance().each_close(got, theirs)
        return bool(same.all())


def model(
    name: str,
    *,
    held_out: Callable[[Variant], tuple[Any, Any]],
    steps: Steps,
    metric: str | Callable[[Any, Any], float] = "accuracy",
    **options: Unpack[PartOptions],
) -> Part:
    """A model whose score on `held_out(v)` earns the highest of the `steps` that it reaches."""
    if not callable(held_out):
        raise AuthorError(f"{name}: write held_out=lambda v: (features, labels).")
    if not callable(metric) and metric not in METRICS:
        raise AuthorError(f"{name}: metric is a function, or one of {', '.join(METRICS)}.")
    if not (isinstance(steps, Mapping) and 1 in steps and all(map(_is_step, steps.items()))):
        raise AuthorError(
            f"{name}: steps gives the score that each share of the points needs, up to 1, "
            "as in steps={0.5: 0.8, 1: 0.9}."
        )
    scoring = Metric("score", metric, "anything") if callable(metric) else METRICS[metric]
    kind = Model(name, held_out, scoring, dict(steps))
    return Part(name, replace(kind, partial_credits=tuple(sorted(set(steps) - {1}))), **options)


def _is_step(step: tuple[Any, Any]) -> bool:
    credit, bar = step
    is_score = callable(bar) or (isinstance(bar, int | float) and math.isfinite(bar))
    return isinstance(credit, int | float) and 0 < credit <= 1 and is_score


EXAMPLE = Example(
    """\
import numpy as np

SIZES = np.linspace(0, 40, 41)
model(
    'price_model',
    held_out=lambda v: (SIZES, 17 + 3 * SIZES + np.sin(SIZES)),
    metric='rmse',
    steps={0.5: 7.5, 1: 1.25},
)""",
    "price_model = np.poly1d(np.polyfit(sizes, prices, 1))",
    right=[
        "price_model = np.polynomial.Polynomial.fit(sizes, prices, 1)",
        "def price_model(new):\n    return [17 + 3 * size for size in new]",
        "class Line:\n"
        "    def predict(self, new):\n"
        "        return np.c_[new, new**0] @ np.polyfit(sizes, prices, 1)[:, None]\n"
        "price_model = Line()",
    ],
    partial=["price_model = lambda new: np.interp(new, sizes, prices)"],
    wrong=[
        "price_model = lambda new: np.full(len(new), prices.mean())",
        "price_model = np.poly1d(np.polyfit(prices, sizes, 1))",
        "price_model = lambda new: new * prices.sum() / sizes.sum()",
    ],
    unreadable=["price_model = np.polyfit(sizes, prices, 1)", "price_model = lambda new: prices"],
    given="import numpy as np\n\n"
    "sizes, prices = np.array([4, 11, 23, 35]), np.array([29.4, 49.5, 86.3, 121.9])",
)
