"""Tests of the warnings about references that the result does not account for."""

import pytest
from msgspec.structs import replace
from support.pdf_builder import (
    Paragraph,
    generate_prose,
    generate_references,
    make_entries,
    make_heading,
    typeset_pdf,
)

from refld.extraction.pipeline import ExtractionPipeline
from refld.limits import Limits

NAMES = ["Ashby", "Brume", "Corvin", "Dorval", "Elstow", "Farrow"]


def read_paper(*paragraphs):
    pdf = typeset_pdf([*generate_prose(3), *paragraphs])
    paper = ExtractionPipeline.load_model().read_paper(
        pdf, ".pdf", Limits(), contexts=False, ocr=False
    )
    # These fixtures have no title.
    warnings = tuple(warning for warning in paper.warnings if not warning.startswith("no title"))
    return replace(paper, warnings=warnings)


def make_citations(citations):
    return Paragraph(" ".join(f"This was also found before {text}." for text in citations))


@pytest.mark.parametrize(
    ("entry_count", "cited_numbers"), [(0, "[1], [2], [3], [4], [5]"), (3, "[4], [5]"), (5, None)]
)
def test_read_paper_warns_of_cited_numbers_without_entries(entry_count, cited_numbers):
    entries = make_entries(generate_references(entry_count), "[{}] ")
    paper = read_paper(
        make_citations(["[1]", "[2, 3]", "[4]", "[5]", "[0, 100]"]),
        *([make_heading("References"), *entries] if entries else []),
    )
    assert len(paper.references) == entry_count
    expected = f"the text cites {cited_numbers}, but no such references were found"
    assert paper.warnings == ((expected,) if cited_numbers else ())


@pytest.mark.parametrize("has_list", [False, True])
def test_read_paper_warns_of_cited_authors_without_entries(has_list):
    texts = [f"{name.upper()}, A. (2001). Tidal mills. Soil Letters, 4(2), 1-9." for name in NAMES]
    paper = read_paper(
        make_citations(f"({name} 2001)" for name in NAMES),
        *([make_heading("References"), *make_entries(texts)] if has_list else []),
    )
    expected = f"the text cites {', '.join(NAMES)}, but no such references were found"
    assert paper.warnings == (() if has_list else (expected,))


def test_read_paper_warns_of_references_outside_the_list():
    paper = read_paper(
        make_heading("References"),
        *make_entries(generate_references(12)),
        make_heading("Appendix A", new_page=True),
        *make_entries(generate_references(6, seed=9)),
    )
    assert len(paper.references) == 12
    assert paper.warnings == ("lines that look like references were not extracted (page 2)",)


def test_read_paper_does_not_warn_of_notes_that_were_extracted():
    notes = [f"^{{{number}}} {text}" for number, text in enumerate(generate_references(6), 1)]
    callouts = " ".join(f"So it was.^{{{number}}}" for number in range(1, 7))
    paper = read_paper(Paragraph(callouts, notes=tuple(notes)))
    assert (len(paper.references), paper.warnings) == (6, ())
