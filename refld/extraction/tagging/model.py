"""The weights of a linear-chain CRF, and their file format.

The file is a one-line JSON header followed by raw arrays, which load without parsing.
"""

import hashlib
import json
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from refld.extraction.tagging.feature_templates import FEATURE_COUNT
from refld.extraction.tagging.lexicon import Lexicon
from refld.extraction.tagging.states import STATE_NAMES
from refld.extraction.tagging.types import IntArray

FEATURE_VERSION = 4  # increment whenever tokens, features or states change
# Weights are integer multiples of 1/WEIGHT_SCALE. Their sums are exact, so results do not depend on
# the batch or the platform.
WEIGHT_SCALE = 256


class SparseWeights(NamedTuple):
    """The non-zero weights: `counts[i]` of them belong to `features[i]`."""

    features: NDArray[np.int32]
    counts: NDArray[np.uint8]
    states: NDArray[np.uint8]
    values: NDArray[np.int16]
    transitions: NDArray[np.int16]  # flattened, indexed by source and target state

    @classmethod
    def from_dense_table(cls, features: IntArray, table: IntArray, transitions: IntArray) -> Self:
        """Build sparse weights from `transitions` and `table` (a row for each of `features`)."""
        counts = np.count_nonzero(table, axis=1)
        rows, states = table.nonzero()
        return cls(
            features[counts > 0].astype(np.int32),
            counts[counts > 0].astype(np.uint8),
            states.astype(np.uint8),
            table[rows, states].astype(np.int16),
            transitions.astype(np.int16).ravel(),
        )


class CrfModel:
    """A CRF whose weights are the sum of `layers`."""

    def __init__(self, lexicon: Lexicon, *layers: SparseWeights, digest: str = "") -> None:
        self.lexicon, self.layers, self.digest = lexicon, layers, digest
        state_count = len(STATE_NAMES)
        self.transitions = np.zeros((state_count, state_count), np.int32)
        self._row_by_feature = np.zeros(
            FEATURE_COUNT, np.int32
        )  # row 0 is for features without weights
        self._weight_table = np.zeros(
            (1 + sum(len(layer.features) for layer in layers), state_count), np.int16
        )
        row_count = 1
        for layer in layers:
            new_features = (
                layer.features[self._row_by_feature[layer.features] == 0]
                if row_count > 1
                else layer.features
            )
            self._row_by_feature[new_features] = np.arange(row_count, row_count + len(new_features))
            flat_indexes = (self._row_by_feature[layer.features] * state_count).repeat(
                layer.counts
            ) + layer.states
            existing_weights = self._weight_table.take(flat_indexes) if row_count > 1 else 0
            self._weight_table.put(flat_indexes, existing_weights + layer.values)
            self.transitions += layer.transitions.reshape(state_count, state_count)
            row_count += len(new_features)

    def with_layers(self, *layers: SparseWeights) -> CrfModel:
        """Return a new model with `layers` added."""
        return CrfModel(self.lexicon, *self.layers, *layers)

    def compute_state_scores(self, features: IntArray) -> IntArray:
        """Return the score of each state for each token (column) of `features`."""
        scores = np.zeros((features.shape[1], len(STATE_NAMES)), np.int16)
        weights = np.empty_like(scores)
        for template_features in features:
            # "wrap" is the quickest mode; nothing is out of range.
            rows = self._row_by_feature.take(template_features, mode="wrap")
            scores += self._weight_table.take(rows, 0, weights, "wrap")
        return scores

    def merge_layers(self) -> SparseWeights:
        """Return the sum of the layers."""
        features = self._row_by_feature.nonzero()[0]
        return SparseWeights.from_dense_table(
            features, self._weight_table[self._row_by_feature[features]], self.transitions
        )

    def to_bytes(self) -> bytes:
        """Serialise the lexicon and the merged layers."""
        return pack_arrays([*self.lexicon, *self.merge_layers()])

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Deserialise `content`. Raise `ValueError` if truncated or of another feature version."""
        digest, arrays = unpack_arrays(content)
        return cls(Lexicon(*arrays[:2]), SparseWeights(*arrays[2:]), digest=digest)


def pack_arrays(arrays: Iterable[NDArray[Any]]) -> bytes:
    """Serialise `arrays` as a JSON header line and little-endian data."""
    little_endian_arrays = [array.astype(array.dtype.newbyteorder("<")) for array in arrays]
    body = b"".join(array.tobytes() for array in little_endian_arrays)
    header = {
        "features": FEATURE_VERSION,
        "sha256": hashlib.sha256(body).hexdigest(),
        "arrays": [(array.dtype.str, len(array)) for array in little_endian_arrays],
    }
    return json.dumps(header).encode() + b"\n" + body


def unpack_arrays(content: bytes, *, verify_digest: bool = False) -> tuple[str, list[NDArray[Any]]]:
    """Return the header's digest and the arrays of `content`. Raise `ValueError` if invalid."""
    offset = content.index(b"\n") + 1
    header = json.loads(content[:offset])
    if header["features"] != FEATURE_VERSION:
        raise ValueError(f"feature version is {header['features']}, expected {FEATURE_VERSION}")
    if verify_digest and hashlib.sha256(content[offset:]).hexdigest() != header["sha256"]:
        raise ValueError("the SHA-256 digest of the arrays does not match the header")
    arrays = []
    for dtype, length in header["arrays"]:
        # copying aligns the data
        arrays.append(np.frombuffer(content, dtype, length, offset).copy())
        offset += arrays[-1].nbytes
    return header["sha256"], arrays
