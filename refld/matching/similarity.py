"""Monge-Elkan and Chapman's matching Soundex, and their word-level similarity functions."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby

from jellyfish import damerau_levenshtein_distance, jaro_winkler_similarity

from refld.text.patterns import build_word_set

SimilarityFunction = Callable[[str, str], float]

FUNCTION_WORDS = build_word_set(
    """
    a an and as at by for from in into is its of on or the to with s
    d de del della der des di die das du e el en et fur im l la le les und van von y zu zur
    """
)
_FUNCTION_WORD_WEIGHT = 0.2
_SOUNDEX_TABLE = str.maketrans("bfpvcgjkqsxzdtlmnraeiouhw", "1111222222223345560000000")
# These prefixes form an antonym, not a misspelling.
_NEGATION_PREFIXES = ("", "a", "ab", "de", "dis", "ex", "im", "in", "ir", "non", "re", "un", "fe")
_ANTONYM_PREFIX_PAIRS = (("hyper", "hypo"), ("inter", "intra"), ("macro", "micro"), ("endo", "exo"))
_MAX_WORD_LENGTH = 60
_LIGATURE_PATTERN = re.compile(r"ff[il]?|f[il]")  # text taken from PDFs often lacks these
_INFLECTION_PATTERN = re.compile(r"(?:ies|y?ing|ions?|e[ds]?|s|y)$")


def compute_monge_elkan_similarity(
    first: Sequence[str], second: Sequence[str], inner_similarity: SimilarityFunction
) -> float:
    """Return the weighted mean of each `first` word's highest `inner_similarity` to `second`.

    The measure is asymmetric.
    """
    second_words = set(second)
    weighted_sum = weight_sum = 0.0
    for word in first:
        weight = _FUNCTION_WORD_WEIGHT if word in FUNCTION_WORDS else 1.0
        max_similarity = (
            1.0
            if word in second_words
            else max(
                [inner_similarity(word, second_word) for second_word in second_words], default=0.0
            )
        )
        weighted_sum += weight * max_similarity
        weight_sum += weight
    return weighted_sum / weight_sum if weight_sum else 0.0


@lru_cache(maxsize=1 << 14)
def compute_soundex_code(word: str) -> str:
    """Return Chapman's six-character Soundex of the folded `word`: "R-1630" for "robert"."""
    letters = "".join(filter(str.isalpha, word))
    if not letters:
        return ""
    codes = "".join(
        code for code, _ in groupby(letters[1:].translate(_SOUNDEX_TABLE)) if code != "0"
    )
    return f"{letters[0]}-{codes}0000"[:6].upper()


def compute_phonetic_similarity(first: str, second: str) -> float:
    """Return the Jaro-Winkler similarity of the Soundex codes of `first` and `second`.

    As the inner function of Monge-Elkan, this is Chapman's matching Soundex.
    """
    return jaro_winkler_similarity(compute_soundex_code(first), compute_soundex_code(second))


def compute_word_similarity(first: str, second: str) -> float:
    """Return the Jaro-Winkler similarity if `first` may be a typo or variant of `second`, or 0.

    Unrelated words have a Jaro-Winkler similarity of about 0.5 and a Soundex similarity of about
    0.7, which would make any two titles similar. A phonetic match therefore only allows one more
    edit.
    """
    if first == second:
        return 1.0
    min_length, max_length = (
        (len(first), len(second)) if len(first) < len(second) else (len(second), len(first))
    )
    if min_length < 3 or not 4 <= max_length <= _MAX_WORD_LENGTH or max_length - min_length > 3:
        return 0.0
    if ("f" in first) != ("f" in second) and _LIGATURE_PATTERN.sub(
        "", first
    ) == _LIGATURE_PATTERN.sub("", second):
        return 0.95
    if first[0] != second[0] and first[1] != second[1] and first[-2:] != second[-2:]:
        return 0.0
    similarity = jaro_winkler_similarity(first, second)
    if similarity < 0.75 or first.isdigit() or second.isdigit() or are_opposites(first, second):
        return 0.0
    if min_length > 4 and strip_inflection(first) == strip_inflection(second):
        return similarity
    excess_edit_count = damerau_levenshtein_distance(first, second) - (1 if max_length < 8 else 2)
    if excess_edit_count <= 0 or (
        excess_edit_count == 1
        and min_length > 4
        and compute_phonetic_similarity(first, second) > 0.9
    ):
        return similarity
    return 0.0


def is_word_abbreviation(short: str, full: str) -> bool:
    """Return whether `short` abbreviates `full` ("Phys", "Natl"). Numbers must be equal."""
    if short[0] != full[0] or short[0].isdigit():
        return short == full
    letters = iter(full)
    return full.startswith(short) or (
        len(short) > 2
        and short[-1] == full[-1]
        and not any(letter in "aeiou" for letter in short[2:])
        and all(letter in letters for letter in short)
    )


def compute_abbreviation_similarity(first: str, second: str) -> float:
    """Return 1 if `first` or `second` abbreviates the other, or else their word similarity."""
    return (
        1.0
        if is_word_abbreviation(first, second) or is_word_abbreviation(second, first)
        else compute_word_similarity(first, second)
    )


def compute_ngram_containment(query: str, text: str) -> float:
    """Return the fraction of the character 4-grams of `query` that occur in `text`."""
    starts = range(max(len(query) - 3, 1))
    return sum([query[start : start + 4] in text for start in starts]) / len(starts)


def align_word_boundaries(words: Sequence[str], target_words: Sequence[str]) -> list[str]:
    """Return `words`, joined or split to match the spacing of `target_words`.

    An acronym of consecutive `target_words` is expanded.
    """
    target_word_set = set(target_words)
    expansions: dict[str, Sequence[str]] = {}
    for start, concatenation in enumerate(target_words):
        initials = concatenation[0]
        for end in range(start + 1, min(start + 6, len(target_words))):
            concatenation += target_words[end]
            expansions[concatenation] = target_words[start : end + 1]
            initials += target_words[end][0]
            if len(initials) > 2 and initials not in FUNCTION_WORDS:
                expansions[initials] = expansions[concatenation]
    aligned_words: list[str] = []
    index = 0
    while index < len(words):
        word, consumed_count = words[index], 1
        replacement: Sequence[str] = (word,)
        for count in (1, 2, 3):
            joined = "".join(words[index : index + count])
            if joined in target_word_set and index + count <= len(words):
                replacement, consumed_count = (joined,), count
            elif joined in expansions and word not in target_word_set:
                replacement, consumed_count = expansions[joined], count
                break
        aligned_words += replacement
        index += consumed_count
    return aligned_words


def strip_inflection(word: str) -> str:
    """Return `word` without an English plural, participle or "-ion" suffix."""
    return _INFLECTION_PATTERN.sub("", word)


def are_opposites(first: str, second: str) -> bool:
    """Return whether `first` and `second` differ by a negating prefix or have opposite ones."""
    short, long = (first, second) if len(first) < len(second) else (second, first)
    if long.endswith(short) and long[: -len(short)] in _NEGATION_PREFIXES:
        return True
    return any(
        (first.startswith(first_prefix) and second.startswith(second_prefix))
        or (first.startswith(second_prefix) and second.startswith(first_prefix))
        for first_prefix, second_prefix in _ANTONYM_PREFIX_PAIRS
    )
