"""Parses a simple or qualified Dublin Core record into a `Work`."""

import re

from refld.records.papers import InputDocument
from refld.records.works import NameSplitter, Work
from refld.text.identifiers import find_doi, find_isbn, find_issn
from refld.text.markup import strip_html_styling
from refld.text.metadata_fields import (
    extract_year,
    infer_work_type,
    parse_name_fields,
    parse_page_range,
)
from refld.text.paper_details import build_paper_details

DublinCoreFields = dict[str, list[str]]
"""Values by element and qualifier, in lower case and without schema: "date.issued"."""

_HANDLE_PATTERN = r"(?:https?://hdl\.handle\.net/|hdl:)(\d[\d.]*/\S+)"
_LICENSE_KEYS = ("rights.uri", "rights.license", "license", "rights")
_DSPACE_DEFAULT_PREFIX = "123456789/"
_FILE_URL_PATTERN = r"(?i)\.(?:pdf|docx?|odt|txt|zip|jpe?g|png)(?:$|[?#])|/bitstreams?/|/download\b"


def parse_dublin_core_record(
    file: str, fields: DublinCoreFields, split_names: NameSplitter
) -> InputDocument:
    """Return a document named `file` with the metadata in `fields` and no content."""

    def get_values(*keys: str) -> list[str]:
        return next((fields[key] for key in keys if key in fields), [])

    def get_first_value(*keys: str) -> str | None:
        return next(iter(get_values(*keys)), None)

    identifiers = [
        value
        for key in ("identifier.doi", "identifier.uri", "identifier", "identifier.other")
        for value in fields.get(key, ())
        if " " not in value.replace(": ", ":")  # a free-text citation may be of another version
    ]
    authors = get_values("contributor.author", "creator", "contributor")
    first_page, last_page = parse_page_range(
        get_first_value("citation.startpage", "identifier.spage"),
        get_first_value("citation.endpage", "identifier.epage"),
    )
    work = Work(
        type=infer_work_type(get_values("type")),
        authors=parse_name_fields(authors, split_names),
        editors=parse_name_fields(get_values("contributor.editor"), split_names),
        title=strip_html_styling(get_first_value("title")),
        container=get_first_value("relation.journal", "citation.title", "source.journaltitle"),
        year=extract_year(
            get_first_value("date.issued", "issued") or _select_issue_date(get_values("date"))
        ),
        volume=get_first_value("citation.volume", "identifier.volume"),
        issue=get_first_value("citation.issue", "identifier.issue"),
        first_page=first_page,
        last_page=last_page,
        publisher=get_first_value("publisher"),
        doi=next(filter(None, map(find_doi, identifiers)), None),
        isbn=find_isbn(get_first_value("identifier.isbn") or ""),
        issn=find_issn(f"ISSN {get_first_value('identifier.issn')}"),
    )
    keyword_keys = ("subject", "subject.keyword", "subject.keywords", "subject.other")
    details = build_paper_details(
        abstract=get_first_value("description.abstract", "abstract"),
        keywords=[value for key in keyword_keys for value in fields.get(key, ())],
        subjects=[
            value
            for key, values in fields.items()
            if key.startswith("subject.") and key not in keyword_keys
            for value in values
        ],
        language=get_first_value("language.iso", "language", "language.rfc3066"),
        licenses=[value for key in _LICENSE_KEYS for value in fields.get(key, ())],
        advisors=parse_name_fields(
            get_values("contributor.advisor", "contributor.supervisor"), split_names
        ),
    )
    same_as = select_record_uris(get_values("identifier.uri", "identifier"))
    return InputDocument(file, work=work, same_as=same_as, details=details)


def _select_issue_date(dates: list[str]) -> str | None:
    """Return the earliest of `dates`, preferring one to DSpace's accession timestamps."""
    candidates = [date for date in dates if "embargo" not in date.lower() and extract_year(date)]
    return min(candidates, key=lambda date: ("T" in date[10:11], extract_year(date)), default=None)


def select_record_uris(identifiers: list[str]) -> tuple[str, ...]:
    """Return the handle in `identifiers`, or else the first page URL.

    Further URLs may identify other resources.
    """
    for identifier in identifiers:
        handle = re.fullmatch(_HANDLE_PATTERN, identifier)
        # All unregistered DSpace sites share one prefix, so its handles are not unique.
        if handle and not handle[1].startswith(_DSPACE_DEFAULT_PREFIX):
            return (identifier.replace("hdl:", "http://hdl.handle.net/", 1),)
    page_uris = (
        uri
        for uri in identifiers
        if re.fullmatch(r"https?://[^\s/]+/\S+|urn:nbn:\S+", uri)
        and not (
            re.search(_FILE_URL_PATTERN, uri) or re.match(_HANDLE_PATTERN, uri) or find_doi(uri)
        )
        and not re.match(r"https?://(?:localhost|127\.0\.0\.1)\b", uri)
    )
    return tuple(page_uris)[:1]
