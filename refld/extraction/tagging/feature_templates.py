"""The feature templates: which columns of `feature_columns.py` each feature combines.

The values of a template's columns are the digits of one mixed-radix number, so one matrix product
computes all templates for all tokens.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from refld.extraction.tagging.feature_columns import RADIX_BY_COLUMN
from refld.extraction.tagging.hashing import mix_hash_bits
from refld.extraction.tagging.types import IntArray

_HASH_BUCKET_COUNT = 1 << 21  # a power of two; hashed features are less than this
_TEMPLATE_RANGE_SIZE = 1 << 15  # above them, each categorical template has a range of this size
FEATURE_COUNT = 2 * _HASH_BUCKET_COUNT

# A template is a group name, for ablation, and its columns. "gap" is the gap before the token, and
# a suffix selects a neighbouring token, so "gap+1" is the gap after it.
_HASHED_TEMPLATES = (
    ("word", "word"),
    ("word", "word gap"),
    ("word", "word gap+1"),
    ("affixes", "prefix3"),
    ("affixes", "prefix5"),
    ("affixes", "suffix2"),
    ("affixes", "suffix3"),
    ("affixes", "suffix4"),
    ("neighbours", "word-1"),
    ("neighbours", "word+1"),
    ("punctuation", "gap_text"),
    ("punctuation", "gap_text+1"),
)
_CATEGORICAL_TEMPLATES = (
    ("shape", "class"),
    ("shape", "shape length"),
    ("shape", "increment gap+1 class"),
    ("shape", "increment-1 gap"),
    ("gazetteers", "all_gazetteers"),
    ("gazetteers", "gazetteers shape"),
    ("gazetteers", "gazetteers-1 gap"),
    ("gazetteers", "gazetteers+1 gap+1"),
    ("punctuation", "class gap"),
    ("punctuation", "class gap+1"),
    ("punctuation", "gap gap+1 shape"),
    ("neighbours", "class-1 gap"),
    ("neighbours", "class+1 gap+1"),
    ("neighbours", "shape-1 gap shape"),
    ("neighbours", "shape+1 gap+1 shape"),
    ("neighbours", "class-1 class"),
    ("neighbours", "class+1 class"),
    ("neighbours", "shape-2 gap-1 gap"),
    ("neighbours", "shape+2 gap+2 gap+1"),
    ("neighbours", "class-2 gap-1"),
    ("neighbours", "class+2 gap+2"),
    ("position", "relative_position"),
    ("position", "tokens_before tokens_after"),
    ("position", "periods_before periods_after is_break"),
    ("position", "periods_before commas_before commas_after is_break"),
    ("position", "common_words_before common_words_after is_break"),
    ("landmarks", "in_before in_after editors_before editors_after follows_prose is_break"),
    ("landmarks", "in_before in_after editors_before editors_after gap"),
    ("landmarks", "years_before years_after shape"),
    ("landmarks", "numbers_before numbers_after shape"),
    ("landmarks", "previous_anchor is_break"),
    ("landmarks", "next_anchor is_break"),
)
TEMPLATE_GROUPS = [group for group, _ in (*_HASHED_TEMPLATES, *_CATEGORICAL_TEMPLATES)]


def compute_features(columns: Mapping[str, IntArray]) -> IntArray:
    """Return one row of feature IDs per template, for the tokens that `columns` describe."""
    features = np.empty((len(TEMPLATE_GROUPS), len(columns["word"])), np.int32)
    hashed, categorical = features[: len(_HASHED_TEMPLATES)], features[len(_HASHED_TEMPLATES) :]
    for index, (_, template) in enumerate(_HASHED_TEMPLATES):
        name, _, gap_name = template.partition(" ")
        hashed[index] = (
            columns[name] * RADIX_BY_COLUMN["gap"] + columns[gap_name]
            if gap_name
            else columns[name]
        )
    salts = np.arange(len(hashed), dtype=np.uint32)[:, None] << 16
    hashed[:] = mix_hash_bits(hashed.view(np.uint32) + salts) & (_HASH_BUCKET_COUNT - 1)
    names, coefficients, offsets = _build_coefficients()
    # Single precision is exact for integers up to 2**24.
    categorical[:] = coefficients.dot(np.array([columns[name] for name in names], np.float32))
    categorical += offsets
    return features


@cache
def _build_coefficients() -> tuple[list[str], NDArray[np.float32], IntArray]:
    """Return the column names, and each categorical template's coefficients and first ID."""
    templates = [template.split() for _, template in _CATEGORICAL_TEMPLATES]
    names = sorted({name for template in templates for name in template})
    coefficients = np.zeros((len(templates), len(names)), np.float32)
    for row, template in zip(coefficients, templates, strict=True):
        for name in template:
            row *= RADIX_BY_COLUMN[name.rstrip("+-12")]
            row[names.index(name)] = 1
    range_indexes = np.arange(len(templates), dtype=np.int32)[:, None]
    return names, coefficients, _HASH_BUCKET_COUNT + _TEMPLATE_RANGE_SIZE * range_indexes
