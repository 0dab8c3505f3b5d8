"""Encodes tokens as integer features, for both training and tagging."""

from typing import NamedTuple

import numpy as np

from refld.extraction.tagging.batch import TokenBatch
from refld.extraction.tagging.batch_tokens import TokenisedTexts
from refld.extraction.tagging.feature_columns import compute_columns
from refld.extraction.tagging.feature_templates import compute_features
from refld.extraction.tagging.lexicon import Lexicon
from refld.extraction.tagging.token_features import TokenFeaturizer
from refld.extraction.tagging.types import IntArray


class EncodedBatch(NamedTuple):
    """The offsets and features of the tokens in a batch of references."""

    batch: TokenBatch
    start_offsets: IntArray  # per token, relative to its reference
    end_offsets: IntArray
    gap_classes: IntArray  # the class of the gap before each token
    context_hashes: IntArray  # a hash of the token and both adjacent gaps
    features: IntArray  # one row per template, one column per token


class FeatureEncoder:
    """Encodes tokenised references as features."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._featurizer = TokenFeaturizer(lexicon)

    def encode_references(self, tokens: TokenisedTexts) -> EncodedBatch:
        """Encode the references of `tokens`, omitting those without a token. One must have one."""
        has_tokens = tokens.token_counts > 0
        batch = TokenBatch(tokens.token_counts[has_tokens])
        text_offsets = tokens.text_offsets[has_tokens].repeat(batch.lengths)
        # The gap after the last token is omitted: a final full stop is not informative.
        gap_starts = np.maximum(batch.get_previous_values(tokens.end_offsets), text_offsets)
        token_features, gap_features = self._featurizer.get_features(tokens, gap_starts)
        columns = compute_columns(batch, token_features, *gap_features)
        return EncodedBatch(
            batch,
            tokens.start_offsets - text_offsets,
            tokens.end_offsets - text_offsets,
            columns["gap"],
            (columns["word"] << 10) + (columns["gap"] << 5) + columns["gap+1"],
            compute_features(columns),
        )
