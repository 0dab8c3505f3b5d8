"""Right-to-left text, full-width text, OCR text layers and misencoded text layers."""

import random

import pytest
from support.documents import get_line_texts, read_content
from support.glyph_pdf import build_glyph_pdf

from refld.errors import NoTextError

FONT_SIZE = 10


def place_glyphs(texts, x=50, y=100, advance=FONT_SIZE):
    return [(x + advance * index, y, text) for index, text in enumerate(texts)]


def read_texts(glyphs, **options):
    return get_line_texts(read_content(build_glyph_pdf(glyphs, **options), ".pdf"))


@pytest.mark.parametrize(
    ("visual_order", "expected"),
    [
        ([*"ةرهاقلا"], "القاهرة"),
        (["م", "لا", "س", "ل", "ا"], "السلام"),
        (["د", "م", "مح"], "محمد"),
        ([*".45-67 ,", *"םילשורי", *" (1998) ", *"ןהכ"], "כהן (1998) ירושלים, 45-67."),
        ([*"نارهت", *" Web Data ", *"هاگشناد"], "دانشگاه Web Data تهران"),
        ([*"See the journal ", *"ןויצ ןובר", *" of 1998"], "See the journal רבון ציון of 1998"),
    ],
)
def test_read_pdf_returns_right_to_left_text_in_logical_order(visual_order, expected):
    assert read_texts(place_glyphs(visual_order)) == [expected]


def test_read_pdf_reads_the_right_column_first_on_a_right_to_left_page():
    expected = [f"{name} {row} בעמוד הזה" for name in ("ימין", "שמאל") for row in range(6)]
    glyphs = [
        glyph
        for index, text in enumerate(expected)
        for glyph in place_glyphs(
            text[::-1], 320 if index < 6 else 120, 100 + 12.01 * (index % 6) + index / 99
        )
    ]
    assert read_texts(glyphs) == expected


def to_full_width(text):
    return [chr(ord(character) + 0xFEE0) if character != " " else " " for character in text]


def test_read_pdf_folds_full_width_letters_and_digits():
    assert read_texts(place_glyphs("情報（ＷＥＢ）２００８年")) == ["情報（WEB）2008年"]


def test_read_pdf_restores_spaces_between_overlapping_full_width_glyphs():
    expected = "[2] Roe A B. Tidal mills[J]. Soil Letters, 1995, 38(11):33-38."
    glyphs = place_glyphs(to_full_width(expected), advance=4.5)
    assert read_texts([glyph for glyph in glyphs if glyph[2] != " "], ink_width=400) == [expected]


def test_read_pdf_decodes_cyrillic_that_is_mapped_to_latin_1():
    expected = "Иванов Список литературы. Москва: Наука"
    assert read_texts(place_glyphs(expected.encode("cp1251").decode("latin-1"))) == [expected]


def generate_page(alphabet):
    rng = random.Random(0)
    return [
        glyph
        for row in range(20)
        for glyph in place_glyphs(rng.choices(alphabet, k=40), y=12 * row + 50)
    ]


@pytest.mark.parametrize(
    "codes", [range(0x24B, 0x26A), range(0x900, 0x4000, 97), range(0x7A00, 0x7A80)]
)
def test_read_pdf_rejects_glyph_indexes_as_text(codes):
    with pytest.raises(NoTextError):
        read_texts(generate_page([chr(code) for code in codes]))


@pytest.mark.parametrize("alphabet", ["กขคงจฉชซญดตถทธนบ", "აბგდევზთიკლმნო", "知识图谱的研究是综述"])
def test_read_pdf_accepts_other_scripts(alphabet):
    assert len(read_texts(generate_page(alphabet))) == 20
