import pytest
from msgspec.structs import replace
from support.pdf_builder import draw_pdf, generate_prose, lay_out_pages, make_heading

from refld.extraction.pipeline import ExtractionPipeline
from refld.limits import Limits
from refld.readers.pdf import read_pdf
from refld.records.works import Affiliation, AgentName, Work

TITLE = "Moss and silt in the upland streams of two northern valleys"
BOTANY = "Department of Botany, University of Upland, Leeds, UK"
TIDES = "Institute of Tidal Research, Bergen, Norway"
FIRST_ORCID, SECOND_ORCID = "0000-0002-1825-0097", "0000-0001-5109-3700"


def build_document(*lines):
    """Return a PDF with a title, `lines` and an abstract."""
    body_lines = lay_out_pages([make_heading("Abstract"), *generate_prose(3)], foot=None)[0]
    page = [
        (60, 100, TITLE, 17, True),
        *lines,
        *((x, y + 250, *attributes) for x, y, *attributes in body_lines),
    ]
    return read_pdf(draw_pdf(page), Limits())


def get_affiliations(work):
    return {name.family: [each.text for each in name.affiliations] for name in work.authors}


def draw_link(orcid, left, y):
    def draw(canvas):
        bottom = canvas._pagesize[1] - y - 2
        canvas.linkURL(f"https://orcid.org/{orcid}", (left, bottom, left + 10, bottom + 11))

    return draw


@pytest.mark.parametrize(
    ("byline", "expected_names"),
    [
        ("Ada Fenwick, Tom Okoro and Li Wei", ["Ada Fenwick", "Tom Okoro", "Li Wei"]),
        ("Ada Fenwick1,2*, Tom Okoro3", ["Ada Fenwick", "Tom Okoro"]),
        ("Ada Fenwick a, Tom Okoro b", ["Ada Fenwick", "Tom Okoro"]),
        ("Ada Fenwick · Tom Okoro", ["Ada Fenwick", "Tom Okoro"]),
        ("Anna P. Fenwick Thomas Okoro", ["Anna P. Fenwick", "Thomas Okoro"]),
        ("Ada Fenwick, MD, PhD; Tom Okoro, MSc", ["Ada Fenwick", "Tom Okoro"]),
        ("Ada Fenwick, Senior Member, IEEE, and Tom Okoro", ["Ada Fenwick", "Tom Okoro"]),
        ("Prof. Dr. Ursula von der Tann", ["Ursula von der Tann"]),
        ("Ursula von Tann und Jan Kroll", ["Ursula von Tann", "Jan Kroll"]),
        ("Author(s): Ada Fenwick and Tom Okoro, Jr.", ["Ada Fenwick", "Tom Okoro Jr."]),
        ("Ana Paz Lima e Rui Costa", ["Ana Paz Lima", "Rui Costa"]),
        ("Fenwick, Ada; Okoro, Tom J.", ["Ada Fenwick", "Tom J. Okoro"]),
        ("Ada Fenwick, University of Upland", ["Ada Fenwick"]),
        ("The MOSS Collaboration", ["The MOSS Collaboration"]),
    ],
)
def test_extract_header_metadata_splits_names(header_extractor, byline, expected_names):
    work = header_extractor(build_document((60, 130, byline, 12), (60, 150, BOTANY, 9)))
    assert [name.full_name for name in work.authors] == expected_names


