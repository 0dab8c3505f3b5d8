import pytest
from msgspec.structs import replace

from refld.extraction.header.addresses import remove_addresses
from refld.extraction.header.details import extract_details
from refld.extraction.header.language import detect_language
from refld.extraction.header.pages import FrontMatter
from refld.records.documents import Document, SegmentationResult
from refld.records.layout import Page, TextLine

ABSTRACT_ROWS = [
    "We counted the mosses of twelve upland streams over two summers, and weighed the silt",
    "that each cushion of moss had trapped. Streams with more moss carried less silt to the",
    "valley, and the effect was strongest after the storms at the end of the second summer.",
]
BODY_ROWS = [
    "Upland streams are short and steep, and they carry most of their load in a few days of",
    "each year. The plants that grow on their beds have been studied for a long time, but not",
] * 7


def build_page(rows, number=1):
    """Return a page of `rows`, which are (text, font size, gap above) or a line of 10 points."""
    lines, top = [], 70
    for row in rows:
        text, size, gap = (row, 10, 0) if isinstance(row, str) else row
        top += gap
        width = min(0.5 * size * len(text), 420)
        lines.append(TextLine(text, number, 80, top, 80 + width, top + size, size, "", size > 11))
        top += 1.2 * size
    return Page(number, 595, 842, tuple(lines))


def build_article(*keyword_rows):
    return [
        ("Moss and silt in upland streams", 17, 0),
        ("Ada Fenwick and Tom Okoro", 11, 14),
        ("University of Upland, Leeds, UK", 9, 6),
        ("Abstract", 12, 20),
        *ABSTRACT_ROWS,
        *keyword_rows,
    ]


def build_document(*pages):
    return Document("pdf", [build_page(rows, number) for number, rows in enumerate(pages, 1)])


@pytest.mark.parametrize(
    "keyword_rows",
    [
        [("Keywords: moss, river silt, upland streams.", 10, 8)],
        [("Key words moss · river silt · upland streams", 10, 8)],
        [("Index Terms—moss; river silt; upland", 10, 8), "streams"],
        [("KEYWORDS", 10, 8), "moss", "river silt", "upland streams"],
    ],
)
def test_extract_header_metadata_reads_abstract_and_keywords(extract_header, keyword_rows):
    rows = [*build_article(*keyword_rows), ("1 Introduction", 12, 20), *BODY_ROWS]
    details = extract_header(build_document(rows)).details
    assert details.abstract == " ".join(ABSTRACT_ROWS)
    assert details.keywords == ("moss", "river silt", "upland streams")
    assert details.language == "en"


def test_extract_header_metadata_continues_abstract_on_next_page(extract_header):
    next_page = [
        ("Upland Ecology 2019, 12, 34", 8, 0),
        (ABSTRACT_ROWS[2], 10, 20),
        ("Keywords: moss; silt", 10, 10),
        ("1. Introduction", 12, 20),
        *BODY_ROWS,
    ]
    details = extract_header(build_document(build_article()[:-1], next_page)).details
    assert (details.abstract, details.keywords) == (" ".join(ABSTRACT_ROWS), ("moss", "silt"))


def test_extract_header_metadata_removes_email_address_from_abstract(extract_header):
    rows = [*build_article(), "the data are available from ada@example.org on request."]
    details = extract_header(
        build_document([*rows, ("1 Introduction", 12, 20), *BODY_ROWS])
    ).details
    assert details.abstract.startswith(ABSTRACT_ROWS[0])
    assert "@" not in details.abstract


def test_extract_header_metadata_reads_thesis_advisor_and_later_abstract(extract_header):
    cover = [
        ("Moss and silt in upland streams", 20, 80),
        ("A thesis submitted for the degree of Doctor of Philosophy", 11, 40),
        ("by", 11, 20),
        ("Ada Fenwick", 14, 12),
        ("Supervisor: Prof. Tom Okoro", 11, 50),
        ("March 2019", 11, 60),
    ]
    header = extract_header(build_document(cover, [], [("Abstract", 16, 20), *ABSTRACT_ROWS]))
    assert [name.full_name for name in header.work.authors] == ["Ada Fenwick"]
    assert [name.full_name for name in header.details.advisors] == ["Tom Okoro"]
    assert header.details.abstract == " ".join(ABSTRACT_ROWS)


