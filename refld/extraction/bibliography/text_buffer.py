"""Many texts as one array of code points, so that one operation searches all of them."""

import sys
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refld.text.patterns import compile_lazily

type Array = NDArray[Any]

# The years 1500 to 2099. The leading character class makes the search faster.
YEAR_PATTERN = compile_lazily(r"[12](?<!\d.)(?:(?<=1)[5-9]|(?<=2)0)\d\d(?!\d)")
YEAR_LENGTH = 4


class TextBuffer:
    """`texts` joined into `text`, with a newline before and after each.

    `starts` and `ends` hold the offsets of each of `texts` in `text` and in `code_points`.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.text = "\n".join(chain([""], texts, [""]))
        self.code_points = np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), "<u4")
        self.lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        self.ends = (self.lengths + 1).cumsum()
        self.starts = self.ends - self.lengths

    def split_lines(self) -> TextBuffer:
        """Return a buffer with the same offsets, in which each line is a text of its own."""
        lines, line_breaks = copy(self), (self.code_points == ord("\n")).nonzero()[0]
        lines.starts, lines.ends = line_breaks[:-1] + 1, line_breaks[1:]
        lines.lengths = lines.ends - lines.starts
        return lines

    def find_text_indexes(self, offsets: Array) -> Array:
        """Return for each of `offsets` the index of its text; a newline belongs to the next one."""
        return self.ends.searchsorted(offsets, "right")

    def get_texts(self, indexes: Array) -> list[str]:
        """Return the texts at `indexes`."""
        bounds = zip(self.starts[indexes].tolist(), self.ends[indexes].tolist(), strict=True)
        return [self.text[start:end] for start, end in bounds]

    def mark_texts(self, offsets: Array) -> Array:
        """Return a mask of the texts that contain one of `offsets`."""
        mask = np.zeros(len(self.ends), bool)
        mask[self.find_text_indexes(offsets)] = True
        return mask

    def count_character(self, character: str) -> Array:
        """Return how often `character` occurs in each text."""
        offsets = (self.code_points == ord(character)).nonzero()[0]
        return np.asarray(offsets.searchsorted(self.ends) - offsets.searchsorted(self.starts))

    def find_substrings(self, *substrings: str) -> Array:
        """Return the offsets at which one of `substrings`, of two or more characters, starts."""
        is_candidate = np.zeros(len(self._bigrams), bool)
        for bigram in {ord(text[0]) << 8 & 0xFF00 | ord(text[1]) & 0xFF for text in substrings}:
            is_candidate |= self._bigrams == bigram
        offsets = is_candidate.nonzero()[0].tolist()
        return np.array([i for i in offsets if self.text.startswith(substrings, i)], np.intp)

    @cached_property
    def _bigrams(self) -> Array:
        """The low bytes of the code points at and after each offset."""
        codes = self.code_points.astype(np.uint16)
        return np.asarray(codes[:-1] << 8 | codes[1:] & 0xFF)

    def find_years(self) -> Array:
        """Return the offsets at which `YEAR_PATTERN` matches ASCII digits, several times faster."""
        is_digit = self.code_points - ord("0") < 10  # a lower code point wraps around
        has_four_digits = is_digit[1:-4] & is_digit[2:-3] & is_digit[3:-2] & is_digit[4:-1]
        has_adjacent_digit = is_digit[:-5] | is_digit[5:]
        offsets = (has_four_digits > has_adjacent_digit).nonzero()[0] + 1
        centuries = 10 * self.code_points[offsets] + self.code_points[offsets + 1] - 11 * ord("0")
        return np.asarray(offsets[(centuries >= 15) & (centuries <= 20)])

    def find_rtl_or_cjk_texts(self) -> list[int]:
        """Return the indexes of the texts that may have right-to-left or East Asian characters."""
        offsets = (self.code_points >= 0x590).nonzero()[0]
        code_points = self.code_points[offsets]
        offsets = offsets[
            (code_points < 0x800) | ((code_points >= 0x3000) & (code_points < 0x10000))
        ]
        return self.mark_texts(offsets).nonzero()[0].tolist() if len(offsets) else []


class CodePointTable:
    """A cache of `encode_character`, which returns a number from 1 to 65535, for whole arrays."""

    def __init__(self, encode_character: Callable[[str], int]) -> None:
        self._encode_character = encode_character

    @cached_property
    def _values(self) -> Array:
        return np.zeros(sys.maxunicode + 1, np.uint16)

    def translate(self, code_points: Array) -> Array:
        """Return the number for each of `code_points`."""
        values = self._values.take(code_points)
        if not values.all():
            offsets = (values == 0).nonzero()[0]
            for code_point in set(code_points[offsets].tolist()):
                self._values[code_point] = self._encode_character(chr(code_point))
            values[offsets] = self._values.take(code_points[offsets])
        return values


def pack_windows(codes: Array, dtype: str) -> Array:
    """Return for each offset in the bytes `codes` the integer of type `dtype` that starts there.

    The windows overlap, and those at the end are padded with zeros.
    """
    content = codes.tobytes() + bytes(np.dtype(dtype).itemsize)
    return np.ndarray(len(codes), dtype, content, strides=(1,))