@pytest.mark.parametrize(
    ("lines", "expected_affiliations"),
    [
        pytest.param(
            [
                (60, 130, "Ada Fenwick^{1,2} and Tom Okoro^{2}", 12),
                (60, 150, f"^{{1}} {BOTANY}; ada@example.org", 9),
                (60, 161, f"^{{2}} {TIDES}", 9),
            ],
            {"Fenwick": [BOTANY, TIDES], "Okoro": [TIDES]},
            id="marks",
        ),
        pytest.param(
            [
                (60, 130, "Ada Fenwick and Tom Okoro", 12),
                (60, 150, BOTANY, 9),
                (60, 161, "{ada,tom}@example.org", 9),
            ],
            {"Fenwick": [BOTANY], "Okoro": [BOTANY]},
            id="shared",
        ),
        pytest.param(
            [
                (60, 130, "Ada Fenwick", 12),
                (330, 130, "Tom Okoro", 12),
                (60, 145, "University of Upland", 10),
                (330, 145, "Harbour Institute", 10),
                (60, 158, "ada@example.org", 10),
                (330, 158, "tom@example.org", 10),
            ],
            {"Fenwick": ["University of Upland"], "Okoro": ["Harbour Institute"]},
            id="grid",
        ),
        pytest.param(
            [
                (60, 130, "Ada Fenwick and Tom Okoro", 12),
                (60, 750, f"T. Okoro is with the {TIDES} (e-mail: tom@example.org).", 8),
                (60, 760, f"A. Fenwick is with the {BOTANY}.", 8),
            ],
            {"Fenwick": [BOTANY], "Okoro": [TIDES]},
            id="footnotes",
        ),
        pytest.param(
            [(60, 130, "Ada Fenwick^{1} and Tom Okoro^{2}", 12), (60, 150, f"^{{1}} {BOTANY}", 9)],
            {"Fenwick": [BOTANY], "Okoro": []},
            id="mark-without-affiliation",
        ),
    ],
)
def test_extract_header_metadata_assigns_affiliations(
    header_extractor, lines, expected_affiliations
):
    assert get_affiliations(header_extractor(build_document(*lines))) == expected_affiliations


@pytest.mark.parametrize(
    ("orcid_lines", "expected_orcids"),
    [
        ([draw_link(SECOND_ORCID, 262, 130)], [None, SECOND_ORCID]),
        (
            [draw_link(FIRST_ORCID, 132, 130), draw_link(SECOND_ORCID, 262, 130)],
            [FIRST_ORCID, SECOND_ORCID],
        ),
        (
            [(60, 760, f"ORCID: {SECOND_ORCID} (T. Okoro); {FIRST_ORCID} (A. Fenwick)", 8)],
            [FIRST_ORCID, SECOND_ORCID],
        ),
        ([(60, 760, f"Tom Okoro https://orcid.org/{SECOND_ORCID}", 8)], [None, SECOND_ORCID]),
        ([(60, 760, "Tom Okoro https://orcid.org/0000-0001-5109-3701", 8)], [None, None]),
    ],
)
def test_extract_header_metadata_assigns_orcids(header_extractor, orcid_lines, expected_orcids):
    byline = [(60, 130, "Ada Fenwick", 12), (200, 130, "Tom Okoro", 12), (60, 150, BOTANY, 9)]
    work = header_extractor(build_document(*byline, *orcid_lines))
    assert [name.orcid for name in work.authors] == expected_orcids


def test_extract_header_metadata_reads_orcid_links_after_first_page(header_extractor):
    page = [
        (60, 100, TITLE, 17, True),
        (60, 130, "Ada Fenwick", 12),
        (200, 130, "Tom Okoro", 12),
        draw_link(SECOND_ORCID, 262, 130),
        (60, 150, BOTANY, 9),
    ]
    work = header_extractor(read_pdf(draw_pdf([], page), Limits()))
    assert [name.orcid for name in work.authors] == [None, SECOND_ORCID]


def test_extract_header_metadata_warns_of_orcid_without_author(extract_header):
    header = extract_header(
        build_document(
            (60, 130, "Ada Fenwick and Tom Okoro", 12), (60, 760, f"ORCID: {FIRST_ORCID}", 8)
        )
    )
    assert [name.orcid for name in header.work.authors] == [None, None]
    assert header.warnings == (
        f"the ORCID {FIRST_ORCID} has no certain author, so it was left out",
    )


def test_extract_paper_adds_affiliations_to_authors_from_markup():
    document = build_document((60, 130, "Ada Fenwick and Tom Okoro", 12), (60, 150, BOTANY, 9))
    document = replace(document, work=Work(authors=(AgentName("T.", "Okoro"),)))
    paper = ExtractionPipeline.load_model().extract_paper(document)
    assert paper.work.authors == (AgentName("T.", "Okoro", affiliations=(Affiliation(BOTANY),)),)
