"""Trains the model that finds citations in notes, and writes models/notes.npz.

python -m training.notes.train DATA_DIRECTORY
"""

import sys
import tempfile
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pycrfsuite

from refld.extraction.footnotes.note_tagger import STATES
from refld.extraction.footnotes.word_features import (
    WINDOW,
    describe_word,
    extract_context_features,
    pad_words,
)
from training.notes.generator import NoteGenerator

MODEL_PATH = Path(__file__).resolve().parents[2] / "models" / "notes.npz"
NOTE_COUNT = 11_000
DROPOUT_RATE = 0.1  # generated notes are regular, so that one feature would otherwise suffice
PARAMETERS = {"c1": 1.0, "c2": 1.5, "max_iterations": 70, "feature.minfreq": 5}
WEIGHT_SCALE = 100

describe_cached_word = cache(describe_word)


def extract_features(texts: list[str]) -> list[list[str]]:
    """Return each word's features, named "offset feature". Context features have the offset 0."""
    words = list(map(describe_cached_word, pad_words(texts)))
    return [
        [
            *(f"0 {feature}" for feature in context_features),
            *(
                f"{offset} {feature}"
                for offset, count in WINDOW.items()
                for feature in words[index + offset].features[:count]
            ),
        ]
        for index, context_features in enumerate(extract_context_features(words), 2)
    ]


def train_model(generator: NoteGenerator) -> None:
    trainer = pycrfsuite.Trainer("lbfgs", PARAMETERS, verbose=False)
    random = Random(0)
    for words, states in generator.generate_notes(NOTE_COUNT, seed=0):
        rows = [
            [feature for feature in row if random.random() > DROPOUT_RATE]
            for row in extract_features(words)
        ]
        trainer.append(rows, states)
    with tempfile.TemporaryDirectory() as directory:
        trainer.train(path := f"{directory}/notes.crfsuite")
        write_model(path)


def write_model(crfsuite_path: str) -> None:
    """Write the weights by feature, offset and state. Row 0 is for unknown features."""
    with pycrfsuite.Tagger().open(crfsuite_path) as tagger:
        dump = tagger.info()
    names = ["", *sorted({attribute.partition(" ")[2] for attribute, _ in dump.state_features})]
    rows = {name: row for row, name in enumerate(names)}
    weights = np.zeros((len(names), len(WINDOW), len(STATES)), np.int16)
    for (attribute, state), weight in dump.state_features.items():
        offset, _, name = attribute.partition(" ")
        position = rows[name], list(WINDOW).index(int(offset)), STATES.index(state)
        weights[position] = round(weight * WEIGHT_SCALE)
    transitions = np.zeros((len(STATES), len(STATES)), np.int16)
    for (source, target), weight in dump.transitions.items():
        transitions[STATES.index(source), STATES.index(target)] = round(weight * WEIGHT_SCALE)
    encoded_names = np.frombuffer("\n".join(names).encode(), np.uint8)
    np.savez_compressed(MODEL_PATH, names=encoded_names, weights=weights, transitions=transitions)


if __name__ == "__main__":
    train_model(NoteGenerator(Path(sys.argv[1])))
