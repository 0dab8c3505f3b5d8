"""Trains `models/venues.json` and builds the venue gazetteers.

Usage: python -m training.matching.venues DATA
"""

import gzip
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from random import Random
from zlib import crc32

import numpy as np
from msgspec.structs import replace

import refld
from refld.matching.pair_model import PairModel
from refld.matching.venue_parsing import VenueName, parse_event_title, parse_journal_title
from refld.matching.venue_scorer import (
    VenueFeatures,
    build_name_keys,
    compute_features,
    find_contradiction,
    find_group_contradiction,
)
from training.matching.fitting import (
    calibrate_model,
    compute_calibration_error,
    fit_boosted_trees,
    write_model,
)
from training.matching.venue_gazetteers import list_series, read_table, write_journals, write_series

type Example = tuple[str, VenueName]  # the id of a venue, and one of its names

_MAX_BLOCK_PAIR_COUNT = 60
# A dataset cites few of all journals, so it has far fewer confusable pairs than the whole list.
_LISTED_JOURNAL_SHARE = 0.3
_MONOTONIC_SIGNS = {
    **dict.fromkeys(("short_similarity", "long_similarity", "phonetic_similarity"), 1),
    **dict.fromkeys(("matched_count", "has_same_acronym", "has_same_start", "has_same_end"), 1),
    **dict.fromkeys(("replaced_count", "added_count", "misspelt_count", "has_other_sponsor"), -1),
    **dict.fromkeys(("lacks_leading_journal", "differs_in_international", "differs_in_joint"), -1),
}


def iter_cited_names(data: Path) -> Iterator[Example]:
    """Yield the containers that refld parses from the labelled references."""
    for path in sorted((data / "venues/train").glob("*.jsonl")):
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        references = refld.parse([row["text"] for row in rows])
        for row, reference in zip(rows, references, strict=True):
            if title := reference.work.container:
                is_journal = reference.work.type == "article"
                name = parse_journal_title(title) if is_journal else parse_event_title(title).name
                yield row["venue"], name


def iter_dblp_names(records: Path) -> Iterator[Example]:
    """Yield the titles of dblp's main conferences, with and without their acronyms."""
    with gzip.open(records / "dblp.jsonl.gz", "rt", encoding="utf-8") as stream:
        items = map(json.loads, stream)
        titles = {(item["id"].split("/")[1], item.get("container-title", "")) for item in items}
    for key, title in sorted(titles):
        name = parse_event_title(title).name
        # dblp files a workshop under its host.
        if "conference" in name.markers:
            yield key, name
            yield key, replace(name, acronyms=())


def iter_series_names(records: Path, rng: Random) -> Iterator[Example]:
    """Yield each listed series, and the ways in which a reference may change its name."""
    listed_series = list_series(records)
    for series in listed_series:
        key, name = series.name.identity, replace(series.name, identity="")
        yield key, name
        for _ in range(3):
            markers = tuple(marker for marker in name.markers if rng.random() < 0.85)
            acronyms = name.acronyms if rng.random() < 0.4 else ()
            yield key, VenueName("event", _vary_words(name.words, rng), acronyms, markers)
        # A series keeps its acronym when it is renamed, and its name when its acronym changes.
        if len(name.words) > 2 and rng.random() < 0.5:
            words = list(name.words)
            words[rng.randrange(len(words))] = rng.choice(rng.choice(listed_series).name.words)
            yield key, replace(name, words=tuple(words[: rng.randint(3, len(words))]))
        if rng.random() < 0.1:
            yield key, replace(name, acronyms=(f"w{name.acronyms[0]}",))


def iter_journal_names(records: Path, rng: Random) -> Iterator[Example]:
    """Yield the titles and abbreviations of a sample of the listed journals."""
    for key, title, abbreviation, *_ in read_table(records / "journal-issns.tsv.gz"):
        if abbreviation and rng.random() < _LISTED_JOURNAL_SHARE:
            name = parse_journal_title(title.split(" : ")[0])
            yield key, name
            yield key, parse_journal_title(abbreviation)
            if len(name.words) > 1 and rng.random() < 0.03:
                yield key, replace(name, words=(*name.words, "journal"))
            if name.words and rng.random() < 0.1:
                yield key, replace(name, words=_vary_words(name.words, rng))


def _vary_words(words: tuple[str, ...], rng: Random) -> tuple[str, ...]:
    choice, index = rng.random(), rng.randrange(len(words))
    before, word, after = words[:index], words[index], words[index + 1 :]
    if choice < 0.2:
        return tuple(each[: rng.randint(3, 6)] if len(each) > 6 else each for each in words)
    if choice < 0.3 and len(words) > 3:
        return before + after
    if choice < 0.45 and len(word) > 6:
        position = rng.randrange(3, len(word))
        return (*before, word[:position] + word[position + 1 :], *after)
    return words


def iter_pairs(examples: list[Example], rng: Random) -> Iterator[tuple[Example, Example]]:
    """Yield the pairs that blocking would compare and that no contradiction decides."""
    blocks = defaultdict(list)
    for example in sorted(set(examples)):
        name = example[1]
        for key in (*build_name_keys(name), *name.acronyms) if name.words else ():
            blocks[key].append(example)
    pairs = set()
    for block in blocks.values():
        candidates = list(combinations(block, 2))
        pairs.update(rng.sample(candidates, min(len(candidates), _MAX_BLOCK_PAIR_COUNT)))
    for first, second in sorted(pairs):
        # Only an ISSN distinguishes two journals with one name.
        is_homonym = (
            first[0] != second[0]
            and first[1].category == "journal"
            and first[1].words == second[1].words
        )
        if not (
            is_homonym
            or find_contradiction(first[1], second[1])
            or find_group_contradiction([first[1]], [second[1]])
        ):
            yield first, second


def main(data: Path) -> None:
    records, rng = data / "records", Random(0)
    write_journals(records)
    write_series(records)
    # Each source has its own ids, so a pair is never formed across two of them.
    sources = (
        iter_cited_names(data),
        iter_dblp_names(records),
        iter_series_names(records, rng),
        iter_journal_names(records, rng),
    )
    pairs = [pair for source in sources for pair in iter_pairs(list(source), rng)]
    features = np.array([compute_features(first[1], second[1]) for first, second in pairs], float)
    labels = np.array([first[0] == second[0] for first, second in pairs], float)
    folds = np.array([crc32(first[0].encode()) % 6 for first, _ in pairs])
    parameters = fit_boosted_trees(
        features[folds > 1],
        labels[folds > 1],
        VenueFeatures._fields,
        monotonic_signs=_MONOTONIC_SIGNS,
        tree_count=60,
        learning_rate=0.15,
    )
    parameters = calibrate_model(parameters, features[folds == 1], labels[folds == 1])
    write_model(parameters, "venues")
    probabilities = PairModel(parameters).compute_probabilities(features[folds == 0])
    error = compute_calibration_error(probabilities, labels[folds == 0])
    print(f"{len(pairs)} pairs, {labels.mean():.0%} matches, calibration error {error:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
