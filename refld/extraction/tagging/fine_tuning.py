"""Computes corrections to the base model's weights from a user's labelled references.

CRFsuite fits a CRF to the examples alone, which captures their field order and vocabulary. It
cannot start from given weights, so the residual error of the two summed models is then reduced by
gradient descent on the same likelihood.
"""

from collections.abc import Sequence

import numpy as np

from refld.extraction.tagging.batch_tokens import tokenise_texts
from refld.extraction.tagging.crfsuite_training import fit_weights
from refld.extraction.tagging.decode import compute_marginals
from refld.extraction.tagging.features import EncodedBatch, FeatureEncoder
from refld.extraction.tagging.model import WEIGHT_SCALE, CrfModel, SparseWeights
from refld.extraction.tagging.states import STATE_NAMES, convert_spans_to_states
from refld.records.references import TaggedReference

_TRAINER_PARAMETERS = {"c2": 1.0, "max_iterations": 30}
_CUSTOM_WEIGHT_SCALE = 0.2  # a larger value lowers accuracy on other styles
_LEARNING_RATE = 0.015
_EPOCH_COUNT = 10


def compute_weight_corrections(
    base_model: CrfModel, examples: Sequence[TaggedReference]
) -> SparseWeights:
    """Return the weights to add to `base_model` to fit it to `examples`."""
    encoded = FeatureEncoder(base_model.lexicon).encode_references(
        tokenise_texts([example.text for example in examples])
    )
    expected_states = [convert_spans_to_states(example.text, example.spans) for example in examples]
    attributes = (
        [list(map(str, row)) for row in encoded.features[:, first : last + 1].T.tolist()]
        for first, last in zip(encoded.batch.first_indexes, encoded.batch.last_indexes, strict=True)
    )
    custom_weights = fit_weights(
        zip(attributes, expected_states, strict=True),
        "lbfgs",
        _TRAINER_PARAMETERS,
        _CUSTOM_WEIGHT_SCALE,
    )
    return CrfModel(
        base_model.lexicon,
        custom_weights,
        _run_gradient_descent(base_model.with_layers(custom_weights), encoded, expected_states),
    ).merge_layers()


def _run_gradient_descent(
    model: CrfModel, encoded: EncodedBatch, expected_states: list[list[int]]
) -> SparseWeights:
    features, rows = np.unique(encoded.features, return_inverse=True)
    rows = rows.reshape(encoded.features.shape)
    scores, table = (
        model.compute_state_scores(encoded.features),
        np.zeros((len(features), len(STATE_NAMES))),
    )
    rng = np.random.default_rng(0)
    for _ in range(_EPOCH_COUNT):
        for index in rng.permutation(len(expected_states)):
            token_slice = slice(
                encoded.batch.first_indexes[index], encoded.batch.last_indexes[index] + 1
            )
            current_scores = (scores[token_slice] + table[rows[:, token_slice]].sum(axis=0)).astype(
                np.int32
            )
            gradient = compute_marginals(
                current_scores, model.transitions, encoded.batch.lengths[index : index + 1]
            )
            gradient[np.arange(len(gradient)), expected_states[index]] -= 1
            np.subtract.at(table, rows[:, token_slice], _LEARNING_RATE * WEIGHT_SCALE * gradient)
    return SparseWeights.from_dense_table(
        features, np.rint(table).astype(np.int16), np.zeros_like(model.transitions)
    )
