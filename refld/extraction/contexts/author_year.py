"""Finds author-year and author-page citations.

Examples: "Roe and Doe (2004a, b)", "(cf. Roe et al. 2004: 12; WHO n.d.)", "(Roe 23)".
"""

import re
from collections.abc import Iterator, Sequence

from refld.extraction.contexts.author_index import (
    UNDATED_PATTERN,
    AuthorIndex,
    ContextToken,
    may_have_undated_form,
    tokenize_preceding_text,
)
from refld.extraction.contexts.citation import InTextCitation
from refld.records.documents import Passage
from refld.records.references import RawReference, Reference
from refld.text.patterns import YEAR_PATTERN, compile_lazily
from refld.text.prose import iter_sentence_boundaries

# `re` skips to the first digit of this pattern, which makes it ten times faster than the next.
_YEAR_DATE_PATTERN = re.compile(
    rf"[12](?<!\d.)\d{{3}}(?<=(?P<year>{YEAR_PATTERN}))"
    rf"(?P<letters> ?[a-z](?![\w.’']| \w\w)|[a-z](?=[. ]))?"
    rf"(?P<more>(?(letters)(?:(?: ?[,;/&–-] ?| and | und )[a-z](?![\w.’'])){{0,12}}))(?!\w)"
)
_DATE_PATTERN = compile_lazily(rf"{_YEAR_DATE_PATTERN.pattern}|\b(?:{UNDATED_PATTERN})(?!\w)")
# Text allowed between two dates of the same authors: "2001: 12 f.; 2003", "[1905] 2002".
_DATE_SEPARATOR_PATTERN = re.compile(
    r"(?:[\d\s,;:.()\[\]/&–-]|\b(?:pp?|S|ff?|and|und|et|y|e|sowie|also|see|ders|dies)\b){1,40}"
)
_PAGE_PREFIX_PATTERN = re.compile(r"(?:\b(?:pp?|S)\.|:|\d[–-]) ?$")
_AUTHOR_PAGE_PATTERN = re.compile(
    r"[(;] ?[^\W\d][^();\d]{1,60}?(?=,? (?P<pages>\d{1,4}(?:[–-]\d{1,4})?)[);])"
)
_MAX_NARRATIVE_DISTANCE = 300
_MAX_BRACKET_DISTANCE = 100
_MAX_NAME_WORD_COUNT = 5


def find_author_year_citations(
    passages: Sequence[Passage], entries: Sequence[RawReference], references: Sequence[Reference]
) -> list[InTextCitation]:
    """Return the author-year citations of `entries` (parsed as `references`) in `passages`."""
    author_index = AuthorIndex(entries, references)
    return [
        citation
        for passage_index, passage in enumerate(passages)
        for citation in _iter_passage_citations(passage_index, passage, author_index)
    ]


def find_author_page_citations(
    passages: Sequence[Passage], entries: Sequence[RawReference], references: Sequence[Reference]
) -> list[InTextCitation]:
    """Return the MLA-style citations of `entries` (parsed as `references`) in `passages`.

    They have no year: "(Roe 23)", "(Roe, Tides 23)".
    """
    author_index = AuthorIndex(entries, references)
    citations = []
    for passage_index, passage in enumerate(passages):
        for match in _AUTHOR_PAGE_PATTERN.finditer(passage.text):
            tokens = tokenize_preceding_text(passage.text, match.end(), match.start())
            if (entry_index := author_index.find_by_author_title(tokens)) is not None:
                citations.append(
                    InTextCitation(
                        passage_index, tokens[0].start, match.end("pages"), (entry_index,)
                    )
                )
    return citations


