"""Finds the year of publication."""

import re
from collections.abc import Sequence

from refld.records.references import Span
from refld.text.folding import fold_case
from refld.text.patterns import build_year_pattern, compile_lazily

# The date of a reference may be that of a book printed before 1500.
_YEAR_PATTERN = compile_lazily(
    rf"(?<!\d)({build_year_pattern(min_year=1400)})(?!\d)"
    # A detached suffix needs closing punctuation; "2004 s. 12" and "2004 г." have none.
    r"(?:(?:[ \-](?=[a-z](?:[)\]]|[,:] |(?<=[a-f])\.(?: \D|$))))?([a-z])(?![^\W\d]|\.\w))?"
)
_ACCESS_DATE_PREFIX_PATTERN = compile_lazily(
    r"(?:access|acess|acceso|retriev|visit|cited|citado|viewed|consult|zugriff|zugegriffen"
    r"|abgerufen|abruf|stand(?<!\wstand)\b|epub|обращения|звернення|erişim|diakses|dostęp)"
    r"[^()\[\];]{0,24}$"
)
_UNDATED_KEYWORD_PATTERN = (
    r"(?:n\. ?d\b|o\. ?j\b|s\. ?[df]\.|in press|forthcoming|im druck|no date)"
)
_UNDATED_PATTERN = compile_lazily(rf"\W{_UNDATED_KEYWORD_PATTERN}")
_UNDATED_SUFFIX_PATTERN = compile_lazily(
    rf"\b(?i:{_UNDATED_KEYWORD_PATTERN})\.?[ \-–]{{1,3}}([a-z])(?:[)\]]|[.,:] \D)"
)
_ACCESS_DATE_LABELS = frozenset({"note", "date", "url", "identifier"})
_MAX_KEYWORD_DISTANCE = 36
_UNRELATED_YEAR_LABELS = frozenset(
    {"title", "booktitle", "pages", "url", "doi", "arxiv", "pmid", "isbn", "identifier", "series"}
)


def find_year(text: str, spans: Sequence[Span]) -> tuple[int | None, str | None]:
    """Return the year in `text` and its suffix, ignoring access dates and years in titles."""
    previous_span = None
    for span in spans:
        if span.label == "date" and (year := _YEAR_PATTERN.search(text, span.start, span.end + 1)):
            is_adjacent = (
                previous_span
                and previous_span.label not in _ACCESS_DATE_LABELS
                and span.start - previous_span.end < 5
            )
            # No journal predates 1665: this is the volume in "2012, 1456, 229".
            if (
                year[1] < "1665"
                and previous_span
                and previous_span.label in ("journal", "conference")
            ):
                break
            if is_adjacent or not _is_access_date(text, span.start, spans):
                if text[span.end : span.end + 1] not in "),.;":  # the suffix may follow `span`
                    year = _YEAR_PATTERN.match(text, year.start()) or year
                return int(year[1]), year[2]
        previous_span = span
    if _UNDATED_PATTERN.search(fold_case(f" {text}")):
        suffix = _UNDATED_SUFFIX_PATTERN.search(text)
        return None, suffix[1] if suffix else None
    remaining_spans = iter(spans)
    enclosing_span = next(remaining_spans, None)
    for year in _YEAR_PATTERN.finditer(text):
        offset = year.start()
        while enclosing_span and enclosing_span.end <= offset:
            enclosing_span = next(remaining_spans, None)
        is_outside_unrelated_field = (
            enclosing_span is None
            or offset < enclosing_span.start
            or enclosing_span.label not in _UNRELATED_YEAR_LABELS
        )
        if (is_outside_unrelated_field or _is_delimited_year(text, year)) and not _is_access_date(
            text, offset, spans
        ):
            return int(year[1]), year[2]
    return None, None


def _is_delimited_year(text: str, year: re.Match[str]) -> bool:
    """Return whether punctuation delimits `year`, as in "Roe, J., 1992a: Tides"."""
    before, after = text[max(year.start() - 2, 0) : year.start()], text[year.end() : year.end() + 2]
    return before in (". ", ", ") and after in (".", ". ", ": ", "; ", " [")


def _is_access_date(text: str, offset: int, spans: Sequence[Span]) -> bool:
    """Return whether a keyword such as "accessed" precedes `offset`, outside names and titles."""
    start = max(offset - _MAX_KEYWORD_DISTANCE, 0)
    context_start = max(start - 1, 0)  # for the lookbehind
    keyword_match = _ACCESS_DATE_PREFIX_PATTERN.search(
        fold_case(text[context_start:offset]), start - context_start
    )
    if keyword_match is None:
        return False
    keyword_start = context_start + keyword_match.start()
    enclosing_label = next(
        (span.label for span in spans if span.start <= keyword_start < span.end), "note"
    )
    return enclosing_label in _ACCESS_DATE_LABELS
