"""Extracts positioned text fragments from a page's text layer.

PDFium is queried for lines and the boxes of their text objects, and for single characters only
around an accent that is a separate glyph and in the lines that `glyph_lines` rebuilds.
"""

import math
import re
from bisect import bisect_left
from functools import partial
from itertools import pairwise

from refld.readers.pdf.fragment import TextFragment
from refld.readers.pdf.glyph_lines import GLYPH_LINE_PATTERN, iter_glyph_runs
from refld.readers.pdf.text_layer import TextLayer
from refld.readers.pdf.text_page import BoundingBox
from refld.readers.scripts import fold_wide_forms

# PDFium writes a line-end hyphen as U+FFFE or U+0002, and leaves out the line break after it.
_HYPHEN_MARKERS = ("\ufffe", "\x02")
_DOT_PATTERN = re.compile(r"[.,]")
_LETTER_PAIR_PATTERN = re.compile(r"[^\W\d_]{2}")
_MAX_MARKER_LENGTH = 7  # characters
_MAX_DOT_HEIGHT = 3.5  # points, of a full stop or a comma

type _MeasuredLine = tuple[int, int, list[BoundingBox]]  # start index, end index, boxes


def extract_fragments(layer: TextLayer) -> list[TextFragment]:
    """Return the upright text fragments of `layer` in drawing order, split at wide gaps."""
    return _FragmentExtractor(layer).extract_fragments()


