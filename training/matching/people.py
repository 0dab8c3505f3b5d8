"""Rebuilds the model of people and its gazetteer: `python -m training.matching.people DATA`.

The model scores clusters, and the clusters depend on the model. Each pass therefore clusters the
training collections with the previous model, and fits the next on the pairs that were compared.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from refld.matching.pair_model import PairModel, PairModelParameters
from refld.matching.person_blocking import MAX_NAME_BLOCK_SIZE, build_person_keys, hash_name_key
from refld.matching.person_features import PersonFeatures
from refld.matching.person_names import normalise_person_name
from refld.matching.person_profiles import PersonProfile, list_team_names
from refld.matching.person_resolution import PersonClusterer
from refld.matching.person_scorer import FIXED_WEIGHTS, MODEL_NAME
from refld.util.blocking_keys import KeyType, get_key_type
from refld.util.union_find import UnionFind, group_duplicate_indices
from training.matching.fitting import fit_boosted_trees, write_model
from training.matching.people_data import (
    LabelledWork,
    abbreviate_names,
    compare_labels,
    iter_record_works,
    label_by_full_name,
    read_labelled_works,
    sample_community,
)
from training.matching.person_gazetteer import write_frequencies

FEATURE_NAMES = PersonFeatures._fields
POSITIVE_FEATURES = """
    family_similarity given_similarity same_middle_count coauthor_count coauthor_weight
    coauthor_share coauthor_weight_per_pair coauthor_weight_per_work
    topic_similarity topic_weight venue_similarity same_venue block_share
"""
NEGATIVE_FEATURES = """
    extra_middle_count family_frequency namesake_frequency first_name_frequency full_name_frequency
    coauthor_conflict_count year_gap block_team_count rival_name_count rival_name_share
    rival_initials_count
"""
MONOTONIC_SIGNS = dict.fromkeys(POSITIVE_FEATURES.split(), 1) | dict.fromkeys(
    NEGATIVE_FEATURES.split(), -1
)
# The number of works in each community that is drawn from the records.
SAMPLE_SIZES = {"dblp": (500, 1500, 3000, 5000), "glottolog": (1000, 4000), "iridia": (1400,)}
# Training merges more readily than refld does, so that the model sees large clusters of namesakes.
EXPLORATION_BIAS = 1.5


class Collection(NamedTuple):
    """The mentions of the components that have a label."""

    profiles: list[PersonProfile]
    labels: list[str | None]
    blocks: list[list[int]]
    teams: list[list[int]]
    oversized_keys: frozenset[str]


def build_collection(works: list[LabelledWork]) -> Collection:
    """Block the authors of `works`, as the mention table does."""
    mentions = [
        (name, work, label, work_index)
        for work_index, (work, people) in enumerate(works)
        for author, label in zip(work.authors, people, strict=True)
        if (name := normalise_person_name(author))
    ]
    blocks = defaultdict(list)
    for index, (name, work, _, _) in enumerate(mentions):
        for key in build_person_keys(name, list_team_names(work.authors)):
            blocks[key].append(index)
    for key, block in list(blocks.items()):
        if len(block) > MAX_NAME_BLOCK_SIZE and get_key_type(key) == KeyType.WEAK:
            del blocks[key]
    components = UnionFind(len(mentions))
    components.merge_groups(blocks.values())
    roots = components.list_roots()
    label_counts = Counter(root for root, each in zip(roots, mentions, strict=True) if each[2])
    kept = [index for index, root in enumerate(roots) if label_counts[root] > 1]
    indices = {old_index: index for index, old_index in enumerate(kept)}
    names, cited, labels, work_indices = zip(*(mentions[index] for index in kept), strict=True)
    return Collection(
        [PersonProfile(name, work, work.authors) for name, work in zip(names, cited, strict=True)],
        list(labels),
        [[indices[i] for i in each] for each in blocks.values() if each[0] in indices and each[1:]],
        list(group_duplicate_indices(index + 1 for index in work_indices)),
        frozenset(name.key for name in names if hash_name_key(name) not in blocks),
    )


def iter_collections(data_directory: Path) -> Iterator[list[LabelledWork]]:
    """Yield the labelled sets, smaller samples of them, and communities from the records."""
    random = Random(0)
    for path in sorted((data_directory / "people" / "train").glob("*.jsonl")):
        works = read_labelled_works(path)
        yield works
        yield abbreviate_names(random.sample(works, len(works) // 2), 1.0, random)
        yield random.sample(works, len(works) // 4)
    for name, sizes in SAMPLE_SIZES.items():
        works = [label_by_full_name(work) for work in iter_record_works(data_directory, name)]
        for size in sizes:
            for share in (0.67, 0.95):
                yield abbreviate_names(sample_community(works, size, random), share, random)


def collect_pairs(collection: Collection, model: PairModel) -> list[tuple[float, ...]]:
    """Return the features, share of matching mentions and weight of each compared pair."""
    rows = []

    def add_pair(first: list[int], second: list[int], features: PersonFeatures) -> None:
        ones, others = (
            Counter(filter(None, map(collection.labels.__getitem__, side)))
            for side in (first, second)
        )
        counts: Counter[bool | None] = Counter()
        for one, count in ones.items():
            for other, other_count in others.items():
                counts[compare_labels(one, other)] += count * other_count
        if total := counts[True] + counts[False]:
            # The number of pairs is quadratic in a block's size, and its importance is not.
            weight = (features.min_mention_count / min(features.block_team_count, 25)) ** 0.5
            rows.append((*features, counts[True] / total, weight))

    profiles, _, blocks, teams, oversized_keys = collection
    PersonClusterer(profiles, blocks, teams, oversized_keys, model, add_pair).cluster_profiles()
    return rows


def fit_pairs(rows: np.ndarray) -> PairModelParameters:
    """Fit on `rows` of `collect_pairs`. A partly matching pair is a weighted example of both."""
    shares, weights = rows[:, -2], rows[:, -1]
    weights = np.concatenate([weights * shares, weights * (1 - shares)])
    is_used = weights > 0
    return fit_boosted_trees(
        np.tile(rows[:, :-2], (2, 1))[is_used],
        np.repeat([1.0, 0.0], len(rows))[is_used],
        FEATURE_NAMES,
        sample_weights=weights[is_used],
        monotonic_signs=MONOTONIC_SIGNS,
        tree_count=120,
        learning_rate=0.12,
    )


def train_model(collections: list[Collection]) -> PairModelParameters:
    """Return the model of the second pass. The first pass clusters by co-authors alone."""
    weights = tuple(float(name == "coauthor_weight") for name in FEATURE_NAMES)
    parameters = PairModelParameters(FEATURE_NAMES, -2.0, weights)
    for sample in (collections[1::3], collections):
        model = PairModel(replace(parameters, bias=parameters.bias + EXPLORATION_BIAS))
        parameters = fit_pairs(
            np.concatenate([np.array(collect_pairs(each, model)) for each in sample])
        )
    weights = tuple(FIXED_WEIGHTS.get(name, 0.0) for name in FEATURE_NAMES)
    return replace(parameters, weights=weights)


def main() -> None:
    data_directory = Path(sys.argv[1])
    write_frequencies(data_directory)
    collections = [build_collection(works) for works in iter_collections(data_directory)]
    write_model(train_model(collections), MODEL_NAME)


if __name__ == "__main__":
    main()
