"""What is known of each person, as arrays: a row for each mention, and one for each merge."""

from collections.abc import Collection, Sequence
from itertools import count, pairwise
from math import log, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refld.matching.pair_model import IndexArray
from refld.matching.person_frequencies import compute_word_weight, estimate_namesake_count
from refld.matching.person_names import PersonName
from refld.matching.person_profiles import (
    PersonProfile,
    Spellings,
    extract_title_stems,
    list_team_names,
    merge_spellings,
)
from refld.matching.person_statistics import NameStatistics
from refld.matching.sparse import (
    Entries,
    SparseMatrix,
    encode_values,
    find_run_starts,
    list_term_entries,
    sum_groups,
)
from refld.matching.venue_names import extract_venue_keywords
from refld.records.works import AgentName

_VENUE_STEM_LENGTH = 4  # so that most abbreviations equal their words
_MAX_COAUTHOR_WEIGHT = 5.0


class TermVectors(SparseMatrix):
    """Counts of terms, with the weight of each term and the Euclidean norm of each weighted row."""

    def __init__(self, row_count: int, entries: Entries, weights: Sequence[float]) -> None:
        self.weights, self.norms = np.array(weights, float), np.empty(0)
        super().__init__(row_count, entries)

    def append_rows(self, row_count: int, entries: Entries) -> None:
        super().append_rows(row_count, entries)
        row_positions, terms, counts = self.list_entries(len(self.norms) + np.arange(row_count))
        squares = sum_groups(row_positions, (self.weights[terms] * counts) ** 2, row_count)
        self.norms = np.concatenate([self.norms, np.sqrt(squares)])


