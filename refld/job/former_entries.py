"""Records the decided entries that a new extraction of a file no longer has."""

from collections.abc import Iterator, Sequence

from refld.job.input_records import InputRecord, load_paper, open_results_table
from refld.records.papers import Paper
from refld.review import DecisionSet, ReferenceParser
from refld.review.carry_over import FormerEntry, build_former_entry, compute_text_digest
from refld.review.decision_types import Decision
from refld.review.entry_edits import EditLog
from refld.storage.database import StateDatabase
from refld.storage.tables import KeyValueTable, open_record_table


def open_former_entries(database: StateDatabase) -> KeyValueTable[list[FormerEntry]]:
    """Return the former entries of each file, by checksum. All outputs of a state share them."""
    return open_record_table(database.get_schema(), "former_entry", list[FormerEntry])


def pair_extracted_again(
    previous_records: Sequence[InputRecord], records: Sequence[InputRecord]
) -> list[tuple[InputRecord, InputRecord]]:
    """Return the old and new record of each unchanged file that has another result key."""
    previous = {record.head.checksum: record for record in previous_records if record.key}
    pairs = ((previous.get(record.head.checksum, record), record) for record in records)
    return [(old, new) for old, new in pairs if new.key and old.key != new.key]


class FormerEntryRecorder:
    """Compares the cached extraction results in `database` under `decisions`."""

    def __init__(
        self, database: StateDatabase, decisions: DecisionSet, parser: ReferenceParser
    ) -> None:
        self._decisions, self._parser = decisions, parser
        self._results, self._table = open_results_table(database), open_former_entries(database)
        self._decided_digests = {
            compute_text_digest(text)
            for decision in decisions.decisions
            for text in decision.named_texts
        }

    def record_entries(self, old_record: InputRecord, record: InputRecord) -> None:
        """Store the decided entries that `old_record` has and `record`, of the same file, lacks."""
        checksum = record.head.checksum or ""
        known_entries = self._table.get(checksum, [])
        new_digests = {
            compute_text_digest(entry.text)
            for paper in self._iter_papers(record)
            for entry in self._decisions.list_entry_versions(paper, self._parser)
        }
        lapsed_digests = self._decided_digests - new_digests
        entries = [
            build_former_entry(entry, paper.references)
            for paper in self._iter_papers(old_record)
            for entry in self._decisions.list_entry_versions(paper, self._parser, known_entries)
            if compute_text_digest(entry.text) in lapsed_digests
        ]
        entries += (entry for entry in known_entries if entry.digest not in new_digests)
        if entries or known_entries:
            # Of two records of one entry, the older knows the siblings that the curator saw.
            unique_entries = {(entry.digest, entry.marker, entry.page): entry for entry in entries}
            self._table[checksum] = list(unique_entries.values())

    def collect_applied_edits(self, records: Sequence[InputRecord]) -> set[Decision]:
        """Return the split, join and drop decisions that apply to any of `records`."""
        applied: set[Decision] = set()
        for record in records if self._decisions.entry_edits.decisions else ():
            former_entries = self._table.get(record.head.checksum or "", [])
            for paper in self._iter_papers(record):
                self._decisions.edit_entries(paper, self._parser, former_entries, EditLog(applied))
        return applied

    def _iter_papers(self, record: InputRecord) -> Iterator[Paper]:
        if record.key in self._results:
            paper = load_paper(record, self._results, include_contexts=False)
            yield from (paper, *paper.contributions)
