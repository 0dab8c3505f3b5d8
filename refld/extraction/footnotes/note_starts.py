"""Finds the first line of each note as the number sequence with the best layout score."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from refld.extraction.layout.blocks import count_characters_by_font_size
from refld.records.layout import TextLine
from refld.text.citation_patterns import CITATION_YEAR_PATTERN
from refld.text.patterns import MONTH_PATTERN, YEAR_RANGE, compile_lazily

_MARKER_PATTERN = compile_lazily(
    r"[\[(]?(?:(?P<number>[1-9]\d{0,3})|(?P<roman>[ivxlc]{1,8})(?![^\W\d])|(?P<symbol>[*∗†‡]{1,3}))"
    r"(?:\.?[\])]\.?|\.(?!\d)| ?[-–](?= ?[^\W\da-z]| «))?(?:\s+|$"
    r"|(?=[^\W\da-z]|[“„\"«‘]|http|www|(?<=[*∗†‡])))"
)
_SUPERSCRIPT_TO_DIGIT_TABLE = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_SUPERSCRIPT_PATTERN = compile_lazily("[⁰¹²³⁴-⁹]{1,4}")
_MARKER_START_CHARACTERS = frozenset("123456789[(*∗†‡ivxlc¹²³⁴⁵⁶⁷⁸⁹")
_ROMAN_NUMERAL_VALUES = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_NOTES_HEADING_PATTERN = compile_lazily(
    r"(?i)[\d.\sIVX]{0,6}(?:(?:end|foot) ?-?notes?|notes?|(?:end|fu(?:ß|ss))noten|anmerkungen"
    r"|notas|noten|noter|eindnoten|przypisy|poznámky|jegyzetek|примечания|notes de fin"
    r"|notas (?:finais|finales|al final))(?: (?:to|zu|du|al) .{1,40})?[:.]?"
)
_BACK_MATTER_HEADING_PATTERN = compile_lazily(
    r"(?i)[\d.\s]{0,5}(?:appendi|annex|anhang|anexo|index$|bibliogra|references$|literatur)"
)
# Without superscript data, a callout is a number attached to a word or its punctuation.
_PLAIN_CALLOUT_PATTERN = compile_lazily(
    r"(?:[^\W\d]{2}|[^\W\d][.,;:!?]|\d{4}[.,]|[”“’»«\")][.,;]?|\S ?\[)(\d{1,4})(?:\]|[.,;]?(?: |$))"
)
_YEAR_SEARCH_PATTERN = compile_lazily(CITATION_YEAR_PATTERN)
_MISRECOGNISED_MARKER_PATTERN = compile_lazily(r"\d?['‘’\"“”?!®°*>%&§|]{1,3}\d? (?=[A-Z“])")
_DIGIT_PATTERN = compile_lazily("[0-9⁰¹²³⁴-⁹]")
_NUMBER_PATTERN = compile_lazily(r"\d{1,4}")
_SIGNAL_PATTERN = compile_lazily(
    r"(?i:see|cfr?|vgl|voir|siehe|véase|ibid|ibidem|ebd|ebenda|ivi|id|op)\b"
)
_MONTH_AND_YEAR_PATTERN = compile_lazily(rf"{MONTH_PATTERN} \d{{4}}")

MAX_SMALL_FONT_RATIO = 0.96  # relative to the body font size
_MIN_BODY_TEXT_RATIO = 0.25
_NEXT_NUMBER_SCORE, _SKIPPED_NUMBER_SCORE, _RESTART_SCORE, _NUMBER_JUMP_SCORE = (
    2.0,
    -1.0,
    -0.5,
    -3.0,
)  # transition scores between consecutive note numbers
_MAX_MARKER_LENGTH = 5  # characters
_MAX_SKIPPED_NUMBER_COUNT = 4


class NoteStart(NamedTuple):
    """The first line of a note."""

    line_index: int
    marker: str
    number: int | None  # None for an asterisk or a dagger
    text_offset: int  # the offset of the note text in the line
    is_endnote: bool = False  # under a heading such as "Notes"


def find_body_font_size(lines: Sequence[TextLine]) -> float:
    """Return the largest font size that, with larger sizes, covers `_MIN_BODY_TEXT_RATIO` of
    `lines`. The most frequent size is unsuitable because notes may have more text than the body.
    """
    character_counts = count_characters_by_font_size(lines)
    remaining_count = _MIN_BODY_TEXT_RATIO * sum(character_counts.values())
    for font_size in sorted(character_counts, reverse=True):
        remaining_count -= character_counts[font_size]
        if remaining_count <= 0:
            return font_size
    return 0.0


def find_note_starts(lines: Sequence[TextLine], body_font_size: float) -> list[NoteStart]:
    """Return the note starts in `lines`, in order, given the document's `body_font_size`."""
    candidates = list(_iter_start_candidates(lines))
    if not any(line.superscript_ranges for line in lines):
        candidates = _recover_misrecognised_markers(candidates, lines, body_font_size)
    if not candidates:
        return []
    callout_pages = find_callout_pages(lines)
    layout_scores = [
        (start, _score_start_by_layout(start, lines, body_font_size, callout_pages))
        for start in candidates
    ]
    symbol_starts = [
        start
        for start, layout_score in layout_scores
        if not start.number and layout_score and layout_score > 0
    ]
    scored_starts = [
        (start, score) for start, score in layout_scores if start.number and score is not None
    ]
    sequence = _find_best_start_sequence(scored_starts)
    # Without font evidence, fall back to the numbering and the years in the lines.
    if not (sequence and lines[0].font):
        sequence = _find_best_start_sequence(
            [
                (
                    start,
                    _score_start_by_text(start, lines) if layout_score is None else layout_score,
                )
                for start, layout_score in layout_scores
                if start.number
            ]
        )
    return sorted(sequence + symbol_starts)


