"""Selects the citations in notes that add a reference to the paper."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from refld.extraction.footnotes import keywords
from refld.extraction.footnotes.citation_types import (
    DESCRIPTIVE_LABELS,
    FRONT_MATTER_PATTERN,
    NAME_LABELS,
    TITLE_LABELS,
    CitationType,
    classify_citation,
    needs_fields,
)
from refld.extraction.footnotes.citations import ExtractedCitations, NoteCitation, extract_citations
from refld.extraction.footnotes.dates import DateFilter
from refld.extraction.footnotes.word_index import CitationWordIndex, extract_significant_words
from refld.records.documents import Footnote
from refld.records.references import RawReference, TagFunction, TaggedReference
from refld.text.cleaning import clean_texts
from refld.text.patterns import compile_lazily

_CITE_AS_PATTERN = compile_lazily(rf"(?i)\b(?:{keywords.CITE_AS_PATTERN})")
_UPPERCASE_KEY_PATTERN = compile_lazily(r"\b[A-Z]{3,}\b")
_MAX_KEY_REPEAT_COUNT = 4
_MIN_SPACE_COUNT = 4  # for a name, a title, a source and a year
# Up to this many titles or URLs may be commentary in a paper without references.
_MAX_INCIDENTAL_PARTIAL_COUNT = 4


class _CitationCandidate(NamedTuple):
    citation: NoteCitation
    tagged_reference: TaggedReference  # without spans if they cannot affect `citation_type`
    citation_type: CitationType


class EntrySelector:
    """Selects the entries in the notes of a paper whose reference list has `list_entries`.

    It tags each note, and with `tag_references` each citation, at most once.
    """

    def __init__(self, list_entries: Sequence[RawReference], tag_references: TagFunction) -> None:
        self._list_entries, self._tag_references = list_entries, tag_references
        self._list_word_index = CitationWordIndex(entry.text for entry in list_entries)
        self._citations_by_note: dict[str, ExtractedCitations] = {}
        self._tagged_references: dict[str, TaggedReference] = {}

    def has_unlisted_work(self, notes: Sequence[Footnote]) -> bool:
        """Return whether `notes` fully cite a work that is not in the list.

        If not, the notes yield no entries.
        """
        citations = [
            citation
            for result in self._extract_citations(notes)
            for citation in result.citations
            if _is_new_work_candidate(citation)
        ]
        return any(
            _is_new_work(candidate, self._list_entries, self._list_word_index)
            for candidate in self._build_candidates(citations)
        )

    def select_entries(self, notes: Sequence[Footnote]) -> list[list[RawReference]]:
        """Return the entries of each of `notes`, excluding the works in the list."""
        list_entries = self._list_entries
        date_filter = DateFilter(list_entries)
        if list_entries and not any(
            date_filter.may_cite_unlisted_work(note.text) for note in notes
        ):
            return [[] for _ in notes]
        note_citations = self._extract_citations(notes)
        candidates = self._build_candidates(
            [citation for extracted in note_citations for citation in extracted.citations]
        )
        flags = _iter_selection_flags(candidates, list_entries, self._list_word_index)
        selections = zip(candidates, flags, strict=True)
        entries: list[list[RawReference]] = []
        is_after_gap = True
        for note, extracted in zip(notes, note_citations, strict=True):
            entries.append([])
            for citation, (candidate, is_selected) in zip(
                extracted.citations, selections, strict=False
            ):
                is_after_gap = is_after_gap or citation.is_after_gap
                # In a paper with a list, "ibid." usually follows an author-year citation, which is
                # also skipped.
                is_kept = is_selected and not (
                    list_entries and is_after_gap and candidate.citation_type is CitationType.IBID
                )
                if is_kept:
                    location_fields = note.marker, note.page, True
                    entries[-1].append(
                        RawReference(
                            citation.text, *location_fields, key=note.key, is_after_gap=is_after_gap
                        )
                    )
                is_after_gap = not is_kept
            is_after_gap = is_after_gap or extracted.has_trailing_gap or not entries[-1]
        return entries

    def _extract_citations(self, notes: Sequence[Footnote]) -> list[ExtractedCitations]:
        texts = clean_texts([_get_citation_text(note, self._list_entries) for note in notes])
        _compute_missing_values(self._citations_by_note, texts, extract_citations)
        return [self._citations_by_note[text] for text in texts]

    def _build_candidates(self, citations: list[NoteCitation]) -> list[_CitationCandidate]:
        texts = (citation.text for citation in citations if needs_fields(citation))
        _compute_missing_values(self._tagged_references, texts, self._tag_references)
        candidates = []
        for citation in citations:
            tagged = self._tagged_references.get(citation.text, TaggedReference(citation.text, ()))
            candidates.append(
                _CitationCandidate(citation, tagged, classify_citation(citation, tagged))
            )
        return candidates


def _compute_missing_values[T](
    values: dict[str, T], keys: Iterable[str], compute_batch: Callable[[list[str]], Sequence[T]]
) -> None:
    """Add the `keys` that `values` lacks, with at most one call of `compute_batch`."""
    if missing_keys := [key for key in dict.fromkeys(keys) if key not in values]:
        values.update(zip(missing_keys, compute_batch(missing_keys), strict=True))


def _get_citation_text(note: Footnote, list_entries: Sequence[RawReference]) -> str:
    """Return the part of `note` to search for citations.

    A symbol marker indicates an author or table note, which is skipped if there are `list_entries`
    or it has front matter keywords.
    """
    has_symbol_marker = note.marker is not None and not note.marker.isalnum()
    if has_symbol_marker and (list_entries or FRONT_MATTER_PATTERN.search(note.text)):
        return ""
    return _CITE_AS_PATTERN.split(note.text, maxsplit=1)[0]


def _iter_selection_flags(
    candidates: list[_CitationCandidate],
    list_entries: Sequence[RawReference],
    list_word_index: CitationWordIndex,
) -> Iterator[bool]:
    """Yield whether each of `candidates` is a reference.

    Incomplete citations are selected only if the paper cites mainly in notes.
    """
    note_word_index = CitationWordIndex(())
    new_work_flags = [
        _is_new_work(candidate, list_entries, list_word_index) for candidate in candidates
    ]
    if list_entries:
        is_note_style = 2 * sum(new_work_flags) >= len(list_entries)
    else:
        is_note_style = (
            any(new_work_flags)
            or sum(candidate.citation_type is CitationType.PARTIAL for candidate in candidates)
            > _MAX_INCIDENTAL_PARTIAL_COUNT
        )
    has_citations = is_note_style or any(new_work_flags)
    for candidate, is_new_work in zip(candidates, new_work_flags, strict=True):
        citation, citation_type = candidate.citation, candidate.citation_type
        if citation_type is CitationType.NONE or not has_citations:
            yield False
        elif citation_type is CitationType.IBID:
            yield True
        elif not is_new_work and list_entries and _is_in_reference_list(candidate, list_word_index):
            yield False
        elif not is_new_work and note_word_index.has_match(
            extract_significant_words(citation.identifying_text)
        ):
            yield True
        else:
            has_evidence = (
                citation_type is not CitationType.AUTHOR_TITLE
                or citation.has_author
                or citation.has_signal
            )
            is_selected = is_new_work or (is_note_style and has_evidence)
            if is_selected and citation_type in (CitationType.FULL, CitationType.PARTIAL):
                note_word_index.add_text(citation.text)
            yield is_selected


def _is_new_work(
    candidate: _CitationCandidate,
    list_entries: Sequence[RawReference],
    list_word_index: CitationWordIndex,
) -> bool:
    """Return whether `candidate` is a full citation; stricter if there are `list_entries`."""
    citation, tagged_reference, citation_type = candidate
    if citation_type is not CitationType.FULL or not list_entries:
        return citation_type is CitationType.FULL
    fields = [span.label for span in tagged_reference.spans]
    if (
        not _is_new_work_candidate(citation)
        or fields[0] not in NAME_LABELS
        or "title" not in fields[1:4]
    ):
        return False
    return sum(field in DESCRIPTIVE_LABELS for field in fields) > 1 and not _is_in_reference_list(
        candidate, list_word_index
    )


def _is_new_work_candidate(citation: NoteCitation) -> bool:
    """Return whether `citation` passes the checks of `_is_new_work` that need no tagging."""
    text = citation.text
    if (
        not citation.has_author
        or citation.prose_word_count > 1
        or text.count(" ") < _MIN_SPACE_COUNT
    ):
        return False
    # Repeated uppercase keys indicate a data row.
    repeat_count = max(Counter(_UPPERCASE_KEY_PATTERN.findall(text)).values(), default=0)
    return repeat_count <= _MAX_KEY_REPEAT_COUNT and not FRONT_MATTER_PATTERN.search(text)


def _is_in_reference_list(
    candidate: _CitationCandidate, list_word_index: CitationWordIndex
) -> bool:
    if candidate.citation_type is CitationType.FULL:
        # A list may have initials where a note has given names, so one matching name suffices.
        names, title = (
            _get_first_field_words(candidate.tagged_reference, labels)
            for labels in (NAME_LABELS, TITLE_LABELS)
        )
        return list_word_index.has_match(title, one_of=names)
    return list_word_index.has_match(extract_significant_words(candidate.citation.identifying_text))


def _get_first_field_words(tagged_reference: TaggedReference, labels: Collection[str]) -> set[str]:
    fields = (
        tagged_reference.text[span.start : span.end]
        for span in tagged_reference.spans
        if span.label in labels
    )
    return extract_significant_words(next(fields, ""))
