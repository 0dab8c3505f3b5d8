"""Splits the printed name of a venue into what identifies its series and what its edition."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

from refld.matching.match_record import MAX_WORD_COUNT
from refld.matching.numerals import parse_numeral
from refld.matching.similarity import FUNCTION_WORDS
from refld.matching.venue_names import extract_name_words
from refld.text.folding import extract_words, fold_to_alphanumeric
from refld.text.gazetteers import load_gazetteer
from refld.text.patterns import build_word_set, compile_lazily

MAX_NAME_LENGTH = 500
_MAX_ACRONYM_COUNT = 4
_MIN_SUBTITLE_WORD_COUNT = 4  # a shorter one may name a section: "J. Phys.: Condensed Matter"

SPONSORS = build_word_set("acm ams arpa cvf darpa ieee ifac ifip rsj siam usenix wic")
WORKSHOP_WORDS = build_word_set("wksp wkshp workshop workshops")
EVENT_WORDS = WORKSHOP_WORDS | build_word_set(
    """
    colloque colloquium conf conference conferences conferencia congres congreso congress
    konferenz meeting summit symp sympos symposium tagung
    """
)
PROCEEDINGS_WORDS = build_word_set("actas actes proc proceeding proceedings procs")
_INTERNATIONAL_WORDS = build_word_set("int inter intern internat international intl")
# These name a part of an edition, or stand beside any name.
_FILLER_WORDS = build_word_set(
    """
    abstracts adjunct advances ann annu annual appear biennial companion demo demonstration
    demonstrations demos invited joint long main nd ofthe page pages paper papers part poster
    posters pp publication rd revised selected session sessions shared
    short st task th track uk usa vol volume
    """
)
_NON_TOPIC_WORDS = EVENT_WORDS | _INTERNATIONAL_WORDS | SPONSORS | {"advances", "annual"}
_NUMBER_WORDS = dict(
    zip(
        [
            "thirteenth",
            "fourteenth",
            "fifteenth",
            "sixteenth",
            "seventeenth",
            "eighteenth",
            "nineteenth",
            "twentieth",
            "twenty",
            "thirtieth",
            "thirty",
            "fortieth",
            "forty",
            "fiftieth",
            "fifty",
        ],
        (*range(13, 21), 20, 30, 30, 40, 40, 50, 50),
        strict=True,
    )
)
_GLUED_WORD_PATTERN = compile_lazily(r"\b(?:of|on|the|[A-Z][a-z]{5,20})[A-Z]\w+")
_WORD_BOUNDARY_PATTERN = compile_lazily(r"(?<=[a-z])(?=[A-Z][a-z]{4})|^(?:of|on|the)(?=[A-Z])")
_HOST_PATTERN = compile_lazily(
    r"@|\b(?:co-? ?l?located|in conjunction|held (?:at|with|in|as)|(?:affiliated|associated) with"
    r"|joint(?:ly)? with"
    r"|as part of|at(?= the | (?-i:[A-Z]{2})))",
    re.IGNORECASE,
)
_SEPARATOR_PATTERN = compile_lazily(
    r"[:;()\[\]\u2013\u2014]|\s-+|-+\s|(?<=\d\d)\.\s|(?<=[A-Z]{3})\.\s"
)
_TOKEN_PATTERN = compile_lazily(r"[A-Z]+\d[A-Z][A-Za-z]*|\d+(?:st|nd|rd|th)\b|[^\W\d_]+|\d+")
_YEAR_PATTERN = compile_lazily(
    r"(?<!\d)((?:19|20)\d\d)(?!\d)|(?:['\u2018\u2019`\u00b4] ?|[A-Z]{2}[- ]?)(\d\d)(?![\w-])"
)
_MISSPELT_PROCEEDINGS_PATTERN = compile_lazily(r"pro\w{1,4}(?:dings?|ssings)")
_TRAILING_ACRONYM_PATTERN = compile_lazily(r"[A-Z]{2}[\W\d]*$")
_TRACK_PATTERN = compile_lazily(r"extended abstracts?|satellite events", re.IGNORECASE)
_SECOND_MEETING_PATTERN = compile_lazily(
    r"(\b(?:conference|meeting) o[fn] [^;:(]+?) and(?= (?:the |\d)[^;:(]*\b(?:conference|meeting))",
    re.IGNORECASE,
)
BOOK_SERIES_PATTERN = compile_lazily(
    r"\b(?:lect\w*\W+notes?\b[^,;:()\d]*|(?:ln(?:cs|ai|bi|bip)|ccis|lipics|pmlr)\b"
    r"|ceur\b(?:\W*ws(?:\.org)?|\W+workshop(?:\W+proc\w*)?)?"
    r"|(?:acm )?international conference proceedings? series"
    r"|jmlr\W+workshop and conference proc\w*|proceedings of machine learning research"
    r"|communications in computer and information science|studies in computational intelligence"
    r"|frontiers in artificial intelligence and app\w*|leibniz international proc[^,;:()\d]*)",
    re.IGNORECASE,
)
_COUNTRY_PATTERN = compile_lazily(
    r"(?<=\w)\W+(?:of the\W+)?(?:U\W{0,2}S\W{0,2}A|United States of Am\w*)\W*$", re.IGNORECASE
)
_SECTION_PATTERN = compile_lazily(r"\w\W+([ADEL])\b(?![\'\u2019])")
_PARENTHESIS_PATTERN = compile_lazily(r"\(([^)]*)\)?")


class VenueName(Struct, frozen=True, gc=False, array_like=True, order=True, cache_hash=True):
    """What the editions of a conference, or the names of a journal, have in common."""

    category: Literal["journal", "event"]
    words: tuple[str, ...]  # empty if only an acronym is printed
    acronyms: tuple[str, ...] = ()
    # Sponsors, and "international", "joint", "conference", "workshop", "proceedings", "subtitle".
    markers: tuple[str, ...] = ()
    identity: str = ""  # a journal's ISSN, or the id of a listed series


class EventTitle(NamedTuple):
    name: VenueName
    label: str  # the series' name as printed
    year: int | None = None  # two digits, if the century is not printed
    ordinal: int | None = None
    initials: tuple[str, ...] = ()  # the acronyms that the name may have
    has_sponsor_acronym: bool = False  # as may be in "SIGIR Conference on ..."


class _Clause(Struct, frozen=True, gc=False):
    """A part of a title between punctuation."""

    text: str
    words: tuple[str, ...]
    acronyms: tuple[str, ...]
    markers: frozenset[str]


def parse_journal_title(title: str) -> VenueName:
    """Return the words of the journal `title`, without its qualifier, sponsor and subtitle."""
    text = _separate_words(title)
    acronyms = [part for part in _PARENTHESIS_PATTERN.findall(text) if _is_acronym(part)]
    text = _PARENTHESIS_PATTERN.sub(lambda m: m[1] if len(m[1]) < 2 else " ", text).strip() or text
    text = _COUNTRY_PATTERN.sub("", text)
    head, _, subtitle = text.partition(":")
    markers = []
    if len(extract_name_words(subtitle)) >= _MIN_SUBTITLE_WORD_COUNT:
        text, markers = head.strip(), ["subtitle"]
    sponsor, _, last_word = text.rpartition(" ")
    if _is_acronym(last_word) and (not sponsor or sponsor.lower() in SPONSORS):
        return VenueName("journal", (), (fold_to_alphanumeric(last_word),))
    words = list(extract_name_words(text)[:MAX_WORD_COUNT])
    # A capital letter after the first word is a section, not an article.
    if (section := _SECTION_PATTERN.search(text)) and (section[1].lower() not in words):
        words.append(section[1].lower())
    while len(words) > 1 and words[0] in SPONSORS:
        markers.append(words.pop(0))
    return VenueName(
        "journal",
        tuple([word for word in words if word not in ("part", "ser", "series", "section")]),
        tuple(map(fold_to_alphanumeric, acronyms[:1])),
        tuple(sorted(markers)),
    )


def parse_event_title(title: str) -> EventTitle:
    """Return the series and the edition that the proceedings `title` names, without its host."""
    text = _separate_words(title)
    if text.isupper() and sum(len(word) > 7 for word in text.split()) > 1:
        text = text.title()
    text = BOOK_SERIES_PATTERN.sub(";", text)
    text = _SECOND_MEETING_PATTERN.sub(r"\1;", _TRACK_PATTERN.sub(" ", text))
    host = _HOST_PATTERN.search(text, 1)
    parts = _SEPARATOR_PATTERN.split(text[: host.start()] if host else text)
    clauses = [_parse_clause(clause) for part in parts for clause in _split_at_commas(part)]
    markers = frozenset().union(*[clause.markers for clause in clauses])
    main = _select_main_clause(clauses)
    acronyms = [each for clause in clauses if not clause.words for each in clause.acronyms]
    # "CVPR 2000, SC" ends in a state.
    acronyms = [each for index, each in enumerate(acronyms) if not index or len(each) > 2]
    if main and main.markers & {"conference", "workshop"}:
        markers = main.markers
    if "workshop" in markers:
        markers -= {"conference"}
    has_sponsor_acronym = bool(main and main.acronyms and not acronyms) and not (
        main and _TRAILING_ACRONYM_PATTERN.search(main.text)
    )
    if main and not acronyms:
        acronyms = list(main.acronyms)
    words = main.words[:MAX_WORD_COUNT] if main else ()
    label = _build_label(main.text) if main else "-".join(dict.fromkeys(acronyms))
    year = _YEAR_PATTERN.search(text)
    return EventTitle(
        VenueName(
            "event",
            words,
            tuple(dict.fromkeys(map(fold_to_alphanumeric, acronyms)))[:_MAX_ACRONYM_COUNT],
            tuple(sorted(markers)),
        ),
        label,
        int(year[1] or year[2]) if year else None,
        _find_ordinal(extract_words(" ".join(parts))),
        list_initials(label) if main else (),
        has_sponsor_acronym,
    )


@lru_cache(maxsize=1 << 12)
def list_initials(name: str) -> tuple[str, ...]:
    """Return the acronyms of at least three letters that the initials of `name` form."""
    words = [word for word in extract_words(name) if word not in FUNCTION_WORDS]
    topic = [word for word in words if word not in _NON_TOPIC_WORDS]
    forms = (words, [word for word in words if word not in SPONSORS], topic)
    return tuple(sorted({"".join([word[0] for word in form]) for form in forms if len(form) > 2}))


def _separate_words(title: str) -> str:
    """Restore the spaces that PDF text lacks in "ofACL" and "ofArtificialIntelligence"."""
    return _GLUED_WORD_PATTERN.sub(
        lambda match: _WORD_BOUNDARY_PATTERN.sub(r"\g<0> ", match[0]), title[:MAX_NAME_LENGTH]
    )


def _is_acronym(token: str) -> bool:
    return token.isalnum() and len(token) < 14 and sum(map(str.isupper, token)) > 1


def _split_at_commas(text: str) -> list[str]:
    """Split `text`, except inside an enumeration: "Language, Information and Computation"."""
    parts = text.split(",")
    for index, part in enumerate(parts[1:4], 1):
        if re.search(r"\d", part) or not EVENT_WORDS.isdisjoint(extract_words(part)):
            break
        if re.search(r"\band\b|&", part):
            return [",".join(parts[: index + 1]), *parts[index + 1 :]]
    return parts


@lru_cache(maxsize=1 << 12)
def _parse_clause(text: str) -> _Clause:
    tokens = _TOKEN_PATTERN.findall(text)
    words, acronyms, markers, is_in_topic = [], [], set(), False
    for token, next_token in zip(tokens, [*tokens[1:], ""], strict=False):
        word, marker, is_content, is_acronym = _classify_token(token)
        if marker:
            markers.add(marker)
        if not is_content:
            is_in_topic = is_in_topic or word in ("on", "for")
        elif is_acronym and (not is_in_topic or next_token.isdigit()):
            acronyms.append(token)
        else:
            words.append(word)
    # "Conference on EMNLP" has no topic.
    if len(words) == 1 and not acronyms and _is_acronym(tokens[-1]):
        words, acronyms = [], tokens[-1:]
    return _Clause(text, tuple(words), tuple(acronyms), frozenset(markers))


@lru_cache(maxsize=1 << 14)
def _classify_token(token: str) -> tuple[str, str | None, bool, bool]:
    """Return the folded `token`, its marker, and whether it is part of a name and an acronym."""
    word = fold_to_alphanumeric(token)
    if word in EVENT_WORDS:
        # A summit is not the conference on the same topic.
        return word, "workshop" if word in WORKSHOP_WORDS else "conference", word == "summit", False
    if word in PROCEEDINGS_WORDS or _MISSPELT_PROCEEDINGS_PATTERN.fullmatch(word):
        return word, "proceedings", False, False
    if word in _INTERNATIONAL_WORDS:
        return word, "international", False, False
    if word in SPONSORS or word == "joint":
        return word, word, False, False
    return word, None, not _is_filler(word), _is_acronym(token)


def _is_filler(word: str) -> bool:
    return (
        len(word) < 2
        or word[0].isdigit()
        or word in FUNCTION_WORDS
        or word in _FILLER_WORDS
        or word in _NUMBER_WORDS
        or bool(parse_numeral(word))
    )


def _select_main_clause(clauses: list[_Clause]) -> _Clause | None:
    """Return the clause that names the series, as opposed to its motto, place or date."""
    named_clauses = [clause for clause in clauses if clause.words]
    for marker in ("workshop", "conference"):
        for clause in named_clauses:
            if marker in clause.markers:
                return clause
    first = next((clause for clause in clauses if clause.words or clause.acronyms), None)
    if not first or not first.words:
        # After an acronym come places, months and publishers, and seldom a name.
        named_clauses = [clause for clause in named_clauses if not _is_place_or_date(clause)]
    return next(iter(named_clauses), None)


def _is_place_or_date(clause: _Clause) -> bool:
    words = set(clause.words)
    return (
        len(words) < 3
        or not words.isdisjoint(load_gazetteer("months"))
        or not words
        - load_gazetteer("places")
        - load_gazetteer("regions")
        - load_gazetteer("publishers")
    )


@lru_cache(maxsize=1 << 12)
def _build_label(text: str) -> str:
    """Return `text` without the words before the name, and without years."""
    tokens = [token for token in text.split() if not _YEAR_PATTERN.search(token)]
    while tokens and all(
        word in PROCEEDINGS_WORDS or (_is_filler(word) and word not in ("annual", "advances"))
        for word in extract_words(tokens[0])
    ):
        del tokens[0]
    return " ".join(tokens) or text.strip()


def _find_ordinal(words: list[str]) -> int | None:
    """Return the number in "12th", "Twelfth" or "Twenty-First"."""
    total = 0
    for word in words:
        if word in _NUMBER_WORDS:
            total += _NUMBER_WORDS[word]
        elif word.endswith(("st", "nd", "rd", "th")) and (number := parse_numeral(word)):
            return total + int(number)
        elif total:
            break
    return total or None
