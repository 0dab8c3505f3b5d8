"""Gives works their links, and merges the works that a source calls the same."""

from collections.abc import Callable, Iterable, Sequence, Set
from operator import attrgetter

from msgspec.structs import replace

from refld.entities.canonical_values import complete_values
from refld.entities.link_conflicts import find_cluster_conflict, weigh_sources, weigh_works
from refld.entities.link_table import LinkSource, LinkTable
from refld.entities.work_clusters import ClusteredBatch, WorkCluster
from refld.entities.work_mentions import WorkMention
from refld.matching.scorer import IDENTIFIER_LABELS
from refld.records.dataset import get_linked_uris
from refld.records.links import LinkCandidate, LinkResult
from refld.records.works import Work
from refld.review import DecisionSet, format_metadata_alias
from refld.uris.rows import LinksRow

_QUERY_FIELDS = ("title", "year", "type")
_IDENTIFIER_LABELS = {**IDENTIFIER_LABELS, "isbn": "ISBN", "issn": "ISSN"}


def link_clusters(
    batch: ClusteredBatch,
    table: LinkTable,
    sources: Sequence[LinkSource],
    decisions: DecisionSet,
    get_history: Callable[[WorkCluster], Iterable[LinksRow]],
) -> list[WorkCluster]:
    """Return the clusters of `batch` with their links, as `decisions` correct them.

    For a source that is unavailable, a cluster keeps the link that `get_history` has for it.
    """
    queries = {}
    for cluster in batch.clusters:
        mentions = [batch.mentions[mention_id] for mention_id in cluster.mention_ids]
        if mentions[0].role != "short form":
            queries[cluster.mention_ids[0]] = cluster.work, _select_text(cluster.work, mentions)
    table.delete_links([mention_id for mention_id in batch.mentions if mention_id not in queries])
    answers = [table.fetch_links(source, index, queries) for index, source in enumerate(sources)]
    clusters = []
    for cluster in batch.clusters:
        links: tuple[LinkResult, ...] = ()
        if (first_id := cluster.mention_ids[0]) in queries:
            for link in (source_answers[first_id] for source_answers in answers):
                links += (link,)
                if link.outcome == "unavailable":
                    links += _find_previous_link(link.source, cluster.work, get_history(cluster))
            if decisions:
                links = decisions.correct_links(_list_aliases(batch, cluster), links)
        clusters.append(replace(cluster, links=weigh_sources(links)))
    return clusters


def merge_linked_clusters(
    clusters: Sequence[WorkCluster], separated_pairs: Sequence[tuple[int, int]]
) -> list[WorkCluster]:
    """Return `clusters`, with those that are linked to one external URI merged."""
    if not any(map(attrgetter("links"), clusters)):
        return list(clusters)
    results = dict(enumerate(weigh_works(clusters, separated_pairs)))
    leaders: dict[str, int] = {}
    for index in sorted(
        (index for index, cluster in results.items() if cluster.links),
        key=lambda index: (clusters[index].paper_id is None, -len(clusters[index].mention_ids)),
    ):
        uris = get_linked_uris(results[index].links)
        leader = next((leaders[uri] for uri in uris if uri in leaders), None)
        if leader is not None and _can_merge(results[leader], results[index], separated_pairs):
            results[leader] = _merge_clusters(results[leader], results.pop(index))
        else:
            leaders.update({uri: index for uri in uris if uri not in leaders})
    return list(results.values())


