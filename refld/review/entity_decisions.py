"""Applies the decisions that merge and separate people, venues and organisations."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

from msgspec.structs import replace

from refld.records.works import AgentName, Work
from refld.review.constraints import (
    Constraint,
    KeyGroups,
    compute_component_digests,
    resolve_constraints,
)
from refld.review.decision_types import (
    Decision,
    EditDecision,
    EntityName,
    EntityType,
    MergeEntitiesDecision,
    SeparateEntitiesDecision,
)
from refld.text.folding import fold_to_alphanumeric
from refld.util.blocking_keys import KeyType, hash_key
from refld.util.hashing import compute_record_digest
from refld.util.union_find import group_indices


def build_person_name(name: AgentName, work: Work) -> EntityName:
    """Return how a decision identifies the contributor `name` of `work`."""
    scope = work.title or " ".join(
        str(value) for value in (work.year, work.volume, work.first_page) if value
    )
    return EntityName(format_person_name(name), scope)


def format_person_name(name: AgentName) -> str:
    """Return `name` as a decision writes it."""
    text = f"{name.sort_name}, {name.given or ''}".removesuffix(", ")
    return text if fold_to_alphanumeric(text) else "unnamed"


def build_name_key(entity: EntityType, text: str) -> str:
    """Return the key of the name `text` of an `entity`, without a scope."""
    if entity == "person":
        # A work's "J. Roe" becomes "Jane Roe" when a fuller reference to it arrives.
        family, _, given = text.partition(",")
        text = family + fold_to_alphanumeric(given)[:1]
    return fold_to_alphanumeric(text)


def _get_spelling(name: AgentName) -> tuple[str | None, ...]:
    return name.given, name.family, name.suffix


class EntityDecisions:
    """Those of `decisions` that concern entities of type `entity`. Falsy if there are none."""

    def __init__(self, entity: EntityType, decisions: Sequence[Decision] = ()) -> None:
        self._entity = entity
        self._titles = KeyGroups()
        # The index of the latest edit that has each spelling of a person's name.
        self._spelling_indices: dict[tuple[str | None, ...], int] = {}
        for index, edit in enumerate(decisions if entity == "person" else ()):
            for name in edit.values.contributors if isinstance(edit, EditDecision) else ():
                self._spelling_indices[_get_spelling(name)] = index
            if isinstance(edit, EditDecision) and edit.former_title and edit.values.title:
                titles = edit.former_title, edit.values.title
                self._titles.merge_keys(map(fold_to_alphanumeric, titles))
        self.decisions = own_decisions = [
            decision
            for decision in decisions
            if isinstance(decision, MergeEntitiesDecision | SeparateEntitiesDecision)
            and decision.entity == entity
        ]
        self._constraints = [
            Constraint(
                list(map(self.build_key, decision.names)),
                list(map(self.build_key, getattr(decision, "others", ()))),
            )
            for decision in own_decisions
        ]
        self.names = {
            name for each in own_decisions for name in each.names + getattr(each, "others", ())
        }
        self._component_digests = compute_component_digests(self._constraints)
        self._detached_keys = {key for keys, others in self._constraints if others for key in keys}

    def __bool__(self) -> bool:
        return bool(self._constraints)

    def compute_digests(self) -> dict[str, str]:
        """Return a digest of all that these decisions say about each `build_name_key`."""
        values: defaultdict[str, list[object]] = defaultdict(list)
        for name in sorted(self.names, key=lambda name: (name.name, name.scope)):
            key = self.build_key(name)
            titles = self._titles.list_members(fold_to_alphanumeric(name.scope))
            value = name, self._component_digests[key], titles
            values[build_name_key(self._entity, name.name)].append(value)
        for spelling, index in self._spelling_indices.items():
            given, family, suffix = spelling
            text = format_person_name(AgentName(given, family, suffix=suffix))
            values[build_name_key(self._entity, text)].append((spelling, index))
        return {key: compute_record_digest(value) for key, value in values.items()}

    def build_blocking_keys(self, name: EntityName) -> list[int]:
        """Return the keys that put the mention `name` in one batch with those decided with it."""
        digest = self._component_digests.get(self.build_key(name))
        return [hash_key(digest, KeyType.CONNECTION)] if digest else []

    def are_separated(self, names: Sequence[EntityName]) -> bool:
        """Return whether a decision forbids that all of `names` are one entity."""
        return len(names) > 1 and len(set(self.correct_labels([0] * len(names), names))) > 1

    def correct_labels(self, labels: Sequence[Hashable], names: Sequence[EntityName]) -> list[int]:
        """Return the cluster `labels` of the mentions `names`, with the decisions applied.

        A mention that no decision names stays with the part of its cluster that was not detached.
        """
        keys = [
            key if key in self._component_digests else f"#{index}"
            for index, key in enumerate(map(self.build_key, names))
        ]
        groups = resolve_constraints(self._constraints)
        for indices in group_indices(labels):
            groups.merge_keys(
                sorted(
                    (keys[index] for index in indices),
                    key=lambda key: (key in self._detached_keys, key.startswith("#")),
                )
            )
        first_indices: dict[str, int] = {}
        return [first_indices.setdefault(groups.get_root(k), i) for i, k in enumerate(keys)]

    def correct_name(self, name: AgentName, names: Sequence[AgentName]) -> AgentName:
        """Return the one of a person's `names` that was typed in the latest edit, or else `name`.

        Initials do not replace the given name of `name`, because many people share them.
        """
        indices = self._spelling_indices
        edited_names = [each for each in names if _get_spelling(each) in indices] if indices else []
        if not edited_names:
            return name
        edited = max(edited_names, key=lambda each: indices[_get_spelling(each)])
        is_spelled_out = any(map(str.islower, edited.given or ""))
        given = edited.given if is_spelled_out else name.given
        return replace(name, given=given, family=edited.family, suffix=edited.suffix)

    def is_detached(self, name: EntityName) -> bool:
        """Return whether a decision detaches the mention `name` from others."""
        return self.build_key(name) in self._detached_keys

    def are_related(self, names: Sequence[EntityName], others: Sequence[EntityName]) -> bool:
        """Return whether one of `names` is merged with, or separated from, one of `others`."""
        groups = self._groups
        roots, other_roots = (
            {
                groups.get_root(key)
                for key in map(self.build_key, side)
                if key in self._component_digests
            }
            for side in (names, others)
        )
        return any(
            root in other_roots or groups.list_separated_roots(root) & other_roots for root in roots
        )

    def list_merged_names(self, name: EntityName) -> list[EntityName]:
        """Return the names in the decisions that are one entity with `name`."""
        get_root, root = self._groups.get_root, self._groups.get_root(self.build_key(name))
        return [other for other in self.names if get_root(self.build_key(other)) == root]

    @cached_property
    def _groups(self) -> KeyGroups:
        return resolve_constraints(self._constraints)

    def build_key(self, name: EntityName) -> str:
        """Return the key that is equal for the mentions that one name in a decision matches."""
        scope = self._titles.get_root(fold_to_alphanumeric(name.scope))
        return f"{build_name_key(self._entity, name.name)} {scope}"
