"""Caches an endpoint's complete results until they expire. Failures are never cached."""

import sqlite3
import time
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import msgpack

from refld.errors import RefldError

ResultRows = list[dict[str, str]]

_SECONDS_PER_DAY = 86_400
# The table and column names are those of release 0.1.0, so that its cached results stay valid.
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS answers (question BLOB PRIMARY KEY, asked REAL, rows BLOB);
    CREATE TABLE IF NOT EXISTS closed (until REAL);
"""


class QueryCache:
    """The cache of one endpoint. A database error after opening is treated as a cache miss."""

    def __init__(self, url: str, cache_directory: Path, ttl_days: float) -> None:
        self.ttl_seconds = ttl_days * _SECONDS_PER_DAY
        database_path = cache_directory / "answers" / f"{_hash_text(url).hex()[:32]}.sqlite"
        try:
            database_path.parent.mkdir(parents=True, exist_ok=True)
            try:
                self._open_database(database_path)
            except sqlite3.DatabaseError as error:
                if isinstance(error, sqlite3.OperationalError):
                    raise
                self.close()
                database_path.unlink()
                self._open_database(database_path)
        except (OSError, sqlite3.Error) as error:
            raise RefldError(f"{cache_directory}: cannot open the query cache: {error}") from error

    def _open_database(self, database_path: Path) -> None:
        self._connection = sqlite3.connect(database_path, timeout=30, check_same_thread=False)
        self._connection.executescript(_SCHEMA)
        with self._connection:
            self._connection.execute(
                "DELETE FROM answers WHERE asked <= ?", (self._compute_expiry_cutoff(),)
            )

    def close(self) -> None:
        """Close the database connection."""
        self._connection.close()

    def get_rows(self, cache_key: str) -> ResultRows | None:
        """Return the rows cached under `cache_key`, or None if they are missing or expired."""
        query = "SELECT rows FROM answers WHERE question = ? AND asked > ?"
        with suppress(sqlite3.Error):
            for (rows,) in self._connection.execute(
                query, (_hash_text(cache_key), self._compute_expiry_cutoff())
            ):
                return msgpack.decode(rows, type=ResultRows)
        return None

    def store_results(self, rows_by_key: Mapping[str, ResultRows]) -> None:
        """Cache each value of `rows_by_key` under its key."""
        rows = (
            (_hash_text(key), time.time(), msgpack.encode(rows))
            for key, rows in rows_by_key.items()
        )
        with suppress(sqlite3.Error), self._connection:
            self._connection.executemany("REPLACE INTO answers VALUES (?, ?, ?)", rows)

    def get_retry_time(self) -> float:
        """Return the Unix time before which no request may be sent, or 0."""
        with suppress(sqlite3.Error):
            return float(
                self._connection.execute("SELECT max(until) FROM closed").fetchone()[0] or 0
            )
        return 0.0

    def set_retry_time(self, timestamp: float) -> None:
        """Persist the retry `timestamp` for later runs: some endpoints ban early retries."""
        with suppress(sqlite3.Error), self._connection:
            self._connection.execute("INSERT INTO closed VALUES (?)", (timestamp,))

    def _compute_expiry_cutoff(self) -> float:
        return time.time() - self.ttl_seconds


def _hash_text(text: str) -> bytes:
    return sha256(text.encode(errors="replace")).digest()
