"""Tests of the notes of a paper with a reference list, and of the pages loaded for them."""

import pytest
from msgspec.structs import replace
from support.footnotes import (
    NUMBERED_WORKS,
    WORKS,
    build_body_lines,
    build_footnoted_paragraphs,
    get_note_citations,
)
from support.pdf_builder import (
    draw_pdf,
    generate_prose,
    generate_references,
    lay_out_pages,
    make_entries,
    make_heading,
    typeset_pdf,
)

from refld.extraction.bibliography import find_reference_lists
from refld.extraction.footnotes import find_note_references
from refld.extraction.footnotes.dates import DateFilter
from refld.limits import Limits
from refld.readers.pdf import read_pdf


def test_find_note_references_skips_author_year_citations_with_list(paper_reader):
    list_entries = generate_references(12)
    notes = [
        ("1", "See Ashdown 1994: 12; Bellamy and Corvino (2001), p. 4."),
        ("2", "Ibid., p. 5."),
        ("3", "The data are at https://fens.example.org/data (accessed 3 May 2020)."),
        ("4", f"See {list_entries[0]}"),
    ]
    paper = paper_reader(
        typeset_pdf(
            [
                *build_footnoted_paragraphs(notes),
                make_heading("References", new_page=True),
                *make_entries(list_entries),
            ]
        )
    )
    assert [reference.text for reference in paper.references] == list_entries


@pytest.mark.parametrize("entry_count", [3, 30])
def test_find_note_references_adds_full_citations_to_list(paper_reader, entry_count):
    blocks = [
        *build_footnoted_paragraphs(NUMBERED_WORKS, paragraph_count=8),
        make_heading("References"),
    ]
    paper = paper_reader(typeset_pdf(blocks + make_entries(generate_references(entry_count))))
    assert get_note_citations(paper) == NUMBERED_WORKS
    assert len(paper.references) == entry_count + len(WORKS)


@pytest.mark.parametrize("paragraph_index", [0, 25, 50])
def test_find_note_references_finds_single_citation_on_any_page(paper_reader, paragraph_index):
    blocks = generate_prose(75)
    blocks[paragraph_index:paragraph_index] = build_footnoted_paragraphs(
        NUMBERED_WORKS[:1], paragraph_count=0
    )
    paper = paper_reader(
        typeset_pdf([*blocks, make_heading("References"), *make_entries(generate_references(40))])
    )
    assert get_note_citations(paper) == NUMBERED_WORKS[:1]


def test_find_note_references_finds_citation_before_numbered_list(paper_reader):
    notes = [("1", "The figure is for 1990 alone."), ("2", WORKS[0])]
    blocks = [*build_footnoted_paragraphs(notes, paragraph_count=30), make_heading("References")]
    assert (
        get_note_citations(
            paper_reader(typeset_pdf(blocks + make_entries(generate_references(40), "[{}] ")))
        )
        == notes[1:]
    )


@pytest.mark.parametrize("marker_template", ["", "[{}] "])
def test_find_note_references_does_not_load_pages_without_notes(pipeline, marker_template):
    blocks = [
        *generate_prose(75),
        make_heading("References"),
        *make_entries(generate_references(40), marker_template),
    ]
    document = read_pdf(typeset_pdf(blocks), Limits())
    list_result = find_reference_lists(document)

    def count_loaded_pages():
        return sum(map(document.pages.is_page_loaded, range(len(document.pages))))

    initial_count = count_loaded_pages()
    assert find_note_references(document, list_result, pipeline.tag_references).entries == ()
    assert count_loaded_pages() == initial_count < len(document.pages)


def build_pdf_with_list(pages, marker_template="", header_template=None):
    """Return a PDF of `pages` and a reference list, with any header drawn first, as is common."""
    pages = [
        *pages,
        *lay_out_pages(
            [make_heading("References"), *make_entries(generate_references(30), marker_template)],
            foot=None,
        ),
    ]
    headers = (
        [(60, 45, header_template.format(page), 9)] if header_template else []
        for page in range(41, 99)
    )
    return draw_pdf(*[[*header, *page] for header, page in zip(headers, pages, strict=False)])


def test_find_note_references_distinguishes_page_numbers_from_markers(pipeline):
    pages = [[*build_body_lines(), (60, 400, "It was dredged again in 1994.")] for _ in range(8)]
    pages[4].append((60, 700, f"^{{1}} {WORKS[0]}", 8))
    assert (
        get_note_citations(
            pipeline.extract_paper(
                read_pdf(build_pdf_with_list(pages, header_template="{} Fen Studies"), Limits())
            )
        )
        == NUMBERED_WORKS[:1]
    )
    del pages[4][-1]
    document = read_pdf(build_pdf_with_list(pages, header_template="{} Fen Studies"), Limits())
    pipeline.extract_paper(document)
    assert not any(map(document.pages.is_page_loaded, range(2, 7)))


