"""Array operations on the concatenated tokens of several references."""

import numpy as np

from refld.extraction.tagging.types import BoolArray, IntArray


class TokenBatch:
    """A batch of references of `lengths` tokens. No operation crosses a reference boundary.

    The last axis of each array has one element per token.
    """

    def __init__(self, lengths: IntArray) -> None:
        self.lengths = lengths
        ends = lengths.cumsum()
        self.first_indexes, self.last_indexes = ends - lengths, ends - 1
        self.token_indexes = np.arange(ends[-1])
        self.first_index_by_token, self.last_index_by_token = (
            self.first_indexes.repeat(lengths),
            self.last_indexes.repeat(lengths),
        )

    def get_previous_values(self, values: IntArray) -> IntArray:
        """Return `values` shifted right by one token, with 0 at each first token."""
        shifted = np.empty_like(values)
        shifted[..., 1:] = values[..., :-1]
        shifted[..., self.first_indexes] = 0
        return shifted

    def get_next_values(self, values: IntArray) -> IntArray:
        """Return `values` shifted left by one token, with 0 at each last token."""
        shifted = np.empty_like(values)
        shifted[..., :-1] = values[..., 1:]
        shifted[..., self.last_indexes] = 0
        return shifted

    def fill_values_forward(self, values: IntArray) -> IntArray:
        """Return the nearest non-zero element of `values` at or before each token."""
        indexes: IntArray = np.maximum.accumulate(
            np.where(values, self.token_indexes, self.first_index_by_token)
        )
        return values.take(indexes)

    def fill_values_backward(self, values: IntArray) -> IntArray:
        """Return the nearest non-zero element of `values` at or after each token."""
        indexes = np.minimum.accumulate(
            np.where(values, self.token_indexes, self.last_index_by_token)[::-1]
        )
        return values.take(indexes[::-1])

    def compute_cumulative_sums(self, values: IntArray | BoolArray) -> IntArray:
        """Return the inclusive cumulative sums of `values` within each reference."""
        sums: IntArray = values.cumsum(axis=-1, dtype=np.int32)
        offsets = sums.take(self.first_indexes, axis=-1) - values.take(self.first_indexes, axis=-1)
        sums -= offsets.repeat(self.lengths, axis=-1)
        return sums

    def count_flags(self, flags: BoolArray) -> IntArray:
        """Count `flags` up to each token, inclusive (at index 0), and after it (at index 1)."""
        counts = self.compute_cumulative_sums(flags)
        totals = counts.take(self.last_indexes, axis=-1).repeat(self.lengths, axis=-1)
        return np.array([counts, totals - counts])
