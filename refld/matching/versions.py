"""Compares where and when two works were published, which tells the versions of a paper apart."""

import re
from collections.abc import Iterator
from functools import lru_cache

from refld.matching.match_record import MatchEvidence, MatchRecord
from refld.matching.numerals import normalise_number
from refld.matching.similarity import FUNCTION_WORDS
from refld.matching.venue_names import compute_venue_similarity, extract_venue_keywords
from refld.records.works import Work
from refld.text.folding import extract_words
from refld.text.patterns import build_word_set

CONFERENCE_TYPES = frozenset({"conference-paper", "workshop-paper"})
POSTER_TRACK = "poster or demo"
_WORK_TYPE_LABELS: dict[str | None, str] = {
    "article": "a journal article",
    "conference-paper": "a conference paper",
    "workshop-paper": "a conference paper",
    "chapter": "a chapter",
    "book": "a book",
    "thesis": "a thesis",
    "report": "a report",
    "preprint": "a preprint",
    "software": "software",
    "dataset": "a data set",
}
_PUBLISHED_TYPES = {"book", "article", "chapter", *CONFERENCE_TYPES}
_JOURNAL_WORDS = build_word_set(
    "annals bulletin j journal lett letters magazine quarterly rev review trans transactions"
)
_TRACKS_BY_WORD = {
    **dict.fromkeys(("poster", "posters", "demo", "demos", "demonstrations"), POSTER_TRACK),
    **dict.fromkeys(("workshop", "workshops"), "workshop"),
    "doctoral": "doctoral",
}
_ACRONYM_PATTERN = re.compile(r"(?<![A-Za-z])[A-Z]{3,10}(?![A-Za-z])")
_NON_CONFERENCE_ACRONYMS = build_word_set("acm ceur ieee ifip iii lnai lncs pmlr siam usa vii viii")
_MIN_SAME_VENUE_SIMILARITY = 0.7
_MAX_OTHER_VENUE_SIMILARITY = 0.4


def compare_versions(cited: MatchRecord, candidate: MatchRecord) -> list[MatchEvidence]:
    """Return the evidence from the year, volume, pages, venue and type."""
    evidence = [
        *_compare_years(cited, candidate),
        *_compare_volumes(cited, candidate),
        *_compare_pages(cited, candidate),
        *_compare_venues(cited, candidate),
    ]
    if {"adjacent_year", "same_venue"} <= {item.feature for item in evidence}:
        earlier = min(cited.work, candidate.work, key=lambda work: work.year or 0)
        if not (earlier.volume or earlier.first_page):
            evidence.append(MatchEvidence("in_press", "possibly cited while in press"))
    return evidence


def has_page_conflict(cited: Work, candidate: Work) -> bool:
    pages = {normalise_number(cited.first_page), normalise_number(candidate.first_page)}
    return len(pages - {None}) > 1


def has_same_first_page(cited: MatchRecord, candidate: MatchRecord) -> bool:
    page = normalise_number(candidate.work.first_page)
    return bool(page) and (page in cited.numbers or page == normalise_number(cited.work.first_page))


def is_page_confirmed(cited: MatchRecord, candidate: MatchRecord) -> bool:
    """Return whether the first pages match. Page 1 also needs the same volume and last page."""
    first, second = cited.work, candidate.work
    page = normalise_number(second.first_page)
    if page == "1":
        locators = {(work.volume, work.first_page, work.last_page) for work in (first, second)}
        return bool(first.volume) and len(locators) == 1
    return has_same_first_page(cited, candidate) and not (
        has_page_conflict(first, second) and len(page or "") < 3
    )


def _compare_years(cited: MatchRecord, candidate: MatchRecord) -> Iterator[MatchEvidence]:
    cited_year, candidate_year = cited.work.year, candidate.work.year
    if candidate_year is None:
        return
    if cited_year == candidate_year or (
        str(candidate_year) in cited.numbers and str(candidate_year) not in candidate.title_words
    ):
        yield MatchEvidence("same_year", "same year")
    elif cited_year is not None:
        # A paper that is online in December is often in print in January. That tolerance does not
        # apply to annual conferences or to different editions.
        requires_exact_year = {cited.work.type, candidate.work.type} <= CONFERENCE_TYPES
        requires_exact_year |= bool(cited.work.edition) != bool(candidate.work.edition)
        feature = "adjacent_edition" if requires_exact_year else "adjacent_year"
        yield MatchEvidence(
            feature if abs(cited_year - candidate_year) == 1 else "other_year",
            f"cited as {cited_year}, listed as {candidate_year}",
        )


