"""Finds the best state path of each reference in a batch, and its probability.

All references are decoded in parallel, one token per step, so each step is one matrix product.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from refld.extraction.tagging.model import WEIGHT_SCALE
from refld.extraction.tagging.types import BoolArray, FloatArray, IntArray

# In tokens. Scores reach about 20 * WEIGHT_SCALE; four times that would still not overflow.
_RESCALE_INTERVAL = 8
_PROBABILITY_EPSILON = 1e-9  # an upper bound on the rounding error of a probability


class DecodedPaths(NamedTuple):
    """The decoded states of a batch, with their probabilities."""

    states: IntArray  # per token
    marginals: FloatArray  # per token: the marginal probability of its state
    probabilities: FloatArray  # per reference: the probability of its path


class _DecodingOrder:
    """The tokens as rows: all first tokens, then all second tokens, and so on.

    The longest reference comes first, so each step continues the first rows of the step before.
    """

    def __init__(self, lengths: IntArray) -> None:
        self.first_indexes = lengths.cumsum() - lengths
        length_ranks = (-lengths).argsort(kind="stable").argsort()
        row_counts = len(lengths) - np.bincount(lengths).cumsum()[:-1]
        end_rows = row_counts.cumsum()
        start_rows = end_rows - row_counts
        self.token_indexes = np.arange(end_rows[-1])
        steps = self.token_indexes - self.first_indexes.repeat(lengths)
        self.row_by_token: IntArray = start_rows[steps] + length_ranks.repeat(lengths)
        self.token_by_row = np.empty_like(self.token_indexes)
        self.token_by_row[self.row_by_token] = self.token_indexes
        # For each step but the first: the rows that it continues, and its own rows.
        step_bounds = np.array(
            [start_rows[:-1], start_rows[:-1] + row_counts[1:], start_rows[1:], end_rows[1:]]
        )
        self.steps = [
            (slice(previous_start, previous_end), slice(start, end))
            for previous_start, previous_end, start, end in step_bounds.T.tolist()
        ]


def decode_paths(
    scores: IntArray, transitions: IntArray, lengths: IntArray, *, search: bool = True
) -> DecodedPaths:
    """Return the best paths for `scores` (one row per token) and `transitions`.

    All `lengths` must be positive, and `scores` must fit 16 bits. If `search` is false, a path of
    probability 0.5 or less may not be the best.
    """
    order = _DecodingOrder(lengths)
    state_weights, totals, log_partition = _run_forward_backward(scores, transitions, order)
    state_count = len(transitions)

    def build_paths(states: IntArray) -> DecodedPaths:
        step_scores = np.empty_like(states)
        step_scores[1:] = transitions.take(states[:-1] * state_count + states[1:])
        step_scores[order.first_indexes] = 0
        step_scores += scores.take(order.token_indexes * state_count + states)
        path_scores = np.add.reduceat(step_scores, order.first_indexes)
        return DecodedPaths(
            states,
            state_weights.take(order.row_by_token * state_count + states) / totals.repeat(lengths),
            np.exp(path_scores / WEIGHT_SCALE - log_partition),
        )

    paths = build_paths(state_weights.argmax(axis=1)[order.row_by_token])
    if not search:
        return paths
    # A path's probability is at most the marginal of any of its states. So a token keeps its
    # most probable state unless the other states sum to the current path's probability.
    is_uncertain = paths.marginals + paths.probabilities.repeat(lengths) <= 1 + _PROBABILITY_EPSILON
    if not is_uncertain.any():
        return paths
    paths.states[is_uncertain] = _decode_uncertain_states(
        scores, transitions, paths.states, is_uncertain, order.first_indexes
    )
    return build_paths(paths.states)


def _decode_uncertain_states(
    scores: IntArray,
    transitions: IntArray,
    states: IntArray,
    is_uncertain: BoolArray,
    first_indexes: IntArray,
) -> IntArray:
    """Return the best states for each `is_uncertain` run, given its neighbours' `states`."""
    # the previous token is in the same reference
    has_predecessor = np.ones(len(states) + 1, np.bool_)
    has_predecessor[first_indexes] = has_predecessor[-1] = False
    continues_run = has_predecessor.copy()  # the previous token is in the same run
    continues_run[1:-1] &= is_uncertain[1:] & is_uncertain[:-1]
    token_indexes = is_uncertain.nonzero()[0]
    is_run_start, is_run_end = ~continues_run[token_indexes], ~continues_run[token_indexes + 1]
    has_left_neighbour, has_right_neighbour = (
        is_run_start & has_predecessor[token_indexes],
        is_run_end & has_predecessor[token_indexes + 1],
    )
    scores = scores[token_indexes].astype(np.int32)
    scores[has_left_neighbour] += transitions[states[token_indexes[has_left_neighbour] - 1]]
    scores[has_right_neighbour] += transitions.T[states[token_indexes[has_right_neighbour] + 1]]
    return run_viterbi(scores, transitions, is_run_end.nonzero()[0] - is_run_start.nonzero()[0] + 1)


