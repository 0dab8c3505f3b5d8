"""Builds the warnings about entries that may be missing from the detected lists."""

from collections.abc import Iterator
from itertools import pairwise

from refld.extraction.bibliography.entries import DetectedList
from refld.extraction.bibliography.headings import KeywordType
from refld.extraction.bibliography.line_arrays import AnalysedLines
from refld.records.documents import Document
from refld.records.layout import get_page_text

_MAX_REPORTED_ITEM_COUNT = 10


def iter_missing_entry_warnings(
    document: Document, analysed: AnalysedLines, lists: list[DetectedList]
) -> Iterator[str]:
    """Yield warnings for numbering gaps in `lists`, empty headings and unreadable pages.

    The numbers of the entries that `document` already has from its markup are no gaps.
    """
    pages, markers = document.pages, [entry.marker or "" for entry in document.entries or ()]
    known_numbers = [int(marker) for marker in markers if marker.isdecimal() and len(marker) < 10]
    page_ranges = [
        range(analysed.lines[indexes[0]].page, analysed.lines[indexes[-1]].page + 1)
        for indexes in (detected_list.line_indexes for detected_list in lists)
    ]
    numbers_by_page: list[tuple[int, list[int]]] = []
    for detected_list, page_range in zip(lists, page_ranges, strict=True):
        if numbers := detected_list.marker_numbers:
            if not numbers_by_page or numbers[0] == 1:
                numbers_by_page.append((page_range.start, []))
            numbers_by_page[-1][1].extend(numbers)
    for page_number, numbers in numbers_by_page:
        if gaps := _format_numbering_gaps(sorted({0, *numbers, *known_numbers})):
            gap_text = format_truncated_list(gaps)
            yield f"the numbering of the references on page {page_number} skips {gap_text}"
    for page_number in _find_empty_heading_pages(analysed, page_ranges):
        yield f"no references were found under their heading on page {page_number}"
    # Without a list, any page but the cover may have had one.
    page_numbers = {
        number for page_range in page_ranges for number in (*page_range, page_range.stop)
    } or range(2, len(pages) + 1)
    if unreadable_pages := [
        str(number)
        for number in sorted(page_numbers)
        if number <= len(pages)
        and not get_page_text(pages, number - 1)  # avoids the layout analysis of readable pages
        and pages[number - 1].is_unreadable
    ]:
        page_text = format_truncated_list(unreadable_pages)
        yield f"references may be lost on pages without readable text ({page_text})"


def _format_numbering_gaps(numbers: list[int]) -> list[str]:
    return [
        f"{low + 1}" if high - low == 2 else f"{low + 1} to {high - 1}"
        for low, high in pairwise(numbers)
        if high - low > 1
    ]


def _find_empty_heading_pages(analysed: AnalysedLines, page_ranges: list[range]) -> list[int]:
    """Return the numbers of the pages with a list heading that are not in or after `page_ranges`.

    A heading before the first list, or with a page number, is a line of a table of contents.
    """
    indexes = (analysed.keyword_types == KeywordType.COMPLETE_LIST.value).nonzero()[0]
    page_numbers = {
        line.page
        for line in map(analysed.lines.__getitem__, indexes.tolist())
        if not (line.text[-1].isdigit() or line.text[-1] == "." or line.text[0].islower())
    }
    return [
        number
        for number in sorted(page_numbers)
        if not any(page_range.start <= number <= page_range.stop for page_range in page_ranges)
        and (not page_ranges or number > page_ranges[0].start)
    ]


def format_truncated_list(items: list[str]) -> str:
    """Return the first of `items` as a comma-separated list."""
    return ", ".join(items[:_MAX_REPORTED_ITEM_COUNT]) + (
        " and more" if len(items) > _MAX_REPORTED_ITEM_COUNT else ""
    )
