"""Applies decisions about where entries begin and end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Protocol

from msgspec.structs import replace

from refld.records.references import Mention, Reference, Span
from refld.records.works import Work
from refld.review.decision_types import Decision, DropDecision, JoinDecision, SplitDecision
from refld.review.keys import split_text
from refld.text.folding import extract_words, fold_to_alphanumeric

_PREFIX_LENGTH = 16


class EntryParser(Protocol):
    """The pipeline stage that runs again after a split or a join."""

    def parse_references(self, texts: Sequence[str]) -> list[Reference]:
        """Parse each of `texts` independently into one reference."""


class ReferenceParser(EntryParser, Protocol):
    """The pipeline stages that run again after a correction."""

    def build_work(self, text: str, spans: Sequence[Span]) -> Work:
        """Build the work from the labelled `spans` of `text`."""

    def resolve_short_forms(self, references: Sequence[Reference]) -> list[Reference]:
        """Return one paper's `references` with repeated authors and short forms resolved."""


@dataclass(slots=True)
class EditLog:
    """The decisions that applied, and each entry that they created, even if it was edited again."""

    decisions: set[Decision] = field(default_factory=set)
    entries: list[Reference] = field(default_factory=list)


@dataclass(slots=True)
class _Fragment:
    """The text between two offsets that are, or have been, boundaries of entries."""

    text: str
    entry: Reference  # the entry that contains it
    is_entry_start: bool = True
    is_decided: bool = False  # a decision set `is_entry_start`

    @property
    def folded_text(self) -> str:
        return fold_to_alphanumeric(self.text)


class EntryEdits:
    """Applies split, join and drop decisions.

    A decision matches any consecutive fragments whose concatenation equals its text, so it still
    applies when a new model or an earlier decision segments that text differently. It replaces the
    model's boundaries within its text, and keeps those of earlier decisions that it does not name.
    """

    def __init__(self, decisions: Sequence[SplitDecision | DropDecision]) -> None:
        self.decisions = decisions
        self._folded_texts = [
            fold_to_alphanumeric(" ".join(decision.named_texts)) for decision in decisions
        ]
        self._indices_by_prefix: dict[str, list[int]] = {}
        for decision_index, folded_text in enumerate(self._folded_texts):
            self._indices_by_prefix.setdefault(folded_text[:_PREFIX_LENGTH], []).append(
                decision_index
            )
        self._prefix_lengths = sorted({len(prefix) for prefix in self._indices_by_prefix})

    def apply_edits(
        self,
        references: Sequence[Reference],
        parser: EntryParser,
        log: EditLog | None = None,
    ) -> list[Reference]:
        """Return `references` with the decisions applied in order, each to the previous result.

        `log` gets those that match, and the entries that they create.
        """
        # A copy gives each entry its own identity, even if `references` repeats one object.
        fragments = [_Fragment(reference.text, replace(reference)) for reference in references]
        resume_position = (-1, 0)
        while self.decisions:
            match = min(
                (edit for edit in self._iter_matches(fragments) if edit[:2] >= resume_position),
                default=None,
            )
            if match is None:
                break
            decision_index, start, end = match
            end = _move_boundaries(self.decisions[decision_index], fragments, start, end)
            new_entries = _rebuild_entries(fragments, parser)
            if log:
                log.decisions.add(self.decisions[decision_index])
                log.entries += new_entries
            resume_position = (decision_index, end)
        return [fragment.entry for fragment in fragments if fragment.is_entry_start]

    def _iter_matches(self, fragments: Sequence[_Fragment]) -> Iterator[tuple[int, int, int]]:
        """Yield the decision index, start and end of each matching slice of `fragments`."""
        folded_texts = [fragment.folded_text for fragment in fragments]
        concatenated_text = "".join(folded_texts)
        offsets = list(accumulate(map(len, folded_texts), initial=0))
        index_by_offset = {offset: index for index, offset in reversed(list(enumerate(offsets)))}
        for start, offset in enumerate(offsets[:-1]):
            for length in self._prefix_lengths if folded_texts[start] else ():
                for decision_index in self._indices_by_prefix.get(
                    concatenated_text[offset : offset + length], ()
                ):
                    expected_text = self._folded_texts[decision_index]
                    end = index_by_offset.get(offset + len(expected_text))
                    if end is not None and concatenated_text.startswith(expected_text, offset):
                        yield decision_index, start, end


