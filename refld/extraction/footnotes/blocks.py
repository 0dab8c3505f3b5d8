"""Collects the lines of each note, including continuations in the next column or page."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from refld.extraction.footnotes.note_starts import (
    MAX_SMALL_FONT_RATIO,
    NoteStart,
    find_body_font_size,
    find_callout_pages,
    find_note_starts,
)
from refld.records.documents import Footnote
from refld.records.layout import TextLine

_SENTENCE_END_PATTERN = re.compile(r"[.?!][\"”’»«)\]]*$")
_HORIZONTAL_RULE_PATTERN = re.compile(r"[-_—–=. ]{4,}")
_INLINE_NOTE_PATTERN = re.compile(
    r"(?:(?<=[.)\]”»«])\s|\t)(?:[—–] )?(\d{1,4})\.?\s(?=[^\W\da-z]|\d+ [A-Z]\w*\.)"
)
_PARAGRAPH_GAP_RATIO = 0.9  # maximum vertical gap between adjacent lines, relative to font size
_MIN_NOTE_COUNT = 5
_MAX_CONTINUATION_LINE_COUNT = 8  # applies if only a gap separates a continuation from the body


class NoteBlock(NamedTuple):
    """A note, its number if the marker is numeric, and the indexes of its lines."""

    note: Footnote
    number: int | None
    line_indexes: Sequence[int] = ()


def collect_note_blocks(lines: Sequence[TextLine]) -> list[NoteBlock]:
    """Return the footnotes and endnotes in `lines`, which must be in reading order."""
    body_font_size = find_body_font_size(lines)
    starts = find_note_starts(lines, body_font_size)
    note_font_size = (
        sorted(lines[start.line_index].font_size for start in starts)[len(starts) // 2]
        if starts
        else body_font_size
    )
    blocks: list[NoteBlock] = []
    for start, next_start in zip(starts, [*starts[1:], None], strict=False):
        line_indexes = _NoteBoundaryFinder(
            lines, (body_font_size, note_font_size), start, next_start
        ).find_line_indexes()
        texts = [
            lines[start.line_index].text[start.text_offset :],
            *(lines[line_index].text for line_index in line_indexes[1:]),
        ]
        text = "\n".join(texts).strip().removeprefix("-").lstrip()  # "3- Roe"
        note = Footnote(text, start.marker, lines[start.line_index].page)
        blocks += _split_inline_notes(NoteBlock(note, start.number, line_indexes), next_start)
    return blocks


def find_last_callout_number(lines: Sequence[TextLine], blocks: list[NoteBlock]) -> int:
    """Return the last consecutive callout number in `lines` after the last of `blocks`."""
    number = next((block.number for block in reversed(blocks) if block.number), 0)
    # A low number may be an exponent or an affiliation marker.
    has_restart = sum(block.number == 1 for block in blocks) > 1
    callout_pages = (
        find_callout_pages(lines) if number >= _MIN_NOTE_COUNT and not has_restart else {}
    )
    while str(number + 1) in callout_pages:
        number += 1
    return number


class _NoteBoundaryFinder:
    """Finds the lines of the note between `start` and `next_start`."""

    def __init__(
        self,
        lines: Sequence[TextLine],
        font_sizes: tuple[float, float],
        start: NoteStart,
        next_start: NoteStart | None,
    ) -> None:
        self.lines, self.start = lines, start
        body_font_size, note_font_size = font_sizes
        self.end_index = next_start.line_index if next_start else len(lines)
        self.is_last_note = next_start is None
        first_line = lines[start.line_index]
        is_marker_only = (
            start.text_offset >= len(first_line.text) and start.line_index + 1 < self.end_index
        )
        # A marker-only line does not indicate the note's font size.
        self.first_text_index = start.line_index + is_marker_only
        self.font_size = lines[self.first_text_index].font_size
        self.has_small_font = self.font_size < body_font_size * MAX_SMALL_FONT_RATIO
        font_size = max(self.font_size, note_font_size)
        self.max_font_size = max(
            font_size / MAX_SMALL_FONT_RATIO,
            (font_size + body_font_size) / 2 if self.has_small_font else 0,
        )

    def find_line_indexes(self) -> list[int]:
        """Return the indexes of the note's lines, including continuations."""
        line_indexes = list(
            range(self.start.line_index, self._find_block_end(self.first_text_index) + 1)
        )
        while continuation := self._find_continuation(line_indexes[-1]):
            line_indexes += continuation
        return line_indexes

    def _has_note_font_size(self, line_index: int) -> bool:
        """Return whether line `line_index` has the note's font size or less, as small caps do."""
        line = self.lines[line_index]
        if _HORIZONTAL_RULE_PATTERN.fullmatch(line.text):
            return False
        # OCR can misreport a font size, but a line adjacent to two notes is never body text.
        is_between_notes = (
            line_index + 1 == self.end_index and not self.is_last_note and self.has_small_font
        )
        if (
            is_between_notes
            and self.lines[line_index - 1].font_size < self.max_font_size
            and self._is_adjacent_line(line_index)
        ):
            return line.font_size < self.max_font_size or self._is_adjacent_line(line_index + 1)
        return line.font_size < self.max_font_size

    def _is_adjacent_line(self, line_index: int) -> bool:
        """Return whether line `line_index` is directly below or beside the previous line."""
        previous_line, line = self.lines[line_index - 1], self.lines[line_index]
        if previous_line.page != line.page or line.top < previous_line.top - self.font_size:
            return False
        gap = line.top - previous_line.bottom
        if gap <= _PARAGRAPH_GAP_RATIO * self.font_size:
            return True
        # Notes may be double-spaced, or have paragraphs.
        if gap > 2 * self.font_size:
            return False
        is_mid_sentence = not _SENTENCE_END_PATTERN.search(
            previous_line.text
        ) and not _is_short_line(previous_line, line)
        if is_mid_sentence and not self.has_small_font:
            return True
        if self.is_last_note or self.lines[self.end_index].page != line.page:
            return False
        return (
            self.has_small_font
            or self.start.is_endnote
            or 0 < self.end_index - line_index <= _MAX_CONTINUATION_LINE_COUNT
        )

    def _find_block_end(self, line_index: int) -> int:
        while (
            line_index + 1 < self.end_index
            and self._has_note_font_size(line_index + 1)
            and self._is_adjacent_line(line_index + 1)
        ):
            if self._is_paragraph_end(line_index):
                break
            line_index += 1
        return line_index

    def _is_paragraph_end(self, line_index: int) -> bool:
        """Return whether line `line_index` is the short last line of a body-size note."""
        line, next_line = self.lines[line_index], self.lines[line_index + 1]
        if (
            self.has_small_font
            or self.start.is_endnote
            or line_index < self.first_text_index
            or not _SENTENCE_END_PATTERN.search(line.text)
        ):
            return False
        return _is_short_line(line, next_line)

    def _find_continuation(self, last_index: int) -> range:
        """Return the note's line indexes after `last_index`, in the next column or page."""
        lines, empty_range = self.lines, range(0)
        if last_index + 1 >= self.end_index:
            return empty_range
        page = lines[last_index].page
        is_mid_sentence = not _SENTENCE_END_PATTERN.search(lines[last_index].text)
        is_next_note_near = not self.is_last_note and lines[self.end_index].page <= page + 1
        is_new_column = (
            lines[last_index + 1].page == page + 1
            or lines[last_index + 1].top < lines[last_index].top
        )
        if self.start.is_endnote:
            continues = (
                is_new_column
                and self._has_note_font_size(last_index + 1)
                and (is_mid_sentence or is_next_note_near)
            )
            return (
                range(last_index + 1, self._find_block_end(last_index + 1) + 1)
                if continues
                else empty_range
            )
        if is_next_note_near:
            if not (self.has_small_font or is_mid_sentence):
                return empty_range
            continuation = self._find_block_above(self.end_index, last_index)
            is_separate_block = (
                len(continuation) <= _MAX_CONTINUATION_LINE_COUNT
                and lines[continuation.start - 1].page > page
            )
            return continuation if self.has_small_font or is_separate_block else empty_range
        if not (self.has_small_font and is_mid_sentence):
            return empty_range
        end = last_index + 1
        while end < self.end_index and lines[end].page <= page + 1:
            end += 1
        if lines[end - 1].page == page or not self._has_note_font_size(end - 1):
            return empty_range
        return range(self._find_block_above(end - 1, last_index).start, end)

    def _find_block_above(self, line_index: int, lower_bound: int) -> range:
        top_index = line_index
        while (
            top_index - 1 > lower_bound
            and self._has_note_font_size(top_index - 1)
            and self._is_adjacent_line(top_index)
        ):
            if (
                not self.has_small_font
                and self.lines[top_index].top - self.lines[top_index - 1].bottom > self.font_size
            ):
                break
            top_index -= 1
        return range(top_index, line_index)


def _is_short_line(line: TextLine, next_line: TextLine) -> bool:
    """Return whether `line` is several words shorter than `next_line`."""
    return line.right + 12 * line.font_size < next_line.right


def _split_inline_notes(block: NoteBlock, next_start: NoteStart | None) -> Iterator[NoteBlock]:
    """Split `block` at the inline markers of the numbers missing before `next_start`."""
    note, number = block.note, block.number
    if number is None or (next_start and next_start.number == number + 1):
        yield block
        return
    offset, marker = 0, note.marker
    for match in _INLINE_NOTE_PATTERN.finditer(note.text):
        if int(match[1]) == number + 1:
            yield NoteBlock(
                Footnote(note.text[offset : match.start()], marker, note.page),
                number,
                block.line_indexes,
            )
            offset, marker, number = match.end(), match[1], number + 1
    yield NoteBlock(Footnote(note.text[offset:], marker, note.page), number, block.line_indexes)
