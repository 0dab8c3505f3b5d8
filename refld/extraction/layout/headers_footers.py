"""Detects running headers, footers, page numbers and watermarks."""

from collections.abc import Sequence
from functools import cache, lru_cache
from operator import attrgetter

from msgspec import Struct

from refld.records.layout import Page, TextLine
from refld.text.patterns import compile_lazily

_MAX_EDGE_LINE_COUNT = 5  # lines at the top or bottom of a page that are examined
_MARGIN_HEIGHT_RATIO = 0.2  # relative to the page height
_NON_LETTER_PATTERN = compile_lazily(r"[\W\d_]+")
_DIGITS_PATTERN = compile_lazily(r"\d{1,6}")
_PAGE_NUMBER_PATTERN = compile_lazily(
    r"(?i:[-–—|(]? ?(?:(?:page|seite|página|p\.) ?)?(?:S?\d{1,4}|[ivxl]{1,6})"
    r"(?: ?(?:of|von|de|/) ?\d{1,4})? ?[-–—|)]?)"
)
_NUMBERED_HEADER_PATTERN = compile_lazily(r"\t\d{1,4}$|\b[Pp]age \d+ of \d|\t\d+ ?(?:of|/) ?\d+$")
_LEADING_NUMBER_PATTERN = compile_lazily(r"(\d{1,4})\t")
_INLINE_PAGE_NUMBER_PATTERN = compile_lazily(
    r"^(\d{1,5})\s|\s(\d{1,5})$|\b(?:[Pp]age|Seite) (\d{1,5})\b|^(\d{1,5})$"
)
_WATERMARK_PATTERN = compile_lazily(
    r"Downloaded (?:from|by) |This content downloaded|All use subject to|Electronic copy available"
    r"|Preprint, not peer|Author manuscript; available|[\d.]{7,15} on \w{3}, \d+ \w{3} \d{4} "
    r"|(?:bio|med)Rxiv preprint doi|.{0,40}(?:not certified by peer|holder for this preprint)"
)
_BOTTOM_SORT_KEY = attrgetter("bottom")


class _EdgeLine(Struct, gc=False):
    """A line near the top or bottom of a page.

    `is_isolated` is true if a gap separates the line from the body text.
    """

    line: TextLine
    depth: int
    is_isolated: bool
    is_in_margin: bool
    is_at_bottom: bool


