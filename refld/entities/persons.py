"""The people of a dataset: their mentions in works, and the nodes that those resolve to."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from refld.entities.person_duplicates import DuplicateTable
from refld.entities.person_mentions import (
    INDEX_BIT_COUNT,
    OWN_CLAIM_WEIGHT,
    PersonMention,
    build_orcid_uri,
    build_person_mentions,
)
from refld.entities.publication_table import PublicationTable, ResolvedWork, StoredWork
from refld.entities.spellings import select_person_name
from refld.matching.person_blocking import MAX_NAME_BLOCK_SIZE, hash_name_key
from refld.matching.person_names import PersonName
from refld.records.works import AgentName
from refld.review.entity_decisions import EntityDecisions
from refld.storage.change_log import ChangeLog
from refld.storage.entity_table import EntityTable
from refld.storage.mention_batches import Assignment, MentionBatch
from refld.storage.mention_table import MentionTable
from refld.storage.tables import Schema
from refld.uris.allocator import UriAllocator
from refld.uris.rows import RelatedEntitiesRow


class ResolvedPerson(Struct, frozen=True, gc=False, array_like=True):
    name: AgentName
    same_as: tuple[str, ...]


class PersonResolver:
    """If `decisions` change, the works that they concern must be added again."""

    def __init__(
        self,
        schema: Schema,
        changes: ChangeLog,
        allocator: UriAllocator,
        publications: PublicationTable,
    ) -> None:
        self._mentions = MentionTable(schema, "person_mention", PersonMention, MAX_NAME_BLOCK_SIZE)
        self.entities = EntityTable(schema, "person", ResolvedPerson, changes)
        self.duplicates = DuplicateTable(schema)
        self.decisions = EntityDecisions("person")
        self._allocator, self._publications = allocator, publications

    def add_works(
        self, works: Iterable[StoredWork], history: Mapping[str, Mapping[str, RelatedEntitiesRow]]
    ) -> None:
        """Add the people of `works`, who claim their URIs in the `history` of each work's path."""
        self._mentions.add_mentions(
            [
                mention
                for row in works
                for mention in build_person_mentions(row, history.get(row.path, {}), self.decisions)
            ]
        )

    def remove_works(self, works: Iterable[StoredWork]) -> None:
        ranges = (range(row.id << INDEX_BIT_COUNT, row.id + 1 << INDEX_BIT_COUNT) for row in works)
        paths = self._mentions.remove_mentions(self._mentions.list_ids(ranges))
        self.entities.delete_entities(paths)
        self.duplicates.delete_pairs(paths)

    def clear(self) -> None:
        for table in (self._mentions, self.entities, self.duplicates):
            table.clear()

    def resolve_pending(self) -> Iterable[set[int]]:
        """Update the people. Yield, in batches, the ids of the works whose people changed."""
        for batch in self._mentions.iter_batches():
            yield {mention_id >> INDEX_BIT_COUNT for mention_id in self._resolve_batch(batch)}

    def get_claims(self, works: Sequence[StoredWork]) -> list[list[str | None]]:
        """Return the path that each contributor of `works` claims. An organisation has None."""
        ranges = [
            range(start := row.id << INDEX_BIT_COUNT, start + len(row.value.work.contributors))
            for row in works
        ]
        claims = self._mentions.get_claims(key for span in ranges for key in span)
        return [list(map(claims.get, span)) for span in ranges]

    def _resolve_batch(self, batch: MentionBatch) -> list[int]:
        from refld.entities.person_clustering import cluster_persons  # only RDF needs it

        ids, mentions = self._mentions.load_sorted(batch, attrgetter("sort_key"))
        clusters, near_matches = cluster_persons(
            mentions,
            batch.index_blocks(ids),
            self._load_works,
            self._select_oversized_keys,
            self.decisions,
        )
        members = [[ids[index] for index in indices] for indices in clusters]
        name_lists = [[mentions[index].name for index in indices] for indices in clusters]
        fullest = [
            mentions[indices[select_person_name(names)]]
            for indices, names in zip(clusters, name_lists, strict=True)
        ]
        claimed_paths, redirected_paths = self._allocator.assign_claimed_paths(
            batch.count_claims(members)
        )
        paths = self._allocator.allocate_paths(
            "person/",
            claimed_paths,
            lambda index: f"{fullest[index].work_path} {fullest[index].name.full_name}",
            self._mentions.select_claimed_paths,
        )
        persons, assignments = {}, {}
        for path, names, mention_ids, best, uris in zip(
            paths, name_lists, members, fullest, _collect_uris(mentions, clusters), strict=True
        ):
            name = self.decisions.correct_name(best.name, names)
            persons[path] = _build_person(name, names, uris)
            claims = self._allocator.select_next_claims(batch, mention_ids, path)
            for mention_id, claim in zip(mention_ids, claims, strict=True):
                assignments[mention_id] = Assignment(claim, OWN_CLAIM_WEIGHT, path)
        self.entities.delete_entities(
            {*redirected_paths, *self._mentions.select_abandoned_paths(batch)}
        )
        self.entities.store_entities(persons)
        self.duplicates.delete_pairs(
            {row.path for rows in batch.assignments.values() for row in rows if row.path}
        )
        paths_by_index = {indices[0]: path for indices, path in zip(clusters, paths, strict=True)}
        self.duplicates.store_pairs(
            (paths_by_index[first[0]], paths_by_index[second[0]], probability, features)
            for first, second, probability, features in near_matches
        )
        return self._mentions.store_assignments(batch, assignments)

    def _load_works(self, paths: Collection[str]) -> dict[str, ResolvedWork]:
        return {path: row.value for path, row in self._publications.get_many(paths).items()}

    def _select_oversized_keys(self, names: Iterable[PersonName]) -> set[str]:
        names_by_key = {name.key: name for name in names}
        keys = {hash_name_key(name): key for key, name in names_by_key.items()}
        return {keys[key] for key in self._mentions.select_oversized_keys(keys)}


def _build_person(
    name: AgentName, names: Sequence[AgentName], uris: tuple[str, ...]
) -> ResolvedPerson:
    """Return the person `name`, with the affiliations of all of `names`."""
    if name.orcid and build_orcid_uri(name.orcid) not in uris:
        name = replace(name, orcid=None)
    if len(names) > 1:
        affiliations = dict.fromkeys(value for each in names for value in each.affiliations)
        name = replace(name, affiliations=tuple(affiliations))
    return ResolvedPerson(name, uris)


def _collect_uris(
    mentions: Sequence[PersonMention], clusters: Sequence[Sequence[int]]
) -> list[tuple[str, ...]]:
    """Return the URIs of each cluster. One that two clusters have would make them one person."""
    holders = defaultdict(set)
    for position, indices in enumerate(clusters):
        for index in indices:
            for _, uri in mentions[index].identifiers:
                holders[uri].add(position)
    uris: list[tuple[str, ...]] = [()] * len(clusters)
    for uri in sorted(holders):
        if len(holders[uri]) == 1:
            uris[holders[uri].pop()] += (uri,)
    return uris
