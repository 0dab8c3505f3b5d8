"""Finds the dates in raw text that may belong to a full citation of an unlisted work."""

import re
from collections.abc import Sequence
from functools import cached_property

from refld.extraction.footnotes.indicators import is_year_in_prose
from refld.extraction.footnotes.keywords import UNDATED_PATTERN
from refld.records.references import RawReference
from refld.text.patterns import YEAR_PATTERN, compile_lazily

_YEAR_PATTERN = re.compile(rf"{YEAR_PATTERN}(?<![\w-].{{4}})(?!\d\d)")
_UNDATED_PATTERN = compile_lazily(UNDATED_PATTERN.replace(" ", r"\s"))
# The end of "Toron-\nto " is no preposition, once the text is cleaned.
_HYPHENATED_WORD_END_PATTERN = compile_lazily(r"[-‐‑\xad¬]\s*+[^\W\d]+\s+\Z")
_WORD_PATTERN = re.compile(r"[^\W\d_]{2,}")
_CLAUSE_DELIMITER_PATTERN = re.compile(r"[,;:(“”\"«»]")
# Matches at the end of a year. "(Roe 2004). The" ends a sentence, unlike "Roe (2004). The".
_TITLE_START_PATTERN = re.compile(r"(?:(?<=\(\d{4})[a-z]?\)|[a-z]?)[.:,]?\s+[“„\"«‘A-Z][^.]")
_MAX_WORD_END_LENGTH = 16  # characters, with the hyphen and whitespace
_MAX_AUTHORS_LENGTH = 50  # characters
_MAX_AUTHOR_WORD_COUNT = 3  # "Roe et al.", "Roe and Pike"


class DateFilter:
    """Tests the raw text of the notes of a paper whose reference list has `list_entries`."""

    def __init__(self, list_entries: Sequence[RawReference]) -> None:
        self._list_entries = list_entries

    def may_cite_unlisted_work(self, text: str) -> bool:
        """Return whether `text` has a year outside prose and author-year citations of the list.

        Any year suffices with a date such as "forthcoming".
        """
        has_year = False
        for year in _YEAR_PATTERN.finditer(text):
            if not (_follows_prose_word(text, year.start()) or self._cites_list_entry(year)):
                return True
            has_year = True
        return has_year and _UNDATED_PATTERN.search(text) is not None

    def _cites_list_entry(self, year: re.Match[str]) -> bool:
        """Return whether `year` directly follows an entry's first author, and precedes no title."""
        text, start = year.string, year.start()
        if _TITLE_START_PATTERN.match(text, year.end()):
            return False
        preceding_text = text[max(start - _MAX_AUTHORS_LENGTH, 0) : start].rstrip(" \n,(")
        authors = _CLAUSE_DELIMITER_PATTERN.split(preceding_text)[-1]
        words = _WORD_PATTERN.findall(authors.lower())[-_MAX_AUTHOR_WORD_COUNT:]
        return any((word, year[0]) in self._listed_works for word in words)

    @cached_property
    def _listed_works(self) -> set[tuple[str, str]]:
        """The first word of each list entry, with each of its years."""
        return {
            (word[0].lower(), year)
            for entry in self._list_entries
            if (word := _WORD_PATTERN.search(entry.text))
            for year in _YEAR_PATTERN.findall(entry.text)
        }


def _follows_prose_word(text: str, start: int) -> bool:
    """Return whether the year at `start` in the raw `text` follows a whole word such as "in"."""
    return is_year_in_prose(text, start) and not _HYPHENATED_WORD_END_PATTERN.search(
        text, max(start - _MAX_WORD_END_LENGTH, 0), start
    )
