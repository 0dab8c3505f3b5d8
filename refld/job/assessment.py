"""Compares a run with the published output: what it withholds, and what it loses."""

from collections.abc import Container, Iterable, Sequence

from msgspec import Struct

from refld.job.drop_guard import Loss, PaperSummary, compute_loss, describe_excessive_loss
from refld.job.identity import get_paper_identifiers
from refld.job.input_records import InputRecord
from refld.job.withholding import find_withheld, mark_stale, select_withheld
from refld.records.papers import Access

MAX_LISTED_PAPER_COUNT = 20
_RETAINED_MESSAGE = "this run would drop it or its references; --confirm-drop accepts that"


class Assessment(Struct, frozen=True):
    """The differences between a run and the published output that the drop guard acts on."""

    loss: Loss  # excludes the withheld papers
    withheld_paths: set[str]  # of the published papers that are now withheld, for any reason
    unknown: list[PaperSummary]  # published, and now withheld because their access is unknown
    closes_published: bool  # then the output must be rewritten, whatever else is lost


def collect_withheld_identifiers(
    previous_records: Sequence[InputRecord],
    records: Sequence[InputRecord],
    access: Access | None = None,
) -> set[str]:
    """Return the identifiers of the papers that `records` withhold, with `access` if given."""
    identifiers = _collect_identifiers(find_withheld(previous_records, records, access))
    if access != "unknown":
        identifiers |= _collect_identifiers(
            record for record in previous_records if record.tombstone
        )
    # A name can be reused for another item, so only `find_withheld` compares names.
    withheld_records = select_withheld(records, access)
    return identifiers | _collect_identifiers(
        record for record in withheld_records if record.head.same_as or not previous_records
    )


def assess_run(
    previous_papers: Sequence[PaperSummary],
    papers: Sequence[PaperSummary],
    merged_paths: Container[str],
    previous_records: Sequence[InputRecord],
    records: Sequence[InputRecord],
) -> Assessment:
    """Compare `previous_papers`, read as `previous_records`, with `papers`, read as `records`."""
    closed_identifiers = collect_withheld_identifiers(previous_records, records, "closed")
    unknown_identifiers = collect_withheld_identifiers(previous_records, records, "unknown")
    absent_papers = compute_loss(previous_papers, papers, merged_paths).missing
    withheld_paths = {
        paper.path
        for paper in absent_papers
        if paper.identifiers & (closed_identifiers | unknown_identifiers)
    }
    closed_paths = {paper.path for paper in absent_papers if paper.identifiers & closed_identifiers}
    loss = compute_loss(
        [paper for paper in previous_papers if paper.path not in withheld_paths],
        papers,
        merged_paths,
    )
    unknown_paths = withheld_paths - closed_paths
    unknown_papers = [paper for paper in absent_papers if paper.path in unknown_paths]
    # The records also show a withdrawal that a killed run left unfinished.
    closes_published = bool(closed_paths) or any(
        old_record.key or old_record.head.work.title
        for old_record in find_withheld(previous_records, records, "closed")
    )
    if not previous_records:
        unknown_papers += _find_possible_matches(loss.missing, select_withheld(records, "unknown"))
        possibly_closed_papers = _find_possible_matches(
            loss.missing, select_withheld(records, "closed")
        )
        closes_published = closes_published or bool(possibly_closed_papers and not unknown_papers)
    return Assessment(loss, withheld_paths, unknown_papers, closes_published)


def _find_possible_matches(
    missing_papers: Sequence[PaperSummary], withheld_records: Sequence[InputRecord]
) -> list[PaperSummary]:
    """Return the `missing_papers` that may be among `withheld_records`.

    Without the state, only repository URIs on both sides prove that two items differ.
    """
    all_have_uris = all(record.head.same_as for record in withheld_records)
    return [
        paper
        for paper in missing_papers
        if withheld_records and not (all_have_uris and paper.has_repository_uri)
    ]


def describe_objection(assessment: Assessment) -> str | None:
    """Return why the run needs `--confirm-drop`, or None if it does not."""
    if assessment.unknown:
        return (
            f"this run would withdraw {len(assessment.unknown)} published paper(s) whose access is "
            "unknown; pass --repository URL to check each file, --assume-public if all are "
            "public, or --confirm-drop to withdraw them"
        )
    if loss_text := describe_excessive_loss(assessment.loss):
        return f"this run would drop {loss_text}; if that is right, run again with --confirm-drop"
    return None


def retain_lost_papers(
    assessment: Assessment, previous_records: Sequence[InputRecord], records: Sequence[InputRecord]
) -> list[InputRecord]:
    """Return `records` with the previous record, as stale, of each lost paper not closed."""
    loss = assessment.loss
    lost_papers = [*loss.missing, *assessment.unknown, *(before for before, _ in loss.reduced)]
    identifiers = {identifier for paper in lost_papers for identifier in paper.identifiers}
    identifiers -= collect_withheld_identifiers(previous_records, records, "closed")
    retained_records = [
        mark_stale(old_record, _RETAINED_MESSAGE)
        for old_record in previous_records
        if (old_record.key or old_record.head.work.title)
        and identifiers & get_paper_identifiers(old_record)
    ]
    restored_identifiers = _collect_identifiers(retained_records)
    superseded_identifiers = {
        identifier
        for before, after in loss.reduced
        if restored_identifiers & before.identifiers
        for identifier in after.identifiers
    }
    files = {(record.root, record.head.file) for record in retained_records}
    return retained_records + [
        record
        for record in records
        if record.head.status == "withheld"
        or not (
            (record.root, record.head.file) in files
            or superseded_identifiers & get_paper_identifiers(record)
        )
    ]


def describe_losses(
    assessment: Assessment, previous_records: Sequence[InputRecord], base_uri: str
) -> list[str]:
    """Return a warning for each paper that leaves the output or loses all its references."""
    loss = assessment.loss
    events = [(paper, "dropped, because it is no longer in the input") for paper in loss.missing]
    events += [(paper, f"lost all {paper.reference_count} references") for paper in loss.emptied]
    files = {
        identifier: old_record.head.file
        for old_record in (previous_records if events else ())
        for identifier in get_paper_identifiers(old_record)
        if old_record.head.file
    }
    warnings = []
    for paper, event in events:
        names = (files[identifier] for identifier in paper.identifiers if identifier in files)
        warnings.append(f"{min(names, default=base_uri + paper.path)}: {event}")
    warnings.sort()
    if (omitted_count := len(warnings) - MAX_LISTED_PAPER_COUNT) > 0:
        warnings[MAX_LISTED_PAPER_COUNT:] = [f"{omitted_count} more papers were dropped or emptied"]
    return warnings


def _collect_identifiers(records: Iterable[InputRecord]) -> set[str]:
    return {identifier for record in records for identifier in get_paper_identifiers(record)}
