"""Resolves entities whose unit of clustering is a variant: one spelling, which many works share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec import Struct, json, msgpack

from refld.storage.entity_table import EntityTable
from refld.storage.mention_batches import Assignment, MentionBatch, NewMention
from refld.storage.mention_table import BATCH_SIZE, MentionTable
from refld.storage.tables import LIST, Schema, encode_list, encode_record
from refld.uris.allocator import UriAllocator
from refld.util.blocking_keys import hash_bytes

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS $_member (
        id INTEGER PRIMARY KEY, variant_id INTEGER, sort_key TEXT, claims TEXT, path TEXT
    );
    CREATE INDEX IF NOT EXISTS $_member_variant ON $_member (variant_id);
    CREATE TABLE IF NOT EXISTS $_changed_variant (id INTEGER PRIMARY KEY, value BLOB)
"""


class Member[Variant](Struct, frozen=True, gc=False):
    """One occurrence of a variant in a work, with the URI paths that it had before."""

    id: int
    variant: Variant
    sort_key: str
    claims: Sequence[str]


class VariantMention[Variant](Struct, frozen=True, gc=False, array_like=True):
    """A variant, with the first sort key and the number of its members."""

    variant: Variant
    sort_key: str
    work_count: int


class VariantCluster[Entity](NamedTuple):
    """The variants at `indices` as one entity. A new URI path is derived from `seed`.

    A variant may be in one cluster of each `path_type`. None is the name of the resolver.
    """

    indices: Sequence[int]
    entity: Entity
    seed: str
    path_type: str | None = None


type ClusterFunction[Variant, Entity] = Callable[
    [list[VariantMention[Variant]], list[list[int]]], list[VariantCluster[Entity]]
]
"""Clusters the sorted mentions of a batch, given its blocks as indices."""
type LinkFunction[Entity] = Callable[[list[str]], list[Entity]]
"""Returns the entities of a batch's clusters, which refer to each other, given their paths."""


