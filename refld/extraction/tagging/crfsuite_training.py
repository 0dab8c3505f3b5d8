"""Fits weights with CRFsuite."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pycrfsuite

from refld.extraction.tagging.model import WEIGHT_SCALE, SparseWeights
from refld.extraction.tagging.states import STATE_NAMES

TokenAttributes = Sequence[str]
"""A token's attributes: its feature IDs as strings."""


def train_crfsuite_model(
    sequences: Iterable[tuple[Sequence[TokenAttributes], Sequence[int]]],
    path: Path,
    algorithm: str,
    parameters: Mapping[str, float],
) -> None:
    """Train on `sequences` of attributes and states; write CRFsuite's model to `path`."""
    trainer = pycrfsuite.Trainer(algorithm, verbose=False)
    trainer.set_params({"feature.possible_transitions": True, **parameters})
    for attributes, states in sequences:
        trainer.append(attributes, list(map(str, states)))
    trainer.train(str(path))


def read_crfsuite_weights(path: Path, weight_multiplier: float = 1) -> SparseWeights:
    """Return the weights of the CRFsuite model at `path`, times `weight_multiplier`."""
    with pycrfsuite.Tagger().open(str(path)) as tagger:
        dump = tagger.info()
    state_weights = [
        (int(attribute), int(state), weight)
        for (attribute, state), weight in dump.state_features.items()
    ]
    feature_ids, states, values = np.array(state_weights).T
    features, rows = np.unique(feature_ids.astype(np.int32), return_inverse=True)
    table = np.zeros((len(features), len(STATE_NAMES)), np.int16)
    table[rows, states.astype(np.intp)] = np.rint(values * WEIGHT_SCALE * weight_multiplier)
    transitions = np.zeros((len(STATE_NAMES), len(STATE_NAMES)), np.int16)
    for (source, target), weight in dump.transitions.items():
        transitions[int(source), int(target)] = round(weight * WEIGHT_SCALE * weight_multiplier)
    return SparseWeights.from_dense_table(features, table, transitions)


def fit_weights(
    sequences: Iterable[tuple[Sequence[TokenAttributes], Sequence[int]]],
    algorithm: str,
    parameters: Mapping[str, float],
    weight_multiplier: float = 1,
) -> SparseWeights:
    """Return the weights that `algorithm` fits to `sequences`, times `weight_multiplier`."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "model.crfsuite"
        train_crfsuite_model(sequences, path, algorithm, parameters)
        return read_crfsuite_weights(path, weight_multiplier)
