import json
import textwrap

import pytest
from rdflib import DC, Graph
from support.pdf_builder import generate_prose, typeset_pdf
from support.web_server import DUNES, PEAT, TIDES, TIDES_EXTERNAL_URI, make_citing_pdf

from refld import Limits, Settings
from refld.export import OUTPUT_FORMATS


def test_parse_api_parses_and_links_strings(shared_output_path, client_factory):
    client = client_factory(
        shared_output_path, Settings(link=(str(shared_output_path.parent / "catalogue.ttl"),))
    )
    result = client.post("/api/parse", json={"references": [TIDES, "", PEAT]}).json()
    assert [record.get("year") for record in result["references"]] == [2004, None, 1987]
    assert result["references"][0]["same_as"] == [TIDES_EXTERNAL_URI]
    graph = Graph().parse(data=json.dumps(result["jsonld"]), format="json-ld")
    assert "Tides of the northern shelf" in map(str, graph.objects(None, DC.title))


@pytest.mark.parametrize("extension", [each.extension for each in OUTPUT_FORMATS])
def test_try_page_downloads_every_format(client, extension):
    form = {"text": f"\r\n{PEAT}\r\n", "format": extension[1:], "download": "yes"}
    response = client.post("/try", data=form)
    assert f"references{extension}" in response.headers["content-disposition"]
    assert "upland moors" in response.text


def test_try_page_reads_each_citation_of_pasted_notes(client):
    text = (
        "1. See Harker v. Fen Board, 412 F.3d 118, 121 (2d Cir. 2005); Pryce v. Dacre, 347 U.S. "
        "83, 95 (1954).\r\n2. Id. at 96.\r\n3. But see 17 U.S.C. § 107.\r\n"
    )
    response = client.post("/try", data={"text": text, "format": "jsonl", "download": "true"})
    references = response.json()["references"]
    assert [each["title"] for each in references[:2]] == ["Harker v. Fen Board", "Pryce v. Dacre"]
    assert len(references) == 4


def test_try_page_joins_wrapped_lines(client):
    text = "\r\n".join(
        textwrap.fill(f"[{number}] {entry}", 40) for number, entry in enumerate([TIDES, DUNES], 1)
    )
    response = client.post("/try", data={"text": text, "format": "jsonl", "download": "true"})
    assert [json.loads(line)["year"] for line in response.text.splitlines()] == [2004, 1999]


def test_convert_api_reads_pdf(client):
    paper = make_citing_pdf("Weirs and Mills", "Al Roe", [TIDES, DUNES, PEAT])
    result = client.post("/api/convert", files={"file": ("../A.PDF", paper)}).json()
    assert result["title"] == "Weirs and Mills"
    assert [record["year"] for record in result["references"]] == [2004, 1999, 1987]


def test_convert_api_applies_job_limits(shared_output_path, client_factory):
    client = client_factory(shared_output_path, Settings(limits=Limits(pages=1)))
    response = client.post(
        "/api/convert", files={"file": ("long.pdf", typeset_pdf(generate_prose(60)))}
    )
    assert response.status_code == 422
    assert "long.pdf" in response.text
    assert "limit" in response.text


def test_convert_api_does_not_read_local_files(client, tmp_path):
    private_path = tmp_path / "private.txt"
    private_path.write_text(f"References\n\n[1] {TIDES}\n[2] {DUNES}\n[3] {PEAT}\n")
    uploads = {
        "a.tex": rf"\documentclass{{article}}\begin{{document}}"
        rf"\input{{{private_path}}}\end{{document}}",
        "a.xml": f'<!DOCTYPE article [<!ENTITY e SYSTEM "{private_path.as_uri()}">]><article><back>'
        "<ref-list><ref><mixed-citation>&e;</mixed-citation></ref></ref-list></back></article>",
    }
    for name, content in uploads.items():
        response = client.post("/api/convert", files={"file": (name, content)})
        assert response.status_code in (200, 422)
        assert "Tides" not in response.text


@pytest.mark.parametrize(
    ("request_", "status_code", "expected_message"),
    [
        ({"url": "/api/convert", "files": {"file": ("a.zip", b"PK")}}, 415, "a.zip: send one of"),
        ({"url": "/api/convert", "files": {"file": ("a.pdf", b"")}}, 422, "a.pdf: "),
        ({"url": "/api/convert"}, 422, "file: Field required"),
        ({"url": "/api/parse", "json": {"references": []}}, 422, "no references"),
        ({"url": "/api/parse", "json": {"references": [1]}}, 422, "valid string"),
        ({"url": "/api/parse?format=doc", "json": {"references": ["a"]}}, 422, "format"),
        ({"url": "/try", "data": {"text": " "}}, 422, "Paste some references"),
    ],
)
def test_parse_routes_report_invalid_requests(client, request_, status_code, expected_message):
    response = client.post(**request_)
    assert response.status_code == status_code
    assert expected_message in response.json()["detail"]


def test_parse_api_returns_record_for_each_malformed_string(client):
    body = json.dumps({"references": ["\ud800 Roe \x00 2004", "x" * 30_000, "…"]})
    response = client.post("/api/parse", content=body, headers={"Content-Type": "application/json"})
    assert len(response.json()["references"]) == 3


def test_openapi_lists_both_operations(client):
    assert set(client.get("/openapi.json").json()["paths"]) == {"/api/parse", "/api/convert"}
