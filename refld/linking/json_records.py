"""Converts the records of Crossref, OpenAlex and CSL-JSON dumps to catalogue records.

Only the declared fields are decoded. A parser raises `msgspec.DecodeError` or `ValueError` for a
malformed record, and returns None for one that has no title or no public URI.
"""

import re
from collections.abc import Callable
from html import unescape
from typing import NamedTuple
from urllib.parse import quote

from msgspec import Struct, field, json

from refld.linking.catalogue import (
    IDENTIFIER_NORMALISERS,
    CatalogueRecord,
    find_doi_arxiv_id,
    normalise_public_uri,
    split_page_range,
)
from refld.matching.names import parse_catalogue_name
from refld.records.works import AgentName, Work, WorkType
from refld.text.identifiers import find_arxiv_id, find_doi, find_isbn, find_pmid
from refld.text.metadata_fields import extract_year

_WORK_TYPES: dict[str | None, WorkType] = {
    **dict.fromkeys(("journal-article", "article-journal", "article-magazine"), "article"),
    **dict.fromkeys(("proceedings-article", "paper-conference"), "conference-paper"),
    **dict.fromkeys(("book-chapter", "book-section", "book-part", "chapter"), "chapter"),
    **dict.fromkeys(("book", "monograph", "edited-book", "reference-book", "proceedings"), "book"),
    **dict.fromkeys(("dissertation", "thesis"), "thesis"),
    **dict.fromkeys(("posted-content", "preprint"), "preprint"),
    "conference-paper": "conference-paper",
    "report": "report",
    "dataset": "dataset",
    "software": "software",
}
# OpenAlex gives journal and conference papers one type, and their sources different ones.
_OPENALEX_SOURCE_TYPES: dict[str | None, WorkType] = {
    "journal": "article",
    "conference": "conference-paper",
}
# These repeat the title of the work that they are a part or a review of.
_IGNORED_TYPES = ("component", "peer-review", "journal", "journal-issue", "paratext", "grant")
_TAG_PATTERN = re.compile(r"</?[a-zA-Z][\w:-]{0,20}(?: [^<>]{0,200})?/?>")
_ORCID_PATTERN = re.compile(r"(?:\d{4}-){3}\d{3}[\dX]$")
_PRIVATE_URI_PATTERN = re.compile(r"https?://(?:www\.)?zotero\.org/users/")
_DOI_SAFE_CHARACTERS = "/:;()!$&'*+,=@"

type _Texts = str | list[str | None] | None
type _Number = str | int | float | None


class ParsedRecord(NamedTuple):
    record: CatalogueRecord
    entity_uris: list[tuple[str, str]]  # ("orcid 0000-…", person) and ("issn 1234-5679", journal)


class _CslName(Struct, gc=False):
    given: str | None = None
    family: str | None = None
    name: str | None = None
    literal: str | None = None
    particle: str | None = field(default=None, name="non-dropping-particle")
    orcid: str | None = field(default=None, name="ORCID")


class _CslDate(Struct, gc=False, rename="kebab"):
    date_parts: list[list[_Number]] = []
    raw: str | None = None
    literal: str | None = None


class _CslEvent(Struct, gc=False):
    name: str | None = None
    acronym: str | None = None


class _CslItem(Struct, gc=False, rename="kebab"):
    """A CSL-JSON item, or a Crossref record, which has lists in place of some strings."""

    id: _Number = None
    type: str | None = None
    title: _Texts = None
    subtitle: _Texts = None
    author: list[_CslName] | None = None
    editor: list[_CslName] | None = None
    container_title: _Texts = None
    short_container_title: _Texts = None
    event: _CslEvent | str | None = None
    issued: _CslDate | str | None = None
    published_print: _CslDate | None = None
    published: _CslDate | None = None
    volume: _Number = None
    issue: _Number = None
    page: _Number = None
    article_number: _Number = None
    edition: _Number = None
    note: str | None = None
    doi: str | None = field(default=None, name="DOI")
    url: str | None = field(default=None, name="URL")
    pmid: _Number = field(default=None, name="PMID")
    isbn: _Texts = field(default=None, name="ISBN")
    issn: _Texts = field(default=None, name="ISSN")


