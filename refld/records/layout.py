"""Text with its page layout."""

from abc import abstractmethod
from collections.abc import Sequence

from msgspec import Struct


class TextLine(Struct, frozen=True, gc=False):
    """One line of one column. Coordinates are in points from the page's top left corner."""

    text: str  # with a tab at each wide gap, as between the cells of a table
    page: int  # from 1
    left: float
    top: float
    right: float
    bottom: float
    font_size: float
    font: str = ""
    is_bold: bool = False
    superscript_ranges: tuple[tuple[int, int], ...] = ()  # (start, end) offsets in `text`


class OrcidLink(Struct, frozen=True, gc=False):
    """A hyperlink to an ORCID record, usually on an icon, with the text of its line."""

    orcid: str
    top: float
    bottom: float
    preceding_text: str
    text: str  # inside the link's rectangle
    following_text: str


class Page(Struct, frozen=True, gc=False):
    """The lines of a page, in reading order."""

    number: int
    width: float
    height: float
    lines: tuple[TextLine, ...]
    is_unreadable: bool = False  # a scan or a corrupt text layer; `lines` is then empty


class LazyPages(Sequence[Page]):
    """Pages that are loaded on demand, so that a search can skip irrelevant ones."""

    @abstractmethod
    def is_page_loaded(self, index: int) -> bool:
        """Return whether the page at `index` is already loaded."""

    @abstractmethod
    def get_page_text(self, index: int) -> str:
        """Return the unordered lines of page `index`, at half the cost of loading it."""

    def read_bookmarks(self) -> dict[int, str]:
        """Return the titles of the bookmarks that point to each page index."""
        return {}

    def read_orcid_links(self, index: int) -> tuple[OrcidLink, ...]:
        """Return the hyperlinks to ORCID records on page `index`."""
        return ()


def get_page_text(pages: Sequence[Page], index: int, max_line_count: int | None = None) -> str:
    """Return the raw text of `pages[index]` without layout analysis.

    `max_line_count` applies only if `pages` are not `LazyPages`, as a text file can be one page.
    """
    if isinstance(pages, LazyPages):
        return pages.get_page_text(index)
    return "\n".join([line.text for line in pages[index].lines[:max_line_count]])
