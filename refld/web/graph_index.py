"""In-memory indexes over the whole graph. Those that few pages need are built on first use."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from heapq import nlargest, nsmallest
from itertools import chain
from operator import attrgetter
from typing import Literal

from refld.review.keys import build_reference_key, format_checksum_alias
from refld.web.graph_columns import GraphColumns, IndexedReference
from refld.web.lazy_property import lazy_property
from refld.web.search import SearchIndex

SearchCategory = Literal["works", "papers", "people", "organisations", "venues", "series"]

_RANKING_LENGTH = 10


class GraphIndex:
    """The labels, citation counts, review queues and search entries of `columns`."""

    def __init__(self, columns: GraphColumns) -> None:
        self.columns = columns
        self.names, self.titles, self.years = columns.names, columns.titles, columns.years
        self.works, self.paper_uris = columns.works, columns.paper_uris
        self.references = {reference.uri: reference for reference in columns.references}
        self.references_by_work = _group_by_key((r.work_uri, r) for r in columns.references)
        self.references_by_paper = _group_by_key((r.paper_uri, r) for r in columns.references)
        # Several references from one paper to the same work count as one citation.
        self.citation_counts = Counter(
            {
                uri: len({r.paper_uri or r.uri for r in group}) if len(group) > 1 else 1
                for uri, group in self.references_by_work.items()
            }
        )
        self.link_queue = sorted(columns.links)
        self.work_uris_with_links = {link.work_uri for link in columns.links}
        self.linked_work_uris = {
            link.work_uri for link in columns.links if link.is_linked
        } & self.references_by_work.keys()
        self.works_by_venue = _group_by_key(
            (work.venue_uri, uri) for uri, work in self.works.items() if work.venue_uri
        )
        # The proceedings of each series and of each event.
        self.venues_by_parent = _group_by_key(
            (parent_uri, uri)
            for parents in (columns.series_by_venue, columns.events_by_venue)
            for uri, parent_uri in parents.items()
        )
        self.papers_by_institution = _group_by_key(
            (uri, paper_uri)
            for paper_uri, uris in columns.institutions_by_paper.items()
            for uri in uris
        )
        year_counts = Counter(map(self.years.get, self.citation_counts.elements()))
        self.citations_by_year = Counter(
            {int(year): count for year, count in year_counts.items() if year and year.isdecimal()}
        )
        self.citations_by_venue = Counter(
            {uri: self.count_citations(uris) for uri, uris in self.works_by_venue.items()}
        )
        for uri, venue_uris in self.venues_by_parent.items():
            self.citations_by_venue[uri] = sum(map(self.citations_by_venue.__getitem__, venue_uris))
        self.venue_uris = self.sort_venues(self.works_by_venue.keys() - self.paper_uris)
        self.series_uris = self.sort_venues(set(columns.series_by_venue.values()))
        self.journal_and_book_uris = [
            u for u in self.venue_uris if u not in columns.series_by_venue
        ]
        self.work_uris = self.sort_by_citations(self.references_by_work)
        self.papers_by_title = sorted(
            self.paper_uris, key=lambda uri: (self.get_label(uri).casefold(), uri)
        )
        self.top_authors, self.top_institutions = self._rank_agents()

    def build_lazy_indexes(self) -> None:
        """Build the indexes that are otherwise built on first use."""
        for name in ("works_by_agent", "_search_indexes", "reference_queue", "work_uris_by_key"):
            getattr(self, name)

    @lazy_property
    def works_by_agent(self) -> dict[str, list[str]]:
        """The works of each person and organisation, with the papers of an institution."""
        institutions = self.columns.institutions_by_paper
        return _group_by_key(
            (agent_uri, uri)
            for uri, work in self.works.items()
            for agent_uri in {*work.author_uris, *work.other_agent_uris, *institutions.get(uri, ())}
        )

    @lazy_property
    def references_by_key(self) -> dict[str, list[IndexedReference]]:
        """The references that have each key."""
        return _group_by_key((reference.key, reference) for reference in self.references.values())

    @lazy_property
    def reference_queue(self) -> list[IndexedReference]:
        """One reference for each key, by ascending confidence."""
        references = [group[-1] for key, group in self.references_by_key.items() if key]
        return sorted(references, key=attrgetter("confidence"))

    @lazy_property
    def work_uris_by_key(self) -> dict[str, str]:
        """The work that each key in a decision identifies."""
        return {reference.key: reference.work_uri for reference in self.reference_queue} | {
            build_reference_key(format_checksum_alias(checksum)): uri
            for checksum, uri in self.columns.papers_by_checksum.items()
        }

    @lazy_property
    def uris_by_title(self) -> dict[str, list[str]]:
        """The works and venues that have each title."""
        return _group_by_key((title, uri) for uri, title in self.titles.items())

    def is_work(self, uri: str) -> bool:
        """Return whether `uri` is a citing paper or a cited work."""
        return uri in self.paper_uris or uri in self.references_by_work

    def get_label(self, uri: str) -> str:
        """Return the title or name of `uri`; for an untitled work, the text of a reference."""
        if label := self.titles.get(uri) or self.names.get(uri):
            return label
        if references := self.references_by_work.get(uri):
            return min(references, key=lambda reference: reference.is_short_form).text
        return "Untitled paper" if uri in self.paper_uris else uri

    def list_works(self, uri: str) -> list[str]:
        """Return the works of the agent, venue, volume, event or series `uri`, most cited first."""
        if uri in self.names:
            return self.sort_by_citations(self.works_by_agent.get(uri, ()))
        venue_uris = self.venues_by_parent.get(uri) or [self.columns.venues_by_volume.get(uri, uri)]
        return self.sort_by_citations(
            chain.from_iterable(self.works_by_venue.get(venue, ()) for venue in venue_uris)
        )

    def count_citations(self, work_uris: Iterable[str]) -> int:
        """Return the total citation count of `work_uris`."""
        return sum(map(self.citation_counts.__getitem__, work_uris))

    def sort_by_citations(self, work_uris: Iterable[str]) -> list[str]:
        """Return `work_uris` by descending citation count, then by URI."""
        return sorted(sorted(work_uris), key=self.citation_counts.__getitem__, reverse=True)

    def sort_venues(self, uris: Iterable[str]) -> list[str]:
        """Return the venue or series `uris` by descending citation count, then by URI."""
        return sorted(sorted(uris), key=self.citations_by_venue.__getitem__, reverse=True)

    def search_resources(self, query: str, category: SearchCategory) -> list[str]:
        """Return the URIs in `category` that match `query`, or all of them if it is blank."""
        return self._search_indexes[category].search_uris(query)

    @property
    def is_searchable(self) -> bool:
        """Return whether a search would be answered without building an index."""
        return "_search_indexes" in vars(self)

    def _rank_agents(self) -> tuple[list[tuple[str, int]], list[tuple[str, int]]]:
        """Return the most cited authors and organisations, each with its citation count.

        An organisation counts as an author or an affiliation, and not as a publisher.
        """
        works, institutions = self.works, self.columns.institutions_by_paper
        cited_uris = self.citation_counts.elements()
        counts = Counter(chain.from_iterable(set(works[uri].author_uris) for uri in cited_uris))
        for uri in self.citation_counts.keys() & institutions.keys():
            new_uris = institutions[uri].difference(works[uri].author_uris)
            counts.update(dict.fromkeys(new_uris, self.citation_counts[uri]))
        organisation_counts = {
            uri: counts.pop(uri) for uri in self.columns.organisation_uris if uri in counts
        }
        return _select_top_items(counts), _select_top_items(organisation_counts)

    @lazy_property
    def _search_indexes(self) -> dict[SearchCategory, SearchIndex]:
        names, years, acronyms = self.names, self.years, self.columns.acronyms

        def describe_work(uri: str) -> str:
            work = self.works[uri]
            authors = [names.get(author_uri, "") for author_uri in work.author_uris]
            return " ".join([self.get_label(uri), *authors, years.get(uri, ""), work.identifiers])

        def describe_venue(uri: str) -> str:
            return f"{self.get_label(uri)} {years.get(uri, '')} {acronyms.get(uri, '')}"

        get_works = self.works_by_agent.get
        agent_uris = sorted(sorted(names), key=lambda uri: -len(get_works(uri, ())))
        organisation_uris = self.columns.organisation_uris
        return {
            "works": SearchIndex(self.work_uris, describe_work),
            "papers": SearchIndex(self.papers_by_title, describe_work),
            "people": SearchIndex(
                [uri for uri in agent_uris if uri not in organisation_uris], names.__getitem__
            ),
            "organisations": SearchIndex(
                [uri for uri in agent_uris if uri in organisation_uris], names.__getitem__
            ),
            "venues": SearchIndex(self.venue_uris, describe_venue),
            "series": SearchIndex(self.series_uris, describe_venue),
        }


def _group_by_key[Key, Value](pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    groups: defaultdict[Key, list[Value]] = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    groups.default_factory = None
    return groups


def _select_top_items(counts: dict[str, int]) -> list[tuple[str, int]]:
    min_count = min(nlargest(_RANKING_LENGTH, counts.values()), default=0)
    items = [item for item in counts.items() if item[1] >= min_count]
    return nsmallest(_RANKING_LENGTH, items, key=lambda item: (-item[1], item[0]))
