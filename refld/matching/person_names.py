"""Normalises a person's name for disambiguation, and compares two such names."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from math import nan
from typing import NamedTuple

from msgspec import Struct

from refld.matching.names import split_given_names
from refld.matching.similarity import (
    compute_monge_elkan_similarity,
    compute_soundex_code,
    compute_word_similarity,
)
from refld.records.works import AgentName
from refld.text.folding import extract_words, fold_to_alphanumeric
from refld.text.patterns import build_word_set

MAX_NAME_WORD_COUNT = 6
_MAX_NAME_LENGTH = 200
# Shorter names that differ by a letter are usually different names: "Jian" and "Juan".
_MIN_MISSPELLED_LENGTH = 6
_PARTICLES = build_word_set("da das de del della den der di do dos du e i la le ten ter van von y")
_UMLAUT_PATTERN = re.compile(r"(?<=[aou])e(?=[^aeiou])")  # Mueller is Müller
# Chinese and Korean given names are one or two syllables, and every letter of them is significant.
_SYLLABLE = "(?:[csz]h|[hkmb]y|[b-df-hj-np-tw-z])(?:[iu]?(?:ai|ao|ei|ou|[aeo])|[iu]|ui|iu)(?:ng?)?"
_SYLLABLE_PATTERN = re.compile(_SYLLABLE)
_SYLLABLES_PATTERN = re.compile(f"(?:{_SYLLABLE}){{1,2}}")


class PersonName(Struct, frozen=True, gc=False, order=True, cache_hash=True):
    """Folded words. A given name of one letter is an initial."""

    given: tuple[str, ...]
    family: tuple[str, ...]  # without particles; never empty
    suffix: str
    key: str  # the first initial and the family name
    first_name: str  # the first given name, or "" if that is an initial


class NameComparison(NamedTuple):
    """NaN means that one of the names lacks the compared part."""

    family_similarity: float
    given_similarity: float
    same_middle_count: float
    extra_middle_count: float


@lru_cache(maxsize=1 << 14)
def normalise_person_name(name: AgentName) -> PersonName | None:
    """Return `name` as folded words, or None if it has no family name."""
    family, joined_family = _normalise_family_name(name.family or "")
    if not family:
        return None
    given = _normalise_given_names(name.given or "")
    first = given[0] if given else ""
    return PersonName(
        given,
        family,
        fold_to_alphanumeric(name.suffix) if name.suffix else "",
        f"{first[:1]} {joined_family}",
        first if len(first) > 1 else "",
    )


@lru_cache(maxsize=1 << 14)
def _normalise_family_name(text: str) -> tuple[tuple[str, ...], str]:
    """Return the last words of `text` without particles, and all such words joined."""
    words = extract_words(text[:_MAX_NAME_LENGTH].replace("'", "").replace("’", ""))
    words = list(map(_fold_umlauts, words))
    if len(words) > 1:
        words[:-1] = [word for word in words[:-1] if word not in _PARTICLES]
    return tuple(words[-MAX_NAME_WORD_COUNT:]), "".join(words)


@lru_cache(maxsize=1 << 14)
def _normalise_given_names(text: str) -> tuple[str, ...]:
    parts = map(fold_to_alphanumeric, split_given_names(text[:_MAX_NAME_LENGTH]))
    words = [_fold_umlauts(part) for part in parts if part]
    words[1:] = [word for word in words[1:] if len(word) == 1 or word not in _PARTICLES]
    return tuple(words[:MAX_NAME_WORD_COUNT])


def list_variant_keys(name: PersonName) -> list[str]:
    """Return the keys that `name` shares with those of its variants that have another `key`.

    A key that many names of different initials share would join their blocks into one component.
    """
    keys = []
    for given in _list_spelled_names(name.given):
        for family in name.family:
            if not _is_syllabic(family):
                is_long = len(family) >= _MIN_MISSPELLED_LENGTH
                keys.append(f"{given} {compute_soundex_code(family) if is_long else family}")
            elif _is_one_syllable(given) == _is_one_syllable(family) or not _is_syllabic(given):
                keys.append(f"{given} {family}")
            else:
                # Sources swap the parts of Wang Xiaoming. Li Yang and Yang Li are two names.
                keys.append(" ".join(sorted((given, family))))
    if len(name.given) > 1 or len(name.family) > 1:
        # "A. Gómez-Pérez" is also parsed as "A. G. Pérez".
        initials = "".join([word[0] for word in name.given + name.family[:-1]])
        keys.append(f"{initials}.{name.family[-1]}")
    return sorted(set(keys)) if len(keys) > 1 else keys


@lru_cache(maxsize=1 << 14)
def _list_spelled_names(given: tuple[str, ...]) -> tuple[str, ...]:
    """Return the first of `given` that is spelled out, and the names that it is a short form of."""
    words = [word for word in given if len(word) > 1]
    if not words or (len(given[0]) == 1 and _is_one_syllable(words[0])):
        return ()
    is_split = len(words) > 1 and _is_syllabic(words[0] + words[1])
    return _list_formal_names(words[0] + words[1] if is_split else words[0])


@lru_cache(maxsize=1 << 16)
def compare_person_names(first: PersonName, second: PersonName) -> NameComparison | None:
    """Return how `first` and `second` agree, or None if they cannot be one person's."""
    if first.suffix and second.suffix and first.suffix != second.suffix:
        return None
    if second < first:
        first, second = second, first
    if first.first_name and (first.given, first.family) == (second.family, second.given):
        return NameComparison(0.9, 1.0, 0, 0)
    given, other_given = first.given, second.given
    if "".join(first.family) == "".join(second.family):
        family_similarity = 1.0
    else:
        short, long = sorted((first, second), key=lambda name: len(name.family))
        family_similarity = 0.9 * compute_monge_elkan_similarity(
            short.family, long.family, _compute_spelling_similarity
        )
        if family_similarity < 0.7:
            return None
        given, other_given = short.given, long.given
        if len(short.family) < len(long.family) and short.family[-1] == long.family[-1]:
            other_given += long.family[: -len(short.family)]
    given_comparison = _compare_given_names(given, other_given)
    return given_comparison and NameComparison(family_similarity, *given_comparison)


