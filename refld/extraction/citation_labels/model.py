"""A calibrated linear classifier over named binary features."""

import gzip
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from math import exp, fsum

from msgspec import Struct, json

MODEL_FILE_NAME = "citations.json.gz"


class Prediction(Struct, frozen=True):
    """A label, the probability that it is correct, and whether it is sure enough to publish."""

    label: str
    confidence: float
    is_sure: bool


class LinearModel(Struct, frozen=True):
    """Each list has one value for each of `labels`."""

    labels: list[str]
    biases: list[float]
    weights: dict[str, list[float]]
    decision_offsets: list[float]  # added to the scores to favour rare labels, for macro F1
    min_confidences: list[float]  # above 1 for a label that is never sure

    def predict_label(
        self, features: Iterable[str], log_odds: Mapping[str, float] | None = None
    ) -> Prediction:
        """Return the prediction for `features`. `log_odds` are added to their labels' scores."""
        extra_scores = [(log_odds or {}).get(label, 0.0) for label in self.labels]
        rows = filter(None, map(self.weights.get, features))
        # `fsum` does not depend on the order of `features`, which is that of a set.
        scores = [fsum(column) for column in zip(self.biases, extra_scores, *rows, strict=True)]
        index = max(range(len(scores)), key=lambda i: scores[i] + self.decision_offsets[i])
        max_score = max(scores)
        odds = [exp(score - max_score) for score in scores]
        confidence = round(odds[index] / sum(odds), 3)
        return Prediction(self.labels[index], confidence, confidence >= self.min_confidences[index])


@cache
def load_models() -> dict[str, LinearModel]:
    """Return the bundled models, under the keys "function" and "polarity"."""
    content = gzip.decompress((files("refld.models") / MODEL_FILE_NAME).read_bytes())
    return json.decode(content, type=dict[str, LinearModel])
