"""OpenCitations' two CSV files, metadata and citations, in one ZIP archive."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from refld.export.csv_table import escape_cell
from refld.export.deposits import (
    PaperSelection,
    get_deposit_values,
    iter_citations,
    open_archive_member,
)
from refld.records.dataset import Dataset
from refld.records.works import AgentName, Work, WorkType
from refld.util.hashing import compute_digest

_METADATA_COLUMNS = "id title author pub_date venue volume issue page type publisher editor"
_RESOURCE_TYPES: dict[WorkType | None, str] = {
    "article": "journal article",
    "conference-paper": "proceedings article",
    "workshop-paper": "proceedings article",
    "chapter": "book chapter",
    "book": "book",
    "thesis": "dissertation",
    "report": "report",
    "preprint": "preprint",
    "dataset": "dataset",
    "standard": "standard",
}
_PAGE_RANGE_PATTERN = re.compile(r"[A-Za-z]?[1-9][0-9]*-[A-Za-z]?[1-9][0-9]*")
_SEPARATOR_PATTERN = re.compile(r"[\s,;\[\]]+")
_BRACKET_TABLE = str.maketrans("[]", "()")  # square brackets enclose identifiers


def write_opencitations(dataset: Dataset, stream: BinaryIO) -> list[str]:
    """Write `citations.csv` and `metadata.csv`, and return warnings about what they omit."""
    papers = PaperSelection(dataset, lambda paper: _get_required_values(paper.work))
    uris_by_identifier: dict[str, str] = {}
    omitted_count = 0

    def iter_citation_rows() -> Iterator[Sequence[str]]:
        nonlocal omitted_count
        for citing_paper, work in papers:
            citing_uri = citing_paper.uri or ""
            citing_id = _build_identifier(citing_uri, work)
            cited_ids = {citing_id}
            for _, cited_work, uri in iter_citations(dataset, citing_paper):
                if not (uri and (cited_id := _build_identifier(uri, cited_work))):
                    omitted_count += 1
                elif cited_id not in cited_ids:
                    cited_ids.add(cited_id)
                    uris_by_identifier.setdefault(citing_id, citing_uri)
                    uris_by_identifier.setdefault(cited_id, uri)
                    yield citing_id, cited_id

    with zipfile.ZipFile(stream, "w") as archive:
        _write_table(archive, "citations.csv", ("citing_id", "cited_id"), iter_citation_rows())
        metadata_rows = (
            _build_metadata_row(identifier, get_deposit_values(dataset.publications[uri]))
            for identifier, uri in uris_by_identifier.items()
        )
        _write_table(archive, "metadata.csv", _METADATA_COLUMNS.split(), metadata_rows)
    warnings = papers.list_warnings()
    if omitted_count:
        warnings.append(
            f"the deposit omits {omitted_count} of the citations, because OpenCitations needs an "
            "identifier of the cited work, or its title, author and year"
        )
    return warnings


def _write_table(
    archive: zipfile.ZipFile, name: str, columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    with io.TextIOWrapper(open_archive_member(archive, name), "utf-8", newline="") as text_stream:
        writer = csv.writer(text_stream, quoting=csv.QUOTE_ALL)
        writer.writerow(columns)
        writer.writerows(map(escape_cell, row) for row in rows)


def _get_required_values(work: Work) -> dict[str, object]:
    """Return the values that OpenCitations requires: an identifier, or else a description."""
    description = {"title": work.title, "authors": work.authors or work.editors, "year": work.year}
    return {} if _find_external_identifier(work) else dict(description)


def _find_external_identifier(work: Work) -> str | None:
    identifiers = {
        "doi": work.doi,
        "pmid": work.pmid,
        "arxiv": work.arxiv if work.type != "standard" else None,
        "isbn": work.isbn if work.type == "book" else None,  # a chapter has its book's
    }
    scheme = next(filter(identifiers.get, identifiers), None)
    return scheme and f"{scheme}:{identifiers[scheme]}"


def _build_identifier(uri: str, work: Work) -> str:
    """Return the identifier of `work`, or "" if OpenCitations would not accept the work."""
    if not all(_get_required_values(work).values()):
        return ""
    return _find_external_identifier(work) or f"temp:{compute_digest(uri)}"


def _build_metadata_row(identifier: str, work: Work) -> list[object]:
    venue = (work.container or "").translate(_BRACKET_TABLE)
    is_in_journal = bool(venue) and work.type == "article"
    pages = f"{work.first_page}-{work.last_page or work.first_page}"
    has_type = work.type in _RESOURCE_TYPES and (venue or work.type != "chapter")
    return [
        identifier,
        work.title,
        _format_names(work.authors),
        work.iso_date,
        f"{venue} [issn:{work.issn}]" if is_in_journal and work.issn else venue,
        work.volume if is_in_journal else None,
        work.issue if is_in_journal else None,
        pages if _PAGE_RANGE_PATTERN.fullmatch(pages) else None,
        _RESOURCE_TYPES[work.type] if has_type else "other",
        (work.publisher or "").translate(_BRACKET_TABLE).replace(";", ","),
        _format_names(work.editors),
    ]


def _format_names(names: Sequence[AgentName]) -> str:
    # OpenCitations rejects a list that repeats a name.
    return "; ".join(dict.fromkeys(filter(None, map(_format_name, names))))


def _format_name(name: AgentName) -> str:
    """Return "Family, Given [orcid:ID]". A name without a comma is an organisation's."""
    family, given = (
        _SEPARATOR_PATTERN.sub(" ", part or "").strip() for part in (name.sort_name, name.given)
    )
    text = family if name.name or not family else f"{family}, {given}".rstrip()
    return f"{text} [orcid:{name.orcid}]".lstrip() if name.orcid else text
