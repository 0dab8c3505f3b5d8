"""Splits entries that cite several works or share a line."""

import re
from itertools import pairwise

from refld.extraction.bibliography.line_classifier import score_line_pairs
from refld.extraction.bibliography.numbering import EntryMarker, parse_marker
from refld.extraction.bibliography.text_buffer import YEAR_PATTERN
from refld.text.patterns import compile_lazily

_LETTER_MARKER_PATTERN = compile_lazily(r"(?:^|(?<=[;.:])\s)\s*\(?([a-z])\)\s*")
# "... 93 (1990); F. J. Roe, ..." Names with the family name first are co-authors or editors.
_SEMICOLON_BOUNDARY_PATTERN = compile_lazily(
    r"(?<=[\d)\]]);\s+(?=(?:[A-Z][a-z]?\.[\s-]?){1,3}\s?(?:[a-z]{2,3} ){0,2}[A-Z][\w'’-]+[ ,\n]"
    r"|(?:[\w/-]+[ \n]){1,5}(?:[Cc]ollaborations?|Collab\.|Group|Consortium)[,:]|[A-Z]\w+ et al\b)"
)
_NEWLINE_BOUNDARY_PATTERN = compile_lazily(
    r"(?<=[\d)\]])[.;]?\n(?=(?:[A-Z]\.|[A-Z][\w'’-]+,? [A-Z]{1,3}\b)[^\n]{0,70}?[ (]\d{4}\b)"
)
_MIN_ENTRY_START_LOG_ODDS = 3.6
# The lookbehind follows the first character, which makes the search several times faster.
_MARKER_TEMPLATE_BY_STYLE = {
    "square": r"\[(?<=[^,\s]\s.)(\d{1,4})\]",
    "round": r"\((?<=[^,\s]\s.)(\d{1,4})\)",
    "dotted": r"(\d(?<=[^,\s]\s.)\d{0,3})[.)]",
}


def split_compound_entry(text: str) -> list[str]:
    """Split `text` into one string per work, as in the physics and chemistry "(a) ...; (b) ..."."""
    if len(text) < 50 or len(YEAR_PATTERN.findall(text)) < 2:
        return [text]
    separators = list(_LETTER_MARKER_PATTERN.finditer(text))
    if [match[1] for match in separators[:2]] == ["a", "b"]:
        text = text[separators[0].end() :]
        separators = list(_LETTER_MARKER_PATTERN.finditer(text))
    else:
        separators = list(_SEMICOLON_BOUNDARY_PATTERN.finditer(text)) or _find_line_separators(text)
    works, start = [], 0
    for match in separators:
        if YEAR_PATTERN.search(text, start, match.start()) and YEAR_PATTERN.search(
            text, match.end()
        ):
            works.append(text[start : match.start()].rstrip("; \n"))
            start = match.end()
    return [*works, text[start:]]


def _find_line_separators(text: str) -> list[re.Match[str]]:
    """Return the line breaks in `text` after which another reference starts."""
    matches = list(_NEWLINE_BOUNDARY_PATTERN.finditer(text))
    pairs = [
        (
            text[max(offset - 100, 0) : offset - 1].rpartition("\n")[2],
            text[offset : offset + 200].partition("\n")[0],
        )
        for offset in map(re.Match.end, matches)
    ]
    return [
        match
        for match, log_odds in zip(matches, score_line_pairs(pairs), strict=True)
        if log_odds > _MIN_ENTRY_START_LOG_ODDS
    ]


def split_inline_entries(text: str, entry_count: int) -> list[tuple[EntryMarker, str, int]]:
    """Return each entry's marker, text and line index if `text` is a list set as one paragraph.

    Return [] unless that gives clearly more than the `entry_count` entries at line starts.
    """
    marker = parse_marker(text)
    if marker is None or marker.number != 1 or marker.style not in _MARKER_TEMPLATE_BY_STYLE:
        return []
    template = _MARKER_TEMPLATE_BY_STYLE[marker.style]
    pattern = re.compile(rf"{template}\s(?=[A-ZÀ-Þ])")
    bounds = [(0, marker.length)]
    for match in pattern.finditer(text):
        if int(match[1]) == len(bounds) + 1:
            bounds.append(match.span())
    if len(bounds) <= 1.2 * entry_count + (marker.style != "square"):
        return []
    return [
        (
            EntryMarker(str(number), 0, number, marker.style),
            text[start:end].strip(),
            text.count("\n", 0, start),
        )
        for number, ((_, start), (end, _)) in enumerate(pairwise([*bounds, (len(text), 0)]), 1)
    ]
