"""The rows of a dataset's URI history. Paths are relative to the base URI.

These are stored positionally: a new field goes last and has a default.
"""

from msgspec import Struct, field, msgpack

from refld.records.links import LinkResult
from refld.records.works import AgentName, Work

STRINGS_PATH = "strings"  # of the `PaperRow` of a dataset that was parsed from reference strings


class ReferenceRow(Struct, frozen=True, gc=False, array_like=True):
    """Digests of a reference's text, and the work URI that it claims."""

    path: str
    key: str  # of its letters and digits
    head: str  # of their start and end, which identify it when a new model segments it differently
    tail: str
    work: str  # empty for a short form, which says nothing about the identity of its work
    target: str = ""  # the work that a short form was resolved to


class PaperRow(Struct, frozen=True, gc=False, array_like=True):
    """Digests that identify a citing paper, and its references."""

    checksums: list[str]
    handles: list[str]  # of its repository URIs
    hints: list[str]  # of its file name, title and DOI
    references: bytes  # list[ReferenceRow], decoded only for a paper that changed
    content_digest: str = ""


class WorkRow(Struct, frozen=True, gc=False, array_like=True):
    """What a work's URI last described. Only the digests remain once it leaves the graph."""

    work: Work | None
    key: str = ""
    author_keys: list[str] = []


class RelatedEntitiesRow(Struct, frozen=True, gc=False, array_like=True):
    """The nodes that the description of one work brings into the graph."""

    people: list[tuple[AgentName, str]]
    venue: str | None
    others: list[str]  # suffixes of the work's path, such as "/authors"; recovered organisations
    venue_parents: list[str] = []  # the event and the series of `venue`
    organizations: dict[str, str] = {}  # the claim of each, by a digest of its printed name


class LinksRow(Struct, frozen=True, gc=False, array_like=True):
    """The links found for a work, which are kept while their source is unavailable."""

    authors: tuple[AgentName, ...]  # whom the candidates' author URIs belong to
    links: list[LinkResult]


class HistoryChunk(Struct):
    """Rows to import into a `UriRegistry`, each under the path of its work."""

    papers: dict[str, PaperRow] = field(default_factory=dict)
    works: dict[str, WorkRow] = field(default_factory=dict)
    related: dict[str, RelatedEntitiesRow] = field(default_factory=dict)
    links: dict[str, LinksRow] = field(default_factory=dict)
    mentions: dict[str, list[str]] = field(default_factory=dict)
    successors: dict[str, str] = field(default_factory=dict)
    deprecated: dict[str, str] = field(default_factory=dict)
    published: list[str] = field(default_factory=list)  # the papers that are in the output
    has_reference_paths: bool = True  # false if the paths in its `ReferenceRow`s are only inferred


decode_reference_rows = msgpack.Decoder(list[ReferenceRow]).decode
