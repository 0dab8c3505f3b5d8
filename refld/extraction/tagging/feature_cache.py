"""A cache of the features of substrings, which makes a string only for one that it lacks."""

import os
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from refld.extraction.tagging.types import IntArray

type KeyArray = NDArray[np.uint64]

_KEY_MODULUS = 1 << 64


class SubstringHasher:
    """Computes 64-bit polynomial hashes with a random base, so no two words collide reliably."""

    def __init__(self) -> None:
        base = int.from_bytes(os.urandom(8)) & ~7 | 5  # such a base has the longest period
        self._bases = np.array([[base], [pow(base, -1, _KEY_MODULUS)]], np.uint64)
        self._powers = self._bases

    def hash_substrings(
        self, code_points: NDArray[np.uint32], *ranges: tuple[IntArray, IntArray]
    ) -> list[KeyArray]:
        """Return the keys of `code_points[start:end]` for each pair of offsets in `ranges`."""
        if self._powers.shape[1] < len(code_points):
            self._powers = self._bases.repeat(len(code_points), 1).cumprod(1, np.uint64)
        powers, inverse_powers = self._powers[:, : len(code_points)]
        sums = (code_points + 1) * powers
        sums.cumsum(out=sums)
        return [
            (sums[ends - 1] - sums[starts - 1]) * inverse_powers[starts - 1] + 1
            for starts, ends in ranges
        ]


class FeatureCache:
    """A direct-mapped cache with `2 ** slot_bit_count` rows of `width` features."""

    def __init__(
        self,
        compute_features: Callable[[list[str]], list[IntArray]],
        width: int,
        slot_bit_count: int,
    ) -> None:
        self._compute_features, self._shift = compute_features, 64 - slot_bit_count
        self._keys = np.zeros(1 << slot_bit_count, np.uint64)
        self._rows = np.empty((1 << slot_bit_count, width), np.int32)

    def get_columns(self, text: str, starts: IntArray, ends: IntArray, keys: KeyArray) -> IntArray:
        """Return the feature columns of each `text[start:end]`, whose hash is in `keys`."""
        slots = (keys >> self._shift).astype(np.intp)
        rows = self._rows.take(slots, axis=0)
        misses = (self._keys[slots] != keys).nonzero()[0]
        if len(misses):
            _, first_misses, new_indexes = np.unique(
                keys[misses], return_index=True, return_inverse=True
            )
            new = misses[first_misses]
            offsets = zip(starts[new].tolist(), ends[new].tolist(), strict=True)
            new_rows = np.array(self._compute_features([text[i:j] for i, j in offsets])).T
            rows[misses] = new_rows[new_indexes]
            self._keys[slots[new]] = keys[new]
            # Of the keys that share a slot, one has been stored.
            stored = new[self._keys[slots[new]] == keys[new]]
            self._rows[slots[stored]] = rows[stored]
        return rows.T
