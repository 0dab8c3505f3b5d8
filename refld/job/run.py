"""The one flow of a job: extract, update the dataset, export. Every entry point calls it."""

import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from refld import __version__
from refld.errors import RefldError
from refld.export import get_output_format
from refld.export.output_file import write_output
from refld.job.link_sources import open_link_sources
from refld.job.output_state import OutputState
from refld.job.progress import ProgressReporter
from refld.job.report import PaperChanges, Report, get_stored_report_path, load_report
from refld.job.sources import Extraction, JobContext, JobInput
from refld.job.withholding import find_withheld
from refld.records.dataset import Dataset
from refld.review import DecisionSet, get_decisions_path
from refld.settings import Settings
from refld.storage.database import (
    StateDatabase,
    get_output_name,
    get_state_directory,
    open_database,
)
from refld.storage.permissions import FILE_MODE, restrict_state
from refld.util.atomic_write import check_output_path, write_file_atomically
from refld.util.file_version import get_file_version
from refld.util.fingerprint import compute_stage_fingerprint
from refld.util.hashing import compute_record_digest

if TYPE_CHECKING:
    from refld.entities.link_table import LinkSource
    from refld.job.update import UpdateResult


def run_in_memory(
    job_input: JobInput,
    settings: Settings,
    progress: ProgressReporter | None = None,
    *,
    include_related: bool = True,
) -> tuple[Dataset, Report]:
    """Run the job on a temporary state, which lasts for as long as the returned dataset.

    Without `include_related`, the dataset has no people or venues, which only RDF needs.
    """
    progress, decisions = progress or ProgressReporter(), _load_decisions(settings, None)
    with open_link_sources(settings.link, progress) as sources:
        database = StateDatabase.create_temporary()
        job = _Job(JobContext(settings, database, decisions, progress, False), sources, "", None)
        try:
            extraction = job.extract(job_input)
            result = job.update_dataset(job_input, extraction, include_related=include_related)
        except BaseException:
            database.close()
            raise
    weakref.finalize(result.dataset, database.close)
    return result.dataset, job.complete_report(result.report, extraction)


def run_to_file(
    job_input: JobInput,
    output: Path,
    settings: Settings,
    progress: ProgressReporter | None = None,
    *,
    confirm_drop: bool = False,
) -> Report:
    """Run the job on the state of `output`, and write that file.

    Raises `RefldError` if nothing could be done, and then leaves `output` as it was.
    """
    get_output_format(str(output), settings.format)
    check_output_path(output)
    progress = progress or ProgressReporter()
    directory = get_state_directory(output, settings.state)
    # These errors are deferred if an embargo may have to remove an item from `output`.
    errors: list[RefldError] = []
    can_defer = output.exists() and directory.exists()
    try:
        decisions = _load_decisions(settings, output)
    except RefldError as error:
        if not can_defer:
            raise
        errors.append(error)
        decisions = None
    with open_link_sources(settings.link, progress, errors if can_defer else None) as sources:
        restrict_state(directory, [file for file in (output, settings.report) if file])
        with open_database(directory, settings.wait, progress.report_step) as database:
            _start_upgrade(database, directory)
            state = OutputState(database, get_output_name(output, directory))
            if missing_error := _check_default_decisions(state, output, settings):
                errors.append(missing_error)
                decisions = None
            if decisions is None:
                if (previous_decisions := state.load_decisions()) is None:
                    raise errors[0]
                decisions = DecisionSet(previous_decisions)
            context = JobContext(settings, database, decisions, progress, confirm_drop)
            job = _Job(context, sources, state.name, output)
            return job.write_file(job_input, output, directory, errors[0] if errors else None)


