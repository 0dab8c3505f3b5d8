"""Finds the word substitution that makes two similar titles name different works.

Edit distance cannot separate "Austria" for "Australia" from "Austalia" for "Australia". The
lexicon can: a typo seldom produces another real word.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from jellyfish import damerau_levenshtein_distance

from refld.matching.lexicon import is_exact_lexicon_word, is_known_word, load_regions
from refld.matching.numerals import parse_numeral
from refld.matching.similarity import (
    FUNCTION_WORDS,
    align_word_boundaries,
    are_opposites,
    compute_word_similarity,
    strip_inflection,
)
from refld.text.patterns import build_word_set

# Inserting one of these changes the subject: "South Sudan", "non-small cell".
_QUALIFIERS = build_word_set(
    """
    anti non not north south east west northern southern eastern western equatorial papua bissau
    """
)
# Each rewrite maps spelling variants, or characters that OCR confuses, to one form.
_EQUIVALENT_SPELLINGS = (
    (r"f[fil]+", ""),
    (r"rn", "m"),
    (r"[1l](?!$)", "i"),
    (r"0", "o"),
    (r"(?<=...)our", "or"),
    (r"(?<=[iy])z", "s"),
    (r"ph", "f"),
    (r"(?<=[tb])re(?=s?$)", "er"),
    (r"(?<=og)ue|(?<=gram)me|(?<=ic)al(?:ly)?$", ""),
    (r"(?<=en)c(?=e)", "s"),
    (r"([a-z])\1", r"\1"),
)
_DIGRAPHS = (r"[ao](?=e)", r"(?<=[aou])e")  # "paediatric", "Oekonomie"
_DERIVATIONAL_SUFFIXES = """
    s e es ed ing al ly ic ics ical ive ion ions ation ity ous eous ure t ce cy y ex ix exes ices er
