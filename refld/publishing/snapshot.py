"""Stores one digest per subject of a graph as last published, and the store's fingerprint."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from refld.errors import RefldError
from refld.publishing.fingerprint import Fingerprint
from refld.storage.permissions import FILE_MODE

_LOCK_TIMEOUT_SECONDS = 600
_SCHEMA = """
PRAGMA secure_delete = ON;
PRAGMA temp_store = FILE;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS published_subjects (subject TEXT PRIMARY KEY, digest BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS fingerprint (triple_count, text_checksum, total_checksum);
"""


def get_snapshot_path(state_directory: Path, store_url: str, graph_uri: str) -> Path:
    """Return the snapshot file in `state_directory` for the graph `graph_uri` at `store_url`."""
    key = sha256(f"{store_url} {graph_uri}".encode()).hexdigest()[:16]
    return state_directory / f"published-{key}.sqlite"


@contextmanager
def open_snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """Open or create the snapshot at `path`, in a transaction that excludes concurrent runs.

    The transaction is committed if the block raises nothing. A corrupt file is deleted, so the
    whole graph is sent. Raises `RefldError` for any other database error.
    """
    try:
        with closing(_connect_database(path)) as database:
            yield database
            database.execute("COMMIT")
    except (OSError, sqlite3.Error) as error:
        raise RefldError(f"{path}: cannot update the snapshot: {error}") from None


def pop_fingerprint(database: sqlite3.Connection) -> Fingerprint | None:
    """Return the fingerprint of the last verified publication, if any, and delete it durably.

    If this run is then interrupted, the next one finds no fingerprint and sends the whole graph.
    """
    row = database.execute("SELECT * FROM fingerprint").fetchone()
    # The exclusive locking mode keeps the lock between the two transactions.
    database.executescript(
        "DELETE FROM fingerprint; PRAGMA main.locking_mode = EXCLUSIVE; COMMIT; BEGIN"
    )
    return Fingerprint(*row) if row else None


def write_fingerprint(database: sqlite3.Connection, fingerprint: Fingerprint) -> None:
    """Replace the stored fingerprint with `fingerprint`."""
    database.execute("DELETE FROM fingerprint")
    database.execute("INSERT INTO fingerprint VALUES (?, ?, ?)", fingerprint)


def clear_snapshot(database: sqlite3.Connection) -> None:
    """Delete the digests and the fingerprint, so that the next run sends the whole graph."""
    database.execute("DELETE FROM fingerprint")
    database.execute("DELETE FROM published_subjects")


def _connect_database(path: Path) -> sqlite3.Connection:
    # SQLite gives its journal the mode of the database file.
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, FILE_MODE))
    database = sqlite3.connect(path, timeout=_LOCK_TIMEOUT_SECONDS, autocommit=True)
    try:
        database.executescript(_SCHEMA)
        if database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",):
            return database
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            database.close()
            raise
    database.close()
    path.unlink()
    return _connect_database(path)
