"""Reads a dataset's tables as the records that exports take."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched

from msgspec.structs import replace

from refld.entities.organizations import build_name_path, build_occurrence_key
from refld.entities.paper_table import StoredPaper
from refld.entities.publication_table import StoredWork
from refld.entities.tables import DatasetTables
from refld.entities.venue_descriptions import ResolvedVenue
from refld.records.dataset import (
    Agent,
    CitingPaper,
    ConferenceEvent,
    ConferenceSeries,
    PrintedAffiliation,
    Publication,
    RetiredUri,
    Venue,
)
from refld.records.links import LinkResult
from refld.records.papers import FAILURE_STATUSES, Paper
from refld.records.works import AgentName
from refld.settings import ProceedingsSettings, Settings
from refld.uris.rows import STRINGS_PATH, RelatedEntitiesRow

_READ_BATCH_SIZE = 500


class StoredDataset:
    """Implements `Dataset`. It reads `tables` on demand, so they must stay open and unchanged."""

    def __init__(self, tables: DatasetTables, settings: Settings, *, is_from_strings: bool) -> None:
        self._tables, self._proceedings = tables, settings.proceedings
        self.base_uri, self.is_from_strings = settings.namespace, is_from_strings
        self.settings = settings
        self.title, self.license = settings.dataset.title, settings.dataset.license
        self.publications = _Publications(tables, self.base_uri)

    def get_links(self, uris: Iterable[str | None]) -> dict[str, tuple[LinkResult, ...]]:
        paths = (uri.removeprefix(self.base_uri) for uri in uris if uri)
        rows = self._tables.publications.get_many(paths, linked_only=True)
        return {self.base_uri + path: row.value.links for path, row in rows.items()}

    def iter_links(self) -> Iterator[tuple[LinkResult, ...]]:
        return (row.value.links for row in self._tables.publications.iter_linked())

    def iter_papers(self) -> Iterator[CitingPaper]:
        for row in self._tables.papers.iter_by_file():
            if not row.entry.head.is_volume:
                yield self._load_paper(row) if row.path else CitingPaper(*self.describe_paper(row))

    def iter_published_papers(self, prefix: str) -> Iterator[CitingPaper]:
        return map(self._load_paper, self._tables.papers.iter_by_path(prefix))

    def iter_cited_works(self, prefix: str) -> Iterator[Publication]:
        rows = self._tables.publications.iter_by_path(prefix, cited_only=True)
        return self.publications.build_publications(rows)

    def iter_agents(self, prefix: str) -> Iterator[Agent]:
        related = self._tables.related
        partners = {
            path: [self.base_uri + partner for partner in paths]
            for path, paths in related.memberships.get_partners(prefix).items()
        }
        for path, person in related.persons.entities.iter_entities(prefix):
            yield Agent(self.base_uri + path, person.name, person.same_as, partners.get(path, ()))
        for path, row in related.organizations.entities.iter_entities(prefix):
            name = AgentName(name=row.name)
            yield Agent(self.base_uri + path, name, row.same_as, partners.get(path, ()))

    def iter_venues(self, prefix: str) -> Iterator[Venue]:
        for uri, row in self._iter_venue_rows("venue/", prefix):
            parents = (path and self.base_uri + path for path in (row.event_path, row.series_path))
            venue = Venue(uri, row.venue_type, row.title, row.year, row.issn, row.same_as)
            venue = replace(venue, event_uri=next(parents), series_uri=next(parents))
            if row.is_configured and self._proceedings:
                venue = self._apply_proceedings(venue, self._proceedings)
            yield venue

    def iter_events(self, prefix: str) -> Iterator[ConferenceEvent]:
        for uri, row in self._iter_venue_rows("event/", prefix):
            event = ConferenceEvent(uri, row.title, row.year, row.is_workshop)
            if row.is_configured and (volume := self._proceedings):
                event = replace(
                    event,
                    same_as=tuple(filter(None, [volume.event_uri])),
                    start_date=volume.start_date,
                    end_date=volume.end_date,
                    place=volume.place,
                )
            yield event

    def iter_series(self, prefix: str) -> Iterator[ConferenceSeries]:
        for uri, row in self._iter_venue_rows("series/", prefix):
            yield ConferenceSeries(uri, row.title, row.acronym)

    def iter_retired_uris(self) -> Iterator[RetiredUri]:
        allocator, base_uri = self._tables.allocator, self.base_uri
        for path, successor in allocator.iter_redirects(self._tables.related.is_active):
            yield RetiredUri(base_uri + path, successor=base_uri + successor)
        for path, owner in allocator.iter_deprecated(self._tables.related.is_active):
            yield RetiredUri(base_uri + path, owner=None if owner == path else base_uri + owner)

    def describe_paper(self, row: StoredPaper) -> tuple[Paper, str | None]:
        """Return `row` without references, and its URI. A duplicate has that of the kept paper."""
        paper, path = row.entry.head, row.path
        if row.duplicate_of:
            kept = self._tables.papers.get_paper(row.duplicate_of)
            path = kept.path
            if paper.status not in FAILURE_STATUSES:
                problem = f"the same paper as {kept.entry.head.file}"
                paper = replace(paper, status="duplicate", problem=problem, warnings=())
        return paper, self.base_uri + path if path and path != STRINGS_PATH else None

    def _iter_venue_rows(self, path_type: str, prefix: str) -> Iterator[tuple[str, ResolvedVenue]]:
        rows = self._tables.related.venues.entities.iter_entities(prefix or path_type)
        return ((self.base_uri + path, row) for path, row in rows)

    def _apply_proceedings(self, venue: Venue, volume: ProceedingsSettings) -> Venue:
        """Return `venue` with the values of `volume`, whose papers have its editors' nodes."""
        same_as = tuple(filter(None, [*venue.same_as, volume.uri]))
        venue = replace(venue, same_as=same_as, isbn=volume.isbn, doi=volume.doi)
        for row in (
            self._tables.papers.iter_by_path("") if volume.editors or volume.publisher else ()
        ):
            paper = self.publications.get(self.base_uri + (row.path or ""))
            if paper and paper.venue_uri == venue.uri:
                return replace(
                    venue,
                    editor_uris=paper.editor_uris if volume.editors else (),
                    publisher_uri=paper.publisher_uri if volume.publisher else None,
                )
        return venue

    def _load_paper(self, row: StoredPaper) -> CitingPaper:
        paper, uri = self.describe_paper(row)
        paths = self._tables.papers.get_reference_paths(row.id)
        volume = self._tables.papers.find_volume(paper)
        return CitingPaper(
            replace(paper, references=self._tables.papers.get_references(row.id)),
            uri,
            [path and self.base_uri + path for path in paths.references],
            [path and self.base_uri + path for path in paths.cited],
            row.entry.checksums,
            self.describe_paper(volume)[1] if volume else None,
        )


