"""The fields of the form that edits a work's values, and the decision that a submission makes."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, get_args

from msgspec import convert
from msgspec.structs import replace
from starlette.datastructures import QueryParams

from refld.records.works import Affiliation, AgentName, Work, WorkType
from refld.review.decision_types import EditDecision
from refld.text.identifiers import find_arxiv_id, find_doi, find_isbn, find_pmid, find_url

WORK_TYPES = get_args(WorkType)
NAME_FIELDS = {"authors": "Authors", "editors": "Editors", "translators": "Translators"}
TEXT_FIELDS = {
    "title": "Title",
    "type": "Type",
    "container": "Journal, proceedings or book",
    "series": "Series",
    "year": "Year",
    "volume": "Volume",
    "issue": "Issue",
    "first_page": "First page",
    "last_page": "Last page",
    "article_number": "Article number",
    "edition": "Edition",
    "genre": "Genre",
    "publisher": "Publisher",
    "organization": "Institution",
    "location": "Place",
    "number": "Case or patent number",
    "court": "Court",
    "ecli": "ECLI",
    "doi": "DOI",
    "arxiv": "arXiv",
    "pmid": "PubMed",
    "isbn": "ISBN",
    "url": "URL",
}
_NAME_PARTS = ("given", "family", "suffix", "name", "affiliations", "index")
# Each parser returns None for invalid text, and has an example of valid text.
_PARSERS: dict[str, tuple[Callable[[str], object], str]] = {
    "year": (lambda text: re.fullmatch(r"[1-9]\d{2,3}", text) and int(text), "2004"),
    "type": (lambda text: text if text in WORK_TYPES else None, "article"),
    "doi": (find_doi, "10.1000/xyz123"),
    "arxiv": (lambda text: find_arxiv_id(f"arXiv:{text}"), "2104.01234"),
    "pmid": (lambda text: find_pmid(f"PMID: {text}"), "12345678"),
    "isbn": (lambda text: find_isbn(f"ISBN {text}"), "978-0-306-40615-7"),
    "url": (find_url, "https://example.org/tides"),
}


def format_affiliations(name: AgentName) -> str:
    """Return the affiliations of `name`, one a line."""
    return "\n".join(affiliation.text for affiliation in name.affiliations)


def build_edit_decision(form: QueryParams, work: Work, texts: tuple[str, ...]) -> EditDecision:
    """Return the decision that changes `work`, which `texts` cite, as `form` specifies.

    An omitted field is unchanged. Raise `ValueError` if a value is invalid or none differs.
    """
    changes: dict[str, Any] = {}
    for field_name in TEXT_FIELDS.keys() & form.keys():
        text = _clean_text(form[field_name])
        if text != _clean_text(str(getattr(work, field_name) or "")):
            changes[field_name] = _parse_value(field_name, text) if text else None
    for role in NAME_FIELDS:
        old_names = getattr(work, role)
        if f"{role}.family" in form:
            names = tuple(_iter_names(form, role, old_names))
            if names != tuple(replace(name, orcid=None, affiliations=()) for name in old_names):
                changes[role] = names
    if "authors.family" in form and ("et_al" in form) != work.et_al:
        changes["et_al"] = not work.et_al
    if not changes:
        raise ValueError("no value was changed")
    edited = replace(work, **changes)
    if "last_page" in changes and edited.last_page and not edited.first_page:
        raise ValueError("a last page needs a first page")
    if "year" in changes and not edited.year:
        changes |= {"month": None, "day": None}
    return EditDecision(
        texts,
        convert({name: value for name, value in changes.items() if value}, Work),
        tuple(sorted(name for name, value in changes.items() if not value)),
        (work.title or "") if "title" in changes else "",
    )


def _clean_text(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _parse_value(field_name: str, text: str) -> object:
    parse_text, example = _PARSERS.get(field_name, (str, ""))
    if value := parse_text(text):
        return value
    raise ValueError(f"“{text}” is not a valid {TEXT_FIELDS[field_name]}, such as {example}")


def _iter_names(
    form: QueryParams, role: str, old_names: Sequence[AgentName]
) -> Iterator[AgentName]:
    """Yield the non-blank rows of `role`. Only affiliations that were changed are included."""
    old_affiliations = {str(i): format_affiliations(name) for i, name in enumerate(old_names)}
    columns = (form.getlist(f"{role}.{part}") for part in _NAME_PARTS)
    for *parts, affiliation_text, index in zip(*columns, strict=True):
        given, family, suffix, organisation = (_clean_text(part) or None for part in parts)
        if organisation and (given or family or suffix):
            raise ValueError(
                f"“{organisation}” is entered as an organisation, so clear its personal name"
            )
        if (given or suffix) and not family:
            raise ValueError(f"“{given or suffix}” needs a family name")
        lines = list(filter(None, map(_clean_text, affiliation_text.splitlines())))
        is_changed = "\n".join(lines) != old_affiliations.get(index, "")
        affiliations = tuple(map(Affiliation, lines or [""])) if is_changed else ()
        if family or organisation:
            yield AgentName(given, family, suffix, organisation, affiliations=affiliations)