class ProfileTable:
    """Row `i` is `profiles[i]`. `merge_rows` appends rows, and no row ever changes.

    `components` has the connected component of each profile, and `exclusions` the groups of
    different people that it is in. `oversized_keys` are as in `NameStatistics`.
    """

    def __init__(
        self,
        profiles: Sequence[PersonProfile],
        components: IndexArray,
        exclusions: Entries,
        oversized_keys: Collection[str],
    ) -> None:
        row_count, works = len(profiles), [profile.work for profile in profiles]
        names, self.spelling_ids = encode_values([profile.name for profile in profiles])
        self.spellings: list[Spellings] = [(name,) for name in names]  # by `spelling_ids`
        self._ids_by_spellings = dict(zip(self.spellings, count()))
        self.identifiers = [profile.identifiers for profile in profiles]
        self.has_identifiers = np.array(list(map(bool, self.identifiers)), bool)
        is_spelled = np.array([bool(name.first_name) for name in names], bool)
        self.has_first_name = is_spelled[self.spelling_ids]
        self.mention_counts = np.ones(row_count, np.intp)
        self.team_size_sums = np.array([len(profile.team) - 1 for profile in profiles], np.intp)
        self.first_years = self.last_years = np.array([work.year or nan for work in works], float)
        self.exclusions = SparseMatrix(row_count, exclusions)

        entries, stems = list_term_entries(
            [work.title or "" for work in works], extract_title_stems
        )
        self.topics = TermVectors(row_count, entries, list(map(compute_word_weight, stems)))
        venues = [extract_venue_keywords(w.container or w.organization or "") for w in works]
        entries, stems = list_term_entries(venues, _list_venue_stems)
        self.venue_words = TermVectors(row_count, entries, [1.0] * len(stems))
        self.venues, self.affiliations, self.self_citations = (
            SparseMatrix(row_count, entries)
            for entries, _ in (
                list_term_entries(venues, lambda keywords: [keywords] if keywords else []),
                list_term_entries([profile.affiliations for profile in profiles], list),
                list_term_entries([profile.self_citations for profile in profiles], list),
            )
        )
        coauthors = self._add_coauthors(profiles, names)
        self.statistics = NameStatistics(
            names, self.spelling_ids, components, coauthors, self.first_name_ids, oversized_keys
        )
        self.name_groups = self.statistics.groups  # of a merge, its parts' largest

    def get_spellings(self, rows: IndexArray) -> list[Spellings]:
        """Return the spellings of each of `rows`."""
        return list(map(self.spellings.__getitem__, self.spelling_ids[rows].tolist()))

    def merge_rows(self, rows: IndexArray, groups: IndexArray) -> IndexArray:
        """Append a row for each group of `rows`. Return the new rows.

        `groups` has the group of each of `rows`. It is sorted, and counts from 0 without gaps.
        """
        starts = find_run_starts(groups)
        for matrix in (
            *(self.coauthors, self.coauthor_first_names, self.topics, self.venue_words),
            *(self.venues, self.affiliations, self.self_citations, self.exclusions),
        ):
            row_positions, columns, values = matrix.list_entries(rows)
            matrix.append_rows(len(starts), Entries(groups[row_positions], columns, values))

        def append_values(values: NDArray[Any], reduction: np.ufunc) -> NDArray[Any]:
            return np.concatenate([values, reduction.reduceat(values[rows], starts)])

        self.mention_counts = append_values(self.mention_counts, np.add)
        self.team_size_sums = append_values(self.team_size_sums, np.add)
        self.first_years = append_values(self.first_years, np.fmin)
        self.last_years = append_values(self.last_years, np.fmax)
        self.has_identifiers = append_values(self.has_identifiers, np.logical_or)
        self.has_first_name = append_values(self.has_first_name, np.logical_or)
        name_groups = self.name_groups[rows]
        order = np.lexsort((-self.statistics.mention_counts[name_groups], groups))
        self.name_groups = np.concatenate([self.name_groups, name_groups[order[starts]]])

        spans = [slice(*bounds) for bounds in pairwise([*starts.tolist(), len(rows)])]
        identifiers = list(map(self.identifiers.__getitem__, rows.tolist()))
        self.identifiers += [frozenset().union(*identifiers[span]) for span in spans]
        spelling_ids = self.spelling_ids[rows].tolist()
        new_ids = [self._merge_spellings(set(spelling_ids[span])) for span in spans]
        self.spelling_ids = np.concatenate([self.spelling_ids, new_ids])
        return np.arange(len(self.identifiers) - len(spans), len(self.identifiers))

    def _merge_spellings(self, spelling_ids: set[int]) -> int:
        if len(spelling_ids) == 1:
            return spelling_ids.pop()
        spellings = merge_spellings(map(self.spellings.__getitem__, spelling_ids))
        if self._ids_by_spellings.setdefault(spellings, len(self.spellings)) == len(self.spellings):
            self.spellings.append(spellings)
        return self._ids_by_spellings[spellings]

    def _add_coauthors(
        self, profiles: Sequence[PersonProfile], names: Sequence[PersonName]
    ) -> Entries:
        """Set the co-authors' work counts, first names and weights, by key. Return the counts."""
        # The members of a team share one tuple, which is slow to hash.
        teams = {id(profile.team): profile.team for profile in profiles}
        (row_positions, members, ones), team_names = list_term_entries(
            [id(profile.team) for profile in profiles], lambda key: _list_distinct_names(teams[key])
        )
        all_names = [*names, *team_names]
        keys, key_ids = encode_values([name.key for name in all_names])
        self.coauthor_weights = np.array(list(map(_compute_coauthor_weight, keys)), float)
        # The id 0 means that there is no first name.
        self.first_names, ids = encode_values(["", *[name.first_name for name in all_names]])
        self.first_name_ids = dict(zip(self.first_names, count()))
        columns, first_names = key_ids[len(names) + members], ids[1 + len(names) + members]
        is_coauthor = columns != key_ids[self.spelling_ids[row_positions]]
        coauthors = Entries(row_positions[is_coauthor], columns[is_coauthor], ones[is_coauthor])
        self.coauthors = SparseMatrix(len(profiles), coauthors)
        is_spelled = is_coauthor & (first_names > 0)
        entries = Entries(row_positions[is_spelled], columns[is_spelled], first_names[is_spelled])
        self.coauthor_first_names = SparseMatrix(len(profiles), entries, keeps_first=True)
        return coauthors


def _list_distinct_names(team: Sequence[AgentName]) -> list[PersonName]:
    """Return one name for each key in `team`. A later name replaces an earlier one."""
    return list({name.key: name for name in list_team_names(team)}.values())


def _list_venue_stems(keywords: Sequence[str]) -> list[str]:
    return list({word[:_VENUE_STEM_LENGTH]: None for word in keywords})


def _compute_coauthor_weight(key: str) -> float:
    """Return a weight that grows with the rarity of the name `key`."""
    return max(0.2, min(_MAX_COAUTHOR_WEIGHT, 4.5 - log(1 + 2 * estimate_namesake_count(key))))
