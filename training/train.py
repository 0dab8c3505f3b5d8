"""Fits the linear-chain model to labelled references."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from refld.extraction.tagging.batch_tokens import tokenise_texts
from refld.extraction.tagging.crfsuite_training import fit_weights
from refld.extraction.tagging.feature_templates import FEATURE_COUNT, TEMPLATE_GROUPS
from refld.extraction.tagging.features import FeatureEncoder
from refld.extraction.tagging.lexicon import Lexicon
from refld.extraction.tagging.model import WEIGHT_SCALE as WEIGHT_UNIT
from refld.extraction.tagging.model import CrfModel
from refld.extraction.tagging.states import FIELD_ID_BY_STATE, convert_spans_to_states
from refld.extraction.tagging.tokens import split_tokens_and_gaps
from refld.records.references import TaggedReference

# CRFsuite's averaged passive-aggressive training beat its gradient descent on the held-out split.
ALGORITHM = "pa"
AGGRESSIVENESS = 0.02
EPOCH_COUNT = 7
# That algorithm determines only the ranking of paths. At this scale, the best path's mean
# probability equals the fraction of held-out references that are entirely correct.
WEIGHT_SCALE = 5
DROPOUT = 0.1  # prevents dependence on a single feature
# Real titles have more inner punctuation than generated ones, so the model splits them too often.
FIELD_CHANGE_PENALTY = 0.75
MIN_WEIGHT = 0.02  # smaller mean weights are dropped, so that the model loads faster
MIN_FEATURE_COUNT = 3  # rarer features are dropped, so the model also learns from their absence


def train_model(
    examples: Sequence[TaggedReference],
    lexicon: Lexicon,
    epoch_count: int = EPOCH_COUNT,
    excluded_groups: Collection[str] = (),
) -> CrfModel:
    """Return a model trained on `examples` without the feature groups in `excluded_groups`."""
    settings = {"c": AGGRESSIVENESS, "max_iterations": epoch_count}
    sequences = _encode_sequences(examples, lexicon, excluded_groups)
    return CrfModel(lexicon, fit_weights(sequences, ALGORITHM, settings, WEIGHT_SCALE))


def penalise_field_changes(model: CrfModel) -> CrfModel:
    """Return `model` with `FIELD_CHANGE_PENALTY` on each transition between two fields."""
    weights = model.merge_layers()
    is_change = (FIELD_ID_BY_STATE[:, None] != FIELD_ID_BY_STATE).ravel()
    penalties = (is_change * round(FIELD_CHANGE_PENALTY * WEIGHT_UNIT)).astype(np.int16)
    return CrfModel(model.lexicon, weights._replace(transitions=weights.transitions - penalties))


def average_models(models: Sequence[CrfModel]) -> CrfModel:
    """Return a model with the mean weights of `models`, which must share a lexicon."""
    total = CrfModel(
        models[0].lexicon, *(layer for model in models for layer in model.layers)
    ).merge_layers()
    values = np.rint(total.values / len(models)).astype(np.int16)
    values[abs(values) < MIN_WEIGHT * WEIGHT_UNIT] = 0
    mean = total._replace(
        values=values,
        transitions=np.rint(total.transitions / len(models)).astype(np.int16),
    )
    return CrfModel(models[0].lexicon, mean)


def _encode_sequences(
    examples: Sequence[TaggedReference], lexicon: Lexicon, excluded_groups: Collection[str]
) -> Iterator[tuple[list[list[str]], list[int]]]:
    examples = [example for example in examples if len(split_tokens_and_gaps(example.text)) > 1]
    encoded = FeatureEncoder(lexicon).encode_references(
        tokenise_texts([example.text for example in examples])
    )
    features = encoded.features[[group not in excluded_groups for group in TEMPLATE_GROUPS]].T
    features[np.random.default_rng(0).random(features.shape, np.float32) < DROPOUT] = 0
    frequent_features = np.flatnonzero(
        np.bincount(features.ravel(), minlength=FEATURE_COUNT) >= MIN_FEATURE_COUNT
    )
    names = np.full(FEATURE_COUNT, None, object)
    names[frequent_features] = [
        str(feature_id).encode() for feature_id in frequent_features.tolist()
    ]
    names[0] = None
    batch = encoded.batch
    for example, first_index, last_index in zip(
        examples, batch.first_indexes, batch.last_indexes, strict=True
    ):
        items = [
            list(filter(None, row))
            for row in names[features[first_index : last_index + 1]].tolist()
        ]
        yield items, convert_spans_to_states(example.text, example.spans)
