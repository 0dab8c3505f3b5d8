"""The pairs of clusters that a round of person resolution compares."""

import numpy as np

from refld.matching.pair_model import IndexArray
from refld.matching.person_table import ProfileTable
from refld.matching.sparse import (
    encode_pairs,
    find_run_starts,
    list_distinct_pairs,
    pair_neighbours,
    remove_duplicate_pairs,
)

NAME_NEIGHBOUR_COUNT = 20  # a block with more clusters is large
_EVIDENCE_NEIGHBOUR_COUNT = 4

type Pairs = tuple[IndexArray, IndexArray]


class Blocks:
    """The distinct pairs of a block in `ids` and a cluster in `members`, sorted.

    A block of one cluster is dropped.
    """

    def __init__(self, ids: IndexArray, members: IndexArray) -> None:
        ids, members = remove_duplicate_pairs(ids, members)
        sizes = np.bincount(ids)[ids]
        self.ids, self.members = ids[sizes > 1], members[sizes > 1]
        self._is_large = sizes[sizes > 1] > NAME_NEIGHBOUR_COUNT

    def list_pairs(self, table: ProfileTable, rows: IndexArray, compares_names: bool) -> Pairs:
        """Return the distinct pairs of clusters to compare. `rows` has each one's row in `table`.

        Without `compares_names`, a pair must share more than a block. The number of pairs is linear
        in a block's size.
        """
        selection = self._is_large if compares_names else slice(None)
        ids, members = self.ids[selection], self.members[selection]
        pairs = _pair_by_evidence(table, rows, ids, members) if len(ids) else [(ids, ids)]
        if compares_names:
            pairs += self._pair_by_name(table, rows)
        return list_distinct_pairs(*np.concatenate(pairs, axis=1))

    def _pair_by_name(self, table: ProfileTable, rows: IndexArray) -> list[Pairs]:
        """Pair all in a block; in a large one, near given names, and the largest with all."""
        members, pairs = self.members.copy(), []
        positions = self._is_large.nonzero()[0]
        for block_positions in np.split(positions, find_run_starts(self.ids[positions]))[1:]:
            block = self.members[block_positions]
            given_names = [names[0].given for names in table.get_spellings(rows[block])]
            members[block_positions] = block[sorted(range(len(block)), key=given_names.__getitem__)]
            by_size = block[np.argsort(-table.mention_counts[rows[block]], kind="stable")]
            largest_members = by_size[:_EVIDENCE_NEIGHBOUR_COUNT]
            pairs.append((largest_members.repeat(len(block)), np.tile(block, len(largest_members))))
        return [*pairs, pair_neighbours(self.ids, members, NAME_NEIGHBOUR_COUNT)]


def _pair_by_evidence(
    table: ProfileTable, rows: IndexArray, block_ids: IndexArray, members: IndexArray
) -> list[Pairs]:
    """Pair the `members` of a block that share a co-author, an affiliation or a citing author."""
    pairs = []
    for matrix in table.coauthors, table.affiliations, table.self_citations:
        row_positions, columns, _ = matrix.list_entries(rows[members])
        codes = encode_pairs(block_ids[row_positions], columns)
        order = codes.argsort(kind="stable")
        pairs.append(
            pair_neighbours(codes[order], members[row_positions[order]], _EVIDENCE_NEIGHBOUR_COUNT)
        )
    return pairs
