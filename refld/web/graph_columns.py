"""The values of the whole graph that lists, counts and searches need, and their RDF reader."""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from pyoxigraph import NamedNode

from refld.rdf.terms import (
    BIBO,
    BIRO,
    C4O,
    CITO,
    DC,
    DCTERMS,
    FABIO,
    FOAF,
    FRBR,
    OWL,
    RDF,
    RDFS,
    REFLD,
    SWC,
    SWRC,
)
from refld.review.keys import build_reference_key
from refld.web.graph_store import GraphStore

_CONTRIBUTOR_PREDICATES = (
    SWRC.editor,
    BIBO.translator,
    SWRC.publisher,
    SWRC.school,
    SWRC.institution,
    SWRC.organization,
)
_IDENTIFIER_PREDICATES = (BIBO.doi, BIBO.pmid, FABIO.hasArXivId, SWRC.isbn)


class IndexedReference(Struct, frozen=True, dict=True):
    """One reference of one citing paper."""

    uri: str
    text: str
    confidence: float
    is_short_form: bool
    position: int
    work_uri: str
    paper_uri: str | None  # None if the graph was parsed from reference strings
    citation_types: tuple[str, ...] = ()  # the local names of its mentions' CiTO properties

    @cached_property
    def key(self) -> str:
        """The key by which decisions identify the reference."""
        return build_reference_key(self.text)


class IndexedWork(Struct, frozen=True, gc=False):
    """A citing paper or a cited work."""

    author_uris: tuple[str, ...]
    other_agent_uris: tuple[str, ...]  # editors, translators, the publisher and the institution
    venue_uri: str | None
    identifiers: str


class LinkQueueItem(Struct, frozen=True, gc=False, order=True):
    """A link or link candidate. Instances sort in the order of the review queue."""

    is_linked: bool
    score: float
    work_uri: str
    target_uri: str


class GraphColumns(Struct):
    """Each mapping is keyed by URI, unless its name says otherwise."""

    names: dict[str, str] = {}  # of people and organisations
    titles: dict[str, str] = {}  # of works, venues, events and series
    years: dict[str, str] = {}
    works: dict[str, IndexedWork] = {}
    references: list[IndexedReference] = []  # by paper and position
    links: list[LinkQueueItem] = []
    paper_uris: set[str] = set()
    organisation_uris: set[str] = set()
    papers_by_checksum: dict[str, str] = {}
    institutions_by_paper: dict[str, set[str]] = {}  # those of its authors' affiliations
    series_by_venue: dict[str, str] = {}
    events_by_venue: dict[str, str] = {}
    acronyms: dict[str, str] = {}  # of series
    venues_by_volume: dict[str, str] = {}  # where an input volume is the same as a venue


def read_store_columns(store: GraphStore) -> GraphColumns:
    """Return the columns of `store`. Raise `KeyError` or `ValueError` if it is malformed."""

    def read_values(predicate: NamedNode) -> dict[str, str]:
        return dict(store.iter_subject_objects(predicate))

    columns = GraphColumns(
        names=read_values(FOAF.name),
        titles=read_values(DC.title),
        years=read_values(SWRC.year),
        references=sorted(_iter_references(store), key=lambda r: (r.paper_uri or "", r.position)),
        links=list(_iter_links(store)),
        paper_uris=store.get_subjects(RDF.type, REFLD.Paper.value),
        organisation_uris=store.get_subjects(RDF.type, FOAF.Organization.value),
        papers_by_checksum={key: uri for uri, key in store.iter_subject_objects(REFLD.checksum)},
        series_by_venue=read_values(DCTERMS.isPartOf),
        events_by_venue=read_values(SWC.relatedToEvent),
        acronyms=read_values(BIBO.shortTitle),
    )
    columns.titles |= {
        uri: store[uri].get_value(RDFS.label) for uri in columns.events_by_venue.values()
    }
    authors, venues = _group_values(store, DC.creator), read_values(SWC.isPartOf)
    other_agents = _group_values(store, *_CONTRIBUTOR_PREDICATES)
    identifiers = _group_values(store, *_IDENTIFIER_PREDICATES)
    for uri in columns.paper_uris.union(each.work_uri for each in columns.references):
        columns.works[uri] = IndexedWork(
            tuple(authors.get(uri, ())),
            tuple(other_agents.get(uri, ())),
            venues.get(uri),
            " ".join(identifiers.get(uri, ())),
        )
    institutions = _group_values(store, REFLD.institution)
    for paper_uri, uri in store.iter_subject_objects(REFLD.affiliation):
        if uri in institutions:
            columns.institutions_by_paper.setdefault(paper_uri, set()).update(institutions[uri])
    venue_uris = set(venues.values())
    for uri, target_uri in store.iter_subject_objects(OWL.sameAs):
        if uri in columns.paper_uris and target_uri in venue_uris:
            columns.venues_by_volume[uri] = target_uri
    return columns


def _group_values(store: GraphStore, *predicates: NamedNode) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for predicate in predicates:
        for uri, value in store.iter_subject_objects(predicate):
            values.setdefault(uri, []).append(value)
    return values


def _iter_references(store: GraphStore) -> Iterator[IndexedReference]:
    texts, confidences, short_form_flags, positions = (
        dict(store.iter_subject_objects(predicate))
        for predicate in (C4O.hasContent, REFLD.confidence, REFLD.shortForm, REFLD.position)
    )
    papers = {reference: paper for paper, reference in store.iter_subject_objects(FRBR.part)}
    citation_types: dict[str, set[str]] = {}
    for pointer_uri, type_uri in store.iter_subject_objects(REFLD.citationType):
        uri = store[pointer_uri].get_value(C4O.denotes)
        citation_types.setdefault(uri, set()).add(type_uri.removeprefix(CITO.namespace))
    for uri, work_uri in store.iter_subject_objects(BIRO.references):
        text, confidence = texts.get(uri, ""), float(confidences.get(uri, 1))
        location = int(positions.get(uri, 0)), work_uri, papers.get(uri)
        types = tuple(sorted(citation_types.get(uri, ())))
        yield IndexedReference(uri, text, confidence, uri in short_form_flags, *location, types)


def _iter_links(store: GraphStore) -> Iterator[LinkQueueItem]:
    outcomes, scores, targets = (
        dict(store.iter_subject_objects(predicate))
        for predicate in (REFLD.outcome, REFLD.score, REFLD.target)
    )
    for work_uri, link_uri in store.iter_subject_objects(REFLD.link):
        if link_uri in targets:
            yield LinkQueueItem(
                outcomes[link_uri] == "linked", float(scores[link_uri]), work_uri, targets[link_uri]
            )
