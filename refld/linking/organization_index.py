"""The organisations in the index of a dump, and the linking of affiliations to them."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from math import log
from threading import Lock
from zlib import crc32

from msgspec import msgpack

from refld.linking.postings import MAX_DOCUMENT_FREQUENCY, PostingWriter, fetch_postings
from refld.matching.organization_features import (
    FEATURE_NAMES,
    AffiliationText,
    normalise_country,
    split_affiliation_words,
)
from refld.matching.organization_records import (
    OrganizationRecord,
    build_name_terms,
    build_organization_terms,
    build_whole_name_term,
    extract_name_words,
)
from refld.matching.pair_model import FloatArray, load_pair_model

SCHEMA = """
    CREATE TABLE organizations (id INTEGER PRIMARY KEY, country TEXT, record BLOB);
    CREATE TABLE common_words (word TEXT PRIMARY KEY, record_count INTEGER) WITHOUT ROWID
"""
MIN_LINK_PROBABILITY = 0.75
_FIRST_ID = 1 << 31  # lower ids in the postings are those of publications
_MAX_CANDIDATE_COUNT = 15  # of each search
_MAX_NAME_WORD_COUNT = 6
_MIN_COMMON_RECORD_COUNT = 3
_RECORD_COUNT_SCALE = 100_000  # a word's weight must not depend on the size of the dump


def _hash_terms(terms: Iterable[str]) -> set[int]:
    return {crc32(term.encode(), 1) for term in terms}


class OrganizationWriter:
    """Adds organisations to the index in `database`."""

    def __init__(self, database: sqlite3.Connection, postings: PostingWriter) -> None:
        self._database, self._postings = database, postings
        self._word_counts: Counter[str] = Counter()
        self.record_count = 0

    def add_record(self, record: OrganizationRecord) -> None:
        """Store and index `record`."""
        record_id, terms = _FIRST_ID + self.record_count, set(build_organization_terms(record))
        self.record_count += 1
        self._postings.add_terms(record_id, _hash_terms(terms))
        self._word_counts.update(filter(str.isalpha, terms))
        row = record_id, record.country, msgpack.encode(record)
        self._database.execute("INSERT INTO organizations VALUES (?, ?, ?)", row)

    def write_word_counts(self) -> None:
        """Store the number of records that have each common word."""
        rows = (row for row in self._word_counts.items() if row[1] >= _MIN_COMMON_RECORD_COUNT)
        self._database.executemany("INSERT INTO common_words VALUES (?, ?)", rows)


class OrganizationIndex:
    """Links affiliations to the organisations that `OrganizationWriter` stored in `database`."""

    def __init__(self, database: sqlite3.Connection, term_shift: int) -> None:
        self._database, self._term_shift, self._lock = database, term_shift, Lock()
        self._decode_record = msgpack.Decoder(OrganizationRecord).decode
        self._get_word_weight = lru_cache(maxsize=1 << 16)(self._fetch_word_weight)

    def link_affiliation(
        self, text: str, institutions: Sequence[str]
    ) -> list[tuple[OrganizationRecord, set[str]]]:
        """Return each record that `text` surely names, with the words of `text` that name it.

        `institutions` are the names that were found in `text`.
        """
        records, features, index_sets = self.compare_candidates(text, institutions)
        probabilities = load_pair_model("affiliations", FEATURE_NAMES).compute_probabilities(
            features
        )
        words = split_affiliation_words(text)[0]
        return [
            (record, {words[index] for index in index_sets[records.index(record)]})
            for record in select_records(records, probabilities, index_sets)
        ]

    def compare_candidates(
        self, text: str, institutions: Sequence[str]
    ) -> tuple[list[OrganizationRecord], FloatArray, list[frozenset[int]]]:
        """Return the candidates for `text`, their features, and the words that each matches."""
        with self._lock:
            affiliation = AffiliationText(text, institutions, self._get_word_weight)
            records = self._search_records(affiliation.words, institutions)
            return records, *affiliation.compare_records(records, self._countries)

    @cached_property
    def _countries(self) -> list[str]:
        rows = self._database.execute(
            "SELECT DISTINCT country FROM organizations WHERE country != ''"
        )
        return [normalise_country(country) for (country,) in rows]

    def _fetch_word_weight(self, word: str) -> float:
        query = "SELECT record_count FROM common_words WHERE word = ?"
        (record_count,) = self._database.execute(query, (word,)).fetchone() or (1,)
        return max(log(_RECORD_COUNT_SCALE / (record_count + 5)), 1.0)

    def _search_records(
        self, words: Sequence[str], institutions: Sequence[str]
    ) -> list[OrganizationRecord]:
        """Return the best records for all of `words`, and for each of `institutions`."""
        city_scores = self._score_records(f"@{word}" for word in words)
        record_ids: set[int] = set()
        for name_words in (words, *map(extract_name_words, institutions)):
            scores = self._score_records(build_name_terms(name_words))
            record_ids.update(_select_best_ids(scores, city_scores))
        whole_name_terms = (
            build_whole_name_term(words[start:end])
            for start in range(len(words))
            for end in range(start + 1, min(start + _MAX_NAME_WORD_COUNT, len(words)) + 1)
        )
        scores = self._score_records(whole_name_terms)
        record_ids.update(_select_best_ids(scores, city_scores))
        query = "SELECT record FROM organizations WHERE id IN (SELECT value FROM json_each(?))"
        rows = self._database.execute(query, (str(sorted(record_ids)),))
        return sorted((self._decode_record(value) for (value,) in rows), key=lambda r: r.uri)

    def _score_records(self, terms: Iterable[str]) -> defaultdict[int, float]:
        scores: defaultdict[int, float] = defaultdict(float)
        for record_ids in fetch_postings(self._database, self._term_shift, [_hash_terms(terms)])[0]:
            weight = log(10 * MAX_DOCUMENT_FREQUENCY / len(record_ids))
            for record_id in record_ids.tolist():
                scores[record_id] += weight
        return scores


def _select_best_ids(scores: dict[int, float], city_scores: defaultdict[int, float]) -> list[int]:
    ranking = sorted(scores, key=lambda key: (-scores[key] - city_scores[key] / 2, key))
    return ranking[:_MAX_CANDIDATE_COUNT]


def select_records(
    records: Sequence[OrganizationRecord],
    probabilities: FloatArray,
    index_sets: Sequence[frozenset[int]],
    min_probability: float = MIN_LINK_PROBABILITY,
) -> list[OrganizationRecord]:
    """Return the likeliest `records` whose words, at `index_sets`, do not overlap."""
    selected: list[int] = []
    for index in (-probabilities).argsort(kind="stable").tolist():
        is_new = all(index_sets[index].isdisjoint(index_sets[other]) for other in selected)
        if probabilities[index] >= min_probability and is_new and index_sets[index]:
            selected.append(index)
    return [records[index] for index in sorted(selected, key=lambda index: min(index_sets[index]))]
