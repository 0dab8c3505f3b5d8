"""Tests of the GROBID-compatible routes, with GROBID's own client."""

import httpx
import pybtex.database
import pytest
from grobid_client.grobid_client import GrobidClient
from lxml import etree
from support.pdf_builder import generate_prose, typeset_pdf
from support.web_server import (
    CATALOGUE,
    DUNES,
    TIDES,
    TIDES_EXTERNAL_URI,
    make_citing_pdf,
    run_server,
)

TEI = {"t": "http://www.tei-c.org/ns/1.0"}


@pytest.fixture(scope="module")
def grobid_url(tmp_path_factory):
    catalogue = tmp_path_factory.mktemp("grobid") / "catalogue.ttl"
    catalogue.write_text(CATALOGUE.replace(TIDES_EXTERNAL_URI, "https://doi.org/10.5555/t"))
    with run_server(f"--link={catalogue}", "--rate", "1") as (url, _):
        yield url


def process_directory(url, service, input_directory, output_directory, **options):
    """Run GROBID's client, and return the parsed results by file name."""
    GrobidClient(url, sleep_time=1).process(
        service, str(input_directory), str(output_directory), **options
    )
    assert not list(output_directory.glob("*.txt")), "the client recorded an error"
    return {
        file.name.partition(".grobid")[0]: etree.parse(file)
        for file in output_directory.glob("*.tei.xml")
    }


def find_texts(document, path):
    return document.xpath(f"{path}/text()", namespaces=TEI)


@pytest.fixture
def input_directory(tmp_path):
    (directory := tmp_path / "input").mkdir()
    pdf = make_citing_pdf("Silt in Tidal Creeks", "Ada B. Fenwick and Tom Okoro", [TIDES, DUNES])
    (directory / "silt.pdf").write_bytes(pdf)
    return directory


def test_client_receives_references(grobid_url, input_directory, tmp_path):
    document = process_directory(
        grobid_url,
        "processReferences",
        input_directory,
        tmp_path / "out",
        include_raw_citations=True,
    )["silt"]
    entry = "//t:back/t:div/t:listBibl/t:biblStruct[@xml:id='b0']"
    assert find_texts(document, f"{entry}/t:analytic/t:title") == ["Tides of the northern shelf"]
    assert find_texts(document, f"{entry}//t:forename[@type='first']") == ["J", "T"]
    assert find_texts(document, "//t:note[@type='raw_reference']") == [TIDES, DUNES]


def test_client_receives_header(grobid_url, input_directory, tmp_path):
    results = process_directory(
        grobid_url, "processHeaderDocument", input_directory, tmp_path / "o"
    )
    assert find_texts(results["silt"], "//t:titleStmt/t:title") == ["Silt in Tidal Creeks"]
    assert find_texts(results["silt"], "//t:author[1]/t:persName/*") == ["Ada", "B", "Fenwick"]


@pytest.mark.parametrize(("consolidate", "expected_dois"), [(False, []), (True, ["10.5555/t"])])
def test_client_receives_citation_list(grobid_url, tmp_path, consolidate, expected_dois):
    (tmp_path / "list.txt").write_text(f"{TIDES}\n\n{DUNES}\n")
    document = process_directory(
        grobid_url,
        "processCitationList",
        tmp_path,
        tmp_path / "o",
        consolidate_citations=consolidate,
    )["list"]
    assert document.xpath("//t:biblStruct/@xml:id", namespaces=TEI) == ["b0", "b1", "b2"]
    assert find_texts(document, "//t:date") == ["2004", "1999"]
    assert find_texts(document, "//t:idno[@type='DOI']") == expected_dois


def test_client_processes_real_proceedings(grobid_url, shared, tmp_path):
    directory = shared / "data" / "proceedings" / "iswc-2014"
    results = process_directory(grobid_url, "processReferences", directory, tmp_path)
    assert len(results) == len(list(directory.glob("*.pdf"))) > 0
    assert all(find_texts(document, "//t:surname") for document in results.values())


def test_citation_is_tei_fragment_or_bibtex(grobid_url):
    url, form = f"{grobid_url}/api/processCitation", {"citations": TIDES}
    assert etree.fromstring(httpx.put(url, data=form).content).findtext(".//surname") == "Roe"
    bibtex = httpx.post(url, data=form, headers={"Accept": "application/x-bibtex"}).text
    assert pybtex.database.parse_string(bibtex, "bibtex").entries["0"].fields["year"] == "2004"


@pytest.mark.parametrize(
    ("service", "request_options", "expected_status", "expected_text"),
    [
        ("processCitation", {"data": {"citations": " "}}, 204, ""),
        ("processCitation", {"data": {"other": "x"}}, 400, "`citations` is required"),
        ("processCitationList", {"data": {"citations": ["x"] * 2001}}, 413, "at most 2,000"),
        ("processReferences", {"data": {"input": "x"}}, 400, "`input` is required"),
        ("processReferences", {"files": {"input": b"%PDF-1.4"}}, 500, "[BAD_INPUT_DATA]"),
        ("processReferences", {"files": {"input": typeset_pdf(generate_prose(3))}}, 204, ""),
        ("processFulltextDocument", {}, 404, "offers only processHeaderDocument"),
    ],
)
def test_status_is_that_of_grobid(
    grobid_url, service, request_options, expected_status, expected_text
):
    response = httpx.post(f"{grobid_url}/api/{service}", timeout=60, **request_options)
    assert response.status_code == expected_status and expected_text in response.text


def test_exposed_server_answers_excess_requests_with_503():
    with run_server("--rate=1", "--server-name", "refld.example") as (url, _):
        assert httpx.get(f"{url}/api/isalive").text == "true"
        assert httpx.get(f"{url}/api/version").json()["revision"] == "refld"
        responses = [
            httpx.post(f"{url}/api/processCitation", data={"citations": TIDES}, timeout=60)
            for _ in range(2)
        ]
    assert [response.status_code for response in responses] == [200, 503]