@lru_cache(maxsize=1 << 14)
def _compare_given_names(
    first: tuple[str, ...], second: tuple[str, ...]
) -> tuple[float, float, float] | None:
    if not (first and second):
        return nan, nan, nan
    short, long = sorted((first, second), key=len)
    for count in range(2, len(long) + 1):
        if short[0] == "".join(long[:count]) and len(long[0]) > 1:  # Xiaoming and Xiao-Ming
            long = (short[0], *long[count:])
            break
    similarity = _compare_given_name(short[0], long[0])
    if similarity == 0:
        if len(short[0]) > 1 and short[0] in long[1:]:  # Scott and M. Scott
            return 0.5, 0, len(long) - 1
        return None
    short_rest, long_rest = sorted((short[1:], long[1:]), key=len)
    candidates = iter(long_rest)
    for word in short_rest:
        if not any(_compare_given_name(word, other) != 0 for other in candidates):
            return None
    if len(short) == 1 < len(long) and _are_syllabic(short[0], long[0] + long[1]) and long[1][1:]:
        return None  # Xiao and Xiao-Ming
    return similarity, len(short_rest), len(long_rest) - len(short_rest)


def _compare_given_name(first: str, second: str) -> float:
    """Return NaN for a matching initial, and otherwise a similarity from 0 to 1."""
    short, long = sorted((first, second), key=len)
    if len(short) == 1:
        return nan if any(each[0] == short for each in _list_formal_names(long)) else 0.0
    if short == long:
        return 1.0
    if not set(_list_formal_names(short)).isdisjoint(_list_formal_names(long)):
        return 0.9
    if _are_syllabic(short, long):
        return 0.0
    return 0.8 * _compute_spelling_similarity(short, long) or 0.4 * long.startswith(short)


def _is_one_syllable(word: str) -> bool:
    return _SYLLABLE_PATTERN.fullmatch(word) is not None


def _is_syllabic(word: str) -> bool:
    return _SYLLABLES_PATTERN.fullmatch(word) is not None


def _are_syllabic(first: str, second: str) -> bool:
    return _is_syllabic(first) and _is_syllabic(second)


def _compute_spelling_similarity(first: str, second: str) -> float:
    if max(len(first), len(second)) < _MIN_MISSPELLED_LENGTH or _are_syllabic(first, second):
        return float(first == second)
    return compute_word_similarity(first, second)


def _fold_umlauts(word: str) -> str:
    has_digraph = "ae" in word or "oe" in word or "ue" in word
    return _UMLAUT_PATTERN.sub("", word) if has_digraph and len(word) > 4 else word


def _list_formal_names(word: str) -> tuple[str, ...]:
    """Return `word` and the names that it is a short form of."""
    return _load_formal_names().get(word) or (word,)


@cache
def _load_formal_names() -> dict[str, tuple[str, ...]]:
    names: dict[str, tuple[str, ...]] = {}
    text = (files("refld.gazetteers") / "nicknames.txt").read_text(encoding="utf-8")
    for line in text.splitlines():
        formal_name, *nicknames = map(_fold_umlauts, line.split())
        for nickname in nicknames:
            names[nickname] = (*names.get(nickname, (nickname,)), formal_name)
    return names
