"""Computes the columns that the feature templates combine: one integer for each token."""

import numpy as np

from refld.extraction.tagging.batch import TokenBatch
from refld.extraction.tagging.lexicon import BIT_BY_GAZETTEER, GAZETTEER_NAMES
from refld.extraction.tagging.token_classes import (
    GAP_CLASS_IDS,
    GAP_CLASSES,
    KEYWORDS_BY_CLASS,
    MIN_PHRASE_BREAK_ID,
    NUMBER_SHAPES,
    TOKEN_CLASS_IDS,
    TOKEN_CLASSES,
    WORD_SHAPES,
)
from refld.extraction.tagging.token_features import TokenFeatures
from refld.extraction.tagging.types import BoolArray, IntArray

_LARGE_GAZETTEER_BITMASK = 63  # the bits of the six large gazetteers
_BUCKET_BY_COUNT = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 7, 8], np.int32)
_BUCKET_COUNT = 9
# What is counted on each side of a token, and the largest count that is distinguished.
_MAX_COUNT_BY_NAME = {"periods": 5, "commas": 5, "in": 1, "editors": 1, "years": 2, "numbers": 4}
_MAX_COUNTS = np.array([*_MAX_COUNT_BY_NAME.values()], np.int32)[:, None]
_BUCKETED_COUNT_NAMES = ("common_words", "tokens")
_COUNT_COLUMNS = [
    f"{name}_{side}"
    for names in (_MAX_COUNT_BY_NAME, _BUCKETED_COUNT_NAMES)
    for side in ("before", "after")
    for name in names
]
RADIX_BY_COLUMN = {
    **dict.fromkeys(("class", "previous_anchor", "next_anchor"), len(TOKEN_CLASSES)),
    **dict.fromkeys(("length", "relative_position"), _BUCKET_COUNT),
    **dict.fromkeys(("is_break", "follows_prose"), 2),
    **{
        column: _MAX_COUNT_BY_NAME.get(column.rpartition("_")[0], _BUCKET_COUNT - 1) + 1
        for column in _COUNT_COLUMNS
    },
    "shape": 1 + len(NUMBER_SHAPES) + len(WORD_SHAPES),
    "gap": len(GAP_CLASSES),
    "increment": 4,
    "gazetteers": _LARGE_GAZETTEER_BITMASK + 1,
    "all_gazetteers": 1 << len(GAZETTEER_NAMES),
}


def _build_class_mask(names: tuple[str, ...], selected_names: str) -> BoolArray:
    return np.array([name in selected_names.split("|") for name in names])


_KEYWORD_MASK = _build_class_mask(TOKEN_CLASSES, "|".join(KEYWORDS_BY_CLASS))
_YEAR_MASK = _build_class_mask(TOKEN_CLASSES, "year|year+")
_NUMBER_MASK = _build_class_mask(TOKEN_CLASSES, "|".join(NUMBER_SHAPES)) & ~_YEAR_MASK
_EDITOR_MASK = _build_class_mask(TOKEN_CLASSES, "editor|ed")
_ABBREVIATION_MASK = _build_class_mask(
    TOKEN_CLASSES, "A|S|a|p|page|volume|issue|ed|editor|others"
)  # a full stop after these is no phrase boundary
_ANCHOR_CLASSES = np.where(_YEAR_MASK, TOKEN_CLASS_IDS["year"], np.arange(len(TOKEN_CLASSES))) * (
    (_YEAR_MASK | _KEYWORD_MASK) & ~_build_class_mask(TOKEN_CLASSES, "and|et|by|particle|of|the")
)
_PERIOD_MASK = _build_class_mask(GAP_CLASSES, ".|?|).|.(|.“|.”|//")
_COMMA_MASK = _build_class_mask(GAP_CLASSES, ",|.,|),|,”|;")


