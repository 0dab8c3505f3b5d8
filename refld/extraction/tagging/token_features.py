"""Computes and caches the context-free features of tokens and gaps."""

from collections.abc import Iterable
from itertools import repeat
from typing import NamedTuple

import numpy as np

from refld.extraction.tagging.batch_tokens import TokenisedTexts
from refld.extraction.tagging.feature_cache import FeatureCache, SubstringHasher
from refld.extraction.tagging.hashing import encode_code_points, hash_code_points, hash_prefixes
from refld.extraction.tagging.lexicon import BIT_BY_GAZETTEER, GAZETTEER_NAMES, Lexicon
from refld.extraction.tagging.token_classes import (
    CJK_SHAPES,
    CLASS_ID_BY_KEYWORD,
    GAP_CLASS_IDS,
    TOKEN_CLASS_IDS,
    classify_gap,
    classify_token_shape,
    normalise_gap,
)
from refld.extraction.tagging.types import IntArray

_TOKEN_SLOT_BIT_COUNT = 16
_GAP_SLOT_BIT_COUNT = 13
_MAX_DAY_OF_MONTH = 31  # larger numbers are hashed by digit count only
_TOKEN_CLASS_BY_GAZETTEER = {  # a later entry takes precedence
    "frequent-words": "Frequent",
    "family-names": "Family",
    "places": "Place",
    "given-names": "Given",
    "publishers": "Publisher",
    "common-words": "Common",
    "journal-words": "Journal",
    "months": "Month",
}


class TokenFeatures(NamedTuple):
    """Feature columns with one value per token."""

    token_class: IntArray
    shape: IntArray
    length: IntArray
    numeric_value: IntArray
    gazetteer_bitmask: IntArray  # the gazetteers that contain the token
    word_hash: IntArray
    prefix3_hash: IntArray
    prefix5_hash: IntArray
    suffix2_hash: IntArray
    suffix3_hash: IntArray
    suffix4_hash: IntArray


class TokenFeaturizer:
    """Computes the features of tokens and gaps, with a cache for each."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        bitmasks = np.arange(1 << len(GAZETTEER_NAMES))
        self._class_by_bitmask = np.full(len(bitmasks), TOKEN_CLASS_IDS["Abc"], np.int32)
        for name, token_class in _TOKEN_CLASS_BY_GAZETTEER.items():
            self._class_by_bitmask[bitmasks & BIT_BY_GAZETTEER[name] > 0] = TOKEN_CLASS_IDS[
                token_class
            ]
        self._hasher = SubstringHasher()
        self._token_cache = FeatureCache(
            self._compute_token_features, len(TokenFeatures._fields), _TOKEN_SLOT_BIT_COUNT
        )
        self._gap_cache = FeatureCache(_compute_gap_features, 2, _GAP_SLOT_BIT_COUNT)

    def get_features(
        self, tokens: TokenisedTexts, gap_starts: IntArray
    ) -> tuple[TokenFeatures, IntArray]:
        """Return the columns of `tokens`, and the classes and hashes of the gaps before them."""
        token_ranges = tokens.start_offsets, tokens.end_offsets
        gap_ranges = gap_starts, tokens.start_offsets
        keys, gap_keys = self._hasher.hash_substrings(tokens.code_points, token_ranges, gap_ranges)
        return (
            TokenFeatures(*self._token_cache.get_columns(tokens.text, *token_ranges, keys)),
            self._gap_cache.get_columns(tokens.text, *gap_ranges, gap_keys),
        )

    def _compute_token_features(self, tokens: list[str]) -> list[IntArray]:
        lower = list(map(str.lower, tokens))
        shape = _to_int_array(map(TOKEN_CLASS_IDS.__getitem__, map(classify_token_shape, tokens)))
        size = _to_int_array(map(len, tokens))
        number = _to_int_array([int(token[:9]) if token.isdecimal() else 0 for token in tokens])
        code_points, suffix_code_points = (
            encode_code_points(lower),
            encode_code_points([token[:-5:-1] for token in lower]),
        )
        large_number_indexes = (number > _MAX_DAY_OF_MONTH).nonzero()[0]
        for rows in (code_points, suffix_code_points):
            rows[large_number_indexes] = np.minimum(rows[large_number_indexes], ord("0"))
        word_hashes = hash_code_points(code_points)
        bitmasks = self._lexicon.get_bitmasks(word_hashes)
        token_class = np.where(
            shape == TOKEN_CLASS_IDS["Abc"], self._class_by_bitmask[bitmasks], shape
        )
        keyword_class = _to_int_array(map(CLASS_ID_BY_KEYWORD.get, lower, repeat(0)))
        token_class = np.where(
            (keyword_class > 0) & (shape != TOKEN_CLASS_IDS["A"]), keyword_class, token_class
        )  # "P." is an initial
        prefixes, suffixes = hash_prefixes(code_points, 5), hash_prefixes(suffix_code_points, 4)
        hashes = [word_hashes, prefixes[2], prefixes[4], suffixes[1], suffixes[2], suffixes[3]]
        if (is_cjk := shape >= TOKEN_CLASS_IDS[CJK_SHAPES[0]]).any():
            # One character is informative: a surname's first, a journal's or a publisher's last.
            for index, affix in ((1, prefixes[0]), (2, prefixes[1]), (5, suffixes[0])):
                hashes[index] = np.where(is_cjk, affix, hashes[index])
        return [
            token_class,
            shape,
            size,
            number,
            bitmasks,
            *(column.view(np.int32) for column in hashes),
        ]


def _compute_gap_features(gaps: list[str]) -> list[IntArray]:
    normalised_gaps = list(map(normalise_gap, gaps))
    classes = _to_int_array(GAP_CLASS_IDS[classify_gap(gap)] for gap in normalised_gaps)
    return [classes, hash_code_points(encode_code_points(normalised_gaps)).view(np.int32)]


def _to_int_array(values: Iterable[int]) -> IntArray:
    return np.fromiter(values, np.int32)
