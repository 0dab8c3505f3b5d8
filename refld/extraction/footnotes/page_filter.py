"""Finds the dated notes of a paper with a reference list, loading as few pages as possible."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from refld.extraction.footnotes.blocks import collect_note_blocks
from refld.extraction.footnotes.dates import DateFilter
from refld.records.documents import Footnote, SegmentationResult
from refld.records.layout import LazyPages, Page

_MARKER_PATTERN = re.compile(
    r"\n *+[\[(]?(?:(?:(?P<number>[1-9][0-9]{0,2})|[⁰¹²³⁴-⁹]{1,3})[.)\]]?\s*+"
    r"(?:[-–] ?(?=[A-Z«]))?(?=[^\W\d]|[“„\"«‘])|[ivxl]{1,6}[.)\]]?\s*(?=[A-Z]))"
)
# A line without the punctuation of a citation, and a next line that starts a sentence or a section.
_HEADING_PATTERN = re.compile(r"([^\n\d.,;(]{4,60})\n(?=([A-Z][^\n]*)|\d\d?\.\d\.? [A-Z])")
_MAX_HEADING_LENGTH_RATIO = 0.6  # relative to the next line
_MIN_NUMBERED_PAGE_COUNT = 3  # pages with the same offset between page number and index
_MAX_DATE_DISTANCE = 1_500  # characters


def find_dated_notes(pages: Sequence[Page], list_result: SegmentationResult) -> list[Footnote]:
    """Return the numbered notes in `pages` whose dates may be of works that `list_result` lacks.

    Their boundaries are approximate, because headers and footers are not removed.
    """
    has_date = DateFilter(list_result.entries).may_cite_unlisted_work
    if isinstance(pages, LazyPages):
        pages = _select_candidate_pages(pages, list_result, has_date)
    unlisted_lines = [
        line
        for page in pages
        for line_index, line in enumerate(page.lines)
        if (page.number, line_index) not in list_result.used_lines
    ]
    blocks = collect_note_blocks(unlisted_lines)
    return [block.note for block in blocks if block.number and has_date(block.note.text)]


def _select_candidate_pages(
    pages: LazyPages, list_result: SegmentationResult, has_date: Callable[[str], bool]
) -> list[Page]:
    """Return the `pages` that are already loaded or whose raw text may have a dated note."""
    texts = [f"\n{pages.get_page_text(index).lstrip()}" for index in range(len(pages))]
    markers = [list(_MARKER_PATTERN.finditer(text)) for text in texts]
    offsets = _find_page_number_offsets(markers, texts, list_result)
    return [
        pages[index]
        for index, text in enumerate(texts)
        if pages.is_page_loaded(index)
        or any(
            has_date(text[start : start + _MAX_DATE_DISTANCE])
            for start in _iter_note_offsets(markers[index], {index + item for item in offsets})
        )
    ]


def _find_page_number_offsets(
    markers: Sequence[Sequence[re.Match[str]]],
    texts: Sequence[str],
    list_result: SegmentationResult,
) -> list[int]:
    """Return the differences between a number in `markers` and its page index that recur.

    Unlike one note on each page, page numbers continue on a page of `list_result`.
    """
    counts = Counter(
        int(number) - index
        for index, page_markers in enumerate(markers)
        for number in {match["number"] for match in page_markers}
        if number
    )
    offsets = [offset for offset, count in counts.items() if count >= _MIN_NUMBERED_PAGE_COUNT]
    list_indexes = {page - 1 for page, _ in list_result.used_lines} if offsets else set()
    list_words = {index: set(texts[index].split()) for index in list_indexes}
    return [
        offset
        for offset in offsets
        if any(str(index + offset) in words for index, words in list_words.items())
    ]


def _iter_note_offsets(
    markers: Sequence[re.Match[str]], page_numbers: Collection[int]
) -> Iterator[int]:
    """Yield the end of each of a page's `markers`, except page, section and in-text numbers."""
    numbers = {int(match["number"]) for match in markers if match["number"]}
    for match in markers:
        text, end = match.string, match.end()
        if digits := match["number"]:
            number = int(digits)
            # A footnote has a callout on its page, and an endnote usually has a neighbour.
            is_isolated = text.find(digits) == text.rfind(digits) and numbers.isdisjoint(
                (number - 1, number + 1)
            )
            if number in page_numbers and (is_isolated or not match.start()):
                continue
            if is_isolated and text[end].islower():
                continue
        if not _is_heading(text, end):
            yield end


def _is_heading(text: str, start: int) -> bool:
    """Return whether the line at `start` ends early without punctuation, as no note's line does."""
    match = _HEADING_PATTERN.match(text, start)
    return match is not None and (
        not match[2] or len(match[1]) < _MAX_HEADING_LENGTH_RATIO * len(match[2])
    )
