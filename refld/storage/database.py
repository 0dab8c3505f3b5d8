"""The SQLite file that makes reruns fast and keeps URIs stable: location, lock and transactions."""

import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import DecodeError

from refld.errors import RefldError
from refld.inputs.file_names import escape_undecodable_bytes
from refld.storage.tables import Schema

SCHEMA_VERSION = 2
_COMMIT_INTERVAL_SECONDS = 2.0  # the most extraction work that a killed run loses
_CACHE_KIBIBYTES = 48 * 1024
_PAGE_BYTES = 8192  # of a new file; twice the default halves the system calls of a large commit


def get_state_directory(output: Path, configured_directory: Path | None = None) -> Path:
    """Return `configured_directory`, or else the default directory beside `output`."""
    return configured_directory or output.parent / ".refld"


def get_output_name(output: Path, state_directory: Path) -> str:
    """Return the key of `output` in the state, which survives moving the two together."""
    output, parent = output.absolute(), state_directory.absolute().parent
    name = Path(os.path.relpath(output, parent)) if output.drive == parent.drive else output
    return escape_undecodable_bytes(name.as_posix())


class StateDatabase:
    """A connection that is always inside a transaction. Closing it discards uncommitted changes."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._last_commit_time = time.monotonic()
        connection.execute(f"PRAGMA cache_size = -{_CACHE_KIBIBYTES}")
        if not connection.in_transaction:
            connection.execute("BEGIN")

    @classmethod
    def create_temporary(cls) -> StateDatabase:
        """Return a database that is in memory until it outgrows the cache, and is never kept."""
        return cls(sqlite3.connect("", autocommit=True, check_same_thread=False))

    @property
    def version(self) -> int:
        """The state format, which is 0 for a new file."""
        return int(self._connection.execute("PRAGMA user_version").fetchone()[0])

    def set_current_version(self) -> None:
        """Set `version` to `SCHEMA_VERSION` in the open transaction."""
        if self.version != SCHEMA_VERSION:
            self._connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def get_schema(self, prefix: str = "") -> Schema:
        """Return the tables whose names start with `prefix`."""
        return Schema(self._connection, prefix)

    def commit_changes(self, *, if_due: bool = False) -> None:
        """Commit. With `if_due`, do nothing if the last commit was less than 2 seconds ago."""
        if not if_due or time.monotonic() >= self._last_commit_time + _COMMIT_INTERVAL_SECONDS:
            self._connection.execute("COMMIT")
            self._connection.execute("BEGIN")
            self._last_commit_time = time.monotonic()

    def create_savepoint(self) -> None:
        """Mark the point that `restore_savepoint` returns to."""
        self._connection.execute("SAVEPOINT attempt")

    def restore_savepoint(self) -> None:
        """Undo the changes since `create_savepoint`. Open table objects must not be used again."""
        self._connection.execute("ROLLBACK TO attempt")

    def request_erasure(self) -> None:
        """Make the next `erase_if_requested`, in this run or a later one, rebuild the file."""
        self._connection.execute("CREATE TABLE IF NOT EXISTS erasure_request (unused)")

    def erase_if_requested(self) -> None:
        """Commit, and rebuild the file so that it holds no bytes of deleted values."""
        query = "SELECT 1 FROM sqlite_schema WHERE name = 'erasure_request'"
        if self._connection.execute(query).fetchall():
            for statement in ("COMMIT", "VACUUM", "DROP TABLE erasure_request", "BEGIN"):
                self._connection.execute(statement)

    def close(self) -> None:
        """Close the connection, release the lock and discard uncommitted changes."""
        self._connection.close()


@contextmanager
def open_database(
    directory: Path, timeout_seconds: float, report_wait: Callable[[str], None]
) -> Iterator[StateDatabase]:
    """Lock and open the state in `directory`, which must exist.

    Raises `RefldError` if the state is damaged or too new, or if another run still holds it after
    `timeout_seconds`.
    """
    file = directory / "state.sqlite"
    try:
        with closing(StateDatabase(_acquire_lock(file, timeout_seconds, report_wait))) as database:
            if database.version > SCHEMA_VERSION:
                raise RefldError(
                    f"{file}: this state is from a newer refld (format {database.version}); upgrade"
                )
            yield database
    except sqlite3.OperationalError as error:
        raise RefldError(f"{file}: {error}") from None
    except (sqlite3.DatabaseError, DecodeError, zlib.error) as error:
        advice = "delete it, and the URIs will be recovered from the output"
        raise RefldError(f"{file}: the state is damaged ({error}); {advice}") from None


def _acquire_lock(
    file: Path, timeout_seconds: float, report_wait: Callable[[str], None]
) -> sqlite3.Connection:
    """Return an exclusive connection. The operating system releases it when the process ends."""
    deadline, has_reported = time.monotonic() + timeout_seconds, False
    while True:
        connection = sqlite3.connect(file, timeout=0, autocommit=True)
        try:
            connection.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            connection.close()
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        else:
            return connection
        if time.monotonic() >= deadline:
            raise RefldError(f"{file}: another run is using this state")
        if not has_reported:
            report_wait(f"waiting up to {timeout_seconds:g} s for another run that is using {file}")
            has_reported = True
        time.sleep(0.1 + os.getpid() % 10 / 100)
