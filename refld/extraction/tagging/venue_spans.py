"""Corrects the parts of a venue's name that the CRF labels as a publisher or a location."""

from refld.records.references import CONTAINER_LABELS, FieldLabel, Span
from refld.text.gazetteers import load_conference_acronyms, load_gazetteer
from refld.text.patterns import MODERN_YEAR_PATTERN, compile_lazily

_MIN_ACRONYM_LENGTH = 3
_MIN_DISTINCTIVE_ACRONYM_LENGTH = 4  # "ESA" and "BIS" are also institutions
_SOCIETIES = ("AAAS", "ACM", "IEEE", "ISCA")
_SOCIETY_JOURNAL_WORDS = ("Comm", "Commun", "J", "Proc")  # as in "Commun. ACM"
_ABBREVIATED_START_PATTERN = compile_lazily(r"([A-Z][a-z]+)\.( (?:and|of|on|for|in|&) )?")
_SOCIETY_VENUE_PATTERN = compile_lazily(r"(?:ACM|IEEE) (SIG)?[A-Z]{3,}")
# A publisher's acronym usually has a place beside it.
_NO_PLACE_PATTERN = compile_lazily(
    rf"\W*(?:$|(?:[A-Z][a-z]+\.? )?{MODERN_YEAR_PATTERN}\W*$|(?:pp\. |pages )?\d+ ?[-–] ?\d)"
)


def append_imprint_to_venue(spans: list[Span], text: str, start: int, end: int) -> bool:
    """Extend the last of `spans` over `text[start:end]` if that continues a venue's name."""
    venue = spans[-1]
    if venue.label not in CONTAINER_LABELS:
        return False
    name, gap, addition = text[venue.start : venue.end], text[venue.end : start], text[start:end]
    if addition in _SOCIETIES:
        if gap not in (". ", " ") or name.rstrip(".") not in _SOCIETY_JOURNAL_WORDS:
            return False
    elif addition.isupper():
        if gap.lstrip(".") not in (" (", "(", ", ") or not _is_acronym_of(addition, name):
            return False
    elif gap not in (". ", " ") or not _continues_abbreviation(name.rstrip("."), text, start):
        return False
    end += text.startswith(")", end) and text.count("(", venue.start, end) > name.count(")")
    spans[-1] = Span(venue.start, end, venue.label, venue.confidence)
    return True


def _is_acronym_of(acronym: str, name: str) -> bool:
    """Handle "Eur. Conf. on Artif. Intell. (ECAI)"."""
    initials = (word[0].upper() for word in name.replace("-", " ").split())
    return (
        len(acronym) >= _MIN_ACRONYM_LENGTH
        and all(letter in initials for letter in acronym)  # consumes `initials` in order
    )


def _continues_abbreviation(name: str, text: str, start: int) -> bool:
    """Handle "Conf. on Artif. | Intell." and "Conf. on Knowl. | Repr. and Reasoning"."""
    match = text.endswith(". ", 0, start) and _ABBREVIATED_START_PATTERN.match(text, start)
    if not (match and ". " in name):
        return False
    journal_words, word = load_gazetteer("journal-words"), match[1].lower()
    return name.rpartition(" ")[2].lower() in journal_words and (
        bool(match[2])
        or (
            word in journal_words
            and word not in load_gazetteer("publishers")
            and word not in load_gazetteer("places")
        )
    )


def classify_bare_acronym(text: str, start: int, end: int) -> FieldLabel:
    """Return the label of the upper-case `text[start:end]`, tagged as publisher after a title."""
    acronym = text[start:end]
    if not _NO_PLACE_PATTERN.match(text, end):
        return "publisher"
    if society_venue := _SOCIETY_VENUE_PATTERN.fullmatch(acronym):
        acronym = acronym.partition(" ")[2]
        is_conference = society_venue[1] or acronym in load_conference_acronyms()
        return "conference" if is_conference else "journal"
    is_distinctive = len(acronym) >= _MIN_DISTINCTIVE_ACRONYM_LENGTH and acronym not in _SOCIETIES
    return "conference" if is_distinctive and acronym in load_conference_acronyms() else "publisher"
