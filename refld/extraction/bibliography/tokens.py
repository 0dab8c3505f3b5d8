"""Splits many lines into tokens at once, and encodes each token's shape and word as integers.

No Python object is created for a token: a page has hundreds, and a quarter of them are new.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from refld.extraction.bibliography.characters import IGNORED_CLASS, classify_characters
from refld.extraction.bibliography.text_buffer import YEAR_LENGTH, Array, TextBuffer, pack_windows

_BATCH_LINE_COUNT = 1024
_KEY_LENGTH = 8  # bytes
_MAX_IDEOGRAPHIC_NAME_LENGTH = 6
_OUTER_PUNCTUATION = b"\"'()[]{}.,;:!?"
# A run of letters costs 1, so a token is a word if its costs sum to 1.
_NON_WORD_COSTS = bytes(2 * (code not in b" " + _OUTER_PUNCTUATION) for code in range(256))
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class TokenisedLines:
    """The whitespace-separated tokens of the normalised lines `texts`.

    The tokens of line `i` are those from `line_bounds[i]` up to `line_bounds[i + 1]`.
    `shapes` holds the character classes of each token, such as "Aa," or "(Y).", as a big-endian
    integer, and `initials` the first of them. `words` holds a hash of the lower-case word, or 0.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.buffer = buffer = TextBuffer(texts)
        self.year_offsets = buffer.find_years()
        classes, letters = classify_characters(buffer.code_points)
        # The arrays have an element for each whitespace character until empty tokens are removed.
        spaces, words, phrases = _encode_words(buffer.code_points, classes, letters)
        shapes, initials = _encode_shapes(classes, self.year_offsets, phrases)
        # A token that starts with "www." or contains "://" has the shape "url", and no word.
        hosts = buffer.find_substrings("www.")
        hosts = hosts[(classes[hosts - 1] == ord(" ")) & (classes[hosts + 4] != ord(" "))]
        urls = spaces.searchsorted(np.concatenate([hosts, buffer.find_substrings("://")])) - 1
        has_period = classes[spaces[urls + 1] - 1] == ord(".")
        shapes[urls] = np.where(has_period, int.from_bytes(b"url."), int.from_bytes(b"url"))
        initials[urls], words[urls] = ord("u"), 0
        tokens = (spaces[1:] - spaces[:-1] > 1).nonzero()[0]
        self.shapes, self.initials, self.words = shapes[tokens], initials[tokens], words[tokens]
        self.line_bounds = np.concatenate([[0], spaces[tokens].searchsorted(buffer.ends)])


def iter_line_batches(line_count: int) -> Iterator[slice]:
    """Yield the batches of `line_count` lines, as tokenising takes 30 bytes per character."""
    for start in range(0, line_count, _BATCH_LINE_COUNT):
        yield slice(start, start + _BATCH_LINE_COUNT)


def combine_keys(first: Array, second: Array) -> Array:
    """Return a hash of each pair of unsigned integers in `first` and `second`."""
    return np.asarray(first * _HASH_MULTIPLIER + second)


def _encode_words(code_points: Array, classes: Array, letters: Array) -> tuple[Array, Array, Array]:
    """Return the offsets of whitespace, the word after each, and the indexes of phrases.

    A phrase is an ideographic word that is too long for a name.
    """
    is_letter = (classes | 0x20 == ord("a")) | (classes == ord("X"))  # "A", "a" or "X"
    # The next arrays have an element for each non-letter; `spaces` and `runs` index them.
    offsets = (~is_letter).nonzero()[0]
    other_classes = classes[offsets]
    precedes_letter = np.append(offsets[1:] - offsets[:-1] > 1, False)
    costs = np.frombuffer(other_classes.tobytes().translate(_NON_WORD_COSTS), np.uint8)
    spaces = (other_classes == ord(" ")).nonzero()[0]
    total_costs = np.append(0, (costs + precedes_letter).cumsum(dtype=np.intp))[spaces]
    tokens = (total_costs[1:] - total_costs[:-1] == 1).nonzero()[0]
    # Skip a word's leading punctuation, up to the non-letter before its run of letters.
    runs = spaces[tokens]
    while len(unresolved := (~precedes_letter[runs]).nonzero()[0]):
        runs[unresolved] += 1
    starts, ends = offsets[runs] + 1, offsets[runs + 1]
    # The last character of an ideographic word is a particle or a suffix.
    ideographic = (code_points[starts] > 0x3000).nonzero()[0]
    ideographic = ideographic[classes[starts[ideographic]] == ord("X")]
    is_long = ends[ideographic] - starts[ideographic] > _MAX_IDEOGRAPHIC_NAME_LENGTH
    starts[ideographic] = ends[ideographic] - 1
    heads, tails = _read_ends(letters, starts, ends)
    blocks = code_points[ends - 1] >> 7  # `letters` are unique only within such a block
    words = np.zeros(len(spaces) - 1, np.uint64)
    words[tokens] = combine_keys(combine_keys(heads, tails), blocks)
    return offsets[spaces], words, tokens[ideographic[is_long]]


def _encode_shapes(classes: Array, year_offsets: Array, phrases: Array) -> tuple[Array, Array]:
    """Return the shape after each whitespace character in `classes`, and its first byte.

    The shapes at the indexes `phrases` start with a space, which no other shape has.
    """
    classes = classes.copy()
    classes[year_offsets[:, None] + np.arange(YEAR_LENGTH)] = IGNORED_CLASS
    classes[year_offsets] = ord("Y")
    classes = np.frombuffer(classes.tobytes().replace(bytes([IGNORED_CLASS]), b""), np.uint8)
    # A run of one class is reduced to one character, or to three capitals.
    is_repeated = np.append(False, classes[1:] == classes[:-1])
    is_removed = (classes == ord("a")) | (classes == ord("9"))
    is_removed |= (classes == ord("X")) | (classes == ord("-"))
    is_removed[2:] |= (classes[2:] == ord("A")) & is_repeated[1:-1] & is_repeated[:-2]
    classes = classes.compress(~(is_removed & is_repeated))
    spaces = (classes == ord(" ")).nonzero()[0]
    starts, ends = spaces[:-1] + 1, spaces[1:]
    starts[phrases] -= 1
    shapes, tails = _read_ends(classes, starts, ends)
    long = (ends - starts > _KEY_LENGTH).nonzero()[0]
    # A long shape keeps its first four and its last three classes, around a "~".
    shapes[long] = shapes[long] >> 32 << 32 | ord("~") << 24 | tails[long] & 0xFFFFFF
    return shapes, np.where(ends > starts, classes[starts], 0)


def _read_ends(codes: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Return the first and last eight `codes` of each range as big-endian integers."""
    keys = pack_windows(codes, ">u8")
    lengths = ends - starts
    heads = keys[starts].astype(np.uint64)
    heads >>= (8 * np.maximum(_KEY_LENGTH - lengths, 0)).view(np.uint64)
    long = (lengths > _KEY_LENGTH).nonzero()[0]
    tails = np.zeros_like(heads)
    tails[long] = keys[ends[long] - _KEY_LENGTH]
    return heads, tails
