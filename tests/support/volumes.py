"""Builds volumes: several papers in one PDF."""

from support.pdf_builder import (
    Paragraph,
    draw_pdf,
    generate_prose,
    generate_references,
    lay_out_pages,
    make_entries,
    make_heading,
)

TITLES = (
    "Moss and Silt in Upland Streams",
    "Harbour Ledgers of the Northern Coast",
    "Counting Herons from a Moving Ferry",
    "How Dunes Follow Abandoned Fences",
)
BYLINES = ("Ada Fenwick and Tom Okoro", "Maria Quist", "Peter Lindqvist", "Helen Marsh")
VOLUME_TITLE = "Essays on Coastal History"
TITLE_PAGE = [
    (70, 200, VOLUME_TITLE, 24, True),
    (70, 260, "Edited by Clara Voss and John Pike", 13),
]
THESIS_PAGE = [
    (70, 200, "Sediment and Settlement", 24, True),
    (70, 260, "Ada Fenwick", 14),
    (70, 320, "A thesis submitted for the degree of Doctor of Philosophy", 11),
]
CONTENTS_PAGE = [
    (70, 100, "Contents", 16, True),
    *((70, 140 + 20 * n, f"{title} . . . . . {2 * n + 1}") for n, title in enumerate(TITLES)),
]


def lay_out_contribution(number, byline=None, *, has_notes=False, title_size=17, count=6):
    """Return the pages, numbered from 1, of a paper that has `count` references."""
    references = generate_references(count, number)
    header = [Paragraph(TITLES[number], size=title_size, bold=True)]
    if byline != "":
        header.append(Paragraph(byline or BYLINES[number], size=11, before=8))
    body = [make_heading("Introduction", size=10), *generate_prose(12, number)]
    if has_notes:
        body[1:1] = [
            Paragraph(f"The survey of that year says so.^{{{n}}}", notes=(f"^{{{n}}} {text}",))
            for n, text in enumerate(references, 1)
        ]
    else:
        body += [make_heading("References"), *make_entries(references, "[{}] ")]
    return lay_out_pages([*header, *body])


def make_volume_pdf(*contributions, front_pages=(), has_bookmarks=False):
    """Return a PDF of `front_pages` and `contributions`, which are in the order of `TITLES`."""
    pages = [list(page) for page in front_pages]
    for title, (first_page, *other_pages) in zip(TITLES, contributions, strict=False):

        def add_bookmark(canvas, title=title):
            canvas.bookmarkPage(title)
            canvas.addOutlineEntry(title, title)

        pages += [[*first_page, *[add_bookmark] * has_bookmarks], *other_pages]
    return draw_pdf(*pages)


def make_edited_book(paper_count=3):
    """Return a volume with a title page and `paper_count` papers of 2 pages and 6 references."""
    return make_volume_pdf(*map(lay_out_contribution, range(paper_count)), front_pages=[TITLE_PAGE])
