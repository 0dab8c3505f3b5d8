"""The line tagger's features of position, spacing and font."""

import numpy as np

from refld.extraction.bibliography.line_arrays import (
    STYLE_WINDOW,
    AnalysedLines,
    compute_window_mean,
    shift_down,
)
from refld.extraction.bibliography.text_buffer import Array
from refld.readers.scripts import is_right_to_left


def extract_layout_features(
    analysed: AnalysedLines, reference_probability: Array
) -> tuple[list[Array], list[Array]]:
    """Return the layout features, and cues for entry starts: 1 present, -1 absent, 0 unknown."""
    page, size, buffer = analysed.page_numbers, np.maximum(analysed.font_sizes, 1), analysed.buffer
    left, right, bottom, is_bold = map(
        analysed.collect_values, ("left", "right", "bottom", "is_bold")
    )
    has_font = np.array([line.font != "" for line in analysed.lines])
    word_share = np.array(
        [(len(line.text[:40].partition(" ")[0]) + 2) / len(line.text) for line in analysed.lines]
    )
    distance = bottom - shift_down(bottom)
    continues_column = (
        (page == shift_down(page))
        & (distance > 0)
        & (left < shift_down(right) + 30 * size)
        & (right > shift_down(left) - 30 * size)
    )
    column = (~continues_column).cumsum()
    is_mirrored = np.zeros(len(page), bool)
    for index in buffer.find_rtl_or_cjk_texts():
        is_mirrored[index] = is_right_to_left(analysed.texts[index])
    if is_mirrored.any():
        is_mirrored = compute_window_mean(is_mirrored, np.ones(len(page)), 2, 2) > 0.5
        left, right = np.where(is_mirrored, -right, left), np.where(is_mirrored, -left, right)
        column += np.cumsum(is_mirrored != shift_down(is_mirrored))

    # The nearby lines of the same column and font size, as indexes; a line replaces the others.
    indexes = np.arange(len(page))
    nearby = indexes.take(indexes + np.arange(-7, 8)[:, None], mode="clip")
    is_peer = (column[nearby] == column) & (abs(size[nearby] / size - 1) < 0.13)
    nearby = np.where(is_peer, nearby, indexes)
    offsets = (left - left[nearby[3:-3]]) / size
    indent = np.where(offsets < 6, offsets, 0).max(0)
    outdent = np.where(offsets > -6, -offsets, 0).max(0)
    free_width = (right[nearby].max(0) - right) / size
    spacing = np.where(continues_column, distance / size, 0)
    min_spacing = np.where(spacing > 0.8, spacing, 9)[nearby].min(0)
    gap = np.where(continues_column & (min_spacing < 9), spacing - min_spacing, 0)
    shift = np.where(column == shift_down(column), (left - shift_down(left)) / size, 0)
    word_fits = shift_down(free_width) > np.minimum(word_share * (right - left) / size, 12)
    log_size = np.log(size)
    sorted_sizes = np.sort(log_size)
    median_size = (sorted_sizes[len(page) // 2] + sorted_sizes[(len(page) - 1) // 2]) / 2
    list_weights = reference_probability**4
    list_start = analysed.list_starts
    list_size_ratio = (log_size - log_size[list_start]) * (list_start >= 0)
    heading_counts = np.cumsum((list_size_ratio > 0.07) & (free_width > 5) & (is_bold > 0))
    columns = [
        np.tanh(8 * list_size_ratio),
        np.minimum(heading_counts - heading_counts[list_start], 2) * (list_start >= 0) / 2,
        *(np.tanh(values / scale) for values in (indent, outdent, shift) for scale in (0.6, 4)),
        *(np.tanh(gap / scale) for scale in (0.3, 2)),
        np.tanh(free_width / 3),
        np.tanh(free_width / 15),
        np.tanh(spacing / 2),
        ~continues_column,
        np.minimum(page - shift_down(page), 2),
        is_bold,
        has_font,
        compute_window_mean(is_bold, list_weights, prior=0),
        np.tanh(8 * (log_size - shift_down(log_size))),
        np.tanh(6 * (log_size - median_size)),
        *(
            np.tanh(8 * (log_size - compute_window_mean(log_size, list_weights, *window, log_size)))
            for window in ((STYLE_WINDOW, 0), (0, STYLE_WINDOW))
        ),
    ]
    cues = [
        np.where(indent > 0.35, -1, outdent > 0.35),
        np.where(gap > 0.14, 1, -1) * continues_column,
        np.where(word_fits, 1, -1),
        shift_down(np.where(buffer.code_points[buffer.ends - 1] == ord("."), 1, -1)),
    ]
    return columns, cues