def add_linked_identifiers(
    work: Work, links: tuple[LinkResult, ...]
) -> tuple[Work, tuple[LinkResult, ...]]:
    """Return `work` with the missing identifiers that its linked records agree on.

    In the returned `links`, each record that supplied one has a reason that says so.
    """
    linked = [link for link in links if link.outcome == "linked"]
    records = [item.work for link in linked for item in link.candidates if item.work]
    added = {}
    for name in _IDENTIFIER_LABELS if records else ():
        values = {getattr(record, name) for record in records} - {None}
        if len(values) == 1 and not getattr(work, name):
            added[name] = values.pop()
    if work.type != "book":
        added.pop("isbn", None)  # it is that of the container
    if not added:
        return work, links

    def add_reasons(candidate: LinkCandidate) -> LinkCandidate:
        reasons = (
            f"source of the {_IDENTIFIER_LABELS[name]} {value}"
            for name, value in added.items()
            if candidate.work and getattr(candidate.work, name)
        )
        return replace(candidate, reasons=(*candidate.reasons, *reasons))

    return replace(work, **added), tuple(
        replace(link, candidates=tuple(map(add_reasons, link.candidates)))
        if link in linked
        else link
        for link in links
    )


def build_links_row(
    cluster: WorkCluster, old_row: LinksRow | None, source_names: Set[str]
) -> LinksRow | None:
    """Return what `source_names` found for `cluster`, and what `old_row` has from other sources."""
    links = [
        link
        for link in cluster.links
        if link.source in source_names
        and (link.outcome == "linked" or any(link.authors) or link.venue)
    ]
    if old_row:
        others = [link for link in old_row.links if link.source not in source_names]
        links += (
            others if old_row.authors == cluster.work.authors else map(_remove_author_uris, others)
        )
    return LinksRow(cluster.work.authors, links) if links else None


def _select_text(work: Work, mentions: Sequence[WorkMention]) -> str:
    """Return the longest reference that has the values of `work`.

    The longest of all is often two references that were not separated.
    """

    def build_sort_key(mention: WorkMention) -> tuple[int, int, str]:
        equal_count = sum(
            getattr(mention.work, name) == getattr(work, name) for name in _QUERY_FIELDS
        )
        return equal_count, len(mention.text), mention.text

    references = [mention for mention in mentions if mention.role == "reference"]
    return max(references, key=build_sort_key).text if references else ""


def _list_aliases(batch: ClusteredBatch, cluster: WorkCluster) -> list[str]:
    """Return the texts by which a decision may name `cluster`."""
    mentions = (batch.mentions[mention_id] for mention_id in cluster.mention_ids)
    texts = [text for m in mentions if m.role != "short form" for text in m.aliases]
    return texts if cluster.paper_id is None else [*texts, format_metadata_alias(cluster.work)]


def _find_previous_link(
    source: str, work: Work, rows: Iterable[LinksRow]
) -> tuple[LinkResult, ...]:
    for row in rows:
        for link in row.links:
            if link.source == source:
                return (link if row.authors == work.authors else _remove_author_uris(link),)
    return ()


def _remove_author_uris(link: LinkResult) -> LinkResult:
    """Author URIs are positional, so they hold only for the list that they were found with."""
    candidates = tuple(replace(candidate, authors=()) for candidate in link.candidates)
    return replace(link, candidates=candidates, authors=())


def _can_merge(
    leader: WorkCluster, cluster: WorkCluster, separated_pairs: Sequence[tuple[int, int]]
) -> bool:
    uris = get_linked_uris(leader.links)
    records = (item for link in cluster.links for item in link.candidates if item.uri in uris)
    if cluster.paper_id is not None or (record := next(records, None)) is None:
        return False
    return not find_cluster_conflict(leader, cluster, record, separated_pairs)


def _merge_clusters(leader: WorkCluster, cluster: WorkCluster) -> WorkCluster:
    linked_sources = {link.source for link in leader.links if link.outcome == "linked"}
    added_links = [
        link
        for link in cluster.links
        if link.outcome == "linked" and link.source not in linked_sources
    ]
    added_sources = {link.source for link in added_links}
    kept_links = [link for link in leader.links if link.source not in added_sources]
    return WorkCluster(
        leader.mention_ids + cluster.mention_ids,
        complete_values(leader.work, [cluster.work]),
        leader.paper_id,
        weigh_sources((*kept_links, *map(_remove_author_uris, added_links))),
        leader.year_letters + cluster.year_letters,
    )