def _iter_start_candidates(lines: Sequence[TextLine]) -> Iterator[NoteStart]:
    """Yield a candidate for each of `lines` that begins with a possible note marker."""
    heading_index, in_endnotes = -9, False
    for line_index, line in enumerate(lines):
        text = line.text
        if len(text) < 50:
            if _NOTES_HEADING_PATTERN.fullmatch(text):
                heading_index = line_index
            elif in_endnotes and _BACK_MATTER_HEADING_PATTERN.match(text):
                in_endnotes = False
        if text[:1] not in _MARKER_START_CHARACTERS or line_index == heading_index:
            continue
        if superscript_length := _get_superscript_marker_length(line):
            text = f"{text[:superscript_length].translate(_SUPERSCRIPT_TO_DIGIT_TABLE)} "
        if match := _MARKER_PATTERN.match(text):
            in_endnotes = in_endnotes or line_index - heading_index <= 4
            marker = match["number"] or match["roman"] or match["symbol"]
            number = (
                int(marker)
                if match["number"]
                else _parse_roman_numeral(marker)
                if match["roman"]
                else None
            )
            if superscript_length or in_endnotes or not match["roman"]:
                yield NoteStart(
                    line_index, marker, number, superscript_length or match.end(), in_endnotes
                )


def _recover_misrecognised_markers(
    candidates: list[NoteStart], lines: Sequence[TextLine], body_font_size: float
) -> list[NoteStart]:
    """Return `candidates` plus the lines whose superscript number OCR recognised as a symbol.

    Each such symbol is assigned the next number in the sequence.
    """
    starts = {start.line_index: start for start in candidates}
    number = 0
    for line_index, line in enumerate(lines):
        if line.font_size >= body_font_size * MAX_SMALL_FONT_RATIO:
            continue
        start = starts.get(line_index)
        if start and start.number:
            number = start.number
        elif (match := _MISRECOGNISED_MARKER_PATTERN.match(line.text)) and (number or not start):
            number += 1
            starts[line_index] = NoteStart(line_index, str(number), number, match.end())
    return sorted(starts.values())


def _get_superscript_marker_length(line: TextLine) -> int:
    """Return the length of the superscript at the start of `line`, or 0."""
    if line.superscript_ranges and line.superscript_ranges[0][0] == 0:
        # In a line of several short notes, the range may include the first: "88 Id. 89".
        end = line.superscript_ranges[0][1]
        return end if end <= _MAX_MARKER_LENGTH else len(line.text[:end].partition(" ")[0])
    return match.end() if (match := _SUPERSCRIPT_PATTERN.match(line.text)) else 0


def _parse_roman_numeral(numeral: str) -> int:
    values = [_ROMAN_NUMERAL_VALUES[letter] for letter in numeral]
    return sum(
        -value if value < next_value else value
        for value, next_value in zip(values, [*values[1:], 0], strict=True)
    )


def find_callout_pages(lines: Sequence[TextLine]) -> dict[str, set[int]]:
    """Return a mapping from each callout number in `lines` to its page numbers."""
    callout_pages: dict[str, set[int]] = {}
    superscript_lines = [line for line in lines if line.superscript_ranges]
    for line in superscript_lines or lines:
        if superscript_lines:
            numbers = _NUMBER_PATTERN.findall(
                " ".join([line.text[start:end] for start, end in line.superscript_ranges if start])
            )
        elif _DIGIT_PATTERN.search(text := line.text):
            numbers = _PLAIN_CALLOUT_PATTERN.findall(
                _SUPERSCRIPT_PATTERN.sub(_convert_superscript_digits, text)
            )
        else:
            continue
        for number in numbers:
            callout_pages.setdefault(number, set()).add(line.page)
    return callout_pages


def _convert_superscript_digits(match: re.Match[str]) -> str:
    return match[0].translate(_SUPERSCRIPT_TO_DIGIT_TABLE)


