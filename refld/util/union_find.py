"""Disjoint sets, and grouping of indices by key."""

from collections.abc import Hashable, Iterable, Iterator, Sequence


class UnionFind:
    """Disjoint sets of the integers from 0 to `size` - 1."""

    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def find_root(self, element: int) -> int:
        """Return the root of the set that contains `element`."""
        parents = self._parents
        while (parent := parents[element]) != element:
            parents[element] = parents[parent]
            element = parents[parent]
        return element

    def merge_sets(self, first: int, second: int) -> None:
        """Merge the sets of `first` and `second`. The root of `first` becomes the root of both."""
        self._parents[self.find_root(second)] = self.find_root(first)

    def merge_groups(self, groups: Iterable[Sequence[int]]) -> None:
        """Merge the sets of the elements of each of `groups`."""
        for group in groups:
            for element in group[1:]:
                self.merge_sets(group[0], element)

    def list_roots(self) -> list[int]:
        """Return the root of each element."""
        return [
            element if element == parent else self.find_root(element)
            for element, parent in enumerate(self._parents)
        ]


def group_duplicate_indices(keys: Iterable[Hashable]) -> Iterator[list[int]]:
    """Yield the indices of each of `keys` that occurs more than once. Falsy keys are skipped."""
    first_indices: dict[Hashable, int] = {}
    groups: dict[int, list[int]] = {}
    for index, key in enumerate(keys):
        if key and (first_index := first_indices.setdefault(key, index)) != index:
            groups.setdefault(first_index, [first_index]).append(index)
    return iter(groups.values())


def group_indices(labels: Iterable[Hashable]) -> list[list[int]]:
    """Return the indices of each distinct one of `labels`, in the order of first occurrence."""
    indices_by_label: dict[Hashable, list[int]] = {}
    for index, label in enumerate(labels):
        indices_by_label.setdefault(label, []).append(index)
    return list(indices_by_label.values())
