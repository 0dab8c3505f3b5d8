"""Lays out labelled text as the lines that a reader would return."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from refld.records.layout import Page, TextLine
from refld.text.scripts import is_cjk

# One character of `Text.labels` for each label of the byline model.
TOKEN_LABELS = {
    "N": "name",
    "n": "name+",
    "M": "mark",
    "K": "key",
    "A": "affiliation",
    "a": "affiliation+",
    "O": "other",
}


@dataclass(frozen=True, slots=True)
class Text:
    """A string, with a token label and a superscript flag ("^" or " ") for each character."""

    string: str = ""
    labels: str = ""
    flags: str = ""

    def __add__(self, other: Text | str) -> Text:
        other = make_text(other) if isinstance(other, str) else other
        return Text(
            self.string + other.string, self.labels + other.labels, self.flags + other.flags
        )

    def __getitem__(self, key: slice) -> Text:
        return Text(self.string[key], self.labels[key], self.flags[key])

    def __len__(self) -> int:
        return len(self.string)


def make_text(string: str, label: str = "O", *, is_superscript: bool = False) -> Text:
    """Return `string` as one span with `label`, a key of `TOKEN_LABELS`."""
    inner_label = label.lower() if label in "NA" else label
    labels = (label + inner_label * len(string))[: len(string)]
    return Text(string, labels, ("^" if is_superscript else " ") * len(string))


def join_texts(texts: Iterable[Text], separator: str) -> Text:
    """Return `texts` with `separator` between them."""
    result = Text()
    for text in texts:
        result = result + separator + text if result else text
    return result


@dataclass(frozen=True, slots=True)
class Style:
    """A paragraph's font, alignment ("left", "centre", "right" or "justify") and line spacing."""

    size: float
    is_bold: bool = False
    alignment: str = "left"
    leading: float = 1.2
    font: str = "Roman"
    indent: float = 0


class LabelledLine(NamedTuple):
    """A line, its label for the page model, and its characters' labels if they are known."""

    line: TextLine
    label: str
    token_labels: str | None


@dataclass
class LabelledPage:
    """A training page. New paragraphs start at `top`, in the column at `left` of `width`."""

    page_width: float = 595
    page_height: float = 842
    left: float = 60
    width: float = 475
    top: float = 50
    lines: list[LabelledLine] = field(default_factory=list)
    embedded_title: str | None = None

    def build_page(self) -> Page:
        """Return the page without its labels."""
        return Page(1, self.page_width, self.page_height, tuple(row.line for row in self.lines))

    def add_paragraph(
        self, text: Text | str, label: str, style: Style, gap: float = 0, bottom: float = 0
    ) -> None:
        """Wrap `text` below a `gap` in points. Lines below `bottom` or the page are dropped."""
        text = make_text(text) if isinstance(text, str) else text
        character_width = measure_character(text.string, style)
        self.top += gap
        rows = _wrap_text(text, max(int(self.width / character_width), 6))
        for index, row in enumerate(rows):
            if self.top > (bottom or self.page_height - 20):
                return
            indent = 0 if index else style.indent
            width = min(len(row) * character_width, self.width - indent)
            if style.alignment == "justify" and index < len(rows) - 1:
                width = self.width - indent
            slack = {"centre": 0.5, "right": 1}.get(style.alignment, 0) * (self.width - width)
            self.add_line(row, label, style, self.left + indent + slack, width)
            self.top += style.size * style.leading
            label = "title+" if label in ("title", "subtitle") else label

    def add_line(self, text: Text, label: str, style: Style, left: float, width: float) -> None:
        """Add `text` as one line at `top`."""
        line = TextLine(
            text.string,
            1,
            left,
            self.top,
            left + width,
            self.top + style.size,
            round(style.size, 1),
            style.font + "-Bold" * style.is_bold,
            style.is_bold,
            tuple(match.span() for match in re.finditer(r"\^+", text.flags)),
        )
        self.lines.append(LabelledLine(line, label, text.labels))

    def add_grid(
        self, columns: Sequence[Sequence[tuple[Text, str, Style]]], has_tabs: bool
    ) -> None:
        """Add `columns` side by side. With `has_tabs`, the cells of a row form one line."""
        left, width, top, bottom = self.left, self.width, self.top, self.top
        start = len(self.lines)
        for index, column in enumerate(columns):
            self.left, self.width = left + index * width / len(columns), width / len(columns) - 12
            self.top = top
            for text, label, style in column:
                self.add_paragraph(text, label, replace(style, leading=1.25))
            bottom = max(bottom, self.top)
        self.left, self.width, self.top = left, width, bottom
        if has_tabs:
            rows: dict[int, LabelledLine] = {}
            for cell in self.lines[start:]:
                key = round(cell.line.top)
                rows[key] = _join_cells(rows[key], cell) if key in rows else cell
            self.lines[start:] = [rows[key] for key in sorted(rows)]


def measure_character(string: str, style: Style) -> float:
    """Return the mean width in points of a character of `string` in `style`."""
    if string and is_cjk(string[len(string) // 2]):
        return 0.9 * style.size
    return style.size * (0.64 if string.isupper() else 0.48 if style.is_bold else 0.45)


def _join_cells(first: LabelledLine, second: LabelledLine) -> LabelledLine:
    line, offset = first.line, len(first.line.text) + 1
    ranges = tuple((start + offset, end + offset) for start, end in second.line.superscript_ranges)
    joined_line = line.__replace__(
        text=f"{line.text}\t{second.line.text}",
        right=second.line.right,
        superscript_ranges=line.superscript_ranges + ranges,
    )
    label = second.label if first.label == "contact" else first.label
    return LabelledLine(joined_line, label, f"{first.token_labels}O{second.token_labels}")


def _wrap_text(text: Text, max_length: int) -> list[Text]:
    rows, start, string = [], 0, text.string
    while start < len(string):
        end = string.find("\n", start, start + max_length)
        if end < 0:
            end = start + max_length
            if end < len(string) and not is_cjk(string[end]):
                space_index = string.rfind(" ", start + 1, end + 1)
                end = space_index if space_index > 0 else end
        row = text[start : start + len(string[start:end].rstrip())]
        if row:
            rows.append(row)
        start = end
        while start < len(string) and string[start].isspace():
            start += 1
    return rows