@cache
def _build_exp_table() -> FloatArray:
    """Return `exp(score / WEIGHT_SCALE)` by the 16 bits of `score`. It is faster than `np.exp`."""
    return np.exp(np.arange(1 << 16).astype(np.int16) / WEIGHT_SCALE)


def _run_forward_backward(
    scores: IntArray, transitions: IntArray, order: _DecodingOrder
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the unnormalised marginals by row, and each reference's divisor and log partition.

    Single precision would be faster, but BLAS would then round differently in different batches.
    """
    row_scores = scores.take(order.token_by_row, axis=0).astype(np.int16, copy=False)
    weights = _build_exp_table().take(row_scores.view(np.uint16), mode="wrap")
    forward_transitions = np.exp(transitions / WEIGHT_SCALE)
    backward_transitions = forward_transitions.T.copy()
    ones, scales = np.ones(len(transitions)), np.ones(len(weights))
    messages = np.empty_like(weights)  # from the previous tokens, without the token's own weights
    messages[: len(order.first_indexes)] = 1
    for step, (previous_rows, rows) in enumerate(order.steps, 1):
        (messages[previous_rows] * weights[previous_rows]).dot(forward_transitions, messages[rows])
        if step % _RESCALE_INTERVAL == 0:  # scaling the weights serves both directions
            weights[rows] /= messages[rows].dot(ones, scales[rows])[:, None]
    for previous_rows, rows in reversed(order.steps):
        previous_weights = weights[previous_rows]
        previous_weights *= weights[rows].dot(backward_transitions)
    weights *= messages
    totals = weights[order.row_by_token[order.first_indexes]].dot(ones)
    log_scales = np.add.reduceat(np.log(scales)[order.row_by_token], order.first_indexes)
    return weights, totals, np.log(totals) + log_scales


def run_viterbi(scores: IntArray, transitions: IntArray, lengths: IntArray) -> IntArray:
    """Return the best state of each token, given `scores`, `transitions` and `lengths`."""
    order = _DecodingOrder(lengths)
    best_scores = scores.take(order.token_by_row, axis=0).astype(np.int32, copy=False)
    for previous_rows, rows in order.steps:
        candidate_scores = best_scores[previous_rows].T[:, :, None] + transitions[:, None, :]
        best_scores[rows] += np.maximum.reduce(candidate_scores)
    incoming_transitions = transitions.T.copy()
    for previous_rows, rows in reversed(order.steps):
        best_scores[previous_rows] += incoming_transitions[best_scores[rows].argmax(axis=1)]
    states: IntArray = best_scores.argmax(axis=1)[order.row_by_token]
    return states


def compute_marginals(scores: IntArray, transitions: IntArray, lengths: IntArray) -> FloatArray:
    """Return each token's state probabilities, given `scores`, `transitions` and `lengths`."""
    order = _DecodingOrder(lengths)
    state_weights, totals, _ = _run_forward_backward(scores, transitions, order)
    return state_weights[order.row_by_token] / totals.repeat(lengths)[:, None]
