"""Tests of first pages on which the model misses or misplaces the title."""

from support.cli import make_text_paper
from support.pdf_builder import generate_prose, typeset_pdf

from refld.extraction.header.segments import Segment
from refld.extraction.header.title import select_title
from refld.limits import Limits
from refld.readers import read_document
from refld.records.layout import TextLine


def select_title_texts(*rows):
    """Return the title among `rows` of a text, a label and its probability, 20 points apart."""
    segments = [
        Segment([TextLine(text, 1, 50, 20 * index, 300, 20 * index + 16, 16)], False, None, *result)
        for index, (text, *result) in enumerate(rows)
    ]
    return [segment.text for segment in select_title(segments, "")]


def test_doubtful_masthead_in_title_font_starts_title():
    subtitle_row = "A Tide Gauge", "title", 0.99
    assert select_title_texts(("Ebb", "masthead", 0.6), subtitle_row) == ["Ebb", "A Tide Gauge"]
    assert select_title_texts(("Ebb", "masthead", 0.99), subtitle_row) == ["A Tide Gauge"]


def test_translation_labelled_as_subtitle_does_not_replace_title():
    rows = ("Moss on the walls", "title", 0.8), ("El musgo en los muros", "subtitle", 1.0)
    assert select_title_texts(*rows) == ["Moss on the walls"]


def test_title_is_the_line_above_the_byline(header_extractor):
    document = read_document(make_text_paper(1).encode(), ".txt", Limits(), ocr=False)
    assert header_extractor(document).title == "Field Notes, Part 1"


def test_pdf_without_title_gets_warning(extract_header):
    document = read_document(typeset_pdf(generate_prose(6)), ".pdf", Limits(), ocr=False)
    header = extract_header(document)
    assert header.work.title is None and "title" in header.warnings[0]
