"""Gazetteer membership of words, stored by hash so that it loads without parsing."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from refld.extraction.tagging.hashing import HashArray, encode_code_points, hash_code_points

GAZETTEER_NAMES = (
    *("given-names", "family-names", "places", "common-words", "journal-words", "publishers"),
    *("months", "venue-types", "organisations", "proceedings", "connecting-words"),
    "frequent-words",
)
BIT_BY_GAZETTEER = {name: 1 << index for index, name in enumerate(GAZETTEER_NAMES)}


class Lexicon(NamedTuple):
    """Sorted word hashes, each with the bitmask of the gazetteers that contain the word."""

    hashes: HashArray
    bitmasks: NDArray[np.uint16]

    @classmethod
    def from_gazetteers(cls, gazetteers: Mapping[str, Iterable[str]]) -> Self:
        """Build a lexicon from `gazetteers`, which maps a gazetteer name to its words."""
        bitmask_by_hash = {0xFFFFFFFF: 0}  # a sentinel that keeps search results in range
        for name, entries in gazetteers.items():
            for key in hash_code_points(encode_code_points(list(entries))).tolist():
                bitmask_by_hash[key] = bitmask_by_hash.get(key, 0) | BIT_BY_GAZETTEER[name]
        keys = sorted(bitmask_by_hash)
        return cls(
            np.array(keys, np.uint32), np.array([bitmask_by_hash[key] for key in keys], np.uint16)
        )

    def get_bitmasks(self, hashes: HashArray) -> NDArray[np.int32]:
        """Return the gazetteer bitmask for each of `hashes`, or 0 for an unknown hash."""
        order = hashes.argsort()  # sorted queries have better cache locality
        indexes = np.empty_like(order)
        indexes[order] = self.hashes.searchsorted(hashes[order])
        return np.where(self.hashes[indexes] == hashes, self.bitmasks[indexes], 0).astype(np.int32)
