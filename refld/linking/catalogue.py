"""Builds catalogue records from the result rows of a query module's queries."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace
from pyoxigraph import NamedNode

from refld.matching.match_record import MatchRecord
from refld.matching.names import parse_catalogue_name
from refld.records.works import AgentName, Work, WorkType
from refld.text.identifiers import find_arxiv_id, find_doi, find_isbn, find_orcid
from refld.text.metadata_fields import extract_year

ResultRow = Mapping[str, str]
"""One query solution: the value of each bound variable. A blank node has the prefix "_:"."""

# The base for a file's relative IRIs. IRIs under it are not dereferenceable or published.
PLACEHOLDER_BASE_IRI = "http://relative.invalid/"
_MAX_VARIANT_COUNT = 4
_AUTHOR_VARIABLES = frozenset({"author", "name", "given", "family", "position", "entry", "next"})
_YEAR_PATTERN = re.compile(r"(?<!\d)\d{4}(?!\d)")
_ISSN_PATTERN = re.compile(r"(\d{4})-?(\d{3}[\dX])$")
_DASH_PATTERN = re.compile(r"\s*[-‐–—]+\s*")
_UNSAFE_PATTERN = re.compile(r'[ <>"{}|\\^`]')
# Dog Food's URIs name the conference and its year, which some of its dumps state nowhere else.
_DOG_FOOD_URI_PATTERN = re.compile(
    r"https?://data\.semanticweb\.org/(?:conference|workshop)/([\w-]+)/(\d{4})/"
)
_CONFERENCE_TYPES = ("conference-paper", "workshop-paper")
_TRAILING_NUMBER_PATTERN = re.compile(r"\d{1,6}$")
_PREPRINT_SERVER_PATTERN = re.compile(r"corr|.{0,4}rxiv\b.*", re.IGNORECASE)


def _normalise_issn(value: str) -> str | None:
    match = _ISSN_PATTERN.search(value.upper())
    return f"{match[1]}-{match[2]}" if match else None


IDENTIFIER_NORMALISERS: dict[str, Callable[[str], str | None]] = {
    "doi": find_doi,
    "arxiv": lambda value: find_arxiv_id(f"arXiv:{value}"),
    "pmid": lambda value: match[0] if (match := re.search(r"\d{1,9}(?=/?$)", value)) else None,
    "isbn": find_isbn,
    "orcid": find_orcid,
    "issn": _normalise_issn,
}
"""The function that normalises a source's value, by identifier type."""


class CatalogueRecord(Struct, frozen=True, gc=False, array_like=True):
    """A work in a catalogue. A resource has one record per combination of title and DOI."""

    uri: str
    work: Work
    author_uris: tuple[str | None, ...] = ()
    venue_uri: str | None = None
    venue_names: tuple[str, ...] = ()

    def build_match_record(self) -> MatchRecord:
        """Return this record in normalised form for comparison."""
        return MatchRecord(self.work, venue_names=self.venue_names)

    @property
    def label(self) -> str:
        """The record formatted as a short citation."""
        work = self.work
        names = ", ".join(name.full_name for name in work.authors[:3])
        pages = "-".join(filter(None, (work.first_page, work.last_page)))
        publication = ", ".join(filter(None, (work.container, work.volume, pages)))
        parts = (names + " et al" * (len(work.authors) > 3), work.title, publication, work.year)
        return " ".join(f"{str(part).rstrip('.')}." for part in parts if part)


class CandidateSearchResult(Struct):
    """The candidate records for one work, the queries executed, and any error."""

    records: list[CatalogueRecord] = []
    queries: list[str] = []
    is_truncated: bool = False  # a search had more results than were fetched
    error_message: str | None = None


class SourceUnavailableError(Exception):
    """A source returned no complete response. The message has the cause and never the URL."""


def find_doi_arxiv_id(doi: str) -> str | None:
    """Return the arXiv number of a DOI that arXiv registered, or None."""
    return find_arxiv_id(doi) if doi.startswith("10.48550/") else None


def split_page_range(pages: str | None) -> tuple[str | None, str | None]:
    """Return the first and the last page of `pages`, as they are written."""
    parts = _DASH_PATTERN.split(pages or "")
    return parts[0] or None, parts[-1] if len(parts) > 1 else None


def _quote_match(match: re.Match[str]) -> str:
    return quote(match[0])


def normalise_public_uri(value: str) -> str | None:
    """Return `value` as an absolute IRI, or None for a blank node, a local or an invalid IRI."""
    value = value.strip()
    if value.startswith(("_:", "file:", PLACEHOLDER_BASE_IRI)):
        return None
    try:
        return NamedNode(_UNSAFE_PATTERN.sub(_quote_match, value)).value
    except ValueError:
        return None


