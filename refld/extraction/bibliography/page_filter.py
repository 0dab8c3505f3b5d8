"""Selects by raw text the pages that may have a list, and collects their content lines."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, compress, count, groupby

import numpy as np
from msgspec.structs import replace

from refld.extraction.bibliography.characters import normalise_lines
from refld.extraction.bibliography.headings import (
    classify_list_heading,
    find_inline_heading_end,
    find_list_headings,
)
from refld.extraction.bibliography.line_arrays import shorten_texts
from refld.extraction.bibliography.line_classifier import compute_line_log_odds
from refld.extraction.bibliography.text_buffer import Array, TextBuffer
from refld.extraction.bibliography.tokens import TokenisedLines, iter_line_batches
from refld.extraction.layout.headers_footers import HeaderFooterDetector
from refld.records.layout import Page, TextLine, get_page_text
from refld.text.patterns import compile_lazily

type LinePosition = tuple[int, int]  # page number, line index

_MIN_DATED_LINE_COUNT = 3
_MIN_DATED_LINE_LOG_ODDS = 3.0
_PAGE_BATCH_SIZE = 64  # bounds the memory of the arrays
_MIN_FONT_SIZE = 2  # smaller text is part of a graphic
_MAX_SPLIT_HEADING_LENGTH = 12
# In raw text, a heading can be joined to a line of the next column.
_JOINED_HEADING_PATTERN = compile_lazily(
    r"(?:References|REFERENCES|Literatur|Bibliogra\w+|Quellen|Литература|参考文献)"
    r"(?::? ?[A-Z\[(1]|\n)|(?<=\n)(?:R\s*\n\s*EFERENCE|Refer?-\n)"
)
# Each match has one of these prefixes, or starts a line with "R".
_JOINED_HEADING_PREFIXES = ("Ref", "REF", "Lit", "Bib", "Que", "Лит", "参考")
# A dated line with one of these words is body text.
_PROSE_PATTERN = compile_lazily(r" (?:is|are|was|were|that|ha(?:s|ve)|be|ist|sind|sich|nicht|que) ")
_LINK_LABELS_PATTERN = compile_lazily(
    r"(?:[\[| ]*(?:PubMed(?: Abstract| Central)?|Cross[Rr]ef(?: Full Text)?|Google Scholar|Medline"
    r"|(?:Publisher|Free) Full Text|Reference Source|View Article|Links)[\]| ]*){1,6}"
)


def select_pages(pages: Sequence[Page]) -> set[int]:
    """Return the indexes of the `pages` that may have a part of a list."""
    return select_page_texts(get_page_text(pages, index) for index in range(len(pages)))


def select_page_texts(page_texts: Iterable[str]) -> set[int]:
    """Return the indexes of the `page_texts` with a list heading or several lines like references.

    The end of a list can be too short to be recognised, so the next page is included as well.
    """
    is_match: list[bool] = []
    for batch in batched(page_texts, _PAGE_BATCH_SIZE, strict=False):
        pages = TextBuffer(batch)
        lines = pages.split_lines()
        has_heading = pages.mark_texts(_find_heading_offsets(lines))
        if pages.find_rtl_or_cjk_texts():
            pages = TextBuffer(normalise_lines(batch))
            lines = pages.split_lines()
        line_counts = _count_reference_lines(pages, lines, ~has_heading)
        is_match += (has_heading | (line_counts >= _MIN_DATED_LINE_COUNT)).tolist()
    indexes = set(compress(count(), is_match))
    return (indexes | {index + 1 for index in indexes}) - {len(is_match)}


def _find_heading_offsets(lines: TextBuffer) -> Array:
    """Return the offsets of the list headings in `lines`."""
    prefix_offsets = lines.find_substrings(*_JOINED_HEADING_PREFIXES)
    initial_offsets = lines.starts[lines.code_points[lines.starts] == ord("R")]
    offsets = lines.starts[list(find_list_headings(lines))].tolist() + [
        offset
        for offset in np.concatenate([prefix_offsets, initial_offsets]).tolist()
        if _JOINED_HEADING_PATTERN.match(lines.text, offset)
    ]
    return np.array(offsets, int)


def _count_reference_lines(pages: TextBuffer, lines: TextBuffer, is_undecided: Array) -> Array:
    """Return for each of `pages` how many of its `lines` with a year or URL read as references.

    The count is 0 for a page outside the mask `is_undecided`, or with too few such lines to match.
    """
    has_url = lines.mark_texts(lines.find_substrings("http"))
    indexes = (has_url | lines.mark_texts(lines.find_years())).nonzero()[0]
    page_indexes = pages.find_text_indexes(lines.starts[indexes])
    is_scored = is_undecided[page_indexes] & (
        np.bincount(page_indexes)[page_indexes] >= _MIN_DATED_LINE_COUNT
    )
    indexes, page_indexes = indexes[is_scored], page_indexes[is_scored]
    is_reference = np.zeros(len(indexes), bool)
    for batch in iter_line_batches(len(indexes)):
        texts = shorten_texts(lines.get_texts(indexes[batch]))
        tokens = TokenisedLines(["" if _PROSE_PATTERN.search(text) else text for text in texts])
        min_log_odds = np.where(has_url[indexes[batch]], 0, _MIN_DATED_LINE_LOG_ODDS)
        is_reference[batch] = compute_line_log_odds(tokens)[0] > min_log_odds
    return np.bincount(page_indexes[is_reference], minlength=len(is_undecided))


def iter_content_lines(
    pages: Sequence[Page], page_indexes: Sequence[int]
) -> Iterator[tuple[LinePosition, TextLine]]:
    """Yield the lines of the pages at `page_indexes`, without headers, footers and link labels.

    A list heading becomes one line of its own.
    """
    detector = HeaderFooterDetector(pages)
    for page_index, page_range in _iter_page_ranges(page_indexes):
        lines = pages[page_index].lines
        for index in detector.find_content_line_indexes(page_index, page_range):
            line, position = lines[index], (page_index + 1, index)
            if end := find_inline_heading_end(line.text):
                height = 1.2 * line.font_size
                yield (
                    position,
                    replace(line, text=line.text[:end].strip(), bottom=line.bottom - height),
                )
                line = replace(line, text=line.text[end:])
            elif index and _is_split_heading(lines[index - 1].text, line.text):
                line = replace(line, text=lines[index - 1].text.rstrip("-") + line.text)
            if (
                line.font_size >= _MIN_FONT_SIZE
                and line.text.strip()
                and not _LINK_LABELS_PATTERN.fullmatch(line.text)
            ):
                yield position, line


def _iter_page_ranges(page_indexes: Sequence[int]) -> Iterator[tuple[int, range]]:
    """Yield each of the sorted `page_indexes` with the range of consecutive ones that it is in."""
    for _, group in groupby(enumerate(page_indexes), lambda pair: pair[1] - pair[0]):
        indexes = [page_index for _, page_index in group]
        yield from ((index, range(indexes[0], indexes[-1] + 1)) for index in indexes)


def _is_split_heading(text: str, next_text: str) -> bool:
    return (
        len(text) < _MAX_SPLIT_HEADING_LENGTH
        and text.startswith(("R", "L", "B"))
        and bool(classify_list_heading(text + next_text))
    )
