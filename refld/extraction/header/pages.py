"""Finds the title page among the first pages, and the pages that continue its front matter."""

import re
from collections.abc import Iterator

from msgspec import Struct

from refld.extraction.header.models import label_segments
from refld.extraction.header.segments import Segment, split_segments
from refld.extraction.header.title import select_title
from refld.extraction.header.vocabulary import match_cue
from refld.extraction.layout.blocks import MAX_PAGE_LINE_COUNT
from refld.records.documents import Document, SegmentationResult
from refld.records.layout import LazyPages, OrcidLink, Page, get_page_text

_MAX_PAGE_COUNT = 6
_MAX_CUE_LINE_COUNT = 60
_TOP_LINE_COUNT = 15
_MIN_TITLE_FONT_SIZE = 7  # An editorial board in small print has headings and names too.
_MIN_BODY_LINE_COUNT = 12  # A cover sheet's terms of use have fewer lines.
_MIN_CONFIDENT_PROBABILITY = 0.8
_TRUNCATED_AUTHORS_PATTERN = re.compile(r"authors, including|Show all \d+ authors")
_ELLIPSIS_PATTERN = re.compile(r", (?:\.\.\.|…)")


class HeaderPage(Struct, frozen=True):
    """One of the first pages, with its labelled segments."""

    index: int
    page: Page
    segments: list[Segment]
    title: list[Segment]

    def get_segments(self, *labels: str) -> list[Segment]:
        """Return the segments that have one of `labels`."""
        return [segment for segment in self.segments if segment.label in labels]

    @property
    def has_body_text(self) -> bool:
        """Whether the paper's text starts on this page or before it."""
        segments = self.get_segments("body", "abstract")
        return sum(len(segment.lines) for segment in segments) >= _MIN_BODY_LINE_COUNT

    def compute_score(self) -> float:
        """Return the probability of the title, plus that of the byline."""
        if not self.title or self.title[0].lines[0].font_size < _MIN_TITLE_FONT_SIZE:
            return 0
        if self.segments[0].cue == "contents" and len(self.segments[0].text) < 20:
            return 0  # Its entries look like titles with bylines.
        bylines = self.get_segments("author", "editor")
        first_lines = "\n".join([segment.lines[0].text for segment in self.segments])
        if ("authors" in first_lines and _TRUNCATED_AUTHORS_PATTERN.search(first_lines)) or any(
            _ELLIPSIS_PATTERN.search(segment.text) for segment in self.get_segments("author")
        ):
            bylines = []
        return self.title[0].probability + max((each.probability for each in bylines), default=0)


def join_prose(segments: list[Segment]) -> str:
    """Return a sample of the body text in `segments`, or else of the abstract."""
    for label in ("body", "abstract"):
        paragraphs = [each for each in segments if each.label == label and each.is_prose]
        if paragraphs:
            return " ".join([paragraph.text for paragraph in paragraphs[:5]])
    return ""


class FrontMatter:
    """The first pages of `document`, without the lines in `segmentation`, labelled on demand."""

    def __init__(self, document: Document, segmentation: SegmentationResult) -> None:
        self._document = document
        self._used_lines = segmentation.used_lines
        self.page_count = min(len(document.pages), _MAX_PAGE_COUNT)
        self.labelled_pages: dict[int, HeaderPage] = {}

    def label_page(self, index: int) -> HeaderPage:
        """Return the page at `index`."""
        if index not in self.labelled_pages:
            page = self._document.pages[index]
            used_indexes = {
                line_index
                for line_index in range(min(len(page.lines), MAX_PAGE_LINE_COUNT))
                if (page.number, line_index) in self._used_lines
            }
            # A few supposed references above the text of the first page are its front matter.
            if not index and max(used_indexes, default=0) < min(
                len(page.lines) // 2, _TOP_LINE_COUNT
            ):
                used_indexes.clear()
            lines = (line for number, line in enumerate(page.lines) if number not in used_indexes)
            segments = split_segments(lines, page.width)
            label_segments(segments, page, self._document.embedded_metadata.title)
            title = select_title(segments, join_prose(segments))
            self.labelled_pages[index] = HeaderPage(index, page, segments, title)
        return self.labelled_pages[index]

    def get_page_text(self, index: int) -> str:
        """Return the text of the page at `index`, with rotated text, without laying it out."""
        return get_page_text(self._document.pages, index, MAX_PAGE_LINE_COUNT)

    def read_orcid_links(self, index: int) -> tuple[OrcidLink, ...]:
        """Return the hyperlinks to ORCID records on the page at `index`."""
        pages = self._document.pages
        return pages.read_orcid_links(index) if isinstance(pages, LazyPages) else ()

    def find_cues(self, index: int) -> set[str | None]:
        """Return the types of the headings near the top of the page at `index`."""
        matches = map(match_cue, self.get_page_text(index).splitlines()[:_MAX_CUE_LINE_COUNT])
        return {match.lastgroup for match in matches if match}

    def find_title_page(self) -> HeaderPage | None:
        """Return the page with the best title, searching up to a byline or to body text."""
        best_page, min_score = None, 0.0
        for header_page in map(self.label_page, range(self.page_count)):
            score = header_page.compute_score()
            # After the first page, a title without a byline is more likely a section heading.
            if score > max(min_score, 1 if header_page.index else 0):
                best_page, min_score = header_page, score + 0.1
            if score >= 2 * _MIN_CONFIDENT_PROBABILITY:
                break
            if header_page.has_body_text and (header_page.title or header_page.index):
                break
        return best_page

    def iter_abstract_pages(self, title_page: HeaderPage) -> Iterator[HeaderPage]:
        """Yield `title_page`, and after a cover the pages that have an abstract's heading."""
        yield title_page
        if title_page.has_body_text:
            return
        for index in range(title_page.index + 1, self.page_count):
            cues = self.find_cues(index)
            if "abstract" in cues and "contents" not in cues:
                yield self.label_page(index)
            elif "introduction" in cues:
                return
