"""Withdraws the links that contradict each other. They become ambiguous, for a curator to review.

`owl:sameAs` is transitive: a work with two links makes their records one, and so does a record for
two works that are linked to it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import inf, log

from msgspec.structs import replace

from refld.entities.work_clusters import WorkCluster
from refld.matching.contradictions import are_records_contradictory, find_work_contradiction
from refld.matching.scorer import MIN_MATCH_PROBABILITY, MIN_RANK_MARGIN
from refld.records.links import LinkCandidate, LinkResult
from refld.review.work_decisions import ACCEPTED_REASON

_MAX_RIVAL_COUNT = 20  # of the works that are linked to one record; each is compared with these

type SeparatedPairs = Sequence[tuple[int, int]]


def weigh_sources(links: tuple[LinkResult, ...]) -> tuple[LinkResult, ...]:
    """Return one work's `links`, keeping a link only if it clearly leads each contradicting one."""
    matches = [
        (link, candidate)
        for link in links
        if link.outcome in ("linked", "ambiguous")
        for candidate in link.candidates
        if candidate.score >= MIN_MATCH_PROBABILITY
    ]
    reasons = {
        candidate.uri: f"contradicts {rival.uri} in {rival_link.source}"
        for link, candidate in matches
        for rival_link, rival in matches
        if rival_link is not link
        and rival.uri != candidate.uri
        and _get_rank(candidate) < _get_rank(rival) + MIN_RANK_MARGIN
        and candidate.work
        and rival.work
        and are_records_contradictory(candidate.work, rival.work)
    }
    return _withdraw_links(links, reasons)


def weigh_works(
    clusters: Sequence[WorkCluster], separated_pairs: SeparatedPairs
) -> list[WorkCluster]:
    """Return `clusters`, of which only a clear leader among contradicting ones keeps a record."""
    claims_by_uri = defaultdict(list)
    for index, cluster in enumerate(clusters):
        for link in cluster.links:
            for candidate in link.candidates if link.outcome == "linked" else ():
                rank = _get_rank(candidate) + log(len(cluster.mention_ids))
                claims_by_uri[candidate.uri].append((rank, index, candidate))
    reasons: dict[int, dict[str, str]] = defaultdict(dict)
    for uri, claims in claims_by_uri.items():
        claims.sort(key=lambda claim: -claim[0])
        for rank, index, record in claims:
            conflicts = (
                find_cluster_conflict(clusters[index], clusters[rival], record, separated_pairs)
                for rival_rank, rival, _ in claims[:_MAX_RIVAL_COUNT]
                if rival != index and rank < rival_rank + MIN_RANK_MARGIN
            )
            if conflict := next(filter(None, conflicts), None):
                reasons[index][uri] = f"the record also matches a different work ({conflict})"
    return [
        replace(cluster, links=_withdraw_links(cluster.links, reasons[index]))
        if index in reasons
        else cluster
        for index, cluster in enumerate(clusters)
    ]


def find_cluster_conflict(
    first: WorkCluster, second: WorkCluster, record: LinkCandidate, separated_pairs: SeparatedPairs
) -> str | None:
    """Return the reason if their references or a curator keep `first` and `second` apart."""
    letters = dict(first.year_letters)
    if any(letters.get(list_id, letter) != letter for list_id, letter in second.year_letters):
        return "cited with another year letter"
    mention_ids = {*first.mention_ids, *second.mention_ids} if separated_pairs else set()
    if any(map(mention_ids.issuperset, separated_pairs)):
        return "separated by a curator"
    return find_work_contradiction(first.work, second.work, record)


def _get_rank(candidate: LinkCandidate) -> float:
    return inf if ACCEPTED_REASON in candidate.reasons else candidate.rank


def _withdraw_links(
    links: tuple[LinkResult, ...], reasons: Mapping[str, str]
) -> tuple[LinkResult, ...]:
    """Make each of `links` ambiguous that is linked to a URI in `reasons`."""
    results = []
    for link in links:
        if link.outcome == "linked" and any(item.uri in reasons for item in link.candidates):
            candidates = tuple(
                replace(item, reasons=(*item.reasons, reasons[item.uri]))
                if item.uri in reasons
                else item
                for item in link.candidates
            )
            results.append(replace(link, outcome="ambiguous", candidates=candidates))
        else:
            results.append(link)
    return tuple(results)
