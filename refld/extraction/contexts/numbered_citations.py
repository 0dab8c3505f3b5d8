"""Finds citations by number or key: [3, 5-7], (3), a superscript, "ref. 3", [Knu84]."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence

from refld.extraction.contexts.citation import InTextCitation, count_cited_entries
from refld.extraction.contexts.superscripts import iter_citation_superscripts
from refld.records.documents import Passage
from refld.records.references import RawReference
from refld.text.folding import fold_to_alphanumeric
from refld.text.patterns import MODERN_YEAR_PATTERN

DASH_CHARACTERS = r"\-‐‑‒–—−~"
MAX_RANGE_LENGTH = 100
NUMBER_PATTERN = r"\d{1,6}"  # the same digit limit as for the markers of a reference list
# Parentheses and superscripts have other uses, so they must cover this fraction of the entries.
MIN_COVERAGE_RATIO = 0.25

# One publisher's fonts encode the range dash as "e".
_DASH_PATTERN = rf"(?: ?[{DASH_CHARACTERS}]{{1,2}} ?|e(?=\d))"
_ITEM_PATTERN = (
    rf"{NUMBER_PATTERN}"
    rf"(?:[a-z]?{_DASH_PATTERN}{NUMBER_PATTERN}[a-z]?|[a-z]{_DASH_PATTERN}[a-z]|[a-z])?"
)
_SEPARATOR_PATTERN = r"(?: ?[,;，、] ?(?:and )?| and | & | )"
_NUMBER_LIST_PATTERN = (
    rf"{_ITEM_PATTERN}(?:{_SEPARATOR_PATTERN}(?:{_ITEM_PATTERN}|[a-h]\b)){{0,60}}+"
)
_SIGNAL_PREFIX_PATTERN = (
    r"(?:(?i:see|also|cf|e\. ?g|i\. ?e|refs?|vgl|siehe|voir|reviewed|in)[.,]{0,2} ){0,3}"
)
_LOCATOR_PATTERN = r"(?:(?:[,;]? (?!and )[^\W\d]{1,12}\.? ?| ?[:§] ?|, § ?)\d[^\[\]()]{0,30})?"
_BRACKET_CONTENT_PATTERN = (
    rf" ?{_SIGNAL_PREFIX_PATTERN}(?P<list>{_NUMBER_LIST_PATTERN})[,.]?{_LOCATOR_PATTERN} ?"
)
_SQUARE_BRACKET_PATTERN = re.compile(
    rf"[\[［]{_BRACKET_CONTENT_PATTERN}[\]］]"
    rf"(?: ?[{DASH_CHARACTERS}] ?\[(?P<last>{NUMBER_PATTERN})\])?"
)
_PARENTHESIS_PATTERN = re.compile(
    rf"[(（] ?{_SIGNAL_PREFIX_PATTERN}(?P<list>{_NUMBER_LIST_PATTERN})"
    rf"(?:, pp?\. ?[\d{DASH_CHARACTERS}]+)? ?[)）]"
    rf"(?: ?[{DASH_CHARACTERS}] ?\((?P<last>{NUMBER_PATTERN})\))?"
)
_SUPERSCRIPT_PATTERN = re.compile(
    rf"[\[(,.) ]{{0,2}}(?P<list>{_NUMBER_LIST_PATTERN})(?P<last>)[\]),.;*†‡ ]{{0,3}}"
)
_REFERENCE_KEYWORD_PATTERN = re.compile(
    rf"[Rr]ef(?:s?\.|s|erences?) ?(?P<list>{_NUMBER_LIST_PATTERN})(?P<last>)(?![\w%]|\.\d)"
)
_KEY_LIST_PATTERN = re.compile(r"\[([^\[\]]{2,300})\]")
_NUMBER_OR_RANGE_PATTERN = re.compile(rf"(\d+)(?:[a-z]?{_DASH_PATTERN}(\d+))?")
_CROSS_REFERENCE_PREFIX_PATTERN = re.compile(
    r"\b(?:eqs?|eqns?|equations?|formulae?|formulas|gl|gleichung|formel|équation|ecuación|equação"
    r"|fig|figure|table|step|constraint|inequality|theorem|lemma)"
    r"\.? ?(?:\(\d+\)(?:,| and| or| to)? ){0,4}$",
    re.IGNORECASE,
)
_FORMULA_PREFIX_PATTERN = re.compile(
    r"[=<>≤≥±×∈⊂] ?$|(?<![^\W\d])[^\W\d]$|\b(?:interval|range|vector) $"
)
_COUNT_PATTERN = re.compile(rf"(?<![\w.,-])(?!{MODERN_YEAR_PATTERN}$)[\d.,]*\d$|\b[^\W\d]$")
_LOOKBEHIND_LENGTH = 50
_MAX_UNSPACED_RATIO = 0.15

CitationMatchFinder = Callable[[Passage], Iterator[re.Match[str]]]


class MarkerIndex:
    """Indexes `entries` by their `markers`. A repeated marker starts a new chapter's list."""

    def __init__(self, entries: Sequence[RawReference], markers: Mapping[int, str]) -> None:
        marker_maps_by_list: dict[int, dict[str, list[int]]] = {}
        for index, marker in markers.items():
            marker_maps_by_list.setdefault(entries[index].list_index, {}).setdefault(
                marker, []
            ).append(index)
        self._marker_maps: list[dict[str, list[int]]] = []
        self._start_pages: list[int] = []
        for marker_map in marker_maps_by_list.values():
            if self._marker_maps and self._marker_maps[-1].keys().isdisjoint(marker_map):
                self._marker_maps[-1] |= marker_map
            else:
                self._marker_maps.append(marker_map)
                self._start_pages.append(entries[next(iter(marker_map.values()))[0]].page or 0)

    def get_marker_map(self, passage: Passage) -> dict[str, list[int]]:
        """Return the marker map of the first list not before `passage`, else of the last list."""
        list_index = (
            bisect_left(self._start_pages, passage.page)
            if passage.page
            else passage.preceding_list_count
        )
        return self._marker_maps[min(list_index, len(self._marker_maps) - 1)]


