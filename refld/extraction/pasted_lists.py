"""Splits pasted text into references: one per line, or the entries of a list with wrapped lines.

A line is joined to its predecessor only if the layout (markers, a hanging indent, blank lines or
a right margin) makes it a continuation line, and the wording of such lines confirms that the text
is wrapped.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from refld.extraction.bibliography.headings import classify_list_heading
from refld.extraction.bibliography.line_classifier import score_line_pairs
from refld.extraction.bibliography.numbering import (
    find_sequences,
    parse_marker,
    parse_markers,
)
from refld.extraction.bibliography.text_buffer import YEAR_PATTERN
from refld.text.patterns import compile_lazily

_OTHER_LINE_BREAKS = "\v\f\x85\u2028\u2029"
# Word's bullets are Symbol and Wingdings characters, at U+F000 plus their code.
_BULLET_PATTERN = compile_lazily(r"[•‣⁃∙·■-◿★☐✓✔❖➔➢➤→\uf021-\uf0ff]\s*|[-–—*o§Øüv]\t\s*")
# These are bullets only if the first line has one, as a dash can also repeat an author.
_ASCII_BULLET_PATTERN = compile_lazily(r"[-–—*+o]\s+")
_INCOMPLETE_END_PATTERN = compile_lazily(
    r"(?:[-–,;:&(/\xad]|\b(?:and|of|the|in|for|on|In|pp?\.|[Vv]ol\.))$"
)
_MAX_CONTEXT_LENGTH = 300
_MAX_WRAPPED_LINE_LENGTH = 160
_MIN_REFERENCE_LENGTH = 25
_MAX_DATED_LINE_RATIO = 0.7
_CERTAIN_SCORE = 8.0


class PastedReference(Struct, frozen=True, gc=False):
    """One reference, with "\\n" between its lines."""

    line_number: int
    text: str


class _PastedLine(Struct, frozen=True, gc=False):
    number: int  # counts "\n" only, as an editor does
    text: str  # without indent and bullet
    indent: int
    has_bullet: bool
    follows_blank_line: bool


def split_references(text: str) -> list[PastedReference]:
    """Return the references in `text` in order, without bullets."""
    lines = list(_split_lines(text))
    has_heading = len(lines) > 1 and bool(classify_list_heading(lines[0].text))
    list_lines = lines[has_heading:]
    for find_candidates in (
        _find_unmarked_lines,
        _find_indented_lines,
        _find_paragraph_lines,
        _find_wrapped_lines,
    ):
        if continuations := _confirm_continuations(list_lines, find_candidates(list_lines)):
            start_indexes = [
                index for index in range(len(list_lines)) if index not in continuations
            ]
            return [
                PastedReference(list_lines[start].number, _join_lines(list_lines[start:end]))
                for start, end in pairwise([*start_indexes, len(list_lines)])
            ]
    return [PastedReference(line.number, line.text) for line in lines]


def is_single_reference(text: str) -> bool:
    """Return whether every line of `text` after the first scores as a continuation line."""
    lines = list(_split_lines(text))
    return all(
        score < 0 for score in _score_entry_starts(lines, set(range(1, len(lines)))).values()
    )


def _join_lines(lines: Sequence[_PastedLine]) -> str:
    return "\n".join([line.text for line in lines])


def _split_lines(text: str) -> Iterator[_PastedLine]:
    """Yield the non-blank lines. A bullet on a line of its own belongs to the next line."""
    text = text.replace("\r\n", "\n").removeprefix("\ufeff")
    for line_break in _OTHER_LINE_BREAKS:
        text = text.replace(line_break, "\r")
    first_bullet = _ASCII_BULLET_PATTERN.match(text.lstrip())
    follows_blank_line = follows_bullet = False
    for number, physical_line in enumerate(text.split("\n"), 1):
        for line in physical_line.split("\r"):
            content = line.lstrip()
            indent = len(line[: len(line) - len(content)].expandtabs(4))
            bullet = _BULLET_PATTERN.match(content)
            if not bullet and first_bullet and content.startswith(first_bullet[0][0]):
                bullet = _ASCII_BULLET_PATTERN.match(content)
            has_bullet = follows_bullet or bullet is not None
            if content := content[bullet.end() if bullet else 0 :].rstrip():
                yield _PastedLine(number, content, indent, has_bullet, follows_blank_line)
            follows_blank_line, follows_bullet = not content, has_bullet and not content


def _find_unmarked_lines(lines: Sequence[_PastedLine]) -> set[int]:
    """Return the indexes of the lines without a marker, if `lines` is a list with markers."""
    marked_indexes = {index for index, line in enumerate(lines) if line.has_bullet}
    if 0 not in marked_indexes:
        if not (lines and parse_marker(lines[0].text)):
            return set()
        markers = parse_markers([line.text for line in lines])
        lengths = find_sequences(markers, 1)[0] + find_sequences(markers, -1)[0]
        style = markers[0].style if markers[0] else None
        marked_indexes = {
            index
            for index, marker in enumerate(markers)
            if marker
            and marker.style == style
            and (style in ("square", "key") or lengths[index] > 2 or marker.number == 1)
        }
    return set(range(min(marked_indexes), len(lines))) - marked_indexes if marked_indexes else set()


def _find_indented_lines(lines: Sequence[_PastedLine]) -> set[int]:
    """Return the indexes of the lines that are indented more than their entry's first line."""
    indexes, entry_indent = set(), lines[0].indent if lines else 0
    for index, line in enumerate(lines):
        if line.indent > entry_indent and not line.has_bullet:
            indexes.add(index)
        else:
            entry_indent = line.indent
    return indexes


