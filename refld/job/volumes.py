"""Applies the metadata of a file to the volume in it, and the volume's to its contributions."""

from collections import Counter

from msgspec.structs import replace

from refld.records.papers import Paper, PaperStatus
from refld.records.references import Reference
from refld.records.works import CONTRIBUTION_TYPES, Work


def describe_contributions(volume: Paper, record_work: Work, result: Paper) -> Paper:
    """Return `volume` with the contributions of its extraction `result`, in its container.

    `record_work` is the metadata from a repository, a CSV or `[proceedings]`. The volume has the
    type and the container of its contributions, which give it their venue.
    """
    work, papers = volume.work, result.contributions
    if work.type not in CONTRIBUTION_TYPES:
        work = replace(work, type=result.work.type or ("chapter" if work.type == "book" else None))
    if record_work.container:
        is_proceedings = work.type == "conference-paper" and not record_work.title
        work = replace(work, title=work.container) if is_proceedings else work
    elif work.type in ("conference-paper", "chapter"):
        work = replace(work, container=work.title)
    if not work.container:
        venues = Counter((paper.work.type, paper.work.container) for paper in papers)
        (work_type, container), count = venues.most_common(1)[0]
        if container and 2 * count > len(papers):
            work = replace(work, type=work_type, container=container)
    contributions = [replace(paper, work=_inherit_fields(paper.work, work)) for paper in papers]
    # A volume has no record of its own in a report, or in JSON Lines.
    first = contributions[0]
    contributions[0] = replace(first, warnings=volume.warnings + first.warnings)
    return replace(
        volume, work=work, warnings=(), is_volume=True, contributions=tuple(contributions)
    )


def join_contributions(volume: Paper) -> Paper:
    """Return `volume` as one work that has the references of all its contributions."""
    references: list[Reference] = []
    for paper in volume.contributions:
        offset = len(references)
        references += [
            item if item.refers_to is None else replace(item, refers_to=item.refers_to + offset)
            for item in paper.references
        ]
    warnings = [text for paper in (volume, *volume.contributions) for text in paper.warnings]
    status: PaperStatus = "ok" if references else "no-references"
    return Paper(
        "", status, warnings=tuple(warnings), format=volume.format, references=tuple(references)
    )


def _inherit_fields(work: Work, volume: Work) -> Work:
    if volume.container:
        work = replace(work, type=volume.type or work.type, container=volume.container)
    shared_fields = Work(
        year=volume.year,
        series=volume.series,
        volume=volume.volume,
        issue=volume.issue,
        publisher=volume.publisher,
        issn=volume.issn,
    )
    return work.fill_missing_fields(shared_fields)
