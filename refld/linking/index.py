"""The inverted index of a dump, cached until its files or its query module change."""

import shutil
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from hashlib import sha256
from math import log
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray

from refld import __version__
from refld.errors import RefldError
from refld.limits import BYTES_PER_MEGABYTE
from refld.linking.catalogue import CandidateSearchResult, CatalogueRecord, SourceUnavailableError
from refld.linking.dump_files import list_dump_files
from refld.linking.index_terms import (
    build_identifier_terms,
    build_record_terms,
    build_reference_terms,
)
from refld.linking.organization_index import SCHEMA as ORGANIZATION_SCHEMA
from refld.linking.organization_index import OrganizationIndex, OrganizationWriter
from refld.linking.postings import PostingWriter, fetch_postings
from refld.linking.query_modules import IdentifierType, QueryModule
from refld.matching.match_record import MatchRecord
from refld.util.file_version import get_file_version
from refld.util.hashing import compute_file_checksum

INDEX_FORMAT_VERSION = 4
_MAX_POSTINGS_PER_QUERY = 300  # per reference, rarest terms first
_MAX_CANDIDATE_COUNT = 8
_MIN_RELATIVE_WEIGHT = 0.35
_TEMPORARY_DIRECTORY_PREFIX = "building-"
_MAX_BUILD_SECONDS = 86_400
_MAX_MAPPED_BYTES = 128 * BYTES_PER_MEGABYTE  # a mapped page is read without a system call
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE metadata (
        version_token TEXT, checksum TEXT, cache_key TEXT, record_count INTEGER,
        term_shift INTEGER, warnings BLOB
    );
    CREATE TABLE records (id INTEGER PRIMARY KEY, record BLOB);
    CREATE TABLE postings (key INTEGER PRIMARY KEY, block BLOB);
    CREATE TABLE identifiers (id TEXT, uri TEXT, PRIMARY KEY (id, uri)) WITHOUT ROWID;
    CREATE TEMPORARY TABLE unsorted_identifiers (id TEXT, uri TEXT);
