"""A private copy of the state from which the served file was written.

A run locks the state exclusively and changes it, so the server never opens the original.
"""

import shutil
import sqlite3
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp
from threading import RLock

from msgspec import DecodeError
from pyoxigraph import Quad, parse

from refld.entities.stored_dataset import StoredDataset
from refld.entities.tables import DatasetTables
from refld.job.datasets import open_tables
from refld.job.output_state import OutputState
from refld.rdf.terms import VOID
from refld.rdf.write import RDF_FORMATS
from refld.settings import Settings
from refld.storage.database import (
    SCHEMA_VERSION,
    StateDatabase,
    get_output_name,
    get_state_directory,
)
from refld.uris.rows import STRINGS_PATH
from refld.util.file_version import get_file_version
from refld.web.graph_store import RdfResource

# A run replaces its output shortly before it releases the state.
_RUN_TIMEOUT_SECONDS = 5
_MAX_DATASET_TRIPLE_COUNT = 50


class _StateMismatchError(Exception):
    pass


class StateCopy:
    """The tables of the RDF file at `output_path`. `close` or finalisation deletes the copy."""

    def __init__(self, output_path: Path, state_directory: Path) -> None:
        directory = Path(mkdtemp(prefix="refld-serve-"))
        self.close = weakref.finalize(self, shutil.rmtree, directory, ignore_errors=True)
        _copy_idle_database(state_directory / "state.sqlite", directory / "state.sqlite")
        database = StateDatabase(
            sqlite3.connect(directory / "state.sqlite", autocommit=True, check_same_thread=False)
        )
        if database.version != SCHEMA_VERSION:
            raise _StateMismatchError
        output = OutputState(database, get_output_name(output_path, state_directory), output_path)
        if not (output.row.dataset_id and output.layout):
            raise _StateMismatchError
        self._lock = RLock()
        self._tables = open_tables(database, output.row.dataset_id)
        # Another output of the dataset may have been written from newer inputs.
        if self._tables.changes.list_changed_prefixes(output.row.revision) not in (
            [],
            ["revision"],
        ):
            raise _StateMismatchError
        self.schema = database.get_schema(f"dataset{output.row.dataset_id}_")
        self.applied_decisions = frozenset(output.load_decisions() or ())
        self.dataset_resource = _read_dataset_resource(output_path)
        self.base_uri = self.dataset_resource.get_value(VOID.uriSpace)
        self.dataset = StoredDataset(
            self._tables,
            Settings(base=self.base_uri),
            is_from_strings=any(self._tables.papers.iter_by_path(STRINGS_PATH)),
        )

    @contextmanager
    def lock_tables(self) -> Iterator[DatasetTables]:
        """Yield the tables. They, `schema` and `dataset` share one connection."""
        with self._lock:
            yield self._tables


def open_state_copy(output_path: Path, configured_directory: Path | None) -> StateCopy | None:
    """Return None if the state is missing, is in use, or is not that of the file's content."""
    try:
        return StateCopy(output_path, get_state_directory(output_path, configured_directory))
    except _StateMismatchError, OSError, SyntaxError, sqlite3.Error, DecodeError:
        return None


def _copy_idle_database(source: Path, target: Path) -> None:
    """Copy `source` once no run is writing it. A lock would make a starting run wait or fail."""
    journal = source.with_name(f"{source.name}-journal")
    deadline = time.monotonic() + _RUN_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        version = get_file_version(source)
        if not journal.exists():
            shutil.copyfile(source, target)
            if not journal.exists() and get_file_version(source) == version:
                return
        time.sleep(0.05)
    raise _StateMismatchError


def _read_dataset_resource(path: Path) -> RdfResource:
    """Return the first subject of the file at `path`, which is the dataset."""
    triples = parse(path=path, format=RDF_FORMATS[path.suffix.lower()])
    quads: list[Quad] = list(islice(triples, _MAX_DATASET_TRIPLE_COUNT))
    dataset = quads[0].subject
    return RdfResource(str(dataset)[1:-1], [quad for quad in quads if quad.subject == dataset])