def test_extract_header_metadata_counts_person_in_two_scripts_once(extract_header):
    rows = [
        ("山地溪流中苔藓与泥沙的关系研究", 18, 0),
        ("王小明，李华", 11, 14),
        ("Moss and Silt in Upland Streams", 15, 24),
        ("WANG Xiao-ming, LI Hua", 11, 10),
        ("1 引言", 12, 24),
        *[
            "山地溪流短而陡峭，每年的大部分泥沙都在几天之内被带走，河床上的植物很早就受到研究者的注意"
        ]
        * 14,
    ]
    header = extract_header(build_document(rows))
    assert (header.work.title, header.details.language) == (rows[0][0], "zh")
    assert [name.family for name in header.work.authors] == ["王", "李"]


@pytest.mark.parametrize(
    ("text", "expected_language"),
    [
        ("Das Moos in den Bächen des Hochlands ist nicht selten", "de"),
        ("La mousse et le limon dans les ruisseaux du plateau", "fr"),
        ("Мох и ил в горных ручьях, что важно для долины как это видно из данных", "ru"),
        ("山地の渓流におけるコケと土砂", "ja"),
        ("산지 계류의 이끼", "ko"),
        ("Bryophyta", None),
    ],
)
def test_detect_language_returns_tag(text, expected_language):
    assert detect_language(text) == expected_language


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        ("Write to ada@example. org", "Write to org"),
        ("Write to ada.fenwick@ example", "Write to"),
        ("Folding@home and precision@k", "Folding@home and precision@k"),
    ],
)
def test_remove_addresses_removes_broken_address(text, expected_text):
    assert remove_addresses(text) == expected_text


def test_extract_header_metadata_warns_of_doubtful_abstract(extract_header, monkeypatch):
    monkeypatch.setattr("refld.extraction.header.details.MIN_PROBABILITY", 1.1)
    rows = [*build_article(), ("1 Introduction", 12, 20), *BODY_ROWS]
    header = extract_header(build_document(rows))
    assert header.details.abstract is None
    assert header.warnings[0].startswith("the abstract may be 'We counted the mosses")


TITLE_ROWS = build_article()[:2]


@pytest.mark.parametrize(
    ("heading", "heading_label", "has_abstract"),
    [
        ("Introduction", "body", False),
        ("Introduction", "abstract", False),
        ("Terms of use:", "other", False),
        ("Received 3 May 2019", "other", True),
    ],
)
def test_extract_details_finds_no_abstract_below_other_heading(
    heading, heading_label, has_abstract
):
    document = build_document([*TITLE_ROWS, (heading, 10, 20), *ABSTRACT_ROWS])
    front_matter, warnings = FrontMatter(document, SegmentationResult()), []
    page = front_matter.label_page(0)
    page.segments[2].label = heading_label
    for segment in page.segments[3:]:
        segment.label, segment.probability = "abstract", 0.9
    details = extract_details(front_matter, page, warnings)
    assert (bool(details.abstract), warnings) == (has_abstract, [])


def test_extract_header_metadata_finds_no_abstract_in_text_with_note_marks(extract_header):
    def extract_abstract(note_mark):
        rows = [*ABSTRACT_ROWS[:2], f"{ABSTRACT_ROWS[2]}{note_mark}"] * 2
        page = build_page([*TITLE_ROWS, (rows[0], 10, 20), *rows[1:]])
        lines = tuple(
            replace(line, superscript_ranges=((len(line.text) - 1, len(line.text)),))
            if line.text.endswith(".1")
            else line
            for line in page.lines
        )
        return extract_header(Document("pdf", [replace(page, lines=lines)])).details.abstract

    assert extract_abstract("").startswith("We counted")
    assert extract_abstract("1") is None
