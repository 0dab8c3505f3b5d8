"""Groups a batch of mentions into people, by identifiers, the model and a curator's decisions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from refld.entities.person_mentions import ORCID_SOURCE, PersonMention, list_teams
from refld.entities.publication_table import ResolvedWork
from refld.entities.self_citations import select_self_citations
from refld.matching.person_names import PersonName, normalise_person_name
from refld.matching.person_profiles import PersonProfile, list_affiliation_keys
from refld.matching.person_resolution import NearMatch, PersonClusterer
from refld.matching.resolver import Clustering, Constraints
from refld.review.decision_types import EntityName
from refld.review.entity_decisions import EntityDecisions
from refld.util.union_find import group_duplicate_indices, group_indices

_UNKNOWN_NAME = PersonName((), ("",), "", " ", "")
_UNDECIDED_NAME = EntityName("undecided mention")

type WorkLoader = Callable[[Collection[str]], Mapping[str, ResolvedWork]]


class PersonClusters(NamedTuple):
    clusters: list[list[int]]  # in the order of their first mentions
    near_matches: list[NearMatch]  # whose sides are among `clusters`


def cluster_persons(
    mentions: Sequence[PersonMention],
    blocks: Sequence[Sequence[int]],
    load_works: WorkLoader,
    select_oversized_keys: Callable[[Iterable[PersonName]], Collection[str]],
    decisions: EntityDecisions,
) -> PersonClusters:
    """Cluster `mentions`, which are sorted by content, comparing the indices within `blocks`.

    `load_works` returns works by path. It is called only for the mentions that have a candidate.
    `select_oversized_keys` returns the keys of those names that have too many mentions for a block.
    """
    labels = list(range(len(mentions)))
    must_link = _group_by_identifier(mentions)
    indices = sorted(set(chain(*blocks, *must_link)))
    positions = {index: position for position, index in enumerate(indices)}
    compared = [mentions[index] for index in indices]
    works = load_works({mention.work_path for mention in compared})
    profiles = [_build_mention_profile(mention, works[mention.work_path]) for mention in compared]
    clusterer = PersonClusterer(
        profiles,
        [[positions[index] for index in block] for block in blocks],
        _list_distinct_groups(compared),
        select_oversized_keys([profile.name for profile in profiles]),
    )
    for members in clusterer.cluster_profiles([[positions[i] for i in each] for each in must_link]):
        for position in members:
            labels[indices[position]] = indices[members[0]]
    if decisions and any(mention.decided_name for mention in mentions):
        labels = _apply_decisions(labels, mentions, decisions)
    clusters = {group[0]: group for group in group_indices(labels)}

    def find_cluster(members: list[int]) -> list[int]:
        return clusters[Counter(labels[indices[each]] for each in members).most_common(1)[0][0]]

    near_matches = [
        match._replace(first=first, second=second)
        for match in clusterer.iter_near_matches()
        if (first := find_cluster(match.first)) is not (second := find_cluster(match.second))
        and not _are_separated((mentions[index] for index in first + second), decisions)
    ]
    return PersonClusters(list(clusters.values()), near_matches)


def _build_mention_profile(mention: PersonMention, resolved: ResolvedWork) -> PersonProfile:
    name = normalise_person_name(mention.name) or _UNKNOWN_NAME
    marks = resolved.self_citations
    return PersonProfile(
        name,
        resolved.work,
        list_teams(resolved.work)[mention.role_index],
        tuple(list_affiliation_keys(mention.name)) if mention.name.affiliations else (),
        tuple(select_self_citations(name, marks)) if marks else (),
        frozenset(mention.identifiers),
    )


def _group_by_identifier(mentions: Sequence[PersonMention]) -> list[list[int]]:
    """Return the indices that share an ORCID, and then those that share an external URI."""
    groups: dict[tuple[bool, str], list[int]] = defaultdict(list)
    for index, mention in enumerate(mentions):
        for source, uri in mention.identifiers:
            groups[source != ORCID_SOURCE, uri].append(index)
    return [groups[key] for key in sorted(groups) if len(groups[key]) > 1]


def _list_distinct_groups(mentions: Sequence[PersonMention]) -> list[list[int]]:
    """Return the indices of each team, and one index for each distinct ORCID."""
    orcid_indices = {
        uri: index
        for index, mention in enumerate(mentions)
        for source, uri in mention.identifiers
        if source == ORCID_SOURCE
    }
    teams = group_duplicate_indices((each.work_path, each.role_index) for each in mentions)
    return [*teams, list(orcid_indices.values())]


def _apply_decisions(
    labels: list[int], mentions: Sequence[PersonMention], decisions: EntityDecisions
) -> list[int]:
    """Return the lowest index of each mention's cluster, after the curator's decisions.

    A decision cannot merge two members of a team, or two ORCIDs.
    """
    names = [mention.decided_name or _UNDECIDED_NAME for mention in mentions]
    corrected = decisions.correct_labels(labels, names)
    parts = group_indices(zip(labels, corrected, strict=True))
    orcid_indices = {
        (corrected[index], uri): index
        for index, mention in enumerate(mentions)
        for source, uri in mention.identifiers
        if source == ORCID_SOURCE
    }
    cannot_link = [*_list_distinct_groups(mentions)[:-1], list(orcid_indices.values())]
    constraints = Constraints(parts + group_indices(corrected), cannot_link)
    return Clustering(len(mentions), constraints, "average").list_labels()


def _are_separated(mentions: Iterable[PersonMention], decisions: EntityDecisions) -> bool:
    """Return whether a decision forbids that all of `mentions` are one person."""
    names = [each.decided_name for each in mentions if each.decided_name] if decisions else []
    return decisions.are_separated(names)
