"""Extracts the citations from notes, and skips their commentary."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import NamedTuple

from refld.extraction.footnotes.indicators import find_indicators
from refld.extraction.footnotes.keywords import PROSE_WORDS, SOURCE_SIGNALS, WORD_CLASSES
from refld.extraction.footnotes.note_tagger import FIRST_STATES, INNER_STATES, tag_notes
from refld.extraction.footnotes.pointers import is_cross_reference, is_pinpoint
from refld.extraction.footnotes.run_ons import correct_run_on
from refld.text.patterns import compile_lazily

_MAX_CITATION_LENGTH = 1_000  # characters
_MAX_FRAGMENT_DISTANCE = 2  # words
_MAX_BARE_WORD_COUNT = 10
_MAX_SIGNAL_WORD_COUNT = 3  # after "see", as in "see, for example,"
_MAX_PREFIX_WORD_COUNT = 3
_BATCH_NOTE_COUNT = 500
_DIGIT_PATTERN = compile_lazily(r"\d")
_BRACKET_PATTERN = compile_lazily(r"[()]")
_QUOTED_SENTENCE_END_PATTERN = compile_lazily(r'[^„“”«»"]*[.!?][“”«»"] ')
_OPEN_QUOTATION_PATTERN = compile_lazily(r'(?<!\S)[„“«»"]\w[^„“”«»"]*$')
_URL_LABELS = ("online:", "url:", "internet:")
_URL_PREFIXES = ("http://", "https://", "www.")
_FINAL_INITIAL_PATTERN = compile_lazily(r"(?:/|\b[Ii]n: | (?:and|und|et|&) )[A-Z]\.$")
_ATTACHED_COMMENTARY_PATTERN = compile_lazily(r"^\w+:(?=[A-Z][a-z])")  # "essay:Tides"


class NoteCitation(NamedTuple):
    """A substring of a note that cites a source."""

    text: str
    identifying_text: str  # the text before the locator or back-reference
    has_author: bool
    indicator_types: frozenset[str]  # as `find_indicators` returns them
    prose_word_count: int  # the number of its words in `PROSE_WORDS`
    has_signal: bool  # preceded by a signal such as "see"
    is_after_gap: bool  # the preceding commentary mentions a source


class ExtractedCitations(NamedTuple):
    """The citations of a note, and whether the commentary after the last mentions a source."""

    citations: list[NoteCitation]
    has_trailing_gap: bool


def extract_citations(texts: Sequence[str]) -> list[ExtractedCitations]:
    """Return the citations in each of `texts`, which are notes cleaned to one line."""
    results: list[ExtractedCitations] = []
    for notes in batched(map(str.split, texts), _BATCH_NOTE_COUNT, strict=False):
        results += map(_collect_citations, notes, tag_notes(notes), strict=True)
    return results


def _collect_citations(words: list[str], states: list[str]) -> ExtractedCitations:
    citations, previous_index = [], 0
    is_after_nested_citation = False  # "id." ignores the citation in "(quoting Roe)"
    for first, last in list(_iter_citation_ranges(words, states)):
        correct_run_on(words, states, first, last)
    ranges = _join_fragments(words, _iter_citation_ranges(words, states))
    for first, last in ranges or _find_bare_short_form(words):
        citation_text = _trim_citation(" ".join(words[first : last + 1]))
        if ranges and states[first] == "prose":
            citation_text = _ATTACHED_COMMENTARY_PATTERN.sub("", citation_text)
        if len(citation_text) > _MAX_CITATION_LENGTH or not any(map(str.isalpha, citation_text)):
            continue
        indicators = find_indicators(citation_text)
        indicator_types = frozenset(name for _, name in indicators)
        if indicator_types.isdisjoint(("year", "url")) and (
            is_pinpoint(citation_text, allow_prose=True)
            or is_cross_reference(citation_text, words[:first])
        ):
            continue
        locator_offsets = (offset for offset, name in indicators if name != "year")
        citations.append(
            NoteCitation(
                citation_text,
                citation_text[: next(locator_offsets, None)],
                states[first] == "first name" and not _starts_in_quotation(words, first, last),
                indicator_types,
                sum(word in PROSE_WORDS for word in words[first : last + 1]),
                first > 0
                and states[first - 1] == "signal"
                and states[first] != "prose"
                and words[first - 1] != "that",
                is_after_nested_citation
                or _has_source_mention(words[previous_index:first], states[previous_index:first]),
            )
        )
        previous_index = last + 1
        is_after_nested_citation = first > 0 and words[first - 1] in ("(quoting", "(citing")
    return ExtractedCitations(
        citations, _has_source_mention(words[previous_index:], states[previous_index:])
    )


def _starts_in_quotation(words: list[str], first: int, last: int) -> bool:
    """Return whether the words from `first` to `last` end a sentence quoted from before them."""
    return bool(_QUOTED_SENTENCE_END_PATTERN.match(" ".join(words[first : last + 1]))) and bool(
        _OPEN_QUOTATION_PATTERN.search(" ".join(words[:first]))
    )


def _iter_citation_ranges(words: list[str], states: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the indexes of the first and the last word of each citation."""
    first = None
    for index, state in enumerate([*states, "prose"]):
        if first is not None and state not in INNER_STATES:
            yield first, index - 1
            first = None
        if state in FIRST_STATES:
            first = _find_attached_start(words, states, index)


