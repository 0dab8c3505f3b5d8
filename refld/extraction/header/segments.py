"""Splits a page into the segments that the page model labels."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from refld.extraction.header.vocabulary import match_cue
from refld.extraction.layout.blocks import (
    MAX_LINE_LENGTH,
    MAX_PAGE_LINE_COUNT,
    has_horizontal_overlap,
)
from refld.records.layout import TextLine
from refld.text.prose import is_prose
from refld.text.scripts import is_cjk

_MIN_WRAPPED_LINE_LENGTH = 28
_MAX_LINE_SPACING = 2.6  # Manuscripts are double-spaced.
_MIN_DISPLAY_FONT_SIZE = 13
_MAX_INTERRUPTION_LENGTH = 15  # segments
_FULL_WIDTH_PATTERN = re.compile("[\uff01-\uff5e\u3000]")
_FULL_WIDTH_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20}


class Segment(Struct, gc=False):
    """One line, or the lines of one paragraph of prose, which are labelled as a unit."""

    lines: list[TextLine]
    is_prose: bool
    cue: str | None  # the type of the heading that starts it
    label: str = ""
    probability: float = 0.0  # of `label`

    @property
    def text(self) -> str:
        """The text, with a line feed after each line but the last."""
        return "\n".join([line.text for line in self.lines])


def split_segments(lines: Iterable[TextLine], page_width: float) -> list[Segment]:
    """Return the segments of the visible `lines`, which are in reading order."""
    segments: list[Segment] = []
    is_in_body = False
    for _, line in zip(range(MAX_PAGE_LINE_COUNT), lines, strict=False):
        # Typesetters' production notes are positioned outside the page.
        if line.left >= page_width or line.font_size < 1 or not any(map(str.isalnum, line.text)):
            continue
        if len(line.text) > MAX_LINE_LENGTH:
            line = replace(line, text=line.text[:MAX_LINE_LENGTH])
        if line.superscript_ranges:
            line = _strip_chapter_number(line)
        match = match_cue(normalise_width(line.text[:50]))
        index = _find_insertion_index(segments, line)
        is_in_body = is_in_body or bool(segments and segments[-1].cue == "introduction")
        if not match and index and _continues_paragraph(segments[index - 1], line, is_in_body):
            segments[index - 1].lines.append(line)
        else:
            cue = match.lastgroup if match else None
            segments.insert(index, Segment([line], _is_running_text(line.text), cue))
    return segments


def _strip_chapter_number(line: TextLine) -> TextLine:
    """Remove a chapter number so large that the title beside it was read as a superscript."""
    start, end = line.superscript_ranges[0]
    if end == len(line.text) > start + 10 and line.text[:start].rstrip(". ").isdigit():
        return replace(line, text=line.text[start:], superscript_ranges=())
    return line


def _find_insertion_index(segments: Sequence[Segment], line: TextLine) -> int:
    """Return the index after a title's previous line, from which a side column may part `line`."""
    if line.font_size >= _MIN_DISPLAY_FONT_SIZE:
        for index in range(len(segments), max(len(segments) - _MAX_INTERRUPTION_LENGTH, 0), -1):
            upper_line = segments[index - 1].lines[-1]
            if (
                upper_line.font_size == line.font_size
                and 0 < line.top - upper_line.top < 1.45 * line.font_size
                and has_horizontal_overlap(upper_line, line)
            ):
                return index
    return len(segments)


def normalise_width(text: str) -> str:
    """Return `text` with ASCII characters for their full-width forms. Offsets are unchanged."""
    if text.isascii() or not _FULL_WIDTH_PATTERN.search(text):
        return text
    return text.translate(_FULL_WIDTH_FORMS)


def _is_running_text(text: str) -> bool:
    if len(text) > 20 and (is_cjk(text[len(text) // 2]) or is_cjk(text[-2])):
        return sum(map(is_cjk, text)) > 0.7 * len(text)
    return len(text) >= _MIN_WRAPPED_LINE_LENGTH and is_prose(text[:200])


def _continues_paragraph(segment: Segment, line: TextLine, is_in_body: bool) -> bool:
    """Return whether `line` continues the prose in `segment`. Body text is not split further."""
    previous_line, font_size = segment.lines[-1], line.font_size
    distance = line.top - previous_line.top
    if not (
        segment.is_prose
        and abs(previous_line.font_size - font_size) < 0.06 * font_size
        and 0 < distance < _MAX_LINE_SPACING * font_size
        and line.left < previous_line.right
        and not (line.superscript_ranges and line.superscript_ranges[0][0] == 0)
    ):
        return False
    if is_in_body and len(segment.lines) > 2 and distance < 1.8 * font_size:
        return True
    if len(segment.lines) > 1 and distance > 1.2 * (previous_line.top - segment.lines[-2].top):
        return False
    if line.text[0].islower():
        return "@" not in line.text
    is_wrapped = previous_line.right > max(line.right, segment.lines[0].right) - 3 * font_size
    return (
        is_wrapped
        and line.left < previous_line.left + 0.6 * font_size
        and line.is_bold == previous_line.is_bold
        and (len(segment.lines) > 1 or (distance < 1.9 * font_size and _is_running_text(line.text)))
    )
