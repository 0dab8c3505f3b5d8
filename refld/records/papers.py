"""A citing paper, before and after extraction."""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple

from refld.records.references import Reference
from refld.records.works import AgentName, Work

PaperStatus = Literal[
    "ok", "no-references", "no-fulltext", "withheld", "duplicate", "no-text", "failed", "stale"
]
FAILURE_STATUSES: frozenset[PaperStatus] = frozenset({"no-text", "failed", "stale"})
STRINGS_FORMAT = "strings"
Access = Literal["public", "closed", "unknown"]


class PaperDetails(Struct, frozen=True, omit_defaults=True):
    """The metadata that a citing paper has in addition to its `Work`."""

    abstract: str | None = None
    keywords: tuple[str, ...] = ()  # the authors' own
    subjects: tuple[str, ...] = ()  # from a classification or a thesaurus
    language: str | None = None  # a BCP 47 tag
    license: str | None = None  # a URL, or else the statement
    advisors: tuple[AgentName, ...] = ()
    full_text_url: str | None = None  # a public HTTP URL

    def fill_missing_fields(self, fallback: PaperDetails) -> PaperDetails:
        """Return a copy with each empty field taken from `fallback`."""
        value_pairs = zip(astuple(self), astuple(fallback), strict=True)
        return PaperDetails(*(value or fallback_value for value, fallback_value in value_pairs))


class InputDocument(Struct, frozen=True):
    """One input document, with its repository metadata."""

    file: str  # relative to the path that it was found under, with "/"; unique under that path
    # Must be called before the next document is requested. May raise `UnreadableDocumentError`.
    read_content: Callable[[], bytes] | None = None
    suffix: str = ""  # selects the reader: ".pdf". ".refs" is a plain list, as in `referencetext`
    work: Work = Work()  # overrides the metadata extracted from the document
    same_as: tuple[str, ...] = ()  # the handle or other URIs that it already has
    status: PaperStatus | None = None  # without content: "no-fulltext", "withheld" or "failed"
    error_message: str | None = None
    version_token: str | None = None  # if it is unchanged, the content is not fetched again
    record_id: str | None = None  # under one path, documents with the same id are one paper
    access: Access = "public"  # unless "public": status "withheld", no content, no metadata
    details: PaperDetails = PaperDetails()  # overrides the details extracted from the document


class Paper(Struct, frozen=True, omit_defaults=True):
    """The result of reading one document."""

    file: str
    status: PaperStatus
    problem: str | None = None
    warnings: tuple[str, ...] = ()
    format: str | None = None
    checksum: str | None = None  # SHA-256 of the file
    work: Work = Work()
    same_as: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()
    record: str | None = None  # the same for the files of one repository item
    sort_key: str | None = None  # its position in outputs, if `file` is a placeholder
    details: PaperDetails = PaperDetails()
    file_pages: tuple[int, int] | None = None  # first and last, from 1, for a paper of a volume
    is_volume: bool = False  # it then has no references
    contributions: tuple[Paper, ...] = ()  # of a volume, until assembly stores them separately

    @property
    def content_id(self) -> str | None:
        """`checksum`, followed for a paper of a volume by its first page: "…#page=17"."""
        if self.checksum and self.file_pages:
            return f"{self.checksum}#page={self.file_pages[0]}"
        return self.checksum

    @property
    def content_order(self) -> tuple[object, ...]:
        """A sort key in which `file` only breaks ties."""
        return self.content_id or "", self.same_as, self.work.title or "", self.file, self.status

    @property
    def is_strings(self) -> bool:
        """Whether it only holds parsed reference strings, and is not a node of the graph."""
        return self.format == STRINGS_FORMAT


def get_file_checksum(content_id: str) -> str:
    """Return the checksum of the file in a `Paper.content_id`."""
    return content_id.partition("#")[0]


def wrap_references(references: Iterable[Reference]) -> Paper:
    """Return `references` as a paper that has no metadata and is not published."""
    return Paper("", "ok", format=STRINGS_FORMAT, references=tuple(references))
