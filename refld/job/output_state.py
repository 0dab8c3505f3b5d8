"""What the state keeps for one output: its inputs, its papers, its layout and its dataset."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct, msgpack
from msgspec.structs import replace

from refld.export.output_file import FileLayout, matches_layout
from refld.job.drop_guard import PaperSummary
from refld.job.input_records import InputRecord, open_results_table, sort_by_content
from refld.review.decision_types import Decision
from refld.storage.database import StateDatabase
from refld.storage.tables import KeyValueTable, open_record_table, open_scalar_table
from refld.util.file_version import get_file_version
from refld.util.hashing import compute_record_digest


class OutputRow(Struct, frozen=True):
    """The dataset of an output, and the versions that its file was written from."""

    id: int
    dataset_id: int | None = None  # outputs that are one dataset share its tables
    dataset_key: str = ""
    cache_key: str = ""  # a digest of all that the output was made from
    used_default_decisions: bool = False
    revision: int = 0  # of the dataset, when the file was written
    render_key: str = ""  # a digest of the code and the settings that serialised it
    signature: str | None = None


class AppliedDecisions(Struct, frozen=True):
    decisions: tuple[Decision, ...]


class OutputState:
    """`path` is the output's file, or None for another run's output or a result in memory."""

    def __init__(self, database: StateDatabase, name: str, path: Path | None = None) -> None:
        self._database, self.name, self.path = database, name, path
        outputs = self._open_outputs()
        if name not in outputs:
            outputs[name] = OutputRow(len(outputs) + 1)
        self.row = outputs[name]
        schema = database.get_schema(f"output{self.row.id}_")
        self._records = open_record_table(schema, "input", InputRecord)
        self._layouts = open_record_table(schema, "layout", FileLayout)
        self.result_usage = open_scalar_table(schema, "result_usage", bytes)
        self._decisions = open_record_table(schema, "decisions", AppliedDecisions)
        encode_summary = msgpack.Encoder(order="deterministic").encode
        self.papers = KeyValueTable(
            schema, "paper", encode_summary, msgpack.Decoder(PaperSummary).decode
        )

    def iter_others(self) -> Iterator[OutputState]:
        """Yield the other outputs of the state."""
        return (
            OutputState(self._database, name) for name in self._open_outputs() if name != self.name
        )

    def update_row(self, **fields: object) -> None:
        """Set `fields` in `row`, and store it."""
        self.row = self._open_outputs()[self.name] = replace(self.row, **fields)

    @cached_property
    def layout(self) -> FileLayout | None:
        """The layout of the file, or None if that is not exactly as the last run wrote it."""
        if not self.path or not (layout := self._layouts.get("")):
            return None
        is_untouched = self.row.signature and get_file_version(self.path) == self.row.signature
        return layout if is_untouched or matches_layout(self.path, layout) else None

    def store_layout(self, layout: FileLayout) -> None:
        """Store the `layout` of the file that was just written."""
        self._layouts[""] = layout

    def load_decisions(self) -> Sequence[Decision] | None:
        """Return the decisions that the last run applied, or None if they were not stored."""
        row = self._decisions.get("")
        return row.decisions if row else None

    def store_decisions(self, decisions: Sequence[Decision]) -> None:
        self._decisions.replace_all({"": AppliedDecisions(tuple(decisions))})

    def load_records(self) -> list[InputRecord]:
        """Return the input records of the last run, in content order."""
        return sort_by_content(record for _, record in self._records.iter_rows())

    def store_records(self, records: Iterable[InputRecord]) -> None:
        """Store `records`, except that nothing is kept of a withheld item but a tombstone."""
        stored_records = (
            record for record in records if record.tombstone or record.head.status != "withheld"
        )
        self._records.replace_all(
            {compute_record_digest(record): record for record in stored_records}
        )

    def load_papers(self) -> list[PaperSummary]:
        """Return the papers that are in the file."""
        exists = self.path and self.path.exists()
        return [paper for _, paper in self.papers.iter_rows()] if exists else []

    def store_papers(self, papers: Sequence[PaperSummary]) -> None:
        """Replace the stored summaries of the papers in the file with `papers`."""
        self.papers.replace_all({paper.path: paper for paper in papers})

    def delete_unused_results(self, used_keys: set[str]) -> None:
        """Delete the results that this output no longer uses, unless another output does."""
        if unused_keys := set(self.result_usage) - used_keys:
            self.result_usage.delete_many(unused_keys)
            for other_output in self.iter_others():
                unused_keys.difference_update(other_output.result_usage.select_keys(unused_keys))
            open_results_table(self._database).delete_many(unused_keys)

    def _open_outputs(self) -> KeyValueTable[OutputRow]:
        return open_record_table(self._database.get_schema(), "output", OutputRow)