def _move_boundaries(
    decision: SplitDecision | DropDecision, fragments: list[_Fragment], start: int, end: int
) -> int:
    """Apply `decision` to `fragments[start:end]`, and return the new end of that slice."""
    if isinstance(decision, DropDecision):
        first = fragments[start]
        del fragments[start:end]
        if start < len(fragments):
            following = fragments[start]
            following.is_entry_start = True
            if first.entry.after_gap and first.entry is not following.entry:
                # Otherwise an "Ibid." after the dropped entry would resolve across the gap.
                old_entry, new_entry = following.entry, replace(following.entry, after_gap=True)
                for fragment in fragments:
                    fragment.entry = new_entry if fragment.entry is old_entry else fragment.entry
        return start
    for fragment in fragments[start + 1 : end]:
        fragment.is_entry_start &= fragment.is_decided
    index = start
    for part in decision.parts[:-1]:
        remaining_length = len(fold_to_alphanumeric(part))
        while remaining_length >= (length := len(fragments[index].folded_text)):
            remaining_length, index = remaining_length - length, index + 1
        if remaining_length:
            fragment = fragments[index]
            head, tail = split_text(fragment.text, remaining_length, part)
            if not fold_to_alphanumeric(tail):
                break  # the boundary is within one character, such as "ß"
            fragment.text, index, end = head, index + 1, end + 1
            fragments.insert(index, _Fragment(tail, fragment.entry))
        fragments[index].is_entry_start = not isinstance(decision, JoinDecision)
        fragments[index].is_decided = True
    return end


def _rebuild_entries(fragments: list[_Fragment], parser: EntryParser) -> list[Reference]:
    """Parse and return each entry whose boundaries moved, with what its former entries had."""
    starts = [index for index, fragment in enumerate(fragments) if fragment.is_entry_start]
    groups = [fragments[start:end] for start, end in pairwise([*starts, len(fragments)])]
    groups = [
        group
        for group in groups
        if "".join(fragment.folded_text for fragment in group)
        != fold_to_alphanumeric(group[0].entry.text)
    ]
    texts = [" ".join(fragment.text for fragment in group) for group in groups]
    old_entries = [list({id(f.entry): f.entry for f in group}.values()) for group in groups]
    indices_by_old_entry: dict[int, list[int]] = {}
    for index, entries in enumerate(old_entries):
        for entry in entries:
            indices_by_old_entry.setdefault(id(entry), []).append(index)
    for index, parsed in enumerate(parser.parse_references(texts) if texts else ()):
        first = old_entries[index][0]
        is_head = indices_by_old_entry[id(first)][0] == index
        mentions: list[Mention] = []
        former_texts: list[str] = []
        for entry in old_entries[index]:
            indices = indices_by_old_entry[id(entry)]
            if index == indices[0]:
                mentions += entry.mentions
            if index == _find_title_index(entry, indices, texts):
                former_texts += entry.text, *entry.former_texts
        entry = replace(
            parsed,
            # The parts of a note share its marker. In a list, only the first part keeps it.
            marker=first.marker if is_head or first.in_note else None,
            page=first.page,
            in_note=first.in_note,
            after_gap=is_head and first.after_gap,
            mentions=tuple(mentions),
            former_texts=tuple(dict.fromkeys(former_texts)),
        )
        for fragment in groups[index]:
            fragment.entry = entry
    return [group[0].entry for group in groups]


def _find_title_index(entry: Reference, indices: Sequence[int], texts: Sequence[str]) -> int:
    """Return the first of `indices` whose text has the most words of the title of `entry`."""
    title_words = set(extract_words(entry.work.title or ""))
    return max(indices, key=lambda i: len(title_words.intersection(extract_words(texts[i]))))
