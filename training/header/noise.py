"""Degrades a generated page as OCR and plain text do."""

from random import Random

from msgspec.structs import replace

from refld.records.layout import TextLine
from training.header.typesetting import LabelledPage


def simulate_inline_fonts(page: LabelledPage, random: Random) -> None:
    """Change the font of some lines of `page`, as a reader does that samples an italic word."""
    for index, row in enumerate(page.lines):
        if random.random() < 0.12:
            is_bold = row.line.is_bold ^ (random.random() < 0.15)
            page.lines[index] = row._replace(line=replace(row.line, font="Other", is_bold=is_bold))


def simulate_scan(page: LabelledPage, random: Random) -> None:
    """Give `page` the uneven font sizes and the lost styles of a recognised scan."""
    noise = random.choice((0.01, 0.03, 0.07))
    for index, row in enumerate(page.lines):
        line = replace(
            row.line,
            font_size=round(row.line.font_size * random.gauss(1, noise), 1),
            font="",
            is_bold=noise > 0.05 and random.random() < 0.3,
            superscript_ranges=(),
        )
        page.lines[index] = row._replace(line=line)


def simulate_plain_text(page: LabelledPage, random: Random) -> None:
    """Give `page` one font, no indentation and whole blank lines, as a text file has."""
    top, has_blank_lines, previous_line = 0.0, random.random() < 0.7, None
    for index, row in enumerate(page.lines):
        if previous_line:
            is_adjacent = 0 < row.line.top - previous_line.top < 1.5 * previous_line.font_size
            top += 24 if has_blank_lines and not is_adjacent and row.label != "title+" else 12
        previous_line = row.line
        line = TextLine(row.line.text, 1, 0, top, 5 * len(row.line.text), top + 10, 10)
        page.lines[index] = row._replace(line=line)
    page.page_width, page.page_height = max(row.line.right for row in page.lines), top + 12
    page.embedded_title = None
