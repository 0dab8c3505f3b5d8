"""Tests of detecting notes in page layouts."""

import pytest
from support.footnotes import (
    NUMBERED_WORKS,
    SENTENCE,
    WORKS,
    build_body_lines,
    build_footnoted_paragraphs,
    get_note_citations,
)
from support.pdf_builder import (
    Paragraph,
    draw_pdf,
    generate_prose,
    generate_references,
    make_entries,
    make_heading,
    typeset_pdf,
)


def get_note_warnings(paper):
    """Return the warnings of `paper` except the missing title, which these fixtures lack."""
    return tuple(warning for warning in paper.warnings if not warning.startswith("no title"))


@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("marker_template", ["^{{{}}} ", "^{{{}}}", "{} ", "{}. ", "({}) ", "{}) "])
def test_find_note_references_supports_each_marker_style(paper_reader, marker_template, columns):
    paper = paper_reader(
        typeset_pdf(
            build_footnoted_paragraphs(NUMBERED_WORKS, marker_template),
            columns=columns,
            head="Fen Studies",
        )
    )
    assert get_note_citations(paper) == NUMBERED_WORKS
    assert all(reference.in_note for reference in paper.references)
    assert get_note_warnings(paper) == ()


def test_find_note_references_supports_body_font_size(paper_reader):
    page = [*build_body_lines(), (60, 400, f"{SENTENCE}^{{1}} It was not enough.^{{2}}")]
    page += [(60, 700, f"^{{1}} {WORKS[0]}"), (60, 713, f"^{{2}} {WORKS[1]}")]
    assert get_note_citations(paper_reader(draw_pdf(page))) == NUMBERED_WORKS[:2]


def test_find_note_references_supports_numbering_per_page(paper_reader):
    pages = [
        [
            *build_body_lines(),
            (60, 700, f"^{{1}} {WORKS[index]}", 8),
            (60, 710, f"^{{2}} {WORKS[index + 1]}", 8),
        ]
        for index in (0, 2, 4)
    ]
    paper = paper_reader(draw_pdf(*pages))
    assert get_note_citations(paper) == list(zip("121212", WORKS, strict=True))
    assert get_note_warnings(paper) == ()


@pytest.mark.parametrize("has_next_note", [True, False])
def test_find_note_references_joins_note_across_pages(paper_reader, has_next_note):
    first = [*build_body_lines(), (60, 700, f"^{{1}} {WORKS[1]}", 8)]
    first += [(60, 710, "^{2} Edith Marlowe, Salt and Silver: Trade in the", 8)]
    second = [*build_body_lines(), (60, 700, "Fens (London: Avonside Press, 1994), 45.", 8)]
    second += [(60, 710, f"^{{3}} {WORKS[2]}", 8)] * has_next_note
    assert get_note_citations(paper_reader(draw_pdf(first, second)))[1] == ("2", WORKS[0])


def test_find_note_references_ignores_line_initial_page_number(paper_reader):
    page = [
        *build_body_lines(),
        (60, 700, "1 Thomas Pellow, Drains and Dykes (Ely: Fenland Books, 1961), p.", 8),
    ]
    page += [(60, 710, "2 and passim.", 8), (60, 720, f"2 {WORKS[0]}", 8)]
    citations = get_note_citations(paper_reader(draw_pdf(page)))
    assert [marker for marker, _ in citations] == ["1", "2"]
    assert citations[1] == ("2", WORKS[0])


@pytest.mark.parametrize("second_marker", ["^{2} ", "2 "])
def test_find_note_references_splits_notes_on_one_line(paper_reader, second_marker):
    line = f"^{{1}} {WORKS[2]} {second_marker}{WORKS[3]}"
    page = [*build_body_lines(), (60, 700, line, 8), (60, 710, f"^{{3}} {WORKS[4]}", 8)]
    assert get_note_citations(paper_reader(draw_pdf(page))) == list(
        zip("123", WORKS[2:5], strict=True)
    )


def test_find_note_references_supports_margin_notes(paper_reader):
    words = ["1 Thomas Pellow, Drains", "and Dykes (Ely: Fenland", "Books, 1961), 3."]
    words += ["2 Helen Voyle, Ink and", "Iron (Leeds: Aireside,", "2008), 7."]
    margin = [(470, 200 + 9 * row, text, 7) for row, text in enumerate(words)]
    assert get_note_citations(paper_reader(draw_pdf(build_body_lines(line_count=40) + margin))) == [
        ("1", WORKS[2]),
        ("2", WORKS[4]),
    ]


@pytest.mark.parametrize("title", ["Notes", "ENDNOTES", "Anmerkungen", "Notas"])
def test_find_note_references_supports_multi_page_endnotes(paper_reader, title):
    notes = [f"{SENTENCE} {SENTENCE} See {work}" for work in WORKS * 6]
    blocks = [
        *generate_prose(5),
        make_heading(title),
        *make_entries(notes, "{}. ", size=10, indent=12),
    ]
    blocks += [
        make_heading("Acknowledgements"),
        Paragraph("Tom Llewin, Bangor, read the proofs in 2020."),
    ]
    paper = paper_reader(typeset_pdf(blocks, head="Fen Studies 12 (2021)"))
    assert get_note_citations(paper) == [
        (str(number), work) for number, work in enumerate(WORKS * 6, 1)
    ]


