"""What the links of works say about their people and venues."""

from collections.abc import Iterator, Sequence

from refld.records.links import LinkCandidate, LinkResult
from refld.util.blocking_keys import KeyType, hash_key
from refld.util.union_find import UnionFind, group_indices

type ExternalUris = tuple[tuple[str, str], ...]
"""The (source, URI) pairs that one mention of a person or venue is linked to."""


def collect_author_uris(links: Sequence[LinkResult], author_count: int) -> list[ExternalUris]:
    """Return the external URIs of each of a work's authors."""
    matches = [match for match in _iter_matches(links) if len(match[1].authors) == author_count]
    return [
        tuple((source, uri) for source, match in matches if (uri := match.authors[index]))
        for index in range(author_count)
    ]


def collect_venue_uris(links: Sequence[LinkResult]) -> ExternalUris:
    """Return the external URIs of a work's venue."""
    return tuple((source, match.venue) for source, match in _iter_matches(links) if match.venue)


def build_uri_keys(external_uris: ExternalUris) -> list[int]:
    """Return the keys that put mentions with one of `external_uris` into one batch."""
    return [hash_key(uri, KeyType.CONNECTION) for _, uri in external_uris]


def reconcile_clusters(
    labels: Sequence[int], external_uris: Sequence[ExternalUris]
) -> list[tuple[list[int], tuple[str, ...]]]:
    """Return the indices and the external URIs of each cluster, in the order of first indices.

    Mentions that are linked to one URI are one entity, and equal `labels` never merge two
    entities that a source distinguishes.
    """
    if not any(external_uris):
        return [(indices, ()) for indices in group_indices(labels)]
    entities = UnionFind(len(labels))
    holders: dict[str, int] = {}
    for index, pairs in enumerate(external_uris):
        for _, uri in pairs:
            entities.merge_sets(holders.setdefault(uri, index), index)
    groups = []
    for indices in group_indices(labels):
        known = {(source, entities.find_root(i)) for i in indices for source, _ in external_uris[i]}
        has_conflict = len(known) > len({source for source, _ in known})
        groups.append([i for i in indices if not external_uris[i]] if has_conflict else indices)
    entities.merge_groups(groups)
    return [
        (indices, tuple(sorted({uri for index in indices for _, uri in external_uris[index]})))
        for indices in group_indices(entities.list_roots())
    ]


def _iter_matches(links: Sequence[LinkResult]) -> Iterator[tuple[str, LinkResult | LinkCandidate]]:
    """Yield what each source found by ORCID and ISSN, and the records that a work is linked to."""
    for link in links:
        yield link.source, link
        if link.outcome == "linked":
            yield from ((link.source, candidate) for candidate in link.candidates)