class _Publications(Mapping[str, Publication]):
    def __init__(self, tables: DatasetTables, base_uri: str) -> None:
        self._tables, self._base_uri = tables, base_uri

    def __len__(self) -> int:
        return len(self._tables.publications)

    def __iter__(self) -> Iterator[str]:
        return (self._base_uri + path for path in self._tables.publications.iter_paths())

    def __getitem__(self, uri: str) -> Publication:
        rows = self._tables.publications.get_many([uri.removeprefix(self._base_uri)])
        for publication in self.build_publications(rows.values()):
            return publication
        raise KeyError(uri)

    def build_publications(self, rows: Iterable[StoredWork]) -> Iterator[Publication]:
        """Yield `rows` with the URIs of their people and venues, where those are resolved."""
        registry = self._tables.registry
        for batch in batched(rows, _READ_BATCH_SIZE, strict=False):
            related = registry.related.get_many(row.path for row in batch)
            # A row holds claims, and a claim to a merged node stands for its successor.
            claims = (path for row in related.values() for path in _iter_claims(row))
            successors = registry.successors.get_many(claims)
            for row in batch:
                yield self._build_publication(row, related.get(row.path), successors)

    def _build_publication(
        self, row: StoredWork, related: RelatedEntitiesRow | None, successors: Mapping[str, str]
    ) -> Publication:
        base_uri, value, work = self._base_uri, row.value, row.value.work
        if not related:
            return Publication(base_uri + row.path, work, value.same_as, value.links)
        uris = tuple([base_uri + successors.get(path, path) for _, path in related.people])
        organizations = {
            key: base_uri + successors.get(path, path)
            for key, path in related.organizations.items()
        }
        author_end, editor_end = len(work.authors), len(work.authors) + len(work.editors)
        return Publication(
            base_uri + row.path,
            work,
            value.same_as,
            value.links,
            uris[:author_end],
            uris[author_end:editor_end],
            uris[editor_end:],
            work.publisher and organizations.get(build_name_path(work.publisher)),
            work.organization and organizations.get(build_name_path(work.organization)),
            related.venue and base_uri + successors.get(related.venue, related.venue),
            _list_affiliations(work.authors, uris, organizations) if value.is_paper else (),
        )


def _list_affiliations(
    authors: Sequence[AgentName], author_uris: Sequence[str], organizations: Mapping[str, str]
) -> list[PrintedAffiliation]:
    """Return each distinct affiliation of `authors`. `organizations` has URIs by occurrence key."""
    affiliations: dict[str, PrintedAffiliation] = {}
    for author, author_uri in zip(authors, author_uris, strict=False):
        for affiliation in author.affiliations:
            text, keys = affiliation.text, map(build_occurrence_key, affiliation.institutions)
            uris = list(filter(None, map(organizations.get, keys)))
            affiliations.setdefault(text, PrintedAffiliation(text, [], uris))
            affiliations[text].author_uris.append(author_uri)
    return list(affiliations.values())


def _iter_claims(row: RelatedEntitiesRow) -> Iterator[str]:
    yield from (path for _, path in row.people)
    yield from row.organizations.values()
    if row.venue:
        yield row.venue
