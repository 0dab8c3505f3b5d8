"""Converts labelled spans to normalised values."""

from collections.abc import Mapping, Sequence

from refld.extraction.normalisation.article_numbers import (
    Numbering,
    move_section_letter,
    parse_numbering,
)
from refld.extraction.normalisation.fields import FieldedReference, select_fields
from refld.extraction.normalisation.months import find_month_and_day
from refld.extraction.normalisation.names import split_name_lists
from refld.extraction.normalisation.titles import normalise_title
from refld.extraction.normalisation.work_type import infer_work_type
from refld.extraction.normalisation.years import find_year
from refld.records.references import CONTAINER_LABELS, CONTRIBUTOR_LABELS, Span, TaggedReference
from refld.records.works import AgentName, Work, WorkType
from refld.text import identifiers
from refld.text.patterns import compile_lazily

_URL_PREFIXES = ("www.", "http://", "https://")
_ET_AL_SUFFIXES = ("et al", "et al.", "others", "等", "他", "ほか", "외")
_LEGACY_ARXIV_ID_PATTERN = compile_lazily(r"/ ?\d{7}")
_NON_NUMBERING_LABELS = frozenset(
    {"author", "editor", "translator", "title", "url", "doi", "isbn", "tech", "identifier"}
)


type _Names = tuple[AgentName, ...]
type _Contributors = tuple[_Names, bool, _Names, _Names]  # authors, et al., editors, translators
type _Titles = tuple[str | None, str | None, str | None]  # title, container, series
type _Date = tuple[int | None, str | None, int | None, int | None]  # year, suffix, month, day
type _Identifiers = tuple[str | None, ...]  # DOI, arXiv ID, PMID, ISBN, ISSN, URL


def build_work(text: str, spans: Sequence[Span]) -> Work:
    """Return the work that the reference `text` with the labelled `spans` describes."""
    return build_works([TaggedReference(text, tuple(spans))])[0]


def build_works(tagged_references: Sequence[TaggedReference]) -> list[Work]:
    """Return the work that each of `tagged_references` describes.

    Each step runs on the whole batch, which keeps it in the processor's caches.
    """
    references = [select_fields(tagged.text, tagged.spans) for tagged in tagged_references]
    names_by_text = split_name_lists(
        reference.text[span.start : span.end]
        for reference in references
        for span in reference.spans
        if span.label in CONTRIBUTOR_LABELS
    )
    contributors = [_extract_contributors(reference, names_by_text) for reference in references]
    titles = [_extract_titles(reference.fields) for reference in references]
    dates = [_extract_date(reference) for reference in references]
    numberings = [
        parse_numbering(reference.fields, _extract_numbering_text(reference.text, reference.spans))
        for reference in references
    ]
    identifier_values = [
        _extract_identifiers(reference.raw_text, reference.doi_start) for reference in references
    ]
    types = list(map(_infer_type, references, titles, identifier_values, strict=True))
    columns = types, contributors, titles, dates, numberings, identifier_values
    return list(map(_assemble_work, references, *columns, strict=True))


def _assemble_work(
    reference: FieldedReference,
    work_type: WorkType | None,
    contributors: _Contributors,
    titles: _Titles,
    date: _Date,
    numbering: Numbering,
    identifier_values: _Identifiers,
) -> Work:
    fields = reference.fields
    authors, et_al, editors, translators = contributors
    title, container, series = titles
    year, year_suffix, month, day = date
    article_number, volume, issue, first_page, last_page = numbering
    doi, arxiv, pmid, isbn, issn, url = identifier_values
    if container and "journal" in fields and not (volume and volume.isdigit()):
        container, volume = move_section_letter(container, volume)
    # In the order of the fields, as this many keyword arguments are slow to pass.
    return Work(
        work_type, authors, et_al, editors, translators, title, container, series, year,
        year_suffix, volume, issue, first_page, last_page, fields.get("edition"),
        fields.get("tech"), fields.get("publisher"), fields.get("organization"),
        fields.get("location"), doi, arxiv, pmid, isbn, issn, url, month, day, article_number,
    )  # fmt: skip