class _OpenAlexEntity(Struct, gc=False):
    """An author or a source."""

    id: str | None = None
    display_name: str | None = None
    orcid: str | None = None
    type: str | None = None
    issn: list[str] | None = None


class _OpenAlexAuthorship(Struct, gc=False):
    author: _OpenAlexEntity | None = None
    raw_author_name: str | None = None


class _OpenAlexLocation(Struct, gc=False):
    source: _OpenAlexEntity | None = None
    landing_page_url: str | None = None
    raw_type: str | None = None


class _OpenAlexWork(Struct, gc=False):
    id: str
    doi: str | None = None
    title: str | None = None
    display_name: str | None = None
    type: str | None = None
    type_crossref: str | None = None
    publication_year: _Number = None
    authorships: list[_OpenAlexAuthorship] | None = None
    primary_location: _OpenAlexLocation | None = None
    biblio: dict[str, _Number] | None = None
    ids: dict[str, _Number] | None = None


_decode_csl_item = json.Decoder(_CslItem).decode
_decode_openalex_work = json.Decoder(_OpenAlexWork).decode


def parse_csl_record(text: bytes) -> ParsedRecord | None:
    """Parse a CSL-JSON item or a Crossref record. Its URI is its DOI, `id` or `URL`."""
    item = _decode_csl_item(text)
    doi = find_doi(item.doi) if item.doi else None
    uri = _select_csl_uri(item, doi)
    titles, subtitles = _list_texts(item.title), _list_texts(item.subtitle)
    if not (uri and titles) or item.type in _IGNORED_TYPES:
        return None
    # Crossref lists a series before the book, and the book is the venue.
    venue_names = _list_texts(item.container_title)[::-1] + _list_texts(item.short_container_title)
    if event := item.event:
        venue_names += _list_texts(event if isinstance(event, str) else [event.name, event.acronym])
    persons = item.author or ()
    orcids = (_parse_orcid(person.orcid) for person in persons)
    first_page, last_page = split_page_range(_format_number(item.page or item.article_number))
    work_type = _WORK_TYPES.get(item.type)
    arxiv = find_doi_arxiv_id(doi) if doi else find_arxiv_id(uri)
    work = Work(
        "preprint" if arxiv else work_type,
        tuple(map(_build_csl_name, persons)),
        editors=() if persons else tuple(map(_build_csl_name, item.editor or ())),
        title=": ".join([titles[0], *(text for text in subtitles[:1] if text not in titles[0])]),
        container=venue_names[0] if venue_names else None,
        year=_parse_year(item.published_print or item.issued or item.published),
        volume=_format_number(item.volume),
        issue=_format_number(item.issue),
        first_page=first_page,
        last_page=last_page,
        edition=_format_number(item.edition),
        doi=doi,
        arxiv=arxiv,
        pmid=find_pmid(f"PMID: {item.pmid}; {item.note}") if item.pmid or item.note else None,
        isbn=find_isbn(" , ".join(_list_texts(item.isbn))) if work_type == "book" else None,
        issn=_select_issn(_list_texts(item.issn)) if work_type == "article" else None,
    )
    author_uris = tuple([orcid and f"https://orcid.org/{orcid}" for orcid in orcids])
    return ParsedRecord(CatalogueRecord(uri, work, author_uris, None, tuple(venue_names)), [])