def compute_columns(
    batch: TokenBatch, tokens: TokenFeatures, gap_classes: IntArray, gap_hashes: IntArray
) -> dict[str, IntArray]:
    """Return the columns by name. `gap_classes` and `gap_hashes` describe each preceding gap."""
    gaps = gap_classes.copy()
    gaps[batch.first_indexes] = GAP_CLASS_IDS["edge"]
    number, next_number = tokens.numeric_value, batch.get_next_values(tokens.numeric_value)
    increment = np.minimum(np.maximum(next_number - number, 0), 2) + 1
    increment *= np.minimum(number, next_number) > 0
    columns = _add_neighbour_columns(
        batch,
        {
            "class": tokens.token_class,
            "shape": tokens.shape,
            "gap": gaps,
            "gazetteers": tokens.gazetteer_bitmask & _LARGE_GAZETTEER_BITMASK,
            "increment": increment,
            "word": tokens.word_hash,
            "gap_text": gap_hashes,
        },
    )
    columns |= {
        "length": _BUCKET_BY_COUNT.take(tokens.length, mode="clip"),
        "all_gazetteers": tokens.gazetteer_bitmask,
        "prefix3": tokens.prefix3_hash,
        "prefix5": tokens.prefix5_hash,
        "suffix2": tokens.suffix2_hash,
        "suffix3": tokens.suffix3_hash,
        "suffix4": tokens.suffix4_hash,
    }
    return columns | _compute_global_columns(batch, columns)


def _add_neighbour_columns(batch: TokenBatch, columns: dict[str, IntArray]) -> dict[str, IntArray]:
    """Return `columns`, and their values at the two tokens on each side, such as "class-1"."""
    values = np.array([*columns.values()])
    previous_values, next_values = batch.get_previous_values(values), batch.get_next_values(values)
    values_by_suffix = {
        "-2": batch.get_previous_values(previous_values),
        "-1": previous_values,
        "+1": next_values,
        "+2": batch.get_next_values(next_values),
    }
    return columns | {
        name + suffix: rows[index]
        for suffix, rows in values_by_suffix.items()
        for index, name in enumerate(columns)
    }


def _compute_global_columns(batch: TokenBatch, columns: dict[str, IntArray]) -> dict[str, IntArray]:
    """Return the columns that relate a token to its whole reference."""
    classes, gaps = columns["class"].astype(np.intp), columns["gap"].astype(np.intp)
    is_break = (gaps >= MIN_PHRASE_BREAK_ID) & ~(
        (gaps == GAP_CLASS_IDS["."]) & _ABBREVIATION_MASK.take(columns["class-1"])
    )
    is_in = classes == TOKEN_CLASS_IDS["in"]
    is_container_prefix = is_in & (is_break | (columns["gap+1"] == GAP_CLASS_IDS[":"]))
    anchors = _ANCHOR_CLASSES[classes]
    anchors[is_in ^ is_container_prefix] = 0
    is_common_word = columns["all_gazetteers"] & BIT_BY_GAZETTEER["common-words"] > 0
    flags = [  # in the order of `_MAX_COUNT_BY_NAME` and `_BUCKETED_COUNT_NAMES`
        is_break & _PERIOD_MASK[gaps],
        is_break & _COMMA_MASK[gaps],
        is_container_prefix,
        _EDITOR_MASK[classes],
        _YEAR_MASK[classes],
        _NUMBER_MASK[classes],
        is_common_word & ~_KEYWORD_MASK[classes],
        np.ones_like(is_break),
    ]
    counts = batch.count_flags(np.array(flags))
    counts[0, -1] -= 1  # a token does not precede itself
    small_counts = np.minimum(counts[:, : len(_MAX_COUNTS)], _MAX_COUNTS)
    buckets = _BUCKET_BY_COUNT.take(counts[:, len(_MAX_COUNTS) :], mode="clip")
    count_rows = [*small_counts[0], *small_counts[1], *buckets[0], *buckets[1]]
    return dict(zip(_COUNT_COLUMNS, count_rows, strict=True)) | {
        "is_break": is_break.view(np.int8),
        "follows_prose": (counts[0, -2] > 1).view(np.int8),
        "relative_position": _BUCKET_COUNT * counts[0, -1] // batch.lengths.repeat(batch.lengths),
        "previous_anchor": batch.fill_values_forward(batch.get_previous_values(anchors)),
        "next_anchor": batch.fill_values_backward(batch.get_next_values(anchors)),
    }
