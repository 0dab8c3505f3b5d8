"""Finds the in-text markers of footnotes and endnotes that contain entries."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from refld.extraction.contexts.citation import InTextCitation
from refld.extraction.contexts.superscripts import iter_citation_superscripts
from refld.records.documents import Passage
from refld.records.references import RawReference

_MARKER_PATTERN = re.compile(r"\d+|[*†‡§]+|[ivxlc]+\b|[a-z]\b")
# Without font sizes, a marker is a bracketed number or one attached to a word or punctuation.
_PLAIN_MARKER_PATTERN = re.compile(
    r"(?:(?<=[^\W\d][a-zß-ÿ.,;:!?])|(?<=[”“’»«\")])|(?<=[”“’»«\")][.,;]))\d{1,3}(?=[.,;]?(?: |$))"
    r"|(?<=\[)\d{1,3}(?=\])"
)


def find_note_citations(
    passages: Sequence[Passage], entries: Sequence[RawReference]
) -> list[InTextCitation]:
    """Return one citation per note marker in `passages`, citing all `entries` of that note."""
    notes = _group_entries_by_note(entries)
    if not notes:
        return []
    positions_by_marker: dict[str, list[tuple[int, int, int]]] = {}
    for passage_index, start, end in _iter_marker_positions(passages):
        positions_by_marker.setdefault(passages[passage_index].text[start:end], []).append(
            (passage_index, start, end)
        )
    citations = []
    previous_position = (-1, 0, 0)
    for entry_indexes in notes:
        entry = entries[entry_indexes[0]]
        if position := _select_marker_position(
            positions_by_marker.get(entry.marker or "", []), previous_position, entry, passages
        ):
            citations.append(InTextCitation(*position, tuple(entry_indexes)))
            previous_position = position
    return citations


def _group_entries_by_note(entries: Sequence[RawReference]) -> list[list[int]]:
    """Return the indexes of `entries`, grouped by note."""
    notes: list[list[int]] = []
    previous_note_key = None
    for index, entry in enumerate(entries):
        if entry.is_in_note and entry.marker:
            if (entry.marker, entry.page) != previous_note_key:
                notes.append([])
            notes[-1].append(index)
            previous_note_key = entry.marker, entry.page
    return notes


def _iter_marker_positions(passages: Sequence[Passage]) -> Iterator[tuple[int, int, int]]:
    if any(passage.superscript_ranges for passage in passages):
        for passage_index, start, end in iter_citation_superscripts(passages):
            for match in _MARKER_PATTERN.finditer(passages[passage_index].text, start, end):
                yield passage_index, *match.span()
    else:
        for passage_index, passage in enumerate(passages):
            for match in _PLAIN_MARKER_PATTERN.finditer(passage.text):
                yield passage_index, *match.span()


def _select_marker_position(
    positions: list[tuple[int, int, int]],
    previous_position: tuple[int, int, int],
    entry: RawReference,
    passages: Sequence[Passage],
) -> tuple[int, int, int] | None:
    """Return the element of `positions` that marks the note of `entry`, or None.

    A footnote marker is on the page of its note. An endnote marker is the first one after
    `previous_position`.
    """
    page = entry.page or 0

    def get_page_number(position: tuple[int, int, int]) -> int:
        return passages[position[0]].get_page_number(position[1]) or 0

    same_page_index = bisect_left(positions, page, key=get_page_number)
    next_index = bisect_left(positions, (previous_position[0], previous_position[2], 0))
    for index in (max(same_page_index, next_index), same_page_index, next_index):
        if index < len(positions) and get_page_number(positions[index]) <= page:
            return positions[index]
    return None
