"""How decisions name the people, organisations and venues of one snapshot."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from refld.entities.person_mentions import list_teams
from refld.records.dataset import Publication
from refld.review.decision_types import EntityName, EntityType
from refld.review.entity_decisions import build_person_name
from refld.web.graph_index import GraphIndex
from refld.web.state_copy import StateCopy

_MAX_CACHE_SIZE = 10_000


class EntityMention(NamedTuple):
    """A work of a person, or a spelling of a venue or an organisation."""

    id: str  # for a person, the URI of the work
    name: EntityName
    work_count: int = 1


class EntityNodes:
    """The mentions of each node. The RDF has only a node's best name, so they come from `state`."""

    def __init__(self, state: StateCopy, index: GraphIndex) -> None:
        self.state, self._index = state, index
        self._mentions: dict[str, list[EntityMention]] = {}

    def get_entity_type(self, uri: str) -> EntityType | None:
        """Return None if `uri` is not a node that can be merged or parted."""
        index = self._index
        if uri in index.names:
            return "organization" if uri in index.columns.organisation_uris else "person"
        path = uri.removeprefix(self.state.base_uri)
        return "venue" if uri in index.titles and path.startswith(("venue/", "series/")) else None

    def is_serial(self, uri: str) -> bool:
        """Return whether the venue `uri` is a journal or a series, and not a single volume."""
        path = uri.removeprefix(self.state.base_uri)
        with self.state.lock_tables() as tables:
            rows = tables.related.venues.entities.iter_entities(path)
            return path.startswith("series/") or any(row.venue_type == "journal" for _, row in rows)

    def list_mentions(self, uri: str) -> list[EntityMention]:
        """Return the mentions of the node `uri`, the most cited or frequent first."""
        with self.state.lock_tables():
            if len(self._mentions) > _MAX_CACHE_SIZE:
                self._mentions.clear()
            if uri not in self._mentions:
                is_person = self.get_entity_type(uri) == "person"
                mentions = self._iter_works(uri) if is_person else self._iter_spellings(uri)
                self._mentions[uri] = list(mentions)
            return self._mentions[uri]

    def load_publications(self, work_uris: Iterable[str]) -> dict[str, Publication]:
        """Return those of `work_uris` that are works, with the names that their references give."""
        state = self.state
        with state.lock_tables() as tables:
            rows = tables.publications.get_many(u.removeprefix(state.base_uri) for u in work_uris)
            publications = state.dataset.publications.build_publications(rows.values())
            return {publication.uri: publication for publication in publications}

    def _iter_works(self, person_uri: str) -> Iterator[EntityMention]:
        work_uris = self._index.list_works(person_uri)
        for each in map(self.load_publications(work_uris).__getitem__, work_uris):
            names = (name for team in list_teams(each.work) for name in team)
            uris = *each.author_uris, *each.editor_uris, *each.translator_uris
            for name, uri in zip(names, uris, strict=True):
                if uri == person_uri:
                    yield EntityMention(each.uri, build_person_name(name, each.work))

    def _iter_spellings(self, uri: str) -> Iterator[EntityMention]:
        path = uri.removeprefix(self.state.base_uri)
        counts: Counter[EntityName] = Counter()
        with self.state.lock_tables() as tables:
            if self.get_entity_type(uri) == "organization":
                counts = tables.related.organizations.count_names(path)
            else:
                is_series = self.is_serial(uri)
                for each in tables.related.venues.list_variants(path):
                    counts[each.variant.build_decision_name(is_series=is_series)] += each.work_count
        for name in sorted(counts, key=lambda name: (-counts[name], name.name, name.scope)):
            yield EntityMention(f"{name.name} {name.scope}".strip(), name, counts[name])
