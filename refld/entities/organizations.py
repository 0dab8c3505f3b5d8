"""The organisations of a dataset: publishers, corporate authors and authors' institutions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from refld.entities.publication_table import StoredWork
from refld.entities.variants import Member, VariantCluster, VariantMention, VariantResolver
from refld.matching.organization_names import (
    build_letter_key,
    build_name_keys,
    resolve_organizations,
)
from refld.records.works import Institution, Work
from refld.review import EntityDecisions, EntityName
from refld.storage.change_log import ChangeLog
from refld.storage.entity_table import EntityTable
from refld.storage.tables import Schema
from refld.text.folding import fold_to_alphanumeric
from refld.uris.allocator import UriAllocator
from refld.uris.rows import RelatedEntitiesRow
from refld.util.blocking_keys import KeyType, hash_key
from refld.util.hashing import compute_digest
from refld.util.union_find import group_indices

_INDEX_BIT_COUNT = 16  # a member's id is its work's id and its index in the work


class ResolvedOrganization(Struct, frozen=True, gc=False, array_like=True):
    name: str
    same_as: tuple[str, ...]


@lru_cache(maxsize=1 << 12)
def build_name_path(name: str) -> str:
    """Return the URI path that an organisation called `name` is first given."""
    return "organization/" + compute_digest(build_letter_key(name))


def build_occurrence_key(institution: Institution) -> str:
    """Return what identifies `institution` in its work, whether it is linked or not."""
    return build_name_path(institution.printed_name or institution.name)


def list_institutions(work: Work) -> dict[str, Institution]:
    """Return every organisation that `work` names, by its occurrence key."""
    institutions = [
        institution
        for author in work.authors
        for affiliation in author.affiliations
        for institution in affiliation.institutions
    ]
    institutions += [Institution(name.name) for name in work.contributors if name.name]
    institutions += [Institution(name) for name in (work.publisher, work.organization) if name]
    return {build_occurrence_key(each): each for each in reversed(institutions)}


class OrganizationResolver:
    """Clusters the organisations that works name, and keeps their URIs."""

    def __init__(self, schema: Schema, changes: ChangeLog, allocator: UriAllocator) -> None:
        self.entities = EntityTable(schema, "organization", ResolvedOrganization, changes)
        self.decisions = EntityDecisions("organization")
        self._variants = VariantResolver(
            schema, allocator, "organization", Institution, self.entities
        )

    def add_works(
        self, works: Iterable[StoredWork], history: Mapping[str, Mapping[str, RelatedEntitiesRow]]
    ) -> None:
        """Add the organisations of `works`. `history` has the earlier rows of each work's path."""
        self._variants.add_members(
            Member(
                member_id,
                Institution(institution.name, institution.uri),
                f"{row.value.sort_key} {key}",
                _list_claims(key, institution, history.get(row.path, {}).values()),
            )
            for row in works
            for member_id, (key, institution) in enumerate(
                list_institutions(row.value.work).items(), row.id << _INDEX_BIT_COUNT
            )
        )

    def remove_works(self, works: Iterable[StoredWork]) -> None:
        """Remove the organisations that `works` had when they were added."""
        self._variants.remove_member_ranges(
            range(row.id << _INDEX_BIT_COUNT, row.id + 1 << _INDEX_BIT_COUNT) for row in works
        )

    def clear(self) -> None:
        """Remove all organisations."""
        self._variants.clear()

    def resolve_pending(self) -> Iterator[list[int]]:
        """Update the organisations. Yield, in batches, the ids of the works that are affected."""
        for member_ids in self._variants.resolve_pending(self._build_keys, self._cluster_variants):
            yield [member_id >> _INDEX_BIT_COUNT for member_id in member_ids]

    def get_claims(self, works: Sequence[StoredWork]) -> list[dict[str, str]]:
        """Return, for each of `works`, the path that each of its occurrence keys claims."""
        occurrences = [
            list(enumerate(list_institutions(row.value.work), row.id << _INDEX_BIT_COUNT))
            for row in works
        ]
        claims = self._variants.get_claims(each[0] for row in occurrences for each in row)
        return [{key: claims[member_id] for member_id, key in row} for row in occurrences]

    def count_names(self, path: str) -> Counter[EntityName]:
        """Return the number of works under each name that identifies the node at `path`."""
        counts: Counter[EntityName] = Counter()
        for mention in self._variants.list_variants(path):
            counts[build_entity_name(mention.variant)] += mention.work_count
        return counts

    def _build_keys(self, variant: Institution) -> list[int]:
        texts = filter(None, (*build_name_keys(variant.name), variant.uri))
        keys = [hash_key(text, KeyType.CONNECTION) for text in texts]
        if self.decisions:
            keys += self.decisions.build_blocking_keys(build_entity_name(variant))
        return keys

    def _cluster_variants(
        self, mentions: list[VariantMention[Institution]], _blocks: list[list[int]]
    ) -> list[VariantCluster[ResolvedOrganization]]:
        variants = [mention.variant for mention in mentions]
        names, uris = [each.name for each in variants], [each.uri for each in variants]
        labels = resolve_organizations(names, uris).labels
        if self.decisions:
            labels = self.decisions.correct_labels(labels, list(map(build_entity_name, variants)))
        clusters = []
        for indices in group_indices(labels):
            entity = _build_organization([mentions[index] for index in indices])
            clusters.append(VariantCluster(indices, entity, build_letter_key(entity.name)))
        return clusters


def build_entity_name(variant: Institution) -> EntityName:
    """Return how a decision identifies `variant`."""
    return EntityName(variant.name if fold_to_alphanumeric(variant.name) else "unnamed")


def _list_claims(
    key: str, institution: Institution, old_rows: Iterable[RelatedEntitiesRow]
) -> list[str]:
    """Return the paths that the occurrence `key` had in `old_rows`.

    A migrated or recovered row has no keys, so there it claims the path of its own name.
    """
    claims = set()
    for row in old_rows:
        if key in row.organizations:
            claims.add(row.organizations[key])
        else:
            paths = {*row.others, *(path for _, path in row.people)}
            claims |= paths & {key, build_name_path(institution.name)}
    return sorted(claims)


def _build_organization(mentions: Sequence[VariantMention[Institution]]) -> ResolvedOrganization:
    """Return the organisation under its registry's name, or else its most frequent one."""
    linked_mentions = [mention for mention in mentions if mention.variant.uri]
    name_counts: Counter[str] = Counter()
    for mention in linked_mentions or mentions:
        name_counts[mention.variant.name] += mention.work_count
    name = max(name_counts, key=lambda name: ("." not in name, name_counts[name], len(name), name))
    uris = {mention.variant.uri or "" for mention in linked_mentions}
    return ResolvedOrganization(name, tuple(sorted(uris)))
