"""The tables that remember a dataset's URIs from run to run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import batched
from typing import Any

from msgspec.structs import replace

from refld.records.works import Work
from refld.storage.tables import (
    LIST,
    KeyValueTable,
    Schema,
    encode_list,
    encode_record,
    open_record_table,
    open_scalar_table,
)
from refld.uris.rows import (
    HistoryChunk,
    LinksRow,
    PaperRow,
    RelatedEntitiesRow,
    WorkRow,
    decode_reference_rows,
)

_CHUNK_SIZE = 1_000


class UriRegistry:
    """The history of one dataset. Unlike its other tables, it cannot be rebuilt from the inputs.

    `get_published_work` returns the work that a path describes in the graph, if any.
    """

    def __init__(self, schema: Schema, get_published_work: Callable[[str], Work | None]) -> None:
        self._schema, self._get_published_work = schema, get_published_work
        self.papers = open_record_table(schema, "paper_history", PaperRow)
        self.works = open_record_table(schema, "work_history", WorkRow)  # not in the graph
        self.related = open_record_table(schema, "related_history", RelatedEntitiesRow)
        self.links = open_record_table(schema, "link_history", LinksRow)
        # The suffixes of the in-text citation nodes of each reference.
        self.mentions = open_record_table(schema, "in_text_history", list[str])
        self.successors = open_scalar_table(schema, "successor", str)
        # To the work that a path was part of, or to itself if it stays in the graph permanently.
        self.deprecated = open_scalar_table(schema, "deprecated", str)
        schema.execute(
            "CREATE TABLE IF NOT EXISTS @paper_history_key "
            "(key TEXT, path TEXT, PRIMARY KEY (key, path)) WITHOUT ROWID"
        )

    def get_work_row(self, path: str) -> WorkRow | None:
        """Return what `path` describes now, or else what it last described."""
        work = self._get_published_work(path)
        return WorkRow(work) if work else self.works.get(path)

    def store_paper(self, path: str, row: PaperRow) -> None:
        """Replace the paper row at `path` with `row`, and index its digests."""
        self.delete_paper(path)
        self.papers[path] = row
        query = "INSERT OR IGNORE INTO @paper_history_key SELECT value, ? FROM json_each(?)"
        self._schema.execute(query, path, _encode_paper_keys(row))

    def delete_paper(self, path: str) -> None:
        """Delete the paper row at `path` and its index entries, if it exists."""
        if row := self.papers.pop(path, None):
            query = f"DELETE FROM @paper_history_key WHERE path = ? AND key IN {LIST}"
            self._schema.execute(query, path, _encode_paper_keys(row))

    def find_papers(self, keys: Iterable[str]) -> dict[str, list[str]]:
        """Return the sorted paths of the paper rows that hold each of the digests `keys`."""
        paths_by_key = defaultdict(list)
        query = f"SELECT key, path FROM @paper_history_key WHERE key IN {LIST} ORDER BY key, path"
        for key, path in self._schema.execute(query, encode_list(keys)):
            paths_by_key[key].append(path)
        return dict(paths_by_key)

    def import_chunk(self, chunk: HistoryChunk) -> None:
        """Add the rows of `chunk` whose paths have none yet, and the references likewise."""
        for path, row in chunk.papers.items():
            if not (known_row := self.papers.get(path)):
                self.store_paper(path, row)
            elif chunk.has_reference_paths:
                references = {old.path: old for old in decode_reference_rows(known_row.references)}
                for reference in decode_reference_rows(row.references):
                    references.setdefault(reference.path, reference)
                encoded = encode_record(list(references.values()))
                self.papers[path] = replace(known_row, references=encoded)
        for name, table in self._get_tables().items():
            rows = getattr(chunk, name)
            if name != "papers":
                known_paths = table.get_many(rows).keys()
                table.put_many(row for row in rows.items() if row[0] not in known_paths)

    def iter_chunks(self) -> Iterator[HistoryChunk]:
        """Yield all rows. The works that are in the graph are not among them."""
        for name, table in self._get_tables().items():
            for rows in batched(table.iter_rows(), _CHUNK_SIZE, strict=False):
                fields: dict[str, Any] = {name: dict(rows)}
                yield HistoryChunk(**fields)

    def _get_tables(self) -> dict[str, KeyValueTable[Any]]:
        names = "papers", "works", "related", "links", "mentions", "successors", "deprecated"
        return {name: getattr(self, name) for name in names}


def _encode_paper_keys(row: PaperRow) -> str:
    return encode_list(filter(None, (*row.checksums, *row.handles, *row.hints, row.content_digest)))
