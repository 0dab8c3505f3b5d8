"""Decides whether a work's container is a journal, an edition of a conference, or a book."""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from refld.matching.venue_gazetteers import (
    ListedSeries,
    find_journal_issn,
    find_series,
    list_series_with_acronym,
)
from refld.matching.venue_parsing import (
    BOOK_SERIES_PATTERN,
    MAX_NAME_LENGTH,
    EventTitle,
    VenueName,
    list_initials,
    parse_event_title,
    parse_journal_title,
)
from refld.matching.venue_scorer import compute_features
from refld.records.works import WorkType
from refld.text.patterns import compile_lazily

_JOURNAL_PATTERN = compile_lazily(r"\b(?:journal|transactions)\b", re.IGNORECASE)
_LEADING_SENTENCE_PATTERN = compile_lazily(r"(?:[^ .]+ ){5,40}[^ .]{5,}\. ")
_EMBEDDED_ACRONYM_PATTERN = compile_lazily(r"[A-Z][a-z]+\W+(?:of (?:the )?)?([A-Z]{3,})\b")
_MIN_UNMARKED_WORD_COUNT = 3  # "Machine Learning" alone does not name a conference


class VenueTitle(Struct, frozen=True, gc=False, array_like=True):
    """A container's parsed title. `name` is None for a book, and for proceedings of no series."""

    name: VenueName | None = None
    label: str = ""  # of the series
    acronym: str = ""  # as it is spelt
    initials: tuple[str, ...] = ()
    year: int | None = None  # two digits, if the century is not printed
    ordinal: int | None = None


def is_book_series(title: str) -> bool:
    """Return whether `title` names a publisher's series, such as LNCS, and no conference."""
    if not _has_book_series(title):
        return False
    event = parse_event_title(title)
    return not (event.name.acronyms or _is_marked(event, "event") or len(event.name.words) > 2)


@lru_cache(maxsize=1 << 12)
def parse_venue_title(title: str, work_type: WorkType, issn: str | None = None) -> VenueTitle:
    """Return what `title` names. `work_type` decides only where `title` itself does not."""
    if is_book_series(title):
        return VenueTitle()
    is_article = work_type == "article" and not _has_book_series(title)
    if is_article and _is_advances_series(title):
        return _describe_event(parse_event_title(title))
    if is_article and (issn or find_journal_issn(title) or _JOURNAL_PATTERN.search(title)):
        return _describe_journal(title, issn)
    event = parse_event_title(title)
    name = event.name
    if not _is_marked(event, "event") and (
        (name.words or not _has_listed_acronym(name))
        if is_article
        else _JOURNAL_PATTERN.search(title)
    ):
        return _describe_journal(title, issn)
    if not (name.words or name.acronyms):
        return VenueTitle()
    description = _describe_event(event if "/" in title or "+" in title else _remove_host(event))
    if _is_marked(event, "proceedings") or (name.acronyms and (event.year or not name.words)):
        return description
    if description.name and not description.name.words:
        return description
    is_specific = len(name.words) >= _MIN_UNMARKED_WORD_COUNT
    is_listed = bool(description.name and description.name.identity)
    if is_listed and (name.acronyms or name.markers or "companion" in title.lower()):
        return description
    return description if work_type != "chapter" and is_specific else VenueTitle()


@lru_cache(maxsize=1 << 12)
def _has_book_series(title: str) -> bool:
    return BOOK_SERIES_PATTERN.search(title[:MAX_NAME_LENGTH]) is not None


def _is_advances_series(title: str) -> bool:
    """Detect "Advances in Neural Information Processing Systems", often cited as a journal."""
    if not title.lower().startswith("adv"):
        return False
    name = parse_event_title(title).name
    series = find_series(name) if len(name.words) > _MIN_UNMARKED_WORD_COUNT else None
    return series is not None and len(series.name.words) == len(name.words)


def _is_marked(event: EventTitle, level: str) -> bool:
    markers = {"conference", "workshop", level}
    return not markers.isdisjoint(event.name.markers)


def _describe_journal(title: str, issn: str | None) -> VenueTitle:
    # A group author, mislabelled, may precede the name.
    if (match := _LEADING_SENTENCE_PATTERN.match(title)) and not find_journal_issn(title):
        is_group = not _JOURNAL_PATTERN.search(match[0]) and not match[0].startswith("Proc")
        title = (
            title[match.end() :] if is_group and find_journal_issn(title[match.end() :]) else title
        )
    name = parse_journal_title(title)
    if not (name.words or name.acronyms):
        return VenueTitle()
    # The list maps a journal's online ISSN to its print ISSN.
    identity = (find_journal_issn(issn) or issn) if issn else find_journal_issn(title)
    initials = () if name.acronyms else list_initials(" ".join(name.words))
    # "Proceedings of the VLDB Endowment" is "PVLDB".
    if match := _EMBEDDED_ACRONYM_PATTERN.match(title):
        initials += (f"{name.words[0][0]}{match[1].lower()}",) if name.words else ()
    return VenueTitle(replace(name, identity=identity or ""), initials=initials)


