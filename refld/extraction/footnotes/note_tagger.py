"""Gives each word of a paper's notes its most probable state, with a linear-chain CRF."""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain, islice, repeat
from struct import Struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from refld.extraction.footnotes.word_features import (
    WINDOW,
    Word,
    describe_word,
    extract_context_features,
    pad_words,
)
from refld.extraction.tagging.decode import run_viterbi

FIRST_STATES = ("first name", "first", "only")  # "only" is a citation of one word
INNER_STATES = ("name", "title", "source", "last")
STATES = ("prose", "signal", "parenthetical", *FIRST_STATES, *INNER_STATES)
_IMPOSSIBLE_WEIGHT = -10_000
_WORD_ROWS = Struct(f"{max(WINDOW.values())}i")


class _NoteModel(NamedTuple):
    rows: dict[str, int]  # by feature; row 0 is for unknown features
    weights: NDArray[np.int32]  # by offset in `WINDOW`, row and state
    transitions: NDArray[np.int32]


@cache
def _load_model() -> _NoteModel:
    with (files("refld.models") / "notes.npz").open("rb") as file, np.load(file) as arrays:
        names = arrays["names"].tobytes().decode().split("\n")
        rows = dict(zip(names, range(len(names)), strict=True))
        weights = np.ascontiguousarray(arrays["weights"].swapaxes(0, 1), np.int32)
        transitions = arrays["transitions"].astype(np.int32)
    # Training leaves the weight of an impossible transition at 0, which does not exclude it.
    # An inner state must follow a state that leaves a citation open, and can follow no other.
    is_open = np.isin(STATES, (*FIRST_STATES, *INNER_STATES)) & ~np.isin(STATES, ("only", "last"))
    transitions[is_open[:, None] != np.isin(STATES, INNER_STATES)] = _IMPOSSIBLE_WEIGHT
    return _NoteModel(rows, weights, transitions)


@lru_cache(maxsize=1 << 15)
def _look_up_word(text: str) -> tuple[Word, bytes]:
    """Return the description of the word `text`, and the packed rows of its features."""
    word = describe_word(text)
    return word, _WORD_ROWS.pack(*map(_load_model().rows.get, word.features, repeat(0)))


def tag_notes(notes: Sequence[Sequence[str]]) -> list[list[str]]:
    """Return the state of each word of each of `notes`."""
    if not any(notes):
        return [[] for _ in notes]
    scores = _compute_scores(notes)
    lengths = np.array([len(note) for note in notes if note])
    first_indexes = lengths.cumsum() - lengths
    scores[first_indexes, -len(INNER_STATES) :] += _IMPOSSIBLE_WEIGHT
    state_indexes = run_viterbi(scores, _load_model().transitions, lengths)
    states = map(STATES.__getitem__, state_indexes.tolist())
    return [list(islice(states, len(note))) for note in notes]


def _compute_scores(notes: Sequence[Sequence[str]]) -> NDArray[np.int32]:
    """Return the score of each state for each word of `notes`."""
    model = _load_model()
    packed_rows: list[bytes] = []
    positions: list[int] = []
    features: list[tuple[str, ...]] = []
    for note in notes:
        words, note_rows = zip(*map(_look_up_word, pad_words(note)), strict=True)
        positions += range(len(packed_rows) + 2, len(packed_rows) + 2 + len(note))
        packed_rows += note_rows
        features += extract_context_features(words)
    word_rows = np.frombuffer(b"".join(packed_rows), np.intc).reshape(len(packed_rows), -1)
    context_rows = np.fromiter(
        map(model.rows.get, chain.from_iterable(features), repeat(0)), np.intp
    ).reshape(len(positions), -1)
    indexes = np.array(positions)
    scores = np.zeros((len(positions), len(STATES)), np.int32)
    for weights, (offset, count) in zip(model.weights, WINDOW.items(), strict=True):
        columns = [*word_rows.take(indexes + offset, axis=0).T[:count]]
        for rows in columns if offset else [*columns, *context_rows.T]:
            scores += weights.take(rows, axis=0)
    return scores
