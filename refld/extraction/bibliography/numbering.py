"""Parses entry markers (numbers, keys, bullets) and links the numbers that form a sequence."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from msgspec import Struct

from refld.extraction.bibliography.text_buffer import Array
from refld.text.patterns import compile_lazily

MARKER_STYLES = ("square", "round", "dotted", "bare", "key", "bullet")

_MARKER_PATTERN = compile_lazily(
    r"(?:[*•]{0,2} ?(?:(?P<square>(?:[\[［【〔]|[({](?=\d+\])) ?[A-Z]?\d{1,6} ?[\]］】〕)}])[.:]?"
    r"|(?P<round>[(（] ?\d{1,6} ?[)）])\.?"
    r"|(?P<dotted>S?\d{1,6} ?(?:\.-|\.?[)）]|\.(?!\d)|[．、]|[-–ـ](?= ?[^\W\d])))"
    r"|(?P<bare>\d{1,6})(?=\s|[A-ZÀ-Þ][a-z. ]|$))"
    r"|\[(?P<key>[^\W\d][^\]]{0,60}|\d{4}[a-z]?)\]:?"
    r"|(?P<bullet>[•▪■●◦‣·・*►▶\uf0a7\uf0b7]|[-–] ))\s*"
)
_NUMBER_PATTERN = compile_lazily(r"\d+")
_NON_KEY_PATTERN = compile_lazily(
    r"(?i:online|internet|cited|accessed|cross ?ref|pubmed|pmid|doi|in [a-z]{4}|google|acesso"
    r"|citado|consult|e?pub|электрон)|[A-Z](?:B?/OL)?$|n\.? ?d|s\.? ?[ldn]\b"
)
_YEARS = range(1000, 2100)


class EntryMarker(Struct, frozen=True, gc=False):
    """A possible marker: the first `length` characters of a line. `style` is in `MARKER_STYLES`."""

    label: str | None
    length: int
    number: int | None
    style: str


def parse_marker(text: str) -> EntryMarker | None:
    """Return the number, key or bullet at the start of `text`, or None."""
    match = _MARKER_PATTERN.match(text)
    if match is None:
        return None
    style = match.lastgroup or ""
    if style in ("key", "bullet"):
        is_marker = style == "bullet" or not _NON_KEY_PATTERN.match(match[style])
        return EntryMarker(match["key"], match.end(), None, style) if is_marker else None
    digits = _NUMBER_PATTERN.findall(match[style])[0]
    label = match[style].strip("[]［］【】〔〕()（）{}.．、-–ـ ")
    if not digits.isascii():
        label = label.replace(digits, str(int(digits)))
    return EntryMarker(label, match.end(), int(digits), style)


def parse_markers(texts: Sequence[str]) -> list[EntryMarker | None]:
    """Return the marker of each of `texts`. A year is one only if the numbering has reached it."""
    markers = list(map(parse_marker, texts))
    last_number = 0
    for index, marker in enumerate(markers):
        if marker and marker.number:
            if marker.number in (last_number + 1, last_number + 2):
                last_number = marker.number
            elif marker.number in _YEARS and marker.style != "square":
                markers[index] = None
    return markers


def find_sequences(markers: Sequence[EntryMarker | None], step: int) -> tuple[Array, Array]:
    """Return for each of `markers` the length and first index of the number sequence up to it.

    The length is 0 without a number. With a `step` of -1, the sequence runs backwards from its
    last number. It may skip one number at a time.
    """
    lengths, origins = np.zeros(len(markers), int), np.arange(len(markers))
    sequence_by_number: dict[tuple[str, int], tuple[int, int]] = {}
    for index in list(compress(range(len(markers)), markers))[::step]:
        marker = markers[index]
        if marker and marker.number is not None:
            style, number = marker.style, marker.number
            length, origin = sequence_by_number.get((style, number - step), (0, index))
            other_length, other_origin = sequence_by_number.get((style, number - 2 * step), (0, 0))
            if other_length - 1 > length:
                length, origin = other_length - 1, other_origin
            lengths[index], origins[index] = sequence_by_number[style, number] = length + 1, origin
    return lengths, origins
