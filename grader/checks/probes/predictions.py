"""The probe that asks a fitted model about new rows. It never holds their labels."""

import sys
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from grader.checks.probes.observation import Observation, Outcome
from grader.checks.probes.observe import describe, is_out_of_memory
from grader.checks.probes.probe import Probe
from grader.checks.probes.value_kinds import Opaque, TooLarge
from grader.checks.probes.values import plain


@dataclass(frozen=True)
class Predict(Probe):
    """Gives one outcome, or for what is no model only a value that says what it is."""

    features: Any
    chances: bool = False
    """Whether to ask for the chance of the second class, in place of a label."""

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        if isinstance(target, type):
            return Observation("ok", Opaque("class"))
        names = ("predict_proba", "decision_function", "predict") if self.chances else ("predict",)
        ask = next((getattr(target, name) for name in names if hasattr(target, name)), target)
        if not callable(ask):
            return Observation("ok", Opaque(type(target).__name__[:100]))
        if ask is target and hasattr(target, "state_dict") and "torch" in sys.modules:
            ask = partial(_through_network, target)
        try:
            predictions = plain(ask(self._features_for(target)))
        except TooLarge:
            raise
        except Exception as error:
            if is_out_of_memory(error):
                raise
            return Observation("ok", outcomes=(Outcome(raised=describe(error)),))
        if predictions is Ellipsis:
            return Observation("blank")
        return Observation("ok", outcomes=(Outcome(predictions),))

    def _features_for(self, model: Any) -> Any:
        """A model that was fitted on some of the columns, or in another order, gets just those."""
        features, known = deepcopy(self.features), getattr(model, "feature_names_in_", None)
        if isinstance(known, np.ndarray) and set(known) <= set(getattr(features, "columns", ())):
            return features[list(known)]
        return features

    def preview(self, expected: Observation) -> list[str]:
        return [f"{self.name} is scored on {len(self.features):,} held-out rows"]


def _through_network(network: Any, features: Any) -> Any:
    """A PyTorch module takes a tensor, and drops out at random unless it is told not to."""
    torch, was_training = sys.modules["torch"], network.training
    dtype = next((each.dtype for each in network.parameters()), torch.float32)
    try:
        with torch.no_grad():
            return network.eval()(torch.tensor(np.asarray(features, float), dtype=dtype)).numpy()
    finally:
        network.train(was_training)