class _Job:
    def __init__(
        self,
        context: JobContext,
        sources: Sequence[LinkSource],
        name: str,
        path: Path | None,
    ) -> None:
        self._context, self._sources = context, sources
        self._output = OutputState(context.database, name, path)
        self._previous_records = self._output.load_records()
        self._warnings = [warning for source in sources for warning in source.warnings]

    def extract(self, job_input: JobInput) -> Extraction:
        return job_input.extract(self._context, self._previous_records, self._output.result_usage)

    def update_dataset(
        self, job_input: JobInput, extraction: Extraction, *, include_related: bool
    ) -> UpdateResult:
        # A run in which nothing has changed skips these slow imports.
        from refld.job.datasets import attach_dataset
        from refld.job.update import DatasetUpdater

        context, output = self._context, self._output
        checksums = {record.head.checksum for record in extraction.records if record.head.checksum}
        papers = attach_dataset(
            context.database, output, job_input.dataset_key, checksums, self._warnings.append
        )
        updater = DatasetUpdater(context, self._sources, output, self._previous_records, papers)
        return updater.apply_extraction(extraction, include_related=include_related)

    def complete_report(self, report: Report, extraction: Extraction) -> Report:
        report.read, report.passed_over = extraction.extracted_count, extraction.skipped_files
        report.warnings = extraction.warnings + self._warnings + report.warnings
        return report

    def write_file(
        self, job_input: JobInput, path: Path, state_directory: Path, error: RefldError | None
    ) -> Report:
        context, output, settings = self._context, self._output, self._context.settings
        extraction = self.extract(job_input)
        if error:
            extraction = replace(extraction, error=error)
        if extraction.error and not extraction.records:
            raise extraction.error
        cache_key, records = self._compute_cache_key(extraction), extraction.records
        is_current = cache_key and cache_key == output.row.cache_key and output.layout
        if report := load_report(path, settings.state) if is_current else None:
            report.warnings, report.changes = [], PaperChanges()
        else:
            is_rdf = get_output_format(path.name, settings.format).is_rdf
            result = self.update_dataset(job_input, extraction, include_related=is_rdf)
            report, records = result.report, result.records
            # The report of a run that lost papers does not describe the next run.
            cache_key = "" if report.warnings and report.exit_status else cache_key
            if omissions := self._export_dataset(result, path, state_directory):
                report.warnings += omissions
                cache_key = ""  # the next run repeats them
            report.warnings += self._purge_withheld(result, state_directory)
            output.store_papers(result.papers)
        output.store_records(records)
        output.store_decisions(context.decisions.decisions)
        self.complete_report(report, extraction)
        with write_file_atomically(
            get_stored_report_path(state_directory, output.name), FILE_MODE
        ) as stream:
            stream.write(report.encode_json())
        output.update_row(
            cache_key=cache_key,
            signature=get_file_version(path),
            used_default_decisions=bool(context.decisions) and not settings.decisions,
        )
        output.delete_unused_results(
            extraction.used_keys | {record.key for record in records if record.key}
        )
        context.database.commit_changes()
        context.database.erase_if_requested()
        return report

    def _compute_cache_key(self, extraction: Extraction) -> str:
        """Return a digest of all that the output is made from, or "" if it must be made again."""
        if self._sources or extraction.error or extraction.strings:
            return ""
        return compute_record_digest(
            self._compute_render_key(),
            compute_stage_fingerprint("assembly"),
            self._context.settings.contexts,
            self._context.decisions.decisions,
            [record.compute_content_digest() for record in extraction.records],
        )

    def _compute_render_key(self) -> str:
        settings = self._context.settings
        options = (
            settings.namespace,
            settings.dataset,
            settings.proceedings,
            settings.format,
            settings.deposit,
        )
        return compute_record_digest(compute_stage_fingerprint("export"), options, __version__)

    def _export_dataset(self, result: UpdateResult, path: Path, state_directory: Path) -> list[str]:
        """Replace the file `path`, and return a warning for whatever its format omits."""
        output, changes = self._output, result.tables.changes
        output_format = get_output_format(path.name, self._context.settings.format)
        render_key = self._compute_render_key()
        previous = None
        if output.layout and render_key == output.row.render_key:
            prefixes = changes.list_changed_prefixes(output.row.revision)
            previous = None if prefixes is None else (path, output.layout, prefixes)
        with write_file_atomically(path) as stream:
            layout, omissions = write_output(result.dataset, output_format, stream, previous)
            # Commit before the file is replaced, so that every published URI is in the history.
            output.update_row(cache_key="")
            _finish_upgrade(self._context.database, state_directory)
            self._context.database.commit_changes()
        output.store_layout(layout)
        output.update_row(revision=changes.revision, render_key=render_key)
        return omissions

    def _purge_withheld(self, result: UpdateResult, state_directory: Path) -> list[str]:
        """Purge the state, and return a warning for each other output that must be rewritten."""
        from refld.job.purge import purge_withheld

        database, records = self._context.database, result.records
        names = purge_withheld(database, self._output, self._previous_records, records)
        for name in names:
            get_stored_report_path(state_directory, name).unlink(missing_ok=True)
        if names or find_withheld(self._previous_records, records):
            if result.tables.registry.related:
                # People and venues would otherwise keep the item's names until the next RDF run.
                result.tables.related.resolve_pending()
            database.request_erasure()
        return [f"{name} holds an item that is now withheld; convert it again" for name in names]


def _check_default_decisions(
    state: OutputState, output: Path, settings: Settings
) -> RefldError | None:
    file = get_decisions_path(output)
    if not state.row.used_default_decisions or settings.decisions or file.exists():
        return None
    return RefldError(
        f"{file}: the last run applied this decisions file, which no longer exists; "
        "restore it, or create an empty file to discard the decisions"
    )


def _load_decisions(settings: Settings, output: Path | None) -> DecisionSet:
    if settings.decisions and not settings.decisions.exists():
        advice = "correct the path, or create an empty file to run without decisions"
        raise RefldError(f"{settings.decisions}: the decisions file does not exist; {advice}")
    file = settings.decisions or (get_decisions_path(output) if output else None)
    return DecisionSet.load_file(file) if file else DecisionSet()


def _start_upgrade(database: StateDatabase, directory: Path) -> None:
    if database.version == 1:
        from refld.job.migration import migrate_format_1

        migrate_format_1(database, directory)
    else:
        database.set_current_version()


def _finish_upgrade(database: StateDatabase, directory: Path) -> None:
    if database.version == 1:
        from refld.job.migration import finish_migration

        finish_migration(database, directory)
