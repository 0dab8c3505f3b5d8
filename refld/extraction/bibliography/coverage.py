"""Finds evidence of references that the extracted entries do not account for."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from refld.extraction.bibliography.entry_warnings import format_truncated_list
from refld.extraction.bibliography.line_arrays import (
    AnalysedLines,
    starts_with_superscript,
)
from refld.extraction.bibliography.text_buffer import Array, TextBuffer
from refld.records.documents import SegmentationResult
from refld.records.layout import Page, get_page_text
from refld.text.folding import fold_to_alphanumeric
from refld.text.patterns import MODERN_YEAR_PATTERN, MONTH_PREFIX_PATTERN, compile_lazily

_MIN_RUN_ENTRY_COUNT = 3
_MAX_RUN_GAP = 5  # lines between two dated lines of a run
_MIN_DATED_LINE_LOG_ODDS = 3.0
_MIN_CITATION_COUNT = 5
_MAX_UNLISTED_AUTHOR_RATIO = 0.4
_NUMERIC_CITATION_PATTERN = compile_lazily(r"\[(\d{1,3}(?:[,–-] ?\d{1,3}){0,9})[\]］]")
_NUMBER_PATTERN = compile_lazily(r"\d+")
_CITED_YEAR_PATTERN = compile_lazily(rf"{MODERN_YEAR_PATTERN}[a-z]?(?:[);]|: ?\d)")
_MONTH_PATTERN = compile_lazily(MONTH_PREFIX_PATTERN)
_CITED_AUTHOR_PATTERN = compile_lazily(r"([A-ZÀ-ÞА-Я](?<!\w.)[^\W\d]{2,}+)(?: et al\.?)?,?\s\(?$")


def find_unlisted_runs(analysed: AnalysedLines, is_used: Array) -> list[list[int]]:
    """Return the indexes of the dated lines in each run of unused lines that read as references."""
    is_dated = analysed.has_year & (analysed.reference_log_odds > _MIN_DATED_LINE_LOG_ODDS)
    indexes = np.flatnonzero(is_dated & ~is_used)
    runs = []
    bounds = np.flatnonzero(indexes[1:] - indexes[:-1] > _MAX_RUN_GAP) + 1
    for start, end in pairwise([0, *bounds.tolist(), len(indexes)]):
        if len(run := indexes[start:end]) < _MIN_RUN_ENTRY_COUNT:
            continue
        span = slice(max(int(run[0]) - 1, 0), int(run[-1]) + 1)
        # Notes with commentary are the footnote stage's to report.
        if (
            (analysed.start_log_odds[span] > 1).sum() >= _MIN_RUN_ENTRY_COUNT
            and analysed.reference_log_odds[span].mean() > 2
            and analysed.has_commentary[span].sum() < 2
        ):
            runs.append(run.tolist())
    return runs


def iter_coverage_warnings(pages: Sequence[Page], result: SegmentationResult) -> Iterator[str]:
    """Yield warnings for what `result`, with the entries of lists and notes, leaves in `pages`."""
    has_notes = any(entry.is_in_note for entry in result.entries)
    page_numbers = {
        run[0][0]
        for run in result.unlisted_runs
        if 2 * len(result.used_lines.intersection(run)) < len(run)
        # A note yields no entry if the list has its work.
        and not (has_notes and any(starts_with_superscript(pages[n - 1].lines[i]) for n, i in run))
    }
    if page_numbers:
        page_text = format_truncated_list([str(number) for number in sorted(page_numbers)])
        yield f"lines that look like references were not extracted (page {page_text})"
    text = "\n".join([get_page_text(pages, index) for index in range(len(pages))])
    if numbers := _find_unlisted_numbers(text, result):
        number_text = format_truncated_list([f"[{number}]" for number in numbers])
        yield f"the text cites {number_text}, but no such references were found"
    elif names := _find_unlisted_authors(text, result):
        yield f"the text cites {format_truncated_list(names)}, but no such references were found"


def _find_unlisted_numbers(text: str, result: SegmentationResult) -> list[int]:
    """Return the numbers in brackets in `text` that continue the sequence after the last entry."""
    markers = (entry.marker or "" for entry in result.entries if not entry.is_in_note)
    last_number = max((int(marker) for marker in markers if marker.isdecimal()), default=0)
    if result.entries and not last_number:
        return []
    # The literal bracket makes the search several times faster than a character class does.
    groups = _NUMERIC_CITATION_PATTERN.findall(text.replace("［", "["))
    cited_numbers = set(map(int, _NUMBER_PATTERN.findall(" ".join(groups))))
    numbers: list[int] = []
    while (number := last_number + len(numbers) + 1) in cited_numbers:
        numbers.append(number)
    return numbers if last_number or len(numbers) >= _MIN_RUN_ENTRY_COUNT else []


def _find_unlisted_authors(text: str, result: SegmentationResult) -> list[str]:
    """Return the names in the author-year citations of `text`, if many are in no entry."""
    if any(entry.marker for entry in result.entries):
        return []
    buffer = TextBuffer([text])
    names = {
        name[1]
        for offset in buffer.find_years().tolist()
        if _CITED_YEAR_PATTERN.match(buffer.text, offset)
        and (name := _CITED_AUTHOR_PATTERN.search(buffer.text, max(offset - 30, 0), offset))
        and not _MONTH_PATTERN.match(name[1])
    }
    entry_text = "\n".join([entry.text for entry in result.entries])
    unlisted_names = [name for name in names if name not in entry_text]
    min_count = max(_MIN_CITATION_COUNT, _MAX_UNLISTED_AUTHOR_RATIO * len(names))
    if len(unlisted_names) >= min_count:  # the list may print names in capitals
        entry_text = fold_to_alphanumeric(entry_text)
        unlisted_names = [n for n in unlisted_names if fold_to_alphanumeric(n) not in entry_text]
    return sorted(unlisted_names) if len(unlisted_names) >= min_count else []
