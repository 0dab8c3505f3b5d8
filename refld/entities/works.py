"""Resolves the pending work mentions: clusters them, links them and assigns their URIs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import attrgetter

from msgspec.structs import replace

from refld.entities.canonical_values import remove_container_dois
from refld.entities.curated_values import apply_value_decisions
from refld.entities.link_table import LinkSource
from refld.entities.publication_table import ResolvedWork
from refld.entities.tables import DatasetTables
from refld.entities.work_clusters import ClusteredBatch, WorkCluster, build_work_clusters
from refld.entities.work_links import (
    add_linked_identifiers,
    build_links_row,
    link_clusters,
    merge_linked_clusters,
)
from refld.entities.work_mentions import (
    PAPER_CLAIM_WEIGHT,
    POSITION_BIT_COUNT,
    WorkMention,
    build_uri_seed,
)
from refld.records.dataset import get_linked_uris
from refld.records.works import Work
from refld.review import DecisionSet
from refld.storage.mention_batches import Assignment, MentionBatch
from refld.uris.rows import LinksRow
from refld.uris.work_identity import has_other_venue, is_same_work, score_resemblance
from refld.util.blocking_keys import KeyType, hash_key

# When a cluster splits, its URI follows the published description and not the larger part.
_RESEMBLANCE_WEIGHT = 1 << 30


@dataclass(frozen=True)
class WorkResolver:
    tables: DatasetTables
    sources: Sequence[LinkSource]
    decisions: DecisionSet
    is_from_strings: bool

    def resolve_pending(self) -> set[int]:
        """Update the publications. Return the ids of the papers whose references' URIs changed."""
        mentions = self.tables.work_mentions
        if self.sources or self.decisions:
            # Works that are linked to one URI must be in one batch, so links are found first.
            for batch in mentions.iter_batches(keep_pending=True):
                for cluster in self._cluster_batch(batch).clusters:
                    if uris := get_linked_uris(cluster.links):
                        keys = (hash_key(uri, KeyType.CONNECTION) for uri in uris)
                        mentions.add_keys(cluster.mention_ids[0], keys)
        paper_ids: set[int] = set()
        for batch in mentions.iter_batches():
            paper_ids.update(key >> POSITION_BIT_COUNT for key in self._resolve_batch(batch))
        return paper_ids

    def _cluster_batch(self, batch: MentionBatch) -> ClusteredBatch:
        tables = self.tables
        ids, values = tables.work_mentions.load_sorted(batch, attrgetter("sort_key"))
        mentions = dict(zip(ids, values, strict=True))
        clustered = build_work_clusters(
            mentions, batch.blocks, self.decisions, is_from_strings=self.is_from_strings
        )
        if not (self.sources or self.decisions):
            return clustered

        def get_history(cluster: WorkCluster) -> Iterator[LinksRow]:
            (claims,) = batch.count_claims([cluster.mention_ids])
            paths = map(tables.allocator.resolve_path, sorted(claims))
            return filter(None, map(tables.registry.links.get, paths))

        clustered.clusters[:] = (
            replace(cluster, work=self._curate_values(cluster.work, cluster, mentions))
            for cluster in clustered.clusters
        )
        clusters = link_clusters(clustered, tables.links, self.sources, self.decisions, get_history)
        return ClusteredBatch(mentions, clusters, clustered.separated_pairs)

    def _curate_values(
        self, work: Work, cluster: WorkCluster, mentions: dict[int, WorkMention]
    ) -> Work:
        if not self.decisions:
            return work
        return apply_value_decisions(
            work, [mentions[key] for key in cluster.mention_ids], self.decisions
        )

    def _resolve_batch(self, batch: MentionBatch) -> list[int]:
        """Return the ids of the mentions whose assignment changed."""
        clustered = self._cluster_batch(batch)
        clusters = merge_linked_clusters(clustered.clusters, clustered.separated_pairs)
        mentions = clustered.mentions
        paths = self._assign_paths(batch, ClusteredBatch(mentions, clusters, []))
        assignments = self._build_assignments(batch, mentions, zip(clusters, paths, strict=True))
        works = dict(zip(paths, self._iter_resolved_works(clusters, mentions), strict=True))
        self.tables.released_works.add_paths(
            self.tables.work_mentions.select_abandoned_paths(batch)
        )
        self._store_works(works)
        self._store_link_history(paths, clusters)
        return self.tables.work_mentions.store_assignments(batch, assignments)

    def _build_assignments(
        self,
        batch: MentionBatch,
        mentions: dict[int, WorkMention],
        clusters: Iterable[tuple[WorkCluster, str]],
    ) -> dict[int, Assignment]:
        """Return what each mention claims next time, given the path of each of `clusters`."""
        assignments, select_next_claims = {}, self.tables.allocator.select_next_claims
        for cluster, path in clusters:
            ids = cluster.mention_ids
            own_ids = []  # of the mentions that claim `path` itself
            for index, claim in enumerate(select_next_claims(batch, ids, path)):
                assignments[ids[index]] = Assignment(claim, 1, path)
                if claim == path:
                    own_ids.append(ids[index])
            # A short form says nothing about the identity of its work, unless it alone has the URI.
            if len(own_ids) > 1 and not all(mentions[key].antecedent_id for key in own_ids):
                for key in own_ids:
                    if mentions[key].antecedent_id:
                        assignments[key] = Assignment("", 0, path)
            if cluster.paper_id is not None:
                assignments[cluster.paper_id] = Assignment(path, PAPER_CLAIM_WEIGHT, path)
        return assignments

    def _iter_resolved_works(
        self, clusters: Sequence[WorkCluster], mentions: dict[int, WorkMention]
    ) -> Iterator[ResolvedWork]:
        paper_indices = {i for i, cluster in enumerate(clusters) if cluster.paper_id is not None}
        values = remove_container_dois([cluster.work for cluster in clusters], paper_indices)
        has_decisions = bool(self.decisions)
        for cluster, value in zip(clusters, values, strict=True):
            ids, paper_id, work, links = cluster.mention_ids, cluster.paper_id, value, cluster.links
            if links:
                # These are added last, so that a new work has the same URI without its link.
                work, links = add_linked_identifiers(work, links)
            if has_decisions:
                # A merge by links may have restored values that a curator replaced.
                work = self._curate_values(work, cluster, mentions)
            marks = {mark for key in ids for mark in mentions[key].self_citations}
            yield ResolvedWork(
                work,
                mentions[ids[0]].sort_key,
                paper_id is not None,
                () if paper_id is None else mentions[paper_id].same_as,
                links,
                tuple(sorted(marks)) if marks else (),
            )

    def _assign_paths(self, batch: MentionBatch, clustered: ClusteredBatch) -> list[str]:
        tables, clusters, mentions = self.tables, clustered.clusters, clustered.mentions
        registry = tables.registry
        claims = batch.count_claims(cluster.mention_ids for cluster in clusters)
        claimant_counts = Counter(path for weights in claims for path in weights)
        for cluster, weights in compress(zip(clusters, claims, strict=True), claims):
            for path in weights:
                if claimant_counts[path] > 1 and (old := registry.get_work_row(path)) and old.work:
                    weights[path] += score_resemblance(old.work, cluster.work) * _RESEMBLANCE_WEIGHT
        claimed_paths, redirected_paths = tables.allocator.assign_claimed_paths(claims)
        tables.released_works.add_paths(redirected_paths)

        def build_seed(index: int) -> str:
            cluster = clusters[index]
            paper = None if cluster.paper_id is None else mentions[cluster.paper_id]
            return build_uri_seed(cluster.work, mentions[cluster.mention_ids[0]], paper)

        def select_used(paths: list[str]) -> set[str]:
            history = registry.works, registry.papers, registry.deprecated
            known_paths = (table.select_keys(paths) for table in history)
            claimed = tables.work_mentions.select_claimed_paths(paths)
            return claimed.union(tables.publications.get_many(paths), *known_paths)

        def is_reserved(index: int, path: str) -> bool:
            cluster = clusters[index]
            if tables.work_mentions.select_claimed_paths([path]):
                return True
            if cluster.paper_id is not None and path in registry.papers:
                return True  # the history matcher has rejected it
            if old := registry.get_work_row(path):
                return not is_same_work(old, cluster.work)
            # Nothing is known but the seed, and chapters print the DOI of their book.
            return path in registry.deprecated and bool(cluster.work.doi)

        return tables.allocator.allocate_paths(
            "publication/", claimed_paths, build_seed, select_used, is_reserved
        )

    def _store_works(self, works: dict[str, ResolvedWork]) -> None:
        tables = self.tables
        old_rows = tables.publications.get_many(works)
        old_works = {path: row.value.work for path, row in old_rows.items()}
        for path, row in tables.registry.works.get_many(works).items():
            if row.work:
                old_works.setdefault(path, row.work)
        changed = {
            path: value
            for path, value in works.items()
            if path not in old_rows or old_rows[path].value != value
        }
        tables.publications.store_works(changed)
        tables.registry.works.delete_many(works)
        tables.released_works.remove_paths(works)
        moved_paths = [
            p for p in changed if p in old_works and has_other_venue(old_works[p], works[p].work)
        ]
        tables.related.mark_pending(sorted(changed), moved_paths)

    def _store_link_history(self, paths: Sequence[str], clusters: Sequence[WorkCluster]) -> None:
        if not (source_names := {source.name for source in self.sources}):
            return
        table = self.tables.registry.links
        old_rows = table.get_many(paths)
        rows = {
            p: build_links_row(c, old_rows.get(p), source_names)
            for p, c in zip(paths, clusters, strict=True)
        }
        table.delete_many(path for path in old_rows if not rows[path])
        table.put_many(
            (path, row) for path, row in rows.items() if row and row != old_rows.get(path)
        )
