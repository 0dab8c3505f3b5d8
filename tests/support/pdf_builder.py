"""Builders of synthetic papers as PDFs.

`typeset_pdf` lays out `Paragraph` objects in columns and pages; `draw_pdf` draws strings at exact
coordinates. In any text, "^{12}" is a superscript.
"""

import io
import random
import re
from dataclasses import dataclass

from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = A4
MARGIN, TOP, BOTTOM, GUTTER = 60, 80, HEIGHT - 70, 18
SUPERSCRIPT_PATTERN = re.compile(r"\^\{([^}]*)\}")

FAMILY_NAMES = [
    "Ashdown",
    "Bellamy",
    "Corvino",
    "Dunmore",
    "Elstob",
    "Fairweather",
    "Galloway",
    "Hartigan",
    "Ingleby",
    "Jessop",
    "Kettering",
    "Lindqvist",
    "Marchetti",
    "Norcross",
    "Oyelaran",
    "Pemberton",
    "Quiller",
    "Rasmussen",
    "Stanhope",
    "Thackeray",
    "Underhill",
    "Vasquez",
    "Whitlock",
    "Yardley",
    "Zeller",
]
TOPICS = [
    "moss growth",
    "river silt",
    "harbour tolls",
    "winter grazing",
    "lichen cover",
    "peat cores",
    "tidal mills",
    "orchard yields",
    "salt marshes",
    "hedge birds",
    "chalk streams",
    "village markets",
]
JOURNALS = ("Journal of Upland Ecology", "Estuary Research", "Rural History Review", "Soil Letters")


@dataclass
class Paragraph:
    """A paragraph and its style.

    A negative `indent` is a hanging indent, `wide` spans all columns, and `notes` are footnotes.
    """

    text: str
    size: float = 10
    bold: bool = False
    indent: float = 0
    before: float = 0
    wide: bool = False
    new_page: bool = False
    notes: tuple[str, ...] = ()


def make_heading(text, **style):
    """Return a heading paragraph; `style` overrides the fields of `Paragraph`."""
    return Paragraph(text, **{"size": 12, "bold": True, "before": 14} | style)


def make_entries(texts, marker="", first=1, **style):
    """Return list paragraphs for `texts`; `marker` formats the number, such as "[{}] "."""
    style = {"size": 9, "indent": -14} | style
    return [Paragraph(marker.format(n) + text, **style) for n, text in enumerate(texts, first)]


def generate_references(count, seed=0):
    """Return `count` sorted synthetic references of one to three lines."""
    rng = random.Random(seed)
    references = []
    for _ in range(count):
        names = [f"{name}, {rng.choice('ABDEJKMRT')}." for name in rng.sample(FAMILY_NAMES, 4)]
        first_topic, second_topic, third_topic = rng.sample(TOPICS, 3)
        title = f"{first_topic.capitalize()} and {second_topic}" + rng.choice(
            ["", f": a survey of {third_topic}"]
        )
        page = rng.randrange(1, 400)
        source = rng.choice(
            [f"{journal}, {rng.randrange(1, 60)}(2), {page}-{page + 14}" for journal in JOURNALS]
            + ["Leeds: Millrace Press"]
        )
        authors = ", ".join(names[: rng.randrange(1, 5)])
        references.append(f"{authors} ({rng.randrange(1970, 2024)}). {title}. {source}.")
    return sorted(references)


def generate_prose(count, seed=0):
    """Return `count` body paragraphs without citations. About nine fill a page."""
    rng = random.Random(seed)
    sentences = (
        "We found that {} are closely tied to {} in most of the places that we visited.",
        "It is not yet clear whether {} can be explained by {} alone.",
        "The records of {} were kept with more care than those of {}, as was expected.",
    )
    return [
        Paragraph(
            " ".join(rng.choice(sentences).format(*rng.sample(TOPICS, 2)) for _ in range(7)),
            indent=12,
        )
        for _ in range(count)
    ]


def _get_font_name(bold):
    return "Times-Bold" if bold else "Times-Roman"


def _wrap_paragraph(paragraph, width):
    """Wrap `paragraph` to `width` points, and return [indent, text] for each line."""
    lines, indent = [], max(paragraph.indent, 0)
    for word in paragraph.text.split(" "):
        extended_line = SUPERSCRIPT_PATTERN.sub(r"\1", f"{lines[-1][1]} {word}") if lines else ""
        if (
            lines
            and lines[-1][0]
            + stringWidth(extended_line, _get_font_name(paragraph.bold), paragraph.size)
            <= width
        ):
            lines[-1][1] += f" {word}"
        else:
            lines.append([indent, word])
            indent = max(-paragraph.indent, 0)
    return lines


