"""Mentions of entities, indexed so that a change is resolved one connected component at a time.

Two mentions are connected if they share a blocking key or claim the same URI. A resolver whose
result for a mention depends only on its component gives the same result incrementally as in a
full rebuild, and needs memory for one batch of components.

The first mentions of a table also stay in memory. If that is all of them, they are resolved as one
batch, and the key index is left for the first change to build.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from msgspec import json, msgpack
from msgspec.structs import replace

from refld.storage.mention_batches import (
    Assignment,
    MentionBatch,
    NewMention,
    group_by_key,
    list_compared_blocks,
    split_components,
)
from refld.storage.tables import LIST, Schema, encode_list, encode_record
from refld.util.blocking_keys import KeyType, get_key_type

BATCH_SIZE = 4_000
_MAX_CACHED_BATCH_COUNT = 4
# A weak key that more mentions share, such as the title "Introduction", connects nothing.
MAX_WEAK_BLOCK_SIZE = 1_000

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS $ (id INTEGER PRIMARY KEY, keys TEXT, value BLOB);
    CREATE TABLE IF NOT EXISTS $_key (key INTEGER, id INTEGER, PRIMARY KEY (key, id)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS $_oversized_key (key INTEGER PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS $_uri (
        id INTEGER, claim TEXT, weight INTEGER, path TEXT, PRIMARY KEY (id, claim)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS $_claim ON $_uri (claim);
    CREATE TABLE IF NOT EXISTS $_pending (id INTEGER PRIMARY KEY, is_indexed INTEGER);
    CREATE TEMP TABLE IF NOT EXISTS $_queue (id INTEGER PRIMARY KEY)
"""
_KEYS_OF_MENTIONS = f"SELECT j.value FROM $ AS m, json_each(m.keys) AS j WHERE m.id IN {LIST}"
_decode_ids = json.Decoder(list[int]).decode


