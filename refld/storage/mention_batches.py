"""The records of a `MentionTable`, and their grouping into batches of connected components."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from msgspec import Struct

from refld.util.blocking_keys import KeyType, get_key_type
from refld.util.union_find import UnionFind


class NewMention[Value](Struct, frozen=True, gc=False):
    """A mention to add, with its blocking `keys`."""

    id: int
    value: Value
    keys: Sequence[int]
    claims: Mapping[str, int]  # earlier URI paths, with the weight of the vote for each


class Assignment(Struct, frozen=True, gc=False, order=True):
    """The URI path of the entity that a mention belongs to."""

    claim: str  # what the mention votes for next time; empty if it has no vote
    weight: int
    path: str | None  # None until the mention is resolved


class MentionBatch(NamedTuple):
    """Whole connected components."""

    ids: list[int]
    blocks: list[list[int]]  # the ids that share a key of type CANDIDATE or WEAK
    assignments: dict[int, list[Assignment]]

    def count_claims(self, clusters: Iterable[Iterable[int]]) -> list[dict[str, int]]:
        """Return the total weight of each claimed path, for each of `clusters` of mention ids."""
        if not self.assignments:
            return [{} for _ in clusters]
        totals: list[dict[str, int]] = []
        for mention_ids in clusters:
            weights: dict[str, int] = {}
            totals.append(weights)
            for mention_id in mention_ids:
                for row in self.assignments.get(mention_id, ()):
                    if row.claim:
                        weights[row.claim] = weights.get(row.claim, 0) + row.weight
        return totals

    def select_claims(self, prefix: str) -> MentionBatch:
        """Return the batch with only the claims to paths that start with `prefix`."""
        assignments = {
            mention_id: selected_rows
            for mention_id, rows in self.assignments.items()
            if (selected_rows := [row for row in rows if row.claim.startswith(prefix)])
        }
        return self._replace(assignments=assignments)

    def index_blocks(self, mention_ids: Sequence[int]) -> list[list[int]]:
        """Return `blocks` as indices into `mention_ids`, which holds every id that is in one."""
        indices = {mention_id: index for index, mention_id in enumerate(mention_ids)}
        return [sorted(map(indices.__getitem__, block)) for block in self.blocks]


def group_by_key(mentions: Iterable[NewMention[Any]]) -> dict[int, list[int]]:
    """Return the sorted ids of those of `mentions` that have each key, if there are several."""
    first_ids: dict[int, int] = {}
    blocks: dict[int, set[int]] = defaultdict(set)
    for mention in mentions:
        mention_id = mention.id
        for key in mention.keys:
            if (first_id := first_ids.setdefault(key, mention_id)) != mention_id:
                blocks[key].update((first_id, mention_id))
    return {key: sorted(ids) for key, ids in blocks.items()}


def list_compared_blocks(blocks: Mapping[int, list[int]]) -> list[list[int]]:
    """Return the ids in each of `blocks` whose key is of type CANDIDATE or WEAK, by key."""
    return [ids for key, ids in sorted(blocks.items()) if get_key_type(key) < KeyType.CONNECTION]


def split_components(
    ids: list[int],
    blocks: Mapping[int, list[int]],
    claim_groups: Sequence[list[int]],
    batch_size: int,
) -> Iterator[tuple[list[int], list[list[int]]]]:
    """Yield about `batch_size` of `ids` at a time, as whole components with their blocks."""
    compared = list_compared_blocks(blocks)
    if len(ids) <= 2 * batch_size:
        yield ids, compared
        return
    indices = {mention_id: index for index, mention_id in enumerate(ids)}
    components = UnionFind(len(ids))
    groups = chain(blocks.values(), claim_groups)
    components.merge_groups([indices[mention_id] for mention_id in group] for group in groups)
    roots = components.list_roots()
    ids_by_root, blocks_by_root = defaultdict(list), defaultdict(list)
    for mention_id, root in zip(ids, roots, strict=True):
        ids_by_root[root].append(mention_id)
    for block in compared:
        blocks_by_root[roots[indices[block[0]]]].append(block)
    batch_ids: list[int] = []
    batch_blocks: list[list[int]] = []
    for root, component in ids_by_root.items():
        batch_ids += component
        batch_blocks += blocks_by_root[root]
        if len(batch_ids) >= batch_size:
            yield sorted(batch_ids), batch_blocks
            batch_ids, batch_blocks = [], []
    if batch_ids:
        yield sorted(batch_ids), batch_blocks
