"""CSL-JSON, for Zotero and pandoc."""

from collections.abc import Sequence
from typing import BinaryIO

from msgspec import json

from refld.export.bibliography import (
    BibliographyItem,
    format_page_range,
    get_work_url,
    iter_bibliography_items,
)
from refld.records.dataset import Dataset
from refld.records.works import AgentName, WorkType

_CSL_TYPES: dict[WorkType | None, str] = {
    "article": "article-journal",
    "conference-paper": "paper-conference",
    "workshop-paper": "paper-conference",
    "chapter": "chapter",
    "book": "book",
    "thesis": "thesis",
    "report": "report",
    "webpage": "webpage",
    "preprint": "article",
    "software": "software",
    "dataset": "dataset",
    "legal-case": "legal_case",
    "legislation": "legislation",
    "patent": "patent",
    "standard": "standard",
    None: "document",
}


def write_csl(dataset: Dataset, stream: BinaryIO) -> None:
    """Write an array of the works of `dataset` to `stream`, with each work's URI as its `id`."""
    stream.write(b"[")
    for index, item in enumerate(iter_bibliography_items(dataset)):
        stream.write((b",\n" if index else b"\n") + json.encode(_build_csl_item(item)))
    stream.write(b"\n]\n")


def _build_csl_item(item: BibliographyItem) -> dict[str, object]:
    work, details = item.publication.work, item.details
    preprint_number = work.arxiv if work.type == "preprint" else None
    variables = {
        "id": item.publication.uri,
        "citation-key": item.citation_key,
        "type": _CSL_TYPES[work.type],
        "author": _build_csl_names(work.authors),
        "editor": _build_csl_names(work.editors),
        "translator": _build_csl_names(work.translators),
        "title": work.title,
        "container-title": work.container,
        "collection-title": work.series,
        "issued": work.iso_date and {"date-parts": [list(map(int, work.iso_date.split("-")))]},
        "volume": work.volume,
        "issue": work.issue,
        "page": format_page_range(work, "-"),
        "edition": work.edition,
        "genre": work.genre,
        "publisher": work.publisher or work.organization,
        "publisher-place": work.location,
        "number": work.number or work.ecli or work.article_number or preprint_number,
        "authority": work.court,
        "DOI": work.doi,
        "PMID": work.pmid,
        "ISBN": work.isbn,
        "ISSN": work.issn,
        "URL": get_work_url(work) or details.full_text_url,
        "abstract": details.abstract,
        "keyword": ", ".join((*details.keywords, *details.subjects)),
        "language": details.language,
        "note": item.raw_text or (work.number and work.ecli),
    }
    return {key: value for key, value in variables.items() if value}


def _build_csl_names(names: Sequence[AgentName]) -> list[dict[str, str]]:
    name_fields = (
        {"literal": name.name, "family": name.family, "given": name.given, "suffix": name.suffix}
        for name in names
    )
    return [{key: value for key, value in fields.items() if value} for fields in name_fields]
