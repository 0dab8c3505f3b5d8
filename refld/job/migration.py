"""Converts a state of format 1, which kept named key-value pairs in the one table `shelves`.

`shelves` and the format number are kept until the transaction that publishes the first output. A
run that is killed or refused before that leaves a valid state of format 1, and the next run copies
it again.
"""

import zlib
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, msgpack
from msgspec.structs import replace

from refld.job.datasets import open_tables, summarise_history
from refld.job.drop_guard import PaperSummary
from refld.job.input_records import InputRecord, open_results_table
from refld.job.output_state import OutputState
from refld.job.report import get_stored_report_path
from refld.job.withholding import select_withheld
from refld.storage.database import StateDatabase
from refld.storage.tables import encode_record, open_scalar_table
from refld.uris.history import compute_handle_digests
from refld.uris.person_identity import redact_names
from refld.uris.rows import (
    HistoryChunk,
    LinksRow,
    PaperRow,
    RelatedEntitiesRow,
    decode_reference_rows,
)
from refld.uris.work_identity import hash_affix


class _LastRun(Struct):
    inputs: str = ""


class _RegisterChunk(Struct):
    papers: dict[str, PaperRow] = {}
    parts: dict[str, bytes] = {}
    links: dict[str, bytes] = {}
    successors: dict[str, str] = {}
    withdrawn: dict[str, str] = {}
    published: list[str] = []


def migrate_format_1(database: StateDatabase, state_directory: Path) -> None:
    """Copy `shelves` into the tables of format 2. `state_directory` locates the outputs."""
    schema = database.get_schema()
    # Of an unfinished migration, only extraction results are reused: 0.1.0 may have run since.
    for table in schema.select_column(
        "SELECT name FROM sqlite_schema WHERE type = 'table' "
        "AND (name GLOB 'dataset*' OR name GLOB 'output*_paper' OR name = 'harvest')"
    ):
        schema.execute(f"DROP TABLE {table}")

    def load_value(shelf: str, key: str) -> bytes | None:
        query = "SELECT value FROM shelves WHERE shelf = ? AND key = ?"
        value: bytes | None = schema.select_value(query, shelf, key)
        return value

    open_results_table(database)
    open_scalar_table(schema, "harvest", bytes)
    for table, shelf in (("extraction", "results"), ("harvest", "harvests")):
        schema.execute(
            f"REPLACE INTO {table} SELECT key, value FROM shelves WHERE shelf = ?", shelf
        )
    names = schema.select_column(
        "SELECT key FROM shelves WHERE shelf IN ('runs', 'registers', 'readings') "
        "UNION SELECT substr(shelf, 6) FROM shelves WHERE shelf LIKE 'uses %'"
    )
    dataset_ids: dict[str, int] = {}
    # Each format of one dataset had a register. The newest is imported first, and has priority.
    for name in sorted(
        names, key=lambda name: -_get_modified_time(state_directory.absolute().parent / name)
    ):
        output = OutputState(database, name)
        keys = schema.select_column("SELECT key FROM shelves WHERE shelf = ?", f"uses {name}")
        output.result_usage.put_many((key, b"") for key in keys)
        records = _decode_records(load_value("readings", name))
        output.store_records(records)
        if register := load_value("registers", name):
            last_run = load_value("runs", name)
            dataset_key = msgpack.decode(last_run, type=_LastRun).inputs if last_run else name
            dataset_id = dataset_ids.setdefault(dataset_key, output.row.id)
            output.update_row(dataset_id=dataset_id, dataset_key=dataset_key)
            iter_chunks = _iter_redacted_chunks if select_withheld(records) else _iter_chunks
            _import_register(database, output, dataset_id, iter_chunks(register))


def finish_migration(database: StateDatabase, state_directory: Path) -> None:
    """Delete what format 1 stored, and mark `database` as being of the current format."""
    schema = database.get_schema()
    for name, records in schema.execute("SELECT key, value FROM shelves WHERE shelf = 'readings'"):
        if select_withheld(_decode_records(records)):  # the report has their file names
            get_stored_report_path(state_directory, name).unlink(missing_ok=True)
    schema.execute("DROP TABLE shelves")
    database.request_erasure()  # format 1 kept withheld items, also in its free pages
    database.set_current_version()


def _import_register(
    database: StateDatabase, output: OutputState, dataset_id: int, chunks: Iterator[HistoryChunk]
) -> None:
    tables = open_tables(database, dataset_id)
    summaries: dict[str, PaperSummary] = {}
    for chunk in chunks:
        tables.import_history(chunk)
        rows = summarise_history(replace(chunk, published=list(chunk.papers)))
        summaries.update((row.path, row) for row in rows)
        output.papers.put_many(
            (path, summaries[path]) for path in chunk.published if path in summaries
        )


def _iter_chunks(register: bytes) -> Iterator[HistoryChunk]:
    for compressed in msgpack.decode(register, type=list[bytes]):
        old = msgpack.decode(zlib.decompress(compressed), type=_RegisterChunk)
        yield HistoryChunk(
            papers={path: _convert_paper_row(row) for path, row in old.papers.items()},
            related={
                path: msgpack.decode(row, type=RelatedEntitiesRow)
                for path, row in old.parts.items()
            },
            links={path: msgpack.decode(row, type=LinksRow) for path, row in old.links.items()},
            successors=old.successors,
            deprecated=old.withdrawn,
            published=old.published,
        )


def _iter_redacted_chunks(register: bytes) -> Iterator[HistoryChunk]:
    """Yield `register` without the names and links of works that no published paper cites.

    The dataset's next run would redact them too, but another dataset's run may migrate the state.
    """
    paper_paths: set[str] = set()
    successors: dict[str, str] = {}
    for chunk in _iter_chunks(register):
        paper_paths.update(chunk.published)
        successors |= chunk.successors
    public_paths = paper_paths | {
        reference.work
        for chunk in _iter_chunks(register)
        for path in paper_paths.intersection(chunk.papers)
        for reference in decode_reference_rows(chunk.papers[path].references)
    }
    while new_paths := {successors.get(path, path) for path in public_paths} - public_paths:
        public_paths |= new_paths
    for chunk in _iter_chunks(register):
        related = {
            path: row if path in public_paths else redact_names(row)
            for path, row in chunk.related.items()
        }
        links = {path: row for path, row in chunk.links.items() if path in public_paths}
        yield replace(chunk, related=related, links=links)


def _decode_records(value: bytes | None) -> list[InputRecord]:
    return msgpack.decode(value, type=list[InputRecord]) if value else []


def _convert_paper_row(row: PaperRow) -> PaperRow:
    """Format 1 held repository URIs, and the start and end of each reference, as plain text."""
    references = [
        replace(reference, head=hash_affix(reference.head), tail=hash_affix(reference.tail))
        for reference in decode_reference_rows(row.references)
    ]
    return replace(
        row, handles=compute_handle_digests(row.handles), references=encode_record(references)
    )


def _get_modified_time(file: Path) -> float:
    return file.stat().st_mtime if file.exists() else 0