def _score_start_by_layout(
    start: NoteStart,
    lines: Sequence[TextLine],
    body_font_size: float,
    callout_pages: dict[str, set[int]],
) -> float | None:
    """Return the score of `start` regardless of its number, or None if there is no evidence."""
    line = lines[start.line_index]
    text, font_size = _get_text_after_marker(start, lines)
    is_superscript = bool(_get_superscript_marker_length(line))
    has_small_font = font_size < body_font_size * MAX_SMALL_FONT_RATIO
    has_callout = line.page in callout_pages.get(start.marker, ())
    has_signal = bool(_SIGNAL_PATTERN.match(text))
    if not text or (font_size > body_font_size / MAX_SMALL_FONT_RATIO and not start.is_endnote):
        return None
    if not (has_small_font or is_superscript or has_callout or has_signal or start.is_endnote):
        return None
    score = (
        2 * is_superscript
        + 1.5 * (has_small_font or start.is_endnote)
        + has_callout
        + has_signal
        - 1
    )
    return (
        score
        if is_superscript
        else score
        - _compute_start_penalty(start, lines, text)
        - (line.is_bold and not has_small_font)
    )


def _score_start_by_text(start: NoteStart, lines: Sequence[TextLine]) -> float:
    text = _get_text_after_marker(start, lines)[0]
    has_year = any(
        _YEAR_SEARCH_PATTERN.search(line.text)
        for line in lines[start.line_index : start.line_index + 3]
    )
    return (
        has_year
        - 2.2
        - 2 * (_compute_start_penalty(start, lines, text) + lines[start.line_index].is_bold)
    )


def _get_text_after_marker(start: NoteStart, lines: Sequence[TextLine]) -> tuple[str, float]:
    """Return the text after the marker of `start`, possibly on the next line, and its font size."""
    line = lines[start.line_index]
    if text := line.text[start.text_offset :].lstrip():
        return text, line.font_size
    next_line = lines[min(start.line_index + 1, len(lines) - 1)]
    is_near = (
        next_line is not line
        and next_line.page == line.page
        and next_line.top < line.top + 3 * line.font_size
    )
    return (next_line.text, next_line.font_size) if is_near else ("", line.font_size)


def _compute_start_penalty(start: NoteStart, lines: Sequence[TextLine], text: str) -> float:
    """Return a penalty for evidence that the number of `start` is in a sentence or a table."""
    is_continuation = start.line_index > 0 and _is_sentence_continuation(
        lines[start.line_index - 1], lines[start.line_index]
    )
    return (
        bool(_MONTH_AND_YEAR_PATTERN.match(text))
        + is_continuation
        + (not text[:1].isupper()) / 2
        + 2 * (not text)
    )


def _is_sentence_continuation(previous_line: TextLine, line: TextLine) -> bool:
    """Return whether `line` may continue the sentence of `previous_line`."""
    is_adjacent = (
        previous_line.page == line.page and 0 < line.top - previous_line.top < 1.4 * line.font_size
    )
    ends_mid_sentence = previous_line.text.endswith(
        (",", "-", "–", ":", " S.", "p.", "Nr.", "no.", "vol.")
    )
    return is_adjacent and (
        ends_mid_sentence
        or (previous_line.text[-1:].isalpha() and previous_line.right >= line.right)
    )


def _find_best_start_sequence(scored_starts: list[tuple[NoteStart, float]]) -> list[NoteStart]:
    """Return the subsequence of `scored_starts` that maximises start and transition scores."""
    predecessors: list[int] = []
    best_by_number: dict[int, tuple[float, int]] = {}
    best = (0.0, -1)
    for index, (start, score) in enumerate(scored_starts):
        number = start.number or 0
        year_penalty = _NUMBER_JUMP_SCORE if number in YEAR_RANGE else 0.0
        options = [
            (
                best[0] + (_RESTART_SCORE if number == 1 else _NUMBER_JUMP_SCORE + year_penalty),
                best[1],
            )
        ]
        options.append((0.0 if number == 1 else _SKIPPED_NUMBER_SCORE + year_penalty, -1))
        for step in range(1, _MAX_SKIPPED_NUMBER_COUNT + 2):
            if previous_best := best_by_number.get(number - step):
                options.append(
                    (
                        previous_best[0]
                        + (_NEXT_NUMBER_SCORE if step == 1 else _SKIPPED_NUMBER_SCORE),
                        previous_best[1],
                    )
                )
        total, predecessor = max(options)
        predecessors.append(predecessor)
        current = (total + score, index)
        best_by_number[number] = max(current, best_by_number.get(number, current))
        best = max(best, current)
    sequence, index = [], best[1]
    while index >= 0:
        sequence.append(scored_starts[index][0])
        index = predecessors[index]
    return sequence[::-1]