class MentionTable[Value]:
    """Adding or removing a mention makes its component pending until it is resolved again."""

    def __init__(
        self,
        schema: Schema,
        name: str,
        value_type: type[Value],
        max_weak_block_size: int = MAX_WEAK_BLOCK_SIZE,
    ) -> None:
        self._max_weak_block_size = min(max_weak_block_size, MAX_WEAK_BLOCK_SIZE)
        self._schema, self._table = schema, f"@{name}"
        self._decode = msgpack.Decoder(value_type).decode
        schema.execute_script(self._format_sql(_SCHEMA))
        # Every mention of the table, for as long as they are few and none has been resolved.
        self._cache: dict[int, NewMention[Value]] | None = None if self._has_rows("$") else {}

    def add_mentions(self, mentions: Sequence[NewMention[Value]]) -> None:
        if self._cache is not None:
            self._cache |= {each.id: each for each in mentions}
            if len(self._cache) > _MAX_CACHED_BATCH_COUNT * BATCH_SIZE:
                self._cache = None
        execute_many = self._schema.execute_many
        execute_many(
            self._format_sql("INSERT INTO $ VALUES (?, CAST(? AS TEXT), ?)"),
            [(each.id, json.encode(each.keys), encode_record(each.value)) for each in mentions],
        )
        execute_many(
            self._format_sql("INSERT INTO $_uri VALUES (?, ?, ?, NULL)"),
            [(m.id, *claim) for m in mentions if m.claims for claim in m.claims.items()],
        )
        self._schema.execute(
            self._format_sql("REPLACE INTO $_pending SELECT value, 0 FROM json_each(?)"),
            encode_list([each.id for each in mentions]),
        )

    def add_keys(self, mention_id: int, keys: Iterable[int]) -> None:
        """Give a pending mention more `keys`, which apply from the next `iter_batches` on."""
        query = self._format_sql("SELECT keys FROM $ WHERE id = ?")
        old_keys = _decode_ids(self._schema.select_value(query, mention_id))
        if new_keys := sorted(set(keys).difference(old_keys)):
            query = self._format_sql("UPDATE $ SET keys = ? WHERE id = ?")
            self._schema.execute(query, encode_list(old_keys + new_keys), mention_id)
            if self._cache:
                self._cache[mention_id] = replace(self._cache[mention_id], keys=old_keys + new_keys)
            self._schema.execute(
                self._format_sql("REPLACE INTO $_pending VALUES (?, 0)"), mention_id
            )

    def remove_mentions(self, mention_ids: Sequence[int]) -> set[str]:
        """Remove those of `mention_ids` that exist. Return the paths that they were assigned."""
        if not mention_ids or (
            self._cache is not None and self._cache.keys().isdisjoint(mention_ids)
        ):
            return set()
        execute, ids = self._schema.execute, encode_list(mention_ids)
        keys = self._schema.select_column(self._format_sql(_KEYS_OF_MENTIONS), ids)
        execute(
            self._format_sql(
                "DELETE FROM $_key WHERE (key, id) IN "
                f"(SELECT j.value, m.id FROM $ AS m, json_each(m.keys) AS j WHERE m.id IN {LIST})"
            ),
            ids,
        )
        assignments = list(chain(*self.get_assignments(mention_ids).values()))
        for table in ("$", "$_uri", "$_pending"):
            execute(self._format_sql(f"DELETE FROM {table} WHERE id IN {LIST}"), ids)
        self._cache = None if self._has_rows("$") else {}
        if not self._has_rows("$_key"):
            self._index_new_keys()
        blocks: dict[int, list[int]] = {key: [] for key in keys}
        blocks |= self._select_blocks("SELECT value FROM json_each(?)", encode_list(keys), 1)
        self._remove_oversized_blocks(blocks)
        claims = encode_list({each.claim for each in assignments} - {""})
        query = self._format_sql(f"SELECT id FROM $_uri WHERE claim IN {LIST}")
        self.mark_pending({*chain(*blocks.values()), *self._schema.select_column(query, claims)})
        return {each.path for each in assignments if each.path}

    def clear(self) -> None:
        for suffix in ("", "_key", "_oversized_key", "_uri", "_pending"):
            self._schema.execute(self._format_sql(f"DELETE FROM ${suffix}"))
        self._cache = {}

    def mark_pending(self, mention_ids: Iterable[int]) -> None:
        query = self._format_sql(
            "INSERT OR IGNORE INTO $_pending SELECT value, 1 FROM json_each(?)"
        )
        self._schema.execute(query, encode_list(mention_ids))

    def load_sorted(
        self, batch: MentionBatch, sort_key: Callable[[Value], Any]
    ) -> tuple[list[int], list[Value]]:
        """Return the ids and values of `batch`. `sort_key` must not depend on the ids."""
        values = self.get_values(batch.ids)
        sort_keys = dict(zip(values, map(sort_key, values.values()), strict=True))
        ids = sorted(values, key=sort_keys.__getitem__)
        return ids, list(map(values.__getitem__, ids))

    def list_ids(self, ranges: Iterable[range]) -> list[int]:
        """Return the ids of the mentions that lie in one of `ranges`."""
        if not self._has_rows("$"):
            return []
        query = self._format_sql("SELECT id FROM $ WHERE id >= ? AND id < ?")
        select = self._schema.select_column
        return [each for span in ranges for each in select(query, span.start, span.stop)]

    def get_values(self, mention_ids: Iterable[int]) -> dict[int, Value]:
        """Return the values of those of `mention_ids` that exist, in the order of their ids."""
        if (cache := self._cache) is not None:
            return {key: cache[key].value for key in sorted(mention_ids) if key in cache}
        query = self._format_sql(f"SELECT id, value FROM $ WHERE id IN {LIST}")
        rows, decode = self._schema.execute(query, encode_list(mention_ids)), self._decode
        return {mention_id: decode(value) for mention_id, value in rows}

    def get_assignments(self, mention_ids: Iterable[int]) -> dict[int, list[Assignment]]:
        """Return the rows of those of `mention_ids` that have claims."""
        assignments: dict[int, list[Assignment]] = {}
        if not self._has_rows("$_uri"):
            return assignments
        query = self._format_sql(f"SELECT id, claim, weight, path FROM $_uri WHERE id IN {LIST}")
        for mention_id, claim, weight, path in self._schema.execute(
            query, encode_list(mention_ids)
        ):
            assignments.setdefault(mention_id, []).append(Assignment(claim, weight, path))
        return assignments

    def get_claims(self, mention_ids: Iterable[int]) -> dict[int, str]:
        """Return the one claim of each of the resolved `mention_ids`."""
        query = self._format_sql(f"SELECT id, claim FROM $_uri WHERE id IN {LIST}")
        return dict(self._schema.execute(query, encode_list(mention_ids)))

    def select_claimed_paths(self, paths: Iterable[str]) -> set[str]:
        """Return those of `paths` that some mention claims."""
        if not self._has_rows("$_uri"):
            return set()
        query = self._format_sql(f"SELECT DISTINCT claim FROM $_uri WHERE claim IN {LIST}")
        return set(self._schema.select_column(query, encode_list(paths)))

    def select_oversized_keys(self, keys: Iterable[int]) -> set[int]:
        """Return those of `keys`, of the current batch, that are weak and too frequent."""
        known_keys = self._schema.select_column(self._format_sql("SELECT * FROM $_oversized_key"))
        return set(known_keys).intersection(keys)

    def select_abandoned_paths(self, batch: MentionBatch) -> set[str]:
        """Return the paths that `batch` was last resolved to, and that no mention claims."""
        rows = list(chain(*batch.assignments.values()))
        paths = {row.path for row in rows if row.path}.difference(row.claim for row in rows)
        return paths - self.select_claimed_paths(paths)

    def store_assignments(
        self, batch: MentionBatch, assignments: Mapping[int, Assignment]
    ) -> list[int]:
        """Store the result for each mention of `batch`. Return the ids whose result changed."""
        return self.store_assignment_rows(batch, {key: [assignments[key]] for key in batch.ids})

    def store_assignment_rows(
        self, batch: MentionBatch, assignments: Mapping[int, list[Assignment]]
    ) -> list[int]:
        """As `store_assignments`, for mentions that are in several entities, sorted by claim."""
        old = batch.assignments
        changed_ids = [key for key in batch.ids if old.get(key) != assignments[key]]
        self._schema.execute(
            self._format_sql(f"DELETE FROM $_uri WHERE id IN {LIST}"),
            encode_list([key for key in changed_ids if key in old]),
        )
        self._schema.execute_many(
            self._format_sql("INSERT INTO $_uri VALUES (?, ?, ?, ?)"),
            [
                (key, row.claim, row.weight, row.path)
                for key in changed_ids
                for row in assignments[key]
            ],
        )
        return changed_ids

    def iter_batches(self, *, keep_pending: bool = False) -> Iterator[MentionBatch]:
        """Yield the components that have a pending mention, each once."""
        if self._cache is None:
            yield from self._iter_stored_batches(keep_pending)
        elif self._cache:
            ids, blocks = sorted(self._cache), group_by_key(self._cache.values())
            self._remove_oversized_blocks(blocks)
            yield MentionBatch(ids, list_compared_blocks(blocks), self.get_assignments(ids))
        if not keep_pending:
            self._schema.execute(self._format_sql("DELETE FROM $_pending"))
            self._cache = None if self._has_rows("$") else {}

    def _iter_stored_batches(self, keep_pending: bool) -> Iterator[MentionBatch]:
        self._index_new_keys()
        self._schema.execute_script(
            self._format_sql("DELETE FROM $_queue; INSERT INTO $_queue SELECT id FROM $_pending")
        )
        query = self._format_sql("SELECT id FROM $_queue LIMIT ?")
        while seed_ids := self._schema.select_column(query, BATCH_SIZE):
            ids, blocks, claim_groups = self._collect_components(seed_ids)
            self._schema.execute(
                self._format_sql(f"DELETE FROM $_queue WHERE id IN {LIST}"), encode_list(ids)
            )
            if keep_pending:
                self.mark_pending(ids)
            batches = split_components(sorted(ids), blocks, claim_groups, BATCH_SIZE)
            for batch_ids, batch_blocks in batches:
                yield MentionBatch(batch_ids, batch_blocks, self.get_assignments(batch_ids))

    def _has_rows(self, table: str) -> bool:
        return self._schema.has_rows(self._format_sql(table))

    def _format_sql(self, sql: str) -> str:
        return sql.replace("$", self._table)

    def _index_new_keys(self) -> None:
        """Insert in key order: random inserts into an index larger than the cache are slow."""
        new_ids = "SELECT id FROM $_pending WHERE NOT is_indexed"
        # An index that is not empty has the keys of all other mentions.
        condition = f"WHERE m.id IN ({new_ids})" if self._has_rows("$_key") else ""
        self._schema.execute_script(
            self._format_sql(f"""
                INSERT OR IGNORE INTO $_key
                SELECT j.value, m.id FROM $ AS m, json_each(m.keys) AS j {condition} ORDER BY 1, 2;
                UPDATE $_pending SET is_indexed = 1 WHERE NOT is_indexed
            """)
        )

    def _collect_components(
        self, seed_ids: list[int]
    ) -> tuple[set[int], dict[int, list[int]], list[list[int]]]:
        """Search breadth-first. Return the ids, and their groups by key and by claim."""
        ids, frontier = set(seed_ids), seed_ids
        blocks: dict[int, list[int]] = {}
        claim_groups: dict[str, list[int]] = {}
        claim_query = self._format_sql(f"""
            SELECT claim, json_group_array(id) FROM $_uri
            WHERE claim IN (SELECT claim FROM $_uri WHERE id IN {LIST} AND claim != '')
            GROUP BY claim HAVING count(*) > 1
        """)
        while frontier:
            parameter = encode_list(frontier)
            new_blocks = self._select_blocks(_KEYS_OF_MENTIONS, parameter, 2)
            self._remove_oversized_blocks(new_blocks)
            rows = self._schema.execute(claim_query, parameter)
            new_groups = {claim: _decode_ids(members) for claim, members in rows}
            blocks |= new_blocks
            claim_groups |= new_groups
            frontier = list(set(chain(*new_blocks.values(), *new_groups.values())) - ids)
            ids.update(frontier)
        return ids, blocks, list(claim_groups.values())

    def _select_blocks(self, key_query: str, parameter: str, min_size: int) -> dict[int, list[int]]:
        """Return the ids that have each key of `key_query`, if there are `min_size` of them."""
        query = self._format_sql(f"""
            SELECT key, json_group_array(id) FROM $_key WHERE key IN ({key_query})
            GROUP BY key HAVING count(*) >= ?
        """)
        rows = self._schema.execute(query, parameter, min_size)
        return {key: _decode_ids(members) for key, members in rows}

    def _remove_oversized_blocks(self, blocks: dict[int, list[int]]) -> None:
        """Delete the weak keys with too many ids from `blocks`, and record which those are."""
        oversized_keys = {
            key
            for key, members in blocks.items()
            if len(members) > self._max_weak_block_size and get_key_type(key) == KeyType.WEAK
        }
        known_keys = set(
            self._schema.select_column(self._format_sql("SELECT * FROM $_oversized_key"))
        )
        for key in oversized_keys - known_keys:
            # The block stops connecting its members, which may have been resolved with it.
            self._schema.execute(self._format_sql("INSERT INTO $_oversized_key VALUES (?)"), key)
            query = self._format_sql("INSERT OR IGNORE INTO $_queue SELECT value FROM json_each(?)")
            self._schema.execute(query, encode_list(blocks[key]))
            self.mark_pending(blocks[key])
        for key in (known_keys & blocks.keys()) - oversized_keys:
            self._schema.execute(self._format_sql("DELETE FROM $_oversized_key WHERE key = ?"), key)
        for key in oversized_keys:
            del blocks[key]
