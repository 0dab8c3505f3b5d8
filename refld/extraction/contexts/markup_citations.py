"""Finds the citations that a document's markup links to its entries."""

import re
from collections.abc import Iterator, Sequence

from refld.extraction.contexts.citation import InTextCitation
from refld.extraction.contexts.numbered_citations import (
    DASH_CHARACTERS,
    MAX_RANGE_LENGTH,
    NUMBER_PATTERN,
)
from refld.records.documents import Passage
from refld.records.references import RawReference

_MIN_TRUSTED_COVERAGE = 0.9
_RANGE_DASH_PATTERN = re.compile(rf"[\])]?\s?[{DASH_CHARACTERS}]{{1,2}}\s?[\[(]?")
_RANGE_PATTERN = re.compile(
    rf"\W*({NUMBER_PATTERN})\s?[{DASH_CHARACTERS}]{{1,2}}\s?({NUMBER_PATTERN})\W*"
)


def find_markup_citations(
    passages: Sequence[Passage], entries: Sequence[RawReference]
) -> list[InTextCitation]:
    """Return a citation of `entries` for each anchor in `passages`, or range such as 3-7."""
    entry_indexes_by_key: dict[str | None, list[int]] = {}
    for index, entry in enumerate(entries):
        entry_indexes_by_key.setdefault(entry.key, []).append(index)
    return [
        citation
        for passage_index, passage in enumerate(passages)
        for citation in _iter_passage_citations(passage_index, passage, entry_indexes_by_key)
    ]


def select_untagged_citations(
    text_citations: list[InTextCitation], markup_citations: list[InTextCitation], entry_count: int
) -> list[InTextCitation]:
    """Return the `text_citations` that are missing from `markup_citations`.

    `entry_count` is the number of entries in the paper.
    """
    cited_indexes = {
        entry_index for citation in markup_citations for entry_index in citation.entry_indexes
    }
    covered_positions = {
        (citation.passage_index, offset)
        for citation in markup_citations
        for offset in range(citation.start, citation.end)
    }
    # If the markup covers nearly every entry, untagged brackets are probably not citations.
    trusted_indexes = (
        cited_indexes if len(cited_indexes) >= _MIN_TRUSTED_COVERAGE * entry_count else set()
    )
    return [
        citation
        for citation in text_citations
        if not trusted_indexes.issuperset(citation.entry_indexes)
        and covered_positions.isdisjoint(
            (citation.passage_index, offset) for offset in range(citation.start, citation.end)
        )
    ]


def _iter_passage_citations(
    passage_index: int, passage: Passage, entry_indexes_by_key: dict[str | None, list[int]]
) -> Iterator[InTextCitation]:
    previous_citation: InTextCitation | None = None
    for anchor in sorted(passage.anchors, key=lambda anchor: anchor.start):
        entry_indexes = [
            index for key in anchor.keys for index in entry_indexes_by_key.get(key, ())
        ]
        if not entry_indexes:
            continue
        start = anchor.start
        if previous_citation and _is_range_continuation(
            passage.text, previous_citation, anchor.start, entry_indexes[0]
        ):
            start, entry_indexes = (
                previous_citation.start,
                [
                    *previous_citation.entry_indexes,
                    *range(previous_citation.entry_indexes[-1] + 1, entry_indexes[0]),
                    *entry_indexes,
                ],
            )
        elif previous_citation:
            yield previous_citation
        if range_match := _RANGE_PATTERN.fullmatch(passage.text, anchor.start, anchor.end):
            entry_indexes += _expand_range(entry_indexes, int(range_match[2]) - int(range_match[1]))
        previous_citation = InTextCitation(
            passage_index, start, anchor.end, tuple(dict.fromkeys(entry_indexes))
        )
    if previous_citation:
        yield previous_citation


def _is_range_continuation(
    text: str, previous_citation: InTextCitation, start: int, entry_index: int
) -> bool:
    """Return whether only a dash separates `previous_citation` from the anchor at `start`."""
    return bool(
        0 < entry_index - previous_citation.entry_indexes[-1] <= MAX_RANGE_LENGTH
        and _RANGE_DASH_PATTERN.fullmatch(text, previous_citation.end, start)
        and not any(map(str.isalpha, text[previous_citation.start : previous_citation.end]))
    )


def _expand_range(entry_indexes: list[int], range_width: int) -> list[int]:
    """Return all indexes of a range whose one anchor links to its first entry or to both ends."""
    if 0 < range_width <= MAX_RANGE_LENGTH and entry_indexes[-1] - entry_indexes[0] in (
        0,
        range_width,
    ):
        return list(range(entry_indexes[0], entry_indexes[0] + range_width + 1))
    return []
