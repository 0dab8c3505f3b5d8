"""Real exports and papers, from collection to references."""

from collections import Counter

import pytest
from support.exports import CollectedDocuments

from refld.extraction.pipeline import ExtractionPipeline
from refld.limits import Limits


@pytest.fixture(scope="module")
def pipeline():
    return ExtractionPipeline.load_model(None)


@pytest.mark.parametrize(
    ("name", "reference_count"),
    [
        ("jats/PMC5828200.nxml", 52),
        ("jats/PMC6398430.nxml", 80),
        ("jats/rsp-47-02-0231.xml", 16),
        ("grobid-tei/N18-3011.tei.xml", 27),
        ("grobid-tei/2020.acl-main.207.tei.xml", 57),
        ("s2orc-json/N18-3011.json", 27),
        ("s2orc-json/20190928-10042064.json", 25),
        ("s2orc-json/20200705-18980380.json", 27),
        ("latex/px21", 26),
        ("latex/s2orc", 55),
        ("html/elife.html", 51),
        ("html/hindawi.html", 31),
        ("html/peerj.html", 24),
        ("html/plosone.html", 35),
        ("docx/journal-issues.docx", 28),
        ("docx/libre_mendeley.docx", 24),
        ("docx/msword_zotero.docx", 44),
        ("odt/euler-tutorial.odt", 9),
        ("odt/journal-issues.odt", 24),
    ],
)
def test_pipeline_extracts_references_from_sample(shared, pipeline, name, reference_count):
    documents = CollectedDocuments(shared / "data" / "formats" / name)
    ((file, document),) = documents.items()
    paper = pipeline.read_paper(
        documents.contents[file], document.suffix, Limits(), contexts=True, ocr=False
    )
    assert len(paper.references) == reference_count
    assert sum(bool(reference.mentions) for reference in paper.references) > reference_count / 2


@pytest.mark.parametrize(
    ("name", "statuses"),
    [
        ("ceur-ws/Vol-104", {"no-fulltext": 31}),
        ("ceur-ws/Vol-540", {"no-fulltext": 7}),
        ("ceur-ws/Vol-994", {"no-fulltext": 8}),
        ("ceur-ws/Vol-1010", {"no-fulltext": 23}),
        ("dspace-saf", {".txt": 2}),
        ("eprints", {".refs": 1, "withheld": 1, "no-fulltext": 1}),
        ("ojs", {".pdf": 1, "no-fulltext": 1}),
        ("oai-pmh/erasmus.xml", {"no-fulltext": 16}),
        ("oai-pmh/bnf.xml", {"no-fulltext": 1}),
        ("oai-pmh/chain", {"no-fulltext": 1, "withheld": 2}),
        ("bib", {}),
        ("ris", {}),
    ],
)
def test_collect_yields_records_of_sample_export(shared, name, statuses):
    documents = CollectedDocuments(shared / "data" / "formats" / name)
    assert Counter(documents.statuses.values()) == statuses
    if name.startswith("ceur"):
        assert all(
            document.work.authors and document.work.container for document in documents.values()
        )


def test_collect_skips_gold_files_in_benchmark_directory(shared):
    directory = shared / "data" / "papers" / "jose"
    expected_files = sorted(file.name for file in directory.glob("*.pdf"))
    assert expected_files
    assert list(CollectedDocuments(directory)) == expected_files