class _FragmentExtractor:
    def __init__(self, layer: TextLayer) -> None:
        self._layer, self._text_page, self._edits = layer, layer.text_page, layer.edits
        self._fragments: list[TextFragment] = []

    def extract_fragments(self) -> list[TextFragment]:
        lines = self._measure_lines()
        if self._edits.attach_accents(self._find_lowered_dots(lines)):
            lines = self._measure_lines()
        for start, end, boxes in lines:
            self._append_fragments(start, end, boxes)
        if self._layer.has_wide_forms:
            for fragment in self._fragments:
                fragment.text = fold_wide_forms(fragment.text)
        return self._fragments

    def _measure_lines(self) -> list[_MeasuredLine]:
        """Return the lines inside the page, without the boxes of attached accents."""
        text, top = self._edits.text, self._layer.top
        bottom = top - self._layer.height
        has_accents = bool(self._edits.accent_indexes)
        get_boxes = self._get_letter_boxes if has_accents else self._text_page.get_boxes
        line_text = text.replace("\r", "\n").replace("\ufffe", "\n").replace("\x02", "\n")
        lines = []
        line_end = -1
        for line in line_text.split("\n"):
            line_end += len(line) + 1
            if not (line := line.lstrip()):
                continue
            start = line_end - len(line)
            is_hyphenated = text.startswith(_HYPHEN_MARKERS, line_end)
            length = len(line) + 1 if is_hyphenated else len(line.rstrip())
            boxes = get_boxes(start, length)
            # A page cut from a printer's sheet may keep the text of its neighbours.
            if boxes and bottom < boxes[0][1] and boxes[0][3] < top:
                lines.append((start, start + length, boxes))
        return lines

    def _split_at_accents(self, start: int, length: int) -> list[tuple[int, int]]:
        """Return the (start, length) ranges that remain of a range without its attached accents."""
        indexes, end = self._edits.accent_indexes, start + length
        bounds = [start - 1, *indexes[bisect_left(indexes, start) : bisect_left(indexes, end)], end]
        return [(low + 1, high - low - 1) for low, high in pairwise(bounds) if high - low > 1]

    def _get_letter_boxes(self, start: int, length: int) -> list[BoundingBox]:
        """Return the boxes of a range, without those of attached accents."""
        ranges = self._split_at_accents(start, length)
        return [box for text_range in ranges for box in self._text_page.get_boxes(*text_range)]

    def _count_letter_boxes(self, start: int, length: int) -> int:
        ranges = self._split_at_accents(start, length)
        return sum([self._text_page.count_boxes(*text_range) for text_range in ranges])

    def _find_lowered_dots(self, lines: list[_MeasuredLine]) -> set[int]:
        """Return the indexes of full stops and commas that may be accents, as in "ṣ" and "ș".

        Only a line with a box of a dot's height under its baseline, or with no other, is searched.
        """
        indexes: set[int] = set()
        get_origin = self._text_page.get_origin
        for start, end, boxes in lines:
            tops = [top for _, top, _, bottom in boxes if top - bottom < _MAX_DOT_HEIGHT]
            if not tops:
                continue
            baseline = max(get_origin(start)[1], get_origin(end - 1)[1])
            if len(tops) == len(boxes):
                baseline = math.inf
            if min(tops) < baseline:
                dots = map(re.Match.start, _DOT_PATTERN.finditer(self._edits.text, start, end))
                indexes.update(index for index in dots if get_origin(index)[1] < baseline - 1)
        return indexes

    def _append_fragments(self, start: int, end: int, boxes: list[BoundingBox]) -> None:
        """Append `text[start:end]` to the fragments, split at wide gaps between `boxes`."""
        layer, text_page, text = self._layer, self._text_page, self._edits.text
        sample_index = (start + end) // 2
        if sample_index + 2 > end or not text[sample_index : sample_index + 2].isalpha():
            search = _LETTER_PAIR_PATTERN.search
            letters = search(text, sample_index, end) or search(text, start, end)
            sample_index = letters.start() if letters else start
        size, is_upright = text_page.get_font_size(sample_index)
        if not is_upright:  # watermarks and stamps in the margin are left out
            return
        size = size or max([1.1 * (box[1] - box[3]) for box in boxes]) + 0.01
        if layer.has_glyph_lines and GLYPH_LINE_PATTERN.search(text, start, end):
            self._append_glyph_fragments(start, end, sample_index, size)
            return
        has_several_boxes = len(boxes) > 1
        if has_several_boxes and (split_indexes := _find_split_indexes(boxes, size)):
            for first, last in pairwise([0, *split_indexes, len(boxes)]):
                stop = end if last == len(boxes) else self._find_box_start(last - first, start, end)
                if length := len(text[start:stop].rstrip()):
                    self._append_fragments(start, start + length, boxes[first:last])
                start = stop
            return
        left, right = boxes[0][0] - layer.left, boxes[-1][2] - layer.left
        if right < 0 or left > layer.width:
            return
        baseline = text_page.get_origin(sample_index)[1]
        superscript_ranges = (
            self._find_superscript_ranges(start, end, boxes, baseline + 0.12 * size)
            if has_several_boxes
            else ()
        )
        text = text[start:end]
        if self._edits.accent_indexes:
            render = self._edits.render_text
            text = render(start, end)
            superscript_ranges = tuple(
                (len(render(start, start + first)), len(render(start, start + last)))
                for first, last in superscript_ranges
            )
        if text[-1] in _HYPHEN_MARKERS:
            text = text[:-1] + "-"
        font, is_bold = text_page.get_font(sample_index)
        self._fragments.append(
            TextFragment(
                layer.top - baseline,
                left,
                right,
                len(self._fragments),
                text,
                size,
                font,
                is_bold,
                superscript_ranges,
            )
        )

    def _append_glyph_fragments(self, start: int, end: int, sample_index: int, size: float) -> None:
        """Append `text[start:end]` to the fragments, rebuilt from the positions of its glyphs."""
        text = self._edits.text[start:end].replace("\ufffe", "-").replace("\x02", "-")
        for run in iter_glyph_runs(self._text_page, text, start, size):
            self._fragments.append(
                TextFragment(
                    self._layer.top - run.baseline,
                    run.left - self._layer.left,
                    run.right - self._layer.left,
                    len(self._fragments),
                    run.text,
                    size,
                    *self._text_page.get_font(sample_index),
                    run.superscript_ranges,
                )
            )

    def _find_box_start(self, box: int, start: int, end: int) -> int:
        """Return the index of the first character of box number `box` in a range, or `end`."""
        count_boxes = partial(
            self._count_letter_boxes if self._edits.accent_indexes else self._text_page.count_boxes,
            start,
        )
        # Counting is linear in the range's length, and most first boxes are a short marker.
        max_length = (
            _MAX_MARKER_LENGTH
            if box < 2
            and end - start > _MAX_MARKER_LENGTH
            and count_boxes(_MAX_MARKER_LENGTH) > box
            else end - start
        )
        return start + bisect_left(range(1, max_length + 1), box + 1, key=count_boxes)

    def _find_superscript_ranges(
        self, start: int, end: int, boxes: list[BoundingBox], min_superscript_y: float
    ) -> tuple[tuple[int, int], ...]:
        """Return the ranges of raised `boxes` that are superscripts, not quotes or dashes."""
        text = self._edits.text
        ranges: list[tuple[int, int]] = []
        for box_index, box in enumerate(boxes):
            if box[3] <= min_superscript_y:
                continue
            first = self._find_box_start(box_index, start, end)
            if first < end and self._text_page.get_origin(first)[1] > min_superscript_y:
                run = text[first : self._find_box_start(1, first, end)]
                last = first + len(run.rstrip())
                first += len(run) - len(run.lstrip())
                if ranges and text[start + ranges[-1][1] : first].strip(" ,") == "":
                    first = start + ranges.pop()[0]
                if first < last:
                    ranges.append((first - start, last - start))
        if not ranges:
            return ()
        # Were most of a line raised, the letters taken as typical would be a subscript.
        return tuple([(a, b) for a, b in ranges if b - a < max(12, (end - start) / 2)])


def _find_split_indexes(boxes: list[BoundingBox], size: float) -> list[int]:
    """Return the indexes of the `boxes` that start another column, cell or line."""
    split_indexes = []
    previous_left, previous_top, previous_right, previous_bottom = boxes[0]
    max_gap = 0.6 * size  # the first box may be a line number, which is closer than a column is
    for index, (left, top, right, bottom) in enumerate(boxes[1:], 1):
        gap = left - previous_right
        if (
            gap > max_gap
            # PDFium omits the line break before a note that starts with a raised marker.
            or (gap < -1.5 * size and top < previous_top - 0.5 * size)
            or top < previous_bottom - size
            or right < previous_left - size
        ):
            split_indexes.append(index)
        previous_left, previous_top, previous_right, previous_bottom = left, top, right, bottom
        max_gap = size
    return split_indexes
