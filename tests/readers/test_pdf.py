import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfbase.pdfmetrics import stringWidth
from support.pdf_builder import (
    HEIGHT,
    WIDTH,
    draw_pdf,
    generate_prose,
    generate_references,
    lay_out_pages,
    make_paper_pdf,
    rasterise_pdf,
    typeset_pdf,
)

from refld.errors import NoTextError, UnreadableDocumentError
from refld.extraction.bibliography import find_reference_lists
from refld.limits import Limits
from refld.readers.pdf import read_pdf
from refld.readers.pdf.encodings import repair_encoding

PAPER = make_paper_pdf(generate_references(6))


def read_lines(*page):
    return read_pdf(draw_pdf(page), Limits()).pages[0].lines


def make_column(name, x, y, rows=6):
    return [(x, y + 12 * row, f"{name} {row} has some more words in it") for row in range(rows)]


def test_read_pdf_returns_line_position_and_font():
    (line,) = read_lines((100, 200, "Tidal mills", 14, True))
    assert (line.text, line.page, line.font_size, line.font) == ("Tidal mills", 1, 14, "Times-Bold")
    assert line.is_bold
    assert (line.left, line.bottom) == pytest.approx((100, 202.8), abs=1)


def test_read_pdf_detects_superscripts():
    (line,) = read_lines((60, 100, "^{4} As Roe^{12,13} and Doe^{a} found in 1998.^{7}"))
    assert [line.text[start:end] for start, end in line.superscript_ranges] == [
        "4",
        "12,13",
        "a",
        "7",
    ]
    assert line.font_size == 10


def test_read_pdf_keeps_line_end_hyphens():
    text_lines = read_lines((60, 100, "a survey of well-"), (60, 112, "known ponds"))
    assert [line.text for line in text_lines] == ["a survey of well-", "known ponds"]


def test_read_pdf_merges_a_separately_drawn_marker():
    text_lines = read_lines(
        (90, 100, "Roe, A. Tidal mills."), (90, 112, "Doe, B. Peat."), (60, 100, "[1]")
    )
    assert text_lines[0].text.split() == ["[1]", "Roe,", "A.", "Tidal", "mills."]


@pytest.mark.parametrize("order", ["by column", "backwards", "by row"])
def test_read_pdf_orders_columns_for_any_drawing_order(order):
    title = [
        (60, 80, "A title that is long enough to run across all of the three columns below it", 14)
    ]
    page = (
        title
        + make_column("left", 60, 110)
        + make_column("middle", 230, 110)
        + make_column("right", 400, 110)
    )
    drawn = {"by column": page, "backwards": page[::-1], "by row": sorted(page, key=lambda x: x[1])}
    assert [line.text for line in read_lines(*drawn[order])] == [item[2] for item in page]


def test_read_pdf_orders_restarted_columns():
    upper = make_column("one", 60, 100) + make_column("two", 320, 100)
    lower = [
        (60, 200, "References"),
        *make_column("three", 60, 216),
        *make_column("four", 320, 216),
    ]
    assert [line.text for line in read_lines(*upper, *lower)] == [item[2] for item in upper + lower]


@pytest.mark.parametrize("mark", ["^{{{}}}", "{}"])
def test_read_pdf_keeps_numbers_of_short_notes(mark):
    notes = [
        item
        for number in range(1, 7)
        for item in (
            (60, 700 + 10 * number, mark.format(number), 8),
            (75, 700 + 10 * number, "ibid., page 4 and after", 8),
        )
    ]
    text_lines = read_lines(*make_column("text", 75, 100, rows=20), *notes)
    assert [line.text[0] for line in text_lines[20:]] == list("123456")


def test_read_pdf_reads_a_rotated_page():
    def rotate_canvas(canvas):
        canvas.translate(HEIGHT, 0)
        canvas.rotate(90)

    page = make_column("row", 60, 400)
    assert [line.text for line in read_lines(rotate_canvas, *page)] == [item[2] for item in page]


def test_read_pdf_skips_text_outside_the_page():
    text_lines = read_lines(
        (60, 100, "shown"), (WIDTH + 50, 100, "beside"), (60, HEIGHT + 50, "below")
    )
    assert [line.text for line in text_lines] == ["shown"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("❚❤❡ ♣❡❛t ❜❡❞s ♦❢ ❊❧②✱ ✶✾✾✵✳", "The peat beds of Ely, 1990."),
        ("\x10Salt \x1celds,\x11 12\x1534", "“Salt ﬁelds,” 12–34"),
        ("R\uf76f\uf765 \uf731\uf739 \ud835\udefc", "Roe 19 𝛼\u200b"),
        ("❡ as a bullet", "❡ as a bullet"),
    ],
    ids=["bitmap fonts", "T1", "small capitals", "a real dingbat"],
)
def test_repair_encoding_replaces_glyph_codes(text, expected):
    assert repair_encoding(text) == expected


