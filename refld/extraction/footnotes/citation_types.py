"""Classifies citations by completeness, using their indicators and tagged fields."""

from enum import Enum, auto

from refld.extraction.footnotes import keywords
from refld.extraction.footnotes.citations import NoteCitation
from refld.records.references import TaggedReference
from refld.text.citation_patterns import SAME_WORK_PATTERN
from refld.text.patterns import compile_lazily

FRONT_MATTER_PATTERN = compile_lazily(
    rf"(?i)©|\w@\w|\b(?:{keywords.FRONT_MATTER_KEYWORD_PATTERN})\b"
)
TITLE_LABELS = frozenset(
    {"title", "booktitle", "journal", "conference", "workshop", "series", "tech"}
)
NAME_LABELS = frozenset({"author", "editor", "organization"})
DESCRIPTIVE_LABELS = TITLE_LABELS | {
    "publisher",
    "location",
    "volume",
    "url",
    "doi",
    "organization",
}
_IBID_PATTERN = compile_lazily(
    rf"{SAME_WORK_PATTERN}|(?i:id\.|idem\b|a\. ?a\. ?O|loc\. ?cit)(?!\W*[A-Z]\w\w)"
)
_MIN_TAGGER_CONFIDENCE = 0.2
_MAX_NAME_WORD_COUNT = 6


class CitationType(Enum):
    """How completely a citation identifies its source."""

    FULL = auto()  # title, date and another descriptive field
    PARTIAL = auto()  # a title with a page, a legal case, a newspaper date or a URL
    SHORT = auto()  # "op. cit.", a name and a year
    IBID = auto()
    AUTHOR_TITLE = auto()  # "Roe, Tides": no year and no page
    NONE = auto()


def needs_fields(citation: NoteCitation) -> bool:
    """Return whether `classify_citation` uses the tagged reference of `citation`."""
    return bool(citation.indicator_types) and not _classify_back_reference(citation)


def _classify_back_reference(citation: NoteCitation) -> CitationType | None:
    if _IBID_PATTERN.match(citation.text):
        return CitationType.IBID
    return CitationType.SHORT if "back_reference" in citation.indicator_types else None


def classify_citation(citation: NoteCitation, tagged_reference: TaggedReference) -> CitationType:
    """Return the type of `citation` from its indicators and the fields of `tagged_reference`."""
    indicator_types, text = citation.indicator_types, citation.text
    if back_reference_type := _classify_back_reference(citation):
        return back_reference_type
    # An author's postal address also starts with a name, but has a low tagger confidence.
    is_uncertain = (
        not indicator_types
        or not citation.has_author
        or tagged_reference.confidence < _MIN_TAGGER_CONFIDENCE
    )
    if is_uncertain and FRONT_MATTER_PATTERN.search(text):
        return CitationType.NONE
    if not indicator_types:
        return CitationType.AUTHOR_TITLE
    labels = [span.label for span in tagged_reference.spans]
    has_title = not TITLE_LABELS.isdisjoint(labels)
    has_date = not indicator_types.isdisjoint(("year", "undated"))
    # The tagger may label a title as names; text longer than a name implies a title.
    exceeds_name_length = (
        citation.has_author and citation.identifying_text.count(" ") > _MAX_NAME_WORD_COUNT
    )
    if (
        has_date
        and has_title
        and (exceeds_name_length or sum(label in DESCRIPTIVE_LABELS for label in labels) > 1)
    ):
        return CitationType.FULL
    if has_title or exceeds_name_length or not indicator_types.isdisjoint(("url", "reporter")):
        return CitationType.PARTIAL
    has_name = citation.has_author and not NAME_LABELS.isdisjoint(labels)
    return CitationType.SHORT if has_name or "locator" in indicator_types else CitationType.NONE