class VariantResolver[Variant, Entity]:
    """Keeps `entities`, whose paths start with `name`, equal to the clusters of its members."""

    def __init__(
        self,
        schema: Schema,
        allocator: UriAllocator,
        name: str,
        variant_type: type[Variant],
        entities: EntityTable[Entity],
    ) -> None:
        self._schema, self._allocator, self._name, self._entities = (
            schema,
            allocator,
            name,
            entities,
        )
        schema.execute_script(self._format_sql(_SCHEMA))
        mention_type: Any = VariantMention
        self._mentions: MentionTable[VariantMention[Variant]] = MentionTable(
            schema, f"{name}_variant", mention_type[variant_type]
        )
        self._decode_variant = msgpack.Decoder(variant_type).decode

    def add_members(self, members: Iterable[Member[Variant]]) -> None:
        """Add `members`, whose ids must be new."""
        variants, rows = {}, []
        for member in members:
            value = encode_record(member.variant)
            variants[variant_id := hash_bytes(value)] = value
            rows.append((member.id, variant_id, member.sort_key, " ".join(member.claims)))
        execute_many = self._schema.execute_many
        execute_many(self._format_sql("INSERT INTO $_member VALUES (?, ?, ?, ?, NULL)"), rows)
        execute_many(
            self._format_sql("REPLACE INTO $_changed_variant VALUES (?, ?)"), variants.items()
        )

    def remove_members(self, member_ids: Iterable[int]) -> None:
        """Remove those of `member_ids` that exist."""
        query = self._format_sql(f"DELETE FROM $_member WHERE id IN {LIST} RETURNING variant_id")
        variant_ids = set(self._schema.select_column(query, encode_list(member_ids)))
        mentions = self._mentions.get_values(variant_ids)
        self._schema.execute_many(
            self._format_sql("INSERT OR IGNORE INTO $_changed_variant VALUES (?, ?)"),
            [(key, encode_record(mention.variant)) for key, mention in mentions.items()],
        )
        self._entities.delete_entities(self._mentions.remove_mentions(list(mentions)))
        # A variant that no work has may come from a withheld paper.
        query = self._format_sql(
            f"DELETE FROM $_changed_variant WHERE id IN {LIST} AND NOT EXISTS "
            "(SELECT 1 FROM $_member WHERE variant_id = $_changed_variant.id)"
        )
        self._schema.execute(query, encode_list(variant_ids))

    def remove_member_ranges(self, ranges: Iterable[range]) -> None:
        """Remove the members whose ids lie in one of `ranges`."""
        query = self._format_sql(
            "SELECT m.id FROM json_each(?) AS j CROSS JOIN $_member AS m "
            "WHERE m.id >= j.value ->> 0 AND m.id < j.value ->> 1"
        )
        bounds = json.encode([(span.start, span.stop) for span in ranges]).decode()
        self.remove_members(self._schema.select_column(query, bounds))

    def clear(self) -> None:
        """Remove all members and entities."""
        script = self._format_sql("DELETE FROM $_member; DELETE FROM $_changed_variant")
        self._schema.execute_script(script)
        self._mentions.clear()
        self._entities.clear()

    def get_claims(self, member_ids: Iterable[int]) -> dict[int, str]:
        """Return the sorted, space-separated paths that each of `member_ids` claims."""
        query = self._format_sql(f"SELECT id, claims FROM $_member WHERE id IN {LIST}")
        return dict(self._schema.execute(query, encode_list(member_ids)))

    def list_variants(self, path: str) -> list[VariantMention[Variant]]:
        """Return the variants of the entity at `path`."""
        query = self._format_sql("SELECT id FROM $_variant_uri WHERE path = ?")
        return list(self._mentions.get_values(self._schema.select_column(query, path)).values())

    def resolve_pending(
        self,
        build_keys: Callable[[Variant], list[int]],
        cluster_variants: ClusterFunction[Variant, Entity],
        link_entities: LinkFunction[Entity] | None = None,
    ) -> Iterator[list[int]]:
        """Update the entities. Yield, in batches, the ids of the members whose entity changed.

        `build_keys` must give a common key to variants whose clusters may have the same seed.
        """
        self._count_changed_variants(build_keys)
        query = self._format_sql("""
            UPDATE $_member SET claims = j.value ->> 1, path = j.value ->> 2 FROM json_each(?) AS j
            WHERE variant_id = j.value ->> 0
                AND (claims != j.value ->> 1 OR $_member.path IS NOT j.value ->> 2)
            RETURNING id
        """)
        for batch in self._mentions.iter_batches():
            rows = self._resolve_batch(batch, cluster_variants, link_entities)
            results = [
                (
                    variant_id,
                    " ".join([row.claim for row in rows[variant_id]]),
                    " ".join([row.path or "" for row in rows[variant_id]]),
                )
                for variant_id in self._mentions.store_assignment_rows(batch, rows)
            ]
            yield self._schema.select_column(query, json.encode(results).decode())

    def _format_sql(self, sql: str) -> str:
        return sql.replace("$", f"@{self._name}")

    def _count_changed_variants(self, build_keys: Callable[[Variant], list[int]]) -> None:
        """Enter each variant that gained or lost a member again, with its members' votes."""
        execute, format_sql = self._schema.execute, self._format_sql
        variant_ids = self._schema.select_column(format_sql("SELECT id FROM $_changed_variant"))
        for batch_ids in batched(variant_ids, BATCH_SIZE, strict=False):
            ids = encode_list(batch_ids)
            self._entities.delete_entities(self._mentions.remove_mentions(batch_ids))
            groups = defaultdict(list)
            query = format_sql(
                "SELECT variant_id, claims, count(*), min(sort_key) FROM $_member "
                f"WHERE variant_id IN {LIST} GROUP BY variant_id, claims"
            )
            for variant_id, *group in execute(query, ids):
                groups[variant_id].append(group)
            rows = execute(format_sql(f"SELECT * FROM $_changed_variant WHERE id IN {LIST}"), ids)
            variants = {key: self._decode_variant(value) for key, value in rows}
            self._mentions.add_mentions(
                [
                    _build_mention(key, variant, build_keys(variant), groups[key])
                    for key, variant in variants.items()
                ]
            )
        execute(format_sql("DELETE FROM $_changed_variant"))

    def _resolve_batch(
        self,
        batch: MentionBatch,
        cluster_variants: ClusterFunction[Variant, Entity],
        link_entities: LinkFunction[Entity] | None,
    ) -> dict[int, list[Assignment]]:
        ids, mentions = self._mentions.load_sorted(batch, attrgetter("sort_key"))
        clusters = cluster_variants(mentions, batch.index_blocks(ids))
        id_lists = [[ids[index] for index in cluster.indices] for cluster in clusters]
        work_counts = {key: mention.work_count for key, mention in zip(ids, mentions, strict=True)}
        old_paths = self._mentions.select_abandoned_paths(batch)
        old_paths.update(row.claim for rows in batch.assignments.values() for row in rows)
        paths = [""] * len(clusters)
        assignments: dict[int, list[Assignment]] = {key: [] for key in ids}
        prefixes = [f"{cluster.path_type or self._name}/" for cluster in clusters]
        for prefix in sorted(set(prefixes)):
            positions = [position for position, each in enumerate(prefixes) if each == prefix]
            claims = batch.select_claims(prefix)
            new_paths = self._allocate_paths(
                prefix, claims, [(id_lists[each], clusters[each].seed) for each in positions]
            )
            for position, path in zip(positions, new_paths, strict=True):
                paths[position] = path
                next_claims = self._allocator.select_next_claims(claims, id_lists[position], path)
                for key, claim in zip(id_lists[position], next_claims, strict=True):
                    assignments[key].append(Assignment(claim, work_counts[key], path))
        self._entities.delete_entities(old_paths.difference(paths))
        entities = link_entities(paths) if link_entities else [each.entity for each in clusters]
        self._entities.store_entities(dict(zip(paths, entities, strict=True)))
        return assignments

    def _allocate_paths(
        self, prefix: str, batch: MentionBatch, clusters: Sequence[tuple[list[int], str]]
    ) -> list[str]:
        """Return a path for each of `clusters`, which are mention ids and a seed."""
        claims = batch.count_claims(mention_ids for mention_ids, _ in clusters)
        return self._allocator.allocate_paths(
            prefix,
            self._allocator.assign_claimed_paths(claims)[0],
            lambda index: clusters[index][1],
            self._mentions.select_claimed_paths,
        )


def _build_mention[Variant](
    variant_id: int, variant: Variant, keys: list[int], groups: Sequence[Sequence[Any]]
) -> NewMention[VariantMention[Variant]]:
    """`groups` hold the claims, the number and the first sort key of the variant's members."""
    claims: dict[str, int] = {}
    for paths, member_count, _ in groups:
        for path in paths.split():
            claims[path] = claims.get(path, 0) + member_count
    _, member_counts, sort_keys = zip(*groups, strict=True)
    mention = VariantMention(variant, min(sort_keys), sum(member_counts))
    return NewMention(variant_id, mention, keys, claims)
