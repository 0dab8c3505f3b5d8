"""What `refld convert` and `refld parse` do: check the paths, run the job, write the report."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from refld.errors import RefldError
from refld.export import write
from refld.inputs import check_path
from refld.inputs.discovery import InputCollector, escape_undecodable_bytes
from refld.inputs.streams import Source, open_as_paths
from refld.job.progress import ProgressReporter
from refld.job.reference_strings import read_input_lines
from refld.job.report import Report
from refld.job.run import run_in_memory, run_to_file
from refld.job.sources import PaperInput, StringInput
from refld.review import get_decisions_path
from refld.settings import Settings
from refld.util.atomic_write import check_output_path, write_file_atomically
from refld.util.hashing import compute_digest


def convert_to_file(
    paths: Source | Iterable[Source],
    output: str | Path,
    settings: Settings | None = None,
    *,
    confirm_drop: bool = False,
    progress: ProgressReporter | None = None,
) -> Report:
    """Convert the papers under `paths` to `output`, with state, and return the report.

    Raises `RefldError` if nothing could be done, and then leaves `output` as it was.
    """
    output, settings = Path(output), settings or Settings()

    def run_job() -> Report:
        decisions = settings.decisions or get_decisions_path(output)
        own_files = [
            file for file in (output, decisions, settings.report, settings.metadata) if file
        ]
        usable_paths, path_error = _check_paths(path_list, output)
        collector = InputCollector(usable_paths, settings, own_files)
        dataset_key = collector.paths_digest
        if settings.exclude or settings.oai_set:
            dataset_key += f" {sorted(settings.exclude)!a} {settings.oai_set!a}"
        job_input = PaperInput(collector, dataset_key, path_error)
        return run_to_file(job_input, output, settings, progress, confirm_drop=confirm_drop)

    with open_as_paths(paths, settings.limits) as path_list:
        _check_path_conflicts(output, settings, path_list)
        return _run_with_report(run_job, settings)


def parse_to_file(
    source: Source,
    output: str | Path,
    settings: Settings | None = None,
    *,
    progress: ProgressReporter | None = None,
) -> Report:
    """Parse the strings in the file `source` to `output`, with state, and return the report.

    Raises `RefldError` if nothing could be done, and then leaves `output` as it was.
    """
    output, settings = Path(output), settings or Settings()
    with open_as_paths([source], settings.limits) as (path,):
        _check_path_conflicts(output, settings, [path])
        return _run_with_report(
            lambda: run_to_file(_read_strings(path, output, settings), output, settings, progress),
            settings,
        )


def parse_to_stream(
    source: str, stream: BinaryIO, settings: Settings, *, progress: ProgressReporter | None = None
) -> Report:
    """Parse the strings in the file `source` to JSON Lines in `stream`, without state."""
    if settings.format not in (None, "jsonl"):
        raise RefldError(f"format {settings.format} needs an output file; name one with -o")
    _check_path_conflicts(None, settings, [source])

    def run_job() -> Report:
        job_input = _read_strings(source, Path(), settings)
        dataset, report = run_in_memory(job_input, settings, progress, include_related=False)
        write(dataset, stream, ".jsonl")
        stream.flush()
        return report

    return _run_with_report(run_job, settings)


def _read_strings(source: str | Path, output: Path, settings: Settings) -> StringInput:
    lines = read_input_lines(str(source), settings.limits)
    origin = str((output if source == "-" else Path(source)).resolve())
    dataset_key = compute_digest(escape_undecodable_bytes(origin))
    return StringInput(lines, escape_undecodable_bytes(Path(source).name), dataset_key)


def _run_with_report(run_job: Callable[[], Report], settings: Settings) -> Report:
    """Time `run_job` and write its report, also when it fails: monitoring needs it most then."""
    if settings.report:
        check_output_path(settings.report)
    started, start_time = datetime.now(UTC).isoformat(timespec="seconds"), time.monotonic()

    def save_report(report: Report) -> Report:
        report.started, report.seconds = started, round(time.monotonic() - start_time, 2)
        if settings.report:
            with write_file_atomically(settings.report) as stream:
                stream.write(report.encode_json())
        return report

    try:
        report = run_job()
    except RefldError as error:
        with suppress(RefldError):
            save_report(Report(exit_status=2, error=escape_undecodable_bytes(str(error))))
        raise
    return save_report(report)


def _check_paths(
    paths: Sequence[str | Path], output: Path
) -> tuple[list[str | Path], RefldError | None]:
    """Return the usable `paths`, and the error of the first unusable one.

    The error is raised at once unless another path may withhold an item of an existing `output`.
    """
    usable_paths, errors = [], []
    for path in paths:
        try:
            check_path(str(path))
        except RefldError as error:
            errors.append(error)
        else:
            usable_paths.append(path)
    if errors and not (usable_paths and output.exists()):
        raise errors[0]
    return usable_paths, next(iter(errors), None)


def _check_path_conflicts(
    output: Path | None, settings: Settings, paths: Sequence[str | Path]
) -> None:
    """Raise `RefldError` if the run would write to a file that it also reads or writes."""
    inputs = (
        settings.metadata,
        settings.model,
        settings.decisions,
        *map(Path, (*settings.link, *paths)),
    )
    used_files = [
        file.resolve() for file in (*inputs, output and get_decisions_path(output)) if file
    ]
    for file in filter(None, (output, settings.report)):
        if file.resolve() in used_files:
            raise RefldError(f"{file}: is both an input and an output; choose another name")
        used_files.append(file.resolve())
