"""The features of pairs of person profiles, computed for all pairs at once."""

from functools import lru_cache
from math import nan
from typing import NamedTuple

import numpy as np

from refld.matching.pair_model import FloatArray, IndexArray
from refld.matching.person_frequencies import (
    estimate_namesake_count,
    get_family_count,
    get_first_name_count,
)
from refld.matching.person_names import compare_person_names
from refld.matching.person_profiles import (
    Spellings,
    are_spellings_compatible,
    has_identifier_conflict,
)
from refld.matching.person_table import ProfileTable, TermVectors
from refld.matching.sparse import decode_pairs, encode_pairs, sum_groups

_MIN_SPELLED_COAUTHOR_WEIGHT = 3.0
_SELF_CITATION_NAMESAKE_COUNT = 10  # at which a self-citation has half its weight
_NAME_FEATURE_COUNT = 9  # the first fields of `PersonFeatures`


class PersonFeatures(NamedTuple):
    family_similarity: float
    given_similarity: float
    same_middle_count: float
    extra_middle_count: float
    spelled_side_count: float
    family_frequency: float
    namesake_frequency: float
    first_name_frequency: float
    full_name_frequency: float
    coauthor_count: float
    coauthor_weight: float
    coauthor_share: float
    coauthor_weight_per_pair: float
    coauthor_weight_per_work: float
    coauthor_conflict_count: float
    min_team_size: float
    max_team_size: float
    topic_similarity: float
    topic_weight: float
    venue_similarity: float
    same_venue: float
    year_gap: float
    min_mention_count: float
    max_mention_count: float
    block_size: float
    block_team_count: float
    block_share: float
    rival_name_count: float
    rival_name_share: float
    rival_initials_count: float
    # The model is not trained on these two.
    same_affiliation: float
    self_citation: float


def compute_features(
    table: ProfileTable, first: IndexArray, second: IndexArray
) -> tuple[IndexArray, FloatArray]:
    """Return the indices of the pairs that can be one person, and their `PersonFeatures` as rows.

    `first` and `second` are rows of `table`.
    """
    indices, name_features, first_names = _compare_names(table, first, second)
    pair = np.array([first[indices], second[indices]])
    (first, second), counts = pair, table.mention_counts[pair]
    team_sizes = table.team_size_sums[pair] / counts
    year_gaps = table.first_years[pair] - table.last_years[pair[::-1]]
    topic_similarities = _compute_cosines(table.topics, first, second)
    topic_norms = table.topics.norms[pair]
    statistics, groups = table.statistics, table.name_groups[pair]
    # Of the two name groups of a pair, the one with more mentions.
    groups = np.where(np.greater_equal(*statistics.mention_counts[groups]), *groups)
    own_counts = statistics.first_name_counts.get_values(groups, first_names)
    namesake_counts = name_features[:, PersonFeatures._fields.index("namesake_frequency")]
    columns = [
        *name_features.T,
        *_compare_coauthors(table, first, second),
        team_sizes.min(axis=0),
        team_sizes.max(axis=0),
        topic_similarities,
        # The product of the titles' mean vectors.
        topic_similarities * topic_norms[0] * topic_norms[1] / counts.prod(axis=0),
        _compute_cosines(table.venue_words, first, second),
        table.venues.count_shared_columns(first, second) > 0,
        np.maximum(year_gaps.max(axis=0), 0),
        counts.min(axis=0),
        counts.max(axis=0),
        statistics.mention_counts[groups],
        statistics.team_counts[groups],
        counts.sum(axis=0) / statistics.mention_counts[groups],
        statistics.distinct_first_name_counts[groups] - (own_counts > 0),
        1 - _divide(own_counts, statistics.spelled_counts[groups] * (own_counts > 0)),
        statistics.variant_counts[groups],
        table.affiliations.count_shared_columns(first, second) > 0,
        # A Y. Wang often cites another.
        (table.self_citations.count_shared_columns(first, second) > 0)
        / (1 + namesake_counts / _SELF_CITATION_NAMESAKE_COUNT),
    ]
    return indices, np.array(columns, float).T


