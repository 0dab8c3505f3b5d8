"""Counts names and title words in the records, for `refld.matching.person_frequencies`."""

import gzip
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from msgspec import json

from refld.matching.person_frequencies import FILE_NAME, Frequencies
from refld.matching.person_names import normalise_person_name
from refld.matching.person_profiles import extract_title_stems
from training.matching.people_data import iter_record_works
from training.sources import RECORD_FILES

_MIN_COUNT = 3


def write_frequencies(data_directory: Path) -> None:
    """Write the gazetteer. A person counts once, however many works they have."""
    works = [work for name in RECORD_FILES for work in iter_record_works(data_directory, name)]
    names = {normalise_person_name(author) for work in works for author in work.authors}
    spelled_keys = {name.key for name in names if name and name.first_name}
    people = {
        (name.key, name.first_name)
        for name in names
        if name and name.given and (name.first_name or name.key not in spelled_keys)
    }
    initials = Counter(key[0] for key, _ in people)
    frequencies = Frequencies(
        _count_values(key[2:] for key, _ in people),
        _count_values(first_name for _, first_name in people if first_name),
        _count_values(key for key, _ in people),
        {initial: round(count / len(people), 4) for initial, count in initials.items()},
        _count_values(stem for work in works for stem in extract_title_stems(work.title or "")),
        len(works),
    )
    content = gzip.compress(json.encode(frequencies, order="sorted"), mtime=0)
    (Path(__file__).parents[2] / "gazetteers" / FILE_NAME).write_bytes(content)


def _count_values(values: Iterable[str]) -> dict[str, int]:
    return {value: count for value, count in Counter(values).items() if count >= _MIN_COUNT}
