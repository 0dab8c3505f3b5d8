"""Distinguishes a manuscript's line numbers from the numbers of a list or a table."""

from collections.abc import Sequence
from itertools import pairwise


def are_line_numbers(
    numbers: Sequence[int],
    adjacent_texts: Sequence[str],
    spanned_line_count: int,
    page_line_count: int,
) -> bool:
    """Return whether `numbers`, a column in the margin, are line numbers.

    `adjacent_texts` has the text next to each number. The column spans `spanned_line_count` of the
    page's `page_line_count` lines.
    """
    steps = [current - previous for previous, current in pairwise(numbers)]
    if len(steps) >= 2 and all(step == 5 for step in steps) and numbers[0] % 5 == 0:
        return spanned_line_count > 2.5 * len(steps)
    if (
        len(steps) < 3
        or steps.count(1) < 0.9 * len(steps)
        or len(numbers) < 0.9 * spanned_line_count
    ):
        return False
    if spanned_line_count < 0.6 * page_line_count - 2:  # a run of short notes
        return False
    # A list of one-line entries also numbers every line, but no line continues on the next.
    continuation_flags = [
        not text[:1].isupper() or text[-1].isalpha() or text[-1] in ",-" for text in adjacent_texts
    ]
    return sum(continuation_flags) > len(adjacent_texts) / 6
