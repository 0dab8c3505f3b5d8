"""Keeps the last good result of a record whose full text is missing from the export."""

from collections.abc import Sequence

from msgspec.structs import replace

from refld.job.identity import ItemIndex, get_record_name
from refld.job.input_records import InputRecord
from refld.job.withholding import mark_stale

_MISSING_TEXT_MESSAGE = "its record no longer has a full text; --confirm-drop accepts that"


def retain_missing_texts(
    records: Sequence[InputRecord], previous_records: Sequence[InputRecord]
) -> list[InputRecord]:
    """Return `records` plus, as stale, each of `previous_records` that has lost its full text."""
    if all(map(_has_full_text, records)):
        return list(records)
    index = ItemIndex(records)
    checksums = {record.head.checksum for record in records if record.key}
    retained_records, superseded_ids = [], set()
    for old_record in previous_records:
        if not _has_full_text(old_record) or old_record.head.checksum in checksums:
            continue
        current_records = index.find_item(old_record)
        if not current_records or any(map(_has_full_text, current_records)):
            continue
        current_record = current_records[0]
        stale_record = mark_stale(old_record, _MISSING_TEXT_MESSAGE)
        if current_record.head.status != "failed":
            stale_record = replace(
                stale_record, head=replace(stale_record.head, work=current_record.head.work)
            )
        retained_records.append(replace(stale_record, root=current_record.root))
        superseded_ids |= {
            id(record) for record in current_records if record.head.status == "no-fulltext"
        }
    return [record for record in records if id(record) not in superseded_ids] + retained_records


def release_missing_texts(records: Sequence[InputRecord]) -> list[InputRecord]:
    """Return `records` without the stale files of repository records that failed as a whole."""
    failed_files = {
        (record.root, record.head.file) for record in records if record.head.status == "failed"
    }
    return [
        record
        for record in records
        if record.head.status != "stale"
        or (record.root, get_record_name(record)) not in failed_files
    ]


def _has_full_text(record: InputRecord) -> bool:
    """A bare reference list, such as EPrints' `referencetext`, is not a full text."""
    return record.key is not None and ".refs " not in record.key
