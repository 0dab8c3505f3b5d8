"""The flow that resolves mentions into entities: block, score, cluster.

Mentions are the indices from 0 to `mention_count` - 1. The caller sorts them by content, and ties
are broken by index, so the result does not depend on input order. Mentions that no block or
constraint connects do not affect each other.
"""

from collections.abc import Callable, Iterable, Sequence
from heapq import heapify, heappop, heappush
from typing import Literal, NamedTuple

import numpy as np

from refld.matching.pair_model import FloatArray, IndexArray
from refld.matching.sparse import list_distinct_pairs, list_group_entries, pair_neighbours

VETO = -1.0  # the score of a pair that must never be in one cluster
MAX_NEIGHBOUR_COUNT = 50

type PairScorer = Callable[[IndexArray, IndexArray], FloatArray]
"""Returns the probability, or `VETO`, of each pair of a first and a second mention."""
type Linkage = Literal["average", "scored-average", "single"]
"""The score of two clusters: the mean over all pairs, in which an unscored pair counts as 0; the
mean over the scored pairs; or the maximum."""


class Constraints(NamedTuple):
    """`cannot_link` overrides `must_link`, which overrides scores, vetoes and `can_merge`."""

    must_link: Iterable[Sequence[int]] = ()  # groups that are one entity, by falling priority
    cannot_link: Iterable[Sequence[int]] = ()  # groups whose members are all different entities
    # A veto on two clusters. A list of members only grows at its end, so a summary can be cached.
    can_merge: Callable[[list[int], list[int]], bool] | None = None


class ScoredPair(NamedTuple):
    probability: float
    first: int
    second: int


class Resolution(NamedTuple):
    labels: list[int]  # for each mention, the lowest index in its cluster
    # The scored pairs of clusters, by label, that are apart only because of the threshold.
    near_matches: list[ScoredPair]


def resolve_mentions(
    mention_count: int,
    blocks: Iterable[Sequence[int]],
    score_pairs: PairScorer,
    threshold: float,
    constraints: Constraints | None = None,
    *,
    linkage: Linkage = "average",
    max_neighbour_count: int = MAX_NEIGHBOUR_COUNT,
    min_near_probability: float = 1.0,
) -> Resolution:
    """Score the pairs in `blocks`, then merge the best two clusters while they reach `threshold`.

    `near_matches` has the remaining pairs of clusters that reach `min_near_probability`.
    """
    first, second = list_candidate_pairs(blocks, max_neighbour_count)
    clustering = Clustering(mention_count, constraints or Constraints(), linkage)
    if len(first):
        clustering.add_scores(first, second, score_pairs(first, second))
    clustering.merge_clusters(threshold)
    return Resolution(clustering.list_labels(), clustering.list_pairs(min_near_probability))


def list_candidate_pairs(
    blocks: Iterable[Sequence[int]], max_neighbour_count: int = MAX_NEIGHBOUR_COUNT
) -> tuple[IndexArray, IndexArray]:
    """Return the lower and the higher index of each distinct pair that shares one of `blocks`.

    A mention is paired with at most `max_neighbour_count` that follow it in the block, so the
    number of pairs is linear in the block's size. Sort a block so that similar mentions are near.
    """
    groups, members, _ = list_group_entries(list(blocks))
    return list_distinct_pairs(*pair_neighbours(groups, members, max_neighbour_count))