def test_read_pdf_loads_pages_lazily():
    pages = read_pdf(typeset_pdf(generate_prose(120)), Limits()).pages
    assert "We found" in pages.get_page_text(3)
    assert not pages.is_page_loaded(3)
    assert [page.number for page in pages[2:4]] == [3, 4]
    assert pages.is_page_loaded(3)


def test_read_pdf_returns_embedded_metadata():
    def set_metadata(canvas):
        canvas.setTitle("Moos im Fluß")
        canvas.setAuthor("Ada Fenwick; Tom Okoro")

    document = read_pdf(draw_pdf([(60, 100, "One")], [(60, 100, "Two"), set_metadata]), Limits())
    assert document.embedded_metadata.title == "Moos im Fluß"
    assert [name.full_name for name in document.embedded_metadata.authors] == [
        "Ada Fenwick",
        "Tom Okoro",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (bytes(500), "not a PDF"),
        (b"<!DOCTYPE html><p>Please log in", "web page"),
        (PAPER[:300], "truncated"),
        (typeset_pdf(generate_prose(1), password="secret"), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_pdf_reports_the_cause_for_an_invalid_file(content, cause):
    with pytest.raises(UnreadableDocumentError, match=cause):
        read_pdf(content, Limits())


def test_read_pdf_enforces_the_page_limit():
    with pytest.raises(UnreadableDocumentError, match="limit of 2"):
        read_pdf(typeset_pdf(generate_prose(40)), Limits(pages=2))


def test_read_pdf_rejects_a_scan_without_ocr():
    with pytest.raises(NoTextError, match="--ocr"):
        read_pdf(rasterise_pdf(PAPER, dpi=40), Limits())


def test_read_pdf_rejects_misencoded_text_after_a_cover_sheet():
    cover, *pages = lay_out_pages(generate_prose(40))
    shifted = [
        [
            (
                x,
                y,
                "".join(
                    chr(ord(character) - 29) if character.islower() else character
                    for character in text
                ),
            )
            for x, y, text, *_ in page
        ]
        for page in pages
    ]
    with pytest.raises(NoTextError):
        read_pdf(draw_pdf(cover, *shifted), Limits())


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
def test_read_pdf_reads_a_scan_with_ocr():
    result = find_reference_lists(read_pdf(rasterise_pdf(PAPER, dpi=300), Limits(), ocr=True))
    assert [entry.text[:6] for entry in result.entries] == [
        text[:6] for text in generate_references(6)
    ]


def test_read_pdf_reports_missing_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UnreadableDocumentError, match="Tesseract"):
        read_pdf(rasterise_pdf(PAPER, dpi=40), Limits(), ocr=True)


def test_read_pdf_is_thread_safe():
    def read_pages(content):
        return list(read_pdf(content, Limits()).pages)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read_pages, [PAPER] * 20)) == [read_pages(PAPER)] * 20


POSITIONED_TEXTS = st.tuples(
    st.integers(20, 450),
    st.integers(20, 800),
    st.sampled_from(["x", "word", "a run of words that may be a column"]),
    st.sampled_from([5, 9, 12]),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(POSITIONED_TEXTS, min_size=1, max_size=30, unique_by=lambda item: item[1] // 4))
def test_read_pdf_preserves_text_when_ordering(page):
    # Number the texts, because identical overlapping text is read once, as simulated bold.
    page = [
        (x, y, f"{number} {text}" if len(text) > 4 else text, size)
        for number, (x, y, text, size) in enumerate(page)
    ]
    text_lines = read_lines(*page)
    assert text_lines
    assert sum(line.text.count("column") for line in text_lines) == sum(len(x[2]) > 4 for x in page)
    assert all(
        0 <= start < end <= len(line.text)
        for line in text_lines
        for start, end in line.superscript_ranges
    )


def test_read_pdf_keeps_lines_with_wide_irregular_spaces_whole():
    rng = random.Random(0)
    words = ["measured", "silt", "estuary", "and", "harbour", "of", "records"]
    rows = [rng.choices(words, k=12) for _ in range(30)]
    page = []
    for row_index, row in enumerate(rows):
        x = 50
        for word in row:
            page.append((x, 100 + 11 * row_index, word))
            x += stringWidth(word, "Times-Roman", 10) + rng.choice([4, 4, 4, 4, 12, 15])
    assert [line.text.split() for line in read_lines(*page)] == rows


def test_read_pdf_starts_a_line_at_a_raised_marker_after_a_short_line():
    lines = read_lines((60, 700, "private property rights.", 8), (68, 709.5, "^{12} See Roe.", 8))
    assert [line.text for line in lines] == ["private property rights.", "12 See Roe."]


def test_read_pdf_reads_a_heading_below_two_columns_after_both():
    wide_text = "A line that is wide enough to cross the gutter between the two columns of the page"
    page = [*make_column("Left", 60, 100), *make_column("Right", 260, 100)]
    lines = read_lines(*page, (60, 182, "References"), (60, 200, wide_text))
    assert [line.text[:7] for line in lines[-3:]] == ["Right 5", "Referen", "A line "]
