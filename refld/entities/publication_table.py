"""The works that are in the graph, citing and cited."""

from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter

from msgspec import Struct, msgpack

from refld.records.links import LinkResult
from refld.records.works import Work
from refld.storage.change_log import ChangeLog
from refld.storage.entity_table import get_prefix_range
from refld.storage.tables import LIST, Schema, encode_list, encode_record

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS @publication (
        id INTEGER PRIMARY KEY, path TEXT UNIQUE, is_paper INTEGER, has_links INTEGER, value BLOB
    );
    CREATE INDEX IF NOT EXISTS @linked_publication ON @publication (path) WHERE has_links
"""


class ResolvedWork(Struct, frozen=True, gc=False, array_like=True):
    """One work, with the best values of all the mentions of it."""

    work: Work
    sort_key: str  # that of its first mention
    is_paper: bool = False
    same_as: tuple[str, ...] = ()
    links: tuple[LinkResult, ...] = ()
    self_citations: tuple[str, ...] = ()  # the marks of `entities/self_citations.py`


class StoredWork(Struct, frozen=True, gc=False):
    id: int  # the same for as long as its path is in the graph
    path: str
    value: ResolvedWork


_decode_work = msgpack.Decoder(ResolvedWork).decode


class PublicationTable:
    """Every write is entered in `changes`."""

    def __init__(self, schema: Schema, changes: ChangeLog) -> None:
        self._schema, self._changes = schema, changes
        schema.execute_script(_SCHEMA)
        # The last batch that was stored. People, venues and the export read it again.
        self._recent_works: dict[str, ResolvedWork] = {}

    def __len__(self) -> int:
        return int(self._schema.select_value("SELECT count(*) FROM @publication"))

    def __contains__(self, path: str) -> bool:
        return bool(self._schema.select_value("SELECT 1 FROM @publication WHERE path = ?", path))

    def get_work(self, path: str) -> Work | None:
        value = self._schema.select_value("SELECT value FROM @publication WHERE path = ?", path)
        return _decode_work(value).work if value else None

    def get_many(self, paths: Iterable[str], *, linked_only: bool = False) -> dict[str, StoredWork]:
        """Return the rows that exist among `paths`."""
        clause = "INDEXED BY @linked_publication WHERE has_links" if linked_only else "WHERE true"
        if not self._schema.has_rows(f"@publication {clause}"):
            return {}
        rows = self._select_works(f"{clause} AND path IN {LIST}", encode_list(paths))
        return {row.path: row for row in rows}

    def get_by_ids(self, publication_ids: Iterable[int]) -> list[StoredWork]:
        return list(self._select_works(f"WHERE id IN {LIST}", encode_list(publication_ids)))

    def iter_by_path(self, prefix: str, *, cited_only: bool = False) -> Iterator[StoredWork]:
        """Yield the rows whose path starts with `prefix`, in the order of their paths."""
        condition = "AND NOT is_paper" if cited_only else ""
        clause = f"WHERE path >= ? AND path < ? {condition} ORDER BY path"
        return self._select_works(clause, *get_prefix_range(prefix))

    def iter_paths(self) -> Iterator[str]:
        rows = self._schema.execute("SELECT path FROM @publication ORDER BY path")
        return (path for (path,) in rows)

    def iter_linked(self) -> Iterator[StoredWork]:
        return self._select_works("WHERE has_links ORDER BY path")

    def store_works(self, works: Mapping[str, ResolvedWork]) -> None:
        rows = [
            (path, int(row.is_paper), int(bool(row.links)), encode_record(row))
            for path, row in works.items()
        ]
        rows.sort(key=itemgetter(0))  # the order of the index, and that in which exports read
        self._schema.execute_many(
            "INSERT INTO @publication VALUES (NULL, ?, ?, ?, ?) ON CONFLICT (path) DO UPDATE SET "
            "is_paper = excluded.is_paper, has_links = excluded.has_links, value = excluded.value",
            rows,
        )
        self._recent_works = dict(works)
        self._changes.mark_paths(works)

    def delete_works(self, paths: Iterable[str]) -> None:
        paths = list(paths)
        self._schema.execute(f"DELETE FROM @publication WHERE path IN {LIST}", encode_list(paths))
        self._changes.mark_paths(paths)

    def _select_works(self, clause: str, *parameters: object) -> Iterator[StoredWork]:
        rows = self._schema.execute(
            f"SELECT id, path, value FROM @publication {clause}", *parameters
        )
        return (
            StoredWork(key, path, self._recent_works.get(path) or _decode_work(value))
            for key, path, value in rows
        )