def parse_openalex_record(text: bytes) -> ParsedRecord | None:
    """Parse an OpenAlex work, with the URIs of its authors and its journal."""
    item = _decode_openalex_work(text)
    uri, titles = normalise_public_uri(item.id), _list_texts(item.title or item.display_name)
    if not (uri and titles) or item.type in _IGNORED_TYPES or "/W" not in uri:
        return None
    location = item.primary_location or _OpenAlexLocation()
    source = location.source or _OpenAlexEntity()
    names, author_uris, entity_uris = [], [], []
    for authorship in item.authorships or ():
        author = authorship.author or _OpenAlexEntity()
        if name := (author.display_name or authorship.raw_author_name or "").strip():
            author_uri = normalise_public_uri(author.id) if author.id else None
            names.append(parse_catalogue_name(name))
            author_uris.append(author_uri)
            if author_uri and (orcid := _parse_orcid(author.orcid)):
                entity_uris.append((f"orcid {orcid}", author_uri))
    work_type = (
        _WORK_TYPES.get(item.type)
        or _WORK_TYPES.get(item.type_crossref or location.raw_type)
        or _OPENALEX_SOURCE_TYPES.get(source.type)
    )
    # Any other source is a whole series or a repository, and not the work's venue.
    is_journal = source.type == "journal" and work_type == "article"
    venue_uri = normalise_public_uri(source.id) if source.id and is_journal else None
    issns = (source.issn or []) if is_journal else []
    if venue_uri:
        entity_uris += [(f"issn {issn}", venue_uri) for issn in issns]
    is_venue = source.type in _OPENALEX_SOURCE_TYPES or work_type == "preprint"
    venue_names = _list_texts(source.display_name) if is_venue else []
    doi, biblio = find_doi(item.doi) if item.doi else None, item.biblio or {}
    pmid = (item.ids or {}).get("pmid")
    work = Work(
        work_type,
        tuple(names),
        title=titles[0],
        container=venue_names[0] if venue_names else None,
        year=_parse_year(_format_number(item.publication_year)),
        volume=_format_number(biblio.get("volume")),
        issue=_format_number(biblio.get("issue")),
        first_page=_format_number(biblio.get("first_page")),
        last_page=_format_number(biblio.get("last_page")),
        doi=doi,
        arxiv=find_arxiv_id(f"{doi} {location.landing_page_url}")
        if work_type == "preprint"
        else None,
        pmid=IDENTIFIER_NORMALISERS["pmid"](str(pmid)) if pmid else None,
        issn=_select_issn(issns),
    )
    record = CatalogueRecord(uri, work, tuple(author_uris), venue_uri, tuple(venue_names))
    return ParsedRecord(record, entity_uris)


RECORD_PARSERS: dict[str, Callable[[bytes], ParsedRecord | None]] = {
    "Crossref": parse_csl_record,
    "OpenAlex": parse_openalex_record,
    "CSL-JSON": parse_csl_record,
}
"""The parser of each format that `json_formats` detects."""


def _select_csl_uri(item: _CslItem, doi: str | None) -> str | None:
    if doi:
        return f"https://doi.org/{quote(doi, _DOI_SAFE_CHARACTERS)}"
    for value in (str(item.id), item.url or ""):
        if value.startswith(("http://", "https://")) and not _PRIVATE_URI_PATTERN.match(value):
            return normalise_public_uri(value)
    return None


def _list_texts(value: _Texts) -> list[str]:
    """Return the non-blank strings of `value`, without HTML or MathML markup."""
    texts = []
    for text in [value] if isinstance(value, str) else value or ():
        if text and ("<" in text or "&" in text):
            text = _TAG_PATTERN.sub("", unescape(text))
        if text and (text := " ".join(text.split())):
            texts.append(text)
    return texts


def _format_number(value: _Number) -> str | None:
    # pandas writes the integers of a column with gaps as 7.0.
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if value else None


def _select_issn(values: list[str]) -> str | None:
    return IDENTIFIER_NORMALISERS["issn"](values[0]) if values else None


def _parse_orcid(value: str | None) -> str | None:
    return match[0] if value and (match := _ORCID_PATTERN.search(value[-19:])) else None


def _parse_year(date: _CslDate | str | None) -> int | None:
    if isinstance(date, _CslDate):
        parts = date.date_parts
        date = str(parts[0][0]) if parts and parts[0] else date.raw or date.literal
    return int(date) if date and len(date) == 4 and date.isdecimal() else extract_year(date)


def _build_csl_name(person: _CslName) -> AgentName:
    if family := person.family:
        return AgentName(person.given, f"{person.particle} {family}" if person.particle else family)
    return AgentName(name=person.name or person.literal or person.given)
