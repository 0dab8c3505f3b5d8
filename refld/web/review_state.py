"""The curators' decisions joined to a graph snapshot, which may not include them yet."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from refld.records.references import Reference, Span
from refld.records.works import Work
from refld.review import DecisionSet
from refld.review.decision_types import (
    AcceptLinkDecision,
    Decision,
    DropDecision,
    JoinDecision,
    MergeDecision,
    RejectLinkDecision,
    SeparateDecision,
    SplitDecision,
)
from refld.review.keys import build_reference_key, remap_spans
from refld.web.graph_columns import IndexedReference, LinkQueueItem
from refld.web.snapshot import GraphSnapshot, LinkEvidence, ReferenceDetail


class _UntaggedParser:
    """Creates entries without fields, which is enough to preview their boundaries."""

    def parse_references(self, texts: Sequence[str]) -> list[Reference]:
        return [Reference(text, (), Work(), 0) for text in texts]


class ReferenceView(Struct, frozen=True):
    """A reference with its spans after the curator's decision, if any."""

    reference: IndexedReference
    detail: ReferenceDetail
    spans: tuple[Span, ...]
    decision: Decision | None
    is_pending: bool  # the next run changes the reference


class LinkView(Struct, frozen=True):
    """A link or link candidate with the curator's decision, if any."""

    evidence: LinkEvidence
    decision: AcceptLinkDecision | RejectLinkDecision | None

    @property
    def is_pending(self) -> bool:
        """Return whether the decision differs from the graph, so the next run applies it."""
        return (
            bool(self.decision)
            and isinstance(self.decision, AcceptLinkDecision) != self.evidence.is_linked
        )


