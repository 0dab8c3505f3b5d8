"""RIS, for EndNote and other reference managers."""

from collections.abc import Iterator
from typing import BinaryIO

from refld.export.bibliography import (
    BibliographyItem,
    format_inverted_name,
    get_work_url,
    iter_bibliography_items,
)
from refld.records.dataset import Dataset
from refld.records.works import AgentName, WorkType

_RIS_TYPES: dict[WorkType | None, str] = {
    "article": "JOUR",
    "conference-paper": "CPAPER",
    "workshop-paper": "CPAPER",
    "chapter": "CHAP",
    "book": "BOOK",
    "thesis": "THES",
    "report": "RPRT",
    "webpage": "ELEC",
    "preprint": "UNPB",
    "software": "COMP",
    "dataset": "DATA",
    "legal-case": "CASE",
    "legislation": "STAT",
    "patent": "PAT",
    "standard": "STAND",
    None: "GEN",
}


def write_ris(dataset: Dataset, stream: BinaryIO) -> None:
    """Write a record for each work of `dataset` to `stream`, with its URI in the `ID` field."""
    for item in iter_bibliography_items(dataset):
        # A line break in a value would start a new field.
        lines = (
            f"{tag}  - {' '.join(value.split())}\r\n" for tag, value in _iter_fields(item) if value
        )
        stream.write(("".join(lines) + "ER  - \r\n\r\n").encode())


def _iter_fields(item: BibliographyItem) -> Iterator[tuple[str, str | None]]:
    work, details = item.publication.work, item.details
    yield "TY", _RIS_TYPES[work.type]
    yield "ID", item.publication.uri
    for tag, names in ("AU", work.authors), ("A2", work.editors), ("A4", work.translators):
        yield from ((tag, _format_name(name)) for name in names)
    yield from (("KW", keyword) for keyword in (*details.keywords, *details.subjects))
    yield from {
        "TI": work.title,
        "T2": work.container,
        "T3": work.series,
        "PY": str(work.year or ""),
        "DA": (work.iso_date or "").replace("-", "/") if work.month else None,
        "VL": work.volume,
        "IS": work.issue,
        "SP": work.first_page,
        "EP": work.last_page,
        "C7": work.article_number,
        "M1": work.number,
        "ET": work.edition,
        "M3": work.genre,
        "PB": work.court or work.publisher or work.organization,
        "CY": work.location,
        "SN": work.isbn or work.issn,
        "DO": work.doi,
        "AN": work.pmid or work.ecli,
        "UR": get_work_url(work) or details.full_text_url,
        "AB": details.abstract,
        "LA": details.language,
        "N1": item.raw_text,
    }.items()


def _format_name(name: AgentName) -> str:
    """Return `name` inverted. A trailing comma keeps an organisation's name in one piece."""
    return f"{name.name.replace(',', ',,')}," if name.name else format_inverted_name(name)
