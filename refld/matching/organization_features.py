"""Compares an affiliation with the records of a registry of organisations."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from refld.matching.organization_records import (
    STEM_LENGTH,
    OrganizationRecord,
    extract_name_words,
    remove_country_suffix,
)
from refld.matching.pair_model import FloatArray
from refld.matching.similarity import (
    compute_monge_elkan_similarity,
    compute_phonetic_similarity,
    compute_word_similarity,
    is_word_abbreviation,
)
from refld.text.folding import extract_words, fold_text

type WeightFunction = Callable[[str], float]

FEATURE_NAMES = (
    *("name_coverage", "missing_weight", "matched_weight", "part_coverage", "extra_weight"),
    *(
        "phonetic_similarity",
        "is_in_order",
        "is_verbatim",
        "part_count",
        "is_acronym",
        "word_count",
    ),
    *("institution_coverage", "has_city", "has_country", "has_other_country", "address_weight"),
    *(
        "is_education",
        "is_company",
        "is_active",
        "score_margin",
        "name_margin",
        "has_mentioned_parent",
    ),
)
_PART_SEPARATOR_PATTERN = re.compile(r"[,;()\[\]/|]| [-–] ")
_COUNTRY_ALIASES = {
    "usa": "united states",
    "u s a": "united states",
    "uk": "united kingdom",
    "england": "united kingdom",
    "scotland": "united kingdom",
    "korea": "south korea",
    "deutschland": "germany",
    "brasil": "brazil",
    "turkey": "turkiye",
}
_COGNATE_PREFIX_LENGTH = 6  # "universidad" and "university"
_MAX_COGNATE_LENGTH_DIFFERENCE = 3
_COGNATE_SIMILARITY = 0.85
_MAX_GAP = 2  # words of the affiliation between those of a name


class NameAlignment(NamedTuple):
    """The words of an affiliation that one name of a record matches."""

    score: float
    indexes: frozenset[int]
    features: tuple[float, ...]  # the first of `FEATURE_NAMES`


def compute_name_word_similarity(
    printed_word: str, name_word: str, *, is_dotted: bool = False
) -> float:
    """Return the similarity of `printed_word` to `name_word`.

    `printed_word` may be an abbreviation if it is short, or `is_dotted`.
    """
    if printed_word == name_word:
        return 1.0
    if printed_word[0] != name_word[0]:
        return 0.0
    may_be_abbreviated = is_dotted or 2 < len(printed_word) <= STEM_LENGTH
    if may_be_abbreviated and is_word_abbreviation(printed_word, name_word):
        return 0.95 if len(printed_word) > 2 else 0.7
    is_cognate = (
        printed_word[:_COGNATE_PREFIX_LENGTH] == name_word[:_COGNATE_PREFIX_LENGTH]
        and abs(len(printed_word) - len(name_word)) <= _MAX_COGNATE_LENGTH_DIFFERENCE
    )
    return (
        compute_word_similarity(printed_word, name_word) * 0.9 or is_cognate * _COGNATE_SIMILARITY
    )


def split_affiliation_words(text: str) -> tuple[list[str], list[int]]:
    """Return the words of `text`, and for each the index of its comma-separated part."""
    parts = [extract_name_words(part) for part in _PART_SEPARATOR_PATTERN.split(text)]
    return [word for part in parts for word in part], [
        index for index, part in enumerate(parts) for _ in part
    ]


class AffiliationText:
    """The words of `text`, whose `institutions` are known. `get_weight` gives a word's rarity."""

    def __init__(self, text: str, institutions: Sequence[str], get_weight: WeightFunction) -> None:
        self.words, self._part_indexes = split_affiliation_words(text)
        self._get_weight, self._similarities = get_weight, dict[str, list[tuple[float, int]]]()
        self._plain_text = f" {' '.join(extract_words(text))} "
        self._acronyms = {
            fold_text(word) for word in re.findall(r"\w+", text) if not word[1:].islower()
        }
        self._dotted_words = set(re.findall(r"[a-z]+(?=\.)", fold_text(text.rstrip(". "))))
        self._institutions = [extract_name_words(name) for name in institutions]

    def compare_records(
        self, records: Sequence[OrganizationRecord], countries: Sequence[str]
    ) -> tuple[FloatArray, list[frozenset[int]]]:
        """Return a feature row for each of `records`, and the indexes of the words that it matches.

        `countries` are all those that the registry knows.
        """
        named_countries = {
            _COUNTRY_ALIASES.get(name, name)
            for name in (*countries, *_COUNTRY_ALIASES)
            if f" {name} " in self._plain_text
        }
        alignments = list(map(self._align_record, records))
        location_rows = [
            self._compare_location(record, alignment, named_countries)
            for record, alignment in zip(records, alignments, strict=True)
        ]
        scores = [
            alignment.score + 2 * has_city + 2 * has_country - 4 * has_other_country
            for alignment, (has_city, has_country, has_other_country, _) in zip(
                alignments, location_rows, strict=True
            )
        ]
        mentioned_uris = {
            record.uri
            for record, row in zip(records, alignments, strict=True)
            if row.features[0] > 0.9
        }
        rows = []
        for index, (record, alignment) in enumerate(zip(records, alignments, strict=True)):
            rivals = [
                (score, rival)
                for score, rival in zip(scores, alignments, strict=True)
                if rival is not alignment and rival.indexes & alignment.indexes
            ]
            rows.append(
                (
                    *alignment.features,
                    *location_rows[index],
                    *("education" in record.types, "company" in record.types, record.is_active),
                    scores[index] - max([0.0, *(score for score, _ in rivals)]),
                    alignment.score - max([0.0, *(rival.score for _, rival in rivals)]),
                    not mentioned_uris.isdisjoint(record.parent_uris),
                )
            )
        features = np.array(rows, float).reshape(-1, len(FEATURE_NAMES))
        return features, [alignment.indexes for alignment in alignments]

    def _compare_location(
        self, record: OrganizationRecord, alignment: NameAlignment, named_countries: set[str]
    ) -> tuple[bool, bool, bool, float]:
        has_city = any(
            f" {' '.join(extract_words(city))} " in self._plain_text for city in record.cities
        )
        has_country = normalise_country(record.country) in named_countries
        later_words = self.words[max(alignment.indexes, default=0) + 1 :]
        address_weight = sum(self._get_weight(word) for word in later_words if word.isalpha())
        return has_city, has_country, bool(named_countries) and not has_country, address_weight

    def _align_record(self, record: OrganizationRecord) -> NameAlignment:
        is_company = "company" in record.types or "facility" in record.types
        names = [
            (remove_country_suffix(name) if is_company else name, False) for name in record.names
        ]
        names += [(name, True) for name in record.acronyms if fold_text(name) in self._acronyms]
        place_words = set(extract_words(" ".join((*record.cities, record.country))))
        alignments = [self._align_name(*name, place_words) for name in names]
        # A name that a record displays outranks the same name as another's alias.
        alignments[0] = alignments[0]._replace(score=alignments[0].score + 1)
        return max(alignments, key=lambda alignment: alignment.score)

    def _find_similar_words(self, name_word: str) -> list[tuple[float, int]]:
        if name_word not in self._similarities:
            similarities = (
                compute_name_word_similarity(word, name_word, is_dotted=word in self._dotted_words)
                for word in self.words
            )
            self._similarities[name_word] = [
                (value, index) for index, value in enumerate(similarities) if value
            ]
        return self._similarities[name_word]

    def _match_words(self, words: Sequence[str], start: int) -> dict[int, tuple[float, int]]:
        """Return the similarity and index of the best match, from `start` on, for each word."""
        matches: dict[int, tuple[float, int]] = {}
        free_indexes = set(range(start, start + len(words) + _MAX_GAP))
        for position, word in enumerate(words):
            if candidates := [m for m in self._find_similar_words(word) if m[1] in free_indexes]:
                matches[position] = max(candidates, key=lambda match: (match[0], -match[1]))
                free_indexes.remove(matches[position][1])
        return matches

    def _align_name(self, name: str, is_acronym: bool, place_words: set[str]) -> NameAlignment:
        words = extract_name_words(name)
        starts = sorted({index for word in words for _, index in self._find_similar_words(word)})
        alignments = (
            self._build_alignment(
                name, words, self._match_words(words, start), is_acronym, place_words
            )
            for start in starts
        )
        unmatched = NameAlignment(-100.0, frozenset(), (0.0,) * (FEATURE_NAMES.index("has_city")))
        return max(alignments, key=lambda alignment: alignment.score, default=unmatched)

    def _build_alignment(
        self,
        name: str,
        words: Sequence[str],
        matches: Mapping[int, tuple[float, int]],
        is_acronym: bool,
        place_words: set[str],
    ) -> NameAlignment:
        """Return the alignment by `matches`: Monge-Elkan in both directions, weighted by rarity."""
        weights = list(map(self._get_weight, words))
        matched_weight = sum(weights[position] * match[0] for position, match in matches.items())
        missing_weight = sum(weights) - matched_weight
        indexes = [index for _, index in matches.values()]
        parts = {self._part_indexes[index] for index in indexes}
        extra_weight = sum(
            self._get_weight(word)
            for index, word in enumerate(self.words)
            if self._part_indexes[index] in parts
            and index not in indexes
            and word.isalpha()
            and word not in place_words
        )
        matched_words = [self.words[index] for index in indexes]
        part_coverage = matched_weight / (matched_weight + extra_weight)
        is_in_order = indexes == list(range(indexes[0], indexes[0] + len(indexes)))
        is_verbatim = f" {' '.join(extract_words(name))} " in self._plain_text
        institution_coverages = (
            sum(word in matched_words for word in institution) / len(institution)
            for institution in filter(None, self._institutions)
        )
        features = (
            *(matched_weight / sum(weights), missing_weight, matched_weight),
            *(part_coverage, extra_weight),
            compute_monge_elkan_similarity(words, matched_words, compute_phonetic_similarity),
            *(is_in_order, is_verbatim, len(parts), is_acronym, len(words)),
            max(institution_coverages, default=np.nan),
        )
        # Words that are scattered or shuffled may belong to the address or to another name.
        order_factor = 1 if is_in_order else 0.8 / len(parts)
        penalty = 1.5 * missing_weight + 0.2 * extra_weight + 2 * (len(parts) + is_acronym - 1)
        score = matched_weight * order_factor - penalty + is_verbatim
        return NameAlignment(score, frozenset(indexes), features)


def normalise_country(name: str) -> str:
    """Return the country `name` as folded words, without a leading article."""
    return " ".join(extract_words(name)).removeprefix("the ")