def _extract_contributors(
    reference: FieldedReference, names_by_text: Mapping[str, _Names]
) -> _Contributors:
    fields = reference.fields
    return (
        _extract_names(reference, "author", names_by_text) if "author" in fields else (),
        "etal" in fields or fields.get("author", "").endswith(_ET_AL_SUFFIXES),
        _extract_names(reference, "editor", names_by_text) if "editor" in fields else (),
        _extract_names(reference, "translator", names_by_text) if "translator" in fields else (),
    )


def _extract_names(
    reference: FieldedReference, role: str, names_by_text: Mapping[str, _Names]
) -> _Names:
    """Return the names in the first consecutive run of spans labelled `role`."""
    names: list[AgentName] = []
    for span in reference.spans:
        if span.label == role:
            names += names_by_text[reference.text[span.start : span.end]]
        elif names and span.label != "etal":
            break
    return tuple(names)


def _extract_titles(fields: dict[str, str]) -> _Titles:
    return (
        _find_title_field(fields, ("title",)),
        _find_title_field(fields, CONTAINER_LABELS),
        _find_title_field(fields, ("series",)) if "series" in fields else None,
    )


def _find_title_field(fields: dict[str, str], labels: tuple[str, ...]) -> str | None:
    """Return the first normalised value among `labels` that is neither empty nor a URL."""
    for label in labels:
        title = normalise_title(fields[label]) if label in fields else None
        if title and not title.startswith(_URL_PREFIXES):
            return title
    return None


def _extract_date(reference: FieldedReference) -> _Date:
    text, spans, converted_year = reference.text, reference.spans, reference.converted_year
    year, year_suffix = (converted_year, None) if converted_year else find_year(text, spans)
    month, day = find_month_and_day(text, spans, year)
    return year, year_suffix, month, day


def _extract_numbering_text(text: str, spans: Sequence[Span]) -> str:
    """Return `text` without the fields that may resemble numbering: "S. 2", "No. 5"."""
    parts, previous_end = [], 0
    for span in spans:
        if span.label in _NON_NUMBERING_LABELS:
            parts.append(text[previous_end : span.start])
            previous_end = span.end
    parts.append(text[previous_end:])
    return "|".join(parts)


def _extract_identifiers(text: str, doi_start: int) -> _Identifiers:
    """Return the identifiers in `text`. A substring test precedes each costly search."""
    lower = text.lower()
    doi = identifiers.find_doi(text, doi_start) if "10." in text else None
    url = identifiers.find_url(text) if "//" in text or "www" in lower else None
    if url and doi and "doi.org/" in url:
        url = identifiers.find_url(text.partition("doi.org/")[2])
    has_arxiv_cue = "arxiv" in lower or (
        "/" in text and ("abs/" in text or _LEGACY_ARXIV_ID_PATTERN.search(text))
    )
    arxiv = identifiers.find_arxiv_id(text) if has_arxiv_cue else None
    pmid = identifiers.find_pmid(text) if "pmid" in lower or "pubmed" in lower else None
    isbn = identifiers.find_isbn(lower.partition("isbn")[2]) if "isbn" in lower else None
    issn = identifiers.find_issn(text) if "issn" in lower else None
    return doi, arxiv, pmid, isbn, issn, url


def _infer_type(
    reference: FieldedReference, titles: _Titles, identifier_values: _Identifiers
) -> WorkType | None:
    text, title = reference.text, titles[0]
    _, arxiv, _, _, _, url = identifier_values
    # Elsevier's style puts the tag "[dataset]" before the authors.
    if title and not text.startswith("[dataset]"):
        # After the normalised title, since the title span may include "[Data set]".
        text = text[reference.raw_text.find(title) + len(title) :]
    return infer_work_type(reference.fields, text, arxiv=bool(arxiv), url=bool(url))
