"""The output of the readers and of segmentation."""

from bisect import bisect_right
from collections.abc import Sequence

from msgspec import Struct

from refld.records.layout import Page
from refld.records.papers import PaperDetails
from refld.records.references import RawReference
from refld.records.works import AgentName, Work


class CitationAnchor(Struct, frozen=True, gc=False):
    """An in-text citation that the markup links to the entries with `keys`."""

    start: int
    end: int
    keys: tuple[str, ...]


class Passage(Struct, frozen=True, gc=False):
    """A paragraph of body text, with the page on which it starts."""

    text: str
    section: str | None = None
    page: int | None = None
    superscript_ranges: tuple[tuple[int, int], ...] = ()
    anchors: tuple[CitationAnchor, ...] = ()
    page_breaks: tuple[tuple[int, int], ...] = ()  # (offset in `text`, number) of each later page
    preceding_list_count: int = 0  # without pages, this identifies the chapter's reference list

    def get_page_number(self, index: int) -> int | None:
        """Return the number of the page that contains `text[index]`."""
        break_count = bisect_right(self.page_breaks, index, key=lambda page_break: page_break[0])
        return self.page_breaks[break_count - 1][1] if break_count else self.page


class Footnote(Struct, frozen=True, gc=False):
    """A footnote or an endnote, including its commentary."""

    text: str  # without its marker; "\n" at each line break
    marker: str | None = None  # "12" or "*"
    page: int | None = None
    key: str | None = None  # its id in the document's markup


class Document(Struct, frozen=True):
    """A reader's result: pages to segment, or entries from the markup."""

    format: str  # "pdf", "text", "jats", ...
    pages: Sequence[Page] = ()  # a PDF loads each page on first access
    entries: tuple[RawReference, ...] | None = None  # from markup; any others are in the pages
    passages: tuple[Passage, ...] = ()  # from markup; if empty, they are built from `pages`
    work: Work = Work()  # the paper itself, where markup describes it
    embedded_metadata: Work = Work()  # from a PDF; used only if the page confirms it
    warnings: tuple[str, ...] = ()
    notes: tuple[Footnote, ...] = ()  # from markup; if empty, they are extracted from `pages`
    byline: tuple[str, ...] = ()  # the paper's authors, where markup does not split their names
    details: PaperDetails = PaperDetails()  # from markup
    byline_details: tuple[AgentName, ...] = ()  # each `name` is unparsed, as in `byline`


class Header(Struct, frozen=True):
    """The paper's own metadata on its first pages, and a warning for each doubtful value."""

    work: Work = Work()
    details: PaperDetails = PaperDetails()
    warnings: tuple[str, ...] = ()


class SegmentationResult(Struct, frozen=True):
    """The entries extracted from pages, the lines that they occupy, and any warnings."""

    entries: tuple[RawReference, ...] = ()
    used_lines: frozenset[tuple[int, int]] = frozenset()  # (page number, line index)
    warnings: tuple[str, ...] = ()
    # The positions of each run of lines that read as references but are in no list.
    unlisted_runs: tuple[tuple[tuple[int, int], ...], ...] = ()
