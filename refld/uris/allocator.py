"""Assigns URI paths: an earlier one by the strongest claim, or a new one from content."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress

from refld.storage.mention_batches import MentionBatch
from refld.uris.registry import UriRegistry
from refld.util.hashing import compute_digest


class UriAllocator:
    """Assigns and retires paths, and records that in `registry`."""

    def __init__(self, registry: UriRegistry) -> None:
        self._successors, self._deprecated = registry.successors, registry.deprecated

    def assign_claimed_paths(
        self, claims: Sequence[Mapping[str, int]]
    ) -> tuple[list[str | None], list[str]]:
        """Give each claimed path to the entity with the greatest weight in `claims`.

        An entity that wins several paths keeps one, and the others redirect to it. Returns the
        path of each entity, or None if it wins none, and the paths whose redirect is new.
        """
        winners: dict[str, int] = {}
        for index, weights in compress(enumerate(claims), claims):
            for path, weight in weights.items():
                if path not in winners or weight > claims[winners[path]][path]:
                    winners[path] = index
        old_successors = self._successors.get_many(winners)
        paths: list[str | None] = [None] * len(claims)
        for path in sorted(
            winners, key=lambda path: (path in old_successors, -claims[winners[path]][path], path)
        ):
            paths[winners[path]] = paths[winners[path]] or path
        redirects = {
            path: successor
            for path, index in winners.items()
            if (successor := paths[index]) and successor not in (path, old_successors.get(path))
        }
        self._successors.put_many(redirects.items())
        self._deprecated.delete_many(redirects)
        self.activate_paths(filter(None, paths))
        return paths, list(redirects)

    def allocate_paths(
        self,
        prefix: str,
        paths: Sequence[str | None],
        build_seed: Callable[[int], str],
        select_used: Callable[[list[str]], set[str]],
        is_reserved: Callable[[int, str], bool] | None = None,
    ) -> list[str]:
        """Return `paths` with a new path, made from `build_seed(index)`, in place of each None.

        `select_used` returns those of its paths that mean something else, now or earlier. If
        `is_reserved` is given, it decides for each of those whether entity `index` may not have it.
        """
        seeds = {index: build_seed(index) for index, path in enumerate(paths) if path is None}
        candidates = {index: prefix + compute_digest(seed) for index, seed in seeds.items()}
        used_paths = select_used(list(candidates.values()))
        taken_paths = {*paths, *self._successors.get_many(candidates.values())}
        collision_counts: Counter[str] = Counter()
        for index, path in candidates.items():
            seed = seeds[index]
            while path in taken_paths or (
                path in used_paths and (not is_reserved or is_reserved(index, path))
            ):
                collision_counts[seed] += 1
                path = prefix + compute_digest(f"{seed} {collision_counts[seed]}")
                used_paths |= select_used([path])
                taken_paths.update(self._successors.get_many([path]))
            candidates[index] = path
            taken_paths.add(path)
        self.activate_paths(candidates.values())
        return [path or candidates[index] for index, path in enumerate(paths)]

    def activate_paths(self, paths: Iterable[str]) -> None:
        """Record that `paths` are in use, and so are not retired."""
        paths = list(paths)
        self._successors.delete_many(paths)
        self._deprecated.delete_many(paths)

    def select_next_claims(
        self, batch: MentionBatch, mention_ids: Sequence[int], path: str
    ) -> list[str]:
        """Return what each of `mention_ids`, which now form the entity `path`, claims next time.

        A claim to a path that was merged into `path` is kept, so that a split restores it.
        """
        if not batch.assignments:
            return [path] * len(mention_ids)
        claims = []
        for mention_id in mention_ids:
            rows = batch.assignments.get(mention_id)
            claim = max(rows, key=lambda row: (row.weight, row.claim)).claim if rows else path
            claims.append(claim if claim != path and self._successors.get(claim) == path else path)
        if path in claims:
            return claims
        # An entity's path must stay claimed, or the next vote would not find it.
        return [
            path if any(row.claim == path for row in batch.assignments[mention_id]) else claim
            for mention_id, claim in zip(mention_ids, claims, strict=True)
        ]

    def resolve_path(self, path: str) -> str:
        """Return the path at the end of the chain of successors of `path`."""
        visited = set()
        while path not in visited and (successor := self._successors.get(path)):
            visited.add(path)
            path = successor
        return path

    def retire_path(self, path: str, *, owner: str, successor: str | None = None) -> None:
        """Keep the unused `path` in the graph for as long as `successor`, or else `owner`, is.

        A path that is its own `owner` stays permanently.
        """
        if path in self._successors:
            return
        if successor:
            self._successors[path] = successor
            self._deprecated.delete_many([path])
        else:
            self._deprecated.setdefault(path, owner)

    def iter_redirects(self, is_active: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        """Yield each retired path whose final successor is in the graph, with that successor."""
        for path, successor in self._successors.iter_rows():
            if self._is_published(successor := self.resolve_path(successor), is_active):
                yield path, successor

    def iter_deprecated(self, is_active: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        """Yield each retired path without a successor whose owner is in the graph, with it."""
        for path, owner in self._deprecated.iter_rows():
            if self._is_published(owner := self.resolve_path(owner), is_active):
                yield path, owner

    def _is_published(self, path: str, is_active: Callable[[str], bool]) -> bool:
        """Return whether the chain of owners of `path` ends in an active or permanent path."""
        visited = set()
        while path not in visited and (owner := self._deprecated.get(path)):
            visited.add(path)
            path = self.resolve_path(owner)
        return path in visited or is_active(path)
