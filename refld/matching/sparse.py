"""Sparse matrices and graphs as NumPy arrays, for operations on many rows or pairs at once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from refld.matching.pair_model import FloatArray, IndexArray

_LOW_BIT_COUNT = 32
_SENTINEL_CODE = np.iinfo(np.intp).max
_SUM_SCALE = 2.0**16


class Entries(NamedTuple):
    """The non-zero cells of some rows, in the order of those rows and then by column."""

    row_positions: IndexArray  # of each cell's row, among the requested rows
    columns: IndexArray
    values: IndexArray


class SparseMatrix:
    """A matrix of positive integers to which rows can be appended.

    The values that are given for one cell are added; with `keeps_first`, the first is kept.
    """

    def __init__(self, row_count: int, entries: Entries, *, keeps_first: bool = False) -> None:
        self._keeps_first = keeps_first
        # Sorted pairs of row and column. The sentinel keeps the result of a search in bounds.
        self._codes = np.array([_SENTINEL_CODE])
        self._values, self._starts = np.zeros(1, np.intp), np.zeros(1, np.intp)
        self.sizes = np.empty(0, np.intp)  # the number of cells of each row
        self.append_rows(row_count, entries)

    def append_rows(self, row_count: int, entries: Entries) -> None:
        """Append `row_count` rows, which `entries.row_positions` number from 0."""
        codes = encode_pairs(entries.row_positions, entries.columns)
        order = codes.argsort(kind="stable")
        starts = find_run_starts(codes := codes[order])
        values = entries.values[order]
        values = values[starts] if self._keeps_first else np.add.reduceat(values, starts)
        sizes = np.bincount((codes := codes[starts]) >> _LOW_BIT_COUNT, minlength=row_count)
        codes += len(self.sizes) << _LOW_BIT_COUNT
        self._codes = np.concatenate([self._codes[:-1], codes, self._codes[-1:]])
        self._values = np.concatenate([self._values[:-1], values, self._values[-1:]])
        self._starts = np.concatenate([self._starts, self._starts[-1] + sizes.cumsum()])
        self.sizes = np.concatenate([self.sizes, sizes])

    def list_entries(self, rows: IndexArray) -> Entries:
        """Return the cells of `rows`, which may repeat."""
        row_positions, positions = expand_ranges(self._starts[rows], self.sizes[rows])
        return Entries(
            row_positions, decode_pairs(self._codes[positions])[1], self._values[positions]
        )

    def get_values(self, rows: IndexArray, columns: IndexArray) -> IndexArray:
        """Return the value of the cell at each of `rows` and `columns`, or 0."""
        positions = self._codes.searchsorted(codes := encode_pairs(rows, columns))
        return np.where(self._codes[positions] == codes, self._values[positions], 0)

    def intersect_rows(self, first: IndexArray, second: IndexArray) -> tuple[Entries, IndexArray]:
        """Return the cells that each pair of rows shares: the first's, and the second's values.

        Only the shorter row of a pair is read.
        """
        is_swapped = self.sizes[first] > self.sizes[second]
        short, long = np.where(is_swapped, [second, first], [first, second])
        row_positions, columns, values = self.list_entries(short)
        other_values = self.get_values(long[row_positions], columns)
        shared = other_values.nonzero()
        row_positions, both = (
            row_positions[shared],
            np.array([values[shared], other_values[shared]]),
        )
        values, other_values = np.where(is_swapped[row_positions], both[::-1], both)
        return Entries(row_positions, columns[shared], values), other_values

    def count_shared_columns(self, first: IndexArray, second: IndexArray) -> IndexArray:
        """Return the number of columns in which both rows of each pair have a value."""
        return np.bincount(
            self.intersect_rows(first, second)[0].row_positions, minlength=len(first)
        )


def list_group_entries(groups: Sequence[Sequence[int]]) -> Entries:
    """Return a row for each of `groups`, with 1 in the column of each of its members."""
    row_positions = np.arange(len(groups)).repeat(list(map(len, groups)))
    columns = np.fromiter(chain.from_iterable(groups), np.intp, len(row_positions))
    return Entries(row_positions, columns, np.ones_like(row_positions))


def encode_values[Value: Hashable](values: Iterable[Value]) -> tuple[list[Value], IndexArray]:
    """Return the distinct `values`, and the index of each of `values` among them."""
    indices: dict[Value, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(indices.__getitem__, values), np.intp)
    return list(indices), codes


def list_term_entries[Value: Hashable, Term: Hashable](
    values: Iterable[Value], extract_terms: Callable[[Value], Sequence[Term]]
) -> tuple[Entries, list[Term]]:
    """Return a row with 1 for each term of each of `values`, and the term of each column.

    `extract_terms` is called once for each distinct value.
    """
    distinct_values, value_indices = encode_values(values)
    term_lists = list(map(extract_terms, distinct_values))
    terms, columns = encode_values(chain.from_iterable(term_lists))
    sizes = np.fromiter(map(len, term_lists), np.intp, len(term_lists))
    starts = sizes.cumsum() - sizes
    row_positions, positions = expand_ranges(starts[value_indices], sizes[value_indices])
    return Entries(row_positions, columns[positions], np.ones_like(row_positions)), terms


def encode_pairs(first: IndexArray, second: IndexArray) -> IndexArray:
    """Return one integer for each pair. The integers sort as the pairs do."""
    return first << _LOW_BIT_COUNT | second


def decode_pairs(codes: IndexArray) -> tuple[IndexArray, IndexArray]:
    """Return the arguments of `encode_pairs` that gave `codes`."""
    return codes >> _LOW_BIT_COUNT, codes & (1 << _LOW_BIT_COUNT) - 1


def expand_ranges(starts: IndexArray, sizes: IndexArray) -> tuple[IndexArray, IndexArray]:
    """Return, for each integer in the given ranges, the index of its range and the integer."""
    range_indices = np.arange(len(sizes)).repeat(sizes)
    shifts = starts + sizes - sizes.cumsum()  # from a position in the result to its integer
    return range_indices, np.arange(len(range_indices)) + shifts[range_indices]


def find_run_starts(values: IndexArray) -> IndexArray:
    """Return the index of the first element of each run of equal `values`."""
    is_start = np.ones(len(values), bool)
    is_start[1:] = values[1:] != values[:-1]
    return is_start.nonzero()[0]


def pair_neighbours(
    groups: IndexArray, members: IndexArray, max_neighbour_count: int
) -> tuple[IndexArray, IndexArray]:
    """Pair each of `members` with at most `max_neighbour_count` that follow it in its group.

    `groups` has the group of each member, and is sorted.
    """
    next_positions = np.arange(1, len(groups) + 1)
    counts = groups.searchsorted(groups, "right") - next_positions
    first, second = expand_ranges(next_positions, np.minimum(counts, max_neighbour_count))
    return members[first], members[second]


def remove_duplicate_pairs(first: IndexArray, second: IndexArray) -> tuple[IndexArray, IndexArray]:
    """Return the distinct ordered pairs of an element of `first` and one of `second`, sorted."""
    codes = encode_pairs(first, second)
    codes.sort()
    return decode_pairs(codes[find_run_starts(codes)])


def list_distinct_pairs(first: IndexArray, second: IndexArray) -> tuple[IndexArray, IndexArray]:
    """Return the lower and the higher of each distinct pair of different indices, sorted."""
    lower, higher = remove_duplicate_pairs(np.minimum(first, second), np.maximum(first, second))
    is_different = lower != higher
    return lower[is_different], higher[is_different]


def label_components(node_count: int, first: IndexArray, second: IndexArray) -> IndexArray:
    """Return the lowest node in each node's component, given edges from `first` to `second`."""
    labels = np.arange(node_count)
    while len(first):
        # Attach each root to its lowest neighbour, compress the paths, and drop the inner edges.
        np.minimum.at(labels, np.maximum(first, second), np.minimum(first, second))
        while ((roots := labels[labels]) != labels).any():
            labels = roots
        is_crossing = (first := labels[first]) != (second := labels[second])
        first, second = first[is_crossing], second[is_crossing]
    return labels


def sum_groups(groups: IndexArray, values: FloatArray, group_count: int) -> FloatArray:
    """Return the sum of the `values` in each group. As with `math.fsum`, order does not matter.

    The high and the low bits are added separately, and both sums are exact for values from 0.1
    whose total is below 2 ** 37.
    """
    high = np.floor(values * _SUM_SCALE) / _SUM_SCALE
    sums = np.bincount(groups, high, group_count) + np.bincount(groups, values - high, group_count)
    return sums.astype(float, copy=False)
