"""Removes a manuscript's line numbers from its pages."""

from itertools import pairwise
from operator import attrgetter

from refld.readers.line_numbers import are_line_numbers
from refld.readers.pdf.fragment import MIN_BODY_FRAGMENT_LENGTH, TextFragment


def remove_line_numbers(fragments: list[TextFragment]) -> list[TextFragment]:
    """Return `fragments` without columns of line numbers in a margin or gutter."""
    numbers = [
        fragment for fragment in fragments if len(fragment.text) < 6 and fragment.text.isdecimal()
    ]
    if len(numbers) < 3:
        return fragments
    numbers.sort(key=attrgetter("right"))
    columns = [numbers[:1]]
    for previous, fragment in pairwise(numbers):
        if fragment.right - previous.right > fragment.font_size:
            columns.append([])
        columns[-1].append(fragment)
    body_fragments = [
        fragment for fragment in fragments if len(fragment.text) >= MIN_BODY_FRAGMENT_LENGTH
    ]
    removed_ids = {
        id(fragment)
        for column in columns
        if _is_line_number_column(column, body_fragments)
        for fragment in column
    }
    return (
        [fragment for fragment in fragments if id(fragment) not in removed_ids]
        if removed_ids
        else fragments
    )


def _is_line_number_column(column: list[TextFragment], body_fragments: list[TextFragment]) -> bool:
    values = {int(fragment.text) for fragment in column}
    # Exclude the page number, which may be in the same margin.
    column[:] = [
        fragment
        for fragment in column
        if any(int(fragment.text) + step in values for step in (-5, -1, 1, 5))
    ]
    if len(column) < 3:
        return False
    column.sort(key=attrgetter("baseline"))
    first, last = column[0], column[-1]
    spanned_fragments = [
        fragment
        for fragment in body_fragments
        if first.baseline - 2 < fragment.baseline < last.baseline + 2
    ]
    if (
        sum(
            fragment.left < first.right and fragment.right > first.left
            for fragment in spanned_fragments
        )
        > len(spanned_fragments) / 8
    ):
        return False
    nearby_fragments = [
        fragment for fragment in body_fragments if 0 < fragment.left - first.right < 100
    ] or body_fragments
    fragments_by_baseline = {
        round(fragment.baseline): fragment
        for fragment in nearby_fragments
        if first.baseline - 2 < fragment.baseline < last.baseline + 2
    }
    # A submission system prints its numbers at an even pitch, whatever the lines do.
    pitches = [below.baseline - above.baseline for above, below in pairwise(column)]
    has_fixed_pitch = len(column) > 30 and max(pitches) - min(pitches) < 1
    adjacent_fragments = [
        fragments_by_baseline.get(round(fragment.baseline)) for fragment in column
    ]
    if (
        not has_fixed_pitch and adjacent_fragments.count(None) > len(adjacent_fragments) / 2
    ):  # the marks of notes are raised
        return False
    return are_line_numbers(
        [int(fragment.text) for fragment in column],
        [fragment.text if fragment else "" for fragment in adjacent_fragments],
        *(
            (len(column),) * 2
            if has_fixed_pitch
            else (
                len(fragments_by_baseline),
                len({round(fragment.baseline) for fragment in nearby_fragments}),
            )
        ),
    )
