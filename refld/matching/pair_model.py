"""A calibrated classifier of pairs: boosted trees, a linear model, or the sum of both.

`training/matching/fitting.py` writes the parameters. A feature matrix has one row for each pair and
one column for each of the model's feature names. NaN is a missing value.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from msgspec import Struct, json
from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]
type IndexArray = NDArray[np.intp]
type Describer = Callable[[float], str | None]
"""Returns the reason for a feature's value, such as "2 co-authors in common", or None."""

MIN_REASON_WEIGHT = 0.2  # in log-odds
_BATCH_SIZE = 512  # rows; the intermediate arrays then fit the CPU cache


class Tree(Struct, frozen=True, array_like=True):
    """A complete binary tree. The children of node `i` are `2i + 1` and `2i + 2`."""

    # The column that each inner node tests, plus the feature count if NaN goes to the right.
    columns: list[int]
    thresholds: list[float]  # a greater value goes to the right
    values: list[float]  # the mean log-odds of each node, inner nodes included


class PairModelParameters(Struct, frozen=True, omit_defaults=True):
    feature_names: tuple[str, ...]
    bias: float
    weights: tuple[float, ...] = ()  # of the linear model, in which NaN counts as 0
    trees: tuple[Tree, ...] = ()  # all of one depth, which is at most 6


class Reason(NamedTuple):
    """A feature's contribution to the log-odds of a match, and its description."""

    weight: float
    reason: str


class _LeafTable(NamedTuple):
    """The leaves that are reachable with each value of one feature, as in QuickScorer."""

    column: int
    thresholds: FloatArray  # sorted, and ending in infinity, after which NaN sorts
    masks: NDArray[np.unsignedinteger]  # a bit for each leaf, by a value's rank and by tree