def _find_paragraph_lines(lines: Sequence[_PastedLine]) -> set[int]:
    """Return the indexes of the lines inside paragraphs, if blank lines separate paragraphs."""
    if not any(line.follows_blank_line for line in lines[1:]):
        return set()
    return {
        index
        for index, line in enumerate(lines)
        if index and not (line.follows_blank_line or line.has_bullet)
    }


def _find_wrapped_lines(lines: Sequence[_PastedLine]) -> set[int]:
    """Return the indexes of the continuation lines of a hanging list whose indent was lost.

    The text must have a right margin, and most joined entries must have one line with a year.
    """
    if not lines or max(len(line.text) for line in lines) > _MAX_WRAPPED_LINE_LENGTH:
        return set()
    has_year = [bool(YEAR_PATTERN.search(line.text)) for line in lines]
    if sum(has_year) > _MAX_DATED_LINE_RATIO * len(lines):
        return set()
    scores = _score_entry_starts(lines, set(range(1, len(lines))))
    indexes = {index for index, score in scores.items() if score < 0}
    starts = [index for index in range(len(lines)) if index not in indexes]
    year_counts = [sum(has_year[start:end]) for start, end in pairwise([*starts, len(lines)])]
    is_plausible = len(starts) > 1 and year_counts.count(1) >= 0.8 * len(starts)
    return indexes if is_plausible and _has_right_margin(lines, indexes) else set()


def _confirm_continuations(lines: Sequence[_PastedLine], candidates: set[int]) -> set[int]:
    """Return the `candidates` that are continuation lines; none if the text is not wrapped."""
    if not candidates:
        return set()
    scores = _score_entry_starts(lines, candidates)
    # The fewer continuation candidates there are, the more evidence their wording must give.
    threshold = 0 if len(candidates) > 0.3 * len(lines) else -2
    if _has_right_margin(lines, candidates):
        threshold += 3
    if sum(score < threshold for score in scores.values()) <= 0.6 * len(scores):
        return set()
    return {index for index, score in scores.items() if score < _CERTAIN_SCORE}


def _has_right_margin(lines: Sequence[_PastedLine], candidates: set[int]) -> bool:
    """Return whether the lines before `candidates` are full, and are the longest in `lines`."""
    width = max(len(line.text) for line in lines)
    full_line_count = sum(
        len(lines[index - 1].text) + len(lines[index].text.split(None, 1)[0]) > 0.8 * width
        for index in candidates
    )
    return width <= _MAX_WRAPPED_LINE_LENGTH and full_line_count > max(0.8 * len(candidates), 1)


def _score_entry_starts(lines: Sequence[_PastedLine], candidates: set[int]) -> dict[int, float]:
    """Return for each of `candidates` a score that is positive if the line starts a reference."""
    scores = {}
    entry_has_year = False
    indexes = sorted(candidates)
    pairs = [
        (lines[index - 1].text[-_MAX_CONTEXT_LENGTH:], lines[index].text[:_MAX_CONTEXT_LENGTH])
        for index in indexes
    ]
    for index, start_log_odds in zip(indexes, score_line_pairs(pairs), strict=True):
        previous_text, text = lines[index - 1].text, lines[index].text
        entry_has_year = (entry_has_year and index - 1 in candidates) or bool(
            YEAR_PATTERN.search(previous_text)
        )
        marker = parse_marker(previous_text)
        if marker and marker.length == len(previous_text) and index - 1 not in candidates:
            scores[index] = -_CERTAIN_SCORE
            continue
        score = start_log_odds
        if not entry_has_year:
            score -= 1
        elif len(text) >= _MIN_REFERENCE_LENGTH and YEAR_PATTERN.search(text):
            score += 5
        if _INCOMPLETE_END_PATTERN.search(previous_text[-10:]):
            score -= 3
        if max(len(previous_text), len(text)) > _MAX_WRAPPED_LINE_LENGTH:
            score += 3
        scores[index] = score
    return scores
