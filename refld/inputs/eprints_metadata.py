"""Parses the metadata of a record in EPrints XML."""

import re

from msgspec.structs import replace

from refld.records.papers import PaperDetails
from refld.records.works import AgentName, Work
from refld.text.identifiers import find_doi, find_isbn, find_issn, find_orcid
from refld.text.markup import Element, find_element_texts, find_first_text, strip_html_styling
from refld.text.metadata_fields import (
    build_person_name,
    extract_year,
    infer_work_type,
    parse_page_range,
)
from refld.text.paper_details import build_affiliation, build_paper_details

_ADVISOR_ROLE_URI = "http://www.loc.gov/loc.terms/relators/THS"


def parse_work(eprint: Element) -> Work:
    """Return the work that `eprint` describes."""
    first_page, last_page = parse_page_range(find_first_text(eprint, "pagerange"))
    related_urls = eprint.iterfind("related_url/item[type='doi']")
    identifiers = [find_first_text(eprint, path) for path in ("doi", "id_number", "official_url")]
    identifiers += [
        find_first_text(related_url, "url")
        for related_url in related_urls
        if find_first_text(related_url, "description") in (None, "Article")
    ]
    organisations = find_element_texts(eprint, "corp_creators/item/name") or find_element_texts(
        eprint, "corp_creators/item"
    )
    work_type = infer_work_type(
        [find_first_text(eprint, "type"), find_first_text(eprint, "monograph_type")]
    )
    return Work(
        type=work_type,
        authors=_parse_contributors(eprint, "creators")
        + tuple(AgentName(name=name) for name in organisations),
        editors=_parse_contributors(eprint, "editors"),
        title=strip_html_styling(
            find_first_text(eprint, "title/item/name", "title/item/text", "title")
        ),
        container=find_first_text(eprint, "publication", "book_title", "event_title"),
        series=find_first_text(eprint, "series"),
        year=extract_year(find_first_text(eprint, "date", "year")),
        volume=find_first_text(eprint, "volume"),
        issue=find_first_text(eprint, "number") if work_type == "article" else None,
        first_page=first_page,
        last_page=last_page,
        publisher=find_first_text(eprint, "publisher"),
        organization=find_first_text(eprint, "institution"),
        location=find_first_text(eprint, "place_of_pub"),
        doi=next(filter(None, (find_doi(identifier or "") for identifier in identifiers)), None),
        isbn=find_isbn(find_first_text(eprint, "isbn") or ""),
        issn=find_issn(f"ISSN {find_first_text(eprint, 'issn')}"),
    )


def parse_details(eprint: Element, public_documents: list[Element]) -> PaperDetails:
    """Return the details of `eprint`. The licence and URL are those of `public_documents`."""
    licenses = (find_first_text(document, "license") or "" for document in public_documents)
    return build_paper_details(
        abstract=find_first_text(eprint, "abstract/item/name", "abstract/item/text", "abstract"),
        keywords=find_element_texts(eprint, "keywords/item") or [eprint.findtext("keywords")],
        subjects=find_element_texts(eprint, "subjects/item"),
        language=find_first_text(eprint, "language/item", "language")
        or next((find_first_text(document, "language") for document in public_documents), None),
        licenses=map(_expand_license_code, licenses),
        advisors=_parse_contributors(eprint, "supervisors")
        or _parse_contributors(eprint, "advisors")
        or _parse_contributors(eprint, "contributors", _ADVISOR_ROLE_URI),
        full_text_urls=[
            find_first_text(file, "url")
            for document in public_documents
            for file in document.iterfind("files/file")
            if find_first_text(document, "main") in (find_first_text(file, "filename"), None)
        ],
    )


def _expand_license_code(code: str) -> str | None:
    """Return the URL or name for a Creative Commons `code` ("cc_by_nc_4"), or else None."""
    match = re.fullmatch(r"cc_(by(?:_nc|_nd|_sa)*)(?:_(\d))?", code)
    if match is None:
        return None
    terms = match[1].replace("_", "-")
    return (
        f"https://creativecommons.org/licenses/{terms}/{match[2]}.0/"
        if match[2]
        else f"CC {terms.upper()}"
    )


def _parse_contributors(
    eprint: Element, role: str, contributor_type: str | None = None
) -> tuple[AgentName, ...]:
    return tuple(
        replace(name, affiliations=build_affiliation(find_first_text(contributor, "affiliation")))
        for contributor in eprint.iterfind(f"{role}/item")
        if contributor_type in (None, find_first_text(contributor, "type"))
        for name in build_person_name(
            find_first_text(contributor, "name/given"),
            find_first_text(contributor, "name/family"),
            find_first_text(contributor, "name/lineage"),
            find_orcid(find_first_text(contributor, "orcid") or ""),
        )
    )
