"""Updates an output's dataset with what a run extracted, under the control of the drop guard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from refld.entities.assembly import AssemblyOptions, update_dataset
from refld.entities.link_table import LinkSource
from refld.entities.stored_dataset import StoredDataset
from refld.entities.tables import DatasetTables
from refld.errors import RefldError
from refld.inputs.discovery import escape_undecodable_bytes
from refld.job.assessment import (
    Assessment,
    assess_run,
    describe_losses,
    describe_objection,
    retain_lost_papers,
)
from refld.job.datasets import open_tables, summarise_papers
from refld.job.drop_guard import PaperSummary
from refld.job.former_entries import FormerEntryRecorder, pair_extracted_again
from refld.job.input_records import InputRecord, sort_by_content
from refld.job.lapsed_decisions import describe_lapsed_decisions
from refld.job.link_sources import select_registries, select_work_sources
from refld.job.output_state import OutputState
from refld.job.report import PaperChanges, PaperOutcome, Report, build_report
from refld.job.sources import Extraction, JobContext, build_loaders
from refld.review import get_decisions_path
from refld.workers.local_pipeline import get_pipeline


@dataclass(frozen=True)
class UpdateResult:
    """An updated dataset that has not been committed or exported yet."""

    tables: DatasetTables
    dataset: StoredDataset
    records: list[InputRecord]  # with any lost papers that were kept as stale
    papers: list[PaperSummary]
    report: Report


@dataclass(frozen=True)
class DatasetUpdater:
    """`previous_papers`, which were read as `previous_records`, are in the file of `output`."""

    context: JobContext
    sources: Sequence[LinkSource]
    output: OutputState
    previous_records: Sequence[InputRecord]
    previous_papers: Sequence[PaperSummary]

    def apply_extraction(self, extraction: Extraction, *, include_related: bool) -> UpdateResult:
        """Update the tables without committing. Raise `RefldError` if the drop guard objects."""
        settings, database, path = self.context.settings, self.context.database, self.output.path
        if extraction.strings and self.previous_papers:
            advice = "delete it or choose another name"
            raise RefldError(f"{path}: it holds converted papers, not strings; {advice}")
        recorder = self._record_former_entries(extraction.records)
        database.create_savepoint()
        tables, papers, assessment = self._update_tables(extraction)
        objection = None if self.context.confirm_drop else describe_objection(assessment)
        warnings = []
        if path and (extraction.error or objection):
            if not assessment.closes_published:
                raise extraction.error or RefldError(f"{path}: left as it was, because {objection}")
            database.restore_savepoint()
            records = retain_lost_papers(assessment, self.previous_records, extraction.records)
            extraction = replace(extraction, records=sort_by_content(records))
            tables, papers, assessment = self._update_tables(extraction)
            cause = escape_undecodable_bytes(str(extraction.error or objection))
            warnings.append(
                f"{path}: rewritten to remove withheld items, with the last good results in the "
                f"state kept as stale, because {cause}"
            )
        if include_related:
            tables.related.resolve_pending()
        dataset = StoredDataset(tables, settings, is_from_strings=bool(extraction.strings))
        report = _build_report(tables, dataset, extraction)
        report.exit_status |= bool(warnings)
        report.warnings = warnings + describe_losses(
            assessment, self.previous_records, dataset.base_uri
        )
        if path and recorder and not extraction.error:
            report.warnings += describe_lapsed_decisions(
                self.context.decisions.decisions,
                recorder.collect_applied_edits(extraction.records),
                settings.decisions or get_decisions_path(path),
                dataset,
            )
        report.changes = self._list_changes(papers, assessment)
        return UpdateResult(tables, dataset, extraction.records, papers, report)

    def _record_former_entries(self, records: Sequence[InputRecord]) -> FormerEntryRecorder | None:
        """Return None if no decision can have lapsed since the last run."""
        context = self.context
        if not context.decisions:
            return None
        pairs = pair_extracted_again(self.previous_records, records)
        is_state_lost = self.previous_papers and not self.previous_records
        if not (pairs or is_state_lost):
            return None
        parser = get_pipeline(context.settings.model)
        recorder = FormerEntryRecorder(context.database, context.decisions, parser)
        for old_record, record in pairs:
            recorder.record_entries(old_record, record)
        return recorder

    def _update_tables(
        self, extraction: Extraction
    ) -> tuple[DatasetTables, list[PaperSummary], Assessment]:
        context, settings = self.context, self.context.settings
        tables = open_tables(context.database, self.output.row.dataset_id or 0)
        options = AssemblyOptions(
            select_work_sources(self.sources),
            context.decisions,
            include_mentions=settings.contexts,
            is_from_strings=bool(extraction.strings),
            proceedings=settings.proceedings,
        )
        loaders = build_loaders(context, extraction, select_registries(self.sources))
        update_dataset(tables, loaders, options)
        papers = summarise_papers(tables)
        assessment = assess_run(
            self.previous_papers,
            papers,
            tables.registry.successors,
            self.previous_records,
            extraction.records,
        )
        return tables, papers, assessment

    def _list_changes(self, papers: Sequence[PaperSummary], assessment: Assessment) -> PaperChanges:
        old_digests = {paper.path: paper.content_digest for paper in self.previous_papers}
        digests = {paper.path: paper.content_digest for paper in papers}
        changed_paths = [
            path for path in digests if old_digests.get(path) not in (None, "", digests[path])
        ]
        removed_paths = old_digests.keys() - digests.keys() - assessment.withheld_paths
        groups = (
            digests.keys() - old_digests.keys(),
            changed_paths,
            assessment.withheld_paths,
            removed_paths,
        )
        base_uri = self.context.settings.namespace
        return PaperChanges(*([base_uri + path for path in sorted(paths)] for paths in groups))


def _build_report(tables: DatasetTables, dataset: StoredDataset, extraction: Extraction) -> Report:
    if extraction.strings:
        reference_count = len(extraction.strings.references) - len(extraction.failed_lines)
        return build_report(dataset, extraction.failed_lines, reference_count)
    outcomes = []
    for row in tables.papers.iter_by_file():
        if row.entry.head.is_volume:
            continue
        paper, uri = dataset.describe_paper(row)
        reference_count = row.entry.reference_count if row.path else 0
        outcomes.append(
            PaperOutcome(
                paper.file,
                paper.status,
                paper.problem,
                paper.warnings,
                uri,
                reference_count,
                paper.file_pages,
            )
        )
    return build_report(dataset, outcomes, sum(outcome.references for outcome in outcomes))