class ReviewState:
    """An index of `decision_set` by reference key and link target."""

    def __init__(self, decision_set: DecisionSet) -> None:
        self.decision_set = decision_set
        self._entry_decisions: dict[str, Decision] = {}
        self._cluster_decisions: dict[str, list[MergeDecision | SeparateDecision]] = {}
        self._reviewed_targets = {
            decision.uri
            for decision in decision_set.decisions
            if isinstance(decision, AcceptLinkDecision | RejectLinkDecision)
        }
        for decision in decision_set.decisions:
            removed_texts, added_texts = _get_entry_changes(decision)
            self._entry_decisions.update(
                {build_reference_key(text): decision for text in removed_texts}
            )
            for text in added_texts:
                self._entry_decisions.pop(build_reference_key(text), None)
            if isinstance(decision, MergeDecision | SeparateDecision):
                other_texts = decision.others if isinstance(decision, SeparateDecision) else ()
                for text in decision.texts + other_texts:
                    self._cluster_decisions.setdefault(build_reference_key(text), []).append(
                        decision
                    )
        self._reviewed_keys = decision_set.relabel_decisions.keys() | self._entry_decisions.keys()

    @classmethod
    def load_file(cls, path: Path) -> ReviewState:
        """Load the decisions file at `path`. Raise `RefldError` if it is malformed."""
        return cls(DecisionSet.load_file(path))

    def build_reference_view(
        self, snapshot: GraphSnapshot, reference: IndexedReference
    ) -> ReferenceView:
        """Return `reference` with its details from `snapshot` and the decision that applies."""
        detail = snapshot.get_reference_detail(reference.uri)
        if entry_decision := self.get_entry_decision(snapshot, reference):
            return ReferenceView(reference, detail, detail.spans, entry_decision, is_pending=True)
        if relabel_decision := self.decision_set.get_relabel_decision(reference.text):
            spans = remap_spans(relabel_decision, reference.text)
            return ReferenceView(
                reference, detail, spans, relabel_decision, is_pending=spans != detail.spans
            )
        return ReferenceView(reference, detail, detail.spans, None, is_pending=False)

    def build_link_views(self, snapshot: GraphSnapshot, work_uri: str) -> list[LinkView]:
        """Return the links of `work_uri`, including rejected or added ones not in `snapshot`."""
        link_decisions = (
            self.decision_set.get_link_decisions(snapshot.get_aliases(work_uri))
            if self._reviewed_targets
            else {}
        )
        evidence_list = snapshot.get_link_evidence(work_uri)
        target_uris = {link.target_uri for link in evidence_list}
        decisions_without_link = (
            decision for uri, decision in link_decisions.items() if uri not in target_uris
        )
        evidence_list += [
            LinkEvidence(link.uri, link.label, link.source, is_linked=False)
            for link in decisions_without_link
        ]
        return [LinkView(link, link_decisions.get(link.target_uri)) for link in evidence_list]

    def list_pending_entries(self, snapshot: GraphSnapshot, paper_uri: str) -> list[str]:
        """Return the texts of the entries that `paper_uri` has after the next run."""
        parser = _UntaggedParser()
        references = parser.parse_references(
            [reference.text for reference in snapshot.get_references(paper_uri)]
        )
        entries = self.decision_set.entry_edits.apply_edits(references, parser)
        return [entry.text for entry in entries]

    def get_entry_decision(
        self, snapshot: GraphSnapshot, reference: IndexedReference
    ) -> Decision | None:
        """Return the split, join or drop by which the next run replaces `reference`, if any."""
        decision = self._entry_decisions.get(reference.key)
        if decision is None or reference.paper_uri is None:
            return None
        texts = self.list_pending_entries(snapshot, reference.paper_uri)
        return None if reference.key in map(build_reference_key, texts) else decision

    def list_new_entries(self, snapshot: GraphSnapshot, reference: IndexedReference) -> list[str]:
        """Return the entries that the next run adds to the paper, if it replaces `reference`."""
        if not (reference.paper_uri and self.get_entry_decision(snapshot, reference)):
            return []
        old_keys = {old.key for old in snapshot.get_references(reference.paper_uri)}
        texts = self.list_pending_entries(snapshot, reference.paper_uri)
        return [text for text in texts if build_reference_key(text) not in old_keys]

    def list_work_texts(self, snapshot: GraphSnapshot, work_uri: str) -> list[str]:
        """Return the primary aliases of `work_uri` that the next run neither drops nor detaches."""
        detached_keys = {
            build_reference_key(text)
            for decision, is_pending in self.get_cluster_decisions(snapshot, work_uri).items()
            if is_pending and isinstance(decision, SeparateDecision)
            for text in decision.texts
        }
        return [
            text
            for text in snapshot.get_primary_aliases(work_uri)
            if (key := build_reference_key(text)) not in detached_keys
            and not isinstance(self._entry_decisions.get(key), DropDecision)
        ]

    def get_cluster_decisions(
        self, snapshot: GraphSnapshot, work_uri: str
    ) -> dict[MergeDecision | SeparateDecision, bool]:
        """Map each merge or separate decision on `work_uri` to whether it is pending."""
        keys = dict.fromkeys(
            map(
                build_reference_key,
                snapshot.get_aliases(work_uri) if self._cluster_decisions else (),
            )
        )

        def is_pending(decision: MergeDecision | SeparateDecision) -> bool:
            membership_flags = [build_reference_key(text) in keys for text in decision.texts]
            if isinstance(decision, MergeDecision):
                return not all(membership_flags)
            return any(membership_flags) and any(
                build_reference_key(text) in keys for text in decision.others
            )

        return {
            decision: is_pending(decision)
            for key in keys
            for decision in self._cluster_decisions.get(key, ())
        }

    def list_unreviewed_references(self, snapshot: GraphSnapshot) -> list[IndexedReference]:
        """Return the references in `snapshot` without a decision, by ascending confidence."""
        return [
            reference
            for reference in snapshot.index.reference_queue
            if reference.key not in self._reviewed_keys
        ]

    def list_unreviewed_links(self, snapshot: GraphSnapshot) -> list[LinkQueueItem]:
        """Return the candidates, then the links, without a decision, by ascending score."""
        return [
            link
            for link in snapshot.index.link_queue
            if link.target_uri not in self._reviewed_targets
            or link.target_uri
            not in self.decision_set.get_link_decisions(snapshot.get_aliases(link.work_uri))
        ]


def _get_entry_changes(decision: Decision) -> tuple[Sequence[str], Sequence[str]]:
    """Return the entry texts that `decision` removes and those that it adds."""
    if isinstance(decision, SplitDecision):
        joined_texts = [" ".join(decision.parts)]
        return (
            (decision.parts, joined_texts)
            if isinstance(decision, JoinDecision)
            else (joined_texts, decision.parts)
        )
    return [decision.text] if isinstance(decision, DropDecision) else [], []
