"""Parses the metadata of an article in the native XML of Open Journal Systems."""

from collections.abc import Iterator

from refld.records.papers import PaperDetails
from refld.records.works import Affiliation, AgentName, Work
from refld.text.identifiers import find_doi, find_orcid
from refld.text.markup import (
    Element,
    find_first_text,
    get_element_text,
    strip_html_styling,
)
from refld.text.metadata_fields import build_person_name, extract_year, parse_page_range
from refld.text.paper_details import attach_affiliations, build_affiliation, build_paper_details


def _get_locale(version: Element) -> str | None:
    """Return the locale of `version`, which OJS 3.4 and later write on the article."""
    nodes = (version, *version.iterancestors("article"))
    return next(filter(None, (node.get("locale") for node in nodes)), None)


def _select_localised(element: Element, locale: str | None, *paths: str) -> list[Element]:
    """Return the non-empty matches of `paths` in `locale`, or else in the first locale."""
    nodes = [node for path in paths for node in element.iterfind(path) if get_element_text(node)]
    return [node for node in nodes if node.get("locale") == locale] or [
        node for node in nodes if node.get("locale") == nodes[0].get("locale")
    ]


def _find_localised_text(element: Element, locale: str | None, *paths: str) -> str | None:
    return next(map(get_element_text, _select_localised(element, locale, *paths)), None)


def _parse_affiliations(author: Element, locale: str | None) -> Iterator[Affiliation]:
    """Yield the affiliations of `author`: text until OJS 3.4, named elements from 3.5."""
    nodes = [*author.iterfind("rorAffiliation"), *author.iterfind("affiliation[name]")]
    for node in nodes:
        name, ror_id = _find_localised_text(node, locale, "name"), find_first_text(node, "ror")
        yield from build_affiliation(name, name if ror_id else None, [ror_id])
    if not nodes:
        yield from build_affiliation(_find_localised_text(author, locale, "affiliation"))


def parse_details(version: Element) -> PaperDetails:
    """Return the details of the publication `version`, in the article's locale."""
    locale = _get_locale(version)

    def list_terms(*paths: str) -> list[str]:
        return [
            find_first_text(term, "name") or get_element_text(term)
            for group in _select_localised(version, locale, *paths)
            for term in list(group) or [group]
        ]

    return build_paper_details(
        abstract=_find_localised_text(version, locale, "abstract"),
        keywords=list_terms("keywords", "indexing/subject"),
        subjects=list_terms(
            "subjects", "disciplines", "indexing/subject_class", "indexing/discipline"
        ),
        language=version.get("language") or locale,
        licenses=[find_first_text(version, "licenseUrl", "permissions/license_url")],
    )


def parse_work(version: Element, issue: Element) -> Work:
    """Return the work for the publication `version` in `issue`."""
    locale = _get_locale(version)

    def get_localised_text(element: Element, *tags: str) -> str | None:
        return _find_localised_text(element, locale, *tags)

    def get_issue_field(tag: str) -> str | None:
        path = f"issue_identification/{tag}"
        return find_first_text(version, path) or find_first_text(issue, tag, path)

    authors: list[AgentName] = []
    for author in version.iter("author"):
        given_names = (
            get_localised_text(author, "givenname", "firstname"),
            get_localised_text(author, "middlename"),
        )
        family = get_localised_text(author, "familyname", "lastname")
        orcid = find_orcid(find_first_text(author, "orcid") or "")
        person = build_person_name(
            " ".join(filter(None, given_names)), family, find_first_text(author, "suffix"), orcid
        )
        authors += attach_affiliations(person, _parse_affiliations(author, locale))
    prefix, title = (get_localised_text(version, tag) or "" for tag in ("prefix", "title"))
    # OJS 3.4 and later export the title with its prefix.
    if not (strip_html_styling(title) or "").startswith(f"{prefix} "):
        title = f"{prefix} {title}".strip()
    publication_date = version.get("date_published") or find_first_text(version, "date_published")
    first_page, last_page = parse_page_range(find_first_text(version, "pages"))
    return Work(
        type="article",
        authors=tuple(authors),
        title=strip_html_styling(
            ": ".join(filter(None, (title, get_localised_text(version, "subtitle"))))
        ),
        year=extract_year(get_issue_field("year") or publication_date),
        volume=get_issue_field("volume"),
        issue=get_issue_field("number"),
        first_page=first_page,
        last_page=last_page,
        doi=find_doi(find_first_text(version, "id[@type='doi']") or ""),
    )
