"""Groups labelled lines into lists and entries."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from refld.extraction.bibliography.line_arrays import AnalysedLines
from refld.extraction.bibliography.line_tagger import LineLabel
from refld.extraction.bibliography.multi_reference import split_inline_entries
from refld.extraction.bibliography.numbering import EntryMarker
from refld.extraction.bibliography.text_buffer import YEAR_PATTERN
from refld.text.patterns import compile_lazily

_CITATION_SYNTAX_PATTERN = compile_lazily(
    r"\b[A-Z]\.[ ,A-Z]|[a-z] [A-Z]{1,3}[,.]|\(\d{4}[a-z]?\)|https?:|www\.|\bet al\b"
)
_PROSE_WORD_PATTERN = compile_lazily(
    r"\b(?:[Ww]e|I|is|are|was|were|has|have|been|ist|sind|wurde|war|est|sont|é|es|thanks?)\b"
)
_MAX_FONT_SIZE_RATIO = 1.15
_MIN_ENTRY_LENGTH = 8
_MIN_UNHEADED_ENTRY_COUNT = 3  # unless the list continues a numbering or is the whole document
_MIN_UNORDERED_ENTRY_COUNT = 8
_SAME_AUTHOR_RULE = "———"
_MIN_RULE_WIDTH = 1.5  # as a multiple of the font size


class ListEntry(Struct, gc=False):
    """An entry's text without its marker, and the indexes of its lines."""

    text: str
    marker: EntryMarker | None
    line_indexes: list[int]


class DetectedList(Struct):
    """The entries of one reference list, and the indexes of its heading's lines."""

    heading_indexes: list[int]
    entries: list[ListEntry]
    marker_numbers: list[int]  # includes the numbers of remarks

    @property
    def line_indexes(self) -> list[int]:
        """The indexes of the lines of the heading and of all entries."""
        return self.heading_indexes + [i for entry in self.entries for i in entry.line_indexes]


def build_lists(analysed: AnalysedLines, labels: Sequence[LineLabel]) -> list[DetectedList]:
    """Return the lists that `labels` mark among the lines of `analysed`."""
    lists: list[DetectedList] = []
    author_indexes: list[int] = []
    previous_label = LineLabel.OUTSIDE
    for index, label in enumerate(labels):
        if label is not previous_label and (
            previous_label is LineLabel.OUTSIDE or label is LineLabel.HEADING
        ):
            lists.append(DetectedList([], [], []))
            author_indexes = []
        if label is LineLabel.HEADING:
            lists[-1].heading_indexes.append(index)
        elif label is LineLabel.AUTHOR:
            author_indexes = [*author_indexes, index] if previous_label is label else [index]
        elif label is LineLabel.START and not (
            previous_label is LineLabel.CONTINUATION and _continues_entry(analysed, index)
        ):
            if previous_label is not LineLabel.AUTHOR and analysed.texts[index][0].isupper():
                author_indexes = []
            lists[-1].entries.append(ListEntry("", None, [*author_indexes, index]))
        elif label in (LineLabel.START, LineLabel.CONTINUATION):
            lists[-1].entries[-1].line_indexes.append(index)
        previous_label = label
    for detected_list in lists:
        _complete_entries(detected_list, analysed)
    return [
        detected_list
        for detected_list in lists
        if detected_list.entries
        and (
            analysed.keyword_types[detected_list.heading_indexes].any()
            or _is_plausible_without_heading(detected_list.entries)
            or min(detected_list.marker_numbers, default=1) > 1
            or LineLabel.OUTSIDE not in labels
        )
    ]


def _is_plausible_without_heading(entries: list[ListEntry]) -> bool:
    """Return whether `entries` are many, or are marked or sorted, unlike the notes of a scan."""
    initials = [entry.text[0] for entry in entries]
    is_ordered = all(entry.marker for entry in entries) or initials == sorted(initials)
    return len(entries) >= (_MIN_UNHEADED_ENTRY_COUNT if is_ordered else _MIN_UNORDERED_ENTRY_COUNT)


