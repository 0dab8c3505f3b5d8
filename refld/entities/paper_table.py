"""The input documents of a dataset, and which of them are nodes of its graph."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct, msgpack
from msgspec.structs import replace
from xxhash import xxh3_128_hexdigest

from refld.entities.duplicates import build_paper_keys, merge_duplicates
from refld.records.papers import Paper
from refld.records.references import Reference
from refld.storage.entity_table import get_prefix_range
from refld.storage.mention_batches import NewMention
from refld.storage.mention_table import MentionTable
from refld.storage.tables import LIST, Schema, encode_list, encode_record
from refld.uris.history import PaperHistory
from refld.util.hashing import compute_record_digest
from refld.util.union_find import UnionFind, group_indices

_READ_STATUSES = ("ok", "no-references", "stale")
_REFERENCE_CACHE_SIZE = 200  # papers
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS @paper (
        id INTEGER PRIMARY KEY, input_digest TEXT, content_digest TEXT, sort_key TEXT,
        entry BLOB, is_published INTEGER, duplicate_of INTEGER, path TEXT,
        volume_key TEXT, first_page INTEGER
    );
    CREATE INDEX IF NOT EXISTS @paper_volume ON @paper (volume_key, first_page)
        WHERE volume_key IS NOT NULL;
    CREATE INDEX IF NOT EXISTS @paper_path ON @paper (path);
    CREATE TABLE IF NOT EXISTS @paper_references (id INTEGER PRIMARY KEY, value BLOB);
    CREATE TABLE IF NOT EXISTS @paper_uris (id INTEGER PRIMARY KEY, value BLOB);
    CREATE TEMP TABLE IF NOT EXISTS @entering_history (id INTEGER PRIMARY KEY, value BLOB)
"""

type PaperLoaders = Mapping[str, Callable[[], Paper]]
"""A function that loads each input document, under a digest of all that determines its result."""


class PaperEntry(Struct, frozen=True, gc=False, array_like=True):
    """A paper without its references."""

    head: Paper
    checksums: list[str]  # of its file, and of its duplicates
    reference_count: int
    references_digest: str


class StoredPaper(NamedTuple):
    id: int
    entry: PaperEntry
    path: str | None  # None if it is not a node of the graph, or has not been resolved yet
    duplicate_of: int | None


class ReferencePaths(Struct, frozen=True, array_like=True):
    """The URI path of each reference and of its work. None for a string that was not parsed."""

    references: list[str | None]
    cited: list[str | None]


class PaperTurnover(NamedTuple):
    departed: dict[int, str | None]  # the former path of each paper that left or changed
    entering_ids: list[int]


_decode_entry = msgpack.Decoder(PaperEntry).decode
_decode_references = msgpack.Decoder(tuple[Reference, ...]).decode
_decode_history = msgpack.Decoder(PaperHistory).decode
_decode_paths = msgpack.Decoder(ReferencePaths).decode


def _separate_contributions(paper: Paper) -> tuple[Paper, ...]:
    return replace(paper, contributions=()), *paper.contributions


def _build_volume_key(paper: Paper) -> str | None:
    """Return the value that a volume shares with its contributions, and None for other papers."""
    return f"{paper.checksum} {paper.file}" if paper.is_volume or paper.file_pages else None