def extract_with_list(pipeline, pages, list_entries):
    """Return the note citations of `pages`, and whether the third page was laid out for them."""
    list_pages = lay_out_pages([make_heading("References"), *make_entries(list_entries)], foot=None)
    document = read_pdf(draw_pdf(*pages, *list_pages), Limits())
    list_result = find_reference_lists(document)
    assert len(list_result.entries) == len(list_entries)
    result = find_note_references(document, list_result, pipeline.tag_references)
    return [entry.text for entry in result.entries], document.pages.is_page_loaded(2)


LISTED_WORK = "Pellow, T. (1961). Sluices and Silt. Ely: Fenland Books."


@pytest.mark.parametrize(
    "lines",
    [
        ["2 Methods", "The banks were surveyed by the parish (Dacre 1988) after each flood."],
        ["250 men dug the drain (Dacre 1988), and the parish paid them."],
        ["1 The drain was dug in 1961."],
        ["1 See Pellow (1961: 12), and the map (Pellow 1961). It is lost."],
    ],
    ids=["heading", "quantity", "year-in-prose", "listed-work"],
)
def test_find_note_references_does_not_load_page_without_new_citation(pipeline, lines):
    pages = [build_body_lines() for _ in range(8)]
    pages[2] += [(60, 690 + 12 * row, text, 9) for row, text in enumerate(lines)]
    list_entries = [*generate_references(30), LISTED_WORK]
    assert extract_with_list(pipeline, pages, list_entries) == ([], False)


@pytest.mark.parametrize("entry_count", [5, 30])
@pytest.mark.parametrize(
    ("marker", "citation"),
    [
        ("^{1} ", WORKS[2]),
        ("^{1} ", "Pellow, T. (1961). Drains and Dykes of the Fens. Ely: Ridgeway."),
        ("^{1}- ", WORKS[0]),
        ("^{27} ", WORKS[0]),
    ],
    ids=["listed-author", "listed-author-and-year", "dash", "no-callout"],
)
def test_find_note_references_loads_page_with_new_citation(pipeline, marker, citation, entry_count):
    pages = [build_body_lines() for _ in range(8)]
    pages[2].append((60, 700, marker + citation, 8))
    list_entries = [*generate_references(entry_count), LISTED_WORK]
    assert extract_with_list(pipeline, pages, list_entries) == ([citation], True)


def test_find_note_references_finds_year_after_hyphenated_location(pipeline):
    pages = [build_body_lines() for _ in range(8)]
    first_line = "Edith Marlowe, Salt and Silver. Trade in the Fens, Avonside Press, Toron"
    pages[2] += [(60, 700, f"^{{1}} {first_line}-", 8), (60, 710, "to 1994, p. 45.", 8)]
    expected = [f"{first_line}to 1994, p. 45."]
    assert extract_with_list(pipeline, pages, generate_references(30)) == (expected, True)


@pytest.mark.parametrize("date", ["in press", "in\npress", "in\xa0press"])
def test_date_filter_accepts_any_whitespace_in_undated_form(date):
    assert DateFilter([]).may_cite_unlisted_work(f"Edith Marlowe, The Fens since 1994 ({date}).")


def test_find_note_references_tags_each_citation_once(pipeline):
    blocks = [*build_footnoted_paragraphs(NUMBERED_WORKS), make_heading("References")]
    document = read_pdf(typeset_pdf(blocks + make_entries(generate_references(30))), Limits())
    tagged_texts = []

    def tag_references(texts):
        tagged_texts.extend(texts)
        return pipeline.tag_references(texts)

    find_note_references(document, find_reference_lists(document), tag_references)
    assert tagged_texts == WORKS


def test_find_note_references_finds_notes_drawn_before_body(paper_reader):
    notes = [("1", "As before."), ("2", "Likewise."), ("3", WORKS[0]), ("4", "So too.")]
    pages = [[(60, 700, f"^{{{marker}}} {note}", 8), *build_body_lines()] for marker, note in notes]
    assert get_note_citations(
        paper_reader(build_pdf_with_list([build_body_lines(), *pages, build_body_lines()]))
    ) == [("3", WORKS[0])]


def test_find_note_references_finds_single_note_far_from_list(paper_reader):
    pages = [build_body_lines() for _ in range(9)]
    pages[3].append((60, 700, f"^{{1}} {WORKS[0]}", 8))
    assert (
        get_note_citations(paper_reader(build_pdf_with_list(pages, "[{}] "))) == NUMBERED_WORKS[:1]
    )


def test_find_note_references_is_equal_for_lazy_and_loaded_pages(pipeline, shared, monkeypatch):
    # A list of pages has no hyperlinks.
    monkeypatch.setattr("refld.readers.pdf.pages.read_orcid_links", lambda *_: ())
    paths = sorted(shared.glob("data/papers/*/*.pdf"))
    assert paths
    for path in paths:
        document = read_pdf(path.read_bytes(), Limits())
        lazy_result = pipeline.extract_paper(document)
        assert lazy_result == pipeline.extract_paper(
            replace(document, pages=list(document.pages))
        ), path.name
