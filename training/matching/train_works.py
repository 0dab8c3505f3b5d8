"""Rebuilds the models of the work matcher: `python -m training.matching.train_works DATA`."""

import sys
from pathlib import Path
from random import Random

import numpy as np

from refld.matching.match_record import MatchRecord
from refld.matching.pair_model import FloatArray, PairModel, PairModelParameters
from refld.matching.scorer import collect_evidence
from refld.matching.work_model import FEATURE_NAMES, SUPPORTING_FEATURES, get_model_name
from training.matching import fitting
from training.matching.work_pairs import MATCH, WorkPair, generate_pairs

PAIR_COUNT = 50_000
# Wrong candidates of each kind for one match. They are rarer in use than among the pairs.
PRIOR_ODDS = {"other_work": 0.12, "similar_title": 0.008, "other_version": 0.002}
_HELD_OUT_SHARE = 0.2


def build_features(pairs: list[WorkPair]) -> tuple[FloatArray, np.ndarray, FloatArray]:
    """Return the features, labels and sample weights of the `pairs` that no rule decides."""
    all_labels = [pair.label for pair in pairs]
    weights = {
        label: odds * all_labels.count(MATCH) / all_labels.count(label)
        for label, odds in {MATCH: 1.0, **PRIOR_ODDS}.items()
    }
    rows, labels = [], []
    for label, cited, cited_text, candidate, candidate_text in pairs:
        evidence, veto, identity = collect_evidence(
            MatchRecord(cited, cited_text), MatchRecord(candidate, candidate_text)
        )
        if not (veto or identity):
            values = {item.feature: item.value for item in evidence}
            rows.append([values.get(name, 0.0) for name in FEATURE_NAMES])
            labels.append(label)
    return np.array(rows), np.array(labels), np.array([weights[label] for label in labels])


def fit_signed_model(features: FloatArray, is_match: FloatArray) -> PairModelParameters:
    """Fit a logistic regression without the features whose weight would have the wrong sign."""
    signs = np.where(np.isin(FEATURE_NAMES, SUPPORTING_FEATURES), 1, -1)
    while True:
        parameters = fitting.fit_logistic_regression(features, is_match, FEATURE_NAMES)
        is_wrong = np.array(parameters.weights) * signs < 0
        if not is_wrong.any():
            return parameters
        features = features * ~is_wrong


def train_models(pairs: list[WorkPair]) -> None:
    """Fit, calibrate and write the models. Print the calibration error on unused pairs."""
    features, labels, weights = build_features(pairs)
    is_match, position = labels == MATCH, np.linspace(0, 1, len(labels))
    is_test = position > 1 - _HELD_OUT_SHARE / 2
    is_calibration = (position > 1 - _HELD_OUT_SHARE) & ~is_test
    odds_against = np.zeros(is_test.sum())
    for alternative in PRIOR_ODDS:
        is_used = is_match | (labels == alternative)
        rows = is_used & ~is_calibration & ~is_test
        parameters = fit_signed_model(features[rows], is_match[rows])
        # The pairs are fitted as generated. Only the calibration applies the prior odds.
        rows = is_used & is_calibration
        parameters = fitting.calibrate_model(
            parameters, features[rows], is_match[rows], weights[rows] / weights[rows].min()
        )
        fitting.write_model(parameters, get_model_name(alternative))
        odds_against += np.exp(-PairModel(parameters).compute_log_odds(features[is_test]))
    test_weights = weights[is_test] / weights[is_test].sum()
    sample = np.random.default_rng(0).choice(len(test_weights), 100_000, p=test_weights)
    error = fitting.compute_calibration_error(
        1 / (1 + odds_against[sample]), is_match[is_test][sample]
    )
    print(f"{len(labels):,} pairs without a veto; expected calibration error {error:.4f}")


if __name__ == "__main__":
    train_models(generate_pairs(Path(sys.argv[1]), PAIR_COUNT, Random(0)))
