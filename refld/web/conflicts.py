"""Finds the decisions that the next run could not apply, so that they are refused at once."""

from fastapi import HTTPException

from refld.review import DecisionSet
from refld.review.decision_types import (
    AcceptLinkDecision,
    DropDecision,
    EditDecision,
    JoinDecision,
    MergeDecision,
    RelabelDecision,
)
from refld.review.keys import build_reference_key, remap_spans
from refld.text.folding import fold_to_alphanumeric
from refld.web.app_state import RequestContext
from refld.web.graph_columns import IndexedReference
from refld.web.value_form import NAME_FIELDS, TEXT_FIELDS
from refld.web.work_values import read_work


def check_not_dropped(context: RequestContext, reference: IndexedReference) -> None:
    """Raise `HTTPException` 409 if the next run drops `reference`."""
    decision = context.review_state.get_entry_decision(context.snapshot, reference)
    if isinstance(decision, DropDecision):
        raise HTTPException(
            409, f"“{reference.text[:60]}” is marked as not a reference. Undo that first."
        )


def check_relabel(
    context: RequestContext, reference: IndexedReference, decision: RelabelDecision
) -> None:
    """Raise `HTTPException` 409 if `reference` is replaced, or an edit overrides `decision`."""
    check_not_dropped(context, reference)
    view = context.review_state.build_reference_view(context.snapshot, reference)
    if view.is_pending and not isinstance(view.decision, RelabelDecision):
        verb = "joined" if isinstance(view.decision, JoinDecision) else "split"
        raise HTTPException(
            409, f"This entry is {verb} in the next run. Set the fields after it, or undo that."
        )
    old_work, new_work = (
        context.app_state.parser.build_work(reference.text, spans)
        for spans in (view.spans, remap_spans(decision, reference.text))
    )
    edited_work = context.review_state.decision_set.edit_work([reference.text], new_work)
    published_work = read_work(context.snapshot, reference.work_uri)
    inherited_edits = _list_overlapping_edits(context, reference)
    for name, label in (TEXT_FIELDS | NAME_FIELDS).items():
        old_value, new_value = getattr(old_work, name), getattr(new_work, name)
        is_overridden = new_value != getattr(edited_work, name) or any(
            getattr(edit.values, name)
            == getattr(published_work, name)
            not in (old_value, new_value)
            for edit in inherited_edits
            if name in edit.field_names
        )
        if old_value != new_value and is_overridden:
            raise HTTPException(
                409,
                f"“{label}” was typed in for this work, which outranks the fields of a reference. "
                "Change it under “Edit the values”, or undo that edit.",
            )


def check_link_target(context: RequestContext, work_uri: str, target_uri: str) -> None:
    """Raise `HTTPException` 409 if a work other than `work_uri` is linked to `target_uri`."""
    index, review_state = context.index, context.review_state
    decisions = review_state.decision_set
    other_uris = {link.work_uri for link in index.link_queue if link.target_uri == target_uri}
    other_uris.update(
        index.work_uris_by_key.get(build_reference_key(text), work_uri)
        for decision in decisions.decisions
        if isinstance(decision, AcceptLinkDecision) and decision.uri == target_uri
        for text in decision.texts
    )
    own_roots = _get_group_roots(context, decisions, work_uri)
    for other_uri in sorted(other_uris - {work_uri}):
        is_linked = any(
            isinstance(view.decision, AcceptLinkDecision)
            if view.decision
            else view.evidence.is_linked
            for view in review_state.build_link_views(context.snapshot, other_uri)
            if view.evidence.target_uri == target_uri
        )
        if is_linked and own_roots.isdisjoint(_get_group_roots(context, decisions, other_uri)):
            raise HTTPException(
                409,
                f"“{index.get_label(other_uri)[:120]}” is linked to this URI already. "
                "Merge the two works if they are one, or else reject that link first.",
            )


def check_merge(context: RequestContext, decision: MergeDecision) -> None:
    """Raise `HTTPException` 409 if `decision` merges two citing papers, even indirectly."""
    decisions = DecisionSet([*context.review_state.decision_set.decisions, decision])
    index, get_root = context.index, decisions.work_groups.get_root
    roots = {get_root(build_reference_key(text)) for text in decision.texts}
    work_uris = {
        index.work_uris_by_key.get(key) for key in decisions.group_digests if get_root(key) in roots
    }
    if len(paper_uris := sorted(index.paper_uris & work_uris)) > 1:
        first, second = (index.get_label(uri)[:80] for uri in paper_uris[:2])
        raise HTTPException(
            409,
            f"“{first}” and “{second}” are both citing papers, each with its own references, and "
            "cannot be merged. If they are one paper, remove one of the files from the inputs.",
        )


def _list_overlapping_edits(
    context: RequestContext, reference: IndexedReference
) -> list[EditDecision]:
    """Return the edits that `reference` may have inherited by a split or a join."""
    folded_text = fold_to_alphanumeric(reference.text)
    return [
        decision
        for decision in context.review_state.decision_set.decisions
        if isinstance(decision, EditDecision)
        and any(
            text in folded_text or folded_text in text
            for text in map(fold_to_alphanumeric, decision.texts)
        )
    ]


def _get_group_roots(context: RequestContext, decisions: DecisionSet, work_uri: str) -> set[str]:
    texts = context.review_state.list_work_texts(context.snapshot, work_uri)
    return {decisions.work_groups.get_root(build_reference_key(text)) for text in texts}
