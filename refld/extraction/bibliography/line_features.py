"""Computes the input of the line tagger: one row of numbers for each line.

Training and tagging share this module, so any change to it requires `training.layout.train`.
"""

from itertools import chain

import numpy as np

from refld.extraction.bibliography.headings import KeywordType
from refld.extraction.bibliography.layout_features import extract_layout_features
from refld.extraction.bibliography.line_arrays import (
    STYLE_WINDOW,
    AnalysedLines,
    compute_window_mean,
    find_neighbours,
    starts_with_superscript,
    sum_window,
)
from refld.extraction.bibliography.numbering import (
    MARKER_STYLES,
    find_sequences,
)
from refld.extraction.bibliography.text_buffer import YEAR_PATTERN, Array, CodePointTable
from refld.text.folding import fold_to_alphanumeric

_PUNCTUATION_CLASSES = (".", ",;&", ":", "-‐­", "–—―_", ")]", "([", "/")
_OTHER_CLASS = 5 + len(_PUNCTUATION_CLASSES)


def extract_line_features(analysed: AnalysedLines, page_count: int) -> Array:
    """Return a matrix with a row for each line of `analysed`, from `page_count` pages."""
    reference_probability = _compute_sigmoid(analysed.reference_log_odds / 2)
    start_probability = _compute_sigmoid(analysed.start_log_odds * 0.7)
    layout_columns, style_cues = extract_layout_features(analysed, reference_probability)
    columns = [
        *_extract_text_features(analysed),
        *_extract_marker_features(analysed, reference_probability),
        *_extract_section_features(analysed, reference_probability),
        *_extract_alphabet_features(analysed),
        *layout_columns,
        analysed.page_numbers / page_count,
    ]
    # What a cue, such as an indent, means in this list: how often lines with it read as starts.
    cues = np.array(style_cues)
    absent_means, present_means = compute_window_mean(
        start_probability, reference_probability * np.array([cues < 0, cues > 0])
    )
    frequencies = compute_window_mean(cues > 0, reference_probability * (cues != 0))
    contrasts = cues * (present_means - absent_means) * 2
    columns += chain(*zip(cues, contrasts, absent_means, present_means, frequencies, strict=True))
    return np.array(columns, np.float32).T


def _extract_text_features(analysed: AnalysedLines) -> list[Array]:
    texts, buffer = analysed.texts, analysed.buffer
    space_counts, tab_counts = map(buffer.count_character, " \t")
    first, last = (
        _CHARACTER_TABLE.translate(buffer.code_points[offsets])
        for offsets in (buffer.starts, buffer.ends - 1)
    )
    starts_with_year = np.zeros(len(texts), bool)
    for index in analysed.has_year.nonzero()[0].tolist():
        starts_with_year[index] = YEAR_PATTERN.match(texts[index].lstrip("(.,: ")) is not None
    character_classes = np.arange(1, _OTHER_CLASS)[:, None]
    return [
        *(np.tanh(analysed.reference_log_odds / scale) for scale in (3, 10)),
        *(np.tanh(analysed.start_log_odds / scale) for scale in (3, 10)),
        np.tanh(analysed.front_matter_log_odds / 6),
        np.tanh(analysed.reference_log_odds / (space_counts + 1)),
        np.log(buffer.lengths) / 2 - 2,
        np.minimum(tab_counts, 3) / 2,
        analysed.has_year,
        np.fromiter(map(str.isupper, texts), bool, len(texts)),
        buffer.mark_texts(buffer.find_substrings("http", "www.", "doi")),
        buffer.count_character("@") > 0,
        starts_with_year,
        analysed.has_commentary,
        compute_window_mean(analysed.has_commentary, np.ones(len(texts)), 15, 15, prior=0) * 4,
        *(first == character_classes),
        *(last == character_classes),
    ]


def _classify_character(character: str) -> int:
    if character.isalnum():
        return 1 if character.islower() else 2 if character.isupper() else 3 + character.isdigit()
    for character_class, members in enumerate(_PUNCTUATION_CLASSES, 5):
        if character in members:
            return character_class
    return _OTHER_CLASS


