import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.pdf_builder import (
    Paragraph,
    draw_pdf,
    generate_prose,
    generate_references,
    make_entries,
    make_heading,
    typeset_pdf,
)

from refld.extraction.contexts.body import extract_body_passages
from refld.extraction.pipeline import ExtractionPipeline
from refld.extraction.tagging import ReferenceTagger
from refld.limits import Limits
from refld.readers.pdf import read_pdf
from refld.readers.plain_text import build_paragraph_pages, read_plain_text
from refld.records.documents import Document, SegmentationResult
from refld.records.layout import Page, TextLine

FIRST_LINE = "We walked the length of both valleys in the spring and found that the moss had"
LAST_LINE = "spread over most of the silt, as had been seen before [2]. It was then measured."


def extract_pdf_passages(pdf_content):
    return extract_body_passages(read_pdf(pdf_content, Limits()), SegmentationResult())


@pytest.mark.parametrize("layout", [{}, {"columns": 2}, {"spacing": 2, "line_numbers": True}])
def test_extract_paper_finds_mentions_in_pdf(layout):
    sentence = (
        "The moss of these streams has been known for a long time, and is well described [1, 3]."
    )
    texts = [
        make_heading("1 Introduction"),
        Paragraph(sentence, indent=12),
        *generate_prose(2),
        make_heading("2 Results and what follows from them", new_page=True),
        *generate_prose(1),
        Paragraph("Nobody had seen that it also grows on the silt [3].", indent=12),
        make_heading("References"),
        *make_entries(generate_references(4), "[{}] "),
    ]
    document = read_pdf(typeset_pdf(texts, head="Moss Letters {page}", **layout), Limits())
    extracted_references = (
        ExtractionPipeline(ReferenceTagger.load_model())
        .extract_paper(document, contexts=True)
        .references
    )
    assert [len(reference.mentions) for reference in extracted_references] == [1, 0, 2, 0]
    first_mention, second_mention = extracted_references[2].mentions
    assert (first_mention.sentence, first_mention.section, first_mention.page) == (
        sentence,
        "1 Introduction",
        1,
    )
    assert second_mention.section == "2 Results and what follows from them"
    assert second_mention.page > 1


def test_extract_body_passages_merges_interrupted_paragraph():
    first_page = [
        (60, 688, FIRST_LINE),
        (60, 700, FIRST_LINE),
        (60, 740, "^{1} On the weather, see below.", 8),
    ]
    second_page = [(60, 200, "Figure 2. The moss in the spring of that year"), (60, 240, LAST_LINE)]
    body, note, caption = extract_pdf_passages(
        draw_pdf([*first_page, (300, 800, "1")], second_page)
    )
    assert body.text == f"{FIRST_LINE} {FIRST_LINE} {LAST_LINE}"
    assert (body.get_page_number(0), body.get_page_number(body.text.index("[2]"))) == (1, 2)
    assert note.text.endswith("see below.")
    assert caption.text.startswith("Figure 2.")


def test_extract_body_passages_keeps_superscript_offsets_after_dehyphenation():
    lines = ["The moss^{1} that we found was of an inter-", "national kind^{2} and grew well."]
    (passage,) = extract_pdf_passages(
        draw_pdf([(60, 100 + 12 * row, text) for row, text in enumerate(lines)])
    )
    assert "international kind" in passage.text
    assert [passage.text[start:end] for start, end in passage.superscript_ranges] == ["1", "2"]


def test_extract_body_passages_rejects_title_byline_and_caption_as_headings():
    texts = [
        Paragraph("Moss in Upland Streams", size=18, bold=True),
        Paragraph("Anna P. Fenwick", size=12, bold=True, before=10),
        *generate_prose(1),
        make_heading("Methods"),
        *generate_prose(1, 1),
        make_heading("Table 1 Counts of moss", size=10),
        *generate_prose(1, 2),
    ]
    assert {passage.section for passage in extract_pdf_passages(typeset_pdf(texts))} == {
        None,
        "Methods",
    }


def test_extract_body_passages_finds_sections_in_plain_text():
    text = f"Introduction\n\n{FIRST_LINE}\n{LAST_LINE}\n2.1 Field work\n{FIRST_LINE}\n{LAST_LINE}\n"
    passages = extract_body_passages(read_plain_text(text.encode()), SegmentationResult())
    assert [passage.section for passage in passages] == ["Introduction", "2.1 Field work"]


def test_extract_body_passages_returns_empty_list_for_empty_document():
    assert extract_body_passages(read_plain_text(b""), SegmentationResult()) == []


def test_extract_paper_resolves_citations_per_chapter_without_pages():
    def build_chapter(number, seed):
        list_entries = (
            f"[{entry_number}] {text}"
            for entry_number, text in enumerate(generate_references(4, seed), 1)
        )
        text = [
            *(paragraph.text for paragraph in generate_prose(8, seed)),
            f"The moss was seen before [{number}].",
        ]
        return "\n\n".join([f"{seed} Moss", *text, "References", *list_entries])

    document = read_plain_text(f"{build_chapter(2, 1)}\n\n{build_chapter(3, 2)}".encode())
    extracted_references = (
        ExtractionPipeline(ReferenceTagger.load_model())
        .extract_paper(document, contexts=True)
        .references
    )
    assert [len(reference.mentions) for reference in extracted_references] == [
        0,
        1,
        0,
        0,
        0,
        0,
        1,
        0,
    ]
    assert (
        extracted_references[6].mentions[0].section,
        extracted_references[6].mentions[0].page,
    ) == ("2 Moss", None)


def test_extract_body_passages_treats_docx_lines_as_paragraphs():
    document = Document("docx", build_paragraph_pages(["Methods", "Some moss", "and some silt"]))
    passages = extract_body_passages(document, SegmentationResult())
    assert [(passage.text, passage.section, passage.page) for passage in passages] == [
        ("Some moss", "Methods", None),
        ("and some silt", "Methods", None),
    ]


@settings(derandomize=True, max_examples=120, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                [FIRST_LINE, LAST_LINE, "1 Moss", "2", "inter-", "-", "a\tb", "METHODS"]
            ),
            st.sampled_from([0, 0.04, 8, 10, 14]),
            st.integers(0, 20),
        ),
        max_size=15,
    )
)
def test_extract_body_passages_keeps_superscript_ranges_in_bounds(rows):
    lines = tuple(
        TextLine(
            text,
            1,
            50,
            12 * row,
            300,
            12 * row + size,
            size,
            superscript_ranges=((0, 1),) * (row % 2),
        )
        for text, size, row in rows
    )
    last_line = TextLine(
        LAST_LINE.capitalize(), 2, 50, 400, 300, 410, 10, superscript_ranges=((0, 1),)
    )
    pages = [Page(1, 600, 800, lines), Page(2, 600, 800, (last_line,))]
    passages = extract_body_passages(Document("pdf", pages), SegmentationResult())
    assert any(passage.superscript_ranges for passage in passages)
    assert all(
        0 <= start < end <= len(passage.text)
        for passage in passages
        for start, end in passage.superscript_ranges
    )
