"""Compares two names of journals or of conference series: blocking keys, vetoes and the model."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import nan
from typing import NamedTuple

import numpy as np

from refld.matching.pair_model import Describer, FloatArray, Reason, load_pair_model
from refld.matching.resolver import VETO
from refld.matching.similarity import (
    compute_abbreviation_similarity,
    compute_monge_elkan_similarity,
    compute_phonetic_similarity,
    is_word_abbreviation,
)
from refld.matching.venue_parsing import SPONSORS, VenueName
from refld.text.patterns import build_word_set

_JOURNAL_WORDS = build_word_set("j jour journ journal")
_REGION_PREFIXES = ("afr", "amer", "asia", "austral", "eur", "nordic", "pacific")
_EVENT_TYPES = ("conference", "workshop")
_SHORT_ABBREVIATIONS = ("am", "br", "ed", "fr", "ir", "it")
# In a name of two words, a shorter one that differs is another word: "Mycology", "Myology".
_MIN_MISSPELT_WORD_LENGTH = 9
_MAX_DELETION_WORD_COUNT = 8


class VenueFeatures(NamedTuple):
    """Of a pair of names, in which the short one has no more words than the long one."""

    is_journal: float
    short_similarity: float  # Monge-Elkan
    long_similarity: float
    phonetic_similarity: float
    matched_count: float  # words that are equal, abbreviated or misspelt, in order
    replaced_count: float
    added_count: float
    misspelt_count: float
    abbreviated_share: float
    shortest_abbreviation: float
    has_same_start: float
    has_same_end: float
    lacks_leading_journal: float
    has_same_acronym: float
    has_other_sponsor: float
    differs_in_international: float
    differs_in_joint: float


_DESCRIBERS: dict[str, Describer] = {
    **dict.fromkeys(
        ("short_similarity", "long_similarity", "phonetic_similarity"),
        lambda value: "the names are similar" if value > 0.8 else "the names differ",
    ),
    "matched_count": lambda count: f"{count:.0f} word(s) in common",
    "replaced_count": lambda count: f"{count:.0f} word(s) replaced" if count else None,
    "added_count": lambda count: f"one name has {count:.0f} more word(s)" if count else None,
    "misspelt_count": lambda count: f"{count:.0f} word(s) spelt differently" if count else None,
    "abbreviated_share": lambda share: "one name abbreviates the other" if share else None,
    "lacks_leading_journal": lambda value: 'only one begins with "Journal"' if value else None,
    "has_same_acronym": lambda value: "the same acronym" if value else "different acronyms",
    "has_other_sponsor": lambda value: "different sponsors" if value else None,
    "differs_in_international": lambda value: 'only one is "International"' if value else None,
    "differs_in_joint": lambda value: 'only one is "Joint"' if value else None,
}


@lru_cache(maxsize=1 << 13)
def build_name_keys(name: VenueName) -> tuple[str, ...]:
    """Return keys of which `name` shares one with its abbreviations and near variants."""
    words = _strip_journal_words(name.words)
    if not words:
        return ()
    keys = []
    if name.category == "journal":
        initials = "".join([word[0] for word in words])
        for index, word in enumerate(words[: 2 if len(words) > 2 else 1]):
            length = 2 if word.startswith(_SHORT_ABBREVIATIONS) else 3
            keys.append(f"j {initials} {index} {word[:length]}")
    stems = [word[:3] for word in words]
    forms = [stems, stems[:3], stems[-4:]]
    if (3 if name.category == "journal" else 2) < len(stems) <= _MAX_DELETION_WORD_COUNT:
        forms += [stems[:index] + stems[index + 1 :] for index in range(len(stems))]
    keys += [f"{name.category[0]} {' '.join(form)}" for form in forms]
    return tuple(sorted(set(keys)))


def find_contradiction(first: VenueName, second: VenueName) -> str | None:
    """Return why `first` and `second` cannot be one journal or series, if they cannot."""
    if first.category != second.category:
        return "a journal and a conference"
    if first.identity and second.identity and first.identity != second.identity:
        return "different ISSNs" if first.category == "journal" else "different listed series"
    if first.category == "journal":
        sections = [_find_section(name.words) for name in (first, second)]
        if all(sections) and sections[0] != sections[1]:
            return "different sections"
        if _differ_in_short_word(*(_strip_journal_words(name.words) for name in (first, second))):
            return "different words in a short name"
    return None


def find_group_contradiction(first: Sequence[VenueName], second: Sequence[VenueName]) -> str | None:
    """Return why two groups of names are different series, unless they share an acronym.

    One name of a group lifts the veto for all, since a series may change its type or its region.
    """
    groups = first, second
    acronyms = [{acronym for name in group for acronym in name.acronyms} for group in groups]
    if first[0].category == "journal" or not set.isdisjoint(*acronyms):
        return None
    types = [{m for name in group for m in name.markers if m in _EVENT_TYPES} for group in groups]
    if all(types) and set.isdisjoint(*types):
        return "a workshop and a conference"
    regions = [set(map(_list_regions, group)) for group in groups]
    return "different regions" if set.isdisjoint(*regions) else None


def compute_features(first: VenueName, second: VenueName) -> VenueFeatures:
    """Return the features of two names that both have words."""
    markers, other_markers = set(first.markers), set(second.markers)
    sponsors, other_sponsors = markers & SPONSORS, other_markers & SPONSORS
    words, other_words = (_strip_journal_words(name.words) for name in (first, second))
    if first.category == "event":
        words, other_words = (
            _expand_initials(words, other_words),
            _expand_initials(other_words, words),
        )
    short, long = sorted(
        (words, other_words),
        key=lambda words: (len(words), sum(map(len, words)), words),
    )
    return VenueFeatures(
        first.category == "journal",
        *_compare_words(short, long),
        _lacks_leading_journal(first, second) or _lacks_leading_journal(second, first),
        not set(first.acronyms).isdisjoint(second.acronyms)
        if first.acronyms and second.acronyms
        else nan,
        sponsors.isdisjoint(other_sponsors) if sponsors and other_sponsors else nan,
        "international" in markers ^ other_markers,
        "joint" in markers ^ other_markers,
    )


def score_name_pairs(pairs: Iterable[tuple[VenueName, VenueName]]) -> FloatArray:
    """Return the probability that each of `pairs` is one journal or series, or `VETO`."""
    pairs = list(pairs)
    scores = np.full(len(pairs), VETO)
    if indices := [index for index, pair in enumerate(pairs) if not find_contradiction(*pair)]:
        features = np.array([compute_features(*pairs[index]) for index in indices], float)
        model = load_pair_model("venues", VenueFeatures._fields)
        scores[indices] = model.compute_probabilities(features)
    return scores


def list_match_reasons(first: VenueName, second: VenueName) -> list[Reason]:
    """Return the reasons for and against the two names being one venue, the strongest first."""
    if contradiction := find_contradiction(first, second) or find_group_contradiction(
        [first], [second]
    ):
        return [Reason(-np.inf, contradiction)]
    if not (first.words and second.words):
        return [Reason(0.0, "the acronym fits more than one name")]
    row = np.array(compute_features(first, second), float)
    return load_pair_model("venues", VenueFeatures._fields).list_reasons(row, _DESCRIBERS)


def _strip_journal_words(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple([word for word in words if word not in _JOURNAL_WORDS]) or words


def _expand_initials(words: tuple[str, ...], other_words: tuple[str, ...]) -> tuple[str, ...]:
    """Return `words` with "ir" replaced by "information retrieval", if `other_words` have that."""
    initials = "".join([word[0] for word in other_words])
    expanded_words: list[str] = []
    for word in words:
        start = initials.find(word) if len(word) > 1 and word not in other_words else -1
        expanded_words += other_words[start : start + len(word)] if start >= 0 else [word]
    return tuple(expanded_words)


def _lacks_leading_journal(name: VenueName, other: VenueName) -> bool:
    """Return whether only `other` has "Journal", as in "Journal of Economic Theory"."""
    # "Semantic Web" is the "Semantic Web Journal", but "Spine" is not the "Spine Journal".
    words = other.words[:-1] if len(other.words) > 2 else other.words
    return (
        not _JOURNAL_WORDS.isdisjoint(words)
        and _JOURNAL_WORDS.isdisjoint(name.words)
        and "subtitle" not in name.markers
    )


def _differ_in_short_word(first: Sequence[str], second: Sequence[str]) -> bool:
    return len(first) == len(second) < 3 and any(
        max(len(word), len(other)) < _MIN_MISSPELT_WORD_LENGTH
        and not (is_word_abbreviation(word, other) or is_word_abbreviation(other, word))
        for word, other in zip(first, second, strict=True)
    )


def _find_section(words: Sequence[str]) -> str | None:
    sections = (word for word in words[1:] if word.isdigit() or (len(word) == 1 and word < "j"))
    return next(sections, None)


def _list_regions(name: VenueName) -> tuple[str, ...]:
    text = " " + " ".join(name.words)
    return tuple([prefix for prefix in _REGION_PREFIXES if f" {prefix}" in text])


@lru_cache(maxsize=1 << 12)
def _compare_words(
    short: tuple[str, ...], long: tuple[str, ...]
) -> tuple[float, float, float, float, float, float, float, float, float, float, float]:
    """Return the features from `short_similarity` to `has_same_end`."""
    matches: list[tuple[str, str]] = []
    start = 0
    for word in short:
        for index in range(start, len(long)):
            if _compute_word_similarity(word, long[index]):
                matches.append((word, long[index]))
                start = index + 1
                break
    variants = [sorted(pair, key=len) for pair in matches if pair[0] != pair[1]]
    lengths = [len(word) for word, full in variants if is_word_abbreviation(word, full)]
    return (
        compute_monge_elkan_similarity(short, long, _compute_word_similarity),
        compute_monge_elkan_similarity(long, short, _compute_word_similarity),
        compute_monge_elkan_similarity(long, short, _compute_phonetic_similarity),
        len(matches),
        len(short) - len(matches),
        len(long) - len(short),
        len(variants) - len(lengths),
        len(lengths) / len(short),
        min(lengths, default=nan),
        _compute_word_similarity(short[0], long[0]) > 0,
        _compute_word_similarity(short[-1], long[-1]) > 0,
    )


_compute_word_similarity = lru_cache(1 << 14)(compute_abbreviation_similarity)
_compute_phonetic_similarity = lru_cache(1 << 14)(compute_phonetic_similarity)
