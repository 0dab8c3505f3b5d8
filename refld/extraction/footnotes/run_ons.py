"""Corrects the states of a citation that the note model extended over the text beside it."""

from collections.abc import Sequence

from refld.extraction.footnotes.indicators import find_indicators
from refld.extraction.footnotes.keywords import PROSE_YEAR_PREFIXES, SOURCE_SIGNALS
from refld.extraction.footnotes.note_tagger import FIRST_STATES, INNER_STATES, tag_notes
from refld.text.patterns import YEAR_PATTERN, compile_lazily

_MIN_CITATION_WORD_COUNT = 7  # an earlier year follows the authors
_QUOTATION_END_PATTERN = compile_lazily(r"[.?][”\"]\); ")
_CLOSING_YEAR_PATTERN = compile_lazily(rf" {YEAR_PATTERN}(?:\)\.?|\.) ")
_YEAR_PATTERN = compile_lazily(YEAR_PATTERN)
_BRACKETED_CITATION_PATTERN = compile_lazily(r"\D+? (\([A-Z][\w-]+[,:] \D[^()]{15,}\)\W*)")
_PASSIVE_CLAUSE_PATTERN = compile_lazily(
    r"(?:[\w’']+ ){1,4}(?:is|are|was|were) [a-z]+ed (?:by|in) (?=[A-Z][\w. ]*, \w)"
)
_COMPARISON_PATTERN = compile_lazily(r"[\d)], with (?=[A-Z])")
_UNCLOSED_COMMENT_PATTERN = compile_lazily(r" \([a-z]+ing\b[^)]*$")


def correct_run_on(words: Sequence[str], states: list[str], first: int, last: int) -> None:
    """Relabel `states` if the citation `words[first : last + 1]` has prose or a second citation."""
    text = " ".join(words[first : last + 1])

    def find_word_index(offset: int) -> int:
        return first + text.count(" ", 0, offset)

    if quotation_end := _QUOTATION_END_PATTERN.search(text):
        # (“The tide rose.”); Roe, Tides
        start = find_word_index(quotation_end.end())
        opening = next((i for i in range(first, start) if words[i][:2] in ("(“", '("')), first)
        states[opening : start + 1] = [*["parenthetical"] * (start - opening), "first"]
        return
    if comment := _UNCLOSED_COMMENT_PATTERN.search(text):
        # Roe, Tides 4 (analysing 2015
        start = find_word_index(comment.start() + 1)
        states[start : last + 1] = ["parenthetical"] * (last + 1 - start)
        return
    if (bracketed := ")" in text[-3:] and _BRACKETED_CITATION_PATTERN.fullmatch(text)) and (
        [name for _, name in find_indicators(text)] == ["locator"]
    ):
        # a last word (Roe: Tides of the North Sea, p. 4).
        start = find_word_index(bracketed.start(1))
        states[first : start + 1] = [*["prose"] * (start - first), "first name"]
        return
    if states[first] == "first" and (clause := _PASSIVE_CLAUSE_PATTERN.match(text)):
        # Gale is followed by Roe, Tides, 4
        start = find_word_index(clause.end())
        states[first : start + 1] = [*["prose"] * (start - first), "first name"]
        return
    if "Compare" in words[first - 1 : first] and (pivot := _COMPARISON_PATTERN.search(text)):
        # Compare Roe, Tides, 4, with Poe, Dunes, 9
        start = find_word_index(pivot.end())
        states[start - 2 : start + 1] = "last", "signal", "first name"
        return
    for year in _CLOSING_YEAR_PATTERN.finditer(text):
        index = find_word_index(year.start() + 1)
        if min(index + 1 - first, last - index) >= _MIN_CITATION_WORD_COUNT and (
            start := _retag_after_imprint(words, states, index, last)
        ):
            correct_run_on(words, states, start, last)
            return


def _retag_after_imprint(words: Sequence[str], states: list[str], index: int, last: int) -> int:
    """Tag the words after `index` again, from their first signal if any, and without their context.

    If that finds a dated citation with an author, update `states` and return its start, else 0.
    """
    preceding_words = words[index + 1 - _MIN_CITATION_WORD_COUNT : index]
    # A title may also end in a year, but after a preposition or before any imprint.
    if preceding_words[-1].lower() in PROSE_YEAR_PREFIXES or not any(
        word[-1] in ",:" for word in preceding_words
    ):
        return 0
    signal_indexes = (i for i in range(index + 1, last) if words[i] in SOURCE_SIGNALS)
    resume_index = next(signal_indexes, index + 1)
    remainder = words[resume_index : last + 1]
    (new_states,) = tag_notes([remainder])
    start = max((i for i, state in enumerate(new_states) if state in FIRST_STATES), default=0)
    if not (
        new_states[start] == "first name"
        and len(remainder) - start >= _MIN_CITATION_WORD_COUNT
        and new_states[-1] in INNER_STATES
        and any(map(_YEAR_PATTERN.search, remainder[start:]))
    ):
        return 0
    states[index : last + 1] = ["last", *["prose"] * (resume_index - index - 1), *new_states]
    return resume_index + start