class PaperTable:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        schema.execute_script(_SCHEMA)
        self._candidates = MentionTable(schema, "paper_candidate", PaperEntry)
        self._unread_references: dict[int, tuple[Reference, ...]] = {}
        self.get_references = lru_cache(_REFERENCE_CACHE_SIZE)(self._load_references)

    def synchronise_papers(
        self, loaders: PaperLoaders, compute_signature: Callable[[Paper], object]
    ) -> PaperTurnover:
        """Make the table hold exactly the papers of `loaders`, and find their duplicates.

        A paper counts as changed if its content or its `compute_signature` does.
        """
        self.get_references.cache_clear()  # ids are reused
        self._unread_references.clear()
        outgoing_ids: dict[str, list[int]] = {}
        known_digests = set()
        query = "SELECT id, input_digest, content_digest FROM @paper"
        for paper_id, input_digest, content_digest in self._schema.execute(query):
            if input_digest in loaders:
                known_digests.add(input_digest)
            else:
                outgoing_ids.setdefault(content_digest, []).append(paper_id)
        new_papers = (
            (digest, paper)
            for digest in loaders
            if digest not in known_digests
            for paper in _separate_contributions(loaders[digest]())
        )
        for input_digest, paper in new_papers:
            references = encode_record(paper.references)
            checksums = [paper.content_id] if paper.content_id else []
            head = replace(paper, references=())
            entry = PaperEntry(
                head, checksums, len(paper.references), xxh3_128_hexdigest(references)
            )
            content_digest = compute_record_digest(entry, compute_signature(paper))
            if outgoing_ids.get(content_digest):
                query = "UPDATE @paper SET input_digest = ? WHERE id = ?"
                self._schema.execute(query, input_digest, outgoing_ids[content_digest].pop())
            else:
                paper_id = self._insert_paper(entry, references, input_digest, content_digest)
                if len(self._unread_references) < _REFERENCE_CACHE_SIZE:
                    self._unread_references[paper_id] = paper.references
        departed = self.remove_papers([key for ids in outgoing_ids.values() for key in ids])
        changes = self._resolve_duplicates()
        return PaperTurnover(departed | changes.departed, changes.entering_ids)

    def remove_papers(self, paper_ids: Sequence[int]) -> dict[int, str | None]:
        """Delete `paper_ids`. Return the path of each that was a node of the graph."""
        ids = encode_list(paper_ids)
        query = f"SELECT id, path FROM @paper WHERE id IN {LIST} AND is_published"
        departed = dict(self._schema.execute(query, ids))
        for table in ("@paper", "@paper_references", "@paper_uris"):
            self._schema.execute(f"DELETE FROM {table} WHERE id IN {LIST}", ids)
        self._candidates.remove_mentions(paper_ids)
        return departed

    def clear(self) -> None:
        for table in ("@paper", "@paper_references", "@paper_uris"):
            self._schema.execute(f"DELETE FROM {table}")
        self._candidates.clear()

    def store_paths(self, paper_id: int, path: str, reference_paths: ReferencePaths) -> None:
        self._schema.execute("UPDATE @paper SET path = ? WHERE id = ?", path, paper_id)
        query = "REPLACE INTO @paper_uris VALUES (?, ?)"
        self._schema.execute(query, paper_id, encode_record(reference_paths))

    def store_history(self, paper_id: int, history: PaperHistory) -> None:
        """Keep `history` until `pop_history`. The works that it was matched with may change."""
        query = "REPLACE INTO @entering_history VALUES (?, ?)"
        self._schema.execute(query, paper_id, encode_record(history))

    def pop_history(self, paper_id: int) -> PaperHistory:
        query = "DELETE FROM @entering_history WHERE id = ? RETURNING value"
        return _decode_history(self._schema.select_column(query, paper_id)[0])

    def get_reference_paths(self, paper_id: int) -> ReferencePaths:
        query = "SELECT value FROM @paper_uris WHERE id = ?"
        return _decode_paths(self._schema.select_value(query, paper_id))

    def list_paths(self) -> list[str]:
        return self._schema.select_column("SELECT path FROM @paper WHERE path IS NOT NULL")

    def list_published_ids(self) -> list[int]:
        return self._schema.select_column("SELECT id FROM @paper WHERE is_published")

    def get_sorted(self, paper_ids: Iterable[int]) -> list[StoredPaper]:
        """Return `paper_ids` in the order of their content."""
        rows = self._select_papers(f"WHERE id IN {LIST}", encode_list(paper_ids))
        return sorted(rows, key=attrgetter("entry.head.content_order"))

    def get_paper(self, paper_id: int) -> StoredPaper:
        return next(self._select_papers("WHERE id = ?", paper_id))

    def find_volume(self, paper: Paper) -> StoredPaper | None:
        """Return the node of the graph that `paper` is a contribution to, if it is one."""
        if not paper.file_pages:
            return None
        clause = "WHERE volume_key = ? AND first_page = 0 ORDER BY content_digest"
        volume = next(self._select_papers(clause, _build_volume_key(paper)), None)
        return self.get_paper(volume.duplicate_of) if volume and volume.duplicate_of else volume

    def list_contributions(self, paper: Paper) -> list[StoredPaper]:
        """Return the contributions of `paper` in page order, or [] if it is not a volume."""
        if not paper.is_volume:
            return []
        clause = "WHERE volume_key = ? AND first_page > 0 ORDER BY first_page, content_digest"
        return list(self._select_papers(clause, _build_volume_key(paper)))

    def iter_duplicates(self) -> Iterator[StoredPaper]:
        return self._select_papers("WHERE duplicate_of IS NOT NULL")

    def iter_by_file(self) -> Iterator[StoredPaper]:
        return self._select_papers("ORDER BY sort_key, volume_key, first_page, content_digest")

    def iter_by_path(self, prefix: str) -> Iterator[StoredPaper]:
        """Yield the nodes of the graph whose path starts with `prefix`."""
        return self._select_papers(
            "WHERE path >= ? AND path < ? ORDER BY path", *get_prefix_range(prefix)
        )

    def _select_papers(self, clause: str, *parameters: object) -> Iterator[StoredPaper]:
        query = f"SELECT id, entry, path, duplicate_of FROM @paper {clause}"
        for paper_id, entry, path, duplicate_of in self._schema.execute(query, *parameters):
            yield StoredPaper(paper_id, _decode_entry(entry), path, duplicate_of)

    def _load_references(self, paper_id: int) -> tuple[Reference, ...]:
        if (references := self._unread_references.pop(paper_id, None)) is not None:
            return references
        query = "SELECT value FROM @paper_references WHERE id = ?"
        return _decode_references(self._schema.select_value(query, paper_id))

    def _insert_paper(
        self, entry: PaperEntry, references: bytes, input_digest: str, content_digest: str
    ) -> int:
        head = entry.head
        row = input_digest, content_digest, head.sort_key or head.file, encode_record(entry)
        query = "INSERT INTO @paper VALUES (NULL, ?, ?, ?, ?, 0, NULL, NULL, ?, ?)"
        location = _build_volume_key(head), head.file_pages[0] if head.file_pages else 0
        paper_id = self._schema.execute(query, *row, *location).lastrowid or 0
        query = "INSERT INTO @paper_references VALUES (?, ?)"
        self._schema.execute(query, paper_id, references)
        # A paper is in the graph if it was read, or if its repository describes it.
        if head.status in _READ_STATUSES or (head.status != "withheld" and head.work.title):
            self._candidates.add_mentions([NewMention(paper_id, entry, build_paper_keys(head), {})])
        return paper_id

    def _resolve_duplicates(self) -> PaperTurnover:
        changes = PaperTurnover({}, [])
        for batch in self._candidates.iter_batches():
            ids, entries = self._candidates.load_sorted(batch, attrgetter("head.content_order"))
            components = UnionFind(len(ids))
            components.merge_groups(batch.index_blocks(ids))
            for indices in group_indices(components.list_roots()):
                self._resolve_component({ids[index]: entries[index] for index in indices}, changes)
        return changes

    def _resolve_component(self, entries: dict[int, PaperEntry], changes: PaperTurnover) -> None:
        ids = list(entries)
        papers = [
            replace(entry.head, references=self.get_references(key)) if len(ids) > 1 else entry.head
            for key, entry in entries.items()
        ]
        for paper_id, result in zip(ids, merge_duplicates(papers), strict=True):
            head = replace(result.paper, references=())
            entry = encode_record(replace(entries[paper_id], head=head, checksums=result.checksums))
            duplicate_of = None if result.duplicate_of is None else ids[result.duplicate_of]
            query = "SELECT entry, is_published, path FROM @paper WHERE id = ?"
            old_entry, was_published, path = self._schema.execute(query, paper_id).fetchone()
            if was_published and duplicate_of is None and entry == old_entry:
                continue
            if was_published:
                changes.departed[paper_id] = path
            if duplicate_of is None:
                changes.entering_ids.append(paper_id)
            self._schema.execute(
                "UPDATE @paper SET entry = ?, is_published = ?, duplicate_of = ?, path = NULL "
                "WHERE id = ?",
                *(entry, duplicate_of is None, duplicate_of, paper_id),
            )