def draw_line(canvas, x, y, text, size=10, bold=False):
    """Draw `text` on `canvas` with its baseline `y` points from the top."""
    for index, part in enumerate(SUPERSCRIPT_PATTERN.split(text)):
        scale, baseline_offset = (0.65, 0.35 * size) if index % 2 else (1, 0)
        canvas.setFont(_get_font_name(bold), size * scale)
        canvas.drawString(x, HEIGHT - y + baseline_offset, part)
        x += stringWidth(part, _get_font_name(bold), size * scale)


def draw_pdf(*pages, **options):
    """Return a PDF of `pages`: lists of (x, y, text[, size[, bold]]) or canvas callbacks."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=A4, invariant=True, **options)
    for page in pages:
        for item in page:
            item(canvas) if callable(item) else draw_line(canvas, *item)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def lay_out_pages(paragraphs, columns=1, head=None, foot="{page}", spacing=1.2, line_numbers=False):
    """Return `paragraphs` as pages for `draw_pdf`, with header `head` and footer `foot`."""
    width = (WIDTH - 2 * MARGIN - GUTTER * (columns - 1)) / columns
    pages, column, y, top, bottom, footnote_lines, line_count = [[]], 0, TOP, TOP, BOTTOM, [], 0

    def end_column(end_page):
        nonlocal column, y, top, bottom
        for index, (indent, line) in enumerate(footnote_lines):
            pages[-1].append(
                (MARGIN + column * (width + GUTTER) + indent, bottom + 20 + 10 * index, line, 8)
            )
        footnote_lines.clear()
        column = 0 if end_page else (column + 1) % columns
        if not column:
            pages.append([])
            top = TOP
        y, bottom = top, BOTTOM

    for paragraph in paragraphs:
        if paragraph.new_page and pages[-1]:
            end_column(True)
        y += paragraph.before if y > top else 0
        for indent, line in _wrap_paragraph(
            paragraph, WIDTH - 2 * MARGIN if paragraph.wide else width
        ):
            if y + spacing * paragraph.size > bottom:
                end_column(False)
            y += spacing * paragraph.size
            left = MARGIN + column * (width + GUTTER)
            if line_numbers:
                line_count += 1
                pages[-1].append((left - 30, y, str(line_count), 8))
            pages[-1].append((left + indent, y, line, paragraph.size, paragraph.bold))
        top = y + 12 if paragraph.wide else top
        y = max(y, top)
        for note in paragraph.notes:
            lines = _wrap_paragraph(Paragraph(note, size=8), width)
            bottom -= 10 * len(lines) + (0 if footnote_lines else 20)
            footnote_lines.extend(lines)
    end_column(True)
    for number, page in enumerate(pages[:-1], 1):
        page += [(MARGIN, 45, head.format(page=number), 9)] if head else []
        page += [(WIDTH / 2, HEIGHT - 35, foot.format(page=number), 9)] if foot else []
    return pages[:-1]


def typeset_pdf(paragraphs, password=None, title=None, **layout):
    """Return a PDF of `paragraphs`; `layout` is passed to `lay_out_pages`."""
    pages = lay_out_pages(paragraphs, **layout)
    if title:
        pages[0].append(lambda canvas: canvas.setTitle(title))
    return draw_pdf(*pages, encrypt=password)


def make_paper_pdf(
    references,
    title="Moss and Silt in Upland Streams",
    byline="Ada Fenwick and Tom Okoro",
    **layout,
):
    """Return a short PDF paper with a numbered list of `references`."""
    front_matter = [
        Paragraph(title, size=17, bold=True, wide=True),
        Paragraph(byline, size=12, wide=True),
    ]
    body = [make_heading("1 Introduction"), *generate_prose(4), make_heading("References")]
    return typeset_pdf([*front_matter, *body, *make_entries(references, "[{}] ")], **layout)


def rasterise_pdf(pdf, dpi=200):
    """Return `pdf` rendered as images at `dpi`, without a text layer."""
    import pypdfium2

    document = pypdfium2.PdfDocument(pdf)
    images = [page.render(dpi / 72, grayscale=True).to_pil().copy() for page in document]
    document.close()
    return draw_pdf(
        *[
            [lambda canvas, image=image: canvas.drawImage(ImageReader(image), 0, 0, WIDTH, HEIGHT)]
            for image in images
        ]
    )
