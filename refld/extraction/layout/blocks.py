"""Groups lines into text blocks and compares line geometry."""

import math
import re
from bisect import insort
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter

from msgspec.structs import replace

from refld.records.layout import Page, TextLine
from refld.text.cleaning import clean_text

TextBlock = tuple[TextLine, ...]

MAX_PAGE_LINE_COUNT = 250  # Plain text may be a single page of any length.
MAX_LINE_LENGTH = 3000
_FONT_SIZE_TOLERANCE = 0.06
_MAX_OPEN_BLOCK_COUNT = 6
_MAX_LINE_SPACING = 1.9


def get_visible_lines(page: Page) -> list[TextLine]:
    """Return the visible lines of `page` that have a letter or digit, in top-down, left-right
    order.
    """
    lines = [
        replace(line, text=line.text[:MAX_LINE_LENGTH])
        if len(line.text) > MAX_LINE_LENGTH
        else line
        for line in page.lines[:MAX_PAGE_LINE_COUNT]
        # Typesetters' production notes are positioned outside the page.
        if line.left < page.width and line.font_size >= 1 and any(map(str.isalnum, line.text))
    ]
    ordered_lines: list[TextLine] = []
    row_start, row_baseline = 0, -math.inf
    for line in sorted(lines, key=compute_baseline):
        if (baseline := compute_baseline(line)) - row_baseline < line.font_size / 4:
            insort(ordered_lines, line, row_start, key=attrgetter("left"))
        else:
            row_start, row_baseline = len(ordered_lines), baseline
            ordered_lines.append(line)
    return ordered_lines


def group_into_blocks(
    lines: Iterable[TextLine], max_line_spacing: float = _MAX_LINE_SPACING
) -> list[TextBlock]:
    """Group vertically adjacent `lines` of the same font size into blocks.

    `max_line_spacing` is the largest baseline distance in a block, in multiples of the font size.
    """
    blocks: list[list[TextLine]] = []
    open_blocks: list[list[TextLine]] = []
    for line in lines:
        block_above = None
        for block in reversed(open_blocks):
            if has_horizontal_overlap(block[-1], line):
                block_above = block
                break
        if (
            block_above
            and has_same_font_size(block_above[-1], line)
            and compute_line_spacing(block_above[-1], line) <= max_line_spacing
        ):
            open_blocks.remove(block_above)
        else:
            blocks.append(block_above := [])
        block_above.append(line)
        open_blocks = [*open_blocks[-_MAX_OPEN_BLOCK_COUNT:], block_above]
    return [tuple(block) for block in blocks]


def compute_baseline(line: TextLine) -> float:
    """Return the estimated y coordinate of the baseline of `line`."""
    return line.bottom - 0.2 * line.font_size


def compute_line_spacing(upper_line: TextLine, lower_line: TextLine) -> float:
    """Return the baseline distance from `upper_line` to `lower_line`, divided by the font size."""
    return (compute_baseline(lower_line) - compute_baseline(upper_line)) / max(
        upper_line.font_size, lower_line.font_size, 1
    )


def has_same_font_size(first: TextLine, second: TextLine) -> bool:
    """Return whether `first` and `second` have the same font size, within OCR tolerance."""
    return abs(first.font_size - second.font_size) <= _FONT_SIZE_TOLERANCE * first.font_size


def has_horizontal_overlap(first: TextLine, second: TextLine) -> bool:
    """Return whether the x ranges of `first` and `second` overlap."""
    return first.left < second.right and second.left < first.right


def count_characters_by_font_size(lines: Iterable[TextLine]) -> Counter[float]:
    """Return the number of characters in `lines` for each font size, rounded to 0.1."""
    exact_counts: dict[float, int] = {}  # few sizes, so that `round` is called few times
    for line in lines:
        exact_counts[line.font_size] = exact_counts.get(line.font_size, 0) + len(line.text)
    character_counts: Counter[float] = Counter()
    for font_size, count in exact_counts.items():
        character_counts[round(font_size, 1)] += count
    return character_counts


def find_dominant_font_size(lines: Iterable[TextLine]) -> float:
    """Return the font size with the most characters in `lines`, or 0.0 if there are no lines."""
    character_counts = count_characters_by_font_size(lines)
    return max(character_counts, key=character_counts.__getitem__, default=0.0)


def join_line_texts(lines: Sequence[TextLine]) -> str:
    """Return the texts of `lines` as one cleaned string."""
    return clean_text("\n".join(line.text for line in lines))


def strip_trailing_marker(line: TextLine) -> str:
    """Return the text of `line` without a trailing footnote marker. An ionic charge is kept."""
    start, end = line.superscript_ranges[-1] if line.superscript_ranges else (0, 0)
    is_marker = end >= len(line.text.rstrip()) and not re.search("[+−–-]", line.text[start:])
    return line.text[:start] if is_marker else line.text


def replace_superscripts(line: TextLine, replacement: str = "") -> str:
    """Return the text of `line` with each superscript replaced by `replacement`."""
    text = line.text
    for start, end in reversed(line.superscript_ranges):
        if not re.fullmatch(r"Mc[A-Z]", text[max(start - 1, 0) : end + 1]):
            text = text[:start] + replacement + text[end:]
    return text
