"""Finds the previous input records that are withheld now, and removes what would disclose them."""

from collections.abc import Sequence

from msgspec.structs import replace

from refld.job.identity import ItemIndex, get_paper_identifiers
from refld.job.input_records import InputRecord
from refld.records.papers import Access, Paper


def select_withheld(
    records: Sequence[InputRecord], access: Access | None = None
) -> list[InputRecord]:
    """Return the withheld `records`, or only those whose access is `access`."""
    withheld_records = [record for record in records if record.head.status == "withheld"]
    if access is None:
        return withheld_records
    return [
        record
        for record in withheld_records
        if (record.access == "unknown") == (access == "unknown")
    ]


def find_withheld(
    previous_records: Sequence[InputRecord],
    records: Sequence[InputRecord],
    access: Access | None = None,
    *,
    allow_moved: bool = True,
) -> list[InputRecord]:
    """Return the `previous_records` whose item is withheld in `records`, with `access` if given."""
    withheld_ids = set(map(id, select_withheld(records, access)))
    if not withheld_ids:
        return []
    index = ItemIndex(records)
    public_checksums = {record.head.checksum for record in records}

    def is_withheld(old_record: InputRecord) -> bool:
        current_records = index.find_item(old_record, allow_moved=allow_moved)
        # Without a repository URI, the content shows that a public item was only renumbered.
        checksums = (
            {record.head.checksum for record in current_records}
            if old_record.head.same_as
            else public_checksums
        )
        is_public = old_record.head.checksum is not None and old_record.head.checksum in checksums
        return not is_public and not withheld_ids.isdisjoint(map(id, current_records))

    return [old_record for old_record in previous_records if is_withheld(old_record)]


def make_tombstone(record: InputRecord) -> InputRecord:
    """Return `record` reduced to the digests that tell its output to withdraw the paper."""
    identifiers = tuple(sorted(get_paper_identifiers(record)))
    return InputRecord(record.root, Paper("", "withheld"), tombstone=identifiers)


def anonymise_withheld(records: Sequence[InputRecord]) -> list[InputRecord]:
    """Return `records` with a serial number as the `file` of each withheld one.

    A file name often holds an author or a title, and a digest of it would confirm a guess.
    Each keeps its position among the public files.
    """
    withheld_count = len(select_withheld(records))
    if not withheld_count:
        return list(records)
    placeholders: list[InputRecord] = []
    preceding_file = ""
    for head in sorted((record.head for record in records), key=lambda head: head.file):
        if head.status != "withheld":
            preceding_file = head.file
            continue
        name = f"withheld/{len(placeholders) + 1:0{len(str(withheld_count))}}"
        error_message = head.problem and head.problem.replace(head.file, "the item")
        paper = Paper(name, "withheld", error_message, sort_key=f"{preceding_file}\1{name}")
        placeholders.append(InputRecord("", paper))
    return [record for record in records if record.head.status != "withheld"] + placeholders


def mark_stale(record: InputRecord, error_message: str) -> InputRecord:
    """Return `record` as a last good result that is kept because of `error_message`."""
    head = replace(record.head, status="stale", problem=error_message)
    return InputRecord(record.root, head, record.key)
