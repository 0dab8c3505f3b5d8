"""Applies merge and separate decisions to clustering, and link decisions to link results."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from refld.records.links import LinkCandidate, LinkResult
from refld.review.constraints import Constraint, KeyGroups
from refld.review.decision_types import (
    AcceptLinkDecision,
    Decision,
    EditDecision,
    MergeDecision,
    RejectLinkDecision,
    SeparateDecision,
)
from refld.review.keys import build_reference_key

ACCEPTED_REASON = "accepted by a curator"

IndexPairs = list[tuple[int, int]]


def list_constraints(decisions: Sequence[Decision]) -> list[Constraint]:
    """Return the constraints of `decisions` on reference keys, by ascending precedence.

    The references of an edited work stay together, even if a value that they shared is removed.
    """
    edits = [decision for decision in decisions if isinstance(decision, EditDecision)]
    others = [d for d in decisions if isinstance(d, MergeDecision | SeparateDecision)]
    return [
        Constraint(
            list(map(build_reference_key, decision.texts)),
            list(map(build_reference_key, getattr(decision, "others", ()))),
        )
        for decision in [*edits, *others]
    ]


def index_work_decisions(decisions: Sequence[Decision]) -> dict[str, list[int]]:
    """Map each reference key to the indices of the link and edit `decisions` that apply to it.

    A reference that is separated from a work leaves the work's accepted links and edits behind.
    """
    indices_by_key: dict[str, list[int]] = {}
    for index, decision in enumerate(decisions):
        if isinstance(decision, AcceptLinkDecision | RejectLinkDecision | EditDecision):
            for key in map(build_reference_key, decision.texts):
                indices_by_key.setdefault(key, []).append(index)
        elif isinstance(decision, SeparateDecision):
            retained_indices = {
                earlier_index
                for key in map(build_reference_key, decision.others)
                for earlier_index in indices_by_key.get(key, ())
                if not isinstance(decisions[earlier_index], RejectLinkDecision)
            }
            for key in indices_by_key.keys() & set(map(build_reference_key, decision.texts)):
                indices_by_key[key] = [i for i in indices_by_key[key] if i not in retained_indices]
    return indices_by_key


def build_index_pairs(
    groups: KeyGroups, keys: Iterable[tuple[int, str]]
) -> tuple[IndexPairs, IndexPairs]:
    """Return the must-link and cannot-link pairs of `groups`. `keys` are (index, key) pairs."""
    members: dict[str, list[int]] = {}
    for index, key in keys:
        members.setdefault(groups.get_root(key), []).append(index)
    must_link = [(first, second) for first, *others in members.values() for second in others]
    cannot_link = {
        (indices[0], members[other_root][0])
        for root, indices in members.items()
        for other_root in groups.list_separated_roots(root) & members.keys()
        if indices[0] < members[other_root][0]
    }
    return must_link, sorted(cannot_link)


def apply_link_decisions(
    decisions: Iterable[AcceptLinkDecision | RejectLinkDecision], links: Sequence[LinkResult]
) -> tuple[LinkResult, ...]:
    """Return one work's `links` with `decisions` applied, of which there is one per URI."""
    rejected = set()
    accepted = {}
    for decision in decisions:
        if isinstance(decision, RejectLinkDecision):
            rejected.add(decision.uri)
        else:
            accepted[decision.uri] = decision
    candidate_uris = {candidate.uri for link in links for candidate in link.candidates}
    added: dict[str, list[LinkCandidate]] = {}
    for uri, decision in sorted(accepted.items()):
        if uri not in candidate_uris:
            candidate = LinkCandidate(uri, decision.label or uri, 1.0, (ACCEPTED_REASON,))
            added.setdefault(decision.source, []).append(candidate)
    corrected_links = [_correct_link(link, set(accepted), rejected) for link in links]
    # An accepted URI replaces the automatic result of its source, but not an error result.
    retained_links = [
        link
        for link in corrected_links
        if link.source not in added
        or link.outcome == "unavailable"
        or any(candidate.uri in accepted for candidate in link.candidates)
    ]
    return (
        *retained_links,
        *(
            LinkResult(source, "linked", tuple(candidates))
            for source, candidates in sorted(added.items())
        ),
    )


def _correct_link(link: LinkResult, accepted: set[str], rejected: set[str]) -> LinkResult:
    remaining = [
        replace(candidate, score=1.0, reasons=(*candidate.reasons, ACCEPTED_REASON))
        if candidate.uri in accepted and ACCEPTED_REASON not in candidate.reasons
        else candidate
        for candidate in link.candidates
        if candidate.uri not in rejected
    ]
    accepted_candidates = tuple(candidate for candidate in remaining if candidate.uri in accepted)
    if accepted_candidates and link.outcome != "linked":
        return LinkResult(link.source, "linked", accepted_candidates)
    if link.candidates and not remaining:
        return LinkResult(link.source, "no-match")
    return replace(link, candidates=tuple(remaining))
