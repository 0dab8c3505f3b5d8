"""Splits a sentence into discourse segments, and finds the one that decides a citation's polarity.

The relations and the rule that the nucleus decides follow Zhou, Li, Gao, Wei and Wong,
"Unsupervised Discovery of Discourse Relations for Eliminating Intra-sentence Polarity Ambiguities"
(EMNLP 2011).
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from refld.extraction.citation_labels.tokens import OTHER_CITATION, TARGET

Relation = Literal["none", "contrast", "condition", "cause", "purpose", "continuation"]

# The relation that each cue signals, and whether the segment that it starts is the nucleus.
_CUE_GROUPS: tuple[tuple[Relation, bool, str], ...] = (
    ("contrast", False, "although though while whilst despite unlike in_spite even_though"),
    ("contrast", True, "but however yet whereas nevertheless nonetheless unfortunately"),
    ("condition", False, "if unless provided_that as_long"),
    ("cause", False, "because since due_to owing_to"),
    ("cause", True, "therefore thus hence consequently"),
    ("purpose", False, "in_order so_that so_as"),
    ("continuation", True, "which who moreover furthermore ; ,_and"),
)
_CUES = {
    cue: (relation, is_nucleus)
    for relation, is_nucleus, cues in _CUE_GROUPS
    for cue in cues.split()
}
_FIRST_CUE_WORDS = frozenset(cue.partition("_")[0] for cue in _CUES) | {","}
_MIN_SEGMENT_LENGTH = 2


class DiscourseSegment(NamedTuple):
    """The words from `start` to `end`, and the relation that its first words signal."""

    start: int
    end: int
    relation: Relation = "none"
    is_nucleus: bool = True


def split_segments(words: Sequence[str]) -> list[DiscourseSegment]:
    """Return the segments of `words`, in order. A leading satellite ends at a comma."""
    segments: list[DiscourseSegment] = []
    start = 0
    role: tuple[Relation, bool] = "none", True
    for index, word in enumerate(words):
        if word not in _FIRST_CUE_WORDS:
            continue
        next_word = words[index + 1] if index + 1 < len(words) else ""
        cue = _CUES.get(f"{word}_{next_word}") or _CUES.get(word)
        is_nucleus = role[1]
        is_long_enough = index - start >= _MIN_SEGMENT_LENGTH
        if not cue and word == "," and is_long_enough and not is_nucleus and not segments:
            cue = role[0], True
        if cue:
            if is_long_enough:
                segments.append(DiscourseSegment(start, index, *role))
                start = index
            role = cue
    return [*segments, DiscourseSegment(start, len(words), *role)]


def select_deciding_segments(words: Sequence[str]) -> list[DiscourseSegment]:
    """Return the segments that state the author's opinion of the target citation.

    These are the target's own segment, and an adjacent one that has no citation of its own. If
    that one is the nucleus of a contrast, it alone decides: "[1] is fast, but it fails".
    """
    segments = split_segments(words)
    target_index = words.index(TARGET) if TARGET in words else 0
    position = next(
        (index for index, segment in enumerate(segments) if target_index < segment.end), 0
    )
    own_segment, *later_segments = segments[position:]
    selected_segments = [own_segment]
    for segment in later_segments:
        if OTHER_CITATION in words[segment.start : segment.end]:
            break
        if segment.relation == "contrast" and segment.is_nucleus:
            return [segment]
        if segment.is_nucleus:
            selected_segments.append(segment)
    return selected_segments
