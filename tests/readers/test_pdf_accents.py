"""Accents that are drawn as separate glyphs, as TeX draws them."""

import random
import unicodedata

import pytest
from reportlab.pdfbase import pdfmetrics
from support.documents import get_line_texts, read_content
from support.glyph_pdf import build_glyph_pdf
from support.pdf_builder import HEIGHT, draw_pdf

from refld.extraction.pipeline import ExtractionPipeline
from refld.limits import Limits

FONT_SIZE = 10
# Each combining mark's glyph name, and the glyph's vertical offset in points.
ACCENT_GLYPHS = {
    "\u0300": ("grave", 0),
    "\u0301": ("acute", 0),
    "\u0302": ("circumflex", 0),
    "\u0303": ("tilde", 0),
    "\u0304": ("macron", 0),
    "\u0306": ("breve", 0),
    "\u0307": ("dotaccent", 0),
    "\u0308": ("dieresis", 0),
    "\u030a": ("ring", 0),
    "\u030b": ("hungarumlaut", 0),
    "\u030c": ("caron", 0),
    "\u0323": ("period", -2),
    "\u0326": ("comma", -2),
    "\u0327": ("cedilla", 0),
    "\u0328": ("ogonek", 0),
    "\u0331": ("macron", -7),
}
GLYPH_NAMES = ["dotlessi", *dict.fromkeys(name for name, _ in ACCENT_GLYPHS.values())]
GLYPH_CODES = {name: code for code, name in enumerate(GLYPH_NAMES, 200)}
NAMES = [
    *("Jérôme", "Vrandečić", "Özgür", "François", "Rodríguez-Díaz", "Šimkus", "Åström", "Erdős"),
    *("Núñez", "Università", "Dvořák", "Żak", "Dąbek", "Erdoğan", "Kṛṣṇa", "Ștefan", "Bērziņš"),
    *("Émile", "Ṯamud", "Loïc", "Jean-Éric", "Çelik", "of", "café"),
]
FONTS = ["Times-Roman", "Times-Italic", "Helvetica"]


def register_font(face):
    name = f"{face}-Accents"
    if name not in pdfmetrics.getRegisteredFontNames():
        encoding = pdfmetrics.Encoding(f"{name}-Encoding", "WinAnsiEncoding")
        for glyph_name, code in GLYPH_CODES.items():
            encoding[code] = glyph_name
        pdfmetrics.registerEncoding(encoding)
        pdfmetrics.registerFont(pdfmetrics.Font(name, face, encoding.name))
    return pdfmetrics.getFont(name)


def make_line(text, y, face="Times-Roman", order="before", size=FONT_SIZE):
    """Return a function that draws `text`, each accent "before" or "after" its letter or "last"."""
    font = register_font(face)
    x, glyphs, deferred = 60.0, [], []
    for character in text:
        letter, *marks = unicodedata.normalize("NFD", character)
        code = GLYPH_CODES["dotlessi"] if letter == "i" and marks else ord(letter)
        width = font.widths[code] * size / 1000
        accents = []
        for mark in marks:
            name, offset = ACCENT_GLYPHS[mark]
            y_offset = 0.22 * size if letter.isupper() and unicodedata.combining(mark) == 230 else 0
            left = x + (width - font.widths[GLYPH_CODES[name]] * size / 1000) / 2
            slant = 0.27 * y_offset if "Italic" in face else 0
            accents.append((left + slant, offset + y_offset + 0.05, GLYPH_CODES[name]))
        base = [] if letter == " " else [(x, 0, code)]
        glyphs += {"before": accents + base, "after": base + accents, "last": base}[order]
        deferred += accents if order == "last" else []
        x += width

    def draw_line(canvas):
        # Adjacent glyphs on one baseline are one text object, in which a space is only a gap.
        runs, end = [], 0
        for left, y_offset, code in glyphs + deferred:
            if runs and runs[-1][1] == y_offset:
                runs[-1][2].append(f"{(end - left) * 1000 / size:.0f} <{code:02x}>")
            else:
                runs.append((left, y_offset, [f"<{code:02x}>"]))
            end = left + font.widths[code] * size / 1000
        canvas.setFont(font.fontName, size)
        for left, y_offset, parts in runs:
            canvas.addLiteral(
                f"BT {left:.2f} {HEIGHT - y + y_offset:.2f} Td [{' '.join(parts)}] TJ ET"
            )

    return draw_line


def draw_lines(texts, **style):
    return draw_pdf(
        [make_line(text, 100 + 12 * index, **style) for index, text in enumerate(texts)]
    )


@pytest.mark.parametrize("order", ["before", "after", "last"])
@pytest.mark.parametrize("face", FONTS)
def test_pdf_accents_attach_to_their_letters(face, order):
    rng = random.Random(face + order)
    expected = [" ".join(rng.sample(NAMES, 6)) for _ in range(40)]
    assert (
        get_line_texts(read_content(draw_lines(expected, face=face, order=order), ".pdf"))
        == expected
    )


def test_pdf_accents_leave_glyphs_with_their_own_advance():
    expected = ["O´Brien wrote `tides' at example.org/~roe", "x^2, P. Young, T.Y., and V. Wu"]
    pdf = draw_pdf([(60, 100 + 12 * index, text) for index, text in enumerate(expected)])
    assert get_line_texts(read_content(pdf, ".pdf")) == expected


def test_pdf_accents_keep_authors_in_the_byline():
    page = [
        (60, 100, "Moss and Silt in Upland Streams", 17, True),
        make_line("Ivana Kovačić, René Müller and Émile Núñez", 130, size=12),
        (60, 170, "Abstract", 12, True),
        (60, 190, "We measured the moss in forty streams and compare it with earlier work."),
    ]
    paper = ExtractionPipeline.load_model().read_paper(
        draw_pdf(page), ".pdf", Limits(), contexts=False, ocr=False
    )
    assert [name.family for name in paper.work.authors] == ["Kovačić", "Müller", "Núñez"]


def test_pdf_accents_attach_after_many_glyphs_with_their_own_advance():
    expected = [" ".join(["O´Brien"] * 10)] * 2 + ["Jérôme and Émile Núñez"]
    texts = [make_line(text, 100 + 12 * index) for index, text in enumerate(expected)]
    assert get_line_texts(read_content(draw_pdf(texts), ".pdf")) == expected


def test_pdf_accents_attach_after_many_misses_of_a_control_code():
    glyphs = [(50 + 10 * index, 100, text) for index, text in enumerate("O\x13B " * 12)]
    glyphs += [(50 + 10 * index, 130, text) for index, text in enumerate("Rene")]
    glyphs.append((80, 130, "\x13"))
    pdf = build_glyph_pdf(glyphs, accent="\x13")
    assert get_line_texts(read_content(pdf, ".pdf"))[-1] == "René"
