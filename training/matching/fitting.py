"""Fits pair models with scikit-learn, and exports them for `refld.matching.pair_model`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec import json
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from refld.matching.pair_model import FloatArray, PairModel, PairModelParameters, Tree

MODEL_DIRECTORY = Path(__file__).parents[2] / "models"
_DECIMAL_COUNT = 4
_MAX_THRESHOLD = 1e30  # JSON has no infinity


def fit_boosted_trees(
    features: FloatArray,
    labels: FloatArray,
    feature_names: Sequence[str],
    *,
    sample_weights: FloatArray | None = None,
    monotonic_signs: Mapping[str, int] | None = None,
    tree_count: int = 100,
    depth: int = 4,
    learning_rate: float = 0.1,
    min_leaf_size: int = 40,
) -> PairModelParameters:
    """Fit gradient-boosted trees. `depth` is at most 6.

    `monotonic_signs` has 1 for a feature that may only raise the probability, and -1 for one that
    may only lower it.
    """
    classifier = HistGradientBoostingClassifier(
        max_iter=tree_count,
        max_depth=depth,
        max_leaf_nodes=None,
        learning_rate=learning_rate,
        min_samples_leaf=min_leaf_size,
        l2_regularization=1.0,
        monotonic_cst=[(monotonic_signs or {}).get(name, 0) for name in feature_names],
        early_stopping=False,
        random_state=0,
    ).fit(features, labels, sample_weight=sample_weights)
    # scikit-learn has no public interface to the fitted trees.
    trees = [
        _export_tree(tree.nodes, depth, len(feature_names)) for (tree,) in classifier._predictors
    ]
    bias = round(classifier._baseline_prediction.item(), _DECIMAL_COUNT)
    return PairModelParameters(tuple(feature_names), bias, trees=tuple(trees))


def fit_logistic_regression(
    features: FloatArray,
    labels: FloatArray,
    feature_names: Sequence[str],
    *,
    penalty: float = 1.0,
) -> PairModelParameters:
    """Fit a linear model, in which NaN counts as 0."""
    classifier = LogisticRegression(alpha=penalty, max_iter=1000)
    classifier.fit(np.nan_to_num(features), labels)
    bias = round(classifier.intercept_.item(), _DECIMAL_COUNT)
    return PairModelParameters(
        tuple(feature_names), bias, tuple(_round_values(classifier.coef_[0]))
    )


def calibrate_model(
    parameters: PairModelParameters,
    features: FloatArray,
    labels: FloatArray,
    sample_weights: FloatArray | None = None,
) -> PairModelParameters:
    """Return `parameters` after Platt scaling on pairs that they were not fitted on."""
    log_odds = PairModel(parameters).compute_log_odds(features)
    scaling = LogisticRegression().fit(log_odds[:, None], labels, sample_weight=sample_weights)
    scale = scaling.coef_.item()
    return PairModelParameters(
        parameters.feature_names,
        round(parameters.bias * scale + scaling.intercept_.item(), _DECIMAL_COUNT),
        tuple(_round_values(np.array(parameters.weights) * scale)),
        tuple(
            Tree(tree.columns, tree.thresholds, _round_values(np.array(tree.values) * scale))
            for tree in parameters.trees
        ),
    )


def compute_calibration_error(probabilities: FloatArray, labels: FloatArray) -> float:
    """Return the expected calibration error over ten bins of equal width."""
    bins = np.minimum((probabilities * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, probabilities - labels)).sum() / len(labels))


def write_model(parameters: PairModelParameters, name: str) -> None:
    """Write `models/{name}.json`."""
    (MODEL_DIRECTORY / f"{name}.json").write_bytes(json.encode(parameters) + b"\n")


def _export_tree(nodes: np.ndarray, depth: int, feature_count: int) -> Tree:
    """Return `nodes` as a complete tree. A leaf above `depth` is repeated in its descendants."""
    inner_count = 2**depth - 1
    columns, thresholds = [0] * inner_count, [0.0] * inner_count
    values = np.zeros(2 * inner_count + 1)

    def export_node(source: int, target: int) -> float:
        node = nodes[source]
        if target >= inner_count:
            values[target] = node["value"]
            return values[target]
        children = [source, source] if node["is_leaf"] else [node["left"], node["right"]]
        if not node["is_leaf"]:
            offset = 0 if node["missing_go_to_left"] else feature_count
            columns[target] = int(node["feature_idx"]) + offset
            thresholds[target] = min(float(node["num_threshold"]), _MAX_THRESHOLD)
        child_values = [export_node(child, 2 * target + 1 + i) for i, child in enumerate(children)]
        values[target] = np.average(child_values, weights=nodes["count"][children])
        return values[target]

    export_node(0, 0)
    return Tree(columns, thresholds, _round_values(values))


def _round_values(values: FloatArray) -> list[float]:
    return values.round(_DECIMAL_COUNT).tolist()
