"""Indexes the decisions about one dataset and applies them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from refld.records.links import LinkResult
from refld.records.papers import Paper
from refld.records.references import Reference, Span, TaggedReference
from refld.records.works import Work
from refld.review import work_decisions
from refld.review.carry_over import DecisionCarrier, FormerEntry
from refld.review.constraints import compute_component_digests, resolve_constraints
from refld.review.decision_types import (
    AcceptLinkDecision,
    Decision,
    DropDecision,
    EditDecision,
    EntityType,
    RejectLinkDecision,
    RelabelDecision,
    SplitDecision,
)
from refld.review.entity_decisions import EntityDecisions
from refld.review.entry_edits import EditLog, EntryEdits, ReferenceParser
from refld.review.keys import build_reference_key, format_checksum_alias, remap_spans
from refld.review.log import read_decisions


class DecisionSet:
    """An ordered set of decisions, falsy if empty. The later of two conflicting ones applies."""

    def __init__(self, decisions: Iterable[Decision] = ()) -> None:
        self.decisions = tuple(decisions)
        self._relabel_indices = {
            build_reference_key(decision.text): index
            for index, decision in enumerate(self.decisions)
            if isinstance(decision, RelabelDecision)
        }
        self.relabel_decisions = {
            build_reference_key(decision.text): decision
            for decision in self.decisions
            if isinstance(decision, RelabelDecision)
        }
        self.entry_edits = EntryEdits(
            [d for d in self.decisions if isinstance(d, SplitDecision | DropDecision)]
        )
        constraints = work_decisions.list_constraints(self.decisions)
        self.work_groups = resolve_constraints(constraints)
        self.group_digests = compute_component_digests(constraints)
        self._work_decision_indices = work_decisions.index_work_decisions(self.decisions)
        self._named_texts = {
            build_reference_key(text): text for d in self.decisions for text in d.named_texts
        }.values()
        self._has_edits = any(isinstance(decision, EditDecision) for decision in self.decisions)

    @classmethod
    def load_file(cls, path: Path) -> DecisionSet:
        """Load `path`, treating a missing file as empty. Raise `RefldError` on an invalid line."""
        return cls(read_decisions(path))

    def __bool__(self) -> bool:
        return bool(self.decisions)

    def correct_paper(
        self, paper: Paper, parser: ReferenceParser, former_entries: Sequence[FormerEntry] = ()
    ) -> Paper:
        """Return `paper` with the split, join, drop, relabel and edit decisions applied.

        The decisions on the `former_entries` of its file are carried over to their successors.
        """
        if paper.content_id:
            work = self.edit_work([format_checksum_alias(paper.content_id)], paper.work)
            paper = paper if work == paper.work else replace(paper, work=work)
        references = self.edit_entries(paper, parser, former_entries, EditLog())
        carrier = DecisionCarrier(former_entries, parser)
        for index, texts in carrier.find_successors(references, self._named_texts).items():
            references[index] = self._add_former_texts(references[index], texts)
        references = self.relabel_references(references, parser)
        if tuple(references) == paper.references:
            return paper
        # "Ibid." after a split entry now refers to its last part, so all are resolved again.
        unresolved = [
            replace(reference, short_form=False, refers_to=None) for reference in references
        ]
        status = "no-references" if paper.status == "ok" and not references else paper.status
        return replace(
            paper, status=status, references=tuple(parser.resolve_short_forms(unresolved))
        )

    def edit_entries(
        self,
        paper: Paper,
        parser: ReferenceParser,
        former_entries: Sequence[FormerEntry],
        log: EditLog,
    ) -> list[Reference]:
        """Return the entries of `paper` after splits, joins and drops, which `log` records."""
        edits, carrier = self.entry_edits, DecisionCarrier(former_entries, parser)
        references = carrier.apply_entry_decisions(paper.references, edits.decisions, log)
        log.entries += references
        return edits.apply_edits(references, parser, log)

    def list_entry_versions(
        self, paper: Paper, parser: ReferenceParser, former_entries: Sequence[FormerEntry] = ()
    ) -> list[Reference]:
        """Return each entry of `paper` that a curator may have seen, even if it is dropped."""
        log = EditLog(entries=list(paper.references))
        self.edit_entries(paper, parser, former_entries, log)
        return log.entries

    def _add_former_texts(self, reference: Reference, texts: Sequence[str]) -> Reference:
        """Return `reference` as the successor of `texts`. Its own relabel decision has priority."""
        relabelled_texts = list(filter(self.get_relabel_decision, texts))
        is_relabelled = len(relabelled_texts) == 1 and not self.get_relabel_decision(reference.text)
        return replace(
            reference,
            former_texts=(*reference.former_texts, *texts),
            relabelled_text=relabelled_texts[0] if is_relabelled else None,
        )

    def relabel_references(
        self, references: Sequence[Reference], parser: ReferenceParser
    ) -> list[Reference]:
        """Return `references`, in the same order, with the relabel and edit decisions applied."""
        corrected = list(references)
        for index, reference in enumerate(references):
            work = reference.work
            if decision := self.get_relabel_decision(reference.relabelled_text or reference.text):
                spans = remap_spans(decision, reference.text)
                if reference.relabelled_text:
                    spans = _add_unreviewed_spans(spans, reference, decision.text)
                work = parser.build_work(reference.text, spans)
                corrected[index] = replace(reference, spans=spans, confidence=1.0)
            work = self.edit_work((reference.text, *reference.former_texts), work)
            corrected[index] = replace(corrected[index], work=work)
        return corrected

    def get_relabel_decision(self, text: str) -> RelabelDecision | None:
        """Return the relabel decision for the reference `text`, or None."""
        return (
            self.relabel_decisions.get(build_reference_key(text))
            if self.relabel_decisions
            else None
        )

    def get_relabel_index(self, text: str) -> int | None:
        """Return the index in `decisions` of the relabel decision for `text`, or None."""
        return (
            self._relabel_indices.get(build_reference_key(text)) if self._relabel_indices else None
        )

    def list_work_decision_indices(self, texts: Iterable[str]) -> list[int]:
        """Return the sorted indices of the link and edit decisions on the work of `texts`."""
        keys = map(build_reference_key, texts) if self._work_decision_indices else ()
        return sorted({i for key in keys for i in self._work_decision_indices.get(key, ())})

    def list_edit_decisions(self, texts: Iterable[str]) -> list[EditDecision]:
        """Return the edit decisions on the work that `texts` cite, oldest first."""
        indices = self.list_work_decision_indices(texts) if self._has_edits else ()
        return [d for index in indices if isinstance(d := self.decisions[index], EditDecision)]

    def edit_work(self, texts: Iterable[str], work: Work) -> Work:
        """Return `work`, which `texts` cite, with the edit decisions applied."""
        for decision in self.list_edit_decisions(texts):
            work = decision.edit_work(work)
        return work

    def build_cluster_constraints(
        self, aliases: Iterable[Sequence[str]]
    ) -> tuple[work_decisions.IndexPairs, work_decisions.IndexPairs]:
        """Return the must-link and cannot-link index pairs of the mentions that have `aliases`."""
        keys = (
            (index, key)
            for index, texts in enumerate(aliases if self.group_digests else ())
            for key in map(build_reference_key, texts)
            if key in self.group_digests
        )
        return work_decisions.build_index_pairs(self.work_groups, keys)

    def get_link_decisions(
        self, texts: Iterable[str]
    ) -> dict[str, AcceptLinkDecision | RejectLinkDecision]:
        """Return the latest decision per URI for the work that `texts` cite."""
        return {
            decision.uri: decision
            for decision in map(self.decisions.__getitem__, self.list_work_decision_indices(texts))
            if isinstance(decision, AcceptLinkDecision | RejectLinkDecision)
        }

    def correct_links(
        self, texts: Iterable[str], links: Sequence[LinkResult]
    ) -> tuple[LinkResult, ...]:
        """Return `links` with the accept and reject decisions for `texts` applied."""
        decisions_by_uri = self.get_link_decisions(texts)
        return (
            work_decisions.apply_link_decisions(decisions_by_uri.values(), links)
            if decisions_by_uri
            else tuple(links)
        )

    def build_entity_decisions(self, entity: EntityType) -> EntityDecisions:
        """Return the decisions that merge and separate entities of type `entity`."""
        return EntityDecisions(entity, self.decisions)

    def list_training_examples(self) -> list[TaggedReference]:
        """Return the relabelled and confirmed references as training examples."""
        return [
            TaggedReference(decision.text, remap_spans(decision, decision.text))
            for decision in self.relabel_decisions.values()
        ]


def _add_unreviewed_spans(
    spans: tuple[Span, ...], reference: Reference, reviewed_text: str
) -> tuple[Span, ...]:
    """Return `spans` with the other fields of `reference` that are outside `reviewed_text`."""
    whole_text = RelabelDecision(reviewed_text, ((0, len(reviewed_text), "note"),))
    reviewed, labels = remap_spans(whole_text, reference.text), {span.label for span in spans}
    added_spans = (
        span
        for span in reference.spans
        if span.label not in labels
        and all(span.end <= other.start or other.end <= span.start for other in (*reviewed, *spans))
    )
    return tuple(sorted((*spans, *added_spans), key=lambda span: span.start))
