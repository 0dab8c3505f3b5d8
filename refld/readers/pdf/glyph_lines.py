"""Rebuilds a line from the positions of its glyphs, where PDFium's text is unreliable.

PDFium reverses the letters of right-to-left ligatures and orders mixed-direction runs by a
heuristic. It also omits the spaces of Latin text that is typeset with overlapping full-width
glyphs, as the typesetting systems of Chinese journals do.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median

from msgspec import Struct

from refld.readers.pdf.text_page import TextPage
from refld.readers.scripts import RIGHT_TO_LEFT_CHARACTERS, is_right_to_left

GLYPH_LINE_PATTERN = re.compile(f"[{RIGHT_TO_LEFT_CHARACTERS}]|[０-９Ａ-Ｚａ-ｚ]{{2}}")

# PDFium expands these presentation forms itself, in logical order.
_ORDERED_LIGATURE_PATTERN = re.compile("ل[اأإآ]|ا?لله")
# In a string of one direction class per glyph: L, R, D (digit), S (separator in a number) or N.
_LEFT_TO_RIGHT_RUN_PATTERN = re.compile(r"(?:D+[NS]*)*L(?:[^R]*[LD])?|D+(?:SD+)*")
_RIGHT_TO_LEFT_RUN_PATTERN = re.compile(r"R(?:[^L]*R)?")
_BRACKET_PAIRS = {bracket: pair for pair in ("()", "[]", "{}", "«»") for bracket in pair}

# Distances, as fractions of the font size.
_MIN_SPACE_WIDTH = 0.14  # between advance boxes
_MIN_INK_SPACE_WIDTH = 0.2  # between the ink of overlapping full-width glyphs
_MAX_OVERLAPPING_ADVANCE = 0.8
_MIN_SUPERSCRIPT_RISE = 0.25
_MIN_LINE_DISTANCE = 0.7


class _Glyph(Struct, gc=False):
    """A glyph with its combining marks. `left` and `right` bound its advance box."""

    text: str
    left: float
    right: float
    ink_left: float
    ink_right: float
    baseline: float


class GlyphRun(Struct, gc=False):
    """Text in logical order, without a gap wider than the font size."""

    text: str
    left: float
    right: float
    baseline: float
    superscript_ranges: tuple[tuple[int, int], ...]


def iter_glyph_runs(
    text_page: TextPage, text: str, start: int, font_size: float
) -> Iterator[GlyphRun]:
    """Yield the runs of `text`, the line at index `start` of `text_page`."""
    lines: list[list[_Glyph]] = []
    # PDFium omits the line break between lines of different directions.
    for glyph in sorted(_read_glyphs(text_page, text, start), key=lambda glyph: -glyph.baseline):
        if not lines or lines[-1][-1].baseline - glyph.baseline > _MIN_LINE_DISTANCE * font_size:
            lines.append([])
        lines[-1].append(glyph)
    for glyphs in lines:
        yield from _iter_line_runs(sorted(glyphs, key=attrgetter("left")), font_size)


def _iter_line_runs(glyphs: list[_Glyph], font_size: float) -> Iterator[GlyphRun]:
    is_line_right_to_left = is_right_to_left("".join([glyph.text for glyph in glyphs]))
    baseline = median([glyph.baseline for glyph in glyphs])
    advances = [
        second.left - first.left for first, second in pairwise(glyphs) if "０" <= first.text <= "ｚ"
    ]
    is_overlapping = bool(advances) and median(advances) < _MAX_OVERLAPPING_ADVANCE * font_size
    runs: list[list[_Glyph]] = []
    for glyph in glyphs:
        if glyph.text.isspace():
            if runs and not runs[-1][-1].text.isspace():
                runs[-1].append(glyph)
        elif not runs or glyph.left - runs[-1][-1].right > font_size:
            runs.append([glyph])
        else:
            if _has_space_between(runs[-1][-1], glyph, font_size, is_overlapping):
                runs[-1].append(
                    _Glyph(" ", glyph.left, glyph.left, glyph.left, glyph.left, baseline)
                )
            runs[-1].append(glyph)
    for run in runs:
        run = run[:-1] if run[-1].text.isspace() else run
        if is_overlapping:
            _fold_punctuation(run)
        ordered_glyphs = _sort_logically(run, is_line_right_to_left)
        yield GlyphRun(
            "".join([glyph.text for glyph in ordered_glyphs]),
            run[0].ink_left,
            run[-1].ink_right,
            baseline,
            _find_superscript_ranges(ordered_glyphs, baseline + _MIN_SUPERSCRIPT_RISE * font_size),
        )


def _read_glyphs(text_page: TextPage, text: str, start: int) -> list[_Glyph]:
    """Return the glyphs of `text`, without the spaces that PDFium generated."""
    glyphs: list[_Glyph] = []
    marks: list[_Glyph] = []
    for index, character in enumerate(text, start):
        if character == " " and text_page.is_generated(index):
            continue
        left, _, right, _ = text_page.get_advance_box(index)
        ink_left, _, ink_right, _ = text_page.get_ink_box(index)
        glyph = _Glyph(character, left, right, ink_left, ink_right, text_page.get_origin(index)[1])
        if unicodedata.combining(character):
            marks.append(glyph)
        elif glyphs and (glyphs[-1].left, glyphs[-1].right) == (glyph.left, glyph.right):
            glyphs[-1].text += character
        else:
            glyphs.append(glyph)
    for glyph in glyphs:
        if (
            len(glyph.text) > 1
            and is_right_to_left(glyph.text)
            and not _ORDERED_LIGATURE_PATTERN.fullmatch(glyph.text)
        ):
            glyph.text = glyph.text[::-1]
    letters = [glyph for glyph in glyphs if not glyph.text.isspace()]
    for mark in marks if letters else ():
        centre = (mark.ink_left + mark.ink_right) / 2
        min(
            letters, key=lambda letter: max(letter.left - centre, centre - letter.right)
        ).text += mark.text
    return glyphs


def _has_space_between(
    first: _Glyph, second: _Glyph, font_size: float, is_overlapping: bool
) -> bool:
    if first.text.isspace():
        return False
    if not (is_overlapping and "！" <= first.text <= "～" and "！" <= second.text <= "～"):
        # PDFium reports the ink of full-width punctuation as its advance.
        is_wide = any(
            unicodedata.east_asian_width(glyph.text[0]) == "F" for glyph in (first, second)
        )
        return second.left - first.right > _MIN_SPACE_WIDTH * font_size * (6 if is_wide else 1)
    if first.text in "．：］）":  # these have side bearings as wide as a space, also within a DOI
        return second.text.isupper()
    if first.text in "，；":
        return True
    # Punctuation and the digit 1 are narrower than their advance.
    is_word_boundary = (first.text + second.text).isalnum() and not (
        first.text.isdigit() and second.text.isdigit()
    )
    min_width = _MIN_INK_SPACE_WIDTH * (1 if is_word_boundary else 3)
    return second.ink_left - first.ink_right > min_width * font_size


def _fold_punctuation(glyphs: list[_Glyph]) -> None:
    """Replace the full-width forms in `glyphs` with ASCII, except next to an ideograph."""
    is_ideograph = [False, *("\u3040" <= glyph.text <= "\u9fff" for glyph in glyphs), False]
    for index, glyph in enumerate(glyphs):
        if "！" <= glyph.text <= "～" and not (is_ideograph[index] or is_ideograph[index + 2]):
            glyph.text = unicodedata.normalize("NFKC", glyph.text)


def _sort_logically(glyphs: list[_Glyph], is_line_right_to_left: bool) -> list[_Glyph]:
    """Return `glyphs`, which are sorted from left to right, in reading order."""
    classes = "".join([_classify_direction(glyph.text[0]) for glyph in glyphs])
    if is_line_right_to_left:
        ranges = [(0, len(glyphs))]
    else:
        ranges = [match.span() for match in _RIGHT_TO_LEFT_RUN_PATTERN.finditer(classes)]
    glyphs = list(glyphs)
    for start, end in ranges:
        for match in _LEFT_TO_RIGHT_RUN_PATTERN.finditer(classes, start, end):
            glyphs[match.start() : match.end()] = glyphs[match.start() : match.end()][::-1]
        glyphs[start:end] = glyphs[start:end][::-1]
        _orient_brackets(glyphs, start, end)
    return glyphs


def _classify_direction(character: str) -> str:
    bidirectional_class = unicodedata.bidirectional(character)
    return {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "S", "ES": "S"}.get(
        bidirectional_class, "N"
    )


def _orient_brackets(glyphs: list[_Glyph], start: int, end: int) -> None:
    """Orient each bracket in a range by its neighbours, as producers differ on mirroring."""
    texts = [" ", *(glyph.text for glyph in glyphs), " "]
    for index in range(start, end):
        if pair := _BRACKET_PAIRS.get(glyphs[index].text):
            precedes_word, follows_word = texts[index + 2].isalnum(), texts[index].isalnum()
            if precedes_word != follows_word or texts[index + 2].isspace():
                glyphs[index].text = pair[not precedes_word]


def _find_superscript_ranges(
    glyphs: list[_Glyph], min_baseline: float
) -> tuple[tuple[int, int], ...]:
    ranges, start = [], 0
    for is_raised, group in groupby(
        glyphs, lambda glyph: glyph.baseline > min_baseline and not glyph.text.isspace()
    ):
        end = start + sum([len(glyph.text) for glyph in group])
        if is_raised:
            ranges.append((start, end))
        start = end
    return tuple(ranges)
