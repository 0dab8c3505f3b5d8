"""Vectorised, platform-independent hashes of words and affixes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

HashArray = NDArray[np.uint32]
_MAX_HASHED_LENGTH = 20  # longer words are truncated
_HASH_MULTIPLIERS = np.cumprod(np.full(_MAX_HASHED_LENGTH, 0x9E3779B1, np.uint32), dtype=np.uint32)


def encode_code_points(words: Sequence[str]) -> HashArray:
    """Return one zero-padded row of code points for each of `words`."""
    return (
        np.array(words, f"U{_MAX_HASHED_LENGTH}")
        .view(np.uint32)
        .reshape(len(words), _MAX_HASHED_LENGTH)
    )


def hash_code_points(code_points: HashArray) -> HashArray:
    """Return the hash of each row of `code_points`."""
    return mix_hash_bits(code_points @ _HASH_MULTIPLIERS)


def hash_prefixes(code_points: HashArray, max_length: int) -> HashArray:
    """Return in row `i` the hash of the first `i + 1` of each row of `code_points`."""
    terms = code_points.T[:max_length] * _HASH_MULTIPLIERS[:max_length, None]
    return mix_hash_bits(terms.cumsum(axis=0, dtype=np.uint32))


def mix_hash_bits(values: HashArray) -> HashArray:
    """Return `values` after a multiply-xorshift finaliser."""
    mixed: HashArray = values * np.uint32(0x85EBCA6B)
    mixed ^= mixed >> 15
    mixed *= np.uint32(0xC2B2AE35)
    mixed ^= mixed >> 13
    return mixed