class Clustering:
    """Agglomerative clustering of a sparse graph. A cluster is identified by one of its members."""

    def __init__(
        self,
        mention_count: int,
        constraints: Constraints,
        linkage: Linkage,
        sizes: Sequence[int] | None = None,
    ) -> None:
        self._mention_sizes = sizes or [1] * mention_count
        self._cluster_sizes = list(self._mention_sizes)
        self._linkage, self._can_merge = linkage, constraints.can_merge
        self._roots = list(range(mention_count))
        self._members = {index: [index] for index in range(mention_count)}
        # The sum (for single linkage, the maximum) and the count of the scores between clusters.
        self._edges: list[dict[int, tuple[float, int]]] = [{} for _ in range(mention_count)]
        self._exclusions: dict[int, set[int]] = {}  # the `cannot_link` groups of each cluster
        for group_index, group in enumerate(constraints.cannot_link):
            for index in group:
                self._exclusions.setdefault(index, set()).add(group_index)
        for group in constraints.must_link:
            for index in group[1:]:
                first, second = self._roots[group[0]], self._roots[index]
                if first != second and not self._is_excluded(first, second):
                    self._merge_pair(first, second)

    def add_scores(self, first: IndexArray, second: IndexArray, scores: FloatArray) -> None:
        """Add the `scores` of the pairs of mentions in `first` and `second`."""
        roots, values = self._roots, np.where(scores == VETO, -np.inf, scores).tolist()
        sizes = self._mention_sizes
        for one, other, score in zip(first.tolist(), second.tolist(), values, strict=True):
            if roots[one] != roots[other]:
                count = 1 if self._linkage == "single" else sizes[one] * sizes[other]
                self._add_edge(roots[one], roots[other], (score * count, count))

    def merge_clusters(self, threshold: float) -> None:
        """Merge the pair of clusters with the highest score until none reaches `threshold`."""
        heap = [
            (-score, first, second)
            for first in self._members
            for second in self._edges[first]
            if first < second and (score := self._compute_score(first, second)) >= threshold
        ]
        heapify(heap)
        while heap:
            negated_score, first, second = heappop(heap)
            if second not in self._edges[first]:
                continue
            if (score := self._compute_score(first, second)) != -negated_score:
                if score >= threshold:
                    heappush(heap, (-score, first, second))
            elif self._is_allowed(first, second):
                root, changed_neighbours = self._merge_pair(first, second)
                for other in changed_neighbours:
                    if (score := self._compute_score(root, other)) >= threshold:
                        heappush(heap, (-score, min(root, other), max(root, other)))

    def list_labels(self) -> list[int]:
        """Return, for each mention, the lowest index in its cluster."""
        labels = {root: min(members) for root, members in self._members.items()}
        return [labels[root] for root in self._roots]

    def list_pairs(self, min_score: float) -> list[ScoredPair]:
        """Return the pairs of clusters, by label, that reach `min_score` and may be merged."""
        labels = self.list_labels()
        return sorted(
            ScoredPair(score, labels[first], labels[second])
            for first in self._members
            for second in self._edges[first]
            if labels[first] < labels[second]
            and (score := self._compute_score(first, second)) >= min_score
            and self._is_allowed(first, second)
        )

    def _compute_score(self, first: int, second: int) -> float:
        total, count = self._edges[first][second]
        if self._linkage == "average":
            return total / (self._cluster_sizes[first] * self._cluster_sizes[second])
        return total if self._linkage == "single" else total / count

    def _is_excluded(self, first: int, second: int) -> bool:
        groups = self._exclusions.get(first)
        return groups is not None and not groups.isdisjoint(self._exclusions.get(second, ()))

    def _is_allowed(self, first: int, second: int) -> bool:
        return not self._is_excluded(first, second) and (
            self._can_merge is None or self._can_merge(self._members[first], self._members[second])
        )

    def _add_edge(self, first: int, second: int, edge: tuple[float, int]) -> None:
        if old := self._edges[first].get(second):
            total = old[0] + edge[0]
            if self._linkage == "single" and total >= 0:
                total = max(old[0], edge[0])
            edge = total, old[1] + edge[1]
        self._edges[first][second] = self._edges[second][first] = edge

    def _merge_pair(self, first: int, second: int) -> tuple[int, list[int]]:
        """Merge the smaller cluster into the larger. Return the root and the changed neighbours."""
        if len(self._members[first]) < len(self._members[second]):
            first, second = second, first
        for index in self._members[second]:
            self._roots[index] = first
        self._members[first] += self._members.pop(second)
        self._cluster_sizes[first] += self._cluster_sizes[second]
        if groups := self._exclusions.pop(second, None):
            self._exclusions.setdefault(first, set()).update(groups)
        edges, self._edges[second] = self._edges[second], {}
        for other, edge in edges.items():
            del self._edges[other][second]
            if other != first:
                self._add_edge(first, other, edge)
        return first, [other for other in edges if other != first]
