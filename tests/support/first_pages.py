"""A journal's first page, for the tests of the header stage."""

from support.pdf_builder import (
    draw_pdf,
    generate_prose,
    lay_out_pages,
    make_heading,
)

from refld.limits import Limits
from refld.readers.pdf import read_pdf
from refld.records.works import Affiliation, AgentName, Work

TITLE = "Moss and silt in the upland streams of two northern valleys"
BYLINE = "Ada Fenwick^{1,2} and Tom Okoro^{3}"
FAMILY_NAMES = ["Fenwick", "Okoro"]
AFFILIATION = Affiliation("Department of Botany, University of Upland, Leeds")
EXPECTED_WORK = Work(
    title=TITLE,
    authors=(AgentName("Ada", "Fenwick", affiliations=(AFFILIATION,)), AgentName("Tom", "Okoro")),
)


def build_first_page(*extra_lines, byline=BYLINE):
    """Return a journal's first page with `byline`, body text and `extra_lines`."""
    body_lines = lay_out_pages([make_heading("Abstract"), *generate_prose(3)], foot=None)[0]
    return [
        (60, 130, TITLE, 17, True),
        (60, 158, byline, 12),
        (60, 175, "^{1} Department of Botany, University of Upland, Leeds", 8),
        *((x, y + 250, *attributes) for x, y, *attributes in body_lines),
        *extra_lines,
    ]


def build_pdf_document(*pages):
    return read_pdf(draw_pdf(*pages), Limits())


def get_family_names(work):
    return [name.family for name in work.authors]
