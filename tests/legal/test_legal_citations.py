"""Tests of parsing cases, legislation, law reviews, patents and standards."""

from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from refld.extraction.pipeline import ExtractionPipeline
from refld.records.documents import Document, Footnote

LINES = Path(__file__).with_name("citations.txt").read_text(encoding="utf-8").splitlines()
ROWS = [line.split(" | ") for line in LINES if not line.startswith("#")]
FIELDS = ("type", "title", "container", "volume", "first_page", "year", "number", "court", "ecli")


@pytest.fixture(scope="module")
def pipeline():
    return ExtractionPipeline.load_model()


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0][:40])
def test_parse_references_returns_expected_values(pipeline, row):
    text, *assignments = row
    work = pipeline.parse_references([text])[0].work
    values = {field: str(value) for field in FIELDS if (value := getattr(work, field))}
    assert values == dict(assignment.split("=", 1) for assignment in assignments)
    if work.type in ("legal-case", "legislation"):
        assert not work.contributors


@pytest.mark.parametrize(
    "text",
    [
        "L. v. Stein, Geschichte der sozialen Bewegung, Leipzig 1850.",
        "Ann Corrie, The Equality Act 2010 (Menai Press 2012).",
        "Corrie, A. (2009). ISO 9000 Quality Systems Handbook. Oxford: Ridgeway.",
        "Torgovlya v pervoi polovine veka (sbornik dokumentov), no. 4. Moscow: Nauka, 1990.",
        "Corrie J, 2000 Spacetimes With Horizons Class. Quant. Grav. 17 153",
        "Roe v. Wade: The Untold Story. Boston: Quayside Press, 1989.",
        "SILVA, J. Marés. Revista do Mar, v. 12, n. 3, p. 45-67, 2004.",
        "Ann Corrie, Rereading Roe v. Wade, 12 Yale L.J. 45, 47 (1999).",
    ],
)
def test_parse_references_keeps_type_of_work_about_law(pipeline, text):
    assert pipeline.parse_references([text])[0].work.type in ("book", "article")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([word for row in ROWS for word in row[0].split()]), max_size=12))
def test_parse_references_returns_ordered_spans(pipeline, words):
    for reference in pipeline.parse_references([" ".join(words), " ".join([ROWS[0][0], *words])]):
        assert all(0 <= span.start < span.end <= len(reference.text) for span in reference.spans)
        assert all(first.end <= second.start for first, second in pairwise(reference.spans))


@pytest.mark.parametrize(
    ("short_form", "expected_index"),
    [
        ("Marbury, 5 U.S. at 177.", 1),
        ("Talbot, 5 U.S. at 30.", 2),
        ("5 U.S. at 177.", None),
        ("Harker, 6 U.S. at 177.", None),
        ("Donoghue (n 4) 580.", 3),
        ("Stevenson (n 4).", 3),
        ("BGH aaO Rn. 12.", 4),
        ("Id. at 395.", 4),
    ],
)
def test_resolve_short_forms_finds_case(pipeline, short_form, expected_index):
    texts = [
        "Thomas Pellow, Drains and Dykes (Ely: Fenland Books, 1961).",
        "Marbury v. Madison, 5 U.S. (1 Cranch) 137, 176 (1803).",
        "Talbot v. Seeman, 5 U.S. 1 (1801).",
        "Donoghue v Stevenson [1932] AC 562 (HL).",
        "BGH, Urt. v. 14.3.2006 – VI ZR 412/04, BGHZ 166, 391.",
        short_form,
    ]
    notes = tuple(Footnote(text, str(number)) for number, text in enumerate(texts, 1))
    reference = pipeline.extract_paper(Document("docx", entries=(), notes=notes)).references[5]
    assert (reference.short_form, reference.refers_to) == (True, expected_index)
    assert reference.work.type == "legal-case"
    assert not (reference.work.authors or reference.work.first_page)


def test_build_work_keeps_case_when_curator_changes_title(pipeline):
    reference = pipeline.parse_references(["Harker v. Fen Board, 412 F.3d 118 (2d Cir. 2005)."])[0]
    title, *other_spans = reference.spans
    spans = [replace(title, end=len("Harker")), *other_spans]
    assert pipeline.build_work(reference.text, spans) == replace(reference.work, title="Harker")
    spans[0] = replace(spans[0], label="author")
    assert pipeline.build_work(reference.text, spans).type == "article"


def test_resolve_short_forms_does_not_resolve_id_to_quoted_case(pipeline):
    text = (
        "See Harker v. Fen Board, 412 F.3d 118, 121 (2d Cir. 2005) (quoting Pellow v. Corrie, "
        "46 U.S. 90, 95 (1847)); see also id. at 124."
    )
    document = Document("docx", entries=(), notes=(Footnote(text, "1"),))
    references = pipeline.extract_paper(document).references
    assert [reference.short_form for reference in references] == [False, False, True]
    assert references[2].refers_to != 1
