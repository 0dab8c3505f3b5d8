"""Attaches accents that a PDF draws as separate glyphs to the letters at their positions.

PDFium orders such an accent among the text objects of its line, often many words from its letter,
and generates spaces and line breaks around it.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from refld.readers.pdf.text_page import TextPage
from refld.text.accents import COMBINING_MARKS

_MARKS_BELOW = {
    **dict.fromkeys("¸\x18", "\u0327"),
    **dict.fromkeys("¯ˉ\x16", "\u0331"),
    **dict.fromkeys(".˙", "\u0323"),
    "˛": "\u0328",
    ",": "\u0326",
}
_MARKS_ABOVE = {
    **{glyph: mark for glyph, mark in COMBINING_MARKS.items() if glyph not in "¸˛"},
    **dict(zip("^~ˊˋˉ", "\u0302\u0303\u0301\u0300\u0304", strict=True)),
    # A font without glyph names yields the character codes of TeX's OT1 encoding.
    **dict(zip("\x12\x13\x14\x15\x16", "\u0300\u0301\u030c\u0306\u0304", strict=True)),
    "\x17": "\u030a",
    "\x7f": "\u0308",
}
_ONLY_ABOVE = _MARKS_ABOVE.keys() - _MARKS_BELOW.keys()
_ACCENT = re.compile(f"[\u0300-\u0331¸˛\x18{re.escape(''.join(_MARKS_ABOVE))}]")
# OT1 has the dotless i at 0x10, which `repair_encoding` may map to T1's opening quotation mark.
_DOTLESS_LETTERS = {"ı": "i", "ȷ": "j", "\uf6be": "j", "\x10": "i", "“": "i"}
_WHITESPACE = " \r\n"
# A font with a custom encoding uses control codes for dashes, and each probe scans the whole page.
# After this many misses of one glyph, only its neighbours in the text are tested.
_MAX_CONSECUTIVE_MISSES = 8
_MIN_ACCENT_WIDTH = 0.2  # points; the dot of a 3-point font is wider

# Distances, as fractions of the font size.
_MAX_ACCENT_HEIGHT = 0.36
_MAX_VERTICAL_GAP = 0.4  # leaves space for another accent, as in "ễ"
_MAX_DOT_OFFSET = 0.1
_PROBE_DISTANCE = 0.3
_MIN_SPACE_WIDTH = 0.11
_MIN_SPACE_WIDTH_AFTER_F = 0.02  # the box of an "f" extends into the following space


class _Glyph(NamedTuple):
    """A character's geometry, with y upwards. `left` and `right` include the side bearings."""

    left: float
    right: float
    bottom: float
    top: float
    origin: float
    baseline: float
    size: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


