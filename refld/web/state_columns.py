"""Reads `GraphColumns` from the state, which is far faster than reading them from RDF.

The structs here name only the stored fields that are needed, so that decoding skips the others.
"""

from collections.abc import Iterable

from msgspec import Raw, Struct, msgpack
from msgspec.structs import replace

from refld.entities.paper_table import StoredPaper
from refld.entities.tables import DatasetTables
from refld.rdf.citations import CITO_PROPERTIES
from refld.rdf.terms import parse_external_uri
from refld.rdf.volumes import describe_as_contribution, describe_as_volume
from refld.records.dataset import build_link_evidence
from refld.records.references import CitationLabels
from refld.web.graph_columns import GraphColumns, IndexedReference, IndexedWork, LinkQueueItem
from refld.web.state_copy import StateCopy


class _WorkValues(Struct, gc=False):
    authors: list[Raw] = []
    title: str | None = None
    year: int | None = None
    doi: str | None = None
    pmid: str | None = None
    arxiv: str | None = None
    isbn: str | None = None


class _WorkRow(Struct, gc=False, array_like=True):
    work: _WorkValues


class _RelatedRow(Struct, gc=False, array_like=True):
    people: list[tuple[Raw, str]]
    venue: str | None
    others: Raw
    venue_parents: Raw
    organizations: dict[str, str]


class _MentionValues(Struct, gc=False):
    labels: CitationLabels | None = None


class _ReferenceValues(Struct, gc=False):
    text: str
    confidence: float
    short_form: bool = False
    mentions: tuple[_MentionValues, ...] = ()


def read_state_columns(state: StateCopy) -> GraphColumns:
    """Return the columns of the RDF that was written from `state`."""
    columns = GraphColumns()
    with state.lock_tables() as tables:
        _add_agents(columns, state.base_uri, tables)
        _add_venues(columns, state.base_uri, tables)
        _add_works(columns, state, tables)
        papers = {state.base_uri + (row.path or ""): row for row in tables.papers.iter_by_path("")}
        _add_papers(columns, state, papers, tables)
        _add_references(columns, state, papers, tables)
        _add_links(columns, state.base_uri, tables)
    return columns


def _add_agents(columns: GraphColumns, base_uri: str, tables: DatasetTables) -> None:
    related = tables.related
    columns.names = {
        base_uri + path: row.name for path, row in related.organizations.entities.iter_entities("")
    }
    columns.organisation_uris = set(columns.names)
    for path, person in related.persons.entities.iter_entities(""):
        columns.names[base_uri + path] = person.name.full_name


def _add_venues(columns: GraphColumns, base_uri: str, tables: DatasetTables) -> None:
    for path, row in tables.related.venues.entities.iter_entities(""):
        uri = base_uri + path
        columns.titles[uri] = row.title
        for column, value in (
            (columns.years, row.year and str(row.year)),
            (columns.acronyms, row.acronym),
            (columns.series_by_venue, row.series_path and base_uri + row.series_path),
            (columns.events_by_venue, row.event_path and base_uri + row.event_path),
        ):
            if value:
                column[uri] = value


def _add_works(columns: GraphColumns, state: StateCopy, tables: DatasetTables) -> None:
    base_uri, get_successor = state.base_uri, dict(tables.registry.successors.iter_rows()).get
    decode_work = msgpack.Decoder(_WorkRow).decode
    decode_related = msgpack.Decoder(_RelatedRow).decode
    query = (
        "SELECT path, is_paper, p.value, r.value "
        "FROM @publication AS p CROSS JOIN @related_history AS r ON r.key = path"
    )
    for path, is_paper, work_value, related_value in state.schema.execute(query):
        uri, work, row = (
            base_uri + path,
            decode_work(work_value).work,
            decode_related(related_value),
        )
        if work.title:
            columns.titles[uri] = work.title
        if work.year:
            columns.years[uri] = str(work.year)
        paths = [path for _, path in row.people]
        if row.organizations and not is_paper:
            paths += row.organizations.values()
        agent_uris = tuple([base_uri + get_successor(path, path) for path in paths])
        columns.works[uri] = IndexedWork(
            agent_uris[: len(work.authors)],
            agent_uris[len(work.authors) :],
            row.venue and base_uri + get_successor(row.venue, row.venue),
            " ".join(filter(None, (work.doi, work.pmid, work.arxiv, work.isbn))),
        )


def _add_papers(
    columns: GraphColumns, state: StateCopy, rows: dict[str, StoredPaper], tables: DatasetTables
) -> None:
    base_uri, dataset = state.base_uri, state.dataset
    stored_works = tables.publications.get_many(row.path or "" for row in rows.values())
    for paper in dataset.publications.build_publications(stored_works.values()):
        uri, entry = paper.uri, rows[paper.uri].entry
        columns.paper_uris.add(uri)
        columns.papers_by_checksum |= dict.fromkeys(entry.checksums, uri)
        if uris := {uri for each in paper.affiliations for uri in each.institution_uris}:
            columns.institutions_by_paper[uri] = uris
        venue_uri = paper.venue_uri
        if volume := tables.papers.find_volume(entry.head):
            venue_uri = describe_as_contribution(paper, base_uri + (volume.path or "")).venue_uri
        elif entry.head.is_volume:
            venue_uri = describe_as_volume(paper)[0].venue_uri
            if paper.venue_uri and not venue_uri:
                columns.venues_by_volume[uri] = paper.venue_uri
        work = columns.works[uri]
        agent_uris = *work.other_agent_uris, paper.publisher_uri, paper.organization_uri
        columns.works[uri] = replace(
            work, venue_uri=venue_uri, other_agent_uris=tuple(filter(None, agent_uris))
        )


def _add_references(
    columns: GraphColumns, state: StateCopy, rows: dict[str, StoredPaper], tables: DatasetTables
) -> None:
    base_uri = state.base_uri
    decode_references = msgpack.Decoder(list[_ReferenceValues]).decode
    for uri, row in rows.items():
        value = state.schema.select_value(
            "SELECT value FROM @paper_references WHERE id = ?", row.id
        )
        paths = tables.papers.get_reference_paths(row.id)
        paper_uri = uri if uri in columns.paper_uris else None
        columns.references += [
            IndexedReference(
                base_uri + path,
                reference.text,
                round(reference.confidence, 3),
                reference.short_form,
                position,
                base_uri + work_path,
                paper_uri,
                _list_citation_types(reference.mentions) if reference.mentions else (),
            )
            for position, (reference, path, work_path) in enumerate(
                zip(decode_references(value), paths.references, paths.cited, strict=True), 1
            )
            if path and work_path
        ]


def _list_citation_types(mentions: Iterable[_MentionValues]) -> tuple[str, ...]:
    labels = {label for each in mentions if each.labels for label in each.labels.sure_labels}
    names = (CITO_PROPERTIES[label] for label in labels if label in CITO_PROPERTIES)
    return tuple(sorted(name.removeprefix("cito:") for name in names))


def _add_links(columns: GraphColumns, base_uri: str, tables: DatasetTables) -> None:
    columns.links = [
        LinkQueueItem(
            link.outcome == "linked", round(candidate.score, 3), base_uri + row.path, target.value
        )
        for row in tables.publications.iter_linked()
        for link, candidate in build_link_evidence(row.value.links).values()
        if (target := parse_external_uri(candidate.uri))
    ]
