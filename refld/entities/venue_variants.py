"""One way of citing a venue, which many works share, and the keys that connect it to others."""

import re

from msgspec import Struct
from msgspec.structs import replace

from refld.entities.external_uris import ExternalUris, build_uri_keys, collect_venue_uris
from refld.entities.publication_table import StoredWork
from refld.matching.names import build_family_name_key
from refld.matching.venue_gazetteers import find_journal_issn
from refld.matching.venue_names import extract_name_words
from refld.matching.venue_parsing import EVENT_WORDS, PROCEEDINGS_WORDS
from refld.matching.venue_resolution import build_connection_keys
from refld.matching.venue_titles import VenueTitle, is_book_series, parse_venue_title
from refld.records.dataset import VenueType
from refld.records.works import Work
from refld.review.decision_types import EntityName
from refld.review.entity_decisions import EntityDecisions
from refld.settings import ProceedingsSettings
from refld.text.folding import fold_to_alphanumeric
from refld.text.gazetteers import load_gazetteer
from refld.util.blocking_keys import KeyType, hash_key

_VENUE_TYPES: dict[str | None, VenueType] = {
    "article": "journal",
    "conference-paper": "proceedings",
    "workshop-paper": "proceedings",
    "chapter": "book",
}
# A name that has only these words does not identify a venue.
_GENERIC_WORDS = EVENT_WORDS | PROCEEDINGS_WORDS | {"papers", "ibid"}
_ANNUAL_MEETING_PATTERN = re.compile(r"\bmeeting$", re.IGNORECASE)
_MIN_BOOK_NUMBER_LENGTH = 3


class VenueVariant(Struct, frozen=True, gc=False, array_like=True):
    venue_type: VenueType
    title: str
    parsed: VenueTitle
    year: int | None  # None for a journal
    # Equal for the variants of one volume, where no series and year identify it.
    volume_key: str = ""
    book_number: str = ""  # the year and the number in a publisher's series, such as LNCS
    issn: str | None = None
    external_uris: ExternalUris = ()
    # Only the proceedings in the settings have these.
    is_configured: bool = False
    event_name: str | None = None
    series_name: str | None = None

    @property
    def seed(self) -> str:
        """The text from which a new URI is derived."""
        return f"{fold_to_alphanumeric(self.title)} {self.year}"

    @property
    def journal_key(self) -> str:
        """The title, if it is long enough to identify a journal whatever the work's type."""
        name = self.parsed.name
        min_word_count = 5 if self.venue_type == "book" else 3
        is_meeting = name and name.category == "event" and (name.identity or self.parsed.year)
        words = extract_name_words(self.title)
        is_specific = len(words) >= min_word_count and EVENT_WORDS.isdisjoint(words)
        return " ".join(words) if is_specific and not is_meeting else ""

    def build_decision_name(self, *, is_series: bool) -> EntityName:
        """Return how a decision identifies the journal or series, or else the volume."""
        title = self.title if fold_to_alphanumeric(self.title) else "unnamed"
        return EntityName(title, "" if is_series else str(self.year or ""))


