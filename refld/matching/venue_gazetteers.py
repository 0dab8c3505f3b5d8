"""Looks up journals and conference series in the lists that ship with refld."""

from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from operator import mul
from typing import NamedTuple

import numpy as np
from msgspec import json
from numpy.typing import NDArray

from refld.matching.venue_names import extract_name_words
from refld.matching.venue_parsing import VenueName
from refld.matching.venue_scorer import (
    build_name_keys,
    find_group_contradiction,
    score_name_pairs,
)
from refld.text.gazetteers import read_conference_series
from refld.util.blocking_keys import hash_bytes

_MIN_PROBABILITY = 0.7
_MIN_MARGIN = 0.05  # over the next series
_HASH_SHIFT = 15  # 48 bits remain


class ListedSeries(NamedTuple):
    name: VenueName
    title: str
    acronym: str


def hash_journal_name(title: str) -> int:
    """Return the key of `title`, or of an ISSN, in `journals.npz`."""
    return hash_bytes(" ".join(extract_name_words(title)).encode()) >> _HASH_SHIFT


@lru_cache(maxsize=1 << 12)
def find_journal_issn(title: str) -> str | None:
    """Return the ISSN of the only listed journal with the name, abbreviation or ISSN `title`."""
    keys, numbers = _load_journals()
    index = int(keys.searchsorted(key := hash_journal_name(title)))
    if index == len(keys) or keys[index] != key:
        return None
    digits = f"{numbers[index]:07}"
    check = -sum(map(mul, map(int, digits), range(8, 1, -1), strict=True)) % 11
    return f"{digits[:4]}-{digits[4:]}{'0123456789X'[check]}"


def list_series_with_acronym(acronym: str) -> list[ListedSeries]:
    """Return the listed series whose folded acronym is `acronym`."""
    return _load_series_index().get(acronym, [])


@lru_cache(maxsize=1 << 12)
def find_series(name: VenueName) -> ListedSeries | None:
    """Return the listed series that `name`, which has words, matches clearly best."""
    index = _load_series_index()
    keys = (*build_name_keys(name), *name.acronyms)
    candidates = list(dict.fromkeys(series for key in keys for series in index.get(key, ())))
    candidates = [each for each in candidates if not find_group_contradiction([name], [each.name])]
    scores = score_name_pairs((name, series.name) for series in candidates).tolist()
    ranking = sorted(zip(scores, candidates, strict=True), reverse=True)
    if not ranking or ranking[0][0] < _MIN_PROBABILITY:
        return None
    best_score, best = ranking[0]
    rivals = [
        series
        for score, series in ranking
        if score > best_score - _MIN_MARGIN
        and (series.name.identity == best.name.identity or not _is_exact(name, best.name))
    ]
    if exact_matches := [series for series in rivals if _is_exact(name, series.name)]:
        rivals = exact_matches
    return rivals[0] if len({series.name.identity for series in rivals}) == 1 else None


def _is_exact(name: VenueName, listed: VenueName) -> bool:
    differences = set(name.markers).symmetric_difference(listed.markers)
    return name.words == listed.words and differences.isdisjoint(("international", "joint"))


@cache
def _load_journals() -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    with (files("refld.gazetteers") / "journals.npz").open("rb") as stream, np.load(stream) as data:
        return data["key_differences"].cumsum(), data["numbers"]


@cache
def _load_series_index() -> dict[str, list[ListedSeries]]:
    """Return the series by acronym and by blocking key."""
    index = defaultdict(list)
    for series in json.decode(read_conference_series(), type=list[ListedSeries]):
        for key in (*series.name.acronyms, *build_name_keys(series.name)):
            index[key].append(series)
    return dict(index)
