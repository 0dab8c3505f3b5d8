"""How common names and title words are. The counts are shipped, never taken from the input."""

from functools import cache, lru_cache
from math import log

from msgspec import Struct, json

from refld.matching.person_names import PersonName
from refld.text.gazetteers import read_compressed_gazetteer

FILE_NAME = "person-frequencies.json.gz"
MIN_COMMON_NAMESAKE_COUNT = 3
_SMOOTHING_COUNT = 20  # people; the weight of all family names in the share of an initial


class Frequencies(Struct, frozen=True):
    """Counts of distinct full names, and of titles. Rare entries are omitted."""

    families: dict[str, int]
    first_names: dict[str, int]
    keys: dict[str, int]  # by `PersonName.key`
    initial_shares: dict[str, float]
    title_words: dict[str, int]
    title_count: int


@cache
def load_frequencies() -> Frequencies:
    return json.decode(read_compressed_gazetteer(FILE_NAME), type=Frequencies)


def get_family_count(name: PersonName) -> int:
    """Return the number of people in the gazetteer who have the family name of `name`."""
    return load_frequencies().families.get("".join(name.family), 1)


def get_first_name_count(name: PersonName) -> int:
    """Return the number of people in the gazetteer who have the first name of `name`."""
    return load_frequencies().first_names.get(name.first_name, 1)


@lru_cache(maxsize=1 << 14)
def estimate_namesake_count(key: str) -> float:
    """Return the expected number of people in the gazetteer whose `PersonName.key` is `key`."""
    frequencies = load_frequencies()
    initial, _, family = key.partition(" ")
    family_count = frequencies.families.get(family, 1)
    prior = frequencies.initial_shares.get(key[0], 0.01 if initial else 1.0)
    count = frequencies.keys.get(key, 0) + _SMOOTHING_COUNT * prior
    return family_count * count / (family_count + _SMOOTHING_COUNT)


def is_common_name(name: PersonName) -> bool:
    """Return whether many people have the initial and the family name of `name`."""
    return estimate_namesake_count(name.key) >= MIN_COMMON_NAMESAKE_COUNT


@lru_cache(maxsize=1 << 14)
def compute_word_weight(stem: str) -> float:
    """Return the inverse document frequency of the title word `stem`."""
    frequencies = load_frequencies()
    return log(frequencies.title_count / frequencies.title_words.get(stem, 2))
