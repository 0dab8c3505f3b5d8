"""The normalised form of a work for comparison, and the evidence type."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from refld.matching.designators import Designators, extract_designators
from refld.matching.names import build_family_name_key
from refld.records.works import AgentName, Work
from refld.text.folding import fold_text, fold_to_alphanumeric

# Longer values are truncated, which bounds the cost of a comparison.
MAX_WORD_COUNT = 80
MAX_NAME_COUNT = 40
_MAX_TEXT_LENGTH = 2_000

_SENTENCE_END_PATTERN = re.compile(r'[.?!"]')
_CLAUSE_END_PATTERN = re.compile(r"[:;,()\[\]]| -+ |--")
_WORD_PATTERN = re.compile(r"[a-z0-9]+")
_MARKUP_PATTERN = re.compile(r"</?[a-zA-Z][\w:]{0,15}>|&(?: ?[a-z]{2,6}|#\d{2,5});")
_NUMBER_PATTERN = re.compile(r"\d+")


class MatchEvidence(NamedTuple):
    """The value of one feature of `work_model`, and its description for a reader, if any."""

    feature: str
    reason: str
    value: float = 1.0


class FoldedClause(NamedTuple):
    """The folded words between one punctuation mark and the next."""

    words: list[str]
    is_sentence_end: bool


def split_clauses(text: str) -> list[FoldedClause]:
    """Split `text` at punctuation marks into clauses of folded words."""
    clauses = []
    for sentence in _SENTENCE_END_PATTERN.split(_normalise_text(text)):
        parts = [
            words
            for part in _CLAUSE_END_PATTERN.split(sentence)
            if (words := _WORD_PATTERN.findall(part))
        ]
        clauses += [FoldedClause(part, part is parts[-1]) for part in parts]
    return clauses


def _normalise_text(text: str) -> str:
    return fold_text(_MARKUP_PATTERN.sub(" ", text) if "&" in text or "<" in text else text)


class MatchRecord:
    """The normalised values of `work` and its raw reference `text`, computed lazily."""

    def __init__(self, work: Work, text: str = "", venue_names: Sequence[str] = ()) -> None:
        self.work = work
        half_length = _MAX_TEXT_LENGTH // 2
        self.text = (
            text
            if len(text) <= _MAX_TEXT_LENGTH
            else f"{text[:half_length]}. {text[-half_length:]}"
        )
        self.venue_names = venue_names or ((work.container,) if work.container else ())

    @cached_property
    def title_clauses(self) -> list[FoldedClause]:
        """The clauses of the title."""
        return split_clauses((self.work.title or "")[:_MAX_TEXT_LENGTH])

    @cached_property
    def title_words(self) -> list[str]:
        """The first `MAX_WORD_COUNT` folded words of the title."""
        return _WORD_PATTERN.findall(_normalise_text((self.work.title or "")[:_MAX_TEXT_LENGTH]))[
            :MAX_WORD_COUNT
        ]

    @cached_property
    def text_clauses(self) -> list[FoldedClause]:
        """The clauses of the raw reference."""
        return split_clauses(self.text)

    @cached_property
    def text_words(self) -> list[str]:
        """The folded words of the raw reference."""
        return [word for clause in self.text_clauses for word in clause.words]

    @cached_property
    def concatenated_text(self) -> str:
        """The raw reference and the title, without spaces."""
        return "".join(self.text_words + self.title_words)

    @cached_property
    def numbers(self) -> list[str]:
        """The digit sequences in the raw reference, without leading zeros."""
        return [number.lstrip("0") for number in _NUMBER_PATTERN.findall(self.text)]

    @cached_property
    def designators(self) -> Designators:
        """The volume, part, edition and report numbers, by type."""
        return extract_designators(self.work, self.text)

    @cached_property
    def title_suffix(self) -> tuple[str, ...]:
        """The sentence after the title of a work with no container: often a missed subtitle."""
        if self.work.container or self.work.url or not self.title_clauses:
            return ()
        for previous, clause in pairwise(self.text_clauses):
            if previous.words == self.title_clauses[-1].words:
                return tuple(clause.words) if clause.is_sentence_end else ()
        return ()

    @cached_property
    def names(self) -> tuple[AgentName, ...]:
        """The authors, or the editors if the work has no authors and no container."""
        work = self.work
        return (work.authors or (() if work.container else work.editors))[:MAX_NAME_COUNT]

    @cached_property
    def concatenated_names(self) -> str:
        """The authors and the venue, without spaces."""
        return fold_to_alphanumeric(
            "".join([*(name.full_name for name in self.names), *self.venue_names])
        )

    @cached_property
    def family_name_keys(self) -> list[str]:
        """The family name key of each of `names`."""
        return [build_family_name_key(name) for name in self.names]
