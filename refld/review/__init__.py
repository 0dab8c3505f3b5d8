"""Curator decisions, which override the automatic results in every run."""

from refld.review.decision_types import EntityName
from refld.review.decisions import DecisionSet
from refld.review.entity_decisions import EntityDecisions, build_person_name
from refld.review.entry_edits import ReferenceParser
from refld.review.keys import format_checksum_alias, format_metadata_alias
from refld.review.log import get_decisions_path

__all__ = [
    "DecisionSet",
    "EntityDecisions",
    "EntityName",
    "ReferenceParser",
    "build_person_name",
    "format_checksum_alias",
    "format_metadata_alias",
    "get_decisions_path",
]
