"""Groups a page's text fragments into lines and sorts them into reading order."""

from collections import Counter
from itertools import pairwise
from operator import attrgetter

from refld.readers.pdf.fragment import MIN_BODY_FRAGMENT_LENGTH, TextFragment
from refld.readers.pdf.margins import remove_line_numbers
from refld.readers.scripts import is_right_to_left
from refld.records.layout import TextLine

_MAX_COLUMN_DEPTH = 5
_BASELINE_SORT_KEY = attrgetter("baseline")
_LEFT_SORT_KEY = attrgetter("left")


def build_lines(fragments: list[TextFragment], page: int, height: float) -> tuple[TextLine, ...]:
    """Return the lines of `fragments`, column by column, for page number `page` of `height`."""
    merged = _merge_adjacent_fragments(remove_line_numbers(fragments))
    merged.sort(key=_BASELINE_SORT_KEY)
    # The columns of a right-to-left page are those of its mirror image.
    mirrored = merged if _is_right_to_left_text(merged) else []
    _mirror_fragments(mirrored)
    columns = _split_columns(merged, height, _MAX_COLUMN_DEPTH)
    _mirror_fragments(mirrored)
    rows = [row for column in columns for row in _build_rows(column)]
    sizes = {size: round(size, 1) for size in {row.font_size for row in rows}}
    lines = []
    for row in rows:
        top, bottom, size = (
            row.baseline - 0.8 * row.font_size,
            row.baseline + 0.2 * row.font_size,
            sizes[row.font_size],
        )
        lines.append(
            TextLine(
                row.text,
                page,
                row.left,
                top,
                row.right,
                bottom,
                size,
                row.font,
                row.is_bold,
                row.superscript_ranges,
            )
        )
    return tuple(lines)


