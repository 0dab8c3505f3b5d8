from itertools import combinations
from random import Random

import numpy as np
import pytest

from refld.matching.resolver import (
    VETO,
    Constraints,
    ScoredPair,
    list_candidate_pairs,
    resolve_mentions,
)

CHAIN = {(0, 1): 0.9, (1, 2): 0.8}


def resolve_scores(scores, constraints=None, mention_count=3, **options):
    def score_pairs(first, second):
        return np.array([scores[pair] for pair in zip(first, second, strict=True)])

    return resolve_mentions(mention_count, list(scores), score_pairs, 0.5, constraints, **options)


@pytest.mark.parametrize(
    ("linkage", "expected"),
    [("average", [0, 0, 2]), ("scored-average", [0, 0, 0]), ("single", [0, 0, 0])],
)
def test_resolve_mentions_applies_linkage_to_unscored_pairs(linkage, expected):
    assert resolve_scores(CHAIN, linkage=linkage).labels == expected


@pytest.mark.parametrize(
    ("scores", "constraints", "expected"),
    [
        (CHAIN | {(0, 2): VETO}, Constraints(), [0, 0, 2]),
        (CHAIN, Constraints(cannot_link=[[0, 2]]), [0, 0, 2]),
        (CHAIN, Constraints(can_merge=lambda one, other: 0 not in one + other), [0, 1, 1]),
        ({(0, 2): VETO}, Constraints(must_link=[[0, 2]]), [0, 1, 0]),
        ({}, Constraints(must_link=[[1, 2], [0, 1]], cannot_link=[[0, 2]]), [0, 1, 1]),
    ],
)
def test_resolve_mentions_honours_constraints(scores, constraints, expected):
    assert resolve_scores(scores, constraints, linkage="single").labels == expected


def test_resolve_mentions_reports_near_matches():
    assert resolve_scores(CHAIN, min_near_probability=0.3).near_matches == [ScoredPair(0.4, 0, 2)]


@pytest.mark.parametrize("seed", range(20))
def test_resolve_mentions_equals_naive_average_linkage(seed):
    random = Random(seed)
    scores = {pair: random.random() for pair in combinations(range(12), 2)}

    def compute_mean(pair):
        return np.mean([scores[min(a, b), max(a, b)] for a in pair[0] for b in pair[1]])

    clusters = [[index] for index in range(12)]
    while len(clusters) > 1:
        best = max(combinations(clusters, 2), key=compute_mean)
        if compute_mean(best) < 0.5:
            break
        clusters = [each for each in clusters if each not in best] + [best[0] + best[1]]
    expected = [next(min(each) for each in clusters if index in each) for index in range(12)]
    assert resolve_scores(scores, mention_count=12).labels == expected


def test_list_candidate_pairs_is_linear_in_block_size():
    first, _ = list_candidate_pairs([range(1000), [1, 0]], max_neighbour_count=2)
    assert len(first) == 999 + 998