def _find_attached_start(words: list[str], states: Sequence[str], index: int) -> int:
    """Return the start of the citation that the model starts at `index`.

    It is earlier if a word just before it has the start attached to commentary: "essay:Tides".
    """
    for first in range(index - 1, max(index - _MAX_PREFIX_WORD_COUNT, 0) - 1, -1):
        if states[first] != "prose" or words[first][-1] in ".:;?!":
            break
        if _ATTACHED_COMMENTARY_PATTERN.match(words[first]):
            return first
    return index


def _join_fragments(words: list[str], ranges: Iterator[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return `ranges`, with each that is incomplete joined to the next.

    That is one that ends before any number or delimiter, inside a name, or before "online: URL"
    or a pinpoint.
    """
    joined_ranges: list[tuple[int, int]] = []
    is_fragment = False
    for first, last in ranges:
        start, text = first, " ".join(words[first : last + 1])
        if (
            joined_ranges
            and first - joined_ranges[-1][1] <= _MAX_FRAGMENT_DISTANCE
            and (
                is_fragment
                or _is_url_of_previous(words, joined_ranges[-1][0], first)
                or is_pinpoint(text)
            )
        ):
            start = joined_ranges.pop()[0]
        joined_ranges.append((start, last))
        is_fragment = bool(_FINAL_INITIAL_PATTERN.search(text)) or (
            text[-1].isalpha()
            and not find_indicators(text)
            and ";" not in words[last + 1 : last + 2]
        )
    return joined_ranges


def _is_url_of_previous(words: list[str], previous_start: int, index: int) -> bool:
    """Return whether `words[index]` is the first URL of the citation at `previous_start`."""
    return (
        words[index].startswith(_URL_PREFIXES)
        and words[index - 1].lower() in _URL_LABELS
        and not any(word.startswith(_URL_PREFIXES) for word in words[previous_start:index])
    )


def _trim_citation(text: str) -> str:
    """Return `text` without a final delimiter, and without the brackets that enclose it."""
    text, depth = text.removeprefix("("), 0
    for bracket in _BRACKET_PATTERN.finditer(text):
        depth += 1 if bracket[0] == "(" else -1
        if depth < 0 and not any(map(str.isalnum, text[bracket.end() :])):
            text = text[: bracket.start()]
            break
    return text.rstrip(" ,;:")


def _find_bare_short_form(words: list[str]) -> list[tuple[int, int]]:
    """Return the range of a whole note that may be "Roe, Tides" or "See note 2 above".

    Only the earlier notes can tell the former from commentary, and the model does not see them.
    """
    if not 1 < len(words) <= _MAX_BARE_WORD_COUNT or not PROSE_WORDS.isdisjoint(words):
        return []
    first = int(WORD_CLASSES.get(words[0].lower().rstrip(".")) == "signal")
    indicator_types = [name for _, name in find_indicators(" ".join(words))]
    if indicator_types:
        is_short_form = indicator_types == ["back_reference"] and words[-1] != "text."
    else:
        is_short_form = any(word.endswith(",") for word in words[first : first + 3])
    return [(first, len(words) - 1)] if is_short_form else []


def _has_source_mention(words: Sequence[str], states: Sequence[str]) -> bool:
    """Return whether the commentary `words` may mention a source, such as an archived letter.

    A parenthetical explains the citation before it, and a final signal introduces the next.
    """
    kept_words = [
        word for word, state in zip(words, states, strict=True) if state != "parenthetical"
    ]
    text = " ".join(kept_words)
    if any(word.lower() in SOURCE_SIGNALS for word in kept_words[:-_MAX_SIGNAL_WORD_COUNT]):
        return True
    return bool(_DIGIT_PATTERN.search(text)) and (
        bool(find_indicators(text))
        or any(
            _DIGIT_PATTERN.search(sentence) and PROSE_WORDS.isdisjoint(sentence.split())
            for sentence in text.split(". ")
        )
    )
