"""References with thousands of authors, and lists with thousands of references."""

import json
import textwrap
from itertools import product

import pytest
from support.cli import make_text_paper, read_papers_by_file, run_refld
from support.documents import read_content
from support.pdf_builder import (
    generate_prose,
    generate_references,
    make_entries,
    make_heading,
    typeset_pdf,
)

from refld.extraction.bibliography import find_reference_lists
from refld.extraction.pipeline import ExtractionPipeline
from refld.limits import Limits

SYLLABLES = [consonant + vowel for consonant in "bklmrt" for vowel in "aiou"]
FAMILY_NAMES = ["".join(parts).capitalize() for parts in product(SYLLABLES, repeat=3)][:6000]
TITLE, DOI = "Observation of moss in upland streams", "10.5555/moss.2012.7"
FIELDS = f"(2012). {TITLE}. Soil Letters, 7(1), 1-29. doi:{DOI}"
RAW_TEXT = f"{', '.join(f'{family}, A.' for family in FAMILY_NAMES)} {FIELDS}"
EXPECTED_MARKERS = [str(number) for number in range(1, 10_021)]
RAW_WITHOUT_SEPARATORS = f"{' '.join(FAMILY_NAMES)} {FIELDS}"


def format_names(template, separator=""):
    return separator.join(map(template.format, FAMILY_NAMES))


def make_jats(tag, separator):
    names = format_names(
        "<name><surname>{}</surname><given-names>A</given-names></name>", separator
    )
    fields = [
        f"<person-group>{names}</person-group>",
        f"<article-title>{TITLE}</article-title>",
        "<source>Soil Letters</source>",
        "<year>2012</year>",
        f'<pub-id pub-id-type="doi">{DOI}</pub-id>',
    ]
    citation = f"<{tag}>{separator.join(fields)}</{tag}>"
    return f"<article><back><ref-list><ref>{citation}</ref></ref-list></back></article>"


def make_tei(note=""):
    names = format_names("<author><forename>A</forename><surname>{}</surname></author>")
    return (
        f"<TEI><text><back><listBibl><biblStruct><analytic><title>{TITLE}</title>{names}"
        f'<idno type="DOI">{DOI}</idno></analytic><monogr><date when="2012"/></monogr>{note}'
        "</biblStruct></listBibl></back></text></TEI>"
    )


def make_s2orc(**fields):
    authors = [{"first": "A", "last": family} for family in FAMILY_NAMES]
    entry = {"title": TITLE, "year": 2012, "doi": DOI, "authors": authors, **fields}
    return json.dumps({"paper_id": "1", "bib_entries": {"BIBREF0": entry}})


def make_text(texts, marker="[{}] "):
    return "References\n\n" + "\n".join(
        textwrap.fill(marker.format(number) + text, 90) for number, text in enumerate(texts, 1)
    )


DOCUMENTS = {
    "element-citation.xml": lambda: make_jats("element-citation", ""),
    "mixed-citation.xml": lambda: make_jats("mixed-citation", ", "),
    "tei.xml": make_tei,
    "tei-raw.xml": lambda: make_tei(f'<note type="raw_reference">{RAW_WITHOUT_SEPARATORS}</note>'),
    "s2orc.json": make_s2orc,
    "s2orc-raw.json": lambda: make_s2orc(raw_text=RAW_WITHOUT_SEPARATORS),
    "list.html": lambda: f"<html><h2>References</h2><ol><li>{RAW_TEXT}</li></ol></html>",
    "list.bbl": lambda: f"\\begin{{thebibliography}}{{9}}\\bibitem{{a}} {RAW_TEXT}",
    "wrapped.txt": lambda: make_text([RAW_TEXT, *generate_references(3)]),
}


@pytest.fixture(scope="module")
def pipeline():
    return ExtractionPipeline.load_model()


def read_paper(pipeline, content, suffix):
    content = content if isinstance(content, bytes) else content.encode()
    return pipeline.read_paper(content, suffix, Limits(), contexts=False, ocr=False)


def find_markers(content, suffix):
    return [entry.marker for entry in find_reference_lists(read_content(content, suffix)).entries]


def assert_complete(work):
    assert (work.title, work.year, work.doi) == (TITLE, 2012, DOI)
    assert [name.family for name in work.authors] == FAMILY_NAMES


@pytest.mark.parametrize("name", DOCUMENTS)
def test_pipeline_reads_a_reference_with_6000_authors(pipeline, name):
    paper = read_paper(pipeline, DOCUMENTS[name](), name[name.index(".") :])
    assert_complete(paper.references[0].work)
    assert paper.warnings == ()


def test_pipeline_parses_a_string_with_6000_authors(pipeline):
    (reference,) = pipeline.parse_references([RAW_TEXT])
    assert reference.text == RAW_TEXT
    assert_complete(reference.work)


def test_pipeline_refuses_a_list_of_references_on_one_line(pipeline):
    (reference,) = pipeline.parse_references([" ".join(generate_references(400))])
    assert "20,000 characters" in reference.problem


def test_convert_reports_an_entry_over_the_limit(tmp_path):
    entry = "[6] Roe, J. (2001). " + "Moss on 12 stones " * 1500 + "\n"
    (tmp_path / "a.txt").write_text(make_text_paper(1) + entry)
    process = run_refld("convert", tmp_path / "a.txt", "-o", tmp_path / "out.jsonl", "--quiet")
    paper = read_papers_by_file(tmp_path / "out.jsonl")["a.txt"]
    assert process.returncode == 1
    assert "20,000 characters" in process.stderr
    assert len(paper["references"]) == 6
    assert "20,000 characters" in paper["warnings"][0]


@pytest.mark.parametrize("marker", ["[{}] ", "{}. ", "({}) ", "{} "])
def test_find_lists_reads_text_numbered_past_9999(marker):
    assert find_markers(make_text(generate_references(10_020), marker), ".txt") == EXPECTED_MARKERS


def test_find_lists_reads_a_pdf_numbered_past_9999():
    pdf = typeset_pdf(
        [
            *generate_prose(2),
            make_heading("References"),
            *make_entries(generate_references(10_020), "{}. "),
        ]
    )
    assert find_markers(pdf, ".pdf") == EXPECTED_MARKERS
