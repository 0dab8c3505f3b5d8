"""The machine-readable report of a run."""

from collections import Counter
from pathlib import Path

import msgspec
from msgspec import Struct, field

from refld import __version__
from refld.limits import TOO_LONG_PROBLEM
from refld.records.dataset import Dataset, get_linked_uris
from refld.records.papers import FAILURE_STATUSES, PaperStatus
from refld.storage.database import get_output_name, get_state_directory
from refld.util.hashing import compute_digest


class PaperOutcome(Struct, frozen=True, omit_defaults=True):
    """The result for one input document, or for one paper of a volume."""

    file: str
    status: PaperStatus
    problem: str | None = None
    warnings: tuple[str, ...] = ()
    uri: str | None = None
    references: int = 0
    file_pages: tuple[int, int] | None = None  # for a paper of a volume


class SourceOutcome(Struct):
    """The number of works with each link outcome, for one source."""

    outcomes: dict[str, int] = field(default_factory=dict)
    problem: str | None = None


class PaperChanges(Struct):
    """The URIs of the papers that differ from the last version of the output."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


class Report(Struct, kw_only=True):
    """The result of a run. docs/scheduled-job.md describes each key."""

    format: int = 1
    version: str = __version__
    started: str = ""
    seconds: float = 0
    exit_status: int = 0
    error: str | None = None  # why nothing was written
    read: int = 0  # papers that were read in this run, not taken from the state
    statuses: dict[PaperStatus, int] = field(default_factory=dict)
    references: int = 0
    works: int = 0
    linked: int = 0
    sources: dict[str, SourceOutcome] = field(default_factory=dict)
    changes: PaperChanges = field(default_factory=PaperChanges)
    warnings: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    papers: list[PaperOutcome] = field(default_factory=list)  # of strings: the lines that failed

    def encode_json(self) -> bytes:
        """Return the report as indented JSON with a final newline."""
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def build_report(dataset: Dataset, outcomes: list[PaperOutcome], reference_count: int) -> Report:
    """Return the counts of `dataset`, and the exit status that they and `outcomes` imply."""
    report = Report(papers=outcomes, references=reference_count, works=len(dataset.publications))
    report.statuses = dict(Counter(outcome.status for outcome in outcomes))
    for links in dataset.iter_links():
        report.linked += bool(get_linked_uris(links))
        for link in links:
            source = report.sources.setdefault(link.source, SourceOutcome())
            source.outcomes[link.outcome] = source.outcomes.get(link.outcome, 0) + 1
            source.problem = source.problem or link.problem
    is_source_down = any("unavailable" in source.outcomes for source in report.sources.values())
    warnings = (warning for outcome in outcomes for warning in outcome.warnings)
    is_over_limit = any(warning.endswith(TOO_LONG_PROBLEM) for warning in warnings)
    has_failures = not FAILURE_STATUSES.isdisjoint(report.statuses)
    report.exit_status = int(is_source_down or is_over_limit or has_failures)
    return report


def get_report_path(output: Path, state: Path | None = None) -> Path:
    """Return the path, in the directory `state`, of the report of the last run on `output`."""
    directory = get_state_directory(output, state)
    return get_stored_report_path(directory, get_output_name(output, directory))


def get_stored_report_path(state_directory: Path, name: str) -> Path:
    """Return the path of the report on the output that the state calls `name`."""
    return state_directory / f"{compute_digest(name) if '/' in name else name}.report.json"


def load_report(output: Path, state: Path | None = None) -> Report | None:
    """Return the report of the last run on `output`, or None if it is missing or invalid."""
    try:
        return msgspec.json.decode(get_report_path(output, state).read_bytes(), type=Report)
    except OSError, msgspec.DecodeError:
        return None
