"""Finds the dataset that an output belongs to, and summarises a dataset's papers."""

import glob
from collections.abc import Callable, Iterator, Set
from pathlib import Path

from refld.entities.paper_table import PaperEntry
from refld.entities.tables import DatasetTables
from refld.job.drop_guard import PaperSummary
from refld.job.output_state import OutputState
from refld.records.papers import get_file_checksum
from refld.storage.database import StateDatabase
from refld.uris.history import build_match_hints, compute_handle_digests
from refld.uris.rows import HistoryChunk, decode_reference_rows
from refld.util.hashing import compute_record_digest


def open_tables(database: StateDatabase, dataset_id: int) -> DatasetTables:
    """Return the tables of the dataset `dataset_id`, and create them if they do not exist."""
    return DatasetTables(database.get_schema(f"dataset{dataset_id}_"))


def attach_dataset(
    database: StateDatabase,
    output: OutputState,
    dataset_key: str,
    checksums: Set[str],
    warn: Callable[[str], None],
) -> list[PaperSummary]:
    """Set the dataset of `output`, whose papers have `checksums`. Return the papers in its file.

    A new output joins the dataset that has `dataset_key`. Failing that, it starts with the history
    of any that has most of its papers. URIs in a file that the state does not know are imported.
    """
    is_new = output.row.dataset_id is None
    others = [other for other in output.iter_others() if other.row.dataset_id] if is_new else []
    shared_ids = [other.row.dataset_id for other in others if other.row.dataset_key == dataset_key]
    dataset_id = output.row.dataset_id or next(iter(shared_ids), None) or output.row.id
    output.update_row(dataset_id=dataset_id, dataset_key=dataset_key)
    papers = {paper.path: paper for paper in output.load_papers()}
    files = [output.path] if output.path and output.path.is_file() and not output.layout else []
    if is_new and not shared_ids and checksums:
        for file in _iter_other_formats(output, {other.name for other in others}):
            rows = (row for chunk in _recover_history(file) for row in chunk.papers.values())
            if _is_majority({key for row in rows for key in row.checksums}, checksums):
                files.append(file)
    tables = open_tables(database, dataset_id)
    # What is imported first has priority, and only RDF has the URIs of references.
    for file in sorted(files, key=lambda file: file.suffix.lower() == ".jsonl"):
        for chunk in _recover_history(file, warn):
            tables.import_history(chunk)
            for paper in summarise_history(chunk) if file == output.path else ():
                papers.setdefault(paper.path, paper)
    for other_id in sorted(
        {other.row.dataset_id or 0 for other in others} if checksums and not shared_ids else ()
    ):
        other_tables = open_tables(database, other_id)
        if _is_majority(other_tables.registry.find_papers(checksums).keys(), checksums):
            for chunk in other_tables.iter_history():
                tables.import_history(chunk)
    return list(papers.values())


def summarise_papers(tables: DatasetTables) -> list[PaperSummary]:
    """Return a summary of each citing paper in the graph."""
    return [
        PaperSummary(
            path or "",
            get_entry_identifiers(entry),
            entry.reference_count,
            bool(entry.head.same_as),
            compute_record_digest(
                entry.head.work, entry.head.same_as, entry.checksums, entry.references_digest
            ),
            sum(row.entry.reference_count for row in tables.papers.list_contributions(entry.head)),
        )
        for _, entry, path, _ in tables.papers.iter_by_path("publication/")
    ]


def summarise_history(chunk: HistoryChunk) -> list[PaperSummary]:
    """Return a summary of each paper in `chunk.published`."""
    return [
        PaperSummary(
            path,
            frozenset((*map(get_file_checksum, row.checksums), *row.handles, *row.hints)),
            len(decode_reference_rows(row.references)),
            bool(row.handles),
        )
        for path in chunk.published
        if (row := chunk.papers.get(path))
    ]


def get_entry_identifiers(entry: PaperEntry) -> frozenset[str]:
    """Return the digests by which an input record finds the paper `entry`."""
    head = entry.head
    hints = build_match_hints(head.work, head.file)
    checksums = map(get_file_checksum, entry.checksums)
    return frozenset((*checksums, *compute_handle_digests(head.same_as), *hints))


def _iter_other_formats(output: OutputState, known_names: Set[str]) -> Iterator[Path]:
    """Yield the files that differ from `output` in their extension and are not in `known_names`.

    After the state is lost, only their names show which files may be the same dataset.
    """
    if path := output.path:
        for file in sorted(path.parent.glob(f"{glob.escape(path.stem)}.*")):
            name = output.name.removesuffix(path.suffix) + file.suffix
            if name != output.name and name not in known_names and file.is_file():
                yield file


def _recover_history(
    file: Path, warn: Callable[[str], None] = lambda _: None
) -> Iterator[HistoryChunk]:
    from refld.uris.recovery import recover_history

    return recover_history(file, warn)


def _is_majority(known_checksums: Set[str], checksums: Set[str]) -> bool:
    return 2 * len(known_checksums & checksums) >= len(checksums)
