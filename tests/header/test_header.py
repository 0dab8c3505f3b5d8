import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support.first_pages import (
    BYLINE,
    EXPECTED_WORK,
    FAMILY_NAMES,
    TITLE,
    build_first_page,
    build_pdf_document,
    get_family_names,
)
from support.pdf_builder import (
    Paragraph,
    generate_prose,
    lay_out_pages,
    make_heading,
    typeset_pdf,
)

from refld.extraction.pipeline import ExtractionPipeline
from refld.limits import Limits
from refld.readers.pdf import read_pdf
from refld.readers.plain_text import read_plain_text, read_reference_list
from refld.records.documents import Document
from refld.records.layout import Page, TextLine
from refld.records.works import AgentName, Work


def test_extract_header_metadata_loads_only_first_page(header_extractor):
    document = build_pdf_document(build_first_page(), *lay_out_pages(generate_prose(40)))
    initial_load_states = [document.pages.is_page_loaded(index) for index in range(1, 4)]
    work = header_extractor(document)
    assert work == EXPECTED_WORK
    assert [document.pages.is_page_loaded(index) for index in range(1, 4)] == initial_load_states


@pytest.mark.parametrize(
    "masthead",
    [
        [(60, 70, "Journal of Upland Ecology", 24, True)],
        [(60, 70, "estuaries", 32, True), (60, 100, "Article", 11)],
        [(60, 108, "Research Article", 17)],
        [(60, 45, "Soil Science Today 12 (2019) 33-41", 8), (60, 80, "Soil Science Today", 20)],
    ],
)
def test_extract_header_metadata_ignores_masthead(header_extractor, masthead):
    assert header_extractor(build_pdf_document(build_first_page(*masthead))).title == TITLE


@pytest.mark.parametrize(
    ("second_line", "expected_title"),
    [
        ("A survey of two valleys", "The moss of upland streams: A survey of two valleys"),
        ("Das Moos in den Bächen des Hochlands", "The moss of upland streams"),
    ],
)
def test_extract_header_metadata_keeps_subtitle_and_omits_translation(
    header_extractor, second_line, expected_title
):
    page = [(60, 100, "The moss of upland streams^{*}", 18, True), (60, 124, second_line, 14)]
    assert (
        header_extractor(build_pdf_document(page + build_first_page()[1:])).title == expected_title
    )


def test_extract_header_metadata_finds_authors_above_title(header_extractor):
    work = header_extractor(
        build_pdf_document([(60, 100, "Ada Fenwick / Tom Okoro", 12), *build_first_page(byline="")])
    )
    assert (work.title, get_family_names(work)) == (TITLE, FAMILY_NAMES)


def test_extract_header_metadata_joins_wrapped_name(header_extractor):
    page = build_first_page(byline="Ada Fenwick^{1}, Li Wei^{1}, Mary")
    page[2] = (60, 172, "Ingleby^{2} and Tom Okoro^{1}", 12)
    assert get_family_names(header_extractor(build_pdf_document(page))) == [
        "Fenwick",
        "Wei",
        "Ingleby",
        "Okoro",
    ]


