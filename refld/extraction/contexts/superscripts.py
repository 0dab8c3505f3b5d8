"""Distinguishes superscript citations and note markers from exponents and affiliation markers."""

import re
from collections.abc import Iterator, Sequence

from refld.records.documents import Passage
from refld.text.prose import is_prose

_LOOKBEHIND_LENGTH = 16
_SEPARATOR_PATTERN = re.compile(r" ?[,\-‐‑‒–—−]? ?")
_UNIT_PATTERN = r"(?:[kcdmnµμ]?m|ft|mi|[mµμ]?s|sec|[Rrχxyzσηnpq]|Chi|chi|sp|sin|cos)"
_EXPONENT_BASE_PATTERN = re.compile(
    rf"(?:(?<![^\W\d])(?<![’']){_UNIT_PATTERN}|(?<![\w-])[^\W\daI])$"
)
_NUMBER_PATTERN = re.compile(r"(?<![\w.,\-–])(?:\d{1,3}|\d+[.,]\d+)$|[×x]10$")
_NON_CITATION_PREFIX_PATTERN = re.compile(r"(?:^|[\[(=/\-–]|[\[(=/] )$")


def iter_citation_superscripts(passages: Sequence[Passage]) -> Iterator[tuple[int, int, int]]:
    """Yield (passage index, start, end) for each possible citation superscript in `passages`."""
    for passage_index, passage in enumerate(passages):
        is_on_first_page = passage.page == passages[0].page and (
            passage.page or not passage.section
        )
        if passage.superscript_ranges and (not is_on_first_page or is_prose(passage.text)):
            for start, end in _merge_adjacent_superscripts(passage):
                if _is_citation_superscript(passage.text, start, end):
                    yield passage_index, start, end


def _merge_adjacent_superscripts(passage: Passage) -> list[tuple[int, int]]:
    """Return the superscript ranges of `passage`, merged across line breaks, commas and dashes."""
    merged_ranges: list[tuple[int, int]] = []
    for start, end in passage.superscript_ranges:
        if merged_ranges and _SEPARATOR_PATTERN.fullmatch(
            passage.text, merged_ranges[-1][1], start
        ):
            start = merged_ranges.pop()[0]
        merged_ranges.append((start, end))
    return merged_ranges


def _is_citation_superscript(text: str, start: int, end: int) -> bool:
    preceding_text = text[max(start - _LOOKBEHIND_LENGTH, 0) : start]
    if _NON_CITATION_PREFIX_PATTERN.search(preceding_text):
        return False
    if text[end : end + 1].isalpha() and text[end - 1].isdigit() and preceding_text.endswith(" "):
        return False  # an isotope, or the marker at the start of an affiliation
    if not text[start:end].strip().isdigit():
        return True
    return not (
        _NUMBER_PATTERN.search(preceding_text)
        or (end - start == 1 and _EXPONENT_BASE_PATTERN.search(preceding_text))
    )
