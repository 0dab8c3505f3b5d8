"""Compares the names of journals and proceedings, abbreviated or not."""

import re
from collections.abc import Sequence
from functools import lru_cache

from refld.matching.match_record import MAX_WORD_COUNT
from refld.matching.numerals import parse_numeral
from refld.matching.similarity import (
    FUNCTION_WORDS,
    align_word_boundaries,
    compute_abbreviation_similarity,
    compute_monge_elkan_similarity,
    is_word_abbreviation,
)
from refld.text.folding import extract_words
from refld.text.patterns import build_word_set

VENUE_WORDS = build_word_set(
    "acm conf conference ieee journal proc procs proceeding proceedings symp symposium"
)
# Words that many venues have, and that references often add or omit.
_GENERIC_WORDS = (
    FUNCTION_WORDS
    | VENUE_WORDS
    | build_word_set(
        """
    ann annu annual int intern internat international intl j joint meeting
    th st nd rd pp pages vol volume
    """
    )
)
_DIGITS_PATTERN = re.compile(r"\d+")


@lru_cache(maxsize=1 << 12)
def extract_venue_keywords(name: str) -> tuple[str, ...]:
    """Return the words of the venue `name`, without generic words and numerals."""
    words = extract_words(_DIGITS_PATTERN.sub(" ", name[:500]))[:MAX_WORD_COUNT]
    return tuple([word for word in words if word not in _GENERIC_WORDS and not parse_numeral(word)])


@lru_cache(maxsize=1 << 14)
def compute_venue_similarity(first: str, second: str) -> float | None:
    """Return the similarity of the venue names `first` and `second`, from 0 to 1.

    Return None if they are not comparable, as when one is an unknown acronym.
    """
    short, long = sorted((extract_venue_keywords(first), extract_venue_keywords(second)), key=len)
    if not short:
        return None
    if _has_acronym(short, first, second) or _has_acronym(long, first, second):
        return 1.0
    similarity = compute_monge_elkan_similarity(
        align_word_boundaries(short, long), long, compute_abbreviation_similarity
    )
    if similarity < 0.5 and len(short) == 1:
        full_name = first if short == extract_venue_keywords(second) else second
        return None if len(long) == 1 or _is_possible_acronym(short[0], full_name) else similarity
    return similarity


def _has_acronym(candidates: tuple[str, ...], first: str, second: str) -> bool:
    """Return whether one of `candidates` occurs in the initials of `first` or `second`."""
    initials = " ".join(
        "".join(word[0] for word in extract_words(name[:500]) if word not in FUNCTION_WORDS)
        for name in (first, second)
    )
    return any(len(word) > 2 and word in initials for word in candidates)


def _is_possible_acronym(acronym: str, name: str) -> bool:
    """Return whether `acronym` is a subsequence of the word prefixes of `name`, as in "RecSys"."""
    letters = iter("".join(word[:3] for word in extract_words(name[:500])))
    return all(letter in letters for letter in acronym.removeprefix("sig"))


@lru_cache(maxsize=1 << 13)
def extract_name_words(name: str) -> tuple[str, ...]:
    """Return the words of `name` that an abbreviation keeps, including the "A" of a section."""
    words = extract_words(name[:500])
    return (*[word for word in words[:-1] if word not in FUNCTION_WORDS], *words[-1:])


def is_name_abbreviation(short: Sequence[str], full: Sequence[str]) -> bool:
    """Return whether each word of `short` equals or abbreviates that of `full` at its index."""
    if len(short) != len(full) or len(short) < 2:
        return short == full
    return all(map(is_word_abbreviation, short, full, strict=False))
