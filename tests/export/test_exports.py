"""Tests that parse each export format with an independent parser."""

import csv
import io
import json
import shutil
import subprocess
from types import SimpleNamespace

import pybtex.database
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from refld.export.bibtex import write_bibtex
from refld.export.csl import write_csl
from refld.export.csv_table import write_csv
from refld.export.tei import write_tei
from refld.records.dataset import CitingPaper, Publication
from refld.records.papers import Paper
from refld.records.references import Reference
from refld.records.works import AgentName, Work

BASE_URI = "https://example.org/"
TEI = {"t": "http://www.tei-c.org/ns/1.0"}
needs_pandoc = pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")

ARTICLE = Work(
    type="article",
    authors=(AgentName("Inès", "van der Roe", "Jr."), AgentName(name="Food and Tide Council")),
    title="DNA in 50% of C# & R_2 ~ $5",
    container="Coastal Notes",
    year=2004,
    volume="7",
    issue="2",
    first_page="467",
    last_page="486",
    doi="10.5555/(sici)1-2<3::a_b>2.0.co;2-k",
)
THESIS = Work(
    type="thesis",
    authors=(AgentName("Li", "Wen"),),
    title="Dunes",
    year=1999,
    organization="Sand U",
)
CITING_WORK = Work(
    type="conference-paper", title="On shores", authors=(AgentName("A.", "Poe"),), year=2010
)


def make_dataset(*works, text="As printed.", from_strings=False):
    uris = [f"{BASE_URI}publication/{number}" for number in range(len(works))]
    references = tuple(Reference(text, (), work, 0.9) for work in works)
    publications = {uri: Publication(uri, work) for uri, work in zip(uris, works, strict=True)}
    citing_uri = None if from_strings else f"{BASE_URI}publication/own"
    papers = [
        CitingPaper(
            Paper("a.pdf", "ok", work=CITING_WORK, references=references), citing_uri, uris, uris
        )
    ]
    if citing_uri:
        publications[citing_uri] = Publication(citing_uri, CITING_WORK)
        papers.append(CitingPaper(Paper("b.pdf", "failed", "It is empty."), None))
    return SimpleNamespace(
        title=None,
        license=None,
        is_from_strings=from_strings,
        publications=publications,
        iter_papers=lambda: iter(papers),
    )


def serialise_dataset(writer, dataset):
    buffer = io.BytesIO()
    writer(dataset, buffer)
    return buffer.getvalue()


def parse_with_pandoc(content, source):
    command = ["pandoc", "-f", source, "-t", "csljson"]
    items = json.loads(subprocess.run(command, input=content, capture_output=True).stdout)
    return {item["issued"]["date-parts"][0][0]: item for item in items}


def parse_bibtex(content):
    return list(pybtex.database.parse_string(content.decode(), "bibtex").entries.values())


def parse_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@needs_pandoc
@pytest.mark.parametrize(("writer", "source"), [(write_csl, "csljson"), (write_bibtex, "biblatex")])
def test_pandoc_reads_the_values(writer, source):
    items = parse_with_pandoc(serialise_dataset(writer, make_dataset(ARTICLE, THESIS)), source)
    article = items[2004]
    assert article["title"].replace('<span class="nocase">', "").startswith(ARTICLE.title)
    assert (article["type"], article["page"]) == ("article-journal", "467-486")
    assert article["DOI"] == ARTICLE.doi
    assert article["author"][0]["given"] == "Inès"
    assert article["author"][0]["suffix"] == "Jr."
    assert article["author"][1] == {"literal": "Food and Tide Council"}
    assert (items[1999]["type"], items[1999]["publisher"]) == ("thesis", "Sand U")
    assert items[2010]["type"] == "paper-conference"


def test_csl_ids_are_the_uris():
    dataset = make_dataset(ARTICLE, THESIS)
    assert [item["id"] for item in json.loads(serialise_dataset(write_csl, dataset))] == list(
        dataset.publications
    )


def test_bibtex_keeps_names_and_uris():
    article, thesis, _ = parse_bibtex(
        serialise_dataset(write_bibtex, make_dataset(ARTICLE, THESIS))
    )
    person, council = article.persons["author"]
    assert (person.prelast_names, person.last_names) == (["van", "der"], ["Roe"])
    assert council.last_names == ["{Food and Tide Council}"]
    assert article.fields["uri"] == f"{BASE_URI}publication/0"
    assert thesis.fields["school"] == "Sand U"


def test_bibtex_keys_are_unique_and_stable():
    (single_entry, _) = parse_bibtex(serialise_dataset(write_bibtex, make_dataset(THESIS)))
    first, second, _ = parse_bibtex(serialise_dataset(write_bibtex, make_dataset(THESIS, THESIS)))
    assert single_entry.key == first.key != second.key


