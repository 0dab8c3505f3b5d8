"""Resolves one component of references with `resolve_mentions`.

Mentions are sorted from the most complete. Within a block, each is compared only with the pivots:
a bounded number of earlier mentions that represent the block's works.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from itertools import chain
from math import inf, log

import numpy as np

from refld.matching.match_record import MatchRecord
from refld.matching.resolver import Constraints, resolve_mentions
from refld.matching.scorer import MIN_RANK_MARGIN, MatchResult, compare_records, is_other_version
from refld.matching.work_profiles import (
    WorkProfile,
    has_additional_values,
    has_letter_conflict,
    has_member_conflict,
    merge_profiles,
)
from refld.util.union_find import UnionFind, group_indices

_MAX_WORKS_PER_BLOCK = 8  # a key that more works share, such as "Introduction", is ignored
_MAX_PIVOT_COUNT = 16  # beyond it, only a mention that matches no pivot becomes one

type _Group = tuple[int, ...]


class WorkResolver:
    """`blocks` and the pairs in `must_link` and `cannot_link` are sorted indices of `profiles`."""

    def __init__(
        self,
        profiles: Sequence[WorkProfile],
        blocks: Collection[_Group],
        must_link: Collection[_Group],
        cannot_link: Collection[_Group],
    ) -> None:
        self._profiles, self._blocks, self._cannot_link = profiles, blocks, cannot_link
        partition = UnionFind(len(profiles))
        partition.merge_groups(must_link)
        self._curated = set(chain(*must_link, *cannot_link))
        groups = group_indices(partition.list_roots()) if self._curated else []
        self._must_link = [group for group in groups if group[0] in self._curated]
        self._curated_pivots = {group[0] for group in self._must_link}
        self._results: dict[tuple[MatchRecord, MatchRecord], MatchResult] = {}
        self._matches: dict[tuple[MatchRecord, MatchRecord], bool] = {}

    def resolve_labels(self) -> list[int]:
        """Return, for each mention, the lowest mention in its cluster."""
        pairs = self._find_pairs(self._blocks, self._profiles)
        labels = self._cluster_pairs(pairs)
        if not pairs or not any(labels):
            return labels
        clusters = self._merge_clusters(labels)
        # Mentions that match a pivot, but not its cluster, were not compared with each other.
        blocks = {tuple(sorted({labels[mention] for mention in block})) for block in self._blocks}
        if new_pairs := self._find_pairs(blocks, clusters) - pairs:
            pairs |= new_pairs
            labels = self._cluster_pairs(pairs)
            clusters = self._merge_clusters(labels)
        choices = self._select_clusters(pairs, labels, clusters)
        if choices == [(label,) for label in labels]:
            return labels
        # A mention may now join only those with the same choice of clusters.
        pairs = {(first, second) for first, second in pairs if choices[first] == choices[second]}
        ambiguous = (group for group in group_indices(choices) if len(choices[group[0]]) > 1)
        return self._cluster_pairs(pairs | self._find_pairs(ambiguous, self._profiles))

    def _find_pairs(
        self, blocks: Iterable[Sequence[int]], profiles: Sequence[WorkProfile]
    ) -> set[_Group]:
        """Return the pairs of a pivot and a mention in one of `blocks` whose `profiles` match."""
        pairs: set[_Group] = set()
        for block in blocks:
            pivots: list[int] = []
            work_count = 0
            for mention in block:
                cited = profiles[mention]
                matches = [pivot for pivot in pivots if self._is_match(cited, profiles[pivot])]
                pairs.update((pivot, mention) for pivot in matches)
                if (work_count := work_count + (not matches)) > _MAX_WORKS_PER_BLOCK:
                    break
                may_be_new_work = mention in self._curated_pivots or all(
                    has_additional_values(cited, profiles[pivot]) for pivot in matches
                )
                if may_be_new_work and (not matches or len(pivots) < _MAX_PIVOT_COUNT):
                    pivots.append(mention)
        return pairs

    def _cluster_pairs(self, pairs: set[_Group]) -> list[int]:
        """Return the labels after merging along `pairs`, from the most complete pivot."""
        profiles = self._profiles
        if not (pairs or self._must_link):
            return list(range(len(profiles)))
        cache = {index: (1, profile) for index, profile in enumerate(profiles)}

        def update_profile(members: list[int]) -> WorkProfile:
            # The resolver only appends to a cluster, so the earlier members are already merged.
            member_count, profile = cache[members[0]]
            added = (profiles[member] for member in members[member_count:])
            cache[members[0]] = len(members), reduce(merge_profiles, added, profile)
            return cache[members[0]][1]

        def can_merge(first: list[int], second: list[int]) -> bool:
            candidate, cited = sorted((update_profile(first), update_profile(second)))
            # The representatives must match too, so an incomplete member cannot connect two works.
            own_values = profiles[cited.representative], profiles[candidate.representative]
            return self._have_matching_records(*own_values) and self._is_match(cited, candidate)

        return resolve_mentions(
            len(profiles),
            pairs,
            # Every pair is a match. Equal scores make the resolver merge in index order.
            lambda first, _: np.ones(len(first)),
            1.0,
            Constraints(self._must_link, self._cannot_link, can_merge),
            linkage="single",
            min_near_probability=inf,
        ).labels

    def _merge_clusters(self, labels: list[int]) -> list[WorkProfile]:
        """Return, for each mention, the profile of its cluster in `labels`."""
        clusters = list(self._profiles)
        for mention, label in enumerate(labels):
            if mention != label:
                clusters[label] = merge_profiles(clusters[label], clusters[mention])
        return [clusters[label] for label in labels]

    def _select_clusters(
        self, pairs: set[_Group], labels: list[int], clusters: list[WorkProfile]
    ) -> list[_Group]:
        """Return, for each mention, the labels of the clusters that it matches best."""
        ranks: dict[int, dict[int, float]] = defaultdict(dict)
        for pivot, mention in pairs:
            cited, cluster, label = self._profiles[mention], clusters[pivot], labels[pivot]
            is_member = label == labels[mention]
            if mention not in self._curated and (is_member or self._is_match(cited, cluster)):
                # A large cluster is a more probable match than a small one, which may be a typo.
                rank = self._compare_profiles(cited, self._profiles[pivot]).rank
                rank += log(cluster.size - cited.size * is_member)
                ranks[mention][label] = max(rank, ranks[mention].get(label, -inf))
        choices: list[_Group] = [(label,) for label in labels]
        for mention, ranks_by_label in ranks.items():
            if len(ranks_by_label) > 1:
                min_rank = max(ranks_by_label.values()) - MIN_RANK_MARGIN
                best = (label for label, rank in ranks_by_label.items() if rank >= min_rank)
                choices[mention] = tuple(sorted(best))
        return choices

    def _compare_profiles(self, cited: WorkProfile, candidate: WorkProfile) -> MatchResult:
        records = cited.record, candidate.record
        if records not in self._results:
            self._results[records] = compare_records(*records)
        return self._results[records]

    def _have_matching_records(self, cited: WorkProfile, candidate: WorkProfile) -> bool:
        records = cited.record, candidate.record
        if records not in self._matches:
            # Different titles are slow to compare, and most of those that share a key are no match.
            self._matches[records] = (
                cited.titles[0] == candidate.titles[0] or not is_other_version(*records)
            ) and self._compare_profiles(cited, candidate).is_match
        return self._matches[records]

    def _is_match(self, cited: WorkProfile, candidate: WorkProfile) -> bool:
        return (
            not has_letter_conflict(cited, candidate)
            and self._have_matching_records(cited, candidate)
            and not has_member_conflict(cited, candidate)
        )
