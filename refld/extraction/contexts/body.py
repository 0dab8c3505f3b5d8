"""Extracts a paper's body text as passages with section headings and page numbers."""

import math
import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median

from msgspec.structs import replace

from refld.extraction.contexts.sections import SectionHeadingDetector, is_plain_heading
from refld.extraction.layout.blocks import (
    compute_line_spacing,
    find_dominant_font_size,
    has_horizontal_overlap,
    has_same_font_size,
)
from refld.extraction.layout.headers_footers import HeaderFooterDetector
from refld.records.documents import Document, Passage, SegmentationResult
from refld.records.layout import Page, TextLine
from refld.text.dehyphenation import join_hyphenated_words
from refld.text.prose import is_prose

_CAPTION_PATTERN = re.compile(
    r"(?i)(?:fig(?:ure|ura)?|tab(?:le|elle|ela|leau)?|abb(?:ildung)?|scheme|chart|box)\.? ?"
    r"[A-Z]?\d+(?:\.\d+)?(?-i:[.:|]| [-–—|A-Z]|$)"
)
_SENTENCE_END_PATTERN = re.compile(r"[.!?:。][\"'”’»«)\]]?(?: ?[\[(]?\d[\d,–-]*[\])]?)?$")
_LINE_NUMBER_PATTERN = re.compile(r"^\d{1,4}(?:[ \t]|$)")
_MAX_LINE_SPACING_RATIO = 1.3  # relative to the median line spacing
_MAX_WORD_LENGTH = 40
_MAX_LIST_GAP_LINES = 6

SectionParagraph = tuple[str | None, list[TextLine]]  # (section heading, lines)


def extract_body_passages(
    document: Document, segmentation: SegmentationResult
) -> Sequence[Passage]:
    """Return the paragraphs of `document` without the reference lines in `segmentation`.

    A paragraph that a caption or footnote interrupts is merged.
    """
    lines = list(_iter_body_lines(document, segmentation))
    is_wrapped = document.format in ("pdf", "text")
    paragraphs = (
        _merge_wrapped_paragraphs(lines) if is_wrapped else _iter_unwrapped_paragraphs(lines)
    )
    if document.format == "pdf" or len(document.pages) != 1:
        return [_build_passage(paragraph, section) for section, paragraph in paragraphs]
    list_end_positions = _find_list_end_positions(document.pages[0], segmentation)
    return [
        replace(
            _build_passage(paragraph, section),
            page=None,
            preceding_list_count=bisect(list_end_positions, paragraph[0].top),
        )
        for section, paragraph in paragraphs
    ]


def _find_list_end_positions(page: Page, segmentation: SegmentationResult) -> list[float]:
    """Return the y coordinate of the end of each reference list in a single-page document."""
    reference_line_indexes = sorted(index for _, index in segmentation.used_lines)
    end_indexes = (
        line_index
        for line_index, next_index in pairwise([*reference_line_indexes, math.inf])
        if next_index - line_index > _MAX_LIST_GAP_LINES
    )
    return [page.lines[int(line_index)].top for line_index in end_indexes]


def _iter_unwrapped_paragraphs(lines: Sequence[TextLine]) -> Iterator[SectionParagraph]:
    """Yield each of `lines` as a paragraph, as in DOCX or HTML. Bold lines are headings."""
    section = None
    for line in lines:
        if line.is_bold or is_plain_heading(line.text):
            section = line.text
        else:
            yield section, [line]


def _merge_wrapped_paragraphs(lines: Sequence[TextLine]) -> Iterable[SectionParagraph]:
    body_font_size = find_dominant_font_size(lines)
    line_spacings = [
        compute_line_spacing(upper_line, lower_line)
        for upper_line, lower_line in pairwise(lines)
        if upper_line.page == lower_line.page and upper_line.font_size == lower_line.font_size
    ]
    line_spacing = median([spacing for spacing in line_spacings if 0.8 < spacing < 3] or [1.2])
    heading_detector = SectionHeadingDetector(lines, body_font_size, line_spacing)
    paragraphs: list[SectionParagraph] = []
    open_paragraphs: dict[int, list[TextLine]] = {}
    section = None
    for heading, block in _iter_blocks(lines, heading_detector, line_spacing):
        if heading:
            section = heading
            open_paragraphs.clear()
            continue
        first_line, font_size = block[0], round(block[0].font_size)
        is_body_text = not _CAPTION_PATTERN.match(first_line.text) and not _is_note_start(
            first_line, body_font_size
        )
        paragraph = open_paragraphs.get(font_size) if is_body_text else None
        if paragraph and _is_paragraph_continuation(paragraph[-1], block):
            paragraph += block
        else:
            paragraphs.append((section, paragraph := block))
        if (
            is_body_text
            and (len(paragraph) > 1 or is_prose(first_line.text))
            and "\t" not in block[-1].text
        ):
            open_paragraphs[font_size] = paragraph
    return paragraphs


def _iter_body_lines(document: Document, segmentation: SegmentationResult) -> Iterator[TextLine]:
    find_content_line_indexes = HeaderFooterDetector(document.pages).find_content_line_indexes
    for index, page in enumerate(document.pages):
        kept_indexes = (
            line_index
            for line_index in find_content_line_indexes(index)
            if (page.number, line_index) not in segmentation.used_lines
        )
        yield from _strip_line_numbers([page.lines[line_index] for line_index in kept_indexes])