class HeaderFooterDetector:
    """Detects headers and footers by comparing the outermost lines of adjacent `pages`."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages = pages
        self._get_edge_lines = cache(lambda index: _find_edge_lines(pages[index]))

    def find_content_line_indexes(
        self, page_index: int, page_range: range | None = None
    ) -> list[int]:
        """Return the indexes of the lines on page `page_index` that are not headers or footers.

        Loads the first page and up to two pages on either side, within `page_range` if it is given.
        """
        page, get_edge_lines = self._pages[page_index], self._get_edge_lines
        page_range = page_range or range(len(self._pages))
        nearby_page_indexes = sorted(
            {0, *(index for index in range(page_index - 2, page_index + 3) if index in page_range)}
        )
        other_edge_lines = [
            edge_line
            for other_index in nearby_page_indexes
            if other_index != page_index
            for edge_line in get_edge_lines(other_index)
        ]
        header_footer_ids = {
            id(edge_line.line)
            for edge_line in get_edge_lines(page_index)
            if _is_header_or_footer(edge_line, page, other_edge_lines)
        }
        return [
            line_index
            for line_index, line in enumerate(page.lines)
            if id(line) not in header_footer_ids
        ]


def _find_edge_lines(page: Page) -> list[_EdgeLine]:
    lines = sorted(page.lines, key=_BOTTOM_SORT_KEY)
    edge_lines = []
    for outermost_lines in (
        lines[: _MAX_EDGE_LINE_COUNT + 1],
        lines[: -_MAX_EDGE_LINE_COUNT - 2 : -1],
    ):
        is_isolated = len(outermost_lines) < 2
        for depth in reversed(range(min(len(outermost_lines), _MAX_EDGE_LINE_COUNT))):
            line, inner_line = (
                outermost_lines[depth],
                outermost_lines[min(depth + 1, len(outermost_lines) - 1)],
            )
            is_isolated = is_isolated or abs(inner_line.bottom - line.bottom) > 1.7 * min(
                inner_line.font_size, line.font_size
            )
            relative_position = line.bottom / (page.height or 1)
            # Plain text has no fonts or margins, so its outermost line counts as in the margin.
            is_in_margin = (
                not _MARGIN_HEIGHT_RATIO < relative_position < 1 - _MARGIN_HEIGHT_RATIO
                or not (line.font or depth)
            )
            row_depth = 0 if abs(line.bottom - outermost_lines[0].bottom) < 4 else depth
            if is_in_margin or not row_depth:
                edge_lines.append(
                    _EdgeLine(line, row_depth, is_isolated, is_in_margin, relative_position > 0.5)
                )
    return edge_lines


def _is_header_or_footer(
    edge_line: _EdgeLine, page: Page, other_edge_lines: list[_EdgeLine]
) -> bool:
    text = edge_line.line.text
    if _WATERMARK_PATTERN.match(text):
        return True
    if (
        edge_line.line.superscript_ranges
        and not edge_line.line.superscript_ranges[0][0]
        and text[0].isdigit()
        and len(text) > 5
    ):
        return False  # a footnote, even if it resembles the last one on the next page
    if _PAGE_NUMBER_PATTERN.fullmatch(text):
        if not edge_line.depth and (edge_line.is_isolated or not edge_line.line.font):
            return True
    elif not edge_line.depth and edge_line.is_in_margin and _has_page_number(edge_line, page):
        return True
    top, has_font = edge_line.line.top, bool(edge_line.line.font)
    return any(
        _is_repeated_line(edge_line, other_edge_line.line)
        or (
            edge_line.is_isolated
            and other_edge_line.is_isolated
            and _has_matching_page_offset(edge_line, other_edge_line)
        )
        for other_edge_line in other_edge_lines
        if abs(other_edge_line.line.top - top) < 3
        or not (has_font or other_edge_line.depth > edge_line.depth + 1)
    )


def _has_page_number(edge_line: _EdgeLine, page: Page) -> bool:
    """Return whether `edge_line` starts or ends with a number that is not a marker."""
    text = edge_line.line.text
    if not edge_line.is_isolated and edge_line.line.font:
        return False
    if match := _LEADING_NUMBER_PATTERN.match(text):
        adjacent_markers = tuple(
            f"{int(match[1]) + step}{separator}" for step in (-1, 1) for separator in "\t "
        )
        return text[-1] != "." and not any(
            line.text.startswith(adjacent_markers) for line in page.lines
        )
    return _NUMBERED_HEADER_PATTERN.search(text) is not None


@lru_cache(maxsize=256)
def _extract_letters(text: str) -> str:
    return _NON_LETTER_PATTERN.sub("", text)


def _is_repeated_line(edge_line: _EdgeLine, other_line: TextLine) -> bool:
    """Return whether `other_line` equals `edge_line` except for the page number."""
    line = edge_line.line
    if abs(len(line.text) - len(other_line.text)) > 3:
        return False
    letters = _extract_letters(line.text)
    if len(letters) < (4 if edge_line.is_isolated else 16) or letters != _extract_letters(
        other_line.text
    ):
        return False
    line_numbers, other_numbers = (
        set(map(int, _DIGITS_PATTERN.findall(compared_line.text)))
        for compared_line in (line, other_line)
    )
    max_difference = 2 * abs(line.page - other_line.page)
    changed_pairs = zip(
        sorted(line_numbers - other_numbers), sorted(other_numbers - line_numbers), strict=False
    )
    return (edge_line.is_isolated and not line.text.endswith(".") and line.font != "") or all(
        abs(first_number - second_number) <= max_difference
        for first_number, second_number in changed_pairs
    )


def _has_matching_page_offset(edge_line: _EdgeLine, other_edge_line: _EdgeLine) -> bool:
    """Return whether both lines are outermost and imply the same page number offset."""
    lines = (edge_line.line, other_edge_line.line)
    if edge_line.depth or other_edge_line.depth or any(line.text.endswith(".") for line in lines):
        return False
    # Footnote numbers also increase by 1 per page if each page has one note, but the footers of
    # facing pages do not both start with the page number.
    if edge_line.is_at_bottom and all(
        line.text[0].isdigit() and len(line.text) > 8 for line in lines
    ):
        return False
    return not _compute_page_number_offsets(edge_line.line.text, edge_line.line.page).isdisjoint(
        _compute_page_number_offsets(other_edge_line.line.text, other_edge_line.line.page)
    )


@lru_cache(maxsize=256)
def _compute_page_number_offsets(text: str, page_number: int) -> frozenset[int]:
    return frozenset(
        int("".join(groups)) - page_number for groups in _INLINE_PAGE_NUMBER_PATTERN.findall(text)
    )
