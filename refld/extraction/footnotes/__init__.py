"""Finds the references in footnotes and endnotes."""

from itertools import chain, groupby, pairwise

from refld.extraction.footnotes.blocks import (
    NoteBlock,
    collect_note_blocks,
    find_last_callout_number,
)
from refld.extraction.footnotes.page_filter import find_dated_notes
from refld.extraction.footnotes.selection import EntrySelector
from refld.extraction.layout.headers_footers import HeaderFooterDetector
from refld.records.documents import Document, SegmentationResult
from refld.records.layout import Page, TextLine
from refld.records.references import TagFunction
from refld.text.patterns import compile_lazily

_LEADING_NUMBER_PATTERN = compile_lazily(r"(?s)(\d*).*")
_MIN_LONG_LIST_ENTRY_COUNT = 10  # with fewer list entries, all pages are loaded
_MAX_REPORTED_GAP_COUNT = 10  # per warning
_MAX_NUMBERING_GAP = 1_000  # a larger gap means that a year was parsed as a note number


def find_note_references(
    document: Document, list_result: SegmentationResult, tag_references: TagFunction
) -> SegmentationResult:
    """Return the references in the notes of `document` that are not in `list_result`.

    `tag_references` labels the fields of the candidate citations.
    """
    list_entries = list_result.entries
    selector = EntrySelector(list_entries, tag_references)
    if document.notes or document.entries is not None or document.format == "list":
        return SegmentationResult(tuple(chain(*selector.select_entries(document.notes))))
    if len(list_entries) >= _MIN_LONG_LIST_ENTRY_COUNT and not selector.has_unlisted_work(
        find_dated_notes(document.pages, list_result)
    ):
        return SegmentationResult()
    positions, lines = _collect_unlisted_lines(list(document.pages), list_result)
    blocks = collect_note_blocks(lines)
    entries = selector.select_entries([block.note for block in blocks])
    if not any(entries):
        return SegmentationResult()
    citing_blocks = (
        block for block, block_entries in zip(blocks, entries, strict=True) if block_entries
    )
    return SegmentationResult(
        tuple(chain(*entries)),
        frozenset(
            positions[line_index] for block in citing_blocks for line_index in block.line_indexes
        ),
        _build_gap_warnings(blocks, find_last_callout_number(lines, blocks), list_result),
    )


def _collect_unlisted_lines(
    pages: list[Page], list_result: SegmentationResult
) -> tuple[list[tuple[int, int]], list[TextLine]]:
    """Return the (page number, line index) positions and the content lines not in `list_result`."""
    positions, lines, detector = [], [], HeaderFooterDetector(pages)
    for page_index, page in enumerate(pages):
        for line_index in detector.find_content_line_indexes(page_index):
            if (page.number, line_index) not in list_result.used_lines:
                positions.append((page.number, line_index))
                lines.append(page.lines[line_index])
    return positions, lines


def _build_gap_warnings(
    blocks: list[NoteBlock], last_number: int, list_result: SegmentationResult
) -> tuple[str, ...]:
    """Return a warning if note numbers are missing. Notes that were read as a list are not."""
    positions = [(block.number, block.note.page or 0) for block in blocks if block.number]
    gaps = []
    for (number, page), (next_number, next_page) in pairwise(
        [(0, 0), *positions, (last_number + 1, 0)]
    ):
        missing_numbers = range(number + 1, next_number)
        if not 0 < len(missing_numbers) < _MAX_NUMBERING_GAP:
            continue
        listed_markers = {
            entry.marker or _LEADING_NUMBER_PATTERN.sub(r"\1", entry.text, count=1)
            for entry in list_result.entries
            if number and page <= (entry.page or -1) <= next_page
        }
        for is_listed, run in groupby(map(str, missing_numbers), listed_markers.__contains__):
            first, *others = run
            if not is_listed:
                gaps.append(f"{first} to {others[-1]}" if others else first)
    if not gaps:
        return ()
    gap_text = ", ".join(gaps[:_MAX_REPORTED_GAP_COUNT]) + (
        " and more" if len(gaps) > _MAX_REPORTED_GAP_COUNT else ""
    )
    subject = f"Note {gap_text} was" if gap_text.isdecimal() else f"Notes {gap_text} were"
    return (f"{subject} not found, so references may be missing.",)
