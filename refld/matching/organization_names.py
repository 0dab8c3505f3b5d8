"""Clusters the names of organisations: publishers, corporate authors and authors' institutions."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from refld.matching.organization_features import compute_name_word_similarity
from refld.matching.organization_records import build_whole_name_term, extract_name_words
from refld.matching.pair_model import FloatArray, IndexArray, Reason, load_pair_model
from refld.matching.resolver import VETO, Constraints, Resolution, resolve_mentions
from refld.matching.similarity import compute_monge_elkan_similarity, compute_phonetic_similarity
from refld.text.folding import fold_text, fold_to_alphanumeric
from refld.text.gazetteers import load_gazetteer

FEATURE_NAMES = ("word_similarity", "phonetic_similarity", "is_reordered", "is_respelled")
MIN_MERGE_PROBABILITY = 0.85
MIN_DUPLICATE_PROBABILITY = 0.3
_DESCRIBERS = {
    "word_similarity": lambda value: f"the words are {value:.0%} alike",
    "is_reordered": lambda value: "the words are in another order" if value else None,
    "is_respelled": lambda value: "a distinctive word is spelled differently" if value else None,
}


def build_letter_key(name: str) -> str:
    """Return the folded letters and digits of `name`, or `name` itself if it has none."""
    return fold_to_alphanumeric(name) or name


def build_name_keys(name: str) -> list[str]:
    """Return the blocking keys of `name`: its letters, and the stems of its words in any order."""
    return [build_letter_key(name), build_whole_name_term(extract_name_words(name))]


def extract_name_features(first: str, second: str) -> tuple[float, float, bool, bool] | None:
    """Return the features of the names `first` and `second`, or None if a word has no partner."""
    first_words, second_words = extract_name_words(first), extract_name_words(second)
    dotted_words = set(re.findall(r"[a-z]+(?=\.)", fold_text(f"{first} {second}")))

    def compare_words(*words: str) -> float:
        short, long = sorted(words, key=len)
        similarity = compute_name_word_similarity(short, long, is_dotted=short in dotted_words)
        is_type_word = not load_gazetteer("organisations").isdisjoint(words)  # in any language
        return 1.0 if similarity and (short in dotted_words or is_type_word) else similarity

    pairs = (first_words, second_words), (second_words, first_words)
    if not first_words or not all(
        any(compare_words(word, other) for other in others)
        for words, others in pairs
        for word in words
    ):
        return None
    similarity = min(compute_monge_elkan_similarity(*pair, compare_words) for pair in pairs)
    return (
        similarity,
        min(compute_monge_elkan_similarity(*pair, compute_phonetic_similarity) for pair in pairs),
        not all(map(compare_words, first_words, second_words, strict=False)),
        similarity < 1,
    )


def list_name_reasons(first: str, second: str) -> list[Reason]:
    """Return the reasons for and against `first` and `second` being one organisation."""
    features = extract_name_features(first, second)
    model = load_pair_model("organization-names", FEATURE_NAMES)
    return model.list_reasons(np.array(features, float), _DESCRIBERS) if features else []


def resolve_organizations(names: Sequence[str], uris: Sequence[str | None]) -> Resolution:
    """Cluster the organisations with `names` and registry `uris`, in the order given.

    Equal URIs are one organisation and different ones never are. A name without a URI stays apart
    from the linked ones if it could be several of them.
    """
    indexes_by_key, indexes_by_uri = defaultdict(list), defaultdict(list)
    for index, (name, uri) in enumerate(zip(names, uris, strict=True)):
        indexes_by_uri[uri].append(index)
        for key in build_name_keys(name):
            indexes_by_key[key].append(index)
    blocks = []
    for indexes in indexes_by_key.values():
        is_ambiguous = len({uris[index] for index in indexes} - {None}) > 1
        blocks.append([index for index in indexes if not (is_ambiguous and uris[index])])
    linked_groups = [indexes for uri, indexes in indexes_by_uri.items() if uri]

    def can_merge(*clusters: list[int]) -> bool:
        return len({uris[index] for cluster in clusters for index in cluster} - {None}) < 2

    return resolve_mentions(
        len(names),
        blocks,
        partial(_score_pairs, names),
        MIN_MERGE_PROBABILITY,
        Constraints(must_link=linked_groups, can_merge=can_merge),
        linkage="scored-average",
        min_near_probability=MIN_DUPLICATE_PROBABILITY,
    )


def _score_pairs(names: Sequence[str], first: IndexArray, second: IndexArray) -> FloatArray:
    scores, rows = np.full(len(first), VETO), {}
    for index, pair in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
        first_name, second_name = (names[each] for each in pair)
        if build_letter_key(first_name) == build_letter_key(second_name):
            scores[index] = 1
        elif features := extract_name_features(first_name, second_name):
            rows[index] = features
    if rows:
        model = load_pair_model("organization-names", FEATURE_NAMES)
        scores[list(rows)] = model.compute_probabilities(np.array(list(rows.values()), float))
    return scores
