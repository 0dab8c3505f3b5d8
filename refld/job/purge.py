"""Removes withheld items from what the state keeps for its other outputs."""

from collections.abc import Sequence

from refld.job.assessment import collect_withheld_identifiers
from refld.job.datasets import get_entry_identifiers, open_tables
from refld.job.identity import get_paper_identifiers
from refld.job.input_records import InputRecord, open_results_table
from refld.job.output_state import OutputState
from refld.job.withholding import find_withheld, make_tombstone, select_withheld
from refld.storage.database import StateDatabase

_CHECKSUM_LENGTH = 64


def purge_withheld(
    database: StateDatabase,
    output: OutputState,
    previous_records: Sequence[InputRecord],
    records: Sequence[InputRecord],
) -> list[str]:
    """Delete what is stored of the items that `records` withhold from `output`.

    Returns the names of the other outputs whose files still hold such an item.
    """
    if not select_withheld(records):
        return []
    public_checksums = {record.head.checksum for record in records}
    checksums = {
        old_record.head.checksum for old_record in find_withheld(previous_records, records)
    }
    closed_identifiers = collect_withheld_identifiers(previous_records, records, "closed")
    affected_names = []
    used_checksums: set[str | None] = set()
    for other_output in output.iter_others():
        other_records = other_output.load_records()
        # Items of unknown access are kept there: that output's settings may resolve their access.
        closed_records = find_withheld(other_records, records, "closed", allow_moved=False)
        checksums.update(old_record.head.checksum for old_record in closed_records)
        identifiers = (
            closed_identifiers.union(*map(get_paper_identifiers, closed_records)) - public_checksums
        )
        purged_records = [
            make_tombstone(old_record)
            if identifiers & get_paper_identifiers(old_record)
            else old_record
            for old_record in other_records
        ]
        used_checksums.update(record.head.checksum for record in purged_records)
        if purged_records != other_records:
            other_output.store_records(purged_records)
            affected_names.append(other_output.name)
            if other_output.row.dataset_id not in (None, output.row.dataset_id):
                _remove_papers(database, other_output.row.dataset_id or 0, identifiers)
    if checksums := checksums - public_checksums - used_checksums:
        results = open_results_table(database)
        results.delete_many(key for key in results if key[:_CHECKSUM_LENGTH] in checksums)
    return affected_names


def _remove_papers(database: StateDatabase, dataset_id: int, identifiers: set[str]) -> None:
    """Remove the papers with `identifiers`. The dataset's next run resolves the rest again."""
    tables = open_tables(database, dataset_id)
    rows = tables.papers.iter_by_file()
    paper_ids = [row.id for row in rows if identifiers & get_entry_identifiers(row.entry)]
    tables.changes.start_revision()
    tables.remove_mentions(tables.papers.remove_papers(paper_ids))
    tables.delete_released_works()
    # People and venues hold names too. They cannot be resolved without that dataset's settings.
    tables.related.clear()
    tables.changes.mark_everything()
