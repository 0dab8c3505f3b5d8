"""The mentions of people that one work contributes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from refld.entities.external_uris import ExternalUris, build_uri_keys, collect_author_uris
from refld.entities.publication_table import StoredWork
from refld.entities.self_citations import select_self_citations
from refld.matching.person_blocking import build_person_keys
from refld.matching.person_names import normalise_person_name
from refld.matching.person_profiles import list_affiliation_keys, list_team_names
from refld.records.links import LinkResult
from refld.records.works import AgentName, Work
from refld.review.decision_types import EntityName
from refld.review.entity_decisions import EntityDecisions, build_person_name
from refld.storage.mention_batches import NewMention
from refld.uris.person_identity import match_persons
from refld.uris.rows import RelatedEntitiesRow
from refld.util.blocking_keys import KeyType, hash_key

# A mention's id is its publication's id and its index among the contributors.
INDEX_BIT_COUNT = 24
# A work's own history outweighs that of a work that is merged into it.
OWN_CLAIM_WEIGHT = 2
ORCID_SOURCE = ""  # no link source has this name
_NO_CLAIMS: Mapping[str, int] = {}


class PersonMention(Struct, frozen=True, gc=False, array_like=True):
    sort_key: str
    name: AgentName
    work_path: str
    role_index: int  # into `list_teams`
    identifiers: ExternalUris
    decided_name: EntityName | None  # None if no decision of a curator applies


def list_teams(work: Work) -> tuple[tuple[AgentName, ...], ...]:
    """Return the authors, the editors and the translators. One person may be in several."""
    return work.authors, work.editors, work.translators


def build_orcid_uri(orcid: str) -> str:
    return f"https://orcid.org/{orcid.rpartition('/')[2]}"


def build_person_mentions(
    row: StoredWork, history: Mapping[str, RelatedEntitiesRow], decisions: EntityDecisions
) -> list[NewMention[PersonMention]]:
    """Return the mentions of the people of `row`, with the URIs that `history` lets them claim."""
    resolved, work = row.value, row.value.work
    names = work.contributors
    claims = _collect_claims(row.path, names, history) if history else {}
    has_repeats = len(names) > 1 and len({name.full_name for name in names}) < len(names)
    mentions, first_id, index = [], row.id << INDEX_BIT_COUNT, -1
    for role_index, team in enumerate(list_teams(work)):
        if not team:
            continue
        coauthors = list_team_names(team)
        team_identifiers = _list_identifiers(team, resolved.links if role_index == 0 else ())
        decided_names = list_decided_names(team, work, decisions)
        for name, identifiers, decided in zip(team, team_identifiers, decided_names, strict=True):
            index += 1
            if name.name:
                continue
            keys = []
            if person := normalise_person_name(name):
                evidence = list_affiliation_keys(name) if name.affiliations else []
                if resolved.self_citations:
                    evidence += select_self_citations(person, resolved.self_citations)
                keys = build_person_keys(person, coauthors, evidence)
            if identifiers:
                keys += build_uri_keys(identifiers)
            if decided:
                keys += decisions.build_blocking_keys(decided)
            if has_repeats:  # equal names have equal URI seeds
                keys.append(hash_key(f"{row.path} {name.full_name}", KeyType.CONNECTION))
            sort_key = f"{resolved.sort_key} {index:05x}"
            mention = PersonMention(sort_key, name, row.path, role_index, identifiers, decided)
            mentions.append(
                NewMention(first_id | index, mention, keys, claims.get(index, _NO_CLAIMS))
            )
    return mentions


def _collect_claims(
    work_path: str, names: Sequence[AgentName], history: Mapping[str, RelatedEntitiesRow]
) -> dict[int, dict[str, int]]:
    claims: dict[int, dict[str, int]] = defaultdict(dict)
    for old_path, old_row in history.items():
        weight = OWN_CLAIM_WEIGHT if old_path == work_path else 1
        for index, path in match_persons(names, old_row.people).items():
            claims[index][path] = max(claims[index].get(path, 0), weight)
    return claims


def _list_identifiers(
    team: Sequence[AgentName], links: Sequence[LinkResult]
) -> Sequence[ExternalUris]:
    """Return each of `team`'s ORCID and URIs in `links`, except those that two of them have."""
    identifiers: list[ExternalUris] = [()] * len(team)
    if links:
        identifiers = collect_author_uris(links, len(team))
    for index, name in enumerate(team):
        if name.orcid:
            identifiers[index] += ((ORCID_SOURCE, build_orcid_uri(name.orcid)),)
    if not any(identifiers):
        return identifiers
    counts = Counter(uri for pairs in identifiers for uri in {uri for _, uri in pairs})
    return [tuple(pair for pair in pairs if counts[pair[1]] == 1) for pairs in identifiers]


def list_decided_names(
    team: Sequence[AgentName], work: Work, decisions: EntityDecisions
) -> list[EntityName | None]:
    """A decision matches by initial. Where two of `team` share one, it needs the exact name."""
    if not decisions:
        return [None] * len(team)
    names = [build_person_name(name, work) for name in team]
    keys = [decisions.build_key(name) for name in names]
    counts = Counter(keys)
    return [
        name
        if decisions.build_blocking_keys(name) and (counts[key] == 1 or name in decisions.names)
        else None
        for name, key in zip(names, keys, strict=True)
    ]