def test_bibtex_escapes_tex_commands():
    work = Work(title=r"} \input{notes} {", url="https://example.org/}\\x")
    content = serialise_dataset(write_bibtex, make_dataset(work))
    assert b"\\input" not in content
    assert parse_bibtex(content)[0].fields["url"] == "https://example.org/%7D%5Cx"


def test_export_keeps_raw_text_of_untitled_work():
    dataset = make_dataset(Work(year=1990), text="Unreadable 1990")
    assert json.loads(serialise_dataset(write_csl, dataset))[0]["note"] == "Unreadable 1990"
    assert (
        parse_bibtex(serialise_dataset(write_bibtex, dataset))[0].fields["note"]
        == "Unreadable 1990"
    )


def test_tei_separates_surnames_and_forenames():
    corpus = etree.fromstring(serialise_dataset(write_tei, make_dataset(ARTICLE, THESIS)))
    (paper,) = corpus.findall("t:TEI", TEI)
    assert paper.findtext(".//t:sourceDesc//t:surname", namespaces=TEI) == "Poe"
    article, thesis = paper.findall(".//t:listBibl/t:biblStruct", TEI)
    name = article.find("t:analytic/t:author/t:persName", TEI)
    assert [part.text for part in name] == ["Inès", "van der Roe", "Jr."]
    assert article.get("corresp") == f"{BASE_URI}publication/0"
    assert article.findtext("t:monogr/t:title[@level='j']", namespaces=TEI) == "Coastal Notes"
    assert article.find(".//t:biblScope[@unit='page']", TEI).get("to") == "486"
    assert thesis.findtext("t:monogr/t:title", namespaces=TEI) == "Dunes"


@pytest.mark.parametrize("title", [None, "Dunes"])
def test_tei_monograph_has_identifiers_before_people(title):
    work = Work("thesis", THESIS.authors, title=title, arxiv="2104.01234", url="https://a.example/")
    root = etree.fromstring(serialise_dataset(write_tei, make_dataset(work, from_strings=True)))
    tags = [etree.QName(child).localname for child in root.find(".//t:monogr", TEI)]
    assert tags == ["title", "idno", "idno", "ptr", "author", "imprint"]


def test_tei_of_strings_is_one_document():
    root = etree.fromstring(serialise_dataset(write_tei, make_dataset(ARTICLE, from_strings=True)))
    assert etree.QName(root).localname == "TEI"
    assert root.findtext(".//t:note[@type='raw_reference']", namespaces=TEI) == "As printed."


def test_csv_has_a_row_for_each_reference_and_for_a_failed_paper():
    article, thesis, failed = parse_csv(serialise_dataset(write_csv, make_dataset(ARTICLE, THESIS)))
    assert article["cited_authors"] == "van der Roe, Inès, Jr.; Food and Tide Council"
    assert (article["citing_title"], article["cited_title"]) == ("On shores", ARTICLE.title)
    assert (thesis["position"], thesis["cited_uri"]) == ("2", f"{BASE_URI}publication/1")
    assert (failed["file"], failed["status"], failed["reference"]) == ("b.pdf", "failed", "")


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("\t@SUM(A1)", "'@SUM(A1)"),
        ("--- 1994", "'--- 1994"),
        ("Tides;=1+1", "Tides;'=1+1"),
        ("a = b", "a = b"),
    ],
)
def test_csv_escapes_formulas(text, cell):
    assert (
        parse_csv(serialise_dataset(write_csv, make_dataset(THESIS, text=text)))[0]["reference"]
        == cell
    )


def test_empty_datasets_are_readable():
    dataset = make_dataset(from_strings=True)
    assert json.loads(serialise_dataset(write_csl, dataset)) == []
    assert parse_bibtex(serialise_dataset(write_bibtex, dataset)) == []
    assert parse_csv(serialise_dataset(write_csv, dataset)) == []
    assert (
        etree.fromstring(serialise_dataset(write_tei, dataset)).find(".//t:biblStruct", TEI) is None
    )


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.text(st.sampled_from('ab {}\\%#&<>",;@=~^\n\x00\x1b\ufffeé') | st.characters(codec="utf-8"))
)
def test_export_escapes_arbitrary_text(text):
    names = (AgentName(f"A{text}", f"B{text}"), AgentName(name=f"C{text}"))
    dataset = make_dataset(Work(authors=names, title=text, url=text, first_page=text), text=text)
    assert len(json.loads(serialise_dataset(write_csl, dataset))) == 2
    entry, _ = parse_bibtex(serialise_dataset(write_bibtex, dataset))
    assert len(entry.persons["author"]) == 2
    assert len(parse_csv(serialise_dataset(write_csv, dataset))) == 2
    assert (
        len(etree.fromstring(serialise_dataset(write_tei, dataset)).findall(".//t:biblStruct", TEI))
        == 2
    )
