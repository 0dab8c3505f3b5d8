"""Finds the reference lists in the pages of a document and splits them into entries."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from refld.extraction.bibliography.coverage import find_unlisted_runs
from refld.extraction.bibliography.entries import DetectedList, build_lists
from refld.extraction.bibliography.entry_warnings import iter_missing_entry_warnings
from refld.extraction.bibliography.line_arrays import AnalysedLines, find_numbered_starts
from refld.extraction.bibliography.line_features import extract_line_features
from refld.extraction.bibliography.line_tagger import tag_lines
from refld.extraction.bibliography.multi_reference import split_compound_entry
from refld.extraction.bibliography.page_filter import iter_content_lines, select_pages
from refld.records.documents import Document, SegmentationResult
from refld.records.layout import TextLine
from refld.records.references import RawReference

_MAX_FOOTER_LINE_COUNT = 4


def find_reference_lists(document: Document) -> SegmentationResult:
    """Return the entries of all reference lists in `document`, in reading order.

    The result also has the positions of the lines used and warnings about missing entries.
    """
    pages, is_list = document.pages, document.format == "list"
    page_indexes = set(range(len(pages))) if is_list else select_pages(pages)
    while True:
        content = list(iter_content_lines(pages, sorted(page_indexes)))
        analysed = AnalysedLines([line for _, line in content])
        lists = _detect_lists(analysed, len(pages), is_list) if content else []
        adjacent_indexes = _find_adjacent_pages(lists, analysed.lines, page_indexes)
        if not (adjacent_indexes := adjacent_indexes.intersection(range(len(pages)))):
            break
        page_indexes |= adjacent_indexes
    is_used = np.zeros(len(content), bool)
    is_used[[index for detected_list in lists for index in detected_list.line_indexes]] = True
    positions = [position for position, _ in content]
    return SegmentationResult(
        tuple(_iter_entries(lists, analysed.lines)),
        frozenset(compress(positions, is_used)),
        tuple(iter_missing_entry_warnings(document, analysed, lists)),
        tuple(tuple(positions[i] for i in run) for run in find_unlisted_runs(analysed, is_used)),
    )


def _detect_lists(analysed: AnalysedLines, page_count: int, is_list: bool) -> list[DetectedList]:
    features = extract_line_features(analysed, page_count)
    labels = tag_lines(features, find_numbered_starts(analysed), is_list=is_list)
    return build_lists(analysed, labels)


def _find_adjacent_pages(
    lists: list[DetectedList], lines: Sequence[TextLine], page_indexes: set[int]
) -> set[int]:
    """Return the indexes of the pages outside `page_indexes` that `lists` may extend to."""
    indexes: set[int] = set()
    for detected_list in lists:
        first, last = detected_list.line_indexes[0], detected_list.line_indexes[-1]
        first_page, last_page = lines[first].page, lines[last].page
        if not detected_list.heading_indexes and first_page - 2 not in page_indexes:
            indexes.update(range(first_page - 2 - (last_page - first_page) // 2, first_page - 1))
        following_line = lines[min(last + _MAX_FOOTER_LINE_COUNT, len(lines) - 1)]
        if last_page not in page_indexes and (
            following_line.page > last_page or following_line is lines[-1]
        ):
            # A growing range keeps the number of passes over a long list logarithmic.
            indexes.update(range(last_page, last_page + 1 + (last_page - first_page) // 2))
    return indexes - page_indexes


def _iter_entries(lists: list[DetectedList], lines: Sequence[TextLine]) -> Iterator[RawReference]:
    list_index, last_number = -1, None
    for detected_list in lists:
        numbers = detected_list.marker_numbers
        if not (numbers and last_number and numbers[0] > last_number):
            list_index += 1
        for entry in detected_list.entries:
            label = entry.marker.label if entry.marker else None
            page = lines[entry.line_indexes[0]].page
            is_numbered = entry.marker and entry.marker.number
            for text in split_compound_entry(entry.text) if is_numbered else [entry.text]:
                yield RawReference(text, label, page, list_index=list_index)
        last_number = numbers[-1] if numbers else None
