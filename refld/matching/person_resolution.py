"""Clusters person profiles in rounds, so that the evidence of merged mentions accumulates."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product, repeat
from math import nan
from typing import NamedTuple

import numpy as np

from refld.matching.pair_model import FloatArray, IndexArray, PairModel
from refld.matching.person_candidates import NAME_NEIGHBOUR_COUNT, Blocks
from refld.matching.person_features import PersonFeatures, compute_features
from refld.matching.person_names import compare_person_names
from refld.matching.person_profiles import (
    Identifiers,
    PersonProfile,
    are_spellings_compatible,
    has_identifier_conflict,
)
from refld.matching.person_scorer import compute_match_probabilities, load_person_model
from refld.matching.person_table import ProfileTable
from refld.matching.resolver import VETO, Clustering, Constraints
from refld.matching.sparse import (
    Entries,
    encode_pairs,
    label_components,
    list_group_entries,
    pair_neighbours,
)
from refld.util.union_find import group_duplicate_indices, group_indices

# Above one half, because a false merge does more harm than a missed one.
MIN_MATCH_PROBABILITY = 0.65
# A merge that extends an ORCID or an external URI to more works publishes a link.
MIN_LINK_PROBABILITY = 0.95
MIN_DUPLICATE_PROBABILITY = 0.3
# The threshold of each round, and whether it compares clusters that share only the name.
ROUNDS = (
    (MIN_LINK_PROBABILITY, False),
    (0.9, False),
    (MIN_LINK_PROBABILITY, True),
    (0.8, True),
    *[(MIN_MATCH_PROBABILITY, True)] * 3,
    (MIN_LINK_PROBABILITY, True),
)
_MIN_RIVAL_PROBABILITY = 0.5
_PAIR_BATCH_SIZE = 4_096  # bounds the memory for features

type _Identity = tuple[int, Identifiers]  # with an index into `ProfileTable.spellings`
type PairObserver = Callable[[list[int], list[int], PersonFeatures], None]


class NearMatch(NamedTuple):
    """The mentions of two clusters that may be one person."""

    first: list[int]
    second: list[int]
    probability: float
    features: PersonFeatures


class _ScoredPairs(NamedTuple):
    first: IndexArray
    second: IndexArray
    scores: FloatArray


class PersonClusterer:
    """Clusters `profiles`, one for each mention, which are sorted by content.

    `blocks` hold the indices to compare, and each of `cannot_link` those of different people.
    `oversized_keys` are the name keys that have too many mentions to be a block. Training passes
    its own `model`, and collects the compared pairs with `observe`.
    """

    def __init__(
        self,
        profiles: Sequence[PersonProfile],
        blocks: Sequence[Sequence[int]],
        cannot_link: Sequence[Sequence[int]],
        oversized_keys: Collection[str] = (),
        model: PairModel | None = None,
        observe: PairObserver | None = None,
    ) -> None:
        self._cannot_link, self._model, self._observe = cannot_link, model, observe
        self._blocks = Blocks(*list_group_entries(blocks)[:2])
        edges = pair_neighbours(self._blocks.ids, self._blocks.members, 1)
        groups, members, ones = list_group_entries(cannot_link)
        self._table = ProfileTable(
            profiles,
            label_components(len(profiles), *edges),
            Entries(members, groups, ones),
            oversized_keys,
        )
        # Clusters are numbered in the order of their first mentions.
        self._labels = np.arange(len(profiles))  # the cluster of each mention
        self._rows = np.arange(len(profiles))  # the row of each cluster in `_table`
        self._scores: dict[int, float] = {}  # by pair of rows
        self._pairs: dict[bool, _ScoredPairs] = {}  # of `_list_pairs`, until the next merge

    def cluster_profiles(self, must_link: Sequence[Sequence[int]] = ()) -> list[list[int]]:
        """Return the mentions of each person, in the order of their first mentions."""
        if must_link:
            constraints = Constraints(must_link, self._cannot_link)
            labels = Clustering(len(self._rows), constraints, "average").list_labels()
            self._merge_clusters(np.array(labels))
        for threshold, compares_names in ROUNDS:
            self._merge_clusters(self._label_clusters(self._list_pairs(compares_names), threshold))
        return self._list_members()

    def iter_near_matches(self) -> Iterator[NearMatch]:
        """Yield the pairs of clusters that reach `MIN_DUPLICATE_PROBABILITY` and may be merged."""
        first, second, scores = self._list_pairs(True)
        pairs = np.array([first, second])
        is_excluded = self._table.exclusions.count_shared_columns(*self._rows[pairs]) > 0
        if (is_near := (scores >= MIN_DUPLICATE_PROBABILITY) & ~is_excluded).any():
            pairs, members = pairs[:, is_near], self._list_members()
            _, features = compute_features(self._table, *self._rows[pairs])
            for (cluster, other_cluster), score, row in zip(
                pairs.T.tolist(), scores[is_near].tolist(), features.tolist(), strict=True
            ):
                yield NearMatch(
                    members[cluster], members[other_cluster], score, PersonFeatures(*row)
                )

    def _list_members(self) -> list[list[int]]:
        return group_indices(self._labels.tolist())

    def _list_pairs(self, compares_names: bool) -> _ScoredPairs:
        if compares_names not in self._pairs:
            first, second = self._blocks.list_pairs(self._table, self._rows, compares_names)
            pairs = _ScoredPairs(first, second, self._score_pairs(first, second))
            self._discount_rivals(pairs)
            self._pairs[compares_names] = pairs
        return self._pairs[compares_names]

    def _score_pairs(self, first: IndexArray, second: IndexArray) -> FloatArray:
        rows, other_rows = self._rows[first], self._rows[second]
        codes = encode_pairs(rows, other_rows)
        scores = np.fromiter(map(self._scores.get, codes.tolist(), repeat(nan)), float, len(codes))
        new_indices = np.isnan(scores).nonzero()[0]
        scores[new_indices] = VETO
        for start in range(0, len(new_indices), _PAIR_BATCH_SIZE):
            batch = new_indices[start : start + _PAIR_BATCH_SIZE]
            allowed, features = compute_features(self._table, rows[batch], other_rows[batch])
            model, batch = self._model or load_person_model(), batch[allowed]
            scores[batch] = compute_match_probabilities(model, features)
            if self._observe:
                members = self._list_members()
                for index, row in zip(batch, features.tolist(), strict=True):
                    pair = members[first[index]], members[second[index]]
                    self._observe(*pair, PersonFeatures(*row))
        self._scores.update(
            zip(codes[new_indices].tolist(), scores[new_indices].tolist(), strict=True)
        )
        return scores

    def _discount_rivals(self, pairs: _ScoredPairs) -> None:
        """Lower the scores of a "J. Roe" who may be Jane or John, and is at most one of them."""
        indices = (pairs.scores > _MIN_RIVAL_PROBABILITY).nonzero()[0]
        sides = np.array([pairs.first[indices], pairs.second[indices]])
        is_spelled = self._table.has_first_name[self._rows[sides]]
        is_mixed = is_spelled[0] != is_spelled[1]
        indices, sides, is_spelled = indices[is_mixed], sides[:, is_mixed], is_spelled[0, is_mixed]
        spelled, abbreviated = np.where(is_spelled, sides, sides[::-1])
        candidates = defaultdict(list)
        for cluster, score, names, index in zip(
            abbreviated.tolist(),
            pairs.scores[indices].tolist(),
            self._table.get_spellings(self._rows[spelled]),
            indices.tolist(),
            strict=True,
        ):
            candidates[cluster].append((score / (1 - score), names[0], index))
        for options in candidates.values():
            options.sort(reverse=True)
            for odds, name, index in options:
                for rival_odds, other, _ in options[:NAME_NEIGHBOUR_COUNT]:
                    if name != other and not compare_person_names(name, other):
                        pairs.scores[index] = odds / (1 + odds + rival_odds)
                        break

    def _label_clusters(self, pairs: _ScoredPairs, threshold: float) -> IndexArray:
        """Return, for each cluster, the first cluster that it merges with at `threshold`."""
        first, second, scores = pairs
        labels, table = np.arange(len(self._rows)), self._table
        is_match = scores >= threshold
        if threshold < MIN_LINK_PROBABILITY:
            is_linked = table.has_identifiers[self._rows]
            is_match &= ~(is_linked[first] | is_linked[second])
        if not is_match.any():
            return labels
        # A mean reaches `threshold` only if a score does, so merges stay within these components.
        components = label_components(len(labels), first[is_match], second[is_match])
        is_inner = components[first] == components[second]
        clusters = (np.bincount(components)[components] > 1).nonzero()[0]
        rows = self._rows[clusters]
        row_positions, groups, _ = table.exclusions.list_entries(rows)
        keys = encode_pairs(components[clusters[row_positions]], groups) + 1
        cannot_link = [
            row_positions[each].tolist() for each in group_duplicate_indices(keys.tolist())
        ]
        clustering = Clustering(
            len(clusters),
            Constraints((), cannot_link, self._build_merge_check(rows)),
            "average",
            table.mention_counts[rows].tolist(),
        )
        first, second = clusters.searchsorted([first[is_inner], second[is_inner]])
        clustering.add_scores(first, second, scores[is_inner])
        clustering.merge_clusters(threshold)
        labels[clusters] = clusters[clustering.list_labels()]
        return labels

    def _build_merge_check(self, rows: IndexArray) -> Callable[[list[int], list[int]], bool]:
        """Return a test for conflicts between `rows` that share no block, and were not scored."""
        table = self._table
        identifiers = map(table.identifiers.__getitem__, rows.tolist())
        identities = list(zip(table.spelling_ids[rows].tolist(), identifiers, strict=True))
        summaries: dict[int, tuple[int, set[_Identity]]] = {}

        def update_summary(members: list[int]) -> set[_Identity]:
            """Return the distinct `identities` of `members`, reading only those that are new."""
            member_count, summary = summaries.get(members[0]) or (0, set())
            summary.update(map(identities.__getitem__, members[member_count:]))
            summaries[members[0]] = len(members), summary
            return summary

        def can_merge(first: list[int], second: list[int]) -> bool:
            if len(first) == len(second) == 1:
                return True
            for identity, other_identity in product(update_summary(first), update_summary(second)):
                if identity != other_identity and _have_conflict(table, identity, other_identity):
                    return False
            return True

        return can_merge

    def _merge_clusters(self, labels: IndexArray) -> None:
        """Merge the clusters with equal `labels`. A label is the first cluster that has it."""
        is_first = labels == np.arange(len(labels))
        if is_first.all():
            return
        # `parts` are the clusters that are merged, and `groups` numbers their merges from 0.
        new_indices = (is_first.cumsum() - 1)[labels]
        is_merged = np.bincount(new_indices) > 1
        parts = is_merged[new_indices].nonzero()[0]
        parts = parts[new_indices[parts].argsort(kind="stable")]
        groups = (is_merged.cumsum() - 1)[new_indices[parts]]
        merged_rows = self._table.merge_rows(self._rows[parts], groups)
        self._rows = self._rows[is_first]
        self._rows[is_merged] = merged_rows
        self._labels = new_indices[self._labels]
        self._blocks = Blocks(self._blocks.ids, new_indices[self._blocks.members])
        self._pairs.clear()


def _have_conflict(table: ProfileTable, first: _Identity, second: _Identity) -> bool:
    """Return whether the identifiers or the spellings of `first` and `second` contradict."""
    (first_id, first_identifiers), (second_id, second_identifiers) = first, second
    return has_identifier_conflict(
        first_identifiers, second_identifiers
    ) or not are_spellings_compatible(table.spellings[first_id], table.spellings[second_id])
