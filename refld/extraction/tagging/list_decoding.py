"""Decodes a reference list, applying the style of its confident references to the others."""

import numpy as np

from refld.extraction.tagging.decode import DecodedPaths, decode_paths
from refld.extraction.tagging.features import EncodedBatch
from refld.extraction.tagging.model import WEIGHT_SCALE
from refld.extraction.tagging.states import FIELD_ID_BY_STATE, STATE_NAMES
from refld.extraction.tagging.token_classes import GAP_CLASSES
from refld.extraction.tagging.types import BoolArray, FloatArray, IntArray

_MIN_CONFIDENT_PROBABILITY = 0.7
_MIN_CONFIDENT_REFERENCE_COUNT = 3
# the score difference between a pattern that always occurs in the list and one that never does
_STYLE_WEIGHT = WEIGHT_SCALE
_SMOOTHING_COUNT = 2  # reduces the weight of patterns with few observations


def decode_reference_list(
    encoded: EncodedBatch, scores: IntArray, transitions: IntArray
) -> DecodedPaths:
    """Decode `encoded`, then decode uncertain references again with style scores added."""
    lengths = encoded.batch.lengths
    paths = decode_paths(scores, transitions, lengths, search=False)
    is_confident = paths.probabilities >= _MIN_CONFIDENT_PROBABILITY
    if is_confident.all():
        return paths
    is_uncertain = ~is_confident.repeat(lengths)
    scores = scores[is_uncertain]
    if is_confident.sum() >= _MIN_CONFIDENT_REFERENCE_COUNT:
        token_scores, transition_scores = _compute_style_scores(
            encoded, paths.states, ~is_uncertain
        )
        scores = scores + (_STYLE_WEIGHT * token_scores).astype(np.int16)
        transitions = transitions + (_STYLE_WEIGHT * transition_scores).astype(np.int32)
    redecoded = decode_paths(scores, transitions, lengths[~is_confident])
    paths.states[is_uncertain], paths.marginals[is_uncertain] = (
        redecoded.states,
        redecoded.marginals,
    )
    paths.probabilities[~is_confident] = redecoded.probabilities
    return paths


def _compute_style_scores(
    encoded: EncodedBatch, states: IntArray, is_confident: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Return the style scores to add to the uncertain tokens and to the transitions.

    The style consists of the field order, the punctuation before each field, and the field of each
    recurring token.
    """
    fields, state_count = FIELD_ID_BY_STATE.take(states), len(STATE_NAMES)
    previous = encoded.batch.get_previous_values(fields + 1) - 1
    is_field_start = is_confident & (previous != fields) & (previous >= 0)
    transition_scores = _compute_cooccurrence_scores(
        previous[is_field_start], fields[is_field_start], (state_count, state_count)
    )
    np.fill_diagonal(transition_scores, 0)
    gap_scores = _compute_cooccurrence_scores(
        states[is_field_start], encoded.gap_classes[is_field_start], (state_count, len(GAP_CLASSES))
    ).T
    return (
        gap_scores[encoded.gap_classes[~is_confident]]
        + _match_recurring_tokens(encoded.context_hashes, fields, is_confident),
        transition_scores[FIELD_ID_BY_STATE][:, FIELD_ID_BY_STATE],
    )


def _compute_cooccurrence_scores(
    row_values: IntArray, column_values: IntArray, shape: tuple[int, int]
) -> FloatArray:
    """Score value pairs per row, from about 0.5 (most frequent) to -0.5 (never observed)."""
    counts = np.bincount(
        row_values * shape[1] + column_values, minlength=shape[0] * shape[1]
    ).reshape(shape)
    max_counts = counts.max(axis=1, keepdims=True)
    scores: FloatArray = (counts - max_counts / 2) / (max_counts + _SMOOTHING_COUNT)
    return scores


def _match_recurring_tokens(
    context_hashes: IntArray, fields: IntArray, is_confident: BoolArray
) -> BoolArray:
    """Return, per uncertain token, a state mask of its field in a confident reference."""
    field_by_hash = dict(
        zip(context_hashes[is_confident].tolist(), fields[is_confident].tolist(), strict=True)
    )
    expected_fields = np.array(
        [field_by_hash.get(key, -1) for key in context_hashes[~is_confident].tolist()]
    )
    matches: BoolArray = expected_fields[:, None] == FIELD_ID_BY_STATE
    return matches
