"""How ambiguous each `PersonName.key` is among the mentions of a connected component."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from refld.matching.pair_model import IndexArray
from refld.matching.person_names import PersonName
from refld.matching.sparse import (
    Entries,
    SparseMatrix,
    encode_pairs,
    encode_values,
    label_components,
    pair_neighbours,
)

# The statistics of a name with so many mentions that they are not all in one component.
_OVERSIZED_MENTION_COUNT = 500
_OVERSIZED_TEAM_COUNT = 250
_OVERSIZED_FIRST_NAME_COUNT = 20
_OVERSIZED_VARIANT_COUNT = 10


class NameStatistics:
    """Each array has a value for each group: the mentions of one name key in one component.

    Mention `i` has the name `names[name_ids[i]]`, the component `components[i]`, and the group
    `groups[i]`. The groups of `oversized_keys` have fixed values.
    """

    def __init__(
        self,
        names: Sequence[PersonName],
        name_ids: IndexArray,
        components: IndexArray,
        coauthors: Entries,
        first_name_ids: Mapping[str, int],
        oversized_keys: Collection[str],
    ) -> None:
        key_ids = encode_values([name.key for name in names])[1][name_ids]
        _, first_mentions, groups = np.unique(
            encode_pairs(components, key_ids), return_index=True, return_inverse=True
        )
        is_oversized = np.array([name.key in oversized_keys for name in names], bool)[name_ids]

        def count_values(values: Sequence[int]) -> SparseMatrix:
            """Return, by group, how many mentions have each of the non-zero `values` of `names`."""
            columns = np.array(values, np.intp)[name_ids]
            mentions = (columns * ~is_oversized).nonzero()[0]
            entries = Entries(groups[mentions], columns[mentions], np.ones_like(mentions))
            return SparseMatrix(len(first_mentions), entries)

        def replace_oversized(values: IndexArray, fixed_value: int) -> IndexArray:
            return np.where(is_oversized[first_mentions], fixed_value, values)

        first_names = [first_name_ids[name.first_name] for name in names]
        middle_initials = [ord(name.given[1][0]) if name.given[1:] else 0 for name in names]
        self.groups = groups
        self.mention_counts = replace_oversized(np.bincount(groups), _OVERSIZED_MENTION_COUNT)
        self.team_counts = replace_oversized(_count_teams(groups, coauthors), _OVERSIZED_TEAM_COUNT)
        self.first_name_counts = count_values(first_names)
        self.distinct_first_name_counts = replace_oversized(
            self.first_name_counts.sizes, _OVERSIZED_FIRST_NAME_COUNT
        )
        is_spelled = np.array(first_names, bool)[name_ids]
        self.spelled_counts = np.bincount(groups[is_spelled], minlength=len(first_mentions))
        self.variant_counts = replace_oversized(
            count_values(middle_initials).sizes, _OVERSIZED_VARIANT_COUNT
        )


def _count_teams(groups: IndexArray, coauthors: Entries) -> IndexArray:
    """Return, for each group, the number of sets of its mentions that co-authors connect."""
    codes = encode_pairs(groups[coauthors.row_positions], coauthors.columns)
    order = codes.argsort()
    edges = pair_neighbours(codes[order], coauthors.row_positions[order], 1)
    is_root = label_components(len(groups), *edges) == np.arange(len(groups))
    return np.bincount(groups[is_root])
