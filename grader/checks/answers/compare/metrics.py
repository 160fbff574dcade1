"""Scoring a model's predictions against the held-out labels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True)
class Metric:
    word: str
    score: Callable[[Any, Any], float]
    """Of the true labels and the predictions, each a flat array."""
    takes: Literal["labels", "numbers", "chances", "anything"]
    lower_is_better: bool = False


def _recalls(truth: Any, predicted: Any) -> float:
    return float(np.mean([np.mean(predicted[truth == each] == each) for each in set(truth)]))


def _f1(truth: Any, predicted: Any) -> float:
    """Of the class 1 or True where the classes are those two, and otherwise the mean over all."""
    classes = [1] if set(truth) == {0, 1} else list(set(truth))
    pairs = [(truth == each, predicted == each) for each in classes]
    return float(np.mean([2 * (a & b).sum() / (a.sum() + b.sum()) for a, b in pairs]))


def _auc(truth: Any, chances: Any) -> float:
    """How often a row of the second class is ranked above one of the first. A tie is a half."""
    if len(set(truth)) != 2:
        raise ValueError("auc needs held-out labels of exactly two classes")
    is_second = truth == max(truth)
    others = np.sort(chances[~is_second])
    below = [np.searchsorted(others, chances[is_second], side) for side in ("left", "right")]
    return float(np.mean(below) / len(others))


def _squared(truth: Any, predicted: Any) -> float:
    return float(np.mean((truth - predicted) ** 2))


METRICS = {
    "accuracy": Metric("accuracy", lambda y, p: float(np.mean(y == p)), "labels"),
    "balanced_accuracy": Metric("balanced accuracy", _recalls, "labels"),
    "f1": Metric("F1 score", _f1, "labels"),
    "auc": Metric("area under the ROC curve", _auc, "chances"),
    "r2": Metric("R²", lambda y, p: 1 - _squared(y, p) / float(np.var(y)), "numbers"),
    "rmse": Metric("root mean squared error", lambda y, p: _squared(y, p) ** 0.5, "numbers", True),
    "mae": Metric("mean absolute error", lambda y, p: float(np.abs(y - p).mean()), "numbers", True),
}
