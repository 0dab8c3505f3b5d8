"""Tells which of a curator's decisions concern a reference, so that only its work is recomputed."""

from collections.abc import Iterable

from refld.records.papers import Paper
from refld.review import DecisionSet, format_checksum_alias
from refld.review.decision_types import AcceptLinkDecision, RejectLinkDecision
from refld.review.keys import build_reference_key
from refld.util.hashing import compute_record_digest


class DecisionIndex:
    """The digests by which assembly detects a change in `decisions`."""

    def __init__(self, decisions: DecisionSet) -> None:
        self._decisions = decisions
        self.has_groups = bool(decisions.group_digests)
        self.link_digest = compute_record_digest(
            [
                d
                for d in decisions.decisions
                if isinstance(d, AcceptLinkDecision | RejectLinkDecision)
            ]
        )

    def list_group_digests(self, texts: Iterable[str]) -> list[str]:
        """Return a digest of each connected set of merge and part decisions that names `texts`."""
        digests = self._decisions.group_digests
        keys = map(build_reference_key, texts) if digests else ()
        return sorted({digests[key] for key in keys if key in digests})

    def compute_signature(self, paper: Paper) -> list[object]:
        """Return a value that changes when a decision on `paper` or on its references does."""
        decisions = self._decisions
        if not decisions:
            return []
        aliases = [
            (reference.relabelled_text or reference.text, reference.text, *reference.former_texts)
            for reference in paper.references
        ]
        signature: list[object] = []
        for texts in ((format_checksum_alias(paper.content_id or ""),), *aliases):
            indices = decisions.list_work_decision_indices(texts)
            digests = self.list_group_digests(texts)
            relabel_index = decisions.get_relabel_index(texts[0])
            if indices or digests or relabel_index is not None:
                ids = [(index, decisions.decisions[index].id) for index in indices]
                signature.append((texts[0], ids, digests, relabel_index))
        return signature
