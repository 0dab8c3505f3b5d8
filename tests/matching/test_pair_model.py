import numpy as np
import pytest

from refld.matching.pair_model import PairModel, PairModelParameters, Reason, Tree

FEATURE_NAMES = ("coauthors", "years")
# More than 0.5 co-authors add 2. Otherwise, a gap of more than 10 years, or none, subtracts 3.
TREE = Tree([0, 3, 0], [0.5, 10.0, 0.0], [0.0, -1.0, 2.0, 0.0, -3.0, 2.0, 2.0])
MODEL = PairModel(PairModelParameters(FEATURE_NAMES, 0.5, (0.25, 0.0), (TREE,)))


@pytest.fixture
def fitting():
    pytest.importorskip("sklearn")
    return pytest.importorskip("training.matching.fitting")


def generate_pairs(seed):
    random = np.random.default_rng(seed)
    features = random.normal(size=(4000, 2))
    probabilities = 1 / (1 + np.exp(features[:, 1] - 2 * features[:, 0]))
    is_missing = random.random(4000) < 0.2
    features[is_missing, 1], probabilities[is_missing] = np.nan, 0.9
    return features, (random.random(4000) < probabilities).astype(float), probabilities


def test_compute_log_odds_sums_bias_weights_and_trees():
    features = np.array([[2, 30], [0, 3], [0, 30], [np.nan, np.nan]] * 200)
    assert MODEL.compute_log_odds(features).tolist() == [3.0, 0.5, -2.5, -2.5] * 200


@pytest.mark.parametrize("depth", [1, 4, 6])
def test_compute_log_odds_equals_tree_traversal(depth):
    random, inner_count = np.random.default_rng(depth), 2**depth - 1
    trees = tuple(
        Tree(*(random.integers(4, size=size).tolist() for size in sizes))
        for sizes in [(inner_count, inner_count, 2 * inner_count + 1)] * 10
    )
    features = random.choice([-1, 0, 1, 1.5, 2, 3, 4, np.nan], size=(100, 2))

    def get_leaf_value(tree, row):
        node = 0
        while node < inner_count:
            value, is_nan_right = row[tree.columns[node] % 2], tree.columns[node] >= 2
            node = (
                2 * node + 1 + (is_nan_right if np.isnan(value) else value > tree.thresholds[node])
            )
        return tree.values[node]

    model = PairModel(PairModelParameters(FEATURE_NAMES, 0.0, trees=trees))
    expected = [sum(get_leaf_value(tree, row) for tree in trees) for row in features]
    assert model.compute_log_odds(features).tolist() == expected


def test_list_reasons_puts_strongest_first():
    describers = {"coauthors": "{:.0f} co-authors".format, "years": "{:.0f} years apart".format}
    assert MODEL.list_reasons(np.array([0.0, 30.0]), describers) == [
        Reason(-2.0, "30 years apart"),
        Reason(-1.0, "0 co-authors"),
    ]


def test_fit_boosted_trees_recovers_probabilities_with_missing_values(fitting):
    parameters = fitting.fit_boosted_trees(*generate_pairs(0)[:2], FEATURE_NAMES, tree_count=30)
    parameters = fitting.calibrate_model(parameters, *generate_pairs(1)[:2])
    features, labels, expected = generate_pairs(2)
    actual = PairModel(parameters).compute_probabilities(features)
    assert np.abs(actual - expected).mean() < 0.06
    assert fitting.compute_calibration_error(actual, labels) < 0.03


def test_fit_logistic_regression_recovers_weights(fitting):
    features, labels, _ = generate_pairs(0)
    rows = ~np.isnan(features[:, 1])
    parameters = fitting.fit_logistic_regression(features[rows], labels[rows], FEATURE_NAMES)
    assert parameters.weights == pytest.approx((2, -1), abs=0.2)
    assert PairModel(parameters).compute_probabilities(np.array([[3.0, 0.0]]))[0] > 0.99