"""


class CatalogueIndex:
    """Retrieves the records of a dump that a reference may cite."""

    def __init__(self, dump: str, modules: Sequence[QueryModule], cache_directory: Path) -> None:
        """Open or build the index of `dump`: a file, a directory or a glob pattern.

        Raise `RefldError` if the dump is invalid or `cache_directory` is not writable.
        """
        if not (paths := list_dump_files(dump)):
            raise RefldError(f"{dump}: no such file")
        names = [str(Path(dump).resolve()), *(module.name for module in modules)]
        index_path = (
            cache_directory / "indexes" / f"{sha256(ascii(names).encode()).hexdigest()[:32]}.sqlite"
        )
        cache_key = " ".join(
            [f"{INDEX_FORMAT_VERSION} {__version__}", *(module.fingerprint for module in modules)]
        )
        try:
            if not _is_index_current(index_path, paths, cache_key):
                _build_index(index_path, dump, paths, modules, cache_key)
            self._connection = sqlite3.connect(index_path, check_same_thread=False)
            self._connection.execute(f"PRAGMA mmap_size = {_MAX_MAPPED_BYTES}")
            self._record_count, checksum, self._term_shift, warnings = self._connection.execute(
                "SELECT record_count, checksum, term_shift, warnings FROM metadata"
            ).fetchone()
        except (OSError, sqlite3.Error) as error:
            raise RefldError(
                f"{dump}: cannot write the index to cache directory {cache_directory}: {error}"
            ) from error
        self.warnings: Sequence[str] = msgpack.decode(warnings)
        self.version = sha256(f"{checksum} {cache_key}".encode()).hexdigest()
        self.ttl_seconds: float | None = None
        self._decode_record = msgpack.Decoder(CatalogueRecord).decode
        self.has_works = bool(self._record_count)
        self.organizations = None
        if self._connection.execute("SELECT 1 FROM organizations LIMIT 1").fetchone():
            self.organizations = OrganizationIndex(self._connection, self._term_shift)

    def close(self) -> None:
        """Close the database connection."""
        self._connection.close()

    def find_candidates(self, cited_records: Sequence[MatchRecord]) -> list[CandidateSearchResult]:
        """Return the records that share an identifier or the rarest terms with each reference."""
        term_postings, identifier_postings = (
            fetch_postings(self._connection, self._term_shift, list(map(build, cited_records)))
            for build in (build_reference_terms, build_identifier_terms)
        )
        id_sets = [
            self._select_record_ids(postings).union(*(ids.tolist() for ids in identified))
            for postings, identified in zip(term_postings, identifier_postings, strict=True)
        ]
        query = "SELECT id, record FROM records WHERE id IN (SELECT value FROM json_each(?))"
        rows = self._connection.execute(query, (str(sorted(set().union(*id_sets))),))
        records = {record_id: self._decode_record(value) for record_id, value in rows}
        return [
            CandidateSearchResult([records[key] for key in sorted(ids) if key in records])
            for ids in id_sets
        ]

    def resolve_identifiers(
        self, identifier_type: IdentifierType, values: Iterable[str]
    ) -> dict[str, list[str] | SourceUnavailableError]:
        """Map each ORCID or ISSN in `values` to the URIs that have that identifier."""
        query = "SELECT uri FROM identifiers WHERE id = ?"
        return {
            value: [
                uri for (uri,) in self._connection.execute(query, (f"{identifier_type} {value}",))
            ]
            for value in values
        }

    def _select_record_ids(self, postings: Iterable[NDArray[np.uint32]]) -> set[int]:
        """Return the records with the greatest weight in `postings`, which are rarest first."""
        weights: dict[int, float] = {}
        budget = _MAX_POSTINGS_PER_QUERY
        for record_ids in postings:
            weight = log(1 + self._record_count / len(record_ids))
            for record_id in record_ids.tolist():
                weights[record_id] = weights.get(record_id, 0.0) + weight
            if (budget := budget - len(record_ids)) < 0:
                break
        top_ids = sorted(weights, key=weights.__getitem__, reverse=True)[:_MAX_CANDIDATE_COUNT]
        return {
            candidate_id
            for candidate_id in top_ids
            if weights[candidate_id] >= _MIN_RELATIVE_WEIGHT * weights[top_ids[0]]
        }


def _compute_version_token(paths: Sequence[Path]) -> str:
    return sha256(
        ascii([(str(path), get_file_version(path)) for path in paths]).encode()
    ).hexdigest()


def _compute_checksum(paths: Sequence[Path]) -> str:
    return sha256(ascii(list(map(compute_file_checksum, paths))).encode()).hexdigest()


def _is_index_current(index_path: Path, paths: Sequence[Path], cache_key: str) -> bool:
    if not index_path.exists():
        return False
    try:
        with closing(sqlite3.connect(index_path)) as database, database:
            cursor = database.execute(
                "SELECT version_token, checksum FROM metadata WHERE cache_key = ?", (cache_key,)
            )
            version_token, checksum = cursor.fetchone() or (None, None)
            if version_token == (current_token := _compute_version_token(paths)):
                return True
            # A scheduled download changes the timestamps, but usually not the content.
            if checksum is None or checksum != _compute_checksum(paths):
                return False
            database.execute("UPDATE metadata SET version_token = ?", (current_token,))
            return True
    except sqlite3.DatabaseError:
        return False


def _build_index(
    index_path: Path,
    dump: str,
    paths: Sequence[Path],
    modules: Sequence[QueryModule],
    cache_key: str,
) -> None:
    """Build the index in a temporary directory and move it to `index_path` atomically."""
    index_path.parent.mkdir(parents=True, exist_ok=True)
    for leftover_directory in index_path.parent.glob(f"{_TEMPORARY_DIRECTORY_PREFIX}*"):
        # A killed run leaves its temporary directory, which may hold gigabytes.
        with suppress(OSError):
            if leftover_directory.stat().st_mtime < time.time() - _MAX_BUILD_SECONDS:
                shutil.rmtree(leftover_directory)
    metadata = _compute_version_token(paths), _compute_checksum(paths), cache_key
    with TemporaryDirectory(
        prefix=_TEMPORARY_DIRECTORY_PREFIX, dir=index_path.parent, ignore_cleanup_errors=True
    ) as directory_name:
        temporary_directory = Path(directory_name)
        with closing(sqlite3.connect(temporary_directory / "index")) as database, database:
            database.executescript(_SCHEMA + ORGANIZATION_SCHEMA)
            statistics = _write_records(database, dump, paths, modules, temporary_directory)
            database.execute(
                "INSERT INTO metadata VALUES (?, ?, ?, ?, ?, ?)", metadata + statistics
            )
        (temporary_directory / "index").replace(index_path)


def _write_records(
    database: sqlite3.Connection,
    dump: str,
    paths: Sequence[Path],
    modules: Sequence[QueryModule],
    temporary_directory: Path,
) -> tuple[int, int, bytes]:
    """Index the records in `paths`. Return their count, the term shift and the warnings."""
    from refld.linking.dump_reader import DumpReader  # a cached index does not need it

    add_entity_uri = partial(database.execute, "INSERT INTO unsorted_identifiers VALUES (?, ?)")
    postings = PostingWriter(temporary_directory)
    organizations = OrganizationWriter(database, postings)
    reader = DumpReader(modules, temporary_directory, add_entity_uri, organizations.add_record)

    def iter_rows() -> Iterator[tuple[int, bytes]]:
        for record_id, record in enumerate(reader.iter_records(dump, paths)):
            postings.add_terms(record_id, build_record_terms(record.build_match_record()))
            yield record_id, msgpack.encode(record)

    record_count = database.executemany("INSERT INTO records VALUES (?, ?)", iter_rows()).rowcount
    organizations.write_word_counts()
    if not (record_count or organizations.record_count):
        raise RefldError("; ".join([f"{dump}: contains no publications", *reader.list_warnings()]))
    database.execute(
        "INSERT OR IGNORE INTO identifiers SELECT * FROM unsorted_identifiers ORDER BY id, uri"
    )
    return record_count, postings.write_blocks(database), msgpack.encode(reader.list_warnings())
