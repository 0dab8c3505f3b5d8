"""A reference at each stage: raw text, tagged spans and normalised values."""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

from refld.records.works import Work

FieldLabel = Literal[
    "author",
    "etal",
    "editor",
    "translator",
    "title",
    "journal",
    "conference",
    "workshop",
    "booktitle",
    "series",
    "tech",
    "organization",
    "publisher",
    "location",
    "date",
    "volume",
    "issue",
    "pages",
    "edition",
    "url",
    "doi",
    "arxiv",
    "pmid",
    "isbn",
    "identifier",
    "note",
    "marker",
]
CONTRIBUTOR_LABELS = ("author", "editor", "translator")
CONTAINER_LABELS = ("journal", "booktitle", "conference", "workshop")  # in order of precedence
NUMBER_LABELS = frozenset({"date", "volume", "issue", "pages"})


class Span(Struct, frozen=True, gc=False, array_like=True):
    """One field of a reference: `text[start:end]`, without its cue words and outer punctuation."""

    start: int
    end: int
    label: FieldLabel
    confidence: float = 1.0


class TaggedReference(Struct, frozen=True, gc=False):
    """A cleaned reference, its spans in order, and the probability that all are correct."""

    text: str
    spans: tuple[Span, ...]
    confidence: float = 1.0


TagFunction = Callable[[Sequence[str]], list[TaggedReference]]
"""Cleans and tags a batch of strings. It is passed to the stages that use the chunker."""


class CitationLabels(Struct, frozen=True, gc=False):
    """Why and how favourably a work is cited, with the probability that each label is correct."""

    function: str  # "background", "method" or "result"
    function_confidence: float
    polarity: str  # "positive", "neutral" or "negative"
    polarity_confidence: float
    sure_labels: tuple[str, ...] = ()  # those of the two that are precise enough to publish


class Mention(Struct, frozen=True, gc=False):
    """One in-text citation."""

    marker: str
    sentence: str
    section: str | None = None
    page: int | None = None
    labels: CitationLabels | None = None  # None unless the sentence is in English


class RawReference(Struct, frozen=True, gc=False):
    """The unparsed text of one reference, segmented from a list or a note."""

    text: str  # without its marker; "\n" at each line break
    marker: str | None = None  # "12" or "Knu84", without brackets, or the note's marker
    page: int | None = None
    is_in_note: bool = False
    list_index: int = 0  # the index of its list in the document; numbering restarts in each
    key: str | None = None  # the id by which the document's markup cites it
    # These two come only from trusted markup. `text` is then clean and is not tagged again.
    spans: tuple[Span, ...] = ()
    work: Work | None = None
    is_after_gap: bool = False  # a reference that was not extracted may directly precede it


class Reference(Struct, frozen=True, gc=False, omit_defaults=True):
    """A parsed reference. `spans` index into `text`, and `work` holds its unmerged values."""

    text: str
    spans: tuple[Span, ...]
    work: Work
    confidence: float
    marker: str | None = None
    page: int | None = None
    in_note: bool = False
    short_form: bool = False  # "Ibid.", "op. cit.", a short title: it does not describe its work
    refers_to: int | None = None  # for a short form, the index of the full citation in the paper
    mentions: tuple[Mention, ...] = ()
    problem: str | None = None  # why a string was not parsed; it then cites nothing
    after_gap: bool = False  # as `RawReference.is_after_gap`: "ibid." is not resolved
    # Of the entries that a curator split or joined into it, or decided on in an earlier extraction.
    former_texts: tuple[str, ...] = ()
    relabelled_text: str | None = None  # the one of them whose relabel decision it has