_CHARACTER_TABLE = CodePointTable(_classify_character)


def _extract_marker_features(analysed: AnalysedLines, reference_probability: Array) -> list[Array]:
    styles, numbers = analysed.marker_styles, analysed.marker_numbers
    before, first = analysed.sequence_lengths, analysed.sequence_starts
    after, last = find_sequences(analysed.markers, -1)
    prose_counts = np.cumsum(analysed.reference_log_odds < -4)
    list_start = analysed.list_starts
    is_in_sequence = before + after > 2
    neighbours = np.array(find_neighbours(is_in_sequence))
    previous_number, next_number = np.append(numbers, -9)[neighbours]
    previous_style, next_style = np.append(styles, -9)[neighbours]
    has_style = styles == np.arange(len(MARKER_STYLES))[:, None]
    style_counts = sum_window(has_style, STYLE_WINDOW, STYLE_WINDOW) * has_style
    return [
        *has_style,
        numbers == 1,
        (list_start >= 0) & (styles == styles[list_start]),
        (list_start >= 0) & (styles[list_start] >= 0),
        is_in_sequence & analysed.follows_list_heading[first],
        np.log1p(np.minimum(before + after, 80)) / 2,
        np.tanh((prose_counts[last] - prose_counts[first]) / (before + after + 1)),
        np.log1p(np.minimum(before, 20)) / 2,
        np.log1p(np.minimum(after, 20)) / 2,
        (before >= numbers) & (numbers > 0),
        np.log1p(style_counts.sum(0)) / 2,
        (previous_number + 1 == numbers) & (previous_style == styles),
        (next_number - 1 == numbers) & (next_style == styles),
        (previous_number == numbers) | (next_number == numbers),
        next_number - previous_number == 1,
        next_number - previous_number == 2,
        compute_window_mean(is_in_sequence, reference_probability, prior=0) * 2,
        np.array([starts_with_superscript(line) for line in analysed.lines]),
    ]


def _extract_section_features(analysed: AnalysedLines, reference_probability: Array) -> list[Array]:
    """Return each line's keyword type, that of the last heading, and the density of references."""
    types = analysed.keyword_types
    is_short = analysed.buffer.lengths < 45
    previous, _ = find_neighbours((types > 0) & (types <= KeywordType.BACK_MATTER.value) & is_short)
    section_types = np.append(types, 0)[previous]
    prose_counts = np.cumsum((analysed.reference_log_odds < -4) & ~is_short)
    evidence = np.array([reference_probability, analysed.has_year])
    densities_above, densities_below = (
        compute_window_mean(evidence, np.ones(len(types)), *window, prior=0) * 2
        for window in ((20, 0), (0, 20))
    )
    return [
        *(types == np.arange(1, len(KeywordType))[:, None]),
        *(section_types == np.arange(1, KeywordType.BACK_MATTER + 1)[:, None]),
        np.log1p(np.minimum(prose_counts - np.append(prose_counts, 0)[previous], 60)) / 2,
        *chain(*zip(densities_above, densities_below, strict=True)),
    ]


def _extract_alphabet_features(analysed: AnalysedLines) -> list[Array]:
    """Return whether each line sorts between the nearest lines that read as entry starts."""
    prefixes = [
        text[:2] if text.isascii() else fold_to_alphanumeric(text[:4]) for text in analysed.texts
    ]
    keys = np.array([prefix[:2].lower() for prefix in prefixes])
    is_start = (analysed.start_log_odds > 2.5) & (analysed.reference_log_odds > 0) & (keys >= "a")
    previous, following = find_neighbours(is_start)
    follows = keys >= np.append(keys, "")[previous]
    precedes = keys <= np.append(keys, "\uffff")[following]
    return [follows, precedes, compute_window_mean(follows, is_start) * 4 - 3]


def _compute_sigmoid(log_odds: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))
