"""Lays out labelled paragraphs as `TextLine` records, without producing a PDF."""

import re
from dataclasses import dataclass
from random import Random

from refld.extraction.bibliography.line_tagger import LineLabel
from refld.records.layout import TextLine

_BREAK_PATTERN = re.compile(r"[^ \u3040-\u9fff]+ ?|. ?")
_TOP, _BOTTOM, _LEFT = 70, 770, 60


@dataclass
class Paragraph:
    """Text with "\\n" at forced line breaks. Indents and `space_before` are in font sizes."""

    text: str
    label: LineLabel = LineLabel.OUTSIDE
    scale: float = 1.0
    is_bold: bool = False
    first_indent: float = 0.0
    other_indent: float = 0.0
    space_before: float = 0.0
    space_after: float = 0.0
    leading: float = 1.0  # relative to the document's line spacing
    is_centred: bool = False
    starts_column: bool = False
    starts_page: bool = False
    superscript_length: int = 0


class Typesetter:
    """Sets paragraphs in one random page design: a PDF, a scan, plain text or unwrapped text."""

    def __init__(self, random: Random, *, is_right_to_left: bool) -> None:
        self.lines: list[TextLine] = []
        self.labels: list[LineLabel] = []
        self.medium = random.choices(["pdf", "scan", "text", "paragraphs"], [60, 12, 23, 5])[0]
        self.is_plain = self.medium in ("text", "paragraphs")
        self.page = random.randint(1, 20)
        self.on_column_end = self.on_column_start = lambda: None
        self._random, self._is_right_to_left = random, is_right_to_left
        self._size = 10 if self.is_plain else random.choice([8.5, 9, 10, 10, 11, 12])
        self._spacing = (
            1.2 if self.is_plain else random.choice([1.15, 1.2, 1.2, 1.3, 1.5, 1.8, 2.3])
        )
        self._column_count = 1 if self.is_plain else random.choice([1, 1, 1, 1, 2, 2, 2, 3])
        self._width = (
            random.uniform(330, 500) if self._column_count == 1 else 480 / self._column_count
        )
        if self.is_plain:
            self._width = (
                10**6
                if self.medium == "paragraphs"
                else random.choice([280, 350, 400, 500, 600, 3000]) * random.uniform(0.9, 1.1)
            )
        self._is_justified = not self.is_plain and random.random() < 0.65
        self._hyphenates = random.random() < 0.5
        self._has_bold = not self.is_plain and random.random() < 0.85
        self._bold_error_rate = random.choice([0, 0.01, 0.01, 0.05, 0.4])  # bold names or volumes
        self._keeps_blank_lines = random.random() < 0.7
        self._keeps_indents = not self.is_plain or (self.medium == "text" and random.random() < 0.7)
        self._skew = random.gauss(0, 0.004) * (self.medium == "scan")
        self.column, self._y = 0, random.uniform(_TOP, _BOTTOM - 100)
        self._is_ending_column = False

    def add_paragraph(self, paragraph: Paragraph) -> None:
        """Append the lines of `paragraph`."""
        random, is_scan = self._random, self.medium == "scan"
        size = self._size if self.is_plain else round(self._size * paragraph.scale, 1)
        if paragraph.starts_column and not self.is_plain:
            self._end_column()
        if paragraph.starts_page and self.medium != "paragraphs":
            self.column = self._column_count - 1
            self._end_column()
            self.page += random.choice([0, 0, 0, 0, 1, 5])  # pages that the page filter skips
        if self.is_plain:
            has_blank_line = paragraph.space_before > 0.3 and self._keeps_blank_lines
            self._y += 12 * (has_blank_line or self.medium == "paragraphs")
        else:
            self._y += paragraph.space_before * size
        indents = [
            size * self._keeps_indents * indent
            for indent in (paragraph.first_indent, paragraph.other_indent)
        ]
        label = paragraph.label
        for index, (text, width, is_full) in enumerate(
            self._wrap_text(paragraph.text, size, indents)
        ):
            if self._y > _BOTTOM and self.medium != "paragraphs":
                self._end_column()
            self._y += size * (
                1.2 if self.is_plain else max(self._spacing * paragraph.leading, 1.1)
            )
            start = indents[index > 0]
            if paragraph.is_centred and self._keeps_indents:
                start = max(min(self._width, 500) - width, 0) / 2
            end = self._width if is_full and self._is_justified else start + width
            if self._is_right_to_left and not self.is_plain and not text.isascii():
                start, end = self._width - end, self._width - start
            offset = _LEFT + self.column * (self._width + 18) + self._skew * self._y
            offset += 0 if self.is_plain else random.gauss(0, 0.7 if is_scan else 0.2)
            bottom = self._y + random.gauss(0, 0.7) * is_scan
            line_size = size
            if not self.is_plain and random.random() < (
                0.25 if is_scan else 0.4 if "/" in text else 0.01
            ):
                line_size = round(size * random.choice([1, 1, 0.9, 0.95, 1.05, 1.12]), 1)
            is_bold = (paragraph.is_bold and self._has_bold) != (
                not self.is_plain and random.random() < self._bold_error_rate
            )
            has_superscript = paragraph.superscript_length and not (index or self.is_plain)
            self.lines.append(
                TextLine(
                    self._add_ocr_errors(text) if is_scan else text,
                    *(self.page, offset + start, bottom - size, offset + end, bottom, line_size),
                    "" if self.is_plain or (is_scan and self._hyphenates) else "Font",
                    is_bold,
                    ((0, paragraph.superscript_length),) if has_superscript else (),
                )
            )
            self.labels.append(label)
            label = LineLabel.CONTINUATION if label is LineLabel.START else label
        self._y += (
            12 * (paragraph.space_after > 1) if self.is_plain else paragraph.space_after * size
        )

    def _end_column(self) -> None:
        if self._is_ending_column:
            return
        self._is_ending_column = True
        self.on_column_end()
        self.column = (self.column + 1) % self._column_count
        self.page += not self.column
        self._y = _TOP + self._random.choice([0, 0, 200, 400, 550])
        self.on_column_start()
        self._is_ending_column = False

    def _wrap_text(
        self, text: str, size: float, indents: list[float]
    ) -> list[tuple[str, float, bool]]:
        """Return the text and width of each line, and whether the next word did not fit on it."""
        lines: list[tuple[str, float, bool]] = []
        unit = 5 if self.is_plain else 0.46 * size
        for part in (
            text.replace("\n", " ").split("\n") if self.medium == "paragraphs" else text.split("\n")
        ):
            line, width = "", 0.0
            for word in _BREAK_PATTERN.findall(part):
                scale = (
                    1
                    if self.is_plain
                    else 2.1
                    if word > "\u3000"
                    else self._random.uniform(0.9, 1.15)
                )
                capacity = (self._width - indents[bool(lines)] - width) / (unit * scale)
                if len(word) - 1 > capacity and line:
                    cut = 0
                    if "/" in word and self._random.random() < 0.7:
                        cut = word.rfind("/", 0, max(int(capacity), 0)) + 1
                    elif (
                        self._hyphenates
                        and 3 < capacity < len(word) - 3
                        and word[:-2].isalpha()
                        and word < "\u0590"
                    ):
                        cut = int(capacity) - 1
                    head = word[:cut] + "-" * (cut > 0 and word[cut - 1] != "/")
                    lines.append(((line + head).strip(), width + len(head) * unit, True))
                    line, width, word = "", 0.0, word[cut:]
                line, width = line + word, width + len(word) * unit * scale
            lines.append((line.strip(), width, False))
        return [line for line in lines if line[0]]

    def _add_ocr_errors(self, text: str) -> str:
        if self._random.random() < 0.25:
            old, new = self._random.choice(
                [
                    (".", ""),
                    (".", ","),
                    ("1", "l"),
                    (" ", "\t"),
                    (" ", ""),
                    ("in", "m"),
                    ("]", "1"),
                    (",", "."),
                ]
            )
            return text.replace(old, new, 1).strip() or text
        return text