def build_catalogue_records(
    uri: str, rows: Iterable[ResultRow], types: Mapping[str, WorkType]
) -> list[CatalogueRecord]:
    """Build the records of the resource `uri` from its `rows`, which may be in any order.

    `types` maps class names to work types. Return [] if the resource has no public URI or no title,
    or binds `?ignored`.
    """
    values: defaultdict[str, set[str]] = defaultdict(set)
    author_rows = []
    for row in rows:
        if "author" in row or "name" in row or "family" in row:
            author_rows.append(row)
        for variable in row.keys() - _AUTHOR_VARIABLES:
            if value := row[variable].strip():
                values[variable].add(value)
    public_uri = normalise_public_uri(uri)
    if public_uri is None or "title" not in values or "ignored" in values:
        return []
    classes = {iri.rpartition("/")[2].rpartition("#")[2] for iri in values.get("type", ())}
    work_type = next((work_type for name, work_type in types.items() if name in classes), None)
    venue_names = _sort_names(values.get("container", ())) + _sort_names(values.get("event", ()))
    if not venue_names and (series := _DOG_FOOD_URI_PATTERN.match(uri)):
        venue_names = [f"{series[1].upper()} {series[2]}"]
    if any(map(_PREPRINT_SERVER_PATTERN.fullmatch, venue_names)):
        work_type = "preprint"
    authors = _parse_authors(author_rows)
    venues = {normalise_public_uri(iri) for iri in values.get("venue", ())}
    dois = tuple(sorted(set(filter(None, map(find_doi, values.get("doi", ()))))))
    work = _parse_numeric_fields(values)
    # The name of a volume or an event ("ISWC 2011") is the last resort for a year.
    year = work.year or (
        extract_year(" ".join(venue_names)) if work_type in _CONFERENCE_TYPES else None
    )
    return [
        CatalogueRecord(
            public_uri,
            replace(
                work,
                type=work_type,
                authors=tuple([name for name, _ in authors]),
                title=title,
                container=venue_names[0] if venue_names else None,
                year=year,
                doi=doi,
                arxiv=work.arxiv or find_doi_arxiv_id(doi or ""),
            ),
            tuple([person for _, person in authors]),
            next(iter(venues)) if len(venues) == 1 else None,
            tuple(venue_names),
        )
        for title in sorted(values["title"])[:_MAX_VARIANT_COUNT]
        for doi in dois[:_MAX_VARIANT_COUNT] or (None,)
    ]


def _sort_names(names: Iterable[str]) -> list[str]:
    """Return the longest of `names`, longest first, with normalised white space."""
    distinct_names = {" ".join(name.split()) for name in names}
    return sorted(distinct_names, key=lambda name: (-len(name), name))[:_MAX_VARIANT_COUNT]


def _parse_numeric_fields(values: Mapping[str, set[str]]) -> Work:
    get_min_value = {variable: min(texts) for variable, texts in values.items()}.get
    identifiers = {
        name: min(filter(None, map(IDENTIFIER_NORMALISERS[name], values[name])), default=None)
        for name in ("arxiv", "pmid", "isbn")
        if name in values
    }
    year = _YEAR_PATTERN.search(
        get_min_value("year") or get_min_value("venue_year") or get_min_value("event_date") or ""
    )
    first_page, last_page = split_page_range(get_min_value("pages"))
    return Work(
        year=int(year[0]) if year else None,
        volume=get_min_value("volume") or get_min_value("venue_volume"),
        issue=get_min_value("issue"),
        first_page=get_min_value("first_page") or first_page,
        last_page=get_min_value("last_page") or last_page,
        edition=get_min_value("edition"),
        arxiv=identifiers.get("arxiv"),
        pmid=identifiers.get("pmid"),
        isbn=identifiers.get("isbn"),
    )


def _parse_authors(rows: list[ResultRow]) -> list[tuple[AgentName, str | None]]:
    """Return each author's name and URI, sorted by `?position` or by `?entry` and `?next`."""
    authors_by_key: dict[str, dict[str, str]] = {}
    # The longest spelling of a name is sorted last, so it overwrites the others.
    for row in sorted(rows, key=lambda row: (len(row.get("name", "")), sorted(row.items()))):
        key = row.get("author") or row.get("entry") or f"{row.get('name')} {row.get('family')}"
        authors_by_key.setdefault(key, {}).update(row)
    next_by_entry = {row["entry"]: row["next"] for row in rows if "entry" in row and "next" in row}
    index_by_entry: dict[str | None, int] = {}
    entry = min(next_by_entry.keys() - next_by_entry.values(), default=None)
    while entry is not None and entry not in index_by_entry:
        index_by_entry[entry] = len(index_by_entry)
        entry = next_by_entry.get(entry)

    def get_sort_key(person: ResultRow) -> tuple[int, str, str]:
        number = _TRAILING_NUMBER_PATTERN.search(person.get("position", ""))
        position = int(number[0]) if number else index_by_entry.get(person.get("entry"), 1 << 30)
        return position, person.get("name") or person.get("family", ""), person.get("author", "")

    return [
        (name, None if "ambiguous" in person else normalise_public_uri(person.get("author", "")))
        for person in sorted(authors_by_key.values(), key=get_sort_key)
        if (name := _parse_author_name(person))
    ]


def _parse_author_name(person: ResultRow) -> AgentName | None:
    if person.get("family"):
        return AgentName(given=person.get("given"), family=person["family"])
    return parse_catalogue_name(person["name"]) if person.get("name", "").strip() else None
