"""Splits a volume, which is several papers in one PDF, into its contributions."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from refld.extraction.volumes.boundaries import find_contributions
from refld.extraction.volumes.description import describe_volume
from refld.extraction.volumes.page_range import PageRange
from refld.records.documents import Document
from refld.records.layout import LazyPages
from refld.records.papers import Paper
from refld.records.references import Reference
from refld.text.patterns import compile_lazily

_PAGE_NUMBERS_PATTERN = compile_lazily(r"(?:(?<=on page )|(?<=readable text \())[-–\d, ]+")

type PaperExtractor = Callable[[Document], Paper]


def extract_paper_or_volume(document: Document, extract_paper: PaperExtractor) -> Paper:
    """Return `extract_paper(document)`, or a volume with that result for each contribution."""
    pages = document.pages
    if not isinstance(pages, LazyPages):
        return extract_paper(document)
    layout = find_contributions(pages)
    contributions = [
        _extract_contribution(document.format, pages, indices, extract_paper)
        for indices in layout.contributions
    ]
    # Referee reports and a publisher's advertisements have titles and bylines too.
    if not layout.is_certain and sum(bool(paper.references) for paper in contributions) < 2:
        paper = extract_paper(document)
        return replace(paper, warnings=paper.warnings + (() if contributions else layout.warnings))
    warnings = document.warnings + layout.warnings
    front_matter = Paper("", "no-references")
    if front_page_count := layout.contributions[0].start:
        front_pages = PageRange(pages, range(front_page_count))
        front_matter = extract_paper(replace(document, pages=front_pages))
    if front_matter.references and not layout.is_certain and 4 * front_page_count > len(pages):
        paper = extract_paper(document)
        warning = f"this may be a volume with papers from page {front_page_count + 1}"
        return replace(paper, warnings=(*paper.warnings, f"{warning}; it is kept as one work"))
    if front_matter.references:
        warnings += (
            f"{len(front_matter.references)} references before page {front_page_count + 1} are "
            "left out, because they belong to no paper of this volume",
        )
    work = describe_volume(front_matter.work, PageRange(pages, range(front_page_count)))
    return Paper(
        "",
        "ok",
        warnings=warnings,
        format=document.format,
        work=work,
        is_volume=True,
        contributions=_remove_shared_dois(contributions, work.doi),
    )


def _extract_contribution(
    format_name: str, pages: LazyPages, indices: range, extract_paper: PaperExtractor
) -> Paper:
    """Return the paper at `indices`, with page numbers that count from the start of the file."""
    paper, offset = extract_paper(Document(format_name, PageRange(pages, indices))), indices.start

    def shift_numbers(match: re.Match[str]) -> str:
        return re.sub(r"\d+", lambda number: str(int(number[0]) + offset), match[0])

    warnings = [_PAGE_NUMBERS_PATTERN.sub(shift_numbers, text) for text in paper.warnings]
    list_pages = {item.page for item in paper.references if item.marker == "1" and not item.in_note}
    if len(list_pages) > 1:
        warnings.append(
            f"pages {offset + 1} to {indices.stop} have {len(list_pages)} numbered reference "
            "lists, and may hold several papers"
        )
    return replace(
        paper,
        warnings=tuple(warnings),
        references=tuple(_shift_pages(reference, offset) for reference in paper.references),
        file_pages=(indices.start + 1, indices.stop),
    )


def _shift_pages(reference: Reference, offset: int) -> Reference:
    mentions = (replace(m, page=m.page and m.page + offset) for m in reference.mentions)
    page = reference.page and reference.page + offset
    return replace(reference, page=page, mentions=tuple(mentions))


def _remove_shared_dois(papers: Sequence[Paper], volume_doi: str | None) -> tuple[Paper, ...]:
    """A DOI that several chapters print is that of their book."""
    counts = Counter([volume_doi, *(paper.work.doi for paper in papers)])
    return tuple(
        replace(paper, work=replace(paper.work, doi=None)) if counts[paper.work.doi] > 1 else paper
        for paper in papers
    )
