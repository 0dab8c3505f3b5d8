"""Compares a file's triples with the snapshot by subject, in temporary tables on disk."""

import sqlite3
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import batched, groupby
from operator import attrgetter, itemgetter

from msgspec import msgpack
from pyoxigraph import Literal, NamedNode, Quad

from refld.publishing.fingerprint import Fingerprint, compute_text_checksum
from refld.publishing.updates import SubjectChange

_MAX_ROW_TRIPLE_COUNT = 1_000
# SQLite unlinks the file of temporary tables when it opens it, so no literal outlives the process.
_CREATE_TABLES = """
CREATE TEMP TABLE file_rows (subject TEXT, properties BLOB);
CREATE TEMP TABLE file_subjects (subject TEXT PRIMARY KEY, digest BLOB) WITHOUT ROWID;
CREATE TEMP TABLE changes (subject TEXT PRIMARY KEY, digest BLOB) WITHOUT ROWID;
"""
_FIND_CHANGES = """
INSERT INTO changes SELECT subject, file_subjects.digest
FROM file_subjects LEFT JOIN published_subjects USING (subject)
WHERE file_subjects.digest IS NOT published_subjects.digest;
INSERT INTO changes SELECT subject, NULL
FROM published_subjects WHERE subject NOT IN (SELECT subject FROM file_subjects);
"""
_APPLY_CHANGES = """
DELETE FROM published_subjects WHERE subject IN (SELECT subject FROM changes);
INSERT INTO published_subjects SELECT subject, digest FROM changes WHERE digest IS NOT NULL;
"""


class GraphDifference:
    """The subjects whose triples differ between `triples` and the snapshot in `database`.

    The order and repetition of `triples` do not matter. Memory holds one subject's triples at a
    time. Triples with blank nodes or triple terms cannot be compared and are only counted.
    """

    def __init__(self, database: sqlite3.Connection, triples: Iterable[Quad]) -> None:
        self._database = database
        self.triple_count = self.unsupported_triple_count = self._text_checksum = 0
        database.executescript(_CREATE_TABLES)
        database.executemany("INSERT INTO file_rows VALUES (?, ?)", self._encode_rows(triples))
        database.execute("CREATE INDEX file_rows_by_subject ON file_rows (subject)")
        database.executemany("INSERT INTO file_subjects VALUES (?, ?)", self._compute_digests())
        database.executescript(_FIND_CHANGES)
        self.subject_count: int = self._count_rows("file_subjects")
        self.changed_subject_count: int = self._count_rows("changes")

    def matches_file(self, fingerprint: Fingerprint, *, use_checksum: bool) -> bool:
        """Return whether `fingerprint` has the file's triple count and, if used, text checksum."""
        return fingerprint[:2] == (self.triple_count, self._text_checksum if use_checksum else 0)

    def iter_changes(self) -> Iterator[SubjectChange]:
        """Yield the removed subjects, whose withdrawal is most urgent, and then the others."""
        query = "SELECT subject FROM changes ORDER BY digest IS NOT NULL, subject"
        for (subject,) in self._database.execute(query):
            rows = self._database.execute("SELECT * FROM file_rows WHERE subject = ?", (subject,))
            yield SubjectChange(subject, _merge_rows(rows))

    def update_snapshot(self) -> None:
        """Make the snapshot's digests those of the file."""
        self._database.executescript(_APPLY_CHANGES)

    def _count_rows(self, table: str) -> int:
        return int(self._database.execute(f"SELECT COUNT(*) FROM {table}").fetchone()[0])

    def _encode_rows(self, triples: Iterable[Quad]) -> Iterator[tuple[str, bytes]]:
        for subject, adjacent_triples in groupby(triples, attrgetter("subject")):
            for batch in batched(adjacent_triples, _MAX_ROW_TRIPLE_COUNT, strict=False):
                checksums = {}
                for triple in batch:
                    predicate, value = triple.predicate, triple.object
                    if isinstance(subject, NamedNode) and isinstance(value, NamedNode | Literal):
                        checksum = compute_text_checksum(subject, predicate, value)
                        checksums[f"{predicate} {value}"] = checksum
                    else:
                        self.unsupported_triple_count += 1
                yield str(subject), msgpack.encode(checksums)

    def _compute_digests(self) -> Iterator[tuple[str, bytes]]:
        all_rows = self._database.execute("SELECT * FROM file_rows ORDER BY subject")
        for subject, rows in groupby(all_rows, itemgetter(0)):
            checksums = _merge_rows(rows)
            self.triple_count += len(checksums)
            self._text_checksum += sum(checksums.values())
            yield subject, blake2b("\n".join(sorted(checksums)).encode(), digest_size=16).digest()


def _merge_rows(rows: Iterable[tuple[str, bytes]]) -> dict[str, int]:
    """Return the text checksum of each distinct predicate-object pair in one subject's `rows`."""
    checksums: dict[str, int] = {}
    for _, properties in rows:
        checksums |= msgpack.decode(properties)
    return checksums
