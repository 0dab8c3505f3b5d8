"""The entities that a run publishes, with their URIs. Each writer takes one `Dataset`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from refld.records.links import LinkCandidate, LinkResult
from refld.records.papers import Paper
from refld.records.references import Mention
from refld.records.works import AgentName, Work
from refld.util.hashing import compute_digest

VenueType = Literal["journal", "proceedings", "book"]


class Agent(Struct, frozen=True, gc=False):
    """A person or an organisation."""

    uri: str
    name: AgentName
    same_as: tuple[str, ...] = ()
    partner_uris: Sequence[str] = ()  # a person's institutions, or an organisation's members


class ConferenceEvent(Struct, frozen=True, gc=False):
    """One meeting of a conference or workshop."""

    uri: str
    title: str
    year: int | None = None
    is_workshop: bool = False
    same_as: tuple[str, ...] = ()
    start_date: date | None = None
    end_date: date | None = None
    place: str | None = None


class ConferenceSeries(Struct, frozen=True, gc=False):
    """All editions of a conference or workshop."""

    uri: str
    title: str
    acronym: str | None = None


class Venue(Struct, frozen=True, gc=False):
    """A journal, or one volume of proceedings or of collected chapters."""

    uri: str
    venue_type: VenueType
    title: str
    year: int | None = None
    issn: str | None = None
    same_as: tuple[str, ...] = ()
    event_uri: str | None = None
    series_uri: str | None = None
    isbn: str | None = None
    doi: str | None = None
    editor_uris: tuple[str, ...] = ()
    publisher_uri: str | None = None


class PrintedAffiliation(NamedTuple):
    """An affiliation as one paper prints it, with the URIs of its authors and institutions."""

    text: str
    author_uris: list[str]
    institution_uris: list[str]


def build_affiliation_suffix(text: str) -> str:
    """Return what the URI of the affiliation `text` appends to that of its paper."""
    return "/affiliation/" + compute_digest(text)


class Publication(Struct, frozen=True, gc=False):
    """A citing paper or a cited work, with the canonical values of all its descriptions."""

    uri: str
    work: Work
    same_as: tuple[str, ...] = ()  # from its repository or the metadata CSV
    links: tuple[LinkResult, ...] = ()
    # The URIs of the agents and the venue of `work`. Only RDF output uses them.
    author_uris: tuple[str, ...] = ()
    editor_uris: tuple[str, ...] = ()
    translator_uris: tuple[str, ...] = ()
    publisher_uri: str | None = None
    organization_uri: str | None = None
    venue_uri: str | None = None
    affiliations: Sequence[PrintedAffiliation] = ()

    @property
    def linked_uris(self) -> list[str]:
        """The existing URIs that linking found."""
        return get_linked_uris(self.links) if self.links else []


def build_link_evidence(links: Sequence[LinkResult]) -> dict[str, tuple[LinkResult, LinkCandidate]]:
    """Return the linked and ambiguous candidates in `links`, keyed by URI suffix."""
    return {
        f"/link/{compute_digest(link.source + candidate.uri)}": (link, candidate)
        for link in links
        if link.outcome in ("linked", "ambiguous")
        for candidate in link.candidates
    }


def get_linked_uris(links: Sequence[LinkResult]) -> list[str]:
    """Return the sorted URIs of the candidates in `links` whose outcome is "linked"."""
    accepted_links = (link for link in links if link.outcome == "linked")
    return sorted({candidate.uri for link in accepted_links for candidate in link.candidates})


CITATION_SUFFIX = "/citation"
SENTENCE_SUFFIX = "/sentence"


def build_mention_suffixes(mentions: Iterable[Mention]) -> Iterator[str]:
    """Yield the suffix that each of `mentions` appends to the URI of its reference."""
    sentence_counts: Counter[str] = Counter()
    for mention in mentions:
        sentence_counts[mention.sentence] += 1
        yield "/mention/" + compute_digest(
            f"{sentence_counts[mention.sentence]} {mention.sentence}"
        )


class CitingPaper(Struct, frozen=True):
    """An input document, with its own URI and those of its references and cited works."""

    paper: Paper  # a duplicate has no references, and the URI of the original
    uri: str | None  # None when it is not in the graph
    reference_uris: Sequence[str | None] = ()  # None for a string that could not be parsed
    cited_uris: Sequence[str | None] = ()
    checksums: Sequence[str] = ()  # of its file and of its duplicates
    volume_uri: str | None = None  # of the publication that it is a contribution to


class RetiredUri(Struct, frozen=True, gc=False):
    """A URI that was published and no longer describes anything."""

    uri: str
    successor: str | None = None
    owner: str | None = None  # the work that it was part of, if it has no successor


class Dataset(Protocol):
    """A citation graph, read as streams. Parsed strings are one `CitingPaper` without a URI.

    A `prefix` selects the URIs whose path, after `base_uri`, starts with it. They come sorted.
    """

    base_uri: str
    title: str | None
    license: str | None
    is_from_strings: bool

    @property
    def publications(self) -> Mapping[str, Publication]:
        """The citing and the cited works, by URI in sorted order."""

    def get_links(self, uris: Iterable[str | None]) -> dict[str, tuple[LinkResult, ...]]:
        """Return the links of those of the works `uris` that have any."""

    def iter_links(self) -> Iterator[tuple[LinkResult, ...]]:
        """Yield the links of each work that has any."""

    def iter_papers(self) -> Iterator[CitingPaper]:
        """Yield every input document, sorted by file. A volume yields its contributions."""

    def iter_published_papers(self, prefix: str) -> Iterator[CitingPaper]:
        """Yield the papers that are nodes of the graph."""

    def iter_cited_works(self, prefix: str) -> Iterator[Publication]:
        """Yield the works that are not citing papers."""

    def iter_agents(self, prefix: str) -> Iterator[Agent]:
        """Yield people, then organisations."""

    def iter_venues(self, prefix: str) -> Iterator[Venue]:
        """Yield journals, proceedings and books."""

    def iter_events(self, prefix: str) -> Iterator[ConferenceEvent]:
        """Yield the meetings that the proceedings belong to."""

    def iter_series(self, prefix: str) -> Iterator[ConferenceSeries]:
        """Yield the series that the proceedings are part of."""

    def iter_retired_uris(self) -> Iterator[RetiredUri]:
        """Yield the URIs that have a successor, then those that have none."""