class AccentEdits:
    """The edits to one page's text that attach its accents. They change no character's index."""

    def __init__(self, text_page: TextPage, text: str) -> None:
        self.text = text  # with a space at each of `accent_indexes`
        self.accent_indexes: list[int] = []  # sorted
        self._text_page = text_page
        self._replacements: dict[int, str] = {}
        self._replaced_indexes: list[int] = []  # sorted

    def attach_accent_glyphs(self, unusual_characters: str) -> None:
        """Attach the accent glyphs, if `unusual_characters`, selected from the text, has any."""
        if _ACCENT.search(unusual_characters):
            self.attach_accents(map(re.Match.start, _ACCENT.finditer(self.text)))

    def attach_accents(self, indexes: Iterable[int]) -> bool:
        """Attach each glyph at `indexes` that is over or under a letter; return whether any is."""
        attachments = list(self._find_attachments(indexes))
        if not attachments:
            return False
        characters = list(self.text)
        for _, base_index, mark, index in sorted(attachments):
            letter = self._replacements.get(base_index, self.text[base_index])
            letter = _DOTLESS_LETTERS.get(letter, letter)
            self._replacements[base_index] = unicodedata.normalize("NFC", letter + mark)
            characters[index], self._replacements[index] = " ", ""
        self.accent_indexes = sorted(self.accent_indexes + [index for *_, index in attachments])
        self.text = "".join(characters)
        end = 0
        for index in self.accent_indexes:
            if index >= end:
                end = self._correct_whitespace(index, characters)
        self.text = "".join(characters)
        self._replaced_indexes = sorted(self._replacements)
        return True

    def render_text(self, start: int, end: int) -> str:
        """Return `text[start:end]` with the edits applied."""
        indexes = self._replaced_indexes
        parts: list[str] = []
        for index in indexes[bisect_left(indexes, start) : bisect_left(indexes, end)]:
            parts += self.text[start:index], self._replacements[index]
            start = index + 1
        return "".join(parts) + self.text[start:end]

    def _find_attachments(self, indexes: Iterable[int]) -> Iterator[tuple[float, int, str, int]]:
        """Yield the result of `_find_base`, and the index, for each accent among `indexes`."""
        miss_counts: Counter[tuple[str, float, float]] = Counter()
        for index in indexes:
            left, _, right, _ = self._text_page.get_ink_box(index)
            if right - left < _MIN_ACCENT_WIDTH:
                continue
            character = self.text[index]
            accent = self._get_glyph(index, with_bearings=not unicodedata.combining(character))
            if not 0 < accent.top - accent.bottom < _MAX_ACCENT_HEIGHT * accent.size:
                continue
            # One code is a dash in one font and an accent in another.
            key = character, round(accent.right - accent.left), round(accent.top - accent.baseline)
            should_probe = miss_counts[key] < _MAX_CONSECUTIVE_MISSES or character.isprintable()
            if base := self._find_base(index, accent, should_probe):
                miss_counts[key] = 0
                yield (*base, index)
            else:
                miss_counts[key] += 1

    def _find_base(
        self, index: int, accent: _Glyph, should_probe: bool
    ) -> tuple[float, int, str] | None:
        """Return the vertical gap, letter index and combining mark for `accent` at `index`."""
        character = self.text[index]
        is_combining = unicodedata.combining(character) > 0
        matches = []
        for letter_index in self._find_candidates(index, accent, should_probe):
            letter = self._get_glyph(letter_index)
            # A combining character that overlaps its predecessor is already in logical order.
            if (
                is_combining
                and letter_index == index - 1
                and letter.left < accent.left < letter.right
            ):
                return None
            if not letter.left <= accent.centre <= letter.right:
                continue
            if (accent.top + accent.bottom) / 2 < letter.baseline:
                gap, mark = letter.baseline - accent.top, _MARKS_BELOW.get(character)
            else:
                gap, mark = accent.bottom - letter.top, _MARKS_ABOVE.get(character)
            mark = character if is_combining else mark
            offset = abs(accent.centre - letter.centre)
            # Punctuation is kerned under a letter in "P.", and the labels of a figure can overlap.
            is_aligned = gap >= 0 and offset < _MAX_DOT_OFFSET * letter.size
            if character in ".," and not (is_aligned and accent.size < 1.05 * letter.size):
                continue
            if mark and abs(gap) < _MAX_VERTICAL_GAP * letter.size:
                matches.append((offset + abs(gap), gap, letter_index, mark))
        return min(matches)[1:] if matches else None

    def _find_candidates(self, index: int, accent: _Glyph, should_probe: bool) -> Iterator[int]:
        """Yield the indexes of letters next to `index`, and to `accent` if `should_probe`."""
        distance = _PROBE_DISTANCE * accent.size
        anchors = [index]
        probes = [accent.top + distance] if self.text[index] not in _ONLY_ABOVE else []
        probes += [accent.bottom - distance] if self.text[index] not in ".," else []
        for y in probes if should_probe else ():
            hit = self._text_page.find_character(accent.centre, y, distance)
            anchors += [hit] if hit >= 0 else []
        for letter_index in sorted({anchor + step for anchor in anchors for step in (-1, 0, 1)}):
            character = self.text[letter_index] if 0 <= letter_index < len(self.text) else ""
            if character in _DOTLESS_LETTERS or (
                character.isalpha() and character not in _MARKS_ABOVE
            ):
                yield letter_index

    def _correct_whitespace(self, index: int, characters: list[str]) -> int:
        """Recompute the run of whitespace around `index` from positions, and return its end."""
        text, start, end = self.text, index, index
        while start and text[start - 1] in _WHITESPACE:
            start -= 1
        while end < len(text) and text[end] in _WHITESPACE:
            end += 1
        if start == 0 or end == len(text):
            return end
        before, after = self._get_glyph(start - 1), self._get_glyph(end)
        gap = (after.origin - before.right) / before.size
        if abs(after.baseline - before.baseline) < 0.2 * before.size and -0.5 < gap < 1:
            minimum = _MIN_SPACE_WIDTH_AFTER_F if text[start - 1] == "f" else _MIN_SPACE_WIDTH
            characters[start:end] = " " * (end - start)
            self._replacements |= dict.fromkeys(range(start, end), "")
            self._replacements[start] = " " if gap > minimum else ""
        return end

    def _get_glyph(self, index: int, *, with_bearings: bool = True) -> _Glyph:
        """Return the geometry of the character at `index`."""
        left, top, right, bottom = self._text_page.get_ink_box(index)
        origin, baseline = self._text_page.get_origin(index)
        if with_bearings:
            left, _, right, _ = self._text_page.get_advance_box(index)
        size, _ = self._text_page.get_font_size(index)
        size = size or max(1.5 * (top - baseline), 2 * (right - left), 9.0)
        return _Glyph(left, right, bottom, top, origin, baseline, size)
