"""Logistic regression models that classify lines by their text, ignoring their layout.

A feature is a 64-bit key. `training/layout/text_models.py` fits the weights for these keys.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from refld.extraction.bibliography.text_buffer import YEAR_LENGTH, Array
from refld.extraction.bibliography.tokens import TokenisedLines, combine_keys, iter_line_batches

_MAX_TOKEN_COUNT = 40  # a line of unwrapped text can be a whole chapter
WEIGHT_SCALE = 100  # weights are stored as integers, in hundredths

# The training lines are nearly all English, so words of other languages are mapped to English.
_TRANSLATIONS_BY_ENGLISH_WORD = {
    "is": "ist sind wird werden wurde wurden kann können hat haben sich auch nicht dass daß aber "
    "est sont qui que ont été pas são não foi foram está están fue pero sono che non è zijn wordt",
    "this": "diese dieser dieses diesem diesen dies cette ces esta este esse essa questo questa",
    "the": "der die das den dem le la les el los las os il lo het",
    "a": "ein eine einer eines einem einen une un um uma una",
    "of": "des du da do das dos del della di von",
    "and": "und y e",
    "for": "für zur zum pour para per voor",
    "with": "mit avec com con bei",
    "eds": "hrsg hg dir org orgs coord éd éds red",
    "press": "verlag editora éditions editions editorial editore presses",
    "journal": "zeitschrift revue revista rivista jahrbuch",
    "vol": "bd jg band heft nr tome",
    "available": "disponível disponible verfügbar abgerufen zugriff acesso consulté",
}


class _KeyTable:
    """A mapping from the sorted `keys` to the last axis of `values`."""

    def __init__(self, keys: Array, values: Array) -> None:
        self._keys, self._values = keys, values

    def look_up(self, keys: Array) -> Array:
        """Return the value for each of `keys`, or 0 if it has none."""
        indexes = self._keys[:-1].searchsorted(keys)
        return np.asarray(self._values.take(indexes, -1) * (self._keys.take(indexes) == keys))


@cache
def _load_weights(model_name: str) -> _KeyTable:
    with (files("refld.models") / "lines.npz").open("rb") as file, np.load(file) as arrays:
        return _KeyTable(arrays[f"{model_name}_keys"], arrays[f"{model_name}_weights"])


@cache
def _build_translation_table() -> _KeyTable:
    """Return what to add to the key of a word to obtain the key of its English translation."""
    tokens = TokenisedLines([" ".join(item) for item in _TRANSLATIONS_BY_ENGLISH_WORD.items()])
    english_words = tokens.words[tokens.line_bounds[:-1]].repeat(np.diff(tokens.line_bounds))
    order = tokens.words.argsort()
    return _KeyTable(tokens.words[order], (english_words - tokens.words)[order])


def _translate_words(words: Array) -> Array:
    return np.asarray(words + _build_translation_table().look_up(words))


def extract_token_features(tokens: TokenisedLines) -> Array:
    """Return a row of shape features and a row of word features for the models of whole lines."""
    capitalisation = np.uint64(1) + (tokens.initials == ord("A"))
    return np.array([tokens.shapes, combine_keys(_translate_words(tokens.words), capitalisation)])


def compute_line_log_odds(tokens: TokenisedLines) -> Array:
    """Return two rows of log odds, with a column for each line of `tokens`.

    The first is for a reference against other text. The second is for front matter, such as an
    address, a biography or a notice, against a reference.
    """
    weights = _load_weights("line").look_up(extract_token_features(tokens))
    sums = np.zeros((2, len(tokens.shapes) + 1), np.intp)
    (weights[:, 0] + weights[:, 1]).cumsum(1, out=sums[:, 1:])
    starts = tokens.line_bounds[:-1]
    ends = np.minimum(tokens.line_bounds[1:], starts + _MAX_TOKEN_COUNT)
    return np.asarray((sums[:, ends] - sums[:, starts]) / WEIGHT_SCALE)


def extract_entry_start_features(tokens: TokenisedLines, previous_indexes: Array) -> Array:
    """Return a column of features for each line of `tokens`, for the entry start model.

    `previous_indexes` holds the index of the line that precedes each line.
    """
    buffer, starts, ends = tokens.buffer, tokens.line_bounds[:-1], tokens.line_bounds[1:]
    # The first four tokens of each line and the last two of its predecessor; -1 is an empty token.
    heads, tails = starts + np.arange(4)[:, None], ends - np.arange(2, 0, -1)[:, None]
    heads, tails = np.where(heads < ends, heads, -1), np.where(tails >= starts, tails, -1)
    indexes = np.concatenate([heads, tails[:, previous_indexes]])
    empty = np.zeros(1, np.uint8)
    first, second, third, fourth, penultimate, last = np.append(tokens.shapes, empty)[indexes]
    first_word, second_word, last_word = _translate_words(
        np.append(tokens.words, empty)[indexes[[0, 1, -1]]]
    )
    first_initial, second_initial = np.append(tokens.initials, empty)[indexes[:2]]
    years = np.append(tokens.year_offsets, len(buffer.text))
    years = years[years.searchsorted(buffer.starts)]
    has_year = years < buffer.ends
    year_context = np.where(years - buffer.starts < 3, 0, buffer.code_points[years - 1])
    zeros = np.zeros_like(first)
    pairs = [
        (first, zeros),
        (first_initial, first_word),
        (second, zeros),
        (second_initial, second_word),
        (first, second),
        (combine_keys(first, second), third),
        (third & 0xFFFF, fourth & 0xFFFF),
        (last, zeros),
        (last & 0xFF, last_word),
        (penultimate, last),
        (last & 0xFFFF, first),
        (
            np.where(has_year, year_context, ord("-")),
            has_year & (years + 2 * YEAR_LENGTH > buffer.ends),
        ),
        (has_year[previous_indexes], last & 0xFF),
        (np.minimum(buffer.lengths // 12, 3), buffer.code_points[buffer.ends - 1] == ord(".")),
    ]
    values = np.array(pairs, np.uint64)
    pair_numbers = np.arange(len(pairs), dtype=np.uint64)[:, None]
    return combine_keys(combine_keys(values[:, 0], values[:, 1]), pair_numbers)


def compute_entry_start_log_odds(tokens: TokenisedLines, previous_indexes: Array) -> Array:
    """Return the log odds that each line, after the one in `previous_indexes`, starts an entry."""
    weights = _load_weights("start").look_up(extract_entry_start_features(tokens, previous_indexes))
    return np.asarray(weights.sum(0) / WEIGHT_SCALE)


def score_line_pairs(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """Return for each of `pairs` of consecutive lines the log odds that the second is a start."""
    log_odds: list[float] = []
    for batch in iter_line_batches(len(pairs)):
        tokens = TokenisedLines([text for pair in pairs[batch] for text in pair])
        previous_indexes = np.arange(len(tokens.buffer.ends)) - 1
        log_odds += compute_entry_start_log_odds(tokens, previous_indexes)[1::2].tolist()
    return log_odds
