"""Tests of list and entry boundaries in typeset PDFs, for each marker style and layout."""

import textwrap

import pytest
from support.pdf_builder import (
    Paragraph,
    draw_pdf,
    generate_prose,
    generate_references,
    lay_out_pages,
    make_entries,
    make_heading,
    typeset_pdf,
)

STYLES = {
    "brackets": {"marker": "[{}] "},
    "full stops": {"marker": "{}. "},
    "parentheses": {"marker": "({}) "},
    "bare numbers": {"marker": "{} "},
    "superscripts": {"marker": "^{{{}}}", "indent": 0},
    "keys": {"marker": "[Ab{}] "},
    "bullets": {"marker": "• "},
    "hanging": {},
    "first line indented": {"indent": 14},
    "spaced": {"indent": 0, "before": 5},
    "text features only": {"indent": 0},
}
RUNNING_HEADER = "Journal of Upland Ecology 12 (2019), {page}"


def build_article(entry_texts, *back_matter, title="References", **style):
    list_blocks = [*([make_heading(title)] if title else []), *make_entries(entry_texts, **style)]
    return [
        Paragraph("Moss and Silt", size=17, bold=True, wide=True),
        *generate_prose(12),
        *list_blocks,
        *back_matter,
    ]


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize("style", STYLES)
def test_find_reference_lists_supports_each_entry_style(entry_extractor, style, columns):
    expected = generate_references(90, seed=columns)
    assert (
        entry_extractor(
            typeset_pdf(
                build_article(expected, **STYLES[style]), columns=columns, head=RUNNING_HEADER
            )
        )
        == expected
    )


@pytest.mark.parametrize("style", ["brackets", "full stops", "hanging", "spaced"])
def test_find_reference_lists_detects_unheaded_list(entry_extractor, style):
    expected = generate_references(25)
    assert (
        entry_extractor(
            typeset_pdf(build_article(expected, title=None, **STYLES[style]), columns=2)
        )
        == expected
    )


@pytest.mark.parametrize("style", ["full stops", "hanging"])
def test_find_reference_lists_ignores_line_numbers(entry_extractor, style):
    expected = generate_references(40)
    pdf = typeset_pdf(
        build_article(expected, **STYLES[style], size=12), spacing=2, line_numbers=True
    )
    assert entry_extractor(pdf) == expected


def test_find_reference_lists_records_markers_and_pages(list_finder):
    result = list_finder(typeset_pdf(build_article(generate_references(90), marker="[{}] ")))
    assert [entry.marker for entry in result.entries] == [str(number) for number in range(1, 91)]
    assert result.entries[0].page < result.entries[-1].page
    assert result.warnings == ()


BACK_MATTER = {
    "appendix": [make_heading("Appendix A"), *make_entries(generate_references(6, seed=9))],
    "lettered appendix": [
        make_heading("A. Data sets"),
        *make_entries(generate_references(6, seed=9)),
    ],
    "unnamed appendix": [make_heading("A Further measurements"), *generate_prose(3)],
    "biography": [
        Paragraph(
            "Ada Fenwick received her Ph.D. from the University of Eastwold in 2016.", 9, before=9
        )
    ],
    "address": [
        Paragraph("Dr. Ada Fenwick, Mill Lane 1990, Eastwold, ada@example.org", 9, before=9)
    ],
    "dates": [Paragraph("Received 3 May 2019; accepted 9 June 2019", 9, before=4)],
}


@pytest.mark.parametrize("style", ["brackets", "hanging"])
@pytest.mark.parametrize("back_matter", BACK_MATTER)
def test_find_reference_lists_excludes_back_matter(entry_extractor, back_matter, style):
    expected = generate_references(15)
    assert (
        entry_extractor(
            typeset_pdf(build_article(expected, *BACK_MATTER[back_matter], **STYLES[style]))
        )
        == expected
    )


@pytest.mark.parametrize("style", ["brackets", "hanging"])
def test_find_reference_lists_continues_after_figure_pages(entry_extractor, style):
    expected = generate_references(30)
    list_blocks = make_entries(expected, **STYLES[style])
    list_blocks[12].new_page = True
    figure_pages = [
        Paragraph(f"Figure {number}. Silt in 2019, by site.", 9, new_page=True)
        for number in range(1, 5)
    ]
    assert (
        entry_extractor(
            typeset_pdf(
                [
                    *generate_prose(3),
                    make_heading("References"),
                    *list_blocks[:12],
                    *figure_pages,
                    *list_blocks[12:],
                ]
            )
        )
        == expected
    )


def test_find_reference_lists_excludes_subheadings(entry_extractor):
    first, second = generate_references(6), generate_references(7, seed=1)
    parts = [
        make_heading("Books", size=9),
        *make_entries(first),
        make_heading("Web references"),
        *make_entries(second),
    ]
    assert (
        entry_extractor(typeset_pdf([*generate_prose(3), make_heading("Bibliography"), *parts]))
        == first + second
    )


def test_find_reference_lists_excludes_footnote_below_list(entry_extractor):
    expected = generate_references(12)
    paragraph = Paragraph(
        "So it was.^{4}", notes=(f"^{{4}} See {generate_references(1, seed=5)[0]}",)
    )
    assert (
        entry_extractor(
            typeset_pdf([paragraph, make_heading("References"), *make_entries(expected)])
        )
        == expected
    )


def test_find_reference_lists_excludes_watermark(entry_extractor):
    def draw_watermark(canvas):
        canvas.rotate(40)
        canvas.drawString(300, 100, "Accepted manuscript, 2021, not for citation")

    expected = generate_references(70)
    assert (
        entry_extractor(
            draw_pdf(*[[*page, draw_watermark] for page in lay_out_pages(build_article(expected))])
        )
        == expected
    )


def test_find_reference_lists_returns_nothing_without_references(list_finder):
    result = list_finder(typeset_pdf(generate_prose(20), head=RUNNING_HEADER))
    assert (result.entries, result.warnings) == ((), ())


def test_find_reference_lists_ignores_footnotes_and_endnotes(entry_extractor):
    expected = generate_references(8)
    notes = tuple(f"{number} See {text}" for number, text in enumerate(expected, 1))
    assert (
        entry_extractor(typeset_pdf([*generate_prose(2), Paragraph("So it was.", notes=notes)]))
        == []
    )
    assert (
        entry_extractor(
            typeset_pdf(
                [*generate_prose(2), make_heading("Notes"), *make_entries(expected, "{}. ")]
            )
        )
        == []
    )


def test_find_reference_lists_keeps_an_indented_link_in_its_entry(entry_extractor):
    lines = [
        f"{textwrap.fill(text, 60, subsequent_indent='    ')}\n    http://example.org/papers/{number}.html"
        for number, text in enumerate(generate_references(6))
    ]
    entries = entry_extractor(
        "References\nNote: the links are current as of 2003.\n" + "\n".join(lines)
    )
    assert [entry[-6:] for entry in entries] == [f"{number}.html" for number in range(6)]


def test_find_reference_lists_continues_numbering_below_the_next_column_of_text(entry_extractor):
    expected = generate_references(5)
    entries = make_entries(expected, "{}. ", size=8)
    paragraphs = [make_heading("References"), *entries[:3], *generate_prose(5), *entries[3:]]
    paragraphs[4].new_page, paragraphs[-2].before = True, 40
    assert entry_extractor(typeset_pdf([*generate_prose(2), *paragraphs], columns=2)) == expected