def _iter_passage_citations(
    passage_index: int, passage: Passage, author_index: AuthorIndex
) -> Iterator[InTextCitation]:
    text = _mask_note_markers(passage)
    name_tokens: list[ContextToken] = []
    previous_date_end = 0
    previous_entry_indexes: tuple[int, ...] = ()
    date_pattern = _DATE_PATTERN if may_have_undated_form(text) else _YEAR_DATE_PATTERN
    for date_match in date_pattern.finditer(text):
        year = int(date_match["year"]) if date_match["year"] else None
        has_same_authors = bool(
            name_tokens
            and _DATE_SEPARATOR_PATTERN.fullmatch(text, previous_date_end, date_match.start())
        )
        if not has_same_authors:
            name_tokens, previous_entry_indexes = (
                tokenize_preceding_text(text, date_match.start(), previous_date_end),
                (),
            )
        elif _PAGE_PREFIX_PATTERN.search(text, previous_date_end, date_match.start()):
            previous_date_end = date_match.end()
            continue
        suffix_matches = [
            author_index.find_by_author_year(name_tokens, year, year_suffix, passage.page)
            for year_suffix in _parse_year_suffixes(date_match)
        ]
        if (
            not any(suffix_matches)
            and not has_same_authors
            and text[date_match.start() - 1 : date_match.start()] == "("
        ):
            suffix_matches = [
                _match_author_in_sentence(passage, date_match, year_suffix, author_index)
                for year_suffix in _parse_year_suffixes(date_match)
            ]
        if (
            not any(suffix_matches)
            and not has_same_authors
            and text[date_match.end() : date_match.end() + 1] == ")"
        ):
            suffix_matches = [
                _match_author_in_brackets(passage, date_match, previous_date_end, author_index)
            ]
        matches = [match for match in suffix_matches if match]
        entry_indexes = tuple(dict.fromkeys(entry_index for _, entry_index in matches))
        # "Roe [1905] 2002" cites one work by two dates.
        if entry_indexes and not (
            entry_indexes == previous_entry_indexes
            and date_match.start() - previous_date_end <= len("] [")
        ):
            start = matches[0][0]
            if has_same_authors and date_match.start() - start > _MAX_NARRATIVE_DISTANCE:
                start = date_match.start()
            yield InTextCitation(
                passage_index, *_balance_brackets(text, start, date_match.end()), entry_indexes
            )
        previous_date_end, previous_entry_indexes = date_match.end(), entry_indexes


def _mask_note_markers(passage: Passage) -> str:
    """Return the text of `passage` with spaces for superscript numbers, which may follow a year."""
    characters = list(passage.text) if passage.superscript_ranges else []
    for start, end in passage.superscript_ranges:
        if passage.text[start:end].isdigit():
            characters[start:end] = " " * (end - start)
    return "".join(characters) or passage.text


def _parse_year_suffixes(date_match: re.Match[str]) -> list[str]:
    if not date_match["letters"]:
        return [""]
    raw_text = date_match["letters"].strip() + date_match["more"]
    if range_match := re.fullmatch(r"([a-z])[–-]([a-z])", raw_text):
        return [
            chr(code_point) for code_point in range(ord(range_match[1]), ord(range_match[2]) + 1)
        ]
    return re.findall(r"\b[a-z]\b", raw_text) or [""]


def _match_author_in_sentence(
    passage: Passage, date_match: re.Match[str], year_suffix: str, author_index: AuthorIndex
) -> tuple[int, int] | None:
    """Match a bracketed year to a name earlier in its sentence: "Roe says so (2004: 12)"."""
    if not date_match["year"] or passage.text[date_match.end() : date_match.end() + 1] not in (
        "",
        ")",
        ",",
        ":",
        ";",
    ):
        return None
    start = max(date_match.start() - _MAX_NARRATIVE_DISTANCE, 0)
    start += max(iter_sentence_boundaries(passage.text[start : date_match.start()]), default=0)
    tokens = tokenize_preceding_text(
        passage.text, date_match.start(), start, _MAX_NARRATIVE_DISTANCE
    )
    name_end_indexes = [end for end, token in enumerate(tokens, 1) if token.is_capitalised]
    for end in reversed(name_end_indexes):
        name_tokens = tokens[max(end - _MAX_NAME_WORD_COUNT, 0) : end]
        if match := author_index.find_by_author_year(
            name_tokens, int(date_match["year"]), year_suffix, passage.page
        ):
            return date_match.start(), match[1]
    return None


def _match_author_in_brackets(
    passage: Passage, date_match: re.Match[str], start: int, author_index: AuthorIndex
) -> tuple[int, int] | None:
    """Match a year to the first names in its brackets: "(Roe et al., our translation, 2004)"."""
    bracket_offset = passage.text.rfind(
        "(", max(start, date_match.start() - _MAX_BRACKET_DISTANCE), date_match.start()
    )
    if (
        bracket_offset < 0
        or not date_match["year"]
        or ")" in passage.text[bracket_offset : date_match.start()]
    ):
        return None
    end = passage.text.find(",", bracket_offset, date_match.start())
    name_tokens = tokenize_preceding_text(passage.text, end, bracket_offset) if end > 0 else []
    return author_index.find_by_author_year(
        name_tokens, int(date_match["year"]), _parse_year_suffixes(date_match)[0], passage.page
    )


def _balance_brackets(text: str, start: int, end: int) -> tuple[int, int]:
    """Return (`start`, `end`), extended to include the closing bracket of "Roe (2004)"."""
    has_open_bracket = text.count("(", start, end) > text.count(")", start, end)
    return start, end + (has_open_bracket and text[end : end + 1] == ")")
