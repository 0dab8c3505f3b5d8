"""Lays out plain text as monospaced pages, so that it is segmented like a PDF."""

import re
from collections.abc import Iterable

from refld.readers.line_numbers import are_line_numbers
from refld.readers.scripts import fold_wide_forms
from refld.records.documents import Document
from refld.records.layout import Page, TextLine
from refld.text.decoding import decode_text

_FONT_SIZE_POINTS = 10.0
_CHARACTER_WIDTH_POINTS = 5.0
_LINE_HEIGHT_POINTS = 12.0
_LINE_NUMBER_PATTERN = re.compile(r" {0,20}(\d{1,5})(?= |$)")
_WIDE_GAP_PATTERN = re.compile(r" {4,}")


def read_plain_text(content: bytes) -> Document:
    """Parse `content` as a paper with form feeds between pages."""
    return Document("text", _build_pages(decode_text(content)))


def read_reference_list(content: bytes) -> Document:
    """Parse all of `content` as a reference list, with or without a heading."""
    return Document("list", _build_pages(decode_text(content)))


def build_paragraph_pages(paragraphs: Iterable[str]) -> list[Page]:
    """Return one page with a line for each of `paragraphs`, separated by blank lines."""
    return _build_pages("\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs))


def _build_pages(text: str) -> list[Page]:
    page_texts = fold_wide_forms(text).rstrip().split("\f")
    return [_build_page(page_text, number) for number, page_text in enumerate(page_texts, 1)]


def _remove_line_numbers(rows: list[str]) -> list[str]:
    matches = {
        index: match for index, row in enumerate(rows) if (match := _LINE_NUMBER_PATTERN.match(row))
    }
    values = {int(match[1]) for match in matches.values()}
    # Exclude page numbers and years, which have no adjacent value in the sequence.
    matches = {
        index: match
        for index, match in matches.items()
        if any(int(match[1]) + step in values for step in (-5, -1, 1, 5))
    }
    if not matches:
        return rows
    numbers = [int(match[1]) for match in matches.values()]
    adjacent_texts = [rows[index][match.end() :].strip() for index, match in matches.items()]
    line_count = sum(bool(row.strip()) for row in rows[min(matches) : max(matches) + 1])
    if not are_line_numbers(
        numbers, adjacent_texts, line_count, sum(bool(row.strip()) for row in rows)
    ):
        return rows
    return [
        " " * matches[index].end() + row[matches[index].end() :] if index in matches else row
        for index, row in enumerate(rows)
    ]


def _build_page(page_text: str, number: int) -> Page:
    rows = _remove_line_numbers(page_text.expandtabs(4).rstrip().split("\n"))
    lines = []
    for index, row in enumerate(rows):
        if text := row.strip():
            left, right = (
                _CHARACTER_WIDTH_POINTS * (len(row) - len(row.lstrip())),
                _CHARACTER_WIDTH_POINTS * len(row.rstrip()),
            )
            top = _LINE_HEIGHT_POINTS * index
            text = _WIDE_GAP_PATTERN.sub("\t", text)
            lines.append(
                TextLine(text, number, left, top, right, top + _FONT_SIZE_POINTS, _FONT_SIZE_POINTS)
            )
    width = max((line.right for line in lines), default=0.0)
    return Page(number, width, _LINE_HEIGHT_POINTS * len(rows), tuple(lines))
