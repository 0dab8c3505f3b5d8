import pytest
from support.first_pages import (
    TITLE,
    build_first_page,
    build_pdf_document,
    get_family_names,
)


@pytest.mark.parametrize(
    ("running_header", "expected_venue"),
    [
        ("Estuary Research 12 (2019) 33-41", ("Estuary Research", "12", None, "33", "41")),
        ("Soil Res. Lett. 2019;12(3):133-41", ("Soil Res. Lett.", "12", "3", "133", "141")),
        ("Estuary Research (2019) 12:2077", ("Estuary Research", "12", None, "2077", None)),
        ("Estuary Research, Vol. 12, No. 3 (2019)", ("Estuary Research", "12", "3", None, None)),
        (
            "Source: Rural History, Vol. 12, No. 3 (Jan., 2019), pp. 33-41",
            ("Rural History", "12", "3", "33", "41"),
        ),
    ],
)
def test_extract_header_metadata_parses_running_header(
    header_extractor, running_header, expected_venue
):
    work = header_extractor(build_pdf_document(build_first_page((60, 45, running_header, 8))))
    assert (work.type, work.year) == ("article", 2019)
    assert (
        work.container,
        work.volume,
        work.issue,
        work.first_page,
        work.last_page,
    ) == expected_venue


@pytest.mark.parametrize(
    ("line", "expected_year"),
    [
        ("Received 3 May 2017; accepted 9 June 2018; published 2 January 2019", 2019),
        ("© 2019 The Authors", 2019),
        ("Received 3 May 2017", None),
        ("Downloaded on 12 March 2024", None),
        ("ISSN 2019-4451", None),
    ],
)
def test_extract_header_metadata_selects_publication_year(header_extractor, line, expected_year):
    assert (
        header_extractor(build_pdf_document(build_first_page((60, 220, line, 8)))).year
        == expected_year
    )


def build_small_font_lines(y, *lines):
    return [(60, y + 10 * row, text, 8) for row, text in enumerate(lines)]


@pytest.mark.parametrize(
    ("lines", "expected_doi"),
    [
        (build_small_font_lines(45, "DOI: 10.5555/Moss.12"), "10.5555/moss.12"),
        (
            build_small_font_lines(760, "https://doi.org/10.5555/m.12", "1234-5679/© 2019 Mill"),
            "10.5555/m.12",
        ),
        (
            build_small_font_lines(760, "DOI 10.5555/978-3-16-148410-0_7"),
            "10.5555/978-3-16-148410-0_7",
        ),
        (build_small_font_lines(760, "DOI 10.5555/978-3-16-148410-0"), None),
        (build_small_font_lines(760, "DOI of original article: 10.5555/other.3"), None),
        (
            build_small_font_lines(
                220, "Data availability: the counts are at", "doi:10.5555/set.9"
            ),
            None,
        ),
        (
            build_small_font_lines(
                760, "^{1} Jessop, Tidal Mills, Soil Letters 3 (2001),", "doi:10.5555/j.3"
            ),
            None,
        ),
        (build_small_font_lines(760, "https://doi.org/10.1145/nnnnnnn.nnnnnnn"), None),
        (
            build_small_font_lines(45, "doi:10.5555/a.1")
            + build_small_font_lines(760, "doi:10.5555/b.2"),
            None,
        ),
    ],
)
def test_extract_header_metadata_accepts_only_own_doi(header_extractor, lines, expected_doi):
    assert header_extractor(build_pdf_document(build_first_page(*lines))).doi == expected_doi


def test_extract_header_metadata_parses_proceedings_footer(header_extractor):
    footer_lines = build_small_font_lines(
        770, "Proceedings of the Moss Workshop, pages 3-9,", "Leeds, June 2019."
    )
    work = header_extractor(build_pdf_document(build_first_page(*footer_lines)))
    assert (work.type, work.container) == ("workshop-paper", "Proceedings of the Moss Workshop")
    assert (work.year, work.first_page, work.last_page) == (2019, "3", "9")


def test_extract_header_metadata_merges_cover_page_and_next_page(header_extractor):
    cover_page = [
        (400, 80, "www.repository.example", 18, True),
        (60, 200, TITLE, 18, True),
        (60, 225, "Paz Sol, Ana; Okoro, Tom", 13),
        *build_small_font_lines(
            300,
            "Suggested Citation:",
            f"Paz Sol, A., & Okoro, T. (2019). {TITLE}.",
            "Journal of Upland Ecology, 12(3), 33-41.",
        ),
    ]
    work = header_extractor(
        build_pdf_document(cover_page, build_first_page((60, 45, "doi:10.5555/moss.12", 8)))
    )
    assert (work.title, get_family_names(work), work.year) == (TITLE, ["Paz Sol", "Okoro"], 2019)
    assert (work.container, work.volume, work.last_page) == (
        "Journal of Upland Ecology",
        "12",
        "41",
    )
    assert work.doi == "10.5555/moss.12"


def test_extract_header_metadata_restores_compound_family_name(header_extractor):
    self_citation = build_small_font_lines(
        760, f"Citation: Moreau Lind A, Okoro T (2019) {TITLE}. Soil Lett 3: 1-9."
    )
    work = header_extractor(
        build_pdf_document(
            build_first_page(*self_citation, byline="Anna Moreau Lind and Tom Okoro")
        )
    )
    assert get_family_names(work) == ["Moreau Lind", "Okoro"]


def test_extract_header_metadata_parses_arxiv_watermark(header_extractor):
    def draw_watermark(canvas):
        canvas.saveState()
        canvas.rotate(90)
        canvas.drawString(250, -30, "arXiv:1403.99999v2  [q-bio.PE]  4 Mar 2014")
        canvas.restoreState()

    work = header_extractor(
        build_pdf_document(build_first_page((60, 200, "(Dated: May 2, 2021)", 9), draw_watermark))
    )
    assert (work.arxiv, work.year) == ("1403.99999", 2014)


def test_extract_header_metadata_strips_page_number_from_self_citation(header_extractor):
    footer_lines = [
        (40, 780, f"Fenwick et al. (2023). {TITLE}. Journal 1", 8),
        (40, 790, "of Upland Ecology, 6(2), 198.", 8),
    ]
    assert (
        header_extractor(build_pdf_document(build_first_page(*footer_lines))).container
        == "Journal of Upland Ecology"
    )