""".split()  # noqa: SIM905
_TRAILING_LIGATURE_PATTERN = re.compile(r"f[fil]$")
_DIGITS_PATTERN = re.compile(r"\d+")
# Chemical suffixes, whose words are mostly too rare for the lexicon: "sulfate", "sulfite".
_CHEMICAL_SUFFIX_PATTERN = re.compile(r"(?:ate|ite|ide|ane|ene|yne|ase|ose)s?$")
_MIN_STEM_LENGTH = 4
_MAX_REPLACED_WORD_COUNT = 3


class Substitution(NamedTuple):
    """The differing words. If `is_contrast`, they cannot be a misquotation of each other."""

    cited: str
    candidate: str
    is_contrast: bool

    @property
    def reason(self) -> str:
        return f'"{self.cited}" in the cited title, "{self.candidate}" in the listed one'


def is_possible_misquotation(substitution: Substitution) -> bool:
    """Return whether ordinary words are replaced, and no name, symbol or technical term."""
    words = f"{substitution.cited} {substitution.candidate}".split()
    return (
        not substitution.is_contrast
        and all(
            _is_content_word(word) and word not in _QUALIFIERS and word not in load_regions()
            for word in words
        )
        and not all(map(_CHEMICAL_SUFFIX_PATTERN.search, words))
    )


def find_substitution(cited: Sequence[str], candidate: Sequence[str]) -> Substitution | None:
    """Return the strongest substitution between the folded titles `cited` and `candidate`."""
    if not (cited and candidate) or "".join(cited) == "".join(candidate):
        return None
    return _find_cached_substitution(tuple(cited), tuple(candidate))


@lru_cache(maxsize=1 << 10)
def _find_cached_substitution(
    cited: Sequence[str], candidate: Sequence[str]
) -> Substitution | None:
    substitutions = _iter_substitutions(align_word_boundaries(cited, candidate), list(candidate))
    return max(substitutions, key=lambda substitution: substitution.is_contrast, default=None)


def _iter_substitutions(cited: list[str], candidate: list[str]) -> Iterator[Substitution]:
    opcodes = SequenceMatcher(None, cited, candidate, autojunk=False).get_opcodes()
    for operation, cited_start, cited_end, candidate_start, candidate_end in opcodes:
        cited_words, candidate_words = (
            cited[cited_start:cited_end],
            candidate[candidate_start:candidate_end],
        )
        if operation == "equal":
            continue
        letters = "".join(cited_words + candidate_words)
        if cited_start == candidate_start == 0 and len(letters) == 2 and letters.isalpha():
            continue  # an author's initial that was labelled as part of the title
        if len(cited_words) == len(candidate_words):
            for first, second in zip(cited_words, candidate_words, strict=True):
                if _are_contrasting(first, second):
                    yield Substitution(first, second, is_contrast=True)
                elif (
                    first not in candidate and second not in cited and _are_distinct(first, second)
                ):
                    yield Substitution(first, second, is_contrast=False)
        else:
            yield from _compare_phrases(
                [word for word in cited_words if word not in candidate],
                [word for word in candidate_words if word not in cited],
            )


def _compare_phrases(cited_words: list[str], candidate_words: list[str]) -> Iterator[Substitution]:
    """Yield the substitutions between phrases of unequal length, either of which may be empty."""
    regions = load_regions()
    phrases = " ".join(cited_words), " ".join(candidate_words)
    if regions.intersection(cited_words) and regions.intersection(candidate_words):
        yield Substitution(*phrases, is_contrast=True)
    elif not (cited_words and candidate_words):
        if len(cited_words + candidate_words) <= 2 and _QUALIFIERS.intersection(
            cited_words + candidate_words
        ):
            yield Substitution(*phrases, is_contrast=False)
    elif max(len(cited_words), len(candidate_words)) <= _MAX_REPLACED_WORD_COUNT and all(
        _is_content_word(first) and _is_content_word(second) and _are_distinct(first, second)
        for first, second in product(cited_words, candidate_words)
    ):
        yield Substitution(*phrases, is_contrast=False)


def _is_content_word(word: str) -> bool:
    return len(word) > 2 and is_known_word(word)


def _are_contrasting(first: str, second: str) -> bool:
    """Return whether the words are different numbers, regions or opposites."""
    if first == second:
        return False
    if (first_number := parse_numeral(first)) and (second_number := parse_numeral(second)):
        # OCR reads "II" as "11".
        return first_number != second_number and first.replace("i", "1") != second.replace("i", "1")
    if {first, second} <= load_regions():
        return True
    if {first, second} <= _QUALIFIERS:
        return first[:2] != second[:2]
    return (
        min(len(first), len(second)) >= _MIN_STEM_LENGTH
        and are_opposites(first, second)
        and (
            damerau_levenshtein_distance(first, second) > 1
            or all(map(is_known_word, (first, second)))
        )
    )


def _are_distinct(first: str, second: str) -> bool:
    """Return whether the words are two terms, and not two spellings or inflections of one term."""
    if len(first) == len(second) == 1:  # "vitamin A", "vitamin D"
        return {first, second} not in ({"i", "l"}, {"1", "l"}, {"1", "i"}, {"0", "o"})
    if (
        first in FUNCTION_WORDS
        or second in FUNCTION_WORDS
        or (parse_numeral(first) and parse_numeral(second))
    ):
        return False
    first_digits, second_digits = _DIGITS_PATTERN.findall(first), _DIGITS_PATTERN.findall(second)
    if (
        first_digits
        and second_digits
        and _DIGITS_PATTERN.sub("0", first) == _DIGITS_PATTERN.sub("0", second)
    ):
        return first_digits != second_digits  # "BRCA1", "BRCA2"
    if _are_variants(first, second):
        return False
    if all(map(_CHEMICAL_SUFFIX_PATTERN.search, (first, second))) and (
        _CHEMICAL_SUFFIX_PATTERN.sub("", first) == _CHEMICAL_SUFFIX_PATTERN.sub("", second)
    ):
        return True
    edit_count = damerau_levenshtein_distance(first, second)
    if edit_count == 1:  # folding makes "senor", a typo of "sensor", equal to a lexicon word
        return is_exact_lexicon_word(first) and is_exact_lexicon_word(second)
    known_count = is_known_word(first) + is_known_word(second)
    if known_count == 2:
        return True
    if known_count == 1:  # the other word is a rare name, or has too many edits for a typo
        return (
            min(len(first), len(second)) >= _MIN_STEM_LENGTH
            and edit_count > len(first + second) / 3
        )
    return not (first_digits or second_digits) and bool(compute_word_similarity(first, second))


def _are_variants(first: str, second: str) -> bool:
    """Return whether the words differ only in inflection, regional spelling or OCR confusions."""
    if {first, second} & load_regions() and is_known_word(first) and is_known_word(second):
        return False
    short, long = sorted((first, second), key=len)
    if long.startswith(short) and (len(short) >= _MIN_STEM_LENGTH or not is_known_word(short)):
        return True  # an abbreviation, a truncation or a suffix
    if long.endswith(short) and _TRAILING_LIGATURE_PATTERN.search(long.removesuffix(short)):
        return True  # the "cient" of "e cient"
    return not _list_stems(first).isdisjoint(_list_stems(second))


def _list_stems(word: str) -> set[str]:
    spellings = {word, *(re.sub(digraph, "", word) for digraph in _DIGRAPHS)}
    stems = set()
    for form in spellings | set(map(strip_inflection, spellings)):
        stem = form
        for pattern, replacement in _EQUIVALENT_SPELLINGS:
            stem = re.sub(pattern, replacement, stem)
        stems |= {stem, strip_inflection(stem)}
    for suffix in _DERIVATIONAL_SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) >= _MIN_STEM_LENGTH - 1:
            stems.add(word.removesuffix(suffix))
    return stems
