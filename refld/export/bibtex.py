"""BibTeX in UTF-8, for biblatex, Zotero and pandoc."""

import re
from collections.abc import Sequence
from typing import BinaryIO
from urllib.parse import quote

from refld.export.bibliography import BibliographyItem, format_page_range, iter_bibliography_items
from refld.records.dataset import Dataset
from refld.records.works import AgentName, Work, WorkType

# The entry type, and the names of its container field and its institution field.
_ENTRY_TYPES: dict[WorkType | None, tuple[str, str, str]] = {
    "article": ("article", "journal", "organization"),
    "conference-paper": ("inproceedings", "booktitle", "organization"),
    "workshop-paper": ("inproceedings", "booktitle", "organization"),
    "chapter": ("incollection", "booktitle", "organization"),
    "book": ("book", "booktitle", "organization"),
    "thesis": ("phdthesis", "howpublished", "school"),
    "report": ("techreport", "howpublished", "institution"),
    "legal-case": ("jurisdiction", "journal", "institution"),
    "legislation": ("legislation", "journal", "organization"),
    "patent": ("patent", "howpublished", "organization"),
    "standard": ("standard", "howpublished", "organization"),
}
_DEFAULT_ENTRY_TYPE = ("misc", "howpublished", "organization")

# BibTeX also counts escaped braces, so braces are written as commands.
_ESCAPE_TABLE = str.maketrans(
    {
        **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " "),
        **{ord(character): "\\" + character for character in "&%$#_"},
        ord("\\"): r"\textbackslash{}",
        ord("{"): r"\textbraceleft{}",
        ord("}"): r"\textbraceright{}",
        ord("~"): r"\textasciitilde{}",
        ord("^"): r"\textasciicircum{}",
        ord("`"): r"\textasciigrave{}",
    }
)
_LIGATURE_PATTERN = re.compile(r"([-'])(?=\1)")  # TeX would set "--" as a dash
_UNSAFE_VERBATIM_PATTERN = re.compile(r"[{}\\\x00-\x20\x7f]|\^(?=\^)")
_NAME_SEPARATOR_PATTERN = re.compile(r"(?i),|(?:^|\s)and(?:\s|$)|^others$")


def write_bibtex(dataset: Dataset, stream: BinaryIO) -> None:
    """Write an entry for each work of `dataset` to `stream`, with its URI in the `uri` field."""
    for item in iter_bibliography_items(dataset):
        stream.write(format_bibtex_entry(item).encode())


def format_bibtex_entry(item: BibliographyItem) -> str:
    """Return the BibTeX entry of `item`, followed by a blank line."""
    work, details = item.publication.work, item.details
    entry_type, container_field, institution_field = _ENTRY_TYPES.get(
        work.type, _DEFAULT_ENTRY_TYPE
    )
    fields = {
        "author": _format_names(work.authors)
        + (" and others" if work.et_al and work.authors else ""),
        "editor": _format_names(work.editors),
        "translator": _format_names(work.translators),
        "title": _protect_capitalisation(work.title),
        container_field: _protect_capitalisation(work.container),
        **{
            name: _escape_text(value)
            for name, value in _build_plain_fields(work, institution_field).items()
        },
        "pages": _escape_text(format_page_range(work, "–")).replace("–", "--"),
        "note": _escape_text(item.raw_text or work.ecli),
        "abstract": _escape_text(details.abstract),
        "keywords": _escape_text(", ".join((*details.keywords, *details.subjects))),
        "language": _escape_text(details.language),
        "copyright": _escape_text(details.license),
        "doi": _escape_verbatim_field(work.doi),
        "eprint": _escape_verbatim_field(work.arxiv),
        "eprinttype": work.arxiv and "arxiv",
        "url": _escape_verbatim_field(work.url or details.full_text_url),
        "uri": _escape_verbatim_field(item.publication.uri),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{entry_type}{{{item.citation_key},\n{lines}}}\n\n"


def _build_plain_fields(work: Work, institution_field: str) -> dict[str, str | None]:
    is_issuer = institution_field != "organization" and not work.organization
    return {
        "series": work.series,
        "year": str(work.year or ""),
        "date": work.iso_date if work.month else None,
        "volume": work.volume,
        "number": work.number or work.issue,
        "eid": work.article_number,
        "edition": work.edition,
        "type": work.genre,
        "publisher": None if is_issuer else work.publisher,
        institution_field: work.court or (work.publisher if is_issuer else work.organization),
        "address": work.location,
        "isbn": work.isbn,
        "issn": work.issn,
        "pmid": work.pmid,
    }


def _escape_text(value: str | None) -> str:
    return _LIGATURE_PATTERN.sub(r"\1{}", value.translate(_ESCAPE_TABLE)) if value else ""


def _protect_capitalisation(title: str | None) -> str:
    """Return `title` escaped and in braces, so that styles do not lowercase "DNA" or "Paris"."""
    text = _escape_text(title)
    # A brace group that starts with a command does not protect capitalisation.
    return text and ("{{}" if text[0] == "\\" else "{") + text + "}"


def _escape_verbatim_field(value: str | None) -> str:
    return _UNSAFE_VERBATIM_PATTERN.sub(lambda match: quote(match[0]), value or "")


def _format_names(names: Sequence[AgentName]) -> str:
    return " and ".join(map(_format_name, names))


def _format_name(name: AgentName) -> str:
    if not name.family or not name.given:
        return f"{{{_escape_text(name.full_name)}}}"
    parts = (_escape_text(part) for part in (name.family, name.suffix, name.given) if part)
    return ", ".join(
        f"{{{part}}}" if _NAME_SEPARATOR_PATTERN.search(part) else part for part in parts
    )
