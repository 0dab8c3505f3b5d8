"""Distinguishes section headings from body text, captions and tables."""

import re
from collections import Counter
from collections.abc import Sequence

from refld.extraction.header.vocabulary import is_front_matter_text
from refld.extraction.layout.blocks import (
    compute_line_spacing,
    has_horizontal_overlap,
    has_same_font_size,
    replace_superscripts,
    strip_trailing_marker,
)
from refld.records.layout import TextLine
from refld.text.cleaning import clean_text
from refld.text.patterns import MODERN_YEAR_PATTERN
from refld.text.prose import is_prose

_MAX_HEADING_LINE_COUNT = 3
_MAX_HEADING_LENGTH = 200
_MAX_PLAIN_HEADING_LENGTH = 55
_MAX_LINES_BEFORE_TEXT = 5  # Subheadings may separate a heading from its text.
_SECTION_NUMBER_PATTERN = re.compile(
    r"(?:[1-9]\d?(?:\.\d{1,2}){0,3}\.?|[IVX]{1,5}\.|[A-H]\.)[ \t|]+(?=[(„“\"]?[^\W\d])"
)
_STANDARD_HEADING_PATTERN = re.compile(
    r"(?i)abstract|summary|introduction|background|related work|(?:materials? and )?methods?"
    r"|results(?: and discussion)?|discussion|conclusions?|acknowledge?ments?|appendix"
    r"|zusammenfassung|einleitung|fazit|résumé|introdu(?:ção|cción)|resum(?:o|en)"
)
_NON_HEADING_PATTERN = re.compile(
    r"(?i)^(?:fig|tab(?:le|elle|ela|leau|\.)|abb|scheme|algorithm \d|key ?words|theorem|lemma)"
    r"|[=@©<>]|\.{4}|\. \. \.|https?:|[,;]$|\t.*\t|\t\d+$|\[\d+[\],–-]"
    rf"|\b{MODERN_YEAR_PATTERN}[a-z]?[);]"
)


def is_plain_heading(text: str) -> bool:
    """Return whether `text` is a heading by its wording alone: "Methods", "2.1 Field work"."""
    number_match = _SECTION_NUMBER_PATTERN.match(text)
    is_numbered = (
        number_match
        and not text[number_match.end()].islower()
        and len(text) < _MAX_PLAIN_HEADING_LENGTH
    )
    return bool(
        _STANDARD_HEADING_PATTERN.fullmatch(text) or (is_numbered and not text.endswith("."))
    )


def _strip_page_number(line: TextLine) -> str:
    return line.text.strip("0123456789 \t")


def _get_font_style(line: TextLine) -> tuple[int, bool]:
    return round(line.font_size), line.is_bold


