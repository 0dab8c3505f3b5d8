"""Finds in-text citations and resolves them to the references that they cite."""

import re
from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from refld.extraction.contexts.author_year import (
    find_author_page_citations,
    find_author_year_citations,
)
from refld.extraction.contexts.citation import InTextCitation, count_cited_entries
from refld.extraction.contexts.markup_citations import (
    find_markup_citations,
    select_untagged_citations,
)
from refld.extraction.contexts.note_markers import find_note_citations
from refld.extraction.contexts.numbered_citations import find_numbered_citations
from refld.extraction.contexts.sentences import build_mentions
from refld.records.documents import Passage
from refld.records.references import Mention, RawReference, Reference

_SUPERSCRIPT_CHARACTERS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻˒"
_SUPERSCRIPT_PATTERN = re.compile(f"[{_SUPERSCRIPT_CHARACTERS}]+")
# Some fonts encode the semicolon as the Greek question mark (U+037E).
_TRANSLATABLE_CHARACTERS = f"{_SUPERSCRIPT_CHARACTERS}\u037e\xa0\u2009\u202f"
_TRANSLATABLE_PATTERN = re.compile(f"[{_TRANSLATABLE_CHARACTERS}]")
_ASCII_TRANSLATION_TABLE = str.maketrans(_TRANSLATABLE_CHARACTERS, "0123456789-,;   ")
_DUPLICATE_CONTEXT_LENGTH = 30  # characters before a citation


def find_mentions(
    passages: Sequence[Passage], entries: Sequence[RawReference], references: Sequence[Reference]
) -> list[tuple[Mention, ...]]:
    """Return one tuple of mentions per element of `entries`, in the order of `passages`.

    `references` holds the parsed form of each entry, at the same index.
    """
    passages = [_normalise_passage(passage) for passage in passages]
    citations = find_markup_citations(passages, entries)
    if count_cited_entries(citations) < len(entries):
        text_citations = _remove_duplicate_citations(
            _find_text_citations(passages, entries, references), passages
        )
        citations += select_untagged_citations(text_citations, citations, len(entries))
    citations.sort(key=lambda citation: (citation.passage_index, citation.start))
    mentions_by_entry: dict[int, list[Mention]] = {}
    for passage_index, group in groupby(citations, key=lambda citation: citation.passage_index):
        passage_citations = list(group)
        for citation, mention in zip(
            passage_citations,
            build_mentions(passages[passage_index], passage_citations),
            strict=True,
        ):
            for entry_index in citation.entry_indexes:
                mentions_by_entry.setdefault(entry_index, []).append(mention)
    return [tuple(mentions_by_entry.get(index, ())) for index in range(len(entries))]


def _find_text_citations(
    passages: Sequence[Passage], entries: Sequence[RawReference], references: Sequence[Reference]
) -> list[InTextCitation]:
    """Return the note citations and the citations in the style that covers the most `entries`."""
    list_citations = find_numbered_citations(passages, entries)
    for find_citations, min_coverage in (
        (find_author_year_citations, 0.9),
        (find_author_page_citations, 0.5),
    ):
        if count_cited_entries(list_citations) < min_coverage * sum(
            not entry.is_in_note for entry in entries
        ):
            list_citations = max(
                list_citations,
                find_citations(passages, entries, references),
                key=count_cited_entries,
            )
    used_positions = {(citation.passage_index, citation.start) for citation in list_citations}
    note_citations = find_note_citations(passages, entries)
    return list_citations + [
        note_citation
        for note_citation in note_citations
        if (note_citation.passage_index, note_citation.start) not in used_positions
    ]


def _remove_duplicate_citations(
    citations: list[InTextCitation], passages: Sequence[Passage]
) -> list[InTextCitation]:
    """Return `citations` without those that repeat the same context on the same page.

    A figure may contain a hidden earlier draft of the page.
    """
    citations_by_context: dict[object, InTextCitation] = {}
    for citation in citations:
        passage = passages[citation.passage_index]
        start = citation.start - _DUPLICATE_CONTEXT_LENGTH
        context_key = passage.get_page_number(citation.start), passage.text[start : citation.end]
        citations_by_context.setdefault(
            context_key if start >= 0 and passage.page else citation, citation
        )
    return list(citations_by_context.values())


def _normalise_passage(passage: Passage) -> Passage:
    """Return `passage` with homoglyphs as ASCII and Unicode superscripts as ranges."""
    if passage.text.isascii() or not _TRANSLATABLE_PATTERN.search(passage.text):
        return passage
    unicode_ranges = [
        superscript.span() for superscript in _SUPERSCRIPT_PATTERN.finditer(passage.text)
    ]
    superscript_offsets = {
        index for start, end in passage.superscript_ranges for index in range(start, end)
    }
    superscript_ranges = tuple(
        sorted(
            [
                *passage.superscript_ranges,
                *(
                    superscript
                    for superscript in unicode_ranges
                    if superscript_offsets.isdisjoint(range(*superscript))
                ),
            ]
        )
    )
    return replace(
        passage,
        text=passage.text.translate(_ASCII_TRANSLATION_TABLE),
        superscript_ranges=superscript_ranges,
    )