def _describe_event(event: EventTitle) -> VenueTitle:
    name, label, initials = event.name, event.label, event.initials
    if _has_acronym_as_word(event):
        name = replace(name, words=(), acronyms=name.words)
    acronyms = dict.fromkeys(each for printed in name.acronyms for each in _split_acronym(printed))
    name = replace(name, acronyms=tuple(acronyms))
    if "workshop" in name.markers:
        own_acronyms = tuple(each for each in acronyms if not _is_host(each, name))
        if event.has_sponsor_acronym:
            # In "XYZ Workshop on ...", an unknown acronym is more often the host's.
            own_acronyms = tuple(filter(list_series_with_acronym, own_acronyms))
        name = replace(name, acronyms=own_acronyms if name.words else own_acronyms or name.acronyms)
    if (
        name.words
        and event.has_sponsor_acronym
        and any(_is_sponsor(each, name) for each in name.acronyms)
    ):
        name = replace(name, acronyms=())
    if name.words and (series := _find_own_series(name)):
        own_acronyms = series.name.acronyms
        long_initials = tuple(each for each in list_initials(series.title) if len(each) > 3)
        others = [each for each in name.acronyms if _is_other_conference(each, series.name)]
        is_joint = own_acronyms[0] in name.acronyms or label[-2:].isupper()
        if others and (is_joint or not _is_marked(event, "event")):
            # A joint meeting is resolved by its acronyms, so that it does not merge two series.
            name = replace(name, words=(), acronyms=(own_acronyms[0], *others))
        else:
            acronyms = dict.fromkeys(a for a in own_acronyms + name.acronyms if a not in others)
            name = replace(name, acronyms=tuple(acronyms), identity=series.name.identity)
        return VenueTitle(
            name, series.title, series.acronym, long_initials, event.year, event.ordinal
        )
    if (
        name.words
        and not _is_marked(event, "event")
        and _has_listed_acronym(name)
        and not event.has_sponsor_acronym
    ):
        # The words are the motto of one edition.
        name, label = replace(name, words=()), name.acronyms[0].upper()
    if sum(bool(list_series_with_acronym(each)) for each in name.acronyms) > 1:
        name = name if "workshop" in name.markers else replace(name, words=())
    initials = () if name.acronyms else initials
    acronym = name.acronyms[0].upper() if len(name.acronyms) == 1 else ""
    return VenueTitle(name, label, acronym, initials, event.year, event.ordinal)


def _remove_host(event: EventTitle) -> EventTitle:
    """Return the workshop in a title of a listed and an unknown acronym, such as "ISWC-URSW"."""
    name = event.name
    if name.words or len(name.acronyms) != 2:
        return event
    host, other = name.acronyms
    if len(other) < 4 or not list_series_with_acronym(host):
        return event
    if any(map(list_series_with_acronym, _split_acronym(other))):
        return event
    name = replace(name, acronyms=(other,), markers=("proceedings",))
    return event._replace(name=name, label=other.upper())


def _find_own_series(name: VenueName) -> ListedSeries | None:
    """Return the series that has exactly the words of `name`, or else the one that fits best."""
    series = find_series(replace(name, acronyms=()))
    if name.acronyms and not (series and series.name.words == name.words and len(name.words) > 2):
        return find_series(name)
    return series


def _has_listed_acronym(name: VenueName) -> bool:
    return any(map(list_series_with_acronym, name.acronyms))


def _has_acronym_as_word(event: EventTitle) -> bool:
    """Return whether the only word of `event` is an acronym, as in "Proceedings of Coling"."""
    name = event.name
    if len(name.words) != 1 or name.acronyms or _is_marked(event, "event"):
        return False
    return bool(
        event.year or "proceedings" in name.markers or list_series_with_acronym(name.words[0])
    )


def _split_acronym(acronym: str) -> list[str]:
    """Return the listed acronyms in an unlisted one: "kdd" for "sigkdd", two for "hltnaacl"."""
    if not list_series_with_acronym(acronym):
        for index in range(3, len(acronym) - 2):
            head, tail = acronym[:index], acronym[index:]
            if list_series_with_acronym(tail) and (head == "sig" or list_series_with_acronym(head)):
                return [tail] if head == "sig" else [head, tail]
    return [acronym]


def _is_sponsor(acronym: str, name: VenueName) -> bool:
    """Return whether `acronym` is that of a listed series with another topic than `name`."""
    listed = list_series_with_acronym(acronym)
    return bool(listed) and not any(
        (features := compute_features(name, series.name)).replaced_count == 0
        and features.added_count < features.matched_count
        for series in listed
    )


def _is_other_conference(acronym: str, name: VenueName) -> bool:
    listed = list_series_with_acronym(acronym)
    return bool(listed) and all(series.name.words != name.words for series in listed)


def _is_host(acronym: str, workshop: VenueName) -> bool:
    """Return whether `acronym` is that of a listed conference that `workshop` does not resemble."""
    conferences = [
        series.name
        for series in list_series_with_acronym(acronym)
        if "workshop" not in series.name.markers
    ]
    # The "Workshop on Statistical Machine Translation" became WMT, the "Conference on ...".
    return bool(conferences) and not any(
        words == workshop.words
        or (set(words) < set(workshop.words) and acronym == "w" + "".join(w[0] for w in words))
        for words in (conference.words for conference in conferences)
    )