def _is_right_to_left_text(fragments: list[TextFragment]) -> bool:
    return is_right_to_left(
        "".join([fragment.text for fragment in fragments[:: len(fragments) // 12 + 1]])
    )


def _mirror_fragments(fragments: list[TextFragment]) -> None:
    for fragment in fragments:
        fragment.left, fragment.right = -fragment.right, -fragment.left


def _merge_adjacent_fragments(fragments: list[TextFragment]) -> list[TextFragment]:
    """Merge the `fragments` that PDFium splits at a superscript, and number the rest."""
    merged = fragments[:1]
    for fragment in fragments[1:]:
        last = merged[-1]
        size = last.font_size if last.font_size > fragment.font_size else fragment.font_size
        is_same_line = _is_same_line(last, fragment)
        # A space between ideographs or Hangul syllables is as wide as they are.
        max_gap = (1.25 if last.text[-1] > "\u3000" or fragment.text[0] > "\u3000" else 0.8) * size
        if (
            is_same_line
            and -0.5 * size < fragment.left - last.right < max_gap
            and not _is_right_to_left_text([last, fragment])
        ):
            _extend_row(last, fragment)
        else:
            fragment.draw_index = len(merged)
            fragment.row_index = last.row_index + (not is_same_line)
            merged.append(fragment)
    return merged


def _is_same_line(first: TextFragment, second: TextFragment) -> bool:
    min_size, max_size = (
        (first.font_size, second.font_size)
        if first.font_size < second.font_size
        else (second.font_size, first.font_size)
    )
    distance = abs(first.baseline - second.baseline)
    return distance < 0.56 * max_size and distance < min_size


def _extend_row(row: TextFragment, fragment: TextFragment) -> None:
    """Append `fragment` to `row`, which takes the style of the longer of the two."""
    gap, size = fragment.left - row.right, max(row.font_size, fragment.font_size)
    text = row.text + ("\t" if gap > 2 * size else " " if gap > 0.2 * size else "")
    baseline_offset = row.baseline - fragment.baseline
    before, after = row.superscript_ranges, fragment.superscript_ranges
    is_superscript = False
    if (
        baseline_offset > 0.15 * size
        and len(fragment.text) < 30
        and fragment.font_size < 0.95 * row.font_size
    ):
        after, is_superscript = ((0, len(fragment.text)),), True
    elif (
        baseline_offset < -0.15 * size
        and len(row.text) < 8
        and row.font_size < 0.95 * fragment.font_size
    ):
        before = ((0, len(row.text)),)
    if not is_superscript and (
        len(fragment.text) > len(row.text) or before != row.superscript_ranges
    ):
        row.baseline, row.font_size, row.font, row.is_bold = (
            fragment.baseline,
            fragment.font_size,
            fragment.font,
            fragment.is_bold,
        )
    row.superscript_ranges = before
    for start, end in after:
        row.superscript_ranges += ((start + len(text), end + len(text)),)
    row.text, row.right = text + fragment.text, max(row.right, fragment.right)


def _build_rows(column: list[TextFragment]) -> list[TextFragment]:
    """Return one fragment per line of `column`, which must be sorted by baseline."""
    levels: list[list[TextFragment]] = []
    baseline = -1000.0
    for fragment in column:
        if fragment.baseline - baseline < fragment.font_size and _is_same_line(
            levels[-1][-1], fragment
        ):
            levels[-1].append(fragment)
        else:
            levels.append([fragment])
            baseline = fragment.baseline
    rows = []
    for level in levels:
        if len(level) == 1:
            rows.append(level[0])
            continue
        mirrored = level if _is_right_to_left_text(level) else []
        _mirror_fragments(mirrored)
        level.sort(key=_LEFT_SORT_KEY)
        rows.append(level[0])
        for fragment in level[1:]:
            row = rows[-1]
            if fragment.left > row.right - 2 * fragment.font_size or len(fragment.text) < 4:
                _extend_row(row, fragment)
            elif fragment.text != row.text:  # text printed twice to look bold is read once
                rows.append(fragment)
        _mirror_fragments(mirrored)
    return rows


def _find_gutter(fragments: list[TextFragment]) -> tuple[float, float] | None:
    """Return the x range of the column gap adjacent to most `fragments`, or None."""
    gaps: list[tuple[float, float, float]] = []
    weak_gaps: list[tuple[float, float, float]] = []
    weak_edges = set()
    body_fragments = [
        fragment for fragment in fragments if len(fragment.text) >= MIN_BODY_FRAGMENT_LENGTH
    ]
    for first, second in pairwise(body_fragments):
        if second.baseline - first.baseline < 1.2 * first.font_size:
            left, right = (first, second) if first.left < second.left else (second, first)
            if left.right < right.left:
                # Runs drawn one after the other are more often a table row or a loose line.
                are_rows_apart = abs(right.row_index - left.row_index) > 1
                if are_rows_apart and abs(right.draw_index - left.draw_index) > 3:
                    gaps.append((left.right, right.left, 1.0))
                elif min(len(left.text), len(right.text)) >= 2 * MIN_BODY_FRAGMENT_LENGTH:
                    (gaps if are_rows_apart else weak_gaps).append((left.right, right.left, 0.25))
                    weak_edges.add((right.left, right.baseline))
    # The wide spaces of justified or recognised text are not aligned, as a column's edge is.
    edge_counts = Counter(round(left) + step for left, _ in weak_edges for step in (0, 1))
    if 4 * max(edge_counts.values(), default=0) >= max(len(weak_edges), 12):
        gaps += weak_gaps
    if not gaps:
        return None
    edges = sorted({int(end) for _, end, _ in gaps})[:40]
    votes = [sum([vote for start, end, vote in gaps if start < x <= end]) for x in edges]
    if max(votes) < 1:
        return None
    edge = edges[votes.index(max(votes))]
    return max(start for start, end, _ in gaps if start < edge <= end), edge


def _split_columns(
    fragments: list[TextFragment], height: float, depth: int
) -> list[list[TextFragment]]:
    """Split `fragments` into columns in reading order, recursing up to `depth` levels.

    A line that crosses the gutter ends both columns.
    """
    gutter = _find_gutter(fragments) if depth else None
    if gutter is None:
        return [fragments]
    start, end = gutter
    blocks: list[list[TextFragment]] = []
    undivided: list[TextFragment] = []  # what this gutter does not divide may have one of its own
    for band, crosses_gutter in _group_into_bands(fragments, start, end):
        for part in [band] if crosses_gutter else _split_band_vertically(band, start, end, height):
            left, right = (part, []) if crosses_gutter else _split_at_gutter(part, start, end)
            if any(fragment.left < end + 4 * fragment.font_size for fragment in right):
                blocks += [undivided, left, right]
                undivided = []
            else:
                undivided += part
    return [
        column
        for block in (*blocks, undivided)
        if block
        for column in _split_columns(block, height, depth - 1)
    ]


def _is_right_of_gutter(fragment: TextFragment, start: float, end: float) -> bool:
    """Return whether `fragment` is right of the gutter from `start` to `end`.

    A number may extend into the gutter from the right, and a long word from the left.
    """
    return fragment.left > end - 4 * fragment.font_size and (
        fragment.left > start or fragment.right > end
    )


def _split_at_gutter(
    fragments: list[TextFragment], start: float, end: float
) -> tuple[list[TextFragment], list[TextFragment]]:
    """Return the `fragments` left and right of the gutter from `start` to `end`."""
    sides: tuple[list[TextFragment], list[TextFragment]] = [], []
    for fragment in fragments:
        sides[_is_right_of_gutter(fragment, start, end)].append(fragment)
    return sides


def _group_into_bands(
    fragments: list[TextFragment], start: float, end: float
) -> list[tuple[list[TextFragment], bool]]:
    """Group consecutive `fragments` by whether they cross the gutter from `start` to `end`."""
    bands: list[tuple[list[TextFragment], bool]] = []
    for fragment in fragments:
        crosses_gutter = fragment.right > end + 2 * fragment.font_size and not _is_right_of_gutter(
            fragment, start, end
        )
        if bands and (
            bands[-1][1] == crosses_gutter
            or (bands[-1][1] and fragment.baseline - bands[-1][0][-1].baseline < 2)
        ):
            bands[-1][0].append(fragment)
        else:
            # A heading below both columns belongs to the wide text that follows it.
            has_heading = crosses_gutter and bands and _ends_with_heading(bands[-1][0], start)
            heading = [bands[-1][0].pop()] if has_heading else []
            bands.append(([*heading, fragment], crosses_gutter))
    return bands


def _ends_with_heading(band: list[TextFragment], gutter_start: float) -> bool:
    return (
        len(band) > 1
        and band[-1].right < gutter_start - 4 * band[-1].font_size
        and band[-1].baseline - band[-2].baseline > 1.5 * band[-1].font_size
    )


def _split_band_vertically(
    band: list[TextFragment], start: float, end: float, height: float
) -> list[list[TextFragment]]:
    """Split `band` where both columns end and restart, as above a reference list.

    A gap in both may be coincidental, so outside the margins the drawing order must agree.
    """
    sections, first = [], 0
    for index in range(1, len(band)):
        above, below = band[index - 1], band[index]
        if below.baseline - above.baseline < 1.7 * max(below.font_size, above.font_size):
            continue
        in_margin = (index < 4 and above.baseline < 0.1 * height) or (
            len(band) - index < 5 and below.baseline > 0.9 * height
        )
        is_continuation = any(
            fragment.draw_index == below.draw_index - 1 and fragment.font_size == below.font_size
            for fragment in band[max(index - 3, 0) : index]
        )
        should_split = in_margin and (
            not is_continuation or below.baseline - above.baseline > 2.5 * below.font_size
        )
        if not should_split and below.baseline - above.baseline > 2 * min(
            below.font_size, above.font_size
        ):
            upper_left, upper_right = (
                [fragment.draw_index for fragment in side]
                for side in _split_at_gutter(band[first:index], start, end)
            )
            lower_left = [
                fragment.draw_index
                for fragment in band[index:]
                if not _is_right_of_gutter(fragment, start, end)
            ]
            if upper_right and lower_left and upper_left:
                should_split = _compute_median(upper_left) < min(upper_right) and max(
                    upper_left
                ) < _compute_median(upper_right) < _compute_median(lower_left[:5])
        if should_split:
            sections.append(band[first:index])
            first = index
    return [*sections, band[first:]]


def _compute_median(values: list[int]) -> int:
    return sorted(values)[len(values) // 2]
