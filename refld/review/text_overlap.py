"""Aligns two texts that were delimited differently in one note or list."""

from difflib import Match, SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from refld.text.folding import fold_to_alphanumeric

# Lengths and offsets count letters and digits, as reference keys do.
_MIN_BLOCK_LENGTH = 8
_MIN_PARTIAL_OVERLAP_LENGTH = 20  # if neither text contains the other
_MIN_CITATION_LENGTH = 20
_MIN_MAIN_PART_FRACTION = 2 / 3
_MAX_INCIDENTAL_LENGTH = 24  # enough for "(last visited Mar. 5, 2025)"


class TextOverlap(NamedTuple):
    """The folded texts `old` and `new`, and the `blocks` that they share, in order."""

    old: str
    new: str
    blocks: list[Match]

    @property
    def length(self) -> int:
        """The total size of `blocks`."""
        return sum(block.size for block in self.blocks)

    @property
    def is_same_citation(self) -> bool:
        """Whether the shared part is the first citation of both texts.

        Text that precedes it and has a number may be another citation.
        """
        first = self.blocks[0]
        return all(
            start < _MIN_CITATION_LENGTH or not any(map(str.isdigit, text[:start]))
            for text, start in ((self.old, first.a), (self.new, first.b))
        )

    @property
    def covers_new_text(self) -> bool:
        """Whether `new` adds too little to `old` to contain or complete another citation."""
        return (
            self.length >= _MIN_MAIN_PART_FRACTION * len(self.new)
            and len(self.new) - self.length <= _MAX_INCIDENTAL_LENGTH
        )

    def map_offset(self, old_offset: int) -> int:
        """Return the offset in `new` of `old_offset`, or of the end of the block before it."""
        blocks = (block for block in reversed(self.blocks) if block.a <= old_offset)
        block = next(blocks, self.blocks[0])
        return block.b + min(max(old_offset - block.a, 0), block.size)


def find_overlap(old_text: str, new_text: str) -> TextOverlap | None:
    """Return None unless `new_text` is `old_text` with passages added or removed.

    A substitution, such as another year, means that they are different references.
    """
    old, new = fold_to_alphanumeric(old_text), fold_to_alphanumeric(new_text)
    shorter_length = min(len(old), len(new))
    if shorter_length and old[:shorter_length] == new[:shorter_length]:
        return TextOverlap(old, new, [Match(0, 0, shorter_length)])
    all_blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    blocks = [block for block in all_blocks if block.size >= _MIN_BLOCK_LENGTH]
    overlap = TextOverlap(old, new, blocks)
    if not blocks or overlap.length < min(shorter_length, _MIN_PARTIAL_OVERLAP_LENGTH):
        return None
    has_substitution = any(
        left.a + left.size < right.a and left.b + left.size < right.b
        for left, right in pairwise([Match(0, 0, 0), *blocks, Match(len(old), len(new), 0)])
    )
    return None if has_substitution else overlap
