"""Tests of the array operations on sparse matrices and graphs, against plain Python."""

import random
from itertools import combinations
from math import fsum

import numpy as np
import pytest

from refld.matching.sparse import (
    Entries,
    SparseMatrix,
    label_components,
    list_distinct_pairs,
    list_term_entries,
    pair_neighbours,
    sum_groups,
)
from refld.util.union_find import UnionFind, group_indices


def make_entries(*cells):
    return Entries(*np.array(cells, np.intp).reshape(-1, 3).T)


def list_rows(*arrays):
    return list(zip(*(array.tolist() for array in arrays), strict=True))


@pytest.mark.parametrize(("keeps_first", "expected"), [(False, 7), (True, 5)])
def test_sparse_matrix_reduces_values_of_one_cell(keeps_first, expected):
    matrix = SparseMatrix(2, make_entries((1, 3, 5), (0, 9, 1), (1, 3, 2)), keeps_first=keeps_first)
    values = matrix.get_values(np.array([1, 1, 0]), np.array([3, 9, 9]))
    assert values.tolist() == [expected, 0, 1]


def test_sparse_matrix_lists_appended_and_empty_rows():
    matrix = SparseMatrix(0, make_entries())
    matrix.append_rows(2, make_entries((0, 4, 1)))
    matrix.append_rows(2, make_entries((1, 8, 3), (1, 2, 6)))
    assert matrix.sizes.tolist() == [1, 0, 0, 2]
    entries = matrix.list_entries(np.array([3, 1, 0, 0]))
    assert list_rows(*entries) == [(0, 2, 6), (0, 8, 3), (2, 4, 1), (3, 4, 1)]


def test_intersect_rows_returns_values_in_order_of_arguments():
    matrix = SparseMatrix(2, make_entries((0, 1, 5), (0, 2, 6), (1, 2, 7)))
    entries, other_values = matrix.intersect_rows(np.array([0, 1]), np.array([1, 0]))
    assert list_rows(*entries, other_values) == [(0, 2, 6, 7), (1, 2, 7, 6)]


@pytest.mark.parametrize("seed", range(3))
def test_count_shared_columns_equals_set_intersection(seed):
    rng = random.Random(seed)
    words = ["".join(rng.sample("abcdefgh", rng.randrange(6))) for _ in range(15)] * 2
    matrix = SparseMatrix(len(words), list_term_entries(words, list)[0])
    first, second = np.array(list(combinations(range(len(words)), 2))).T
    expected = [len(set(one) & set(other)) for one, other in combinations(words, 2)]
    assert any(expected)
    assert matrix.count_shared_columns(first, second).tolist() == expected


def test_pair_neighbours_stays_within_group_and_distance():
    pairs = pair_neighbours(np.array([0, 0, 0, 0, 2, 5, 5]), np.array([4, 3, 2, 1, 9, 2, 3]), 2)
    assert list_rows(*pairs) == [(4, 3), (4, 2), (3, 2), (3, 1), (2, 1), (2, 3)]
    assert list_rows(*list_distinct_pairs(*pairs)) == [(1, 2), (1, 3), (2, 3), (2, 4), (3, 4)]


@pytest.mark.parametrize("seed", range(5))
def test_label_components_equals_union_find(seed):
    edges = np.random.default_rng(seed).integers(200, size=(60 * (seed + 1), 2))
    components = UnionFind(200)
    components.merge_groups(edges.tolist())
    expected = {i: group[0] for group in group_indices(components.list_roots()) for i in group}
    assert dict(enumerate(label_components(200, *edges.T).tolist())) == expected


def test_sum_groups_equals_fsum():
    rng = np.random.default_rng(0)
    groups, values = rng.integers(20, size=2_000), 10 ** rng.uniform(-1, 6, 2_000)
    expected = [fsum(values[groups == group]) for group in range(21)]
    assert sum_groups(groups, values, 21).tolist() == expected
