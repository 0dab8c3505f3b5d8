"""Tests which PDFs are split into contributions, and where."""

import pytest
from support.pdf_builder import Paragraph, generate_prose, lay_out_pages
from support.volumes import (
    CONTENTS_PAGE,
    THESIS_PAGE,
    TITLE_PAGE,
    TITLES,
    VOLUME_TITLE,
    lay_out_contribution,
    make_edited_book,
    make_volume_pdf,
)

from refld.extraction.pipeline import ExtractionPipeline
from refld.extraction.volumes.boundaries import find_contributions
from refld.extraction.volumes.cues import has_affiliation_keyword, split_byline
from refld.extraction.volumes.first_pages import may_be_first_page
from refld.limits import Limits
from refld.readers import read_document


@pytest.fixture(scope="module")
def read_pdf():
    pipeline = ExtractionPipeline.load_model()
    return lambda pdf: pipeline.read_paper(pdf, ".pdf", Limits(), contexts=False, ocr=False)


@pytest.mark.parametrize("has_notes", [False, True])
@pytest.mark.parametrize("front_pages", [[], [TITLE_PAGE], [TITLE_PAGE, CONTENTS_PAGE, []]])
def test_read_paper_splits_volume_whose_page_numbers_restart(read_pdf, front_pages, has_notes):
    papers = [lay_out_contribution(number, has_notes=has_notes) for number in range(3)]
    volume = read_pdf(make_volume_pdf(*papers, front_pages=front_pages))
    assert (volume.is_volume, volume.references, volume.warnings) == (True, (), ())
    first_page = len(front_pages) + 1
    for pages, actual, title in zip(papers, volume.contributions, TITLES[:3], strict=True):
        expected = read_pdf(make_volume_pdf(pages))
        assert actual.file_pages == (first_page, first_page + len(pages) - 1)
        assert (actual.work, actual.work.title) == (expected.work, title)
        assert len(actual.references) == 6
        assert [(item.text, item.page - first_page + 1) for item in actual.references] == [
            (item.text, item.page) for item in expected.references
        ]
        first_page += len(pages)


def test_read_paper_describes_volume_from_title_page(read_pdf):
    work = read_pdf(make_edited_book()).work
    assert (work.title, work.authors) == (VOLUME_TITLE, ())
    assert [editor.family for editor in work.editors] == ["Voss", "Pike"]


@pytest.mark.parametrize(
    "options",
    [{"has_bookmarks": True}, {"front_pages": [TITLE_PAGE, CONTENTS_PAGE]}],
    ids=["bookmarks", "contents"],
)
def test_read_paper_finds_small_titles_that_are_listed(read_pdf, options):
    papers = [lay_out_contribution(number, has_notes=True, title_size=10) for number in range(3)]
    assert not read_pdf(make_volume_pdf(*papers)).is_volume
    assert len(read_pdf(make_volume_pdf(*papers, **options)).contributions) == 3


@pytest.mark.parametrize("byline", ["", "Ada Fenwick and Tom Okoro"], ids=["chapters", "reprints"])
def test_read_paper_keeps_thesis_with_list_per_chapter_whole(read_pdf, byline):
    chapters = [lay_out_contribution(number, byline) for number in range(4)]
    front_pages = [THESIS_PAGE, CONTENTS_PAGE]
    paper = read_pdf(make_volume_pdf(*chapters, front_pages=front_pages, has_bookmarks=True))
    assert (paper.is_volume, len(paper.references), paper.warnings) == (False, 24, ())


def test_read_paper_warns_if_all_papers_share_an_author(read_pdf):
    paper = read_pdf(make_volume_pdf(*(lay_out_contribution(n, "Maria Quist") for n in range(2))))
    assert (paper.is_volume, len(paper.references)) == (False, 12)
    assert "may be a volume with papers that start on pages 1, 3" in paper.warnings[0]


def test_read_paper_warns_if_contribution_has_several_lists(read_pdf):
    papers = lay_out_contribution(0), lay_out_contribution(1), lay_out_contribution(2, "")
    first, second = read_pdf(make_volume_pdf(*papers)).contributions
    assert (first.warnings, len(second.references)) == ((), 12)
    assert second.warnings[0].startswith("pages 3 to 6 have 2 numbered reference lists")


def test_read_paper_keeps_supplement_with_repeated_header_in_its_paper(read_pdf):
    paper = read_pdf(make_volume_pdf(lay_out_contribution(0), lay_out_contribution(0, count=3)))
    assert (paper.is_volume, len(paper.references), paper.warnings) == (False, 9, ())


def test_find_contributions_lays_out_no_body_page():
    body = lay_out_pages([Paragraph("Moss"), *generate_prose(60)])
    pages = read_document(make_volume_pdf(body), ".pdf", Limits()).pages
    assert len(pages) > 4
    assert not find_contributions(pages).contributions
    assert not any(map(pages.is_page_loaded, range(len(pages))))


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Methods", False),
        ("Moss and Silt\nMaria Quist", True),
        ("Moss and Silt\nMaria Quist Helen Marsh Peter Lindqvist", True),
        ("Moss and Silt\nMaria Quist a, Helen Marsh b", True),
        ("Moss and Silt\nXqu Zzyv\nHarbour University", True),
    ],
)
def test_may_be_first_page_requires_byline_with_one_cue(header, expected):
    body = "The river was dredged in most years.\n" * 15
    assert may_be_first_page(f"{body}{header}\n{body}", is_listed=True) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("by Maria van der Quist", ["Maria van der Quist"]),
        ("J. R. Okoro1, Helen Marsh2*", ["J. R. Okoro", "Helen Marsh"]),
        ("Helen Marsh · Harbour University · Leith", ["Helen Marsh"]),
        ("Related Work", []),
        ("Helen Marsh, Peter Pike (2004)", []),
    ],
)
def test_split_byline_returns_only_names(text, expected):
    assert split_byline(text, may_be_heading=True) == expected


@pytest.mark.parametrize("text", ["Tide Institute", "TIDE INSTITUTE", "TİDE UNİVERSİTY"])
def test_has_affiliation_keyword_ignores_letter_case(text):
    assert has_affiliation_keyword(text)
