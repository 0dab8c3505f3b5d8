"""The decisions that merge and part people, venues and organisations, joined to a snapshot."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import get_args

from refld.entities.person_duplicates import LikelyDuplicate
from refld.entities.person_mentions import list_decided_names, list_teams
from refld.review import DecisionSet
from refld.review.decision_types import (
    EntityName,
    EntityType,
    MergeEntitiesDecision,
    SeparateEntitiesDecision,
)
from refld.review.entity_decisions import EntityDecisions
from refld.web.duplicate_queue import DuplicateQueue
from refld.web.entity_nodes import EntityMention, EntityNodes
from refld.web.graph_index import GraphIndex

type EntityDecision = MergeEntitiesDecision | SeparateEntitiesDecision


class EntityReview:
    """`decision_set` applied to `nodes`. Methods raise `ValueError` to refuse a decision."""

    def __init__(self, nodes: EntityNodes, index: GraphIndex, decision_set: DecisionSet) -> None:
        self.nodes, self._index, self._decision_set = nodes, index, decision_set

    @cached_property
    def _decisions(self) -> dict[EntityType, EntityDecisions]:
        return {
            name: self._decision_set.build_entity_decisions(name) for name in get_args(EntityType)
        }

    def list_decisions(self, uri: str) -> dict[EntityDecision, bool]:
        """Map each decision that names the node `uri` to whether it is pending."""
        entity = self._require_entity_type(uri)
        if not (decisions := self._decisions[entity]):
            return {}
        keys = {decisions.build_key(mention.name) for mention in self.nodes.list_mentions(uri)}
        return {
            decision: decision not in self.nodes.state.applied_decisions
            for decision in decisions.decisions
            if not keys.isdisjoint(
                map(decisions.build_key, decision.names + getattr(decision, "others", ()))
            )
        }

    def list_mentions(self, uri: str) -> list[EntityMention]:
        """Return the mentions of `uri`, except those that the next run detaches from it."""
        mentions = self.nodes.list_mentions(uri)
        if not (decisions := self._decisions[self._require_entity_type(uri)]):
            return mentions
        labels = decisions.correct_labels([0] * len(mentions), [each.name for each in mentions])
        remaining_label = next(
            (
                label
                for label, mention in zip(labels, mentions, strict=True)
                if not decisions.is_detached(mention.name)
            ),
            0,
        )
        return [m for m, label in zip(mentions, labels, strict=True) if label == remaining_label]

    def list_undecided_pairs(
        self, queue: DuplicateQueue, length: int
    ) -> tuple[list[LikelyDuplicate], int]:
        """Return the first `length` undecided pairs, and the number of decided ones among them."""
        pairs: list[LikelyDuplicate] = []
        decided_count = 0
        for pair in queue:
            if len(pairs) == length:
                break
            if self.is_decided(pair.first, pair.second):
                decided_count += 1
            else:
                pairs.append(pair)
        return pairs, decided_count

    def is_decided(self, uri: str, other_uri: str) -> bool:
        """Return whether the decisions merge the two nodes or keep them apart."""
        decisions = self._decisions[self._require_entity_type(uri)]
        return bool(decisions) and decisions.are_related(*map(self._list_names, (uri, other_uri)))

    def build_merge(self, uri: str, other_uri: str) -> MergeEntitiesDecision:
        """Return the decision that `uri` and `other_uri` are one node."""
        entity = self._check_pair(uri, other_uri)
        decision = MergeEntitiesDecision(
            entity, self._list_names(uri) + self._list_names(other_uri)
        )
        if entity == "person":
            work_uris = [each.id for u in (uri, other_uri) for each in self.list_mentions(u)]
            self._check_person_merge(decision, work_uris)
        elif len(set(map(self._decisions[entity].build_key, decision.names))) < 2:
            raise ValueError("the two have the same name and year, so a decision cannot name them")
        return decision

    def build_distinction(self, uri: str, other_uri: str) -> SeparateEntitiesDecision:
        """Return the decision that `uri` and `other_uri` stay two nodes."""
        entity = self._check_pair(uri, other_uri)
        return self._build_separation(entity, self._list_names(other_uri), self._list_names(uri))

    def build_parting(self, uri: str, mention_ids: Collection[str]) -> SeparateEntitiesDecision:
        """Return the decision that detaches `mention_ids` from the node `uri`."""
        mentions = self.nodes.list_mentions(uri)
        names = tuple(each.name for each in mentions if each.id in mention_ids)
        others = tuple(each.name for each in self.list_mentions(uri) if each.id not in mention_ids)
        if not (names and others):
            raise ValueError("tick at least one, but not all")
        return self._build_separation(self._require_entity_type(uri), names, others)

    def _build_separation(
        self, entity: EntityType, names: tuple[EntityName, ...], others: tuple[EntityName, ...]
    ) -> SeparateEntitiesDecision:
        build_key = self._decisions[entity].build_key
        keys = set(map(build_key, names))
        if shared := next((name for name in others if build_key(name) in keys), None):
            text = shared.scope if entity == "person" else shared.name
            raise ValueError(f"“{text[:120]}” is on both sides, apart from case and punctuation")
        return SeparateEntitiesDecision(entity, names, others)

    def _list_names(self, uri: str) -> tuple[EntityName, ...]:
        return tuple(mention.name for mention in self.list_mentions(uri))

    def _require_entity_type(self, uri: str) -> EntityType:
        if entity := self.nodes.get_entity_type(uri):
            return entity
        raise ValueError("no person, organisation, venue or series has this URI or page")

    def _check_pair(self, uri: str, other_uri: str) -> EntityType:
        entity = self._require_entity_type(uri)
        if uri == other_uri or entity != self._require_entity_type(other_uri):
            raise ValueError(f"the other must be another {entity.replace('z', 's')}")
        if entity == "venue" and self.nodes.is_serial(uri) != self.nodes.is_serial(other_uri):
            raise ValueError("a single volume cannot be a journal or a series")
        return entity

    def _check_person_merge(
        self, decision: MergeEntitiesDecision, work_uris: Sequence[str]
    ) -> None:
        """Refuse what the resolver never joins, also where earlier merges would lead to it."""
        decisions = EntityDecisions("person", [*self._decision_set.decisions, decision])
        names = decisions.list_merged_names(decision.names[0])
        get_works = self._index.uris_by_title.get
        all_uris = {*work_uris, *(uri for name in names for uri in get_works(name.scope, ()))}
        keys, orcids = set(map(decisions.build_key, names)), set()
        for uri, publication in sorted(self.nodes.load_publications(all_uris).items()):
            for team in list_teams(publication.work):
                decided_names = list_decided_names(team, publication.work, decisions)
                members = [
                    member
                    for member, name in zip(team, decided_names, strict=True)
                    if name and decisions.build_key(name) in keys
                ]
                if len(members) > 1:
                    raise ValueError(
                        f"{members[0].full_name} and {members[1].full_name} are both named in "
                        f"“{self._index.get_label(uri)[:120]}”, so they are two people. If that "
                        "work is wrong, edit its values first"
                    )
                orcids |= {member.orcid.rpartition("/")[2] for member in members if member.orcid}
        if len(orcids) > 1:
            raise ValueError(f"they have different ORCIDs: {' and '.join(sorted(orcids))}")
