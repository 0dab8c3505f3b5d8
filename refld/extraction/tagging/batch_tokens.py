"""Finds the tokens of many texts at once, as offsets, without making a string for each.

In most words the tokens are the runs of letters and of digits, which array operations find. The
patterns of `tokens.py` are run on the other words, and on texts in non-European scripts.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from refld.extraction.tagging.tokens import EUROPEAN_TOKEN_PATTERN, select_token_pattern
from refld.extraction.tagging.types import IntArray

_LETTER, _DIGIT, _IRREGULAR = 1, 2, 3  # the types of characters; any other has type 0
_TYPE_TABLE_SIZE = 0x2E80  # higher code points belong to non-European scripts


class TokenisedTexts(NamedTuple):
    """The tokens of several texts. Offsets refer to `text`, which has a space around each."""

    text: str
    code_points: NDArray[np.uint32]
    text_offsets: IntArray  # per text
    token_counts: IntArray
    start_offsets: IntArray  # per token
    end_offsets: IntArray


def tokenise_texts(texts: Sequence[str]) -> TokenisedTexts:
    """Return the tokens of `texts`, which are those that `find_token_offsets` finds in each."""
    joined_text = " ".join(["", *texts, ""])
    code_points = np.frombuffer(joined_text.encode("utf-32-le", "surrogatepass"), "<u4")
    text_offsets = (np.array([0, *map(len, texts)]) + 1).cumsum()
    types = _build_type_table().take(code_points, mode="clip")
    patterns = list(map(select_token_pattern, texts))
    is_european = np.array([pattern is EUROPEAN_TOKEN_PATTERN for pattern in patterns], np.bool_)
    starts, ends = _find_irregular_words(joined_text, code_points, types, text_offsets[:-1])
    indexes = text_offsets.searchsorted(starts, side="right") - 1
    # Each row has the index of a text, and a range of `joined_text` inside that text.
    ranges = np.array([indexes, starts, ends]).T[is_european[indexes]].tolist()
    bounds = text_offsets.tolist()
    ranges += [(i, bounds[i], bounds[i + 1]) for i in (~is_european).nonzero()[0].tolist()]
    matched_offsets: list[int] = []
    for index, start, end in ranges:
        types[start:end], offset = 0, bounds[index]
        for match in patterns[index].finditer(texts[index], start - offset, end - offset):
            matched_offsets += (offset + match.start(), offset + match.end())
    is_in_run = types > 0
    run_offsets = (is_in_run[1:] != is_in_run[:-1]).nonzero()[0] + 1
    offsets = np.concatenate([run_offsets, np.array(matched_offsets, np.intp)])
    offsets.sort(kind="stable")  # the fastest for sorted runs
    starts, ends = offsets[::2], offsets[1::2]
    token_counts = np.diff(starts.searchsorted(text_offsets))
    return TokenisedTexts(joined_text, code_points, text_offsets[:-1], token_counts, starts, ends)


def _find_irregular_words(
    text: str, code_points: NDArray[np.uint32], types: NDArray[np.uint8], text_offsets: IntArray
) -> tuple[IntArray, IntArray]:
    """Return the starts and ends of the space-delimited words that may have other tokens.

    These have a URL, a combining mark, a digit beside a letter, or a text's leading dashes.
    """
    is_irregular = types == _IRREGULAR
    is_irregular[1:] |= types[1:] * types[:-1] == _LETTER * _DIGIT
    is_irregular[text_offsets] |= types[text_offsets] == 0
    is_irregular[[match.start() for match in re.finditer(r"www\.", text)]] = True
    is_space = code_points == ord(" ")
    spaces = is_space.nonzero()[0]
    has_irregular_word = np.zeros(len(spaces), np.bool_)  # before each space
    has_irregular_word[spaces.searchsorted((is_irregular & ~is_space).nonzero()[0])] = True
    return spaces[:-1][has_irregular_word[1:]] + 1, spaces[has_irregular_word]


@cache
def _build_type_table() -> NDArray[np.uint8]:
    characters = np.arange(_TYPE_TABLE_SIZE, dtype=np.uint32).view("U1")
    types = np.zeros(_TYPE_TABLE_SIZE, np.uint8)
    types[np.strings.isalnum(characters)] = _LETTER
    types[np.strings.isdecimal(characters)] = _DIGIT
    types[ord("/")] = types[0x300:0x370] = _IRREGULAR
    return types