class SectionHeadingDetector:
    """Finds section headings in `lines`, given the `body_font_size` and `line_spacing`."""

    def __init__(
        self, lines: Sequence[TextLine], body_font_size: float, line_spacing: float
    ) -> None:
        self.body_font_size = body_font_size
        self._lines = lines
        self._line_spacing = line_spacing
        style_counts = Counter(
            (line.font, line.is_bold)
            for line in lines
            if abs(line.font_size - body_font_size) < 0.3
        )
        self._body_font, self._is_body_bold = max(
            style_counts, key=style_counts.__getitem__, default=("", False)
        )
        # Text without page breaks retains its running headers, with varying page numbers.
        header_counts = Counter(_strip_page_number(line) for line in lines if line.text.isupper())
        self._running_headers = {
            text for text, count in header_counts.items() if count > 3 and " " in text
        }
        self._later_page_styles = {
            _get_font_style(line) for line in lines if line.page > lines[0].page
        }

    def find_heading(self, index: int) -> tuple[str | None, int]:
        """Return the text and line count of the heading that starts at `index`, or (None, 0)."""
        first_line = self._lines[index]
        if not self._has_heading_style(first_line) or not self._is_block_start(index):
            return None, 0
        end = index + 1
        while end < min(
            index + _MAX_HEADING_LINE_COUNT, len(self._lines)
        ) and self._is_heading_continuation(end):
            end += 1
        lines, following_lines = (
            self._lines[index:end],
            self._lines[end : end + _MAX_LINES_BEFORE_TEXT],
        )
        text = clean_text("\n".join(map(strip_trailing_marker, lines)))
        if len(text) > _MAX_HEADING_LENGTH or any(
            _NON_HEADING_PATTERN.search(line.text) for line in lines
        ):
            return None, 0
        if not following_lines or sum(map(str.isalpha, text)) < 4:
            return None, 0
        if text.endswith(".") and not (
            first_line.is_bold or first_line.font_size > self.body_font_size * 1.08
        ):
            return None, 0
        has_distinct_style = (first_line.font, first_line.is_bold) != (
            self._body_font,
            self._is_body_bold,
        ) or first_line.font_size > self.body_font_size
        number_match = _SECTION_NUMBER_PATTERN.match(text)
        is_numbered = (
            number_match
            and first_line.font_size > self.body_font_size * 0.95
            and not text[number_match.end()].islower()
        )
        if has_distinct_style and (is_numbered or _STANDARD_HEADING_PATTERN.fullmatch(text)):
            return text, len(lines)
        if following_lines[0].text[0].islower() or (
            first_line.page == self._lines[0].page and self._is_front_matter(first_line, text)
        ):
            return None, 0
        if number_match and text[number_match.end()].islower() and not first_line.is_bold:
            return None, 0
        min_font_size = self.body_font_size * (
            0.95 if first_line.font_size < self.body_font_size * 0.92 else 0.78
        )
        precedes_prose = any(
            line.font_size > min_font_size and is_prose(line.text) for line in following_lines
        )
        return (text, len(lines)) if precedes_prose else (None, 0)

    def _is_front_matter(self, line: TextLine, text: str) -> bool:
        """Return whether `line` is part of the title, byline or publication information."""
        if _STANDARD_HEADING_PATTERN.fullmatch(text) or _SECTION_NUMBER_PATTERN.match(text):
            return False
        return (
            is_front_matter_text(replace_superscripts(line))
            or _get_font_style(line) not in self._later_page_styles
        )

    def _has_heading_style(self, line: TextLine) -> bool:
        text = line.text
        if (
            len(text) > _MAX_HEADING_LENGTH
            or line.font_size < self.body_font_size * 0.7
            or text[0].islower()
        ):
            return False
        if not line.font and _strip_page_number(line) in self._running_headers:
            return False
        if line.font_size > self.body_font_size * 1.08 or (line.is_bold and not self._is_body_bold):
            return True
        if _STANDARD_HEADING_PATTERN.fullmatch(text) or (text.isupper() and len(text) > 5):
            return line.font_size > self.body_font_size * 0.92 or bool(
                _STANDARD_HEADING_PATTERN.fullmatch(text)
            )
        number_match = _SECTION_NUMBER_PATTERN.match(text)
        if (
            not number_match
            or text[number_match.end()].islower()
            or line.font_size < self.body_font_size * 0.95
        ):
            return False
        # Without fonts, only the length distinguishes a heading from a list item.
        return line.font != self._body_font or len(text) < _MAX_PLAIN_HEADING_LENGTH

    def _is_block_start(self, index: int) -> bool:
        """Return whether the line at `index` starts a block instead of continuing a paragraph."""
        if not index:
            return True
        previous_line, line = self._lines[index - 1], self._lines[index]
        distance = (
            compute_line_spacing(previous_line, line) if previous_line.page == line.page else -1
        )
        if abs(distance) < 0.5:
            return False
        if (
            distance < 0
            or distance > self._line_spacing * 1.15
            or not has_same_font_size(previous_line, line)
        ):
            return True
        follows_sentence_end = previous_line.text.endswith((".", "]", ")")) or bool(
            previous_line.superscript_ranges
        )
        has_heading_wording = _SECTION_NUMBER_PATTERN.match(
            line.text
        ) or _STANDARD_HEADING_PATTERN.fullmatch(line.text)
        return bool(
            has_heading_wording
            and (follows_sentence_end or len(previous_line.text) < _MAX_PLAIN_HEADING_LENGTH)
        )

    def _is_heading_continuation(self, index: int) -> bool:
        """Return whether the line at `index` continues the heading on the previous line."""
        previous_line, line = self._lines[index - 1], self._lines[index]
        has_same_style = (previous_line.font, previous_line.is_bold, previous_line.page) == (
            line.font,
            line.is_bold,
            line.page,
        )
        has_body_style = (line.font, line.is_bold) == (
            self._body_font,
            self._is_body_bold,
        ) and line.font_size < self.body_font_size * 1.08
        is_adjacent = has_horizontal_overlap(previous_line, line) and compute_line_spacing(
            previous_line, line
        ) < max(self._line_spacing * 1.1, 1.4)
        is_upper_case = previous_line.text.isupper() and line.text.isupper()
        is_new_heading = _SECTION_NUMBER_PATTERN.match(
            line.text
        ) or _STANDARD_HEADING_PATTERN.fullmatch(previous_line.text)
        return (
            has_same_style
            and is_adjacent
            and has_same_font_size(previous_line, line)
            and (is_upper_case or not has_body_style)
            and not is_new_heading
        )