def test_extract_header_metadata_finds_authors_in_grid(header_extractor):
    cells = [("Ada Fenwick", "Upland University", "Leeds, England")] * 4
    names = ["Anna Fenwick", "Thomas Okoro", "Mary Jessop", "David Zeller"]
    page = [(60, 100, TITLE, 17, True)]
    for index, (name, (_, *affiliation_lines)) in enumerate(zip(names, cells, strict=True)):
        x, y = 90 + 250 * (index % 2), 140 + 60 * (index // 2)
        page += [(x, y + 14 * row, text, 12) for row, text in enumerate([name, *affiliation_lines])]
    work = header_extractor(build_pdf_document(page + build_first_page()[3:]))
    assert get_family_names(work) == ["Fenwick", "Okoro", "Jessop", "Zeller"]


def test_extract_header_metadata_omits_thesis_supervisor(header_extractor):
    page = [
        (150, 90, "University of Upland", 20, True),
        (150, 120, "Faculty of Natural Sciences", 14),
        (70, 250, TITLE, 18, True),
        (150, 330, "A thesis submitted for the degree of Doctor of Philosophy", 12),
        (280, 370, "by", 12),
        (240, 400, "Oluwaseyi Quillerby", 14),
        (240, 470, "Supervisor: Prof. Tom Okoro", 14),
        (240, 490, "Mary Jessop", 14),
        (260, 600, "March 2019", 12),
    ]
    work = header_extractor(build_pdf_document(page))
    assert (work.type, work.title, get_family_names(work), work.year) == (
        "thesis",
        TITLE,
        ["Quillerby"],
        2019,
    )


@pytest.mark.parametrize(
    "cover_page",
    [
        [],
        [(60, 100, "Upland Research Online", 26, True), (60, 400, "Use is subject to our terms.")],
        [(60, 100, "Contents", 18, True), (60, 140, "Tidal mills", 14), (60, 160, "Mary Jessop")],
        [(60, 100, TITLE, 18), (60, 140, "2 authors, including:", 8), (60, 160, "Tom Okoro", 8)],
    ],
)
def test_extract_header_metadata_skips_leading_pages(header_extractor, cover_page):
    work = header_extractor(build_pdf_document(cover_page, build_first_page()))
    assert (work.title, get_family_names(work)) == (TITLE, FAMILY_NAMES)


def test_extract_header_metadata_validates_embedded_metadata(header_extractor):
    stale_metadata = Work(
        title="Tidal mills of the south coast", authors=(AgentName(name="Mary Jessop"),) * 3
    )
    work = header_extractor(
        replace(build_pdf_document(build_first_page()), embedded_metadata=stale_metadata)
    )
    assert (work.title, get_family_names(work)) == (TITLE, FAMILY_NAMES)
    upper_case_document = build_pdf_document(
        [(30, 130, TITLE.upper(), 14, True), *build_first_page()[1:]]
    )
    assert (
        header_extractor(replace(upper_case_document, embedded_metadata=Work(title=TITLE))).title
        == TITLE
    )


def test_extract_header_metadata_finds_no_title_in_prose(header_extractor):
    assert header_extractor(read_pdf(typeset_pdf(generate_prose(30)), Limits())) == Work()


@pytest.mark.parametrize("separator", ["\n", "\n\n"])
def test_extract_header_metadata_reads_plain_text(header_extractor, separator):
    lines = [
        "Proceedings of the Moss Workshop, pp. 3-9",
        "Moss and silt in the upland streams of\ntwo northern valleys",
        "Ada Fenwick\nDepartment of Botany\nLeeds, England\nada@example.org",
        "Thomas J. Okoro\nUniversity of Upland",
        "Abstract",
        *(paragraph.text for paragraph in generate_prose(3)),
    ]
    work = header_extractor(read_plain_text(separator.join(lines).encode()))
    assert (work.title, get_family_names(work)) == (TITLE, FAMILY_NAMES)


def test_extract_header_metadata_handles_uniform_font_size(header_extractor):
    front_matter = [
        Paragraph(TITLE, bold=True),
        Paragraph(BYLINE, before=12),
        make_heading("Abstract", size=10),
    ]
    work = header_extractor(
        read_pdf(typeset_pdf([*front_matter, *generate_prose(5)], spacing=2), Limits())
    )
    assert (work.title, get_family_names(work)) == (TITLE, FAMILY_NAMES)


def test_extract_header_metadata_returns_empty_work_without_first_page(header_extractor):
    assert header_extractor(Document("jats")) == Work()
    assert header_extractor(read_reference_list(f"{TITLE}\nAda Fenwick".encode())) == Work()


PHRASES = [
    TITLE,
    "Ada Fenwick, Tom",
    "by",
    "Abstract",
    "doi:10.5555/",
    "1",
    "*",
    "A-",
    "(2004) 3:1",
]


TITLE_ROWS = [(TITLE, 20, 1), ("Ada Fenwick, Tom Okoro", 10, 5)]


@settings(derandomize=True, max_examples=120, deadline=None)
@example(TITLE_ROWS)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(PHRASES)
            | st.text("Aab ,.-1\t", min_size=1, max_size=12).map(str.strip),
            st.sampled_from([0, 0.04, 10, 12, 20]),
            st.integers(0, 30),
        ),
        max_size=12,
    )
)
def test_extract_header_metadata_takes_title_characters_from_page(header_extractor, rows):
    lines = tuple(
        TextLine(text, 1, 50, 10 * row, 300, 10 * row + size, size)
        for text, size, row in rows
        if text
    )
    work = header_extractor(Document("pdf", [Page(1, 600, 800, lines)]))
    page_characters = set("".join(line.text for line in lines) + ": ")
    assert set(work.title or "") <= page_characters
    if rows == TITLE_ROWS:
        assert work.title == TITLE


def test_extract_paper_ignores_first_page_references_for_metadata():
    reference_texts = [
        "Roe, J. (2014). Tide tables of small harbours. Coastal Notes, 12(3), 201-219.",
        "Poe, A. (2011). Ledgers as graphs. Rotterdam: Quayside Press. doi:10.5555/ledgers.11",
        "Voyle, H. (2016). Words for harbours. In Proceedings of the Moss Workshop (pp. 4-8).",
    ]
    rows = [(60, 700 + 11 * row, text, 9) for row, text in enumerate(reference_texts)]
    paper = ExtractionPipeline.load_model().extract_paper(
        build_pdf_document(build_first_page((60, 685, "References", 12, True), *rows))
    )
    assert len(paper.references) == len(reference_texts)
    assert paper.work == EXPECTED_WORK
