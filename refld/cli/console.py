"""Progress reporting and the final summary, on stderr."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from refld.job.progress import ProgressReporter

if TYPE_CHECKING:
    from refld.job.report import Report

_LOG_INTERVAL_SECONDS = 10
_MAX_WARNING_COUNT = 20
_STATUS_LABELS = {
    "ok": "read",
    "no-references": "citing nothing",
    "no-fulltext": "without full text",
    "withheld": "withheld",
    "duplicate": "duplicate",
    "no-text": "without text",
    "failed": "failed",
    "stale": "kept from an earlier run",
}


def escape_control_characters(text: str) -> str:
    """Return `text` with non-printable characters escaped, so a terminal cannot interpret them."""
    return "".join(
        character if character.isprintable() else repr(character)[1:-1] for character in text
    )


def print_message(line: str) -> None:
    """Print `line` to stderr with control characters escaped."""
    print(escape_control_characters(line), file=sys.stderr, flush=True)


class _LogProgressReporter(ProgressReporter):
    """Prints progress lines, with counts at most once per `_LOG_INTERVAL_SECONDS`."""

    def __init__(self) -> None:
        self._completed_count, self._last_log_time = 0, time.monotonic()

    def report_step(self, message: str) -> None:
        print_message(message)

    def report_document_done(self) -> None:
        self._completed_count += 1
        self._print_throttled_message(f"{_format_count(self._completed_count, 'paper')} so far")

    def report_link_progress(self, source: str, done: int, works: int) -> None:
        self._print_throttled_message(
            f"{source}: {done:,} of {_format_count(works, 'work')} so far"
        )

    def _print_throttled_message(self, line: str) -> None:
        if time.monotonic() > self._last_log_time + _LOG_INTERVAL_SECONDS:
            self._last_log_time = time.monotonic()
            print_message(line)


class _TerminalProgressReporter(ProgressReporter):
    """Shows a progress bar.

    The total can exceed `expected_count`, because the papers in archives and exports are counted
    only as they are read.
    """

    def __init__(self, expected_count: int) -> None:
        from rich import progress
        from rich.console import Console

        self.progress_bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
        )
        self._task_id = self.progress_bar.add_task("reading", total=expected_count or None)
        self._expected_count, self._completed_count = expected_count, 0

    def report_step(self, message: str) -> None:
        self.progress_bar.update(self._task_id, description=message)

    def report_document_done(self) -> None:
        self._completed_count += 1
        total = max(self._expected_count, self._completed_count) if self._expected_count else None
        self.progress_bar.update(
            self._task_id, description="reading", completed=self._completed_count, total=total
        )

    def report_link_progress(self, source: str, done: int, works: int) -> None:
        self.progress_bar.update(self._task_id, completed=done, total=works)


@contextmanager
def show_progress(paths: Sequence[str] | None, *, quiet: bool) -> Iterator[ProgressReporter]:
    """Yield a reporter: none if `quiet`, a progress bar for `paths` on a terminal, else a log."""
    if quiet or paths is None or not sys.stderr.isatty():
        yield ProgressReporter() if quiet else _LogProgressReporter()
        return
    file_names = (name for path in paths for _, _, names in os.walk(path) for name in names)
    progress = _TerminalProgressReporter(
        sum(name.lower().endswith(".pdf") for name in (*paths, *file_names))
    )
    with progress.progress_bar:
        yield progress


def print_summary(
    report: Report, output_path: Path | None, *, quiet: bool, is_from_strings: bool = False
) -> None:
    """Print the failures and warnings in `report`, then its counts unless `quiet`.

    Failures and warnings are always printed because each indicates possible data loss.
    """
    from refld.records.papers import FAILURE_STATUSES

    for paper in report.papers:
        if paper.status in FAILURE_STATUSES:
            kept = " (its last good result is kept)" if paper.status == "stale" else ""
            print_message(f"failed: {paper.file}: {paper.problem}{kept}")
    for name, source in report.sources.items():
        if work_count := source.outcomes.get("unavailable"):
            works_text = _format_count(work_count, "work")
            print_message(f"failed: {name} was unavailable for {works_text}: {source.problem}")
    for warning in report.warnings:
        print_message(f"warning: {warning}")
    paper_warnings = [
        f"{paper.file}: {warning}" for paper in report.papers for warning in paper.warnings
    ]
    for warning in paper_warnings[:_MAX_WARNING_COUNT]:
        print_message(f"warning: {warning}")
    if len(paper_warnings) > _MAX_WARNING_COUNT:
        omitted_text = _format_count(len(paper_warnings) - _MAX_WARNING_COUNT, "more warning")
        print_message(f"and {omitted_text}; --report lists them all")
    if quiet:
        return
    if not is_from_strings:
        print_message(_format_paper_counts(report))
    counts_text = (
        f"{_format_count(report.references, 'reference')}, {_format_count(report.works, 'work')}"
    )
    linked_text = f", {report.linked:,} linked" if report.sources else ""
    output_text = f" in {output_path}" if output_path else ""
    print_message(f"{counts_text}{linked_text}{output_text} ({report.seconds:.1f} s)")
    changes = ((name, getattr(report.changes, name)) for name in report.changes.__struct_fields__)
    if change_texts := [f"{len(uris):,} {change}" for change, uris in changes if uris]:
        print_message(f"papers: {', '.join(change_texts)}")


def _format_paper_counts(report: Report) -> str:
    counts = {str(status): count for status, count in report.statuses.items()}
    status_texts = [
        f"{counts[status]:,} {label}"
        for status, label in _STATUS_LABELS.items()
        if status in counts
    ]
    skipped_text = (
        f"; {_format_count(len(report.passed_over), 'other file')} skipped"
        if report.passed_over
        else ""
    )
    return f"{_format_count(len(report.papers), 'paper')}: {', '.join(status_texts)}{skipped_text}"


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