def find_numbered_citations(
    passages: Sequence[Passage], entries: Sequence[RawReference]
) -> list[InTextCitation]:
    """Return the citations in `passages` in the number or key style that covers most `entries`."""
    list_entry_indexes = [index for index, entry in enumerate(entries) if not entry.is_in_note]
    markers = {
        entry_index: key
        for entry_index in list_entry_indexes
        if (key := fold_to_alphanumeric(entries[entry_index].marker or "").lstrip("0"))
    }
    if not markers:
        return _find_citations_by_position(passages, entries, list_entry_indexes)
    marker_index = MarkerIndex(entries, markers)
    if sum(marker.isdigit() for marker in markers.values()) * 2 < len(markers):
        return list(_iter_citations_by_key(passages, marker_index))
    ambiguous_styles = [
        list(_iter_citations_by_number(passages, marker_index, _iter_parenthesis_matches)),
        list(_iter_superscript_citations(passages, marker_index)),
    ]
    citations_by_style = [
        _filter_unspaced_citations(
            list(_iter_citations_by_number(passages, marker_index, _iter_square_bracket_matches)),
            passages,
        ),
        *(
            style_citations
            for style_citations in ambiguous_styles
            if count_cited_entries(style_citations) >= MIN_COVERAGE_RATIO * len(markers)
        ),
    ]
    # Square brackets count double: a paper may refer to more equations than references.
    best_citations = max(
        citations_by_style,
        key=lambda style_citations: (
            count_cited_entries(style_citations)
            * (2 if style_citations is citations_by_style[0] else 1)
        ),
    )
    used_positions = {
        (citation.passage_index, citation.end - offset)
        for citation in best_citations
        for offset in (0, 1)
    }
    keyword_citations = _iter_citations_by_number(
        passages, marker_index, lambda passage: _REFERENCE_KEYWORD_PATTERN.finditer(passage.text)
    )
    return best_citations + [
        citation
        for citation in keyword_citations
        if (citation.passage_index, citation.end) not in used_positions
    ]


def _filter_unspaced_citations(
    citations: list[InTextCitation], passages: Sequence[Passage]
) -> list[InTextCitation]:
    """Remove subscripts such as `cell[3]` from `citations` if nearly all others follow a space."""
    spaced_citations = [
        citation
        for citation in citations
        if not _is_preceded_by_letter(passages[citation.passage_index].text, citation.start)
    ]
    if len(citations) - len(spaced_citations) > _MAX_UNSPACED_RATIO * len(citations):
        return citations
    # The space may be missing by mistake, so an entry's only citation is kept.
    entry_indexes = {
        entry_index for citation in spaced_citations for entry_index in citation.entry_indexes
    }
    kept_citations = set(spaced_citations)
    return [
        citation
        for citation in citations
        if citation in kept_citations
        or not entry_indexes.issuperset(citation.entry_indexes)
        or _is_at_clause_end(passages[citation.passage_index].text, citation)
    ]


def _is_at_clause_end(text: str, citation: InTextCitation) -> bool:
    word = text[max(citation.start - 4, 0) : citation.start]
    return word.isalpha() and text[citation.end : citation.end + 2] in (".", ". ", ", ")


def _find_citations_by_position(
    passages: Sequence[Passage], entries: Sequence[RawReference], list_entry_indexes: list[int]
) -> list[InTextCitation]:
    """Resolve numbers by list position, as a word processor's automatic list has no markers.

    Return no citations unless `passages` cite the last position and not the one after it.
    """
    if not list_entry_indexes:
        return []
    numbers = {
        number
        for passage in passages
        for match in _iter_square_bracket_matches(passage)
        for number in _parse_citation_numbers(match)
    }
    if len(list_entry_indexes) not in numbers or len(list_entry_indexes) + 1 in numbers:
        return []
    marker_index = MarkerIndex(
        entries, {index: str(number) for number, index in enumerate(list_entry_indexes, 1)}
    )
    return list(_iter_citations_by_number(passages, marker_index, _iter_square_bracket_matches))