def _compare_volumes(cited: MatchRecord, candidate: MatchRecord) -> Iterator[MatchEvidence]:
    if volume := normalise_number(candidate.work.volume):
        cited_number = normalise_number(cited.work.volume)
        if volume == cited_number or (volume in cited.numbers and not cited_number):
            yield MatchEvidence("same_volume", "same volume")
        elif cited_number and volume not in cited.numbers:
            reason = f"cited as volume {cited.work.volume}, listed as {candidate.work.volume}"
            yield MatchEvidence("other_volume", reason)


def _compare_pages(cited: MatchRecord, candidate: MatchRecord) -> Iterator[MatchEvidence]:
    first, second = cited.work, candidate.work
    if not (page := normalise_number(second.first_page)):
        return
    cited_page = normalise_number(first.first_page)
    last_page = normalise_number(second.last_page)
    if last_page and last_page != page and last_page == normalise_number(first.last_page):
        yield MatchEvidence("same_last_page", "same last page")
    # Separately paginated papers all start at page 1.
    lengths = _compute_page_span(first), _compute_page_span(second)
    has_same_length = lengths[0] == lengths[1] or (None in lengths and first.type == second.type)
    is_page_one = "1" in (page, cited_page) and (has_same_length or page == cited_page)
    if page == cited_page or (page in cited.numbers and (not cited_page or len(page) > 2)):
        yield MatchEvidence("same_page_one" if page == "1" else "same_page", "same first page")
    elif cited_page and (first.volume or cited_page != second.volume):  # else it is mislabelled
        reason = f"cited at page {first.first_page}, listed at {second.first_page}"
        yield MatchEvidence("other_page_one" if is_page_one else "other_page", reason)
        issues = {normalise_number(first.issue), normalise_number(second.issue)} - {None}
        if len(issues) > 1 and first.last_page != second.last_page:
            reason = f"cited in issue {first.issue}, listed in {second.issue}"
            yield MatchEvidence("other_issue", reason)


def _compute_page_span(work: Work) -> int | None:
    first, last = normalise_number(work.first_page), normalise_number(work.last_page)
    return int(last[:9]) - int(first[:9]) if first and last else None


def _compare_venues(cited: MatchRecord, candidate: MatchRecord) -> Iterator[MatchEvidence]:
    similarities = [
        compute_venue_similarity(cited_name, candidate_name)
        for cited_name in cited.venue_names
        for candidate_name in candidate.venue_names
    ]
    similarity = max((value for value in similarities if value is not None), default=None)
    is_same_venue = (similarity or 0) >= _MIN_SAME_VENUE_SIMILARITY
    if not is_same_venue:
        non_title_words = set(cited.text_words).difference(candidate.title_words)
        is_same_venue = any(
            (keywords := extract_venue_keywords(name)) and non_title_words.issuperset(keywords)
            for name in candidate.venue_names
        )
    first, second = cited.work.container, candidate.work.container
    is_conference = not CONFERENCE_TYPES.isdisjoint((cited.work.type, candidate.work.type))
    if (
        first
        and second
        and is_conference
        and _are_other_conferences(first, tuple(candidate.venue_names))
    ):
        is_same_venue = False
        yield MatchEvidence("other_venue", f'cited in "{first}", listed in "{second}"')
    elif is_same_venue:
        yield MatchEvidence("same_venue", "same venue")
    elif (
        similarity is not None
        and similarity < _MAX_OTHER_VENUE_SIMILARITY
        # A volume of proceedings may be cited as a book, whose title does not name the conference.
        and {cited.work.type, candidate.work.type} != {"chapter", "conference-paper"}
    ):
        yield from _describe_venue_conflict(first or "", second or "")
    if first and second:
        yield from _compare_tracks(extract_tracks(first), extract_tracks(second))
    yield from _compare_work_types(cited, candidate, is_same_venue)


