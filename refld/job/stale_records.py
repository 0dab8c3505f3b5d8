"""Keeps the last good result of a document that fails now."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from refld.job.input_records import InputRecord
from refld.records.papers import FAILURE_STATUSES


def restore_stale_records(
    records: Sequence[InputRecord], previous_records: Iterable[InputRecord]
) -> list[InputRecord]:
    """Return `records` with the previous result, as stale, of each file or archive that fails."""
    records_by_location = {(record.root, record.head.file): record for record in records}
    error_messages = {
        location: record.head.problem
        for location, record in records_by_location.items()
        if record.head.status in FAILURE_STATUSES
    }
    roots = {record.root for record in records}
    failed_roots = {file: root for root, file in error_messages}
    for old_record in previous_records if error_messages else ():
        if old_record.key is None and not old_record.head.work.title:
            continue
        parts = old_record.head.file.split("/")
        for end in range(len(parts), 0, -1):
            container_name = "/".join(parts[:end])
            # An export may be in a new directory each night.
            root = (
                old_record.root
                if old_record.root in roots
                else failed_roots.get(container_name, old_record.root)
            )
            if (root, container_name) in error_messages:
                current_record = records_by_location.get((root, old_record.head.file))
                if _has_compatible_uris(old_record, records_by_location[root, container_name]) and (
                    current_record is None
                    or (current_record.head.status in FAILURE_STATUSES and old_record.key)
                ):
                    head = replace(
                        old_record.head,
                        status="stale",
                        problem=error_messages[root, container_name],
                    )
                    records_by_location[root, old_record.head.file] = InputRecord(
                        root, head, old_record.key
                    )
                break
    return list(records_by_location.values())


def _has_compatible_uris(old_record: InputRecord, failure: InputRecord) -> bool:
    old_uris, new_uris = old_record.head.same_as, failure.head.same_as
    return not (old_uris and new_uris and set(old_uris).isdisjoint(new_uris))