def test_find_note_references_supports_unheaded_roman_endnotes(paper_reader):
    numerals = ["i", "ii", "iii", "iv", "v", "vi"]
    blocks = [Paragraph(f"{SENTENCE}^{{{numeral}}}") for numeral in numerals] + generate_prose(8)
    remark = "The matter is not settled, and there is more to be said of it. See"
    blocks += [
        Paragraph(f"^{{{numeral}}} {remark} {work}", size=9)
        for numeral, work in zip(numerals, WORKS, strict=True)
    ]
    assert get_note_citations(paper_reader(typeset_pdf(blocks))) == list(
        zip(numerals, WORKS, strict=True)
    )


def test_find_note_references_warns_of_missing_notes(paper_reader):
    paper = paper_reader(
        typeset_pdf(build_footnoted_paragraphs(NUMBERED_WORKS[:2] + NUMBERED_WORKS[4:]))
    )
    assert len(paper.references) == 4
    assert get_note_warnings(paper) == (
        "Notes 3 to 4 were not found, so references may be missing.",
    )


def test_find_note_references_warns_of_trailing_callouts(paper_reader):
    blocks = [
        *build_footnoted_paragraphs(NUMBERED_WORKS),
        Paragraph(f"{SENTENCE}^{{7}} {SENTENCE}^{{8}}"),
    ]
    assert get_note_warnings(paper_reader(typeset_pdf(blocks))) == (
        "Notes 7 to 8 were not found, so references may be missing.",
    )


def test_find_note_references_supports_plain_text_footnotes(paper_reader):
    text = (
        f"1 Introduction\n\n{SENTENCE}1\n{SENTENCE}2 More was asked.\n\n"
        f"1 {WORKS[1]}\n2 Edith Marlowe, Salt and Silver: Trade in the\n"
        f"\f2 The drains\n\n{SENTENCE}\n{SENTENCE}3\n\n__________\n"
        f"Fens (London: Avonside Press, 1994), 45.\n3 {WORKS[2]}\n\f{SENTENCE}\n"
    )
    assert get_note_citations(paper_reader(text)) == [
        ("1", WORKS[1]),
        ("2", WORKS[0]),
        ("3", WORKS[2]),
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize("marker_template", ["{}. ", "[{}] ", "{} ", "{}\t"])
def test_find_note_references_supports_plain_text_endnotes(paper_reader, marker_template, line_end):
    lines = [
        SENTENCE,
        "Notes",
        *(marker_template.format(number) + work for number, work in NUMBERED_WORKS),
    ]
    assert get_note_citations(paper_reader(line_end.join(lines))) == NUMBERED_WORKS


def test_find_note_references_supports_unicode_superscripts(paper_reader):
    text = f"{SENTENCE}¹\n{SENTENCE}²\n\n¹ {WORKS[0]}\n² {WORKS[1]}\n\f{SENTENCE}\n"
    assert get_note_citations(paper_reader(text)) == NUMBERED_WORKS[:2]


def test_find_note_references_ignores_affiliations_and_commentary(paper_reader):
    notes = [
        ("1", "Department of History, University of Eastwold, Leeds, UK."),
        ("2", "Ann Corrie, Fen Institute, 20146 Ely. Received 12 March 2019."),
        ("3", "The survey is at https://fens.example.org/survey."),
        ("4", "A recording was made in 1954 but has not survived."),
    ]
    assert paper_reader(typeset_pdf(build_footnoted_paragraphs(notes))).status == "no-references"


def test_find_note_references_ignores_data_row(reference_extractor):
    row = (
        "KEY Marlowe, Edith Marlowe KEY Salt and Silver: Trade in the Fens"
        " (KEY London: KEY Avonside Press, KEY 1994), 45."
    )
    extracted = reference_extractor(row, list_entries=generate_references(12))
    assert [reference.in_note for reference in extracted] == [False] * 12


def test_find_note_references_distinguishes_short_notes_from_line_numbers(paper_reader):
    notes = [NUMBERED_WORKS[0], *((str(number), f"Ibid., {number}.") for number in range(2, 8))]
    paper = paper_reader(
        typeset_pdf(build_footnoted_paragraphs(notes, paragraph_count=0) + generate_prose(4))
    )
    assert get_note_citations(paper) == notes


def test_find_note_references_recovers_misrecognised_ocr_markers(paper_reader):
    markers = ["'", "?", "3", "*", "5", "®"]
    note_lines = [
        (60, 700 + 10 * index, f"{markers[index]} {work}", 8) for index, work in enumerate(WORKS)
    ]
    paper = paper_reader(draw_pdf(build_body_lines() + note_lines))
    assert (get_note_citations(paper), get_note_warnings(paper)) == (NUMBERED_WORKS, ())