def _iter_citations_by_number(
    passages: Sequence[Passage], marker_index: MarkerIndex, find_matches: CitationMatchFinder
) -> Iterator[InTextCitation]:
    for passage_index, passage in enumerate(passages):
        for match in find_matches(passage):
            if entry_indexes := _resolve_entry_indexes(match, marker_index.get_marker_map(passage)):
                yield InTextCitation(passage_index, match.start(), match.end(), entry_indexes)


def _iter_superscript_citations(
    passages: Sequence[Passage], marker_index: MarkerIndex
) -> Iterator[InTextCitation]:
    for passage_index, start, end in iter_citation_superscripts(passages):
        match = _SUPERSCRIPT_PATTERN.fullmatch(passages[passage_index].text, start, end)
        if match and (
            entry_indexes := _resolve_entry_indexes(
                match, marker_index.get_marker_map(passages[passage_index])
            )
        ):
            yield InTextCitation(passage_index, *match.span("list"), entry_indexes)


def _resolve_entry_indexes(
    match: re.Match[str], marker_map: dict[str, list[int]]
) -> tuple[int, ...]:
    """Return the entry indexes for `match`; empty if a number is out of range, as in [0, 255]."""
    numbers = _parse_citation_numbers(match)
    missing_numbers = [number for number in numbers if str(number) not in marker_map]
    if any(not 0 < number <= 2 * len(marker_map) for number in missing_numbers):
        return ()
    return tuple(index for number in numbers for index in marker_map.get(str(number), ()))


def _parse_citation_numbers(match: re.Match[str]) -> list[int]:
    numbers: list[int] = []
    raw_text = f"{match['list']}-{match['last']}" if match["last"] else match["list"]
    for first, last in _NUMBER_OR_RANGE_PATTERN.findall(raw_text):
        if len(first) > 1 and first.startswith("0"):
            return []  # a digit group, as in 1,050
        last = first[: max(len(first) - len(last), 0)] + last  # 112-14
        if not 0 <= int(last) - int(first) <= MAX_RANGE_LENGTH:
            return []
        numbers += range(int(first), int(last) + 1)
    return list(dict.fromkeys(numbers))


def _iter_square_bracket_matches(passage: Passage) -> Iterator[re.Match[str]]:
    text = passage.text
    for match in _SQUARE_BRACKET_PATTERN.finditer(text):
        is_in_word = text[match.end() : match.end() + 1].islower() and _is_preceded_by_letter(
            text, match.start()
        )
        if not is_in_word and not _is_preceded_by_pattern(
            _FORMULA_PREFIX_PATTERN, text, match.start()
        ):
            yield match


def _iter_parenthesis_matches(passage: Passage) -> Iterator[re.Match[str]]:
    text = passage.text
    for match in _PARENTHESIS_PATTERN.finditer(text):
        preceding_text = text[max(match.start() - _LOOKBEHIND_LENGTH, 0) : match.start()].rstrip()
        # "(2) the second point" opens a clause, and "12 (48)" is a count with its percentage.
        is_enumerator = (
            not preceding_text or preceding_text.endswith((":", ";"))
        ) and match.end() < len(text)
        if (
            is_enumerator
            or _COUNT_PATTERN.search(preceding_text)
            or _is_preceded_by_pattern(_FORMULA_PREFIX_PATTERN, text, match.start())
        ):
            continue
        is_equation_label = match.end() == len(text) and "=" in preceding_text
        if not is_equation_label and not _is_preceded_by_pattern(
            _CROSS_REFERENCE_PREFIX_PATTERN, text, match.start()
        ):
            yield match


def _is_preceded_by_letter(text: str, start: int) -> bool:
    return text[start - 1 : start].isalpha()


def _is_preceded_by_pattern(suffix_pattern: re.Pattern[str], text: str, start: int) -> bool:
    return bool(suffix_pattern.search(text, max(start - _LOOKBEHIND_LENGTH, 0), start))


def _iter_citations_by_key(
    passages: Sequence[Passage], marker_index: MarkerIndex
) -> Iterator[InTextCitation]:
    for passage_index, passage in enumerate(passages):
        marker_map = marker_index.get_marker_map(passage)
        for match in _KEY_LIST_PATTERN.finditer(passage.text):
            entry_indexes = [
                index
                for part in re.split("[,;:]", match[1])
                for index in marker_map.get(fold_to_alphanumeric(part))
                or marker_map.get(fold_to_alphanumeric(part.split(" ")[-1]))
                or ()
            ]
            if entry_indexes:
                yield InTextCitation(
                    passage_index, match.start(), match.end(), tuple(dict.fromkeys(entry_indexes))
                )