def _strip_line_numbers(lines: list[TextLine]) -> list[TextLine]:
    """Return `lines` without a manuscript's consecutive line numbers, if it has them."""
    numbers = [int(match[0]) for line in lines if (match := _LINE_NUMBER_PATTERN.match(line.text))]
    consecutive_count = sum(next_number == number + 1 for number, next_number in pairwise(numbers))
    if consecutive_count < max(len(lines) * 0.4, 12):
        return lines
    return [stripped_line for line in lines if (stripped_line := _strip_line_number(line)).text]


def _strip_line_number(line: TextLine) -> TextLine:
    match = _LINE_NUMBER_PATTERN.match(line.text)
    prefix_length = match.end() if match else 0
    superscript_ranges = tuple(
        (start - prefix_length, end - prefix_length)
        for start, end in line.superscript_ranges
        if start >= prefix_length
    )
    return replace(line, text=line.text[prefix_length:], superscript_ranges=superscript_ranges)


def _iter_blocks(
    lines: Sequence[TextLine], heading_detector: SectionHeadingDetector, line_spacing: float
) -> Iterator[tuple[str | None, list[TextLine]]]:
    """Yield (heading, []) per heading and (None, lines) per block, split at gaps and indents."""
    block: list[TextLine] = []
    index = 0
    while index < len(lines):
        line = lines[index]
        heading, heading_line_count = heading_detector.find_heading(index)
        if block and (
            heading
            or not _is_block_continuation(
                block, line, line_spacing, heading_detector.body_font_size
            )
        ):
            yield None, block
            block = []
        if heading:
            yield heading, []
        else:
            block.append(line)
        index += heading_line_count or 1
    if block:
        yield None, block


def _is_block_continuation(
    block: list[TextLine], line: TextLine, line_spacing: float, body_font_size: float
) -> bool:
    last_line = block[-1]
    if (
        last_line.page != line.page
        or not has_same_font_size(last_line, line)
        or _is_note_start(line, body_font_size)
    ):
        return False
    spacing = compute_line_spacing(last_line, line)
    if abs(spacing) < 0.5:
        return 0 <= line.left - last_line.right < 4 * line.font_size
    if (
        not has_horizontal_overlap(last_line, line)
        or not 0 < spacing <= line_spacing * _MAX_LINE_SPACING_RATIO
    ):
        return False
    if "\t" in last_line.text and "\t" in line.text:
        return False  # the rows of a table
    is_indented = line.left > last_line.left + 0.6 * line.font_size
    follows_short_line = last_line.right < line.right - 4 * line.font_size
    is_numbered = line.font_size < body_font_size * 0.95 and _LINE_NUMBER_PATTERN.match(
        line.text
    )  # a note whose marker is not a superscript
    return not (
        (is_indented or follows_short_line or is_numbered)
        and _SENTENCE_END_PATTERN.search(last_line.text[-_MAX_WORD_LENGTH:])
    )


def _is_note_start(line: TextLine, body_font_size: float) -> bool:
    """Return whether `line` starts with a superscript footnote or affiliation marker."""
    if (
        not line.superscript_ranges
        or line.superscript_ranges[0][0]
        or line.font_size > body_font_size * 0.97
    ):
        return False
    return line.text[line.superscript_ranges[0][1] :].lstrip()[:1].isalpha()


def _is_paragraph_continuation(last_line: TextLine, block: list[TextLine]) -> bool:
    """Return whether `block` continues `last_line` after a column break, page break or figure."""
    first_line = block[0]
    if first_line.page - last_line.page > 2:
        return False
    if _SENTENCE_END_PATTERN.search(last_line.text[-_MAX_WORD_LENGTH:]):
        # "Roe et al." may end one column and "(2004)" start the next.
        return not first_line.text[0].isupper() and last_line.text.endswith(
            ("al.", "e.g.", "cf.", "vgl.")
        )
    is_after_break = first_line.page > last_line.page or first_line.top < last_line.top
    return first_line.text[0].islower() or (
        is_after_break and (len(block) > 1 or is_prose(first_line.text))
    )


def _build_passage(lines: Sequence[TextLine], section: str | None) -> Passage:
    parts: list[str] = []
    superscript_ranges: list[tuple[int, int]] = []
    page_breaks: list[tuple[int, int]] = []
    length = 0
    for line, next_line in zip(lines, [*lines[1:], None], strict=True):
        text = _append_line_separator(line, next_line) if next_line else line.text
        for start, end in line.superscript_ranges:
            if start < (end := min(end, len(text))):
                superscript_ranges.append((length + start, length + end))
        length += len(text)
        parts.append(text)
        if next_line and next_line.page != line.page:
            page_breaks.append((length, next_line.page))
    text = "".join(parts).replace("\t", " ")
    return Passage(
        text, section, lines[0].page, tuple(superscript_ranges), page_breaks=tuple(page_breaks)
    )


def _append_line_separator(line: TextLine, next_line: TextLine) -> str:
    """Return the text of `line` with its separator from `next_line`: a space, a hyphen or none."""
    text = line.text
    if text[-1] not in "\xad-–/" and text[-1] <= "\u3000":
        return text + " "
    if text.endswith("\xad"):
        return text[:-1]
    if text.endswith("-") and text[-2:-1].isalpha() and next_line.text[0].isalpha():
        last_word = text[-_MAX_WORD_LENGTH:].rpartition(" ")[2]
        first_word = next_line.text[:_MAX_WORD_LENGTH].partition(" ")[0]
        separator = join_hyphenated_words(f"{last_word}\n{first_word}")[
            len(last_word) - 1 : -len(first_word)
        ]
        return text[:-1] + separator
    is_unspaced = text[-1] in "-–/" and not text.endswith((" -", " –", " /"))
    is_between_ideographs = min(text[-1], next_line.text[0]) > "\u3000" and text[-1] < "\uac00"
    return text if is_unspaced or is_between_ideographs else text + " "
