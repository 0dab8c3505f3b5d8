"""Resolves a sequence of merges and separations into consistent clustering constraints."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from refld.util.hashing import compute_record_digest
from refld.util.union_find import UnionFind


class Constraint(NamedTuple):
    """Merges `keys` if `other_keys` is empty, and otherwise separates `keys` from `other_keys`."""

    keys: Sequence[str]
    other_keys: Sequence[str] = ()


class KeyGroups:
    """Disjoint groups of keys that never contain a separated pair."""

    def __init__(self) -> None:
        self._groups: dict[str, list[str]] = {}
        self._separated_keys: dict[str, set[str]] = defaultdict(set)

    def get_root(self, key: str) -> str:
        """Return the key that represents the group of `key`."""
        return self._groups[key][0] if key in self._groups else key

    def list_members(self, key: str) -> list[str]:
        """Return the keys in the group of `key`."""
        return self._groups.get(key, [key])

    def list_separated_roots(self, key: str) -> set[str]:
        """Return the roots of the groups that the group of `key` must stay apart from."""
        members = self.list_members(key)
        return {self.get_root(k) for m in members for k in self._separated_keys.get(m, ())}

    def separate_keys(self, keys: Iterable[str], other_keys: Sequence[str]) -> None:
        """Separate each of `keys` from those of `other_keys` that are in another group."""
        for key in keys:
            for other_key in other_keys:
                if self.get_root(key) != self.get_root(other_key):
                    self._separated_keys[key].add(other_key)
                    self._separated_keys[other_key].add(key)

    def merge_keys(self, keys: Iterable[str]) -> None:
        """Merge the group of each of `keys` into the first earlier one that it may join."""
        targets: list[list[str]] = []
        for key in keys:
            group = self._groups.setdefault(key, [key])
            if any(target is group for target in targets):
                continue
            separated_roots = self.list_separated_roots(key)
            if target := next((t for t in targets if t[0] not in separated_roots), None):
                target.extend(group)
                self._groups.update(dict.fromkeys(group, target))
            else:
                targets.append(group)


def resolve_constraints(constraints: Sequence[Constraint]) -> KeyGroups:
    """Return the groups of `constraints`. The later of two conflicting ones applies."""
    groups = KeyGroups()
    detached_keys: set[str] = set()
    for keys, other_keys in reversed(constraints):
        if other_keys:
            groups.separate_keys(keys, other_keys)
            detached_keys.update(keys)
        else:
            # The rest of a merged group stays together when some of its keys are detached later.
            groups.merge_keys(sorted(keys, key=detached_keys.__contains__))
    return groups


def compute_component_digests(constraints: Sequence[Constraint]) -> dict[str, str]:
    """Map each key to a digest of the `constraints` that are connected to it by shared keys."""
    key_indices: dict[str, int] = {}
    index_lists = [
        [key_indices.setdefault(key, len(key_indices)) for key in (*keys, *other_keys)]
        for keys, other_keys in constraints
    ]
    components = UnionFind(len(key_indices))
    components.merge_groups(index_lists)
    constraints_by_root = defaultdict(list)
    for constraint, indices in zip(constraints, index_lists, strict=True):
        constraints_by_root[components.find_root(indices[0])].append(constraint)
    digests = {root: compute_record_digest(value) for root, value in constraints_by_root.items()}
    return {key: digests[components.find_root(index)] for key, index in key_indices.items()}
