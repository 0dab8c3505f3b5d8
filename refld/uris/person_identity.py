"""Finds the contributors of a work among those of its earlier description."""

from collections.abc import Sequence

from msgspec.structs import replace

from refld.records.works import AgentName
from refld.text.folding import extract_words, fold_to_alphanumeric
from refld.uris.rows import RelatedEntitiesRow
from refld.util.hashing import compute_digest

_REDACTED_PREFIX = "#"


def match_persons(
    names: Sequence[AgentName], old_people: Sequence[tuple[AgentName, str]]
) -> dict[int, str]:
    """Return the old path of each person in `names` who is among `old_people`, by index."""
    unmatched = {index: entry for index, entry in enumerate(old_people) if not entry[0].name}
    if list(names) == [name for name, _ in old_people]:
        return {index: path for index, (_, path) in unmatched.items()}
    matches: dict[int, str] = {}
    for build_key in (_build_full_name_key, _build_family_initial_key, _build_family_key):
        indices_by_key: dict[str, list[int]] = {}
        for index, (name, _) in unmatched.items():
            indices_by_key.setdefault(build_key(name), []).append(index)
        for index, name in enumerate(names):
            if (
                index not in matches
                and not name.name
                and (old_indices := indices_by_key.get(build_key(name)))
            ):
                matches[index] = unmatched.pop(old_indices.pop(0))[1]
    return matches


def redact_names(row: RelatedEntitiesRow) -> RelatedEntitiesRow:
    """Return `row` with each name reduced to a digest that `match_persons` still matches."""
    return replace(row, people=[(_redact_name(name), path) for name, path in row.people])


def _redact_name(name: AgentName) -> AgentName:
    if name.name:
        return AgentName(name=_REDACTED_PREFIX)
    return AgentName(family=_build_full_name_key(name))


def _build_full_name_key(name: AgentName) -> str:
    if name.family and name.family.startswith(_REDACTED_PREFIX):
        return name.family
    return _REDACTED_PREFIX + compute_digest(" ".join(sorted(extract_words(name.full_name))))


def _build_family_initial_key(name: AgentName) -> str:
    return f"{_build_family_key(name)} {fold_to_alphanumeric(name.given or '')[:1]}"


def _build_family_key(name: AgentName) -> str:
    return fold_to_alphanumeric(name.family or "")
