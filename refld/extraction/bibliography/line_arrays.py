"""A document's lines as arrays, and operations on the neighbourhood of each line."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

import numpy as np

from refld.extraction.bibliography.characters import normalise_lines
from refld.extraction.bibliography.headings import KeywordType
from refld.extraction.bibliography.keywords import classify_keywords
from refld.extraction.bibliography.line_classifier import (
    compute_entry_start_log_odds,
    compute_line_log_odds,
)
from refld.extraction.bibliography.numbering import MARKER_STYLES, find_sequences, parse_markers
from refld.extraction.bibliography.text_buffer import Array, TextBuffer
from refld.extraction.bibliography.tokens import TokenisedLines, iter_line_batches
from refld.records.layout import TextLine
from refld.text.patterns import compile_lazily

# The literal space makes the search several times faster than a word boundary does.
_COMMENTARY_PATTERN = compile_lazily(
    r" \(?(?:[Ss]ee|[Cc]f|[Vv]gl|[Ss]iehe|[Vv]oir|[Ii]bid(?:em)?|[Ee]bd|cit|supra|Id|a\. ?a\. ?O)\b"
)
_MAX_TEXT_LENGTH = 400  # of the start and of the end of an unwrapped paragraph
_ENTRY_END = "Press, 2000."  # the context of a first line, which the start model never sees
STYLE_WINDOW = 30  # lines on either side from which a list's own style is estimated


class AnalysedLines:
    """`lines` with the properties that both the tagger and its callers need, as arrays."""

    def __init__(self, lines: Sequence[TextLine]) -> None:
        self.lines = lines
        self.page_numbers = self.collect_values("page")
        self.font_sizes = self.collect_values("font_size")
        texts = [line.text for line in lines]
        self.keyword_types = classify_keywords(texts)
        self.markers = parse_markers(texts)
        self.marker_styles, self.marker_numbers = np.full(len(texts), -1), np.zeros(len(texts), int)
        for index, marker in enumerate(self.markers):
            if marker:
                self.marker_styles[index] = MARKER_STYLES.index(marker.style)
                self.marker_numbers[index] = marker.number or 0
                texts[index] = texts[index][marker.length :]
        self.sequence_lengths, self.sequence_starts = find_sequences(self.markers, 1)
        # Normalised, and without the marker.
        self.texts = [text or "." for text in normalise_lines(shorten_texts(texts))]
        self.buffer = buffer = TextBuffer(self.texts)
        is_heading = (self.keyword_types == KeywordType.COMPLETE_LIST.value) | (
            self.keyword_types == KeywordType.PARTIAL_LIST.value
        )
        self.follows_list_heading = np.append(False, is_heading)[:-1]
        # The index of the line after the last list heading, or -1.
        self.list_starts = np.maximum.accumulate(
            np.where(self.follows_list_heading, np.arange(len(texts)), -1)
        )
        log_odds = np.zeros((3, len(texts)))
        for batch in iter_line_batches(len(texts)):
            log_odds[:, batch] = self._score_lines(batch)
        self.reference_log_odds, self.front_matter_log_odds, self.start_log_odds = log_odds
        self.has_year = buffer.mark_texts(buffer.find_years())
        matches = _COMMENTARY_PATTERN.finditer(buffer.text.replace("\n", " "))
        self.has_commentary = buffer.mark_texts(np.array([m.start() for m in matches], int))

    def _score_lines(self, batch: slice) -> Array:
        """Return rows of reference, front matter and start log odds for the lines in `batch`."""
        previous_text = self.texts[batch.start - 1] if batch.start else _ENTRY_END
        tokens = TokenisedLines([_ENTRY_END, previous_text, *self.texts[batch]])
        previous_indexes = np.arange(len(tokens.buffer.ends)) - 1
        previous_indexes[2:][self.follows_list_heading[batch]] = 0
        start_log_odds = compute_entry_start_log_odds(tokens, previous_indexes)
        return np.concatenate([compute_line_log_odds(tokens), start_log_odds[None]])[:, 2:]

    def collect_values(self, field_name: str) -> Array:
        """Return the numeric field `field_name` of each line."""
        return np.fromiter(map(attrgetter(field_name), self.lines), float, len(self.lines))


def shorten_texts(texts: Iterable[str]) -> list[str]:
    """Return `texts` without the middle of those that are longer than a line."""
    return [
        text
        if len(text) <= 2 * _MAX_TEXT_LENGTH
        else text[:_MAX_TEXT_LENGTH] + text[-_MAX_TEXT_LENGTH:]
        for text in texts
    ]


def find_numbered_starts(analysed: AnalysedLines) -> Array:
    """Return a mask of the lines that clearly continue the numbering under a list heading."""
    lengths, first_indexes = analysed.sequence_lengths, analysed.sequence_starts
    return np.asarray(
        (lengths == analysed.marker_numbers)
        & (lengths > 2)
        & analysed.follows_list_heading[first_indexes]
        & (analysed.font_sizes == analysed.font_sizes[first_indexes])
        & (analysed.reference_log_odds > 1)
        & (analysed.start_log_odds > 0)
    )


def starts_with_superscript(line: TextLine) -> bool:
    """Return whether `line` starts with a raised marker."""
    return bool(line.superscript_ranges) and line.superscript_ranges[0][0] == 0


def shift_down(values: Array) -> Array:
    """Return the value of the previous line for each line; the first line keeps its own."""
    return np.concatenate([values[:1], values[:-1]])


def find_neighbours(mask: Array) -> tuple[Array, Array]:
    """Return the indexes of the previous and next line in `mask`, or an index past either end."""
    selected = np.concatenate([[-1], mask.nonzero()[0], [len(mask)]])
    counts = mask.cumsum()
    return selected[counts - mask], selected[counts + 1]


def sum_window(values: Array, before: int, after: int) -> Array:
    """Return the sum of `values` from `before` lines above each line to `after` lines below.

    The lines are the last axis of `values`.
    """
    *shape, line_count = values.shape
    sums = np.zeros((*shape, before + 1 + line_count + after))
    sums[..., before + 1 : before + 1 + line_count] = values
    sums = sums.cumsum(-1)
    return np.asarray(sums[..., before + after + 1 :] - sums[..., :line_count])


def compute_window_mean(
    values: Array,
    weights: Array,
    before: int = STYLE_WINDOW,
    after: int = STYLE_WINDOW,
    prior: float | Array = 0.5,
) -> Array:
    """Return the weighted mean of `values` around each line, smoothed towards `prior`."""
    total = sum_window(values * weights, before, after) + 0.3 * prior
    return np.asarray(total / (sum_window(weights, before, after) + 0.3))
