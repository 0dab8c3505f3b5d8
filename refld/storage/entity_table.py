"""The resolved entities of one type, by URI path."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import msgpack

from refld.storage.change_log import ChangeLog
from refld.storage.tables import LIST, Schema, encode_list, encode_record


def get_prefix_range(prefix: str) -> tuple[str, str]:
    """Return the bounds of the URI paths that start with `prefix`, for `>= ? AND < ?`."""
    return prefix, prefix + "~"


class EntityTable[Entity]:
    """Every write that changes a row is entered in `changes`."""

    def __init__(
        self, schema: Schema, name: str, entity_type: type[Entity], changes: ChangeLog
    ) -> None:
        self._schema, self._table, self._changes = schema, f"@{name}", changes
        self._decode = msgpack.Decoder(entity_type).decode
        schema.execute(
            f"CREATE TABLE IF NOT EXISTS {self._table} (path TEXT PRIMARY KEY, value BLOB) "
            "WITHOUT ROWID"
        )

    def __contains__(self, path: str) -> bool:
        return bool(self._schema.select_value(f"SELECT 1 FROM {self._table} WHERE path = ?", path))

    def iter_entities(self, prefix: str) -> Iterator[tuple[str, Entity]]:
        """Yield the rows whose path starts with `prefix`, in the order of their paths."""
        query = f"SELECT path, value FROM {self._table} WHERE path >= ? AND path < ? ORDER BY path"
        rows = self._schema.execute(query, *get_prefix_range(prefix))
        return ((path, self._decode(value)) for path, value in rows)

    def store_entities(self, entities: Mapping[str, Entity]) -> None:
        """Store those of `entities`, by path, that are new or changed."""
        query = f"SELECT path, value FROM {self._table} WHERE path IN {LIST}"
        old_values = dict(self._schema.execute(query, encode_list(entities)))
        rows = [
            (path, value)
            for path in sorted(entities)
            if (value := encode_record(entities[path])) != old_values.get(path)
        ]
        self._schema.execute_many(f"REPLACE INTO {self._table} VALUES (?, ?)", rows)
        self._changes.mark_paths(path for path, _ in rows)

    def delete_entities(self, paths: Iterable[str]) -> None:
        if paths := list(paths):
            query = f"DELETE FROM {self._table} WHERE path IN {LIST}"
            self._schema.execute(query, encode_list(paths))
            self._changes.mark_paths(paths)

    def clear(self) -> None:
        self._schema.execute(f"DELETE FROM {self._table}")
