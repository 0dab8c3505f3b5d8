"""The two types of input of a job, papers and reference strings, behind one interface."""

import os
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Protocol

from msgspec.structs import replace

from refld.errors import RefldError
from refld.inputs.discovery import InputCollector
from refld.job.extraction import PaperExtractor
from refld.job.input_records import InputRecord, load_paper, open_results_table, sort_by_content
from refld.job.missing_text import release_missing_texts, retain_missing_texts
from refld.job.pasted_notes import are_notes
from refld.job.progress import ProgressReporter
from refld.job.reference_strings import InputLine, parse_input_lines
from refld.job.report import PaperOutcome
from refld.job.stale_records import restore_stale_records
from refld.job.withholding import anonymise_withheld, find_withheld
from refld.records.papers import InputDocument, Paper, wrap_references
from refld.review import DecisionSet
from refld.settings import Settings
from refld.storage.database import StateDatabase
from refld.storage.tables import open_scalar_table
from refld.util.fingerprint import compute_stage_fingerprint
from refld.util.hashing import compute_record_digest
from refld.workers.executor import build_worker_config, open_executor
from refld.workers.local_pipeline import get_pipeline

if TYPE_CHECKING:
    from refld.entities.paper_table import PaperLoaders
    from refld.linking.organization_index import OrganizationIndex


@dataclass(frozen=True)
class JobContext:
    """The settings and resources that all steps of one run share."""

    settings: Settings
    database: StateDatabase
    decisions: DecisionSet
    progress: ProgressReporter
    confirm_drop: bool


@dataclass(frozen=True)
class Extraction:
    """What was read in one run."""

    records: list[InputRecord] = field(default_factory=list)
    used_keys: set[str] = field(
        default_factory=set
    )  # of results, including files that are no papers
    extracted_count: int = 0
    skipped_files: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    strings: Paper | None = None
    failed_lines: list[PaperOutcome] = field(default_factory=list)
    error: RefldError | None = None  # stops a run with an output, unless an embargo needs it


class JobInput(Protocol):
    """The input of a job: papers or reference strings."""

    @property
    def dataset_key(self) -> str:
        """A key that is equal for the inputs of outputs that are one dataset."""

    def extract(
        self,
        context: JobContext,
        previous_records: Sequence[InputRecord],
        usage_table: MutableMapping[str, bytes],
    ) -> Extraction:
        """Read the input. `usage_table` gets the key of each cached result that is used."""


@dataclass(frozen=True)
class PaperInput:
    """Papers under paths, or documents that are already in memory."""

    source: InputCollector | Sequence[InputDocument]
    dataset_key: str = ""
    path_error: RefldError | None = None

    def extract(
        self,
        context: JobContext,
        previous_records: Sequence[InputRecord],
        usage_table: MutableMapping[str, bytes],
    ) -> Extraction:
        """Extract the documents. Failed ones keep their result from `previous_records` as stale."""
        collector = self.source if isinstance(self.source, InputCollector) else None
        config = build_worker_config(context.settings)
        with open_executor(config, context.settings) as executor:
            extractor = PaperExtractor(
                context.database, usage_table, config, executor, context.progress
            )
            extractor.extract_documents(self._iter_documents(context.database), previous_records)
        withheld_ids = set(map(id, find_withheld(previous_records, extractor.input_records)))
        public_records = [record for record in previous_records if id(record) not in withheld_ids]
        records = restore_stale_records(extractor.input_records, public_records)
        if context.confirm_drop:
            records = release_missing_texts(records)
        else:
            records = retain_missing_texts(records, public_records)
        error = self.path_error
        if collector and not (records or error or context.confirm_drop):
            error = collector.build_no_papers_error(len(extractor.skipped_files))
        return Extraction(
            sort_by_content(records),
            extractor.used_keys,
            extractor.extracted_count,
            sorted(extractor.skipped_files + (collector.skipped_files if collector else [])),
            collector.list_warnings() if collector else [],
            error=error,
        )

    def _iter_documents(self, database: StateDatabase) -> Iterable[tuple[str, InputDocument]]:
        if isinstance(self.source, InputCollector):
            return self.source.iter_documents(
                open_scalar_table(database.get_schema(), "harvest", bytes)
            )
        return (("", document) for document in self.source)


@dataclass(frozen=True)
class StringInput:
    """Reference strings. `name` is what messages call their file."""

    lines: Sequence[InputLine]
    name: str
    dataset_key: str = ""

    def extract(
        self,
        context: JobContext,
        previous_records: Sequence[InputRecord],
        usage_table: MutableMapping[str, bytes],
    ) -> Extraction:
        """Parse `lines`, and apply the decisions of `context` to them."""
        references = parse_input_lines(self.lines, context.settings)
        if context.decisions:
            references = context.decisions.relabel_references(
                references, get_pipeline(context.settings.model)
            )
        failed_lines = [
            PaperOutcome(f"{self.name}, line {line.line_number}", "failed", reference.problem)
            for line, reference in zip(self.lines, references, strict=True)
            if reference.problem
        ]
        advice = "`refld convert` reads each citation of the notes in a .txt file"
        warning = f"the input looks like footnotes, and each is parsed as one reference; {advice}"
        return Extraction(
            strings=wrap_references(references),
            failed_lines=failed_lines,
            warnings=[warning] if are_notes([line.text for line in self.lines]) else [],
        )


def build_loaders(
    context: JobContext, extraction: Extraction, registries: Mapping[str, OrganizationIndex]
) -> PaperLoaders:
    """Return a loader for each paper of `extraction`, with the curator's corrections applied.

    Its affiliations are linked to `registries`, which are keyed by their versions.
    """
    if strings := extraction.strings:
        # The table compares their content, so a key that is never the same loses nothing.
        return {os.urandom(16).hex(): lambda: strings}
    from refld.job.former_entries import open_former_entries
    from refld.linking.affiliations import AffiliationResolver

    settings, decisions = context.settings, context.decisions
    resolve_affiliations = AffiliationResolver(list(registries.values())).resolve_paper
    results = open_results_table(context.database)
    options: list[object] = [settings.contexts, *registries]
    if decisions:
        model = build_worker_config(settings).model_bytes
        options += decisions.decisions, compute_stage_fingerprint("extraction"), model
    former_entries = dict(open_former_entries(context.database).iter_rows()) if decisions else {}
    options_digest = compute_record_digest(*options, former_entries)

    def load_corrected(record: InputRecord) -> Paper:
        paper = load_paper(record, results, include_contexts=settings.contexts)
        if decisions and record.key:
            correct = partial(
                decisions.correct_paper,
                parser=get_pipeline(settings.model),
                former_entries=former_entries.get(record.head.checksum or "", ()),
            )
            paper = replace(correct(paper), contributions=tuple(map(correct, paper.contributions)))
        return resolve_affiliations(paper)

    return {
        record.compute_content_digest() + options_digest: partial(load_corrected, record)
        for record in anonymise_withheld(extraction.records)
    }