def build_variant(row: StoredWork, proceedings: ProceedingsSettings | None) -> VenueVariant | None:
    """Return the venue of the work in `row`. A law report has none."""
    work, links = row.value.work, row.value.links
    if not (work.container and work.type and work.type in _VENUE_TYPES) or _is_law_report(work):
        return None
    title, uris = work.container, collect_venue_uris(links) if links else ()
    if proceedings and row.value.is_paper and title == proceedings.title:
        return _build_configured_variant(proceedings, work, uris)
    venue_type = _VENUE_TYPES[work.type]
    parsed = parse_venue_title(title, work.type, work.issn)
    society = work.organization or work.publisher
    if society and not parsed.name and _ANNUAL_MEETING_PATTERN.search(title):
        parsed = parse_venue_title(f"{title} of {society}", work.type)
    if parsed.name and parsed.name.category == "journal":
        # An acronym alone may turn out to be that of a conference.
        year = None if parsed.name.words or parsed.name.identity else work.year
        return VenueVariant("journal", title, parsed, year, issn=work.issn, external_uris=uris)
    is_numbered = is_book_series(title)
    if parsed.name:
        venue_type = "proceedings"
    elif is_numbered and venue_type == "journal":
        venue_type = "book"
    if parsed.name and (work.year or parsed.year or parsed.ordinal):
        volume_key = ""
    else:
        volume_key = _build_volume_key(work, is_numbered, row.value.is_paper) or row.path
    has_number = (work.series or is_numbered) and len(work.volume or "") >= _MIN_BOOK_NUMBER_LENGTH
    book_number = f"{work.year} {work.volume}" if has_number and work.year else ""
    return VenueVariant(venue_type, title, parsed, work.year, volume_key, book_number, None, uris)


def build_variant_keys(variant: VenueVariant, decisions: EntityDecisions) -> list[int]:
    """Return the keys that put `variant` in one batch with those that can affect its nodes."""
    parsed = variant.parsed
    texts = [variant.seed, variant.volume_key, variant.book_number, variant.journal_key]
    if parsed.name:
        texts += build_connection_keys(parsed.name, parsed.initials)
        texts.append(fold_to_alphanumeric(variant.series_name or parsed.label))
    keys = [hash_key(text, KeyType.CONNECTION) for text in dict.fromkeys(texts) if text]
    for is_series in (True, False) if decisions else ():
        keys += decisions.build_blocking_keys(variant.build_decision_name(is_series=is_series))
    return keys + build_uri_keys(variant.external_uris)


def _is_law_report(work: Work) -> bool:
    """Return whether `work` is a decision in a reporter, even if it was typed as an article."""
    title = work.container or ""
    return bool(work.court) or (
        not work.authors
        and fold_to_alphanumeric(title) in load_gazetteer("reporters")
        and not find_journal_issn(title)
    )


def _build_configured_variant(
    proceedings: ProceedingsSettings, work: Work, uris: ExternalUris
) -> VenueVariant:
    names = filter(None, (proceedings.series, proceedings.title, proceedings.event))
    titles = [parse_venue_title(f"Proceedings: {name}", "conference-paper") for name in names]
    parsed = next((title for title in titles if title.name), VenueTitle())
    year = proceedings.publication_year or work.year
    if proceedings.series and parsed.name and not parsed.name.acronyms:
        # The acronym in the volume's title is that of its series.
        acronyms = next(
            (each.name.acronyms for each in titles if each.name and each.name.acronyms), ()
        )
        parsed = replace(parsed, name=replace(parsed.name, acronyms=acronyms))
    has_event = proceedings.event_uri or proceedings.start_date or proceedings.place
    printed_year = next((title.year for title in titles if title.year), None)
    parsed = replace(
        parsed,
        year=proceedings.start_date.year if proceedings.start_date else printed_year,
        ordinal=next((title.ordinal for title in titles if title.ordinal), None),
    )
    return VenueVariant(
        "proceedings",
        proceedings.title,
        parsed,
        year,
        "configured",
        external_uris=uris,
        is_configured=True,
        event_name=proceedings.event
        or (proceedings.title if has_event and not (parsed.name and year) else None),
        series_name=proceedings.series,
    )


def _build_volume_key(work: Work, is_numbered: bool, is_paper: bool) -> str | None:
    """Return None if the title and the year of `work.container` do not identify one volume."""
    words = extract_name_words(work.container or "")
    if _GENERIC_WORDS.issuperset(words) or (is_numbered and not work.volume):
        return None
    if not (work.year or is_numbered or is_paper or any(word[0].isdigit() for word in words)):
        return None
    editor = build_family_name_key(work.editors[0]) if work.editors and len(words) < 3 else None
    return f"{' '.join(words)} {work.year} {work.volume} {editor}"