def _continues_entry(analysed: AnalysedLines, index: int) -> bool:
    """Return whether the line at `index` cannot start an entry after the preceding continuation."""
    previous_line, line = analysed.lines[index - 1 : index + 1]
    if analysed.markers[index]:
        return False
    if line.text.startswith("http"):  # at the indent of a hanging list's continuation lines
        is_aligned = abs(line.left - previous_line.left) < 1
        return is_aligned and 1 < line.left - analysed.lines[index - 2].left < 5 * line.font_size
    return bool(analysed.start_log_odds[index] < 0) and (
        previous_line.text.endswith(",") or line.text.startswith(('."', ".”", ',"', ",”"))
    )


def _remove_body_text(entry: ListEntry, analysed: AnalysedLines) -> None:
    """Remove from `entry` a paragraph in a larger font, such as body text in the next column."""
    max_size = _MAX_FONT_SIZE_RATIO * analysed.lines[entry.line_indexes[0]].font_size
    indexes = {index for index in entry.line_indexes if analysed.lines[index].font_size > max_size}
    if len(indexes) > 2 and analysed.reference_log_odds[list(indexes)].sum() < 0:
        entry.line_indexes = [index for index in entry.line_indexes if index not in indexes]


def _complete_entries(detected_list: DetectedList, analysed: AnalysedLines) -> None:
    """Set the markers and texts of the entries of `detected_list`, and remove its remarks."""
    entries, lines = detected_list.entries, analysed.lines
    markers = [analysed.markers[entry.line_indexes[0]] for entry in entries]
    styles = Counter(marker.number is None and marker.style for marker in markers if marker)
    list_style, count = styles.most_common(1)[0] if styles else (None, 0)
    for entry, marker in zip(entries, markers, strict=True):
        if (
            marker
            and (2 * count > len(entries) or marker.number == 1)
            and list_style == (marker.number is None and marker.style)
        ):
            entry.marker = marker
        _remove_body_text(entry, analysed)
        text = "\n".join([lines[index].text for index in entry.line_indexes])
        entry.text = text[entry.marker.length if entry.marker else 0 :].strip().replace("\t", " ")
    if (
        entries
        and entries[0].marker
        and (
            parts := split_inline_entries(
                "\n".join([lines[index].text for entry in entries for index in entry.line_indexes]),
                len(entries),
            )
        )
    ):
        indexes = [index for entry in entries for index in entry.line_indexes]
        entries = [
            ListEntry(text, marker, indexes[first_line : first_line + text.count("\n") + 1])
            for marker, text, first_line in parts
        ]
    for previous_entry, entry in pairwise(entries):
        if _follows_drawn_rule(entry, previous_entry, analysed):
            separator = "" if entry.text[0] in ".,:" else " "
            entry.text = _SAME_AUTHOR_RULE + separator + entry.text
    detected_list.marker_numbers = [
        entry.marker.number for entry in entries if entry.marker and entry.marker.number is not None
    ]
    detected_list.entries = [entry for entry in entries if _is_reference(entry, analysed)]


def _follows_drawn_rule(
    entry: ListEntry, previous_entry: ListEntry, analysed: AnalysedLines
) -> bool:
    """Return whether `entry` starts after a rule for "same author" that is a path, not a glyph."""
    if entry.text.startswith((". ", ", ", ": ")):
        return True
    line, previous_line = (analysed.lines[e.line_indexes[0]] for e in (entry, previous_entry))
    if entry.marker or not YEAR_PATTERN.match(entry.text.lstrip("(")):
        return False
    return previous_entry.text.startswith(_SAME_AUTHOR_RULE) or (
        _MIN_RULE_WIDTH < (line.left - previous_line.left) / line.font_size < 10
    )


def _is_reference(entry: ListEntry, analysed: AnalysedLines) -> bool:
    """Return whether `entry` cites a work, unlike a numbered remark."""
    if len(entry.text) < _MIN_ENTRY_LENGTH:
        return entry.marker is not None and entry.text[:2].lower() in ("ib", "id", "eb")
    return not (
        (
            entry.text.startswith("Note:")
            or sum(map(analysed.reference_log_odds.item, entry.line_indexes)) < 0
        )
        and _PROSE_WORD_PATTERN.search(entry.text)
        and not _CITATION_SYNTAX_PATTERN.search(entry.text)
    )
