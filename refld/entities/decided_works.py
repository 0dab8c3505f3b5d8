"""Finds the works that a new or removed decision on a person, venue or organisation concerns."""

from collections.abc import Iterator, Mapping
from typing import get_args

from msgspec import json

from refld.entities.organizations import build_entity_name, list_institutions
from refld.entities.publication_table import PublicationTable, StoredWork
from refld.entities.venue_variants import build_variant
from refld.review import DecisionSet
from refld.review.decision_types import EntityType
from refld.review.entity_decisions import build_name_key, format_person_name
from refld.settings import ProceedingsSettings
from refld.util.hashing import compute_digest

type NameDigests = Mapping[EntityType, Mapping[str, str]]
"""A digest of the decisions that concern a name, by the digest of the name's key."""


def encode_name_digests(decisions: DecisionSet) -> str:
    """Return the `NameDigests` of `decisions` as JSON, which contains no name."""
    digests = {
        entity: {
            compute_digest(key): digest
            for key, digest in decisions.build_entity_decisions(entity).compute_digests().items()
        }
        for entity in get_args(EntityType)
    }
    return json.encode(digests, order="sorted").decode()


def list_decided_works(
    publications: PublicationTable,
    old_digests: str | None,
    new_digests: str,
    proceedings: ProceedingsSettings | None,
) -> list[str]:
    """Return the paths of the works with a name whose digest differs in the two JSON texts."""
    old, new = (json.decode(text or "{}", type=NameDigests) for text in (old_digests, new_digests))
    changed_keys = {
        entity: keys
        for entity, digests in new.items()
        if (keys := {key for key, _ in digests.items() ^ old.get(entity, {}).items()})
    }
    return [
        row.path
        for row in (publications.iter_by_path("") if changed_keys else ())
        if any(
            compute_digest(build_name_key(entity, name)) in keys
            for entity, keys in changed_keys.items()
            for name in _iter_names(row, entity, proceedings)
        )
    ]


def _iter_names(
    row: StoredWork, entity: EntityType, proceedings: ProceedingsSettings | None
) -> Iterator[str]:
    work = row.value.work
    if entity == "person":
        yield from map(format_person_name, work.contributors)
    elif entity == "organization":
        yield from (build_entity_name(each).name for each in list_institutions(work).values())
    elif variant := build_variant(row, proceedings):
        yield variant.build_decision_name(is_series=True).name