def _compare_names(
    table: ProfileTable, first: IndexArray, second: IndexArray
) -> tuple[IndexArray, FloatArray, IndexArray]:
    """Return the indices of the pairs without a veto, their name features and first names' ids.

    Each distinct pair of spellings is compared once.
    """
    codes = encode_pairs(table.spelling_ids[first], table.spelling_ids[second])
    codes, inverse = np.unique(codes, return_inverse=True)
    sides = (map(table.spellings.__getitem__, side.tolist()) for side in decode_pairs(codes))
    results = list(map(_compare_spellings, *sides, strict=True))
    is_allowed = np.array([result is not None for result in results], bool)
    positions = (is_allowed.cumsum() - 1)[inverse]
    is_allowed = is_allowed[inverse]
    for index in np.flatnonzero(table.has_identifiers[first] & table.has_identifiers[second]):
        identifiers = table.identifiers[first[index]], table.identifiers[second[index]]
        is_allowed[index] &= not has_identifier_conflict(*identifiers)
    allowed_results = list(filter(None, results))
    features = np.array([values for values, _ in allowed_results], float)
    first_names = np.array([table.first_name_ids[name] for _, name in allowed_results], np.intp)
    positions = positions[is_allowed]
    features = features.reshape(-1, _NAME_FEATURE_COUNT)
    return is_allowed.nonzero()[0], features[positions], first_names[positions]


@lru_cache(maxsize=1 << 14)
def _compare_spellings(first: Spellings, second: Spellings) -> tuple[tuple[float, ...], str] | None:
    """Return the name features and the fuller first name, or None if the names contradict."""
    name, other_name = first[0], second[0]
    comparison = compare_person_names(name, other_name)
    if not comparison or (len(first + second) > 2 and not are_spellings_compatible(first, second)):
        return None
    fullest = name if (name.first_name, name) > (other_name.first_name, other_name) else other_name
    family_count = get_family_count(fullest)
    first_name_count = get_first_name_count(fullest) if fullest.first_name else nan
    features = (
        *comparison,
        bool(name.first_name) + bool(other_name.first_name),
        family_count,
        estimate_namesake_count(fullest.key),
        first_name_count,
        first_name_count * family_count,
    )
    return features, fullest.first_name


def _compare_coauthors(
    table: ProfileTable, first: IndexArray, second: IndexArray
) -> list[FloatArray | IndexArray]:
    """Return the features from `coauthor_count` to `coauthor_conflict_count`."""
    (pairs, keys, counts), other_counts = table.coauthors.intersect_rows(first, second)
    names = table.coauthor_first_names.get_values(first[pairs], keys)
    other_names = table.coauthor_first_names.get_values(second[pairs], keys)
    is_spelled = (names > 0) & (other_names > 0)
    is_conflict = is_spelled & (names != other_names)
    sides = (
        map(table.first_names.__getitem__, side[is_conflict].tolist())
        for side in (names, other_names)
    )
    is_conflict[is_conflict.nonzero()] = [
        not (name.startswith(other) or other.startswith(name))
        for name, other in zip(*sides, strict=True)
    ]
    weights = np.maximum(table.coauthor_weights[keys], is_spelled * _MIN_SPELLED_COAUTHOR_WEIGHT)
    weights[is_conflict] = 0
    pair_count, sizes = len(first), table.coauthors.sizes
    min_sizes = np.minimum(sizes[first], sizes[second])
    # A profile without co-authors makes the ratios missing.
    mention_counts = table.mention_counts[[first, second]] * (min_sizes > 0)
    shared_counts = np.bincount(pairs[~is_conflict], minlength=pair_count)
    pair_weights = sum_groups(pairs, weights * counts * other_counts, pair_count)
    work_weights = sum_groups(pairs, weights * np.minimum(counts, other_counts), pair_count)
    return [
        shared_counts,
        sum_groups(pairs, weights, pair_count),
        _divide(shared_counts, min_sizes),
        _divide(pair_weights, mention_counts.prod(axis=0)),
        _divide(work_weights, mention_counts.min(axis=0)),
        np.bincount(pairs[is_conflict], minlength=pair_count),
    ]


def _compute_cosines(vectors: TermVectors, first: IndexArray, second: IndexArray) -> FloatArray:
    (pairs, terms, counts), other_counts = vectors.intersect_rows(first, second)
    weights = vectors.weights[terms]
    products = sum_groups(pairs, (weights * counts) * (weights * other_counts), len(first))
    return _divide(products, vectors.norms[first] * vectors.norms[second])


def _divide(dividends: FloatArray | IndexArray, divisors: FloatArray | IndexArray) -> FloatArray:
    """Return the quotients, with NaN where the divisor is 0."""
    quotients: FloatArray = dividends / np.where(divisors, divisors, nan)
    return quotients
