"""Tables that share a name prefix, and mappings that are backed by one table."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from typing import Any

from msgspec import json, msgpack

encode_record = msgpack.Encoder().encode
# The SQL for a list parameter: `WHERE id IN {LIST}` takes `encode_list(ids)`.
LIST = "(SELECT value FROM json_each(?))"
_PATH_BATCH_SIZE = 4_000


def encode_list(values: Iterable[int | str]) -> str:
    """Return `values` as the parameter of `LIST`, which has no limit on their number."""
    return json.encode(list(values)).decode()


class Schema:
    """The tables of one dataset or output. In SQL, "@" stands for their name prefix."""

    def __init__(self, connection: sqlite3.Connection, prefix: str = "") -> None:
        self._connection, self._prefix = connection, prefix

    def execute(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self._connection.execute(sql.replace("@", self._prefix), parameters)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql.replace("@", self._prefix), rows)

    def execute_script(self, script: str) -> None:
        """Run the statements of `script` inside the open transaction."""
        for statement in script.split(";"):
            self.execute(statement)

    def select_column(self, sql: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self.execute(sql, *parameters)]

    def select_value(self, sql: str, *parameters: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        row = self.execute(sql, *parameters).fetchone()
        return row[0] if row else None

    def has_rows(self, source: str) -> bool:
        """Return whether `source`, a table with an optional WHERE clause, has a row."""
        return bool(self.select_value(f"SELECT 1 FROM {source} LIMIT 1"))


class KeyValueTable[Value](MutableMapping[str, Value]):
    """A table as a mapping, in key order. Only one instance may write to it at a time."""

    def __init__(
        self,
        schema: Schema,
        name: str,
        encode: Callable[[Value], object],
        decode: Callable[[Any], Value],
    ) -> None:
        self._schema, self._table = schema, f"@{name}"
        self._encode, self._decode = encode, decode
        schema.execute(f"CREATE TABLE IF NOT EXISTS {self._table} (key TEXT PRIMARY KEY, value)")
        # A first run looks up each of millions of new URIs in tables that are still empty.
        self._may_have_rows = schema.has_rows(self._table)

    def __bool__(self) -> bool:
        return self._may_have_rows and self._schema.has_rows(self._table)

    def __len__(self) -> int:
        return int(self._schema.select_value(f"SELECT count(*) FROM {self._table}"))

    def __iter__(self) -> Iterator[str]:
        return iter(self._schema.select_column(f"SELECT key FROM {self._table} ORDER BY key"))

    def __contains__(self, key: object) -> bool:
        query = f"SELECT 1 FROM {self._table} WHERE key = ?"
        return self._may_have_rows and bool(self._schema.select_value(query, key))

    def __getitem__(self, key: str) -> Value:
        if self._may_have_rows:
            for (value,) in self._schema.execute(
                f"SELECT value FROM {self._table} WHERE key = ?", key
            ):
                return self._decode(value)
        raise KeyError(key)

    def __setitem__(self, key: str, value: Value) -> None:
        self.put_many([(key, value)])

    def __delitem__(self, key: str) -> None:
        if not self._schema.execute(f"DELETE FROM {self._table} WHERE key = ?", key).rowcount:
            raise KeyError(key)

    def iter_rows(self) -> Iterator[tuple[str, Value]]:
        """Stream all rows in key order. The table must not change meanwhile."""
        rows = self._schema.execute(f"SELECT key, value FROM {self._table} ORDER BY key")
        return ((key, self._decode(value)) for key, value in rows)

    def get_many(self, keys: Iterable[str]) -> dict[str, Value]:
        """Return the rows that exist among `keys`."""
        if not self._may_have_rows:
            return {}
        query = f"SELECT key, value FROM {self._table} WHERE key IN {LIST}"
        rows = self._schema.execute(query, encode_list(keys))
        return {key: self._decode(value) for key, value in rows}

    def select_keys(self, keys: Iterable[str]) -> list[str]:
        """Return those of `keys` that have a row."""
        query = f"SELECT key FROM {self._table} WHERE key IN {LIST}"
        return self._schema.select_column(query, encode_list(keys)) if self._may_have_rows else []

    def put_many(self, rows: Iterable[tuple[str, Value]]) -> None:
        if encoded_rows := [(key, self._encode(value)) for key, value in rows]:
            self._schema.execute_many(f"REPLACE INTO {self._table} VALUES (?, ?)", encoded_rows)
            self._may_have_rows = True

    def delete_many(self, keys: Iterable[str]) -> None:
        """Delete the rows that exist among `keys`."""
        if self._may_have_rows:
            query = f"DELETE FROM {self._table} WHERE key IN {LIST}"
            self._schema.execute(query, encode_list(keys))

    def replace_all(self, rows: Mapping[str, Value]) -> None:
        """Make the table equal to `rows`, writing only the difference."""
        unchanged_keys, stale_keys = set(), []
        for key, value in self._schema.execute(f"SELECT key, value FROM {self._table}"):
            if key in rows and self._encode(rows[key]) == value:
                unchanged_keys.add(key)
            else:
                stale_keys.append(key)
        self.delete_many(stale_keys)
        self.put_many(row for row in rows.items() if row[0] not in unchanged_keys)

    def clear(self) -> None:
        self._schema.execute(f"DELETE FROM {self._table}")
        self._may_have_rows = False


def open_record_table[Record](
    schema: Schema, name: str, record_type: type[Record]
) -> KeyValueTable[Record]:
    """Return the table `name`, whose values are instances of `record_type` in MessagePack."""
    return KeyValueTable(schema, name, encode_record, msgpack.Decoder(record_type).decode)


def open_scalar_table[Scalar: (str, bytes)](
    schema: Schema, name: str, scalar_type: type[Scalar]
) -> KeyValueTable[Scalar]:
    """Return the table `name`, whose values SQLite stores without conversion."""
    return KeyValueTable(schema, name, scalar_type, scalar_type)


class PathQueue:
    """A stored set of URI paths that a later step must process."""

    def __init__(self, schema: Schema, name: str) -> None:
        self._schema, self._table = schema, f"@{name}"
        schema.execute(
            f"CREATE TABLE IF NOT EXISTS {self._table} (path TEXT PRIMARY KEY) WITHOUT ROWID"
        )

    def add_paths(self, paths: Iterable[str]) -> None:
        query = f"INSERT OR IGNORE INTO {self._table} SELECT value FROM json_each(?)"
        self._schema.execute(query, encode_list(paths))

    def remove_paths(self, paths: Iterable[str]) -> None:
        if self._schema.has_rows(self._table):
            query = f"DELETE FROM {self._table} WHERE path IN {LIST}"
            self._schema.execute(query, encode_list(paths))

    def list_paths(self) -> list[str]:
        return self._schema.select_column(f"SELECT path FROM {self._table} ORDER BY path")

    def clear(self) -> None:
        self._schema.execute(f"DELETE FROM {self._table}")

    def drain_batches(self) -> Iterator[list[str]]:
        """Remove and yield the paths in sorted batches."""
        query = f"SELECT path FROM {self._table} ORDER BY path LIMIT ?"
        while paths := self._schema.select_column(query, _PATH_BATCH_SIZE):
            self.remove_paths(paths)
            yield paths
