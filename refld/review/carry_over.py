"""Applies decisions to the entries that a new extraction of the same file delimits differently."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from refld.records.references import Reference
from refld.review.decision_types import DropDecision, JoinDecision, SplitDecision
from refld.review.entry_edits import EditLog, EntryEdits, EntryParser
from refld.review.keys import build_reference_key, split_text
from refld.review.text_overlap import TextOverlap, find_overlap
from refld.text.folding import fold_to_alphanumeric
from refld.util.hashing import compute_digest


class FormerEntry(Struct, frozen=True, array_like=True):
    """An entry that a decision names and that only an earlier extraction of a file had.

    It is stored, and has no text of the paper, which may be withheld later.
    """

    digest: str
    marker: str | None
    page: int | None
    sibling_digests: tuple[str, ...] = ()  # of the other entries at its location

    def is_near(self, reference: Reference) -> bool:
        """Return whether `reference` is in the same note, or if unnumbered, on a nearby page."""
        return abs((self.page or 0) - (reference.page or 0)) <= 1 and (
            not (self.marker and reference.marker) or self.marker == reference.marker
        )


def compute_text_digest(text: str) -> str:
    """Return the digest of the reference key of `text`."""
    return compute_digest(build_reference_key(text))


def build_former_entry(entry: Reference, old_entries: Sequence[Reference]) -> FormerEntry:
    """Return the record of `entry`, which the curator saw among the extracted `old_entries`."""
    former = FormerEntry(compute_text_digest(entry.text), entry.marker, entry.page)
    digests = {compute_text_digest(other.text) for other in old_entries if former.is_near(other)}
    return replace(former, sibling_digests=tuple(sorted(digests - {former.digest})))


class DecisionCarrier:
    """Carries decisions over from `former_entries` to the references of one paper."""

    def __init__(self, former_entries: Iterable[FormerEntry], parser: EntryParser) -> None:
        self._parser = parser
        self._entries_by_digest: dict[str, list[FormerEntry]] = {}
        for entry in former_entries:
            self._entries_by_digest.setdefault(entry.digest, []).append(entry)

    def apply_entry_decisions(
        self,
        references: Sequence[Reference],
        decisions: Iterable[SplitDecision | DropDecision],
        log: EditLog,
    ) -> list[Reference]:
        """Return `references` with `decisions` applied, adding to `log` each that now holds."""
        entries = list(references)
        for decision in decisions if self._entries_by_digest else ():
            for former in self._list_former_entries(decision):
                if isinstance(decision, DropDecision):
                    is_applied = self._drop_entries(entries, decision, former)
                elif isinstance(decision, JoinDecision):
                    is_applied = self._join_entries(entries, decision, former)
                else:
                    is_applied = self._split_entries(entries, decision, former)
                if is_applied:
                    log.decisions.add(decision)
        return entries

    def find_successors(
        self, references: Sequence[Reference], texts: Iterable[str]
    ) -> dict[int, list[str]]:
        """Map indices of `references` to those of `texts` whose only successor is that entry."""
        texts_by_index: dict[int, list[str]] = {}
        for text in texts if self._entries_by_digest else ():
            for former in self._entries_by_digest.get(compute_text_digest(text), ()):
                overlaps = _find_overlaps(references, text, former)
                indices = [index for index, overlap in overlaps.items() if overlap.is_same_citation]
                # The fields of an entry with several citations are those of the first.
                if indices and indices == list(overlaps)[:1]:
                    texts_by_index.setdefault(indices[0], []).append(text)
        return {index: list(dict.fromkeys(texts)) for index, texts in texts_by_index.items()}

    def _list_former_entries(self, decision: SplitDecision | DropDecision) -> list[FormerEntry]:
        """Return a former entry for each location of the texts of `decision`."""
        entries = {
            (entry.marker, entry.page): entry
            for text in decision.named_texts
            for entry in self._entries_by_digest.get(compute_text_digest(text), ())
        }
        return list(entries.values())

    def _drop_entries(
        self, entries: list[Reference], decision: DropDecision, former: FormerEntry
    ) -> bool:
        overlaps = _find_overlaps(entries, decision.text, former)
        indices = [index for index, overlap in overlaps.items() if overlap.covers_new_text]
        for index in reversed(indices):
            if entries.pop(index).after_gap and index < len(entries):
                entries[index] = replace(entries[index], after_gap=True)
        return bool(indices) and len(indices) == len(overlaps)

    def _split_entries(
        self, entries: list[Reference], decision: SplitDecision, former: FormerEntry
    ) -> bool:
        overlaps = _find_overlaps(entries, " ".join(decision.parts), former)
        ends = list(accumulate(len(fold_to_alphanumeric(part)) for part in decision.parts[:-1]))
        for index, overlap in reversed(overlaps.items()):
            parts, first, last = [entries[index].text], overlap.blocks[0], overlap.blocks[-1]
            for part, end in reversed(list(zip(decision.parts, ends, strict=False))):
                if first.a < end < last.a + last.size:
                    parts[:1] = split_text(parts[0], overlap.map_offset(end), part)
            if len(parts := list(filter(fold_to_alphanumeric, parts))) > 1:
                self._edit_slice(entries, index, index + 1, SplitDecision(tuple(parts)))
        return bool(overlaps)

    def _join_entries(
        self, entries: list[Reference], decision: JoinDecision, former: FormerEntry
    ) -> bool:
        indices: set[int] = set()
        for part in decision.parts:
            digest = compute_text_digest(part)
            # A part that is unchanged may have another marker, and is among the siblings.
            location = self._entries_by_digest.get(digest, [replace(former, marker=None)])
            overlaps: dict[int, TextOverlap] = {}
            for entry in location:
                if abs((entry.page or 0) - (former.page or 0)) <= 1:
                    siblings = tuple(key for key in entry.sibling_digests if key != digest)
                    overlaps |= _find_overlaps(
                        entries, part, replace(entry, sibling_digests=siblings)
                    )
            if not overlaps:
                return False
            indices.update(overlaps)
        start, end = min(indices), max(indices) + 1
        if end - start != len(indices):
            return False
        if end - start > 1:
            texts = tuple(entry.text for entry in entries[start:end])
            self._edit_slice(entries, start, end, JoinDecision(texts))
        return True

    def _edit_slice(
        self, entries: list[Reference], start: int, end: int, decision: SplitDecision
    ) -> None:
        entries[start:end] = EntryEdits([decision]).apply_edits(entries[start:end], self._parser)


def _find_overlaps(
    references: Sequence[Reference], text: str, former: FormerEntry
) -> dict[int, TextOverlap]:
    """Return the overlap of `text` with each of `references` that is near `former` and is new."""
    return {
        index: overlap
        for index, reference in enumerate(references)
        if former.is_near(reference)
        and compute_text_digest(reference.text) not in former.sibling_digests
        and (overlap := find_overlap(text, reference.text))
    }
