"""Parses Google Scholar's `citation_*` meta tags, with Dublin Core tags as the fallback."""

import re

from msgspec.structs import replace

from refld.readers.structured_references import build_entry_from_work, split_entry_number
from refld.records.papers import PaperDetails
from refld.records.references import RawReference
from refld.records.works import AgentName, Work, WorkType
from refld.text.identifiers import find_arxiv_id, find_doi, find_isbn, find_issn, find_orcid
from refld.text.markup import Element, strip_html_styling
from refld.text.metadata_fields import extract_year, parse_page_range
from refld.text.paper_details import build_affiliation, build_paper_details

MetaTags = dict[str, list[str]]

_CITATION_FIELD_PATTERN = r"(?:^|;)\s*(citation_\w+)\s*="
_WORK_TYPES_BY_CONTAINER_TAG: dict[str, WorkType] = {
    "journal_title": "article",
    "journal_abbrev": "article",
    "conference_title": "conference-paper",
    "conference": "conference-paper",
    "inbook_title": "chapter",
    "book_title": "chapter",
}
_WORK_TYPES_BY_INSTITUTION_TAG: dict[str, WorkType] = {
    "dissertation_institution": "thesis",
    "technical_report_institution": "report",
}
_DUBLIN_CORE_TAGS = {"title": "dc.title", "author": "dc.creator", "date": "dcterms.issued"}


def read_meta_tags(page: Element) -> MetaTags:
    """Return the values of the meta tags in `page`, keyed by lower-case name."""
    tags: MetaTags = {}
    for tag in page.iter("meta"):
        if value := strip_html_styling(tag.get("content")):
            tags.setdefault(_get_tag_name(tag), []).append(value)
    return tags


def _get_tag_name(tag: Element) -> str:
    return (tag.get("name") or tag.get("property") or "").lower().removeprefix("bepress_")


def parse_author_tags(page: Element) -> tuple[AgentName, ...]:
    """Return the unparsed authors in `page`, each with the institutions and ORCID after its tag."""
    authors: list[AgentName] = []
    for tag in page.iter("meta"):
        name, value = _get_tag_name(tag), strip_html_styling(tag.get("content"))
        if name == "citation_author":
            authors.append(AgentName(name=value))
        elif authors and name in ("citation_author_institution", "citation_author_affiliation"):
            affiliations = authors[-1].affiliations + build_affiliation(value)
            authors[-1] = replace(authors[-1], affiliations=affiliations)
        elif authors and name == "citation_author_orcid":
            authors[-1] = replace(authors[-1], orcid=find_orcid(value or ""))
    # A page that lists all authors first, and then all institutions, does not pair them.
    is_paired = len(authors) == 1 or any(
        author.affiliations or author.orcid for author in authors[:-1]
    )
    return tuple(authors) if is_paired else ()


def parse_page_details(page: Element, tags: MetaTags) -> PaperDetails:
    """Return the details in `tags`. The site's own `description` and `lang` are not the paper's."""

    def get_values(*names: str) -> list[str]:
        return next((tags[name] for name in names if name in tags), [])

    abstracts = get_values(
        "citation_abstract", "dcterms.abstract", "eprints.abstract", "dc.description"
    )
    return build_paper_details(
        abstract=next(iter(abstracts), None),
        keywords=get_values("citation_keywords", "citation_keyword", "eprints.keywords"),
        subjects=get_values("dc.subject", "dcterms.subject"),
        language=next(iter(get_values("citation_language", "dc.language")), None),
        licenses=[
            *get_values("dcterms.license", "dc.rights"),
            *(link.get("href") for link in page.iterfind(".//link[@rel='license']")),
        ],
        full_text_urls=get_values("citation_pdf_url", "citation_fulltext_html_url"),
    )


def parse_work_metadata(tags: MetaTags) -> tuple[Work, tuple[str, ...]]:
    """Return the work that `tags` describe, and its unparsed author names."""

    def get_values(*names: str) -> list[str]:
        keys = [f"citation_{name}" for name in names] + [
            _DUBLIN_CORE_TAGS.get(name, "") for name in names
        ]
        return next((tags[key] for key in keys if key in tags), [])

    def get_first_value(*names: str) -> str | None:
        return next(iter(get_values(*names)), None)

    work_types = (
        work_type
        for name, work_type in (
            _WORK_TYPES_BY_CONTAINER_TAG | _WORK_TYPES_BY_INSTITUTION_TAG
        ).items()
        if get_first_value(name)
    )
    first_page, last_page = parse_page_range(
        get_first_value("firstpage", "first_page", "pages"),
        get_first_value("lastpage", "last_page"),
    )
    work = Work(
        type=next(work_types, None),
        title=get_first_value("title"),
        container=get_first_value(*_WORK_TYPES_BY_CONTAINER_TAG),
        year=extract_year(
            get_first_value("publication_date", "date", "year", "cover_date", "online_date")
        ),
        volume=get_first_value("volume"),
        issue=get_first_value("issue"),
        first_page=first_page,
        last_page=last_page,
        publisher=get_first_value("publisher"),
        organization=get_first_value(*_WORK_TYPES_BY_INSTITUTION_TAG),
        doi=find_doi(get_first_value("doi", "id") or ""),
        arxiv=find_arxiv_id(f"arXiv:{get_first_value('arxiv_id')}"),
        pmid=get_first_value("pmid"),
        isbn=find_isbn(get_first_value("isbn") or ""),
        issn=find_issn(f"ISSN {get_first_value('issn')}"),
    )
    return work, tuple(get_values("author", "authors"))


def parse_reference_tags(references: list[str]) -> list[RawReference]:
    """Parse `references`, each either raw text or fields: "citation_title=...; ..."."""
    entries = []
    for reference in references:
        _, *pairs = re.split(_CITATION_FIELD_PATTERN, reference)
        fields: MetaTags = {}
        for name, value in zip(pairs[::2], pairs[1::2], strict=True):
            if value := value.strip("; ").removesuffix("." if name == "citation_title" else ""):
                fields.setdefault(name, []).append(value)
        marker, text = split_entry_number(reference)
        entries.append(
            build_entry_from_work(*parse_work_metadata(fields))
            if pairs
            else RawReference(text, marker)
        )
    return [entry for entry in entries if entry.text]