@lru_cache(maxsize=1 << 12)
def _are_other_conferences(cited: str, listed_names: tuple[str, ...]) -> bool:
    """Return whether the tracks or acronyms differ. ESWC and ISWC share most other words."""
    cited_tracks, listed_tracks = extract_tracks(cited), extract_tracks(listed_names[0])
    if cited_tracks and listed_tracks and cited_tracks.isdisjoint(listed_tracks):
        return True
    names = cited, " ".join(listed_names)
    first, second = map(_extract_acronyms, names)
    return bool(first and second) and not (
        _has_any_acronym(names[1], first) or _has_any_acronym(names[0], second)
    )


def _extract_acronyms(name: str) -> set[str]:
    acronyms = () if name.isupper() and " " in name else _ACRONYM_PATTERN.findall(name)
    return {acronym.lower().removeprefix("sig") for acronym in acronyms} - _NON_CONFERENCE_ACRONYMS


def _has_any_acronym(name: str, acronyms: set[str]) -> bool:
    words = extract_words(name)
    # A word such as "AI" is kept whole in an acronym.
    initials = "".join(
        word if len(word) < 3 else word[0] for word in words if word not in FUNCTION_WORDS
    )
    return any(acronym in text for acronym in acronyms for text in (initials, *words))


def _describe_venue_conflict(cited: str, listed: str) -> Iterator[MatchEvidence]:
    short, long = sorted(map(extract_venue_keywords, (cited, listed)), key=len)
    # The acronym of a former, translated or truncated name cannot be recognised.
    if len(short) != 1 or len(long) > len(short[0]) or long[0][0] != short[0][0]:
        feature = "unexplained_acronym" if len(short) == 1 else "other_venue"
        yield MatchEvidence(feature, f'cited in "{cited}", listed in "{listed}"')


@lru_cache(maxsize=1 << 12)
def extract_tracks(venue_name: str) -> frozenset[str]:
    return frozenset(filter(None, map(_TRACKS_BY_WORD.get, extract_words(venue_name[:500]))))


def _compare_tracks(cited: frozenset[str], listed: frozenset[str]) -> Iterator[MatchEvidence]:
    if cited & listed:
        yield MatchEvidence("same_track", f"both are {min(cited & listed)} papers")
    elif cited:
        yield MatchEvidence("unlisted_track", f"only cited as a {min(cited)} paper")
    elif listed:
        yield MatchEvidence("uncited_track", f"only listed as a {min(listed)} paper")


def _compare_work_types(
    cited: MatchRecord, candidate: MatchRecord, is_same_venue: bool
) -> Iterator[MatchEvidence]:
    first, second = cited.work.type, candidate.work.type
    cited_label, candidate_label = _WORK_TYPE_LABELS.get(first), _WORK_TYPE_LABELS.get(second)
    if not (cited_label and candidate_label):
        return
    if cited_label == candidate_label:
        yield MatchEvidence("same_type", "")
    elif not {first, second} <= {"chapter", *CONFERENCE_TYPES}:  # proceedings are books too
        if is_same_venue:
            feature = "other_type_in_same_venue"
        elif not {first, second} <= _PUBLISHED_TYPES:
            feature = "unpublished_type"
        elif _is_type_stated(cited) and _is_type_stated(candidate):
            feature = "other_type"
        else:
            feature = "other_inferred_type"
        yield MatchEvidence(feature, f"cited as {cited_label}, listed as {candidate_label}")


def _is_type_stated(record: MatchRecord) -> bool:
    """Return False for the types that a reference gets by default, when it has no cue."""
    work = record.work
    if not record.text or work.type not in ("article", "book", "chapter"):
        return True
    if work.type == "chapter":
        return bool(work.editors or work.publisher)
    if work.type == "book":
        return bool(work.isbn or work.edition or (work.publisher and work.location))
    return bool(work.issue) or not _JOURNAL_WORDS.isdisjoint(extract_words(work.container or ""))