class PairModel:
    """A row's result does not depend on the other rows of the matrix."""

    def __init__(self, parameters: PairModelParameters) -> None:
        trees = parameters.trees
        self.feature_names = parameters.feature_names
        self._bias = parameters.bias
        self._weights = np.array(parameters.weights or [0.0] * len(self.feature_names))
        node_count = len(trees[0].values) if trees else 1
        self._inner_count = node_count // 2
        shape = len(trees), self._inner_count
        columns = np.array([tree.columns for tree in trees], np.intp).reshape(shape)
        thresholds = np.array([tree.thresholds for tree in trees]).reshape(shape)
        is_nan_right, self._columns = np.divmod(columns, len(self.feature_names))
        self._values = np.array([tree.values for tree in trees]).reshape(len(trees), node_count)
        self._first_leaves = np.arange(len(trees)) * node_count + self._inner_count
        self._mask_type = np.min_scalar_type((2 << self._inner_count) - 1)
        self._tables = [
            self._build_table(column, thresholds, is_nan_right > 0)
            for column in sorted(set(self._columns.ravel().tolist()))
        ]

    def compute_log_odds(self, features: FloatArray) -> FloatArray:
        """Return the log-odds that each row of `features` is a match."""
        log_odds = np.empty(len(features))
        for start in range(0, len(features), _BATCH_SIZE):
            batch = np.ascontiguousarray(features[start : start + _BATCH_SIZE])
            tree_sums = self._values.take(self._first_leaves + self._find_leaves(batch)).sum(axis=1)
            linear_sums = np.where(np.isnan(batch), 0, batch * self._weights).sum(axis=1)
            log_odds[start : start + _BATCH_SIZE] = self._bias + tree_sums + linear_sums
        return log_odds

    def compute_probabilities(self, features: FloatArray) -> FloatArray:
        """Return the probability that each row of `features` is a match."""
        return 0.5 + 0.5 * np.tanh(self.compute_log_odds(features) / 2)

    def compute_contributions(self, row: FloatArray) -> FloatArray:
        """Return each feature's share of the difference between `row`'s log-odds and the mean."""
        contributions: FloatArray = np.nan_to_num(row) * self._weights
        # Numbered from 1, the parent of a node is half its number.
        leaves = self._find_leaves(row[None]).astype(np.intp) + self._inner_count + 1
        paths = (leaves >> np.arange(self._inner_count.bit_length(), -1, -1)[:, None]) - 1
        trees = np.arange(len(self._values))
        differences = np.diff(self._values[trees, paths], axis=0)
        np.add.at(contributions, self._columns[trees, paths[:-1]], differences)
        return contributions

    def list_reasons(self, row: FloatArray, describers: Mapping[str, Describer]) -> list[Reason]:
        """Return the reasons for and against the pair in `row`, the strongest first.

        `describers` is keyed by feature name. A feature without a describer or a value gives no
        reason, and features with the same description give one.
        """
        weights: dict[str, float] = {}
        contributions = self.compute_contributions(row)
        for name, value, weight in zip(self.feature_names, row, contributions, strict=True):
            if name in describers and not np.isnan(value) and (text := describers[name](value)):
                weights[text] = weights.get(text, 0.0) + float(weight)
        reasons = [Reason(round(weight, 1), text) for text, weight in weights.items()]
        reasons.sort(key=lambda each: -abs(each.weight))
        return [each for each in reasons if abs(each.weight) >= MIN_REASON_WEIGHT]

    def _find_leaves(self, features: FloatArray) -> NDArray[np.uint8]:
        """Return the leaf that each row reaches in each tree: the first that no test excludes."""
        masks = ~np.zeros((len(features), len(self._values)), self._mask_type)
        for column, thresholds, table in self._tables:
            masks &= table.take(thresholds.searchsorted(features[:, column]), axis=0)
        # The index of the lowest set bit is the number of zeros below it.
        leaves: NDArray[np.uint8] = np.bitwise_count(~masks & (masks - 1))
        return leaves

    def _build_table(
        self, column: int, thresholds: FloatArray, is_nan_right: NDArray[np.bool]
    ) -> _LeafTable:
        """Return the table for `column`, whose last row is for NaN.

        A value that goes to the right of a node excludes the leaves under its left child.
        """
        trees, nodes = (self._columns == column).nonzero()
        node_masks = ~_list_left_leaves(self._inner_count).astype(self._mask_type)[nodes]
        values = np.array([*sorted(set(thresholds[trees, nodes].tolist())), np.inf])
        masks = ~np.zeros((len(values) + 1, len(self._values)), self._mask_type)
        ranks = values.searchsorted(thresholds[trees, nodes], "right")
        np.bitwise_and.at(masks, (ranks, trees), node_masks)
        masks[:-1] = np.bitwise_and.accumulate(masks[:-1])
        selection = is_nan_right[trees, nodes]
        np.bitwise_and.at(masks[-1], trees[selection], node_masks[selection])
        return _LeafTable(column, values, masks)


@cache
def _list_left_leaves(inner_count: int) -> NDArray[np.uint64]:
    """Return, for each inner node of a complete tree, a bit for each leaf under its left child."""
    masks = [0] * inner_count + [1 << leaf for leaf in range(inner_count + 1)]
    for node in reversed(range(inner_count)):
        masks[node] = masks[2 * node + 1] | masks[2 * node + 2]
    return np.array(masks[1::2], np.uint64)


def load_pair_model(name: str, feature_names: Sequence[str]) -> PairModel:
    """Return the model in `models/{name}.json`, which is read once.

    Raises `ValueError` if it was trained on other features than `feature_names`.
    """
    model = _read_pair_model(name)
    if model.feature_names != tuple(feature_names):
        raise ValueError(f"models/{name}.json has features {model.feature_names}; train it again")
    return model


@cache
def _read_pair_model(name: str) -> PairModel:
    content = (files("refld.models") / f"{name}.json").read_bytes()
    return PairModel(json.decode(content, type=PairModelParameters))
